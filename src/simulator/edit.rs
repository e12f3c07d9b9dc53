//! Changing the program of a run between two scans.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Version;
use crate::circuit::{NodeId, Op, Sample, Signal, System};
use crate::compile::{Dataflow, Member, Program, Unit, Wires};
use crate::engine::Engine;
use crate::value::{Bits, Bounds, Name, Part};

#[derive(Clone, Debug)]
pub struct Edit {
    pub version: Version,
    pub renames: Vec<Rename>,
}

/// What has a new name keeps its state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rename {
    /// The macro or diagram whose pin, wire or box is renamed. With none, it is a macro that is renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    pub from: String,
    pub to: String,
}

/// An engine for `program` that goes on from `old`, with the state, inputs and forces that still have a place.
pub fn carry_over(old: &Engine, program: Arc<Program>, renames: &[Rename]) -> Engine {
    let mut matching = Matching { renames, signals: Vec::new(), boxes: Vec::new() };
    matching.units(Placed { unit: &old.program().top, base: 0 }, Placed { unit: &program.top, base: 0 });
    let mut new = Engine::new(program.clone(), old.seed());
    new.continue_from(old.scans());

    let mut was = vec![None; program.dataflow.len()];
    matching.signals.iter().for_each(|(old, new)| was[*new as usize] = Some(*old));
    let is_input = |program: &Program, node| matches!(program.dataflow.node(node).op, Op::Input { .. });
    let pairs = (0..).zip(&was).filter_map(|(node, before)| Some((node, (*before)?)));
    for (node, before) in pairs.filter(|(new, was)| is_input(&program, *new) && is_input(old.program(), *was)) {
        new.store(node, old.stored(before));
    }
    for (before, after) in matching.boxes {
        match after.unit.block() {
            Some(_) => carry_feedback(old, before, &mut new, after, &was),
            None => carry_primitive(old, before, &mut new, after, &was),
        }
    }

    let becomes: FxHashMap<_, _> =
        matching.signals.into_iter().filter(|(node, _)| old.overrides().contains_key(node)).collect();
    let (nodes, imposed): (Vec<_>, Vec<_>) =
        old.overrides().iter().filter_map(|(node, imposed)| Some((*becomes.get(node)?, *imposed))).unzip();
    new.impose(&nodes, |position, place| *place = imposed[position]);
    new
}

/// One instance of a unit.
#[derive(Clone, Copy)]
struct Placed<'a> {
    unit: &'a Unit,
    base: NodeId,
}

/// What the old and the new program have in common. In each pair the old comes first.
struct Matching<'a> {
    renames: &'a [Rename],
    /// A box's name comes after its pins, and so has the last word on a node that they share.
    signals: Vec<(NodeId, NodeId)>,
    boxes: Vec<(Placed<'a>, Placed<'a>)>,
}

impl<'a> Matching<'a> {
    fn old_name(&self, block: Option<&Name>, name: &Name) -> Name {
        let is_it = |rename: &&Rename| {
            Name::new(&rename.to) == *name && rename.block.as_deref().map(Name::new).as_ref() == block
        };
        self.renames.iter().find(is_it).map_or_else(|| name.clone(), |rename| Name::new(&rename.from))
    }

    fn units(&mut self, old: Placed<'a>, new: Placed<'a>) {
        if new.registers().next().is_some() {
            self.boxes.push((old, new));
        }
        for member in new.unit.members.iter() {
            let Some(before) = old.unit.members.get(&self.old_name(Some(&new.unit.name), &member.name)) else {
                continue;
            };
            for (element, instance) in member.instances.iter().enumerate() {
                let Some(earlier) = same_element(before, member, element).and_then(|at| before.instances.get(at))
                else {
                    continue;
                };
                if self.is_same_block(&earlier.unit, &instance.unit) {
                    let earlier = Placed { unit: &earlier.unit, base: old.base + earlier.offset };
                    self.units(earlier, Placed { unit: &instance.unit, base: new.base + instance.offset });
                }
            }
            if let (Some(from), Some(to)) = (&before.signal, &member.signal)
                && before.is_command() == member.is_command()
            {
                self.signal(from, to, (old.base, new.base));
            }
        }
    }

    fn is_same_block(&self, old: &Unit, new: &Unit) -> bool {
        old.name == self.old_name(None, &new.name) && old.block().is_some() == new.block().is_some()
    }

    /// An array or a structure that has changed keeps the parts that it still has.
    fn signal(&mut self, old: &Signal, new: &Signal, bases: (NodeId, NodeId)) {
        if old.ty == new.ty {
            let pairs = old.wires.iter().zip(&new.wires);
            return self
                .signals
                .extend(pairs.filter_map(|(old, new)| Some((bases.0 + old.node()?, bases.1 + new.node()?))));
        }
        let key = |part: &Part| part.suffix.to_lowercase();
        let parts: FxHashMap<_, _> = old.ty.parts().into_iter().map(|part| (key(&part), part)).collect();
        for part in new.ty.parts() {
            if let Some(before) = parts.get(&key(&part)) {
                self.signal(&old.part(before), &new.part(&part), bases);
            }
        }
    }
}

/// The position in `old` of the box with the same indices as an element of `new`.
fn same_element(old: &Member, new: &Member, element: usize) -> Option<usize> {
    let mut indices = old.dimensions.iter().zip(Bounds::indices(&new.dimensions, element));
    let position =
        indices.try_fold(0, |outer, (bounds, index)| Some(outer * bounds.count + bounds.position(index.into())?));
    position.filter(|_| old.dimensions.len() == new.dimensions.len())
}

/// What a register is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    /// `prev` of a signal, with this initial value.
    Delays(NodeId, Bits),
    DelaysConstant(Bits, Bits),
    /// It keeps a named wire while EN is FALSE.
    Holds(NodeId),
}

impl Placed<'_> {
    fn registers(self) -> impl Iterator<Item = NodeId> {
        let own = self.unit.circuit.nodes.iter();
        own.filter(|own| matches!(own.node.op, Op::Prev { .. })).map(move |own| self.base + own.id)
    }

    fn purposes(self, flow: &Dataflow) -> impl Iterator<Item = (Purpose, NodeId)> {
        let fed: FxHashMap<_, _> = self.unit.circuit.links.iter().map(|(pin, source)| (*source, *pin)).collect();
        self.registers().filter_map(move |register| {
            let Op::Prev { source, initial } = flow.node(register).op else { return None };
            let remembered = flow.remembered(register)?;
            let purpose = match (fed.get(&(source - self.base)), flow.node(remembered).op) {
                (Some(wire), _) if source != remembered => Purpose::Holds(self.base + wire),
                (_, Op::Constant(bits)) => Purpose::DelaysConstant(bits, initial),
                _ => Purpose::Delays(remembered, initial),
            };
            Some((purpose, register))
        })
    }
}

/// Each `prev x` in a macro goes on from the one that was there or, if it is new, from the last value of x.
fn carry_feedback(old: &Engine, before: Placed, new: &mut Engine, after: Placed, was: &[Option<NodeId>]) {
    let program = new.program().clone();
    let registers: FxHashMap<_, _> = before.purposes(&old.program().dataflow).collect();
    for (purpose, register) in after.purposes(&program.dataflow) {
        let earlier = match purpose {
            Purpose::Delays(node, initial) => was[node as usize].map(|node| Purpose::Delays(node, initial)),
            Purpose::Holds(node) => was[node as usize].map(Purpose::Holds),
            Purpose::DelaysConstant(..) => Some(purpose),
        };
        match earlier.map(|earlier| (earlier, registers.get(&earlier))) {
            Some((_, Some(same))) => new.store(register, old.stored(*same)),
            Some((Purpose::Delays(node, _) | Purpose::Holds(node), None)) => new.store(register, old.sample(node)),
            _ => {}
        }
    }
}

/// A built-in block makes its registers in a fixed order. If it has an EN, those that hold its outputs come last.
fn carry_primitive(old: &Engine, before: Placed, new: &mut Engine, after: Placed, was: &[Option<NodeId>]) {
    let program = new.program().clone();
    let flow = &program.dataflow;
    let is_unchanged = |pin: &Member| {
        let earlier = before.unit.members.get(&pin.name).and_then(|pin| pin.signal.as_ref());
        earlier.zip(pin.signal.as_ref()).is_none_or(|(earlier, now)| earlier.ty == now.ty)
    };
    if !after.unit.members.iter().all(is_unchanged) {
        return;
    }
    let clock_jump =
        program.period.times(old.scans()).bits().wrapping_sub(old.program().period.times(old.scans()).bits());
    let mut earlier = before.registers();
    for register in after.registers() {
        let Op::Prev { source, .. } = flow.node(register).op else { continue };
        let held = || was[source as usize].map(|output| old.sample(output));
        if let Some(sample) = earlier.next().map(|same| old.stored(same)).or_else(held) {
            let jump = if holds_a_moment(flow, register) { clock_jump } else { 0 };
            new.store(register, Sample { bits: sample.bits.wrapping_add(jump), ..sample });
        }
    }
}

/// A timer remembers when it started. A new period moves the clock, and that moment has to move with it.
fn holds_a_moment(flow: &Dataflow, register: NodeId) -> bool {
    let is_clock = |node| flow.node(node).op == Op::System(System::Clock);
    flow.remembered(register).is_some_and(|stored| flow.operands(stored).any(is_clock))
}
