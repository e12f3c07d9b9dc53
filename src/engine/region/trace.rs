//! What a loop carried in each of its passes in one scan. Every other value of a pass follows from that.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::interpreter::{Interpreter, Observer};
use super::program::{Program, Register, RelativeNode};
use crate::circuit::{LoopEnding, NodeId, Sample};
use crate::engine::frame::Frame;
use crate::limits;

/// A position among all the passes of a trace, which are in the order in which they began.
pub type PassId = u32;

/// How many changes of a register there had been.
type Moment = u32;

#[derive(Default)]
pub struct Trace {
    outermost: NodeId,
    registers: FxHashMap<NodeId, Register>,
    at_first: Frame,
    changes: Vec<Vec<(Moment, Sample)>>,
    now: Moment,
    passes: Vec<Pass>,
    /// In the order in which they began.
    runs: Vec<Run>,
    /// Those that have not ended, outermost first.
    open: Vec<usize>,
    /// Whether it has all the passes, and not only the first [`limits::TRACED_PASSES`].
    pub is_complete: bool,
}

struct Pass {
    run: usize,
    /// Counted from 1 in its run.
    number: u32,
    before: Option<PassId>,
    began: Moment,
    /// The first run that began after it.
    first_inner: usize,
}

/// One loop, from its first pass to its last.
struct Run {
    node: NodeId,
    outer: Option<PassId>,
    last: Option<PassId>,
    ended: Moment,
    /// The first run that began after it had ended.
    next: usize,
}

impl Trace {
    pub(super) fn record(program: &Program, outermost: NodeId, mut frame: Frame) -> Self {
        let registers = program.carried.iter().map(|(node, register)| (node.within(outermost), *register)).collect();
        let changes = vec![Vec::new(); program.reprs.len()];
        let trace = Self { outermost, registers, at_first: frame.clone(), changes, ..Self::default() };
        let mut run = Interpreter::start(program, &mut frame, trace);
        let ending = run.run(program, outermost, limits::TRACED_PASSES as u64);
        let mut trace = run.into_observer();
        while !trace.open.is_empty() {
            trace.leave();
        }
        Self { is_complete: !matches!(ending, LoopEnding::Watchdog(_)), ..trace }
    }

    /// The passes of a loop, last first.
    pub fn passes_of(&self, node: NodeId) -> impl DoubleEndedIterator<Item = PassId> {
        (0..self.passes.len() as PassId).rev().filter(move |pass| self.loop_of(*pass) == node)
    }

    pub fn loop_of(&self, pass: PassId) -> NodeId {
        self.runs[self.passes[pass as usize].run].node
    }

    /// Its number, after those of the passes around it. Each counts from 1 whenever its loop starts.
    pub fn numbers(&self, pass: PassId) -> Vec<u32> {
        let around = std::iter::successors(Some(pass), |inner| self.outer(*inner));
        let mut numbers: Vec<_> = around.map(|each| self.passes[each as usize].number).collect();
        numbers.reverse();
        numbers
    }

    pub fn pass_count(&self) -> usize {
        self.passes.len()
    }

    pub fn before(&self, pass: PassId) -> Option<PassId> {
        self.passes[pass as usize].before
    }

    /// The pass of the loop around it.
    pub fn outer(&self, pass: PassId) -> Option<PassId> {
        self.runs[self.passes[pass as usize].run].outer
    }

    /// The last pass of a loop that ran directly in the pass `outer`, or of the outermost.
    pub fn last_pass(&self, node: NodeId, outer: Option<PassId>) -> Option<PassId> {
        self.run_in(node, outer)?.last
    }

    /// The value in a pass of a node that the loop `carrier` carries, or none if that loop is another's.
    pub fn carried(&self, node: NodeId, carrier: NodeId, pass: PassId) -> Option<Sample> {
        let mut around = std::iter::successors(Some(pass), |inner| self.outer(*inner));
        let moment = around.find_map(|pass| match self.loop_of(pass) == carrier {
            true => Some(self.passes[pass as usize].began),
            false => self.run_in(carrier, Some(pass)).map(|run| run.ended),
        })?;
        let register = *self.registers.get(&node)?;
        let changes = &self.changes[register as usize];
        let latest = changes[..changes.partition_point(|(at, _)| *at < moment)].last();
        Some(latest.map_or(self.at_first.get(register), |(_, sample)| *sample))
    }

    fn run_in(&self, node: NodeId, outer: Option<PassId>) -> Option<&Run> {
        let first = outer.map_or(0, |outer| self.passes[outer as usize].first_inner);
        let runs = std::iter::successors(self.runs.get(first), |run| self.runs.get(run.next));
        runs.take_while(|run| run.outer == outer).find(|run| run.node == node)
    }
}

impl Observer for Trace {
    fn enter(&mut self, node: RelativeNode) {
        let outer = self.open.last().and_then(|outer| self.runs[*outer].last);
        self.open.push(self.runs.len());
        self.runs.push(Run { node: node.within(self.outermost), outer, last: None, ended: 0, next: 0 });
    }

    fn begin_pass(&mut self) {
        let Some(run) = self.open.last().copied() else { return };
        let before = self.runs[run].last.replace(self.passes.len() as PassId);
        let number = before.map_or(1, |before| self.passes[before as usize].number + 1);
        self.passes.push(Pass { run, number, before, began: self.now, first_inner: self.runs.len() });
    }

    fn leave(&mut self) {
        if let Some(run) = self.open.pop() {
            (self.runs[run].ended, self.runs[run].next) = (self.now, self.runs.len());
        }
    }

    fn written(&mut self, registers: Range<Register>, frame: &Frame) {
        for register in registers {
            let (changes, sample) = (&mut self.changes[register as usize], frame.get(register));
            if changes.last().map_or(self.at_first.get(register), |(_, last)| *last) != sample {
                changes.push((self.now, sample));
                self.now += 1;
            }
        }
    }
}
