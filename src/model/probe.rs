//! Looking at a running diagram, and naming what can be changed in it.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::circuit::{Builder, Circuit, NodeId, Op, Sample, Signal, System, Wire, step};
use crate::compile::Program;
use crate::fbd::expression::Lowering;
use crate::fbd::scope::{Scope, variant_of};
use crate::fbd::syntax::ast::{Expr, ExprKind, Verb};
use crate::fbd::syntax::parse_expression;
use crate::source::{Diagnostic, Fault, Outcome, fail, fail_with_hint};
use crate::value::{Bits, Part, Type, Value};

/// The values of a graph's nodes at one moment.
pub trait Wires {
    fn sample(&self, node: NodeId) -> Sample;
    fn system(&self, system: System) -> Bits;
}

/// An expression over a diagram's signals. It is worked out when it is read, so it costs the scan nothing.
#[derive(Clone, Debug)]
pub struct Probe {
    signal: Signal,
    /// Its own operations, if it has any. Their ids follow those of the graph.
    circuit: Option<Arc<Circuit>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub value: Value,
    pub is_bad: bool,
}

/// A signal that an action can be aimed at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub path: String,
    pub ty: Type,
    pub nodes: Vec<NodeId>,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Input,
    Command,
    /// A `writable` wire. Setting it replaces what `prev` reads of it in the next scan.
    Stored,
    /// It can only be forced.
    Wire,
}

impl Probe {
    /// Builds a probe over a graph of `graph_size` nodes.
    pub fn build(
        scope: Scope,
        graph_size: usize,
        lower: impl FnOnce(&mut Lowering) -> Outcome<Signal>,
    ) -> Outcome<Self> {
        let mut builder = Builder::starting_at(graph_size);
        let signal = lower(&mut Lowering { scope, builder: &mut builder })?;
        let circuit = builder.finish();
        Ok(Self { signal, circuit: (!circuit.nodes.is_empty()).then(|| Arc::new(circuit)) })
    }

    /// Reads wires of the graph as they are.
    pub fn of_signal(signal: Signal) -> Self {
        Self { signal, circuit: None }
    }

    pub fn ty(&self) -> &Type {
        &self.signal.ty
    }

    /// The nodes of the graph that it reads.
    pub fn sources(&self) -> impl Iterator<Item = NodeId> {
        let own = self.circuit.iter().flat_map(|circuit| circuit.nodes.iter().flat_map(|node| circuit.operands(node)));
        let all = own.copied().chain(self.signal.wires.iter().filter_map(|wire| wire.node()));
        all.filter(|node| *node < self.first_own_node())
    }

    fn first_own_node(&self) -> NodeId {
        self.circuit.as_ref().map_or(NodeId::MAX, |circuit| circuit.nodes[0].id)
    }

    /// One for each leaf.
    pub fn samples(&self, wires: &dyn Wires) -> SmallVec<[Sample; 2]> {
        let first = self.first_own_node();
        let mut own = SmallVec::<[Sample; 16]>::new();
        let sample =
            |own: &[Sample], id: NodeId| id.checked_sub(first).map_or_else(|| wires.sample(id), |at| own[at as usize]);
        for (circuit, each) in
            self.circuit.iter().flat_map(|circuit| circuit.nodes.iter().map(move |each| (circuit, each)))
        {
            let operands = circuit.operands(each);
            own.push(match each.node.op {
                Op::System(system) => Sample::good(wires.system(system)),
                _ => step(each.node, operands.len(), |position| sample(&own, operands[position])),
            });
        }
        let of_wire = |wire: &Wire| match *wire {
            Wire::Constant(_, bits) => Sample::good(bits),
            Wire::Node(_, id) => sample(&own, id),
        };
        self.signal.wires.iter().map(of_wire).collect()
    }

    pub fn read(&self, wires: &dyn Wires) -> Reading {
        let samples = self.samples(wires);
        let value = Value { ty: self.signal.ty.clone(), leaves: samples.iter().map(|sample| sample.bits).collect() };
        Reading { value, is_bad: samples.iter().any(|sample| sample.is_bad) }
    }

    pub fn is_true(&self, wires: &dyn Wires) -> bool {
        self.samples(wires)[0].bits != 0
    }
}

impl Target {
    pub fn probe(&self) -> Probe {
        let wires = self.ty.leaf_reprs().into_iter().zip(&self.nodes).map(|(repr, node)| Wire::Node(repr, *node));
        Probe::of_signal(Signal::new(self.ty.clone(), wires))
    }

    /// The type of the value that `verb` needs, if it needs one, or else why it cannot be done to this signal.
    pub fn operand_type(&self, verb: Verb) -> Result<Option<Type>, String> {
        let path = &self.path;
        match (verb, self.access) {
            (Verb::Send, Access::Command) => Ok(self.ty.fields().pop().map(|value| value.ty)),
            (Verb::Set, Access::Input | Access::Stored) | (Verb::Force, _) => Ok(Some(self.ty.clone())),
            (Verb::Release | Verb::MarkBad | Verb::MarkGood, _) => Ok(None),
            (Verb::Send, Access::Input | Access::Stored) => {
                Err(format!("`{path}` is an input, which is set and not sent"))
            }
            (Verb::Set, Access::Command) => Err(format!("`{path}` is a command, which is sent and not set")),
            (Verb::Set | Verb::Send, Access::Wire) => {
                Err(format!("`{path}` is not one of the diagram's inputs or commands, so it can only be forced"))
            }
        }
    }

    /// Whether `verb` writes to its own nodes, which then have to be inputs.
    pub fn needs_state(&self, verb: Verb) -> bool {
        matches!(verb, Verb::Set | Verb::Send) && self.access != Access::Stored
    }

    pub fn part(&self, part: &Part) -> Self {
        let (path, nodes) = (format!("{}{}", self.path, part.suffix), self.nodes[part.leaves()].to_vec());
        Self { path, ty: part.ty.clone(), nodes, access: self.access }
    }
}

/// The result of understanding a piece of text that a user typed.
pub type Understood<T> = Result<T, Box<Diagnostic>>;

impl Program {
    pub fn scope(&self) -> Scope<'_> {
        Scope::observing(&self.workspace, &self.top, 0)
    }

    /// A signal's path, or any expression over signals.
    pub fn probe(&self, text: &str) -> Understood<Probe> {
        self.probe_expression(&parse_expression(text)?, None)
    }

    pub fn condition(&self, text: &str) -> Understood<Probe> {
        self.probe_expression(&parse_expression(text)?, Some(&Type::BOOL))
    }

    pub fn probe_expression(&self, expr: &Expr, ty: Option<&Type>) -> Understood<Probe> {
        self.probe_in(self.scope(), expr, ty).map_err(Fault::into_diagnostic)
    }

    pub fn probe_in(&self, scope: Scope, expr: &Expr, ty: Option<&Type>) -> Outcome<Probe> {
        Probe::build(scope, self.dataflow.len(), |lowering| lowering.lower_to(expr, ty))
    }

    /// A literal, or any constant expression, as a value of type `ty`.
    pub fn value(&self, text: &str, ty: &Type) -> Understood<Value> {
        let expr = parse_expression(text)?;
        // The value's own enumeration is always in sight, even if it was declared inside a macro.
        let variant = match &expr.kind {
            ExprKind::Variant { ty: written, variant } if ty.to_string() == written.name.to_string() => Some(variant),
            _ => expr.as_name(),
        };
        let own_variant = variant.and_then(|variant| variant_of(ty, &variant.name));
        own_variant.map_or_else(|| self.scope().constant(&expr, Some(ty)).map_err(Fault::into_diagnostic), Ok)
    }

    pub fn target(&self, path: &str) -> Understood<Target> {
        self.target_in(self.scope(), "", &parse_expression(path)?).map_err(Fault::into_diagnostic)
    }

    /// `prefix` is the path of the instance that `scope` looks into, with its dot.
    pub fn target_in(&self, scope: Scope, prefix: &str, expr: &Expr) -> Outcome<Target> {
        let Some(read) = expr.as_read().filter(|read| read.fallback.is_none()) else {
            return fail(expr.span, "expected the path of a signal");
        };
        let mut lowering = Lowering { scope, builder: &mut Builder::starting_at(self.dataflow.len()) };
        let (signal, path) = (lowering.lower(expr, None)?, format!("{prefix}{}", lowering.canonical_path(read)?));
        let nodes = signal.wires.iter().map(|wire| wire.node().filter(|node| (*node as usize) < self.dataflow.len()));
        let Some(nodes) = nodes.collect::<Option<Vec<_>>>() else {
            return fail_with_hint(expr.span, format!("`{path}` is a constant"), "only a signal can be changed");
        };
        let is_input = nodes.iter().all(|node| matches!(self.dataflow.node(*node).op, Op::Input { .. }));
        let command =
            self.top.site(nodes[0]).places.last().map(|place| place.member).filter(|member| member.is_command());
        let is_writable = |place: &super::Place| {
            let holds =
                |signal: &Signal| signal.wires.iter().any(|wire| wire.shifted(place.base).node() == Some(nodes[0]));
            place.member.address().is_some_and(|address| address.is_writable)
                && place.member.signal.as_ref().is_some_and(holds)
        };
        let access = match command.and_then(|command| command.signal.as_ref()) {
            Some(whole) if is_input && *whole.ty.innermost() == signal.ty && !path.ends_with(".value") => {
                Access::Command
            }
            None if is_input => Access::Input,
            _ if self.top.site(nodes[0]).places.iter().any(is_writable) => Access::Stored,
            _ => Access::Wire,
        };
        Ok(Target { path, ty: signal.ty, nodes, access })
    }
}
