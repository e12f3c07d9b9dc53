//! Finding the types of a body's boxes and wires, which may stand in any order and feed back on themselves.
//!
//! Types flow forwards along the wires. A box that no typed wire reaches takes its type from where its result goes,
//! and failing that a default. Ties are broken by name, so the order of the statements cannot matter.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::body::Body;
use crate::circuit::Signal;
use crate::fbd::Callee;
use crate::fbd::expression::{ExpectedType, InferredType, Wiring};
use crate::fbd::scope::Scope;
use crate::fbd::syntax::ast::{Expr, ExprKind, Parameter, Read, Step};
use crate::model::{Instance, Role, within_limits};
use crate::primitives::PinType;
use crate::source::{Code, CompileError, CompileResult, fail_with_hint};
use crate::value::{Name, Type};

/// Types in a loop only widen, so they settle in a few rounds. Past this they conflict, which wiring reports.
const MOST_REVISIONS: u8 = 12;

/// A member's position, and a type that would suit one of its readers.
type Hint = (usize, Type);

/// The order in which boxes that no type has reached take their default.
#[derive(Clone, Copy)]
enum Turn {
    /// These pass it on to those that have nothing to go on.
    WithLiteral,
    Wired,
    /// Those with a `?` go from the last to the first, so that a SEL with no wires yet suits whatever it is wired to.
    Unfinished,
}

impl Body<'_, '_> {
    /// Reports the names that mean nothing, before inference meets each of them many times over.
    pub(super) fn check_roots(&mut self) {
        for position in 0..self.pending.len() {
            let pending = &self.pending[position];
            if pending.is_broken || pending.statement.role == Role::Input {
                continue;
            }
            let indices = self.indices(position, 0);
            for read in pending.wires().into_iter().flat_map(Expr::reads) {
                if !self.expander.diagnostics.is_full() {
                    let meaning = Scope { indices: &indices, ..self.scope() }.meaning(&read.root).map(drop);
                    self.is_sound &= self.expander.diagnostics.note(meaning).is_some();
                }
            }
        }
    }

    pub(super) fn infer_types(&mut self) {
        let readers = self.readers();
        let order: Vec<NodeIndex> = kosaraju_scc(&readers).into_iter().rev().flatten().collect();
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, node)| rank[node.index()] = place);
        let mut rank_of_member = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, node)| rank_of_member[readers[*node]] = place);

        let mut stale: BTreeSet<usize> = (0..order.len()).collect();
        let mut hints = VecDeque::<Hint>::new();
        let mut revisions = vec![0; order.len()];
        let mut settled_by_default = vec![false; order.len()];
        let places = 0..order.len();
        let with_literals = places.clone().map(|place| (place, Turn::WithLiteral));
        let wired = places.clone().map(|place| (place, Turn::Wired));
        let mut undecided = with_literals.chain(wired).chain(places.rev().map(|place| (place, Turn::Unfinished)));
        loop {
            if let Some(place) = stale.pop_first() {
                let (position, must_settle) = (readers[order[place]], settled_by_default[place]);
                if revisions[place] < MOST_REVISIONS
                    && self.attempt(position, |body| body.revise(position, must_settle)) == Some(true)
                {
                    revisions[place] += 1;
                    stale.extend(
                        readers
                            .neighbors_directed(order[place], Direction::Outgoing)
                            .map(|reader| rank[reader.index()]),
                    );
                }
                self.hint_sources(position, &mut hints);
            } else if let Some((position, ty)) = hints.pop_front() {
                if self.is_pending(position) {
                    self.pending[position].expected = ExpectedType::Hint(ty);
                    stale.insert(rank_of_member[position]);
                }
            } else if let Some((place, turn)) = undecided.next() {
                let position = readers[order[place]];
                if self.is_pending(position) && self.has_turn(position, turn) {
                    settled_by_default[place] = true;
                    stale.insert(place);
                }
            } else {
                return self.report_pending();
            }
        }
    }

    /// A node for each member's position, in the order of their names, and an edge to each that reads it.
    fn readers(&self) -> DiGraph<usize, ()> {
        let mut positions: Vec<usize> = (0..self.pending.len()).collect();
        positions.sort_by_key(|position| self.members[*position].name.as_str());
        let (mut graph, mut nodes) = (DiGraph::new(), vec![NodeIndex::end(); positions.len()]);
        positions.iter().for_each(|position| nodes[*position] = graph.add_node(*position));
        for reader in positions {
            let reads = self.pending[reader].statement.value.iter().flat_map(Expr::reads);
            for source in reads.filter_map(|read| self.members.position(&read.root.name)) {
                graph.add_edge(nodes[source], nodes[reader], ());
            }
        }
        graph
    }

    fn is_pending(&self, position: usize) -> bool {
        let (member, pending) = (&self.members[position], &self.pending[position]);
        !pending.is_broken && if pending.call.is_some() { member.instances.is_empty() } else { member.signal.is_none() }
    }

    fn has_turn(&self, position: usize, turn: Turn) -> bool {
        match turn {
            Turn::WithLiteral => self.has_literal(position),
            Turn::Wired => !self.pending[position].wires().into_iter().any(Expr::is_open),
            Turn::Unfinished => true,
        }
    }

    fn has_literal(&self, position: usize) -> bool {
        let indices = self.indices(position, 0);
        let scope = Scope { indices: &indices, ..self.scope() };
        self.pending[position]
            .wires()
            .into_iter()
            .any(|wire| matches!(scope.inferred_type(wire), InferredType::Untyped(_)))
    }

    /// Works a member's type out from what is known now, and says whether that changed anything.
    fn revise(&mut self, position: usize, must_settle: bool) -> CompileResult<bool> {
        let pending = &self.pending[position];
        let (stated, span) = (pending.stated.clone(), pending.statement.name.span);
        let element = if pending.call.is_some() {
            let Some(unit) = self.unit_of(position, 0, must_settle)? else { return Ok(false) };
            let instances = &mut self.members.at_mut(position).instances;
            if instances.first().is_some_and(|known| Arc::ptr_eq(&known.unit, &unit)) {
                return Ok(false);
            }
            let output = unit.sole_output().and_then(|output| Some(output.signal.as_ref()?.ty.clone()));
            *instances = vec![Instance { unit, offset: 0 }];
            stated.or(output)
        } else {
            let (None, Some(value)) = (stated, &pending.statement.value) else { return Ok(false) };
            let Some(ty) = self.type_of_wire(position, value, must_settle) else { return Ok(false) };
            let member = &self.members[position];
            if member.signal.as_ref().is_some_and(|known| known.ty == ty.clone().nested(&member.dimensions)) {
                return Ok(false);
            }
            Some(ty)
        };
        let member = self.members.at_mut(position);
        let ty = element.map(|element| within_limits(element.nested(&member.dimensions), span)).transpose()?;
        member.signal = ty.map(|ty| Signal::new(ty, []));
        Ok(true)
    }

    fn type_of_wire(&self, position: usize, value: &Expr, must_settle: bool) -> Option<Type> {
        let indices = self.indices(position, 0);
        match self.pending[position]
            .expected
            .settle(Scope { indices: &indices, ..self.scope() }.inferred_type(value), |_| true)
        {
            InferredType::Known(ty) => Some(ty),
            other => other.into_type().filter(|_| must_settle),
        }
    }

    /// Says why some members still have no type: for an error in them or, failing any, for want of a typed wire.
    fn report_pending(&mut self) {
        let pending: Vec<_> = (0..self.pending.len()).filter(|position| self.is_pending(*position)).collect();
        for position in pending.iter().copied() {
            self.attempt(position, |body| {
                let indices = body.indices(position, 0);
                body.pending[position]
                    .wires()
                    .into_iter()
                    .try_for_each(|wire| Scope { indices: &indices, ..body.scope() }.check_names(wire))
            });
        }
        for position in pending {
            self.attempt(position, |body| -> CompileResult<()> {
                let name = &body.pending[position].statement.name;
                if !body.is_sound {
                    return Err(CompileError::Secondary);
                }
                let hint = format!("state it, as in `{}: INT = ...`", name.name);
                fail_with_hint(Code::UnknownType, name.span, format!("nothing says what type `{}` is", name.name), hint)
            });
        }
    }

    /// Offers the types of a member's pins to the pending members that feed them.
    fn hint_sources(&self, position: usize, hints: &mut VecDeque<Hint>) {
        let (member, pending) = (&self.members[position], &self.pending[position]);
        let reads = pending.statement.value.iter().flat_map(Expr::reads);
        if pending.is_broken
            || !reads.filter_map(|read| self.members.position(&read.root.name)).any(|source| self.is_pending(source))
        {
            return;
        }
        let indices = self.indices(position, 0);
        let scope = Scope { indices: &indices, ..self.scope() };
        match (&pending.call, member.instances.first(), &pending.statement.value) {
            (Some(call), Some(instance), _) => {
                for (pin, wire) in instance.unit.pins(Role::Input).zip(&call.wiring.pins) {
                    if let (Some(pin), Some(wire)) = (&pin.signal, wire) {
                        self.hint(scope, wire, Some(&pin.ty), hints);
                    }
                }
                if let Some(enable) = call.wiring.enable {
                    self.hint(scope, enable, Some(&Type::BOOL), hints);
                }
            }
            (None, _, Some(value)) => {
                let whole = member.signal.as_ref().map(|signal| &signal.ty);
                let element = member.dimensions.iter().fold(whole, |ty, _| Some(ty?.element()?.1));
                self.hint(scope, value, element, hints);
            }
            _ => {}
        }
    }

    fn hint(&self, scope: Scope, expr: &Expr, wanted: Option<&Type>, hints: &mut VecDeque<Hint>) {
        match &expr.kind {
            ExprKind::Read(read) => hints.extend(wanted.and_then(|ty| self.hint_for(read, ty))),
            ExprKind::With { whole, .. } => self.hint(scope, whole, wanted, hints),
            ExprKind::Array(elements) => {
                elements
                    .iter()
                    .for_each(|each| self.hint(scope, each, wanted.and_then(|ty| Some(ty.element()?.1)), hints));
            }
            ExprKind::Call(call) => {
                let Ok(primitive) = scope.function(call) else { return };
                let Ok(wiring) = Wiring::of_primitive(primitive, call) else { return };
                let Ok(types) = scope.call_types(primitive, &wiring, &ExpectedType::for_output(primitive, wanted))
                else {
                    return;
                };
                for (position, (wire, ty)) in wiring.pins.iter().zip(&types.pins).enumerate() {
                    let is_generic = primitive.pin(position).is_some_and(|pin| pin.ty == PinType::T);
                    let is_firm = !is_generic || matches!(types.evidence, InferredType::Known(_));
                    if let Some(wire) = wire {
                        self.hint(scope, wire, is_firm.then_some(ty), hints);
                    }
                }
            }
            _ => {}
        }
    }

    fn hint_for(&self, read: &Read, wanted: &Type) -> Option<Hint> {
        let position = self.members.position(&read.root.name).filter(|position| self.is_pending(*position))?;
        let dimensions = self.members[position].dimensions.len();
        let (indices, rest) = read.steps.split_at(dimensions.min(read.steps.len()));
        let is_whole_value = match (&self.pending[position].call, rest) {
            (None, []) => true,
            (Some(call), []) => call.callee.has_generic_output(None),
            (Some(call), [Step::Field(pin)]) => call.callee.has_generic_output(Some(&pin.name)),
            _ => false,
        };
        let arrays_around = dimensions - indices.iter().filter(|step| matches!(step, Step::Index { .. })).count();
        // A numbered pin takes an array whole, so until the source is known it asks only for the elements' type.
        let element = (0..arrays_around).fold(wanted, |ty, _| ty.element().map_or(ty, |(_, element)| element));
        is_whole_value.then(|| (position, element.clone()))
    }
}

impl Callee {
    /// Whether an output, or else the only one, is of the block's generic type.
    pub(super) fn has_generic_output(&self, name: Option<&Name>) -> bool {
        let outputs: Vec<(&Name, bool)> = match self {
            Self::Primitive(primitive) => {
                primitive.outputs.iter().map(|pin| (&pin.name, pin.ty == PinType::T)).collect()
            }
            Self::Network(_) => Vec::new(),
            Self::Macro(definition) => {
                let generic = definition.block.parameters.iter().find(|each| matches!(each, Parameter::Type { .. }));
                let outputs = definition.block.statements.iter().filter(|statement| statement.role == Role::Output);
                outputs
                    .map(|output| {
                        let plain =
                            output.ty.as_ref().filter(|ty| ty.dimensions.is_empty() && output.repeats.is_empty());
                        (&output.name.name, plain.zip(generic).is_some_and(|(ty, t)| ty.name.name == t.name().name))
                    })
                    .collect()
            }
        };
        outputs
            .iter()
            .any(|(output, is_generic)| *is_generic && name.map_or(outputs.len() == 1, |name| name == *output))
    }
}
