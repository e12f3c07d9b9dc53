//! Changing the program of a run between two scans.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Retained, SourceBundle};
use crate::circuit::{NodeId, Op, Purpose, Signal};
use crate::compile::{Engine, Program};
use crate::model::{Member, NodeValues, Unit, Variable};
use crate::value::{Bits, Bounds, Name};

#[derive(Clone, Debug)]
pub struct Edit {
    pub version: SourceBundle,
    pub renames: Vec<Rename>,
    /// The stored values of the retained signals that the edit brings in, or gives another type.
    pub restored: Retained,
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

/// An engine for `program` that goes on from `old`, with the state, inputs and forces that still have a place. Of the
/// retained variables that had none, those that `stored` knows start from there; it gives the values that they took.
pub fn carry_over(old: &Engine, program: Arc<Program>, renames: &[Rename], stored: &Retained) -> (Engine, Retained) {
    let matching = Matching::new(old.program(), &program, renames);
    let mut transfer = Transfer {
        old,
        new: Engine::new(program.clone(), old.seed()),
        was: matching.earlier_nodes(),
        filled: FxHashSet::default(),
    };
    transfer.new.continue_from(old);
    transfer.inputs();
    for (before, after) in &matching.boxes {
        transfer.registers(*before, *after);
        transfer.queue(*before, *after);
    }
    let Transfer { mut new, filled, was, .. } = transfer;

    let is_carried = |node: &NodeId| filled.contains(node) || was[*node as usize].is_some();
    let restored = stored.for_program(&program, |variable: &Variable| !variable.nodes.iter().any(is_carried));
    restored.restore(&mut new);

    let becomes: FxHashMap<_, _> =
        matching.signals.into_iter().filter(|(node, _)| old.overrides().contains_key(node)).collect();
    let (nodes, imposed): (Vec<_>, Vec<_>) =
        old.overrides().iter().filter_map(|(node, imposed)| Some((*becomes.get(node)?, *imposed))).unzip();
    new.update_overrides(&nodes, |position, place| *place = imposed[position]);
    (new, restored)
}

/// For each node of `new`, the node of the same signal in `old`.
pub fn earlier_nodes(old: &Program, new: &Program, renames: &[Rename]) -> Vec<Option<NodeId>> {
    Matching::new(old, new, renames).earlier_nodes()
}

/// One instance of a unit.
#[derive(Clone, Copy)]
struct PlacedUnit<'a> {
    unit: &'a Unit,
    base: NodeId,
}

/// What the old and the new program have in common. In each pair the old comes first.
struct Matching<'a> {
    renames: &'a [Rename],
    /// A box's name comes after its pins, and so has the last word on a node that they share.
    signals: Vec<(NodeId, NodeId)>,
    /// The pairs of old and new boxes that may have state.
    boxes: Vec<(PlacedUnit<'a>, PlacedUnit<'a>)>,
    new_size: usize,
}

impl<'a> Matching<'a> {
    fn new(old: &'a Program, new: &'a Program, renames: &'a [Rename]) -> Self {
        let mut matching = Self { renames, signals: Vec::new(), boxes: Vec::new(), new_size: new.dataflow.len() };
        matching.units(PlacedUnit { unit: &old.top, base: 0 }, PlacedUnit { unit: &new.top, base: 0 });
        matching
    }

    fn earlier_nodes(&self) -> Vec<Option<NodeId>> {
        let mut was = vec![None; self.new_size];
        self.signals.iter().for_each(|(old, new)| was[*new as usize] = Some(*old));
        was
    }

    fn old_name(&self, block: Option<&Name>, name: &Name) -> Name {
        let is_it = |rename: &&Rename| {
            Name::new(&rename.to) == *name && rename.block.as_deref().map(Name::new).as_ref() == block
        };
        self.renames.iter().find(is_it).map_or_else(|| name.clone(), |rename| Name::new(&rename.from))
    }

    fn units(&mut self, old: PlacedUnit<'a>, new: PlacedUnit<'a>) {
        if new.unit.is_macro() || (!new.unit.circuit.registers.is_empty() && has_same_pins(old.unit, new.unit)) {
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
                    let earlier = PlacedUnit { unit: &earlier.unit, base: old.base + earlier.offset };
                    self.units(earlier, PlacedUnit { unit: &instance.unit, base: new.base + instance.offset });
                }
            }
            if let (Some(from), Some(to)) = (&before.schedule, &member.schedule) {
                self.signals.push((old.base + from.origin, new.base + to.origin));
            }
            if let (Some(from), Some(to)) = (&before.signal, &member.signal)
                && before.is_command() == member.is_command()
            {
                self.signal(from, to, (old.base, new.base));
            }
        }
    }

    fn is_same_block(&self, old: &Unit, new: &Unit) -> bool {
        old.name == self.old_name(None, &new.name) && old.is_macro() == new.is_macro()
    }

    /// An array or a structure that has changed keeps the parts that it still has.
    fn signal(&mut self, old: &Signal, new: &Signal, bases: (NodeId, NodeId)) {
        if old.ty == new.ty {
            let pairs = old.wires.iter().zip(&new.wires);
            return self
                .signals
                .extend(pairs.filter_map(|(old, new)| Some((bases.0 + old.node()?, bases.1 + new.node()?))));
        }
        let parts: FxHashMap<_, _> = old.ty.parts().into_iter().map(|part| (part.steps.clone(), part)).collect();
        for part in new.ty.parts() {
            if let Some(before) = parts.get(&part.steps) {
                self.signal(&old.part(before), &new.part(&part), bases);
            }
        }
    }
}

/// Whether a built-in block works in the same types as before.
fn has_same_pins(old: &Unit, new: &Unit) -> bool {
    new.members.iter().all(|pin| {
        let earlier = old.members.get(&pin.name).and_then(|pin| pin.signal.as_ref());
        earlier.zip(pin.signal.as_ref()).is_none_or(|(earlier, now)| earlier.ty == now.ty)
    })
}

/// The position in `old` of the box with the same indices as an element of `new`.
fn same_element(old: &Member, new: &Member, element: usize) -> Option<usize> {
    let mut indices = old.dimensions.iter().zip(Bounds::indices(&new.dimensions, element));
    let position =
        indices.try_fold(0, |outer, (bounds, index)| Some(outer * bounds.count + bounds.position(index.into())?));
    position.filter(|_| old.dimensions.len() == new.dimensions.len())
}

/// Moving state from one engine to the next.
struct Transfer<'a> {
    old: &'a Engine,
    new: Engine,
    /// For each new node, the old node of the same signal.
    was: Vec<Option<NodeId>>,
    /// The new registers that have been given a value.
    filled: FxHashSet<NodeId>,
}

impl Transfer<'_> {
    /// With them go the registers that count as signals: those of `every`.
    fn inputs(&mut self) {
        let program = self.new.program().clone();
        for (node, before) in (0..).zip(&self.was).filter_map(|(node, before)| Some((node, (*before)?))) {
            if let (Op::Input { .. }, Op::Input { .. }) | (Op::Prev { .. }, Op::Prev { .. }) =
                (self.old.program().dataflow.node(before).op, program.dataflow.node(node).op)
            {
                self.new.store(node, self.old.stored(before));
            }
        }
    }

    /// Each register goes on from the one that had its purpose. A new `prev x` starts from the last value of x.
    fn registers(&mut self, before: PlacedUnit, after: PlacedUnit) {
        let (old, program) = (self.old, self.new.program().clone());
        let earlier: FxHashMap<_, _> = before.registers(old.program()).map(|(id, key)| (key, id)).collect();
        for (register, (purpose, initial)) in after.registers(&program) {
            let (purpose, signal) = match (purpose, purpose.subject().map(|node| self.was[node as usize])) {
                (Purpose::Moment(_), _) if after.unit.is_macro() => continue,
                (Purpose::Delays(_) | Purpose::Holds(_), Some(was)) => (was.map(|node| purpose.about(node)), was),
                (_, Some(was)) => (was.map(|node| purpose.about(node)), None),
                (_, None) => (Some(purpose), None),
            };
            let same = purpose.and_then(|purpose| earlier.get(&(purpose, initial)));
            if let Some(sample) = same.map(|same| old.stored(*same)).or_else(|| signal.map(|node| old.sample(node))) {
                self.new.store(register, sample);
                self.filled.insert(register);
            }
        }
    }

    /// Commands go on waiting for a slow box, as long as the same kinds of wire reach it.
    fn queue(&mut self, before: PlacedUnit, after: PlacedUnit) {
        let program = self.new.program().clone();
        let (old_flow, flow) = (&self.old.program().dataflow, &program.dataflow);
        let (Some(from), Some(to)) = (old_flow.queues.get(&before.base), flow.queues.get(&after.base)) else { return };
        if from.iter().map(|id| old_flow.node(*id).repr).eq(to.iter().map(|id| flow.node(*id).repr)) {
            from.iter().zip(to).for_each(|(from, to)| self.new.store(*to, self.old.stored(*from)));
        }
    }
}

impl PlacedUnit<'_> {
    /// Each with its purpose, in the nodes of the whole graph, and its initial value.
    fn registers(self, program: &Program) -> impl Iterator<Item = (NodeId, (Purpose, Bits))> {
        self.unit.circuit.registers.iter().filter_map(move |(id, purpose)| {
            let Op::Prev { initial, .. } = program.dataflow.node(self.base + id).op else { return None };
            Some((self.base + id, (purpose.shifted(self.base), initial)))
        })
    }
}
