//! Lowering the body of a loop once for all its passes. A variable that it writes is carried from each to the next.

use std::collections::BTreeMap;

use super::branches::{Way, any};
use super::{Label, PouLowering};
use crate::iec::lower::operand::all;
use crate::iec::problem::Checked;
use crate::iec::tree::Destination;
use crate::model::network::{Loop, NodeKind, Term};
use crate::source::Span;
use crate::value::{Name, Type};

/// A loop whose body is being lowered.
pub struct OpenLoop {
    /// Among those of the network.
    pub position: usize,
    /// For each slot that it has used so far, the node of its value at the start of a pass.
    at_start: BTreeMap<usize, usize>,
    /// The instances that it calls.
    pub instances: Vec<Name>,
}

impl PouLowering<'_, '_> {
    /// The position of the innermost loop around the running statement.
    pub(super) fn in_loop(&self) -> Option<usize> {
        self.open_loops.last().map(|open| open.position)
    }

    /// How many of the open loops are around a node.
    pub(super) fn loops_around(&self, node: usize) -> usize {
        let own = self.open_loops.iter().position(|open| Some(open.position) == self.nodes[node].in_loop);
        own.map_or(0, |depth| depth + 1)
    }

    /// The node that stands for a write of a variable, or for its start, at the running statement. An earlier pass may
    /// have changed what was written before the loop.
    pub(super) fn seen_here(&mut self, slot: usize, write: Option<usize>) -> usize {
        let mut node = write.unwrap_or(self.slots.all[slot].start);
        if self.is_constant(node) {
            return node;
        }
        for depth in self.loops_around(node)..self.open_loops.len() {
            node = self.open_loops[depth].at_start.get(&slot).copied().unwrap_or_else(|| {
                let ty = self.slots.all[slot].ty.clone();
                let carried = self.add_carried(depth, Label::Write(slot), ty, Term::node(node));
                *self.open_loops[depth].at_start.entry(slot).or_insert(carried)
            });
        }
        node
    }

    fn add_carried(&mut self, depth: usize, label: Label, ty: Type, initial: Term) -> usize {
        let (position, node) =
            (self.open_loops[depth].position, self.add_node(label, Some(ty), Some(NodeKind::Wire(initial))));
        (self.nodes[node].in_loop, self.nodes[node].span) = (Some(position), Some(self.loops[position].span));
        node
    }

    /// A BOOL of the innermost loop that is no variable. It has to be given to [`Self::carry_on`].
    pub(super) fn add_flag(&mut self, stem: &str, initial: Term) -> usize {
        self.add_carried(self.open_loops.len() - 1, Label::Stem(stem.to_owned()), Type::BOOL, initial)
    }

    pub(super) fn carry_on(&mut self, node: usize, next: Term) {
        if let Some(position) = self.nodes[node].in_loop {
            self.loops[position].carried.push((node, next));
        }
    }

    /// `pass` runs the body, and gives what has to be TRUE at its end for another pass. A way may also leave it.
    pub(super) fn repeat(
        &mut self,
        span: Span,
        starts: Term,
        pass: impl FnOnce(&mut Self) -> Checked<Term>,
    ) -> Checked<()> {
        let (starts, statement) = (self.decision(starts), self.text.statement.clone());
        let (before, waiting, position) = (self.present_way(), self.control.waiting.len(), self.loops.len());
        let (outer, starts) = (self.in_loop(), all([self.control.is_reached(), starts]));
        self.loops.push(Loop { span, outer, starts, goes_on: Term::Open, carried: Vec::new() });
        self.open_loops.push(OpenLoop { position, at_start: BTreeMap::new(), instances: Vec::new() });
        (self.control.reach, self.control.accumulator) = (Some(Vec::new()), None);

        let goes_on = pass(self).map(|condition| self.decision(condition));
        self.loops[position].goes_on = all([self.control.is_reached(), goes_on.clone().unwrap_or(Term::Open)]);
        self.text.statement = statement;
        let left = self.control.waiting.split_off(waiting);
        let exits = self.flag_exits(&left);
        self.join(left.into_iter().map(|(_, way)| (way.is_taken(), way)).collect(), None);
        let written = self.carry_variables();
        let instances = self.open_loops.pop().map(|open| open.instances).unwrap_or_default();

        self.go_back_to(before);
        self.control.accumulator = None;
        for (slot, carried) in written {
            self.write(slot, Term::node(carried), true);
        }
        instances.iter().for_each(|instance| self.leave_loop_with(instance));
        for (destination, flag) in exits {
            self.leave_if(Term::node(flag), destination);
        }
        goes_on.map(drop)
    }

    /// A flag for each place beyond the loop's own end that a way leaves it for.
    fn flag_exits(&mut self, left: &[(Destination, Way)]) -> Vec<(Destination, usize)> {
        let mut exits: Vec<(Destination, usize)> = Vec::new();
        for (destination, _) in left {
            if *destination != Destination::AfterLoop && exits.iter().all(|(known, _)| known != destination) {
                let flag = self.add_flag("left", Term::boolean(false));
                self.carry_on(
                    flag,
                    any(left.iter().filter(|(it, _)| it == destination).map(|(_, way)| way.is_taken())),
                );
                exits.push((destination.clone(), flag));
            }
        }
        exits
    }

    /// Gives the slots that the innermost loop writes, each with the node that carries it.
    fn carry_variables(&mut self) -> Vec<(usize, usize)> {
        let mut written = Vec::new();
        for (slot, at_start) in self.open_loops.last().map(|open| open.at_start.clone()).unwrap_or_default() {
            match self.seen_here(slot, self.slots.all[slot].latest) {
                at_end if at_end == at_start => self.nodes[at_start].is_alias = true,
                at_end => {
                    self.carry_on(at_start, Term::node(at_end));
                    written.push((slot, at_start));
                }
            }
        }
        written
    }
}
