//! Giving values their slots, and choosing how each group of operations reaches its operands.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::batch::Batch;
use super::memory::Memory;
use super::operands::{LANES, OperandRun, Operands};
use super::operations::Operations;
use super::region::PlacedLoop;
use super::schedule::FEWEST_LANES;
use super::state::{ArrayWrite, State};
use super::values::{ValueId, Values};
use super::{Slot, kernels};
use crate::circuit::{Node, Op, Sample};
use crate::value::Repr;

/// What starting a kernel costs, in loads or stores of one value.
const KERNEL_COST: usize = 32;

pub struct Layout<'a> {
    operations: &'a Operations,
    values: &'a Values,
    pub memory: Memory,
    /// The slot of each value.
    pub slots: Vec<Slot>,
    pub batches: Vec<Batch>,
    state_bytes: Slot,
    /// Where the copies of some slots have been lined up already.
    lined_up: FxHashMap<Vec<Slot>, Slot>,
}

/// One operand of each operation in a group.
struct Column {
    repr: Repr,
    slots: Vec<Slot>,
    copy: Operands,
    is_constant: bool,
}

impl Column {
    fn is_run(&self) -> bool {
        matches!(&self.copy, Operands::Patched(patched) if patched.patches.is_empty())
    }

    fn cost_of_lining_up(&self) -> usize {
        if self.is_constant || self.is_run() { 0 } else { KERNEL_COST + 2 * self.copy.fetches() }
    }
}

impl<'a> Layout<'a> {
    /// Starts with the values that are not computed.
    pub fn new(operations: &'a Operations, state: &[ValueId]) -> Self {
        let (values, (memory, batches, lined_up)) = (&operations.values, Default::default());
        let mut layout =
            Self { operations, values, memory, slots: vec![0; values.ids().len()], batches, state_bytes: 0, lined_up };
        state.iter().for_each(|value| _ = layout.place(&[*value]));
        layout.state_bytes = layout.memory.allocate(Repr::U64, 0);
        for value in values.ids() {
            if let Node { op: Op::Constant(_) | Op::System(_), repr } = values.get(value).node() {
                let slot = layout.place(&[value]);
                layout.memory.write(slot, repr, Sample::good(values.constant(value).unwrap_or_default()));
            }
        }
        layout
    }

    fn place(&mut self, values: &[ValueId]) -> Slot {
        let repr = self.values.get(values[0]).node().repr;
        let start = self.memory.allocate(repr, values.len());
        values.iter().zip((start..).step_by(repr.bytes())).for_each(|(value, slot)| self.slots[*value as usize] = slot);
        start
    }

    /// Adds the batches for a group of alike operations.
    pub fn compute(&mut self, group: &mut [ValueId], is_lane_group: bool) {
        match self.values.get(group[0]).node().op {
            Op::Loop { .. } => return group.iter().for_each(|each| self.place_loop(*each)),
            Op::Carried { .. } => return,
            _ => {}
        }
        if is_lane_group || group.len() < FEWEST_LANES {
            return self.batch(group);
        }
        // Separate boxes that read a row of values, or all the same one, can run as lanes too.
        let values = self.values;
        let first_wire = |value: &ValueId| {
            values.operands(*value).iter().copied().find(|operand| values.constant(*operand).is_none())
        };
        group.sort_by_cached_key(|value| first_wire(value).map(|wire| self.slots[wire as usize]));
        let lengths = group.chunk_by(|a, b| first_wire(a) == first_wire(b)).map(<[_]>::len);
        pieces(lengths).into_iter().for_each(|piece| self.batch(&group[piece]));
    }

    /// What it carries follows its own result.
    fn place_loop(&mut self, value: ValueId) {
        let (it, compiled, output) = (self.values.get(value), &self.operations.loops[&value], self.place(&[value]));
        compiled.outputs.iter().for_each(|(carried, _)| _ = self.place(&[*carried]));
        let placed = PlacedLoop::new(compiled, it.node_id, &self.slots);
        self.memory.frame.make_room(placed.frame_size());
        self.batches.push(Batch::of_loop(self.batches.last(), it.node(), output, placed));
    }

    fn batch(&mut self, group: &[ValueId]) {
        let node = self.values.get(group[0]).node();
        let Some(columns) = self.columns(group, node) else {
            let operands = group.iter().flat_map(|value| self.values.operands(*value));
            let slots = operands.map(|operand| self.slots[*operand as usize]).collect();
            let output = self.place(group);
            return self.push(node, output, group.len(), Operands::Scattered(slots));
        };
        let padded = group.len().next_multiple_of(LANES);
        let runs = columns.into_iter().map(|column| self.line_up(column, padded)).collect();
        self.memory.align();
        let output = self.place(group);
        self.memory.allocate(node.repr, padded - group.len());
        self.push(node, output, group.len(), Operands::Lanes(runs));
    }

    fn push(&mut self, node: Node, output: Slot, count: usize, operands: Operands) {
        self.batches.push(Batch::new(self.batches.last(), node, output, count, operands));
    }

    /// The operands of a group, if it pays to run it as vector lanes.
    fn columns(&self, group: &[ValueId], node: Node) -> Option<Vec<Column>> {
        kernels::with_lanes(node).filter(|_| group.len() >= FEWEST_LANES)?;
        let column = |position: usize| {
            let values = group.iter().map(|value| self.values.operands(*value)[position]);
            let slots: Vec<_> = values.clone().map(|value| self.slots[value as usize]).collect();
            let is_constant = values.clone().all(|value| self.values.constant(value).is_some());
            let repr = node.operand_repr(position);
            Column { repr, copy: Operands::of_copy(&slots, repr), slots, is_constant }
        };
        let columns: Vec<_> = (0..self.values.operands(group[0]).len()).map(column).collect();
        let cost = KERNEL_COST + columns.iter().map(Column::cost_of_lining_up).sum::<usize>();
        (cost < group.len() * (columns.len() + 1)).then_some(columns)
    }

    /// A run that holds a column and can be read up to `padded`, which may take a batch that copies it.
    fn line_up(&mut self, column: Column, padded: usize) -> OperandRun {
        if column.is_run() {
            self.memory.extend_to(column.slots[0] as usize + padded * column.repr.bytes());
            return OperandRun::new(column.slots[0], false);
        }
        let Column { repr, mut slots, copy, is_constant } = column;
        let is_repeated = matches!(copy, Operands::Same(_));
        if is_repeated {
            slots = vec![slots[0]; LANES];
        }
        if let Some(start) = self.lined_up.get(&slots) {
            return OperandRun::new(*start, is_repeated);
        }
        self.memory.align();
        let start = self.memory.allocate(repr, slots.len().next_multiple_of(LANES));
        if is_constant {
            for (from, to) in slots.iter().zip((start..).step_by(repr.bytes())) {
                self.memory.write(to, repr, self.memory.read(*from, repr));
            }
        } else {
            self.push(Node { op: Op::Copy, repr }, start, slots.len(), copy);
        }
        self.lined_up.insert(slots, start);
        OperandRun::new(start, is_repeated)
    }

    /// Gives the state its initial values, and adds the batches that store each `prev` for the next scan.
    pub fn store(&mut self, state: &[ValueId]) -> State {
        self.memory.align();
        let stored = self.memory.allocate(Repr::U64, self.state_bytes as usize / 8);
        let mut copies = Vec::new();
        for value in state {
            let (Node { op, repr }, slot) = (self.values.get(*value).node(), self.slots[*value as usize]);
            if let Op::Input { initial } | Op::Prev { initial, .. } = op {
                [slot, stored + slot].into_iter().for_each(|slot| self.memory.write(slot, repr, Sample::good(initial)));
            }
            if let Op::Prev { source, .. } = op
                && !self.values.get(*value).is_bypassed
            {
                copies.push((repr, stored + slot, self.slots[self.values.of_node[source as usize] as usize]));
            }
        }
        for alike in copies.chunk_by(|a, b| a.0 == b.0 && a.1 + a.0.bytes() as Slot == b.1) {
            let (repr, sources) = (alike[0].0, alike.iter().map(|(.., source)| *source).collect::<Vec<_>>());
            let is_next = |a: &Slot, b: &Slot| *b == a + repr.bytes() as Slot;
            for piece in pieces(sources.chunk_by(is_next).map(<[_]>::len)) {
                let operands = Operands::of_copy(&sources[piece.clone()], repr);
                self.push(Node { op: Op::Copy, repr }, alike[piece.start].1, piece.len(), operands);
            }
        }
        let (mut arrays, mut writes) = (Vec::new(), Vec::new());
        for version in &self.operations.written_arrays {
            let (slot, repr) =
                (|value: ValueId| self.slots[value as usize], self.values.get(version.base[0]).node().repr);
            let start = stored + slot(version.base[0]);
            let array = start..start + (version.base.len() * repr.bytes()) as Slot;
            for write in &version.writes {
                writes.push(ArrayWrite {
                    array: array.clone(),
                    repr,
                    position: slot(write.position),
                    value: slot(write.value),
                });
            }
            arrays.push(array);
        }
        State::new(stored..stored + self.state_bytes, arrays, writes)
    }
}

/// Given the lengths of consecutive runs: a range for each long run, and one for all the short runs between two such.
fn pieces(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let (lengths, mut done) = (lengths.collect::<Vec<_>>(), 0);
    let piece = |lengths: &[usize]| {
        let start = done;
        done += lengths.iter().sum::<usize>();
        start..done
    };
    lengths.chunk_by(|a, b| *a.max(b) < LANES).map(piece).collect()
}
