//! Many operations of one kind, whose results lie side by side.

use super::kernels::{self, Kernel};
use super::memory::{Memory, Slot};
use super::operands::{LANES, Operands};
use crate::circuit::{Node, Op, step};

pub struct Batch {
    pub node: Node,
    pub output: Slot,
    pub count: usize,
    pub operands: Operands,
    /// With none, each operation goes by [`step`].
    kernel: Option<Kernel>,
}

impl Batch {
    pub fn new(node: Node, output: Slot, count: usize, operands: Operands) -> Self {
        Self { node, output, count, operands, kernel: kernels::for_node(node) }
    }

    pub fn arity(&self) -> usize {
        match &self.operands {
            Operands::Lanes(runs) => runs.len(),
            Operands::Scattered(slots) => slots.len() / self.count,
            Operands::Same(_) | Operands::Patched(_) => 1,
        }
    }

    pub fn cost(&self) -> usize {
        16 + self.count * if self.node.op == Op::Pick { 2 } else { self.arity() }
    }

    pub fn run(&self, memory: &mut Memory) {
        if !self.run_kernel(memory.bytes_mut()) {
            (0..self.count).for_each(|lane| self.run_one(lane, memory));
        } else if memory.may_have_bad() {
            self.follow_quality(memory);
        }
    }

    /// Ignores quality, and says whether every operation had a result.
    fn run_kernel(&self, bytes: &mut [u8]) -> bool {
        let count =
            if let Operands::Lanes(_) = self.operands { self.count.next_multiple_of(LANES) } else { self.count };
        let (below, above) = bytes.split_at_mut(self.output as usize);
        self.kernel.is_some_and(|kernel| kernel(&self.operands, below, &mut above[..count * self.node.repr.bytes()]))
    }

    /// Does the few operations that read something bad again.
    fn follow_quality(&self, memory: &mut Memory) {
        if self.node.op == Op::Copy {
            self.run_kernel(memory.quality_mut());
            return;
        }
        memory.mark_good(self.output..self.output + (self.count * self.node.repr.bytes()) as Slot);
        let arity = self.arity();
        if let Operands::Lanes(runs) = &self.operands
            && !(0..arity).any(|n| memory.has_bad(runs[n].start..self.operand(self.count - 1, n, arity) + 1))
        {
            return;
        }
        for lane in 0..self.count {
            if (0..arity).any(|position| memory.is_bad(self.operand(lane, position, arity))) {
                self.run_one(lane, memory);
            }
        }
    }

    fn run_one(&self, lane: usize, memory: &mut Memory) {
        let (node, arity) = (self.node, self.arity());
        let operand = |position| memory.read(self.operand(lane, position, arity), node.operand_repr(position));
        memory.write(self.result(lane), node.repr, step(node, arity, operand));
    }

    pub fn result(&self, lane: usize) -> Slot {
        self.output + (lane * self.node.repr.bytes()) as Slot
    }

    fn operand(&self, lane: usize, position: usize, arity: usize) -> Slot {
        match &self.operands {
            Operands::Lanes(runs) => runs[position].slot(lane * self.node.operand_repr(position).bytes()) as Slot,
            Operands::Scattered(slots) => slots[lane * arity + position],
            Operands::Same(_) | Operands::Patched(_) => {
                unreachable!("only a copy has these, and its kernel cannot fail")
            }
        }
    }
}
