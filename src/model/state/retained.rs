//! What `retain` keeps: a signal's value, and the whole state of each box that the value comes from.

use rustc_hash::{FxHashMap, FxHashSet};

use super::path::{Register, StatePath};
use super::{Variable, VariableKind, paired_with};
use crate::circuit::{Dataflow, NodeId, Op, Purpose, Wire};
use crate::model::{Member, Role, Unit};
use crate::source::SignalPath;
use crate::value::{Scalar, Type};

/// `delays` pairs each remembered wire with its register.
pub fn variables(top: &Unit, flow: &Dataflow, delays: &[(NodeId, NodeId)]) -> Vec<Variable> {
    let mut by_origin: Vec<_> = delays.iter().map(|(wire, register)| (flow.origin(*wire), *register)).collect();
    by_origin.sort_unstable();
    let (signals, registers, positions) = Default::default();
    let mut search = RetainedSearch { top, flow, by_origin, signals, registers, positions };
    search.unit(&PlacedUnit { unit: top, base: 0, path: SignalPath::TOP });
    search.signals.into_iter().chain(search.registers).collect()
}

/// One instance of a unit.
struct PlacedUnit<'a> {
    unit: &'a Unit,
    base: NodeId,
    path: SignalPath,
}

struct RetainedSearch<'a> {
    top: &'a Unit,
    flow: &'a Dataflow,
    /// Each node that computes a remembered value, and a register that holds it, in order.
    by_origin: Vec<(NodeId, NodeId)>,
    signals: Vec<Variable>,
    registers: Vec<Variable>,
    /// Where each is among `registers`.
    positions: FxHashMap<StatePath, usize>,
}

impl<'a> PlacedUnit<'a> {
    fn inner(&self, member: &'a Member, element: usize) -> Self {
        let instance = &member.instances[element];
        let path = member.element_path(&self.path, element);
        Self { unit: &instance.unit, base: self.base + instance.offset, path }
    }

    fn purpose(&self, register: NodeId) -> Option<Purpose> {
        let (registers, id) = (&self.unit.circuit.registers, register.checked_sub(self.base)?);
        registers.binary_search_by_key(&id, |(id, _)| *id).ok().map(|position| registers[position].1)
    }
}

impl RetainedSearch<'_> {
    fn unit(&mut self, placed: &PlacedUnit) {
        for member in placed.unit.members.iter() {
            if member.is_retained() {
                self.signal(placed, member);
            }
            if member.is_retained() && !member.retains_only_value() {
                (0..member.instances.len()).for_each(|element| self.whole_box(placed, member, element));
                self.sources(placed, member);
            }
            for element in (0..member.instances.len()).filter(|n| member.instances[*n].unit.is_macro()) {
                self.unit(&placed.inner(member, element));
            }
        }
    }

    /// A retained signal starts a run as if it had had its value in the scan before.
    fn signal(&mut self, placed: &PlacedUnit, member: &Member) {
        let (Some(signal), flow) = (&member.signal, self.flow) else { return };
        let all: Vec<_> = member.nodes(placed.base).collect();
        for atom in signal.ty.atoms() {
            let (nodes, mut registers) = (all[atom.leaves()].to_vec(), Vec::new());
            // A variable of an imported program is a copy, and says nothing about the box that it was copied from.
            let source_of = |node: NodeId| if member.retains_only_value() { node } else { self.source(node) };
            for (leaf, source) in nodes.iter().map(|node| source_of(*node)).enumerate() {
                // A constant is shared with wires that are not retained.
                if !matches!(flow.node(source).op, Op::Constant(_)) {
                    let holds_it = |id: &NodeId| flow.remembered(*id).is_some_and(|wire| source_of(wire) == source);
                    let holders = paired_with(&self.by_origin, flow.origin(source)).filter(holds_it);
                    let own = flow.node(source).op.is_state().then_some(source);
                    registers.extend(holders.chain(own).map(|id| (leaf, id)));
                }
            }
            let is_input = matches!(flow.node(nodes[0]).op, Op::Input { .. });
            let kind = if is_input { VariableKind::Stored } else { VariableKind::Wire };
            let path = StatePath::Signal(placed.path.child(&member.name).with(atom.steps));
            self.signals.push(Variable { path, ty: atom.ty, nodes, registers, kind });
        }
    }

    /// The first node that has the same value. What a disabled box holds is not what lies on its pins.
    fn source(&self, mut node: NodeId) -> NodeId {
        let is_pin = |node| self.top.site(node).places.last().is_some_and(|place| place.member.role == Role::Input);
        let mut is_held = false;
        loop {
            node = match self.flow.node(node).op {
                Op::Copy if !(is_held && is_pin(node)) => self.flow.operand(node, 0),
                Op::Gate => {
                    is_held = true;
                    self.flow.operand(node, 2)
                }
                _ => return node,
            };
        }
    }

    /// Keeps the nearest state in the same body that a signal's value comes from. One that feeds back into itself is
    /// its own state, and the logic that only changes it starts afresh.
    fn sources(&mut self, placed: &PlacedUnit, member: &Member) {
        let flow = self.flow;
        let is_delay = |register| matches!(placed.purpose(register), Some(Purpose::Delays(_)));
        let mut due: Vec<_> = member.nodes(placed.base).collect();
        let feeds_back = due.iter().any(|node| paired_with(&self.by_origin, flow.origin(*node)).any(is_delay));
        let (mut seen, mut boxes) = (FxHashSet::default(), FxHashSet::default());
        while let Some(node) = due.pop() {
            // The queue of a slow box lies outside every unit.
            let Some(id) = node.checked_sub(placed.base).filter(|id| (*id as usize) < placed.unit.circuit.size) else {
                continue;
            };
            let site = placed.unit.site(id);
            let Some(place) = site.places.first().filter(|_| seen.insert(node)) else { continue };
            if let Some((element, instance)) = place.element.zip(place.instance()) {
                if boxes.insert(instance.offset) {
                    self.whole_box(placed, place.member, element);
                }
                if instance.unit.has_memory() {
                    continue;
                }
            } else if place.member.role == Role::Input {
                continue;
            }
            match (flow.node(node).op, placed.purpose(node)) {
                (_, Some(purpose)) => self.register(placed, node, purpose),
                (Op::Copy, _) => due.push(flow.operand(node, 0)),
                (Op::Gate, _) => due.extend(flow.operands(node).skip(1)),
                _ if !feeds_back => due.extend(flow.operands(node)),
                _ => {}
            }
        }
    }

    fn whole_box(&mut self, outer: &PlacedUnit, member: &Member, element: usize) {
        if let Some(schedule) = &member.schedule {
            let path = StatePath::Register(outer.path.child(&member.name), Register::Named("schedule"));
            self.add(path, Type::TIME, VariableKind::Moment, (0, outer.base + schedule.origin));
        }
        let placed = outer.inner(member, element);
        for (id, purpose) in &placed.unit.circuit.registers {
            self.register(&placed, placed.base + id, *purpose);
        }
        for inner in placed.unit.members.iter() {
            if inner.is_operable() && !inner.is_command() && self.is_input(inner, placed.base) {
                self.signal(&placed, inner);
            }
            (0..inner.instances.len()).for_each(|element| self.whole_box(&placed, inner, element));
        }
    }

    fn is_input(&self, member: &Member, base: NodeId) -> bool {
        member.nodes(base).all(|node| matches!(self.flow.node(node).op, Op::Input { .. }))
    }

    fn register(&mut self, placed: &PlacedUnit, register: NodeId, purpose: Purpose) {
        // A later call of an instance has no state of its own.
        if !self.flow.node(register).op.is_state() {
            return;
        }
        let plain = Type::of(Scalar::plain(self.flow.node(register).repr));
        let named = |register: fn(Option<SignalPath>) -> Register, node: NodeId| match placed.unit.site(node).leaf() {
            Some((path, atom, _, leaf)) => (register(Some(path)), atom.ty, leaf),
            None => (register(None), plain.clone(), 0),
        };
        let (name, ty, leaf) = match purpose {
            Purpose::Delays(Wire::Node(_, node)) => named(Register::Previous, node),
            Purpose::Delays(Wire::Constant(repr, bits)) => (Register::PreviousConstant(repr, bits), plain, 0),
            Purpose::Holds(node) => named(Register::Held, node),
            Purpose::Setting(_) | Purpose::IsSet(_) => return,
            Purpose::Memory(name) => (Register::Named(name), plain, 0),
            // The schedules in a macro go by the names of their boxes.
            Purpose::Moment(_) if placed.unit.is_macro() => return,
            Purpose::Moment(name) => (Register::Named(name), Type::TIME, 0),
        };
        let kind = if let Purpose::Moment(_) = purpose { VariableKind::Moment } else { VariableKind::Stored };
        self.add(StatePath::Register(placed.path.clone(), name), ty, kind, (leaf, register));
    }

    fn add(&mut self, path: StatePath, ty: Type, kind: VariableKind, (leaf, register): (usize, NodeId)) {
        let position = *self.positions.entry(path.clone()).or_insert_with(|| {
            let nodes = vec![register; ty.leaf_count()];
            self.registers.push(Variable { path, ty, nodes, registers: Vec::new(), kind });
            self.registers.len() - 1
        });
        let variable = &mut self.registers[position];
        variable.nodes[leaf] = register;
        variable.registers.push((leaf, register));
    }
}
