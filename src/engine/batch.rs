//! Many operations of one kind, whose results lie side by side.

use std::ops::Range;

use super::kernels::{self, Kernel};
use super::memory::{Memory, Slot};
use super::schedule::FEWEST_LANES;
use crate::circuit::{Node, Op, step};
use crate::value::Repr;

pub struct Batch {
    pub output: Slot,
    pub count: usize,
    pub operands: Operands,
    node: Node,
    /// It ignores quality. An operation that can fail has none, and goes by [`step`].
    kernel: Option<Kernel>,
}

pub enum Operands {
    /// For each operand, the start of a run that holds it for all the operations.
    Runs(Box<[Slot]>),
    /// The operands of the first operation, then those of the second, and so on.
    Scattered(Box<[Slot]>),
    /// One operand, the same for all.
    Same(Slot),
}

impl Operands {
    /// Whether `slots` are a run, or all one slot, so that lining them up costs little or nothing.
    pub fn is_orderly(slots: &[Slot], repr: Repr) -> bool {
        [0, repr.bytes() as Slot].iter().any(|stride| slots.windows(2).all(|pair| pair[1] == pair[0] + stride))
    }
}

pub fn run_all(batches: &[Batch], memory: &mut Memory) {
    for batch in batches {
        match batch.kernel {
            Some(kernel) if !memory.may_have_bad() => kernel(batch, memory.bytes_mut()),
            Some(kernel) if !batch.reads_bad(memory) => {
                kernel(batch, memory.bytes_mut());
                memory.mark_good(batch.run(batch.output, batch.node.repr));
            }
            _ => batch.run_one_by_one(memory),
        }
    }
}

impl Batch {
    pub fn new(node: Node, output: Slot, count: usize, operands: Operands) -> Self {
        Self { output, count, operands, node, kernel: kernels::for_node(node) }
    }

    pub fn has_kernel(node: Node) -> bool {
        kernels::for_node(node).is_some()
    }

    /// Copies `sources` into a run.
    pub fn copy(repr: Repr, output: Slot, sources: &[Slot]) -> Self {
        let operands = match sources {
            [first, second, ..] if Operands::is_orderly(sources, repr) && first == second => Operands::Same(*first),
            _ if Operands::is_orderly(sources, repr) => Operands::Runs([sources[0]].into()),
            _ => Operands::Scattered(sources.into()),
        };
        Self::new(Node { op: Op::Copy, repr }, output, sources.len(), operands)
    }

    /// The same, with a batch of its own for each long run among the sources.
    pub fn copies(repr: Repr, output: Slot, sources: &[Slot]) -> Vec<Self> {
        let runs = sources.chunk_by(|a, b| *b == a + repr.bytes() as Slot).map(<[Slot]>::len);
        let lengths: Vec<usize> = runs.collect();
        let pieces = lengths.chunk_by(|a, b| *a.max(b) < FEWEST_LANES).map(|piece| piece.iter().sum::<usize>());
        let mut done = 0;
        let piece = |length| {
            done += length;
            Self::copy(repr, output + ((done - length) * repr.bytes()) as Slot, &sources[done - length..done])
        };
        pieces.map(piece).collect()
    }

    pub fn arity(&self) -> usize {
        match &self.operands {
            Operands::Runs(starts) => starts.len(),
            Operands::Scattered(slots) => slots.len() / self.count,
            Operands::Same(_) => 1,
        }
    }

    pub fn cost(&self) -> usize {
        FEWEST_LANES + self.count * if self.node.op == Op::Pick { 2 } else { self.arity() }
    }

    fn run(&self, start: Slot, repr: Repr) -> Range<Slot> {
        start..start + (self.count * repr.bytes()) as Slot
    }

    fn reads_bad(&self, memory: &Memory) -> bool {
        match &self.operands {
            Operands::Runs(starts) => starts
                .iter()
                .enumerate()
                .any(|(position, start)| memory.has_bad(self.run(*start, self.node.operand_repr(position)))),
            Operands::Scattered(slots) => slots.iter().any(|slot| memory.has_bad(*slot..slot + 1)),
            Operands::Same(slot) => memory.has_bad(*slot..slot + 1),
        }
    }

    fn run_one_by_one(&self, memory: &mut Memory) {
        let (node, arity) = (self.node, self.arity());
        for lane in 0..self.count {
            let result = step(node, arity, |position| {
                let repr = node.operand_repr(position);
                let slot = match &self.operands {
                    Operands::Runs(starts) => starts[position] + (lane * repr.bytes()) as Slot,
                    Operands::Scattered(slots) => slots[lane * arity + position],
                    Operands::Same(slot) => *slot,
                };
                memory.read(slot, repr)
            });
            memory.write(self.output + (lane * node.repr.bytes()) as Slot, node.repr, result);
        }
    }
}
