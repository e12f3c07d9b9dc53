//! Many operations of one kind, whose results lie side by side.

use std::ops::Range;

use super::Slot;
use super::kernels::{self, Kernel};
use super::memory::Memory;
use super::operands::{LANES, Operands};
use super::quality::{OperationId, Results};
use super::region::PlacedLoop;
use crate::circuit::{Node, Op, Sample, step};
use crate::value::Repr;

pub struct Batch {
    pub node: Node,
    pub output: Slot,
    pub count: usize,
    pub operands: Operands,
    pub arity: usize,
    first: OperationId,
    /// With no kernel, each operation goes by [`step`].
    kernel: Option<Kernel>,
    rule: QualityRule,
    /// A loop is a batch of one, which finds its own operands.
    pub as_loop: Option<Box<PlacedLoop>>,
}

/// Short cuts to the quality that [`step`] gives, for operations whose value is already there.
#[derive(Clone, Copy)]
enum QualityRule {
    /// It is bad if any operand is.
    AnyOperand,
    /// An AND or an OR of BOOLs, which a good operand with this value decides.
    DecidedBy(bool),
    Select,
    Good,
    /// There is none, because it can fail or it reads quality.
    Definition,
}

impl Batch {
    /// `before` is the batch that runs before it.
    pub fn new(before: Option<&Self>, node: Node, output: Slot, count: usize, operands: Operands) -> Self {
        let arity = match &operands {
            Operands::Lanes(runs) => runs.len(),
            Operands::Scattered(slots) => slots.len() / count,
            Operands::Same(_) | Operands::Patched(_) => 1,
        };
        let rule = match node.op {
            Op::And | Op::Or if node.repr == Repr::Bool => QualityRule::DecidedBy(node.op == Op::Or),
            Op::Select => QualityRule::Select,
            Op::MarkGood => QualityRule::Good,
            Op::IsBad(_) => QualityRule::Definition,
            op if op == Op::Copy || kernels::with_lanes(node).is_some() => QualityRule::AnyOperand,
            _ => QualityRule::Definition,
        };
        let first = before.map_or(0, |before| before.operations().end);
        Self { node, output, count, operands, arity, first, kernel: kernels::for_node(node), rule, as_loop: None }
    }

    pub fn of_loop(before: Option<&Self>, node: Node, output: Slot, placed: PlacedLoop) -> Self {
        Self { as_loop: Some(placed.into()), ..Self::new(before, node, output, 1, Operands::Scattered([].into())) }
    }

    pub fn cost(&self) -> usize {
        16 + self.count * if self.node.op == Op::Pick { 2 } else { self.arity }
    }

    pub fn operations(&self) -> Range<OperationId> {
        self.first..self.first + self.count as OperationId
    }

    pub fn results(&self) -> Results {
        let bytes_each = self.node.repr.bytes() as u32;
        Results { slots: self.output..self.result(self.count), bytes_each, first: self.first }
    }

    /// Each operand of each operation.
    pub fn reads(&self) -> impl Iterator<Item = (OperationId, Slot)> {
        let of_lane = move |(lane, id)| (0..self.arity).map(move |position| (id, self.operand(lane, position)));
        self.operations().enumerate().flat_map(of_lane)
    }

    /// Works out the values, but for those of stale operations, which are right only after [`Self::refresh`].
    pub fn run(&self, memory: &mut Memory) {
        let Some(kernel) = self.kernel else {
            if let Some(placed) = &self.as_loop {
                let ending = placed.run(memory).bits(placed.node);
                return memory.write(self.output, self.node.repr, Sample::good(ending));
            }
            return (0..self.count).for_each(|lane| _ = self.run_by_definition(lane, memory));
        };
        let count =
            if let Operands::Lanes(_) = self.operands { self.count.next_multiple_of(LANES) } else { self.count };
        let (bytes, quality) = memory.bytes_and_quality();
        let (below, above) = bytes.split_at_mut(self.output as usize);
        let mut on_failure = |lane: usize| quality.mark_stale(self.first + lane as OperationId);
        kernel(&self.operands, below, &mut above[..count * self.node.repr.bytes()], &mut on_failure);
    }

    /// Brings a stale operation up to date. It stays stale if other values alone could change its quality.
    #[inline]
    pub fn refresh(&self, operation: OperationId, memory: &mut Memory) {
        let lane = (operation - self.first) as usize;
        let is_bad_at = |position| memory.quality.is_bad(self.operand(lane, position));
        let is_true_at = |position| memory.is_true(self.operand(lane, position));
        let (is_bad, is_settled) = match self.rule {
            QualityRule::AnyOperand => ((0..self.arity).any(is_bad_at), true),
            QualityRule::DecidedBy(value) => {
                let (mut bad, mut is_decided) = (0, false);
                for position in 0..self.arity {
                    let is_bad = is_bad_at(position);
                    bad += usize::from(is_bad);
                    is_decided |= !is_bad & (is_true_at(position) == value);
                }
                ((bad > 0) & !is_decided, bad == 0 || bad == self.arity)
            }
            QualityRule::Select => {
                let [condition, no, yes] = [0, 1, 2].map(is_bad_at);
                (condition | if is_true_at(0) { yes } else { no }, condition || no == yes)
            }
            QualityRule::Good => (false, true),
            // Without a kernel it has just been done, as it is in every scan.
            QualityRule::Definition if self.kernel.is_none() => return memory.quality.mark_settled(operation),
            QualityRule::Definition => {
                let has_bad_operand = match self.node.op {
                    // It may have thousands, so this errs on the safe side.
                    Op::Pick => memory.quality.has_bad(),
                    _ => (0..self.arity).any(is_bad_at),
                };
                let is_bad = self.run_by_definition(lane, memory);
                let is_settled = match self.node.op {
                    Op::Pick | Op::IsBad(_) => !is_bad && !has_bad_operand,
                    _ => is_bad == has_bad_operand,
                };
                (is_bad, is_settled)
            }
        };
        memory.quality.set(self.result(lane), is_bad);
        if is_settled {
            memory.quality.mark_settled(operation);
        }
    }

    /// Says whether the result is bad.
    fn run_by_definition(&self, lane: usize, memory: &mut Memory) -> bool {
        let operand = |position| memory.read(self.operand(lane, position), self.node.operand_repr(position));
        let result = step(self.node, self.arity, operand);
        memory.write_bits(self.result(lane), self.node.repr, result.bits);
        memory.quality.set(self.result(lane), result.is_bad);
        result.is_bad
    }

    pub fn result(&self, lane: usize) -> Slot {
        self.output + (lane * self.node.repr.bytes()) as Slot
    }

    #[inline(always)]
    fn operand(&self, lane: usize, position: usize) -> Slot {
        match &self.operands {
            Operands::Scattered(slots) => slots[lane * self.arity + position],
            Operands::Lanes(runs) => runs[position].slot(lane * self.node.operand_repr(position).bytes()) as Slot,
            Operands::Same(slot) => *slot,
            Operands::Patched(patched) => patched.slot(lane, self.node.repr),
        }
    }
}
