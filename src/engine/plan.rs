//! Laying a program out in memory, and the batches that make up its scan.
//!
//! Memory holds, in this order: the state as latched for this scan, the clock and the constants, each batch's
//! results, and the state as stored for the next scan. So every batch reads only from below where it writes.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::batch::{Batch, Operands};
use super::memory::{Memory, Slot};
use super::operations::{Operations, ValueId};
use super::schedule::{self, FEWEST_LANES};
use crate::circuit::{Node, NodeId, Op, Sample};
use crate::compile::Program;
use crate::value::Repr;

pub struct Plan {
    pub batches: Vec<Batch>,
    pub latched: Slot,
    /// Its layout depends on the program alone, so a snapshot suits every plan of that program.
    pub stored: Range<Slot>,
    pub clock: Slot,
    pub seed: Slot,
    /// The nodes that were asked to have slots of their own.
    pub separate: BTreeSet<NodeId>,
    pub cost: usize,
    slots: Vec<Slot>,
    is_owner: Vec<bool>,
}

impl Plan {
    /// The plan, and its memory as it is before the first scan.
    pub fn new(program: &Program, separate: BTreeSet<NodeId>) -> (Self, Memory) {
        let operations = Operations::new(&program.dataflow, &program.top.families(), &separate);
        let mut layout = Layout { slots: vec![0; operations.values.len()], ..Layout::default() };

        let mut state: Vec<_> = operations.ids().filter(|value| operations.get(*value).node.op.is_state()).collect();
        state.sort_unstable_by_key(|value| state_order(&operations, *value));
        state.iter().for_each(|value| layout.place(&operations, &[*value]));
        let state_bytes = layout.memory.allocate(Repr::U64, 0);
        for value in
            operations.ids().filter(|id| matches!(operations.get(*id).node.op, Op::Constant(_) | Op::System(_)))
        {
            layout.place(&operations, &[value]);
            let bits = operations.constant(value).unwrap_or_default();
            layout.memory.write(layout.slots[value as usize], operations.get(value).node.repr, Sample::good(bits));
        }
        schedule::groups(&operations).iter().for_each(|group| layout.compute(&operations, group));
        let stored = layout.memory.allocate(Repr::U64, state_bytes as usize / 8);
        layout.store(&operations, &state, stored);

        let Layout { memory, slots, batches, .. } = layout;
        let owner = |(node, value): (NodeId, &ValueId)| operations.get(*value).owner == Some(node);
        let plan = Self {
            cost: batches.iter().map(Batch::cost).sum(),
            batches,
            latched: 0,
            stored: stored..stored + state_bytes,
            clock: slots[Operations::CLOCK as usize],
            seed: slots[Operations::SEED as usize],
            separate,
            slots: operations.of_node.iter().map(|value| slots[*value as usize]).collect(),
            is_owner: (0..).zip(&operations.of_node).map(owner).collect(),
        };
        (plan, memory)
    }

    pub fn slot(&self, node: NodeId) -> Slot {
        self.slots[node as usize]
    }

    pub fn stored_slot(&self, state: NodeId) -> Slot {
        self.slot(state) - self.latched + self.stored.start
    }

    pub fn has_own_slot(&self, node: NodeId) -> bool {
        self.is_owner[node as usize]
    }
}

/// Widest first, so that there is no padding, and each family together.
fn state_order(operations: &Operations, value: ValueId) -> impl Ord {
    let value = operations.get(value);
    let is_input = matches!(value.node.op, Op::Input { .. });
    (std::cmp::Reverse(value.node.repr.bytes()), is_input, value.node.repr, value.family, value.owner)
}

#[derive(Default)]
struct Layout {
    memory: Memory,
    /// Of each value.
    slots: Vec<Slot>,
    batches: Vec<Batch>,
    /// Where the copies of some slots have been lined up already.
    lined_up: FxHashMap<Vec<Slot>, Slot>,
}

impl Layout {
    fn place(&mut self, operations: &Operations, values: &[ValueId]) {
        let repr = operations.get(values[0]).node.repr;
        let slots = (self.memory.allocate(repr, values.len())..).step_by(repr.bytes());
        values.iter().zip(slots).for_each(|(value, slot)| self.slots[*value as usize] = slot);
    }

    fn compute(&mut self, operations: &Operations, group: &[ValueId]) {
        let (node, arity) = (operations.get(group[0]).node, operations.operands(group[0]).len());
        let column = |position: usize| group.iter().map(move |value| operations.operands(*value)[position]);
        let slots_in =
            |layout: &Self, position| column(position).map(|value| layout.slots[value as usize]).collect::<Vec<_>>();
        let is_constant = |position| column(position).all(|value| operations.constant(value).is_some());
        let is_orderly = |position| {
            is_constant(position) || Operands::is_orderly(&slots_in(self, position), node.operand_repr(position))
        };

        let operands = if group.len() >= FEWEST_LANES && Batch::has_kernel(node) && (0..arity).any(is_orderly) {
            let run =
                |position| self.line_up(slots_in(self, position), node.operand_repr(position), is_constant(position));
            Operands::Runs((0..arity).map(run).collect())
        } else {
            let operands = group.iter().flat_map(|value| operations.operands(*value));
            Operands::Scattered(operands.map(|operand| self.slots[*operand as usize]).collect())
        };
        self.place(operations, group);
        self.batches.push(Batch::new(node, self.slots[group[0] as usize], group.len(), operands));
    }

    /// The start of a run that holds the values of `slots` in order, which may take a batch that copies them.
    fn line_up(&mut self, slots: Vec<Slot>, repr: Repr, is_constant: bool) -> Slot {
        if slots.windows(2).all(|pair| pair[1] == pair[0] + repr.bytes() as Slot) {
            return slots[0];
        }
        if let Some(start) = self.lined_up.get(&slots) {
            return *start;
        }
        let start = self.memory.allocate(repr, slots.len());
        if is_constant {
            for (from, to) in slots.iter().zip((start..).step_by(repr.bytes())) {
                self.memory.write(to, repr, self.memory.read(*from, repr));
            }
        } else {
            self.batches.push(Batch::copy(repr, start, &slots));
        }
        self.lined_up.insert(slots, start);
        start
    }

    /// Gives the state its initial values, and adds the batches that store each `prev` for the next scan.
    fn store(&mut self, operations: &Operations, state: &[ValueId], stored: Slot) {
        let mut copies = Vec::new();
        for value in state {
            let (Node { op, repr }, slot) = (operations.get(*value).node, self.slots[*value as usize]);
            if let Op::Input { initial } | Op::Prev { initial, .. } = op {
                [slot, stored + slot].into_iter().for_each(|slot| self.memory.write(slot, repr, Sample::good(initial)));
            }
            if let Op::Prev { source, .. } = op {
                copies.push((repr, stored + slot, self.slots[operations.of_node[source as usize] as usize]));
            }
        }
        for alike in copies.chunk_by(|a, b| a.0 == b.0) {
            let sources: Vec<_> = alike.iter().map(|(.., source)| *source).collect();
            self.batches.extend(Batch::copies(alike[0].0, alike[0].1, &sources));
        }
    }
}
