//! From a network to a unit.

mod control;
mod elements;
mod wires;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use wires::Wiring;

use super::network::{BlockCall, BlockRef, Network, NetworkNode, NodeKind, WhileDisabled};
use crate::circuit::{Builder, Op, Signal};
use crate::model::{
    Constant, Definitions, Instance, Macro, Member, Members, Role, Schedule, Task, Unit, add_enable_and_eno,
    check_size, feed_enable, feed_named_wire,
};
use crate::source::{Code, CompileResult, Diagnostic, Span};
use crate::value::{Duration, Name, NameMap, Type, Value};

/// Where the units of a network's boxes come from.
pub trait Blocks {
    /// The period of the whole diagram.
    fn scan_period(&self) -> Duration;

    /// `inputs` counts the pins of a built-in block that takes any number.
    fn unit(&mut self, block: &BlockRef, inputs: usize, task: Task, call: Span) -> CompileResult<Arc<Unit>>;
}

/// The network has to be free of errors.
pub fn assemble(network: &Arc<Network>, task: Task, is_diagram: bool, blocks: &mut dyn Blocks) -> CompileResult<Unit> {
    let (members, builder) = Default::default();
    let mut assembly = Assembly { network, task, members, builder };
    let nodes: Vec<_> = network.signals().collect();
    for node in &nodes {
        assembly.members.push(Member::declared(node.name.clone(), node.role, node.declaration.clone()));
    }
    if task.is_gated {
        add_enable_and_eno(&mut assembly.builder, &mut assembly.members);
    }
    let (mut owners, mut has_own_nodes) = (Vec::new(), Vec::new());
    for each in &network.loops {
        assembly.wiring().enter(each.outer);
        assembly.builder.add_loop();
    }
    for (position, node) in nodes.iter().enumerate() {
        owners.push((assembly.builder.next_id(), position));
        assembly.wiring().enter(node.in_loop);
        has_own_nodes.push(assembly.allocate(position, node, blocks)?);
    }
    let carried = network.loops.iter().flat_map(|each| &each.carried);
    let carried: FxHashSet<_> = carried.map(|(node, _)| &network.nodes[*node].name).collect();
    for (position, node) in nodes.iter().enumerate().filter(|(_, node)| !carried.contains(&node.name)) {
        owners.push((assembly.builder.next_id(), position));
        assembly.wire(position, node, has_own_nodes[position]).ok_or_else(|| misfit(node))?;
        assembly.check_size(0, 0, node)?;
    }
    for (position, each) in network.loops.iter().enumerate() {
        assembly.wiring().close_loop(position).ok_or_else(|| misfit_at(each.span, "this loop"))?;
        check_size(assembly.builder.circuit().size, assembly.builder.circuit().edges, each.span)?;
    }
    for check in &network.checks {
        assembly.wiring().check(check).ok_or_else(|| misfit_at(check.span, "this index"))?;
    }
    for calls in &network.repeated_calls {
        let boxes = calls.iter().filter_map(|call| assembly.members.get(&network.nodes[*call].name)?.instances.first());
        let size = boxes.clone().next().map_or(0, |first| first.unit.circuit.size);
        assembly.builder.share_state(boxes.map(|each| each.offset).collect(), size);
    }
    let definition = Macro { span: network.span, doc: network.doc.clone(), is_diagram, network: Some(network.clone()) };
    let (name, circuit) = (network.name.clone(), assembly.builder.finish());
    Ok(Unit::of_macro(name, definition, assembly.members, circuit, task.period, definitions(network), owners))
}

struct Assembly<'a> {
    network: &'a Network,
    task: Task,
    members: Members,
    builder: Builder,
}

impl Assembly<'_> {
    fn wiring(&mut self) -> Wiring<'_> {
        let (network, members, period) = (self.network, &self.members, self.task.period);
        Wiring { network, members, period, builder: &mut self.builder, observed: None }
    }

    /// Gives a member its nodes, so that any other can be wired to it whatever their order. Says whether its signal has
    /// nodes of its own, and is not just its box's output.
    fn allocate(&mut self, position: usize, node: &NetworkNode, blocks: &mut dyn Blocks) -> CompileResult<bool> {
        let (mut output, is_held) = (None, matches!(node.while_disabled, WhileDisabled::Held));
        if let NodeKind::Box(call) = &node.kind {
            let (span, period) = (node.declaration.span, call.period().unwrap_or(self.task.period));
            self.task.check_every(period, blocks.scan_period(), span)?;
            let (has_enable, inputs) = (call.enable().is_some(), call.inputs.len());
            let outer = Task { is_gated: self.task.is_gated && is_held, ..self.task };
            let unit =
                blocks.unit(&call.block, inputs - usize::from(has_enable), outer.of_box(period, has_enable), span)?;
            self.check_size(unit.circuit.size, unit.circuit.edges, node)?;
            let instance = Instance { offset: self.builder.embed(&unit.circuit), unit };
            output = output_of(&instance);
            self.members.at_mut(position).instances.push(instance);
        }
        let Some(ty) = node.ty.as_ref().or(output.as_ref().map(|output| &output.ty)).cloned() else { return Ok(false) };
        // A box that has not run yet shows its own default, which may not be the variable's.
        let serves_while_disabled = |it: &Signal| match node.while_disabled {
            WhileDisabled::Held => it.ty.default_leaves() == ty.default_leaves(),
            WhileDisabled::Computed => true,
            WhileDisabled::Reads(_) => false,
        };
        let serves = |it: &Signal| it.ty == ty && (!self.task.is_gated || serves_while_disabled(it));
        let direct = output.filter(serves);
        let has_own_nodes = direct.is_none();
        self.check_size(ty.leaf_count(), 0, node)?;
        let signal = direct.map_or_else(|| self.builder.pins(&ty), |output| Signal::new(ty.clone(), output.wires));
        if node.declaration.address.as_ref().is_some_and(|address| address.is_held) {
            signal.wires.iter().for_each(|wire| self.builder.keep_settings(*wire));
        }
        let member = self.members.at_mut(position);
        member.default = matches!(node.kind, NodeKind::Input).then(|| Value::default_of(&ty));
        member.signal = Some(signal);
        Ok(has_own_nodes)
    }

    fn wire(&mut self, position: usize, node: &NetworkNode, has_own_nodes: bool) -> Option<()> {
        let (network, members, period) = (self.network, &self.members, self.task.period);
        let mut wiring = Wiring { network, members, period, builder: &mut self.builder, observed: None };
        let (member, mut schedule) = (&members[position], None);
        wiring.enter(node.in_loop);
        let source = match &node.kind {
            NodeKind::Input | NodeKind::Constant(_) => None,
            NodeKind::Wire(term) => Some(wiring.term(term)?),
            NodeKind::Box(call) => {
                let slower = call.period().filter(|own| *own != period);
                schedule = slower.map(|own| Box::new(Schedule::new(wiring.builder, own, period)));
                wire_box(&mut wiring, call, &member.instances[0], schedule.as_deref_mut())?;
                feed_reached(&mut wiring, node, &member.instances[0])?;
                output_of(&member.instances[0]).filter(|_| has_own_nodes)
            }
        };
        if let (Some(source), Some(own)) = (source, &member.signal) {
            let widened = source.ty.widens_to(&own.ty).then(|| wiring.builder.widen(&source, &own.ty))?;
            feed(&mut wiring, node, own, Signal { ty: own.ty.clone(), ..widened })?;
        }
        self.members.at_mut(position).schedule = schedule;
        Some(())
    }

    fn check_size(&self, nodes: usize, edges: usize, node: &NetworkNode) -> CompileResult<()> {
        let circuit = self.builder.circuit();
        check_size(circuit.size.saturating_add(nodes), circuit.edges.saturating_add(edges), node.declaration.span)
    }
}

fn feed(wiring: &mut Wiring, node: &NetworkNode, own: &Signal, mut source: Signal) -> Option<()> {
    match (&node.while_disabled, wiring.builder.enable()) {
        (WhileDisabled::Held, _) => {
            feed_named_wire(wiring.builder, &own.wires, &source, false);
            return Some(());
        }
        (WhileDisabled::Reads(term), Some(enable)) => {
            for (new, idle) in source.wires.iter_mut().zip(wiring.term_as(term, &own.ty)?.wires) {
                *new = wiring.builder.typed(Op::Gate, new.repr(), &[enable, idle, *new]);
            }
        }
        _ => {}
    }
    own.wires.iter().zip(source.wires).for_each(|(pin, wire)| wiring.builder.link(*pin, wire));
    Some(())
}

/// Keeps the loops and the checks of a function still while its call is not reached.
fn feed_reached(wiring: &mut Wiring, node: &NetworkNode, instance: &Instance) -> Option<()> {
    if let Some(pin) = instance.unit.circuit.is_reached {
        let mut conditions = vec![wiring.builder.is_active()];
        if let Some(term) = &node.is_reached {
            conditions.push(wiring.term_as(term, &Type::BOOL)?.wire());
        }
        let is_reached = wiring.builder.and(&conditions);
        wiring.builder.link(pin.shifted(instance.offset), is_reached);
    }
    Some(())
}

fn output_of(instance: &Instance) -> Option<Signal> {
    Some(instance.unit.sole_output()?.signal.as_ref()?.shifted(instance.offset))
}

fn wire_box(wiring: &mut Wiring, call: &BlockCall, instance: &Instance, schedule: Option<&mut Schedule>) -> Option<()> {
    let given = call.inputs.iter().skip(usize::from(call.enable().is_some()));
    let terms: NameMap<_> = given.filter_map(|input| Some((input.pin.clone(), input.term.as_ref()?))).collect();
    for member in instance.unit.pins(Role::Input) {
        let pin = member.signal.as_ref()?;
        let source = match terms.get(&member.name) {
            Some(term) => wiring.term_as(term, &pin.ty)?,
            None => Signal::constant(&member.default.clone().unwrap_or_else(|| Value::default_of(&pin.ty))),
        };
        for (pin, source) in pin.wires.iter().zip(source.wires) {
            wiring.builder.link(pin.shifted(instance.offset), source);
        }
    }
    if instance.unit.members.get(&Name::new("EN")).is_some_and(Member::is_enable) {
        let own = match call.enable() {
            Some(term) => Some(wiring.term_as(term, &Type::BOOL)?.wire()),
            None => None,
        };
        feed_enable(wiring.builder, instance, own, schedule);
    }
    Some(())
}

/// Its constants and types, so that a watch can name them.
fn definitions(network: &Network) -> Definitions {
    let constant = |node: &NetworkNode| match &node.kind {
        NodeKind::Constant(value) => Some((node.name.clone(), Constant::Typed(Signal::constant(value)))),
        _ => None,
    };
    Definitions {
        constants: network.nodes.iter().filter_map(constant).collect(),
        types: network.named_types().into_iter().collect(),
    }
}

fn misfit(node: &NetworkNode) -> Diagnostic {
    misfit_at(node.declaration.span, &format!("`{}`", node.name.as_str()))
}

fn misfit_at(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(Code::TypeMismatch, span, format!("what feeds {what} does not fit it"))
}
