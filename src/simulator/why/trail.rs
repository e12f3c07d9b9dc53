//! From a signal back to an action, along the values that would be others without it. Each of those has an operand
//! that would be another too, so the trail cannot end anywhere else.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::alternative::{Alternative, differs};
use super::frontier::{NodeAtScan, deciders, has_own_line};
use super::passes::TracedLoop;
use crate::circuit::{NodeId, Op};
use crate::compile::Engine;
use crate::simulator::{Action, History};

/// The signals on the way from `start`, which is not among them. The last is what the action was aimed at.
pub fn trail(real: &History, without: &Alternative, action: &Action, start: NodeAtScan) -> Vec<NodeAtScan> {
    let mut runs = Runs::new(real, &without.history, start.scan);
    let (first, mut at, mut lines, mut registers) = (start.node, start, Vec::<NodeAtScan>::new(), FxHashSet::default());
    loop {
        let next = match runs.real.program().dataflow.node(at.node).op {
            _ if runs.real.overrides().get(&at.node) != runs.other.overrides().get(&at.node) => break,
            Op::Input { .. } => break,
            Op::Prev { source, .. } => {
                let floor = without.at.max(real.last_edit(at.scan));
                let onset = match registers.insert(at.node) {
                    true => runs.start_of_difference(at.node, at.scan, floor),
                    // Going to its very first difference ends a loop that the difference has been going round.
                    false => runs.first_difference(at.node, floor..at.scan),
                };
                (onset > floor).then(|| at.on_to(source, at.bits).in_scan(onset - 1))
            }
            _ => runs.differing_operand(&at),
        };
        let Some(next) = next else {
            // The difference was put into a register, or came over an edit, before which the nodes were others.
            runs.seek(without.at);
            let nodes = &action.target().nodes;
            let node = nodes.iter().find(|node| differs(**node, &runs.real, &runs.other)).unwrap_or(&nodes[0]);
            at = NodeAtScan::new(*node, without.at);
            lines.pop_if(|last| last.node == at.node && last.scan == at.scan);
            lines.push(at);
            return lines;
        };
        runs.seek(next.scan);
        at = next;
        if runs.real.program().dataflow.scope(at.node).is_none() && has_own_line(&runs.real, at.node) {
            // What lies between two visits to a signal only kept its value.
            match lines.iter().position(|line| line.node == at.node) {
                Some(earlier) => lines.truncate(earlier + 1),
                None if at.node == first => lines.clear(),
                None => lines.push(at.clone()),
            }
            at.route.clear();
        }
    }
    if lines.last().is_none_or(|last| (last.node, last.scan) != (at.node, at.scan)) {
        lines.push(at);
    }
    lines
}

/// The real run and the other, in one scan.
struct Runs<'a> {
    histories: [&'a History; 2],
    real: Engine,
    other: Engine,
}

impl<'a> Runs<'a> {
    fn new(real: &'a History, other: &'a History, scan: u64) -> Self {
        Self { histories: [real, other], real: real.engine_at(scan), other: other.engine_at(scan) }
    }

    fn seek(&mut self, scan: u64) {
        self.histories[0].seek(&mut self.real, scan);
        self.histories[1].seek(&mut self.other, scan);
    }

    fn differs_in(&mut self, node: NodeId, scan: u64) -> bool {
        self.seek(scan);
        differs(node, &self.real, &self.other)
    }

    /// The first of the scans up to `scan` in all of which a node differs, but none before `floor`.
    fn start_of_difference(&mut self, node: NodeId, mut scan: u64, floor: u64) -> u64 {
        while scan > floor {
            let first = self.histories[0].stretch_to(scan - 1).start.max(floor);
            if let Some(alike) = (first..scan).filter(|earlier| !self.differs_in(node, *earlier)).max() {
                return alike + 1;
            }
            scan = first;
        }
        floor
    }

    /// The end of `scans` if the node differs in none of them.
    fn first_difference(&mut self, node: NodeId, scans: std::ops::Range<u64>) -> u64 {
        scans.clone().find(|scan| self.differs_in(node, *scan)).unwrap_or(scans.end)
    }

    /// A selector comes first, since what it chose does not matter if it would have chosen otherwise.
    fn differing_operand(&self, at: &NodeAtScan) -> Option<NodeAtScan> {
        let flow = &self.real.program().dataflow;
        let is_different = |node: NodeId| differs(node, &self.real, &self.other);
        if let (Op::Carried { .. }, Some(around)) = (flow.node(at.node).op, flow.scope(at.node)) {
            let traced = TracedLoop::new(Rc::new(self.real.clone()), Rc::new(self.real.trace(around)));
            let source = traced.source(at, is_different).or_else(|| flow.operands(around).find(|it| is_different(*it)));
            return source.map(|source| at.on_to(source, !0));
        }
        let has_selector = matches!(flow.node(at.node).op, Op::Select | Op::Gate | Op::Pick);
        let selector = has_selector.then(|| (flow.operand(at.node, 0), !0));
        let others = flow.operands(at.node).map(|operand| (operand, !0));
        let mut operands = selector.into_iter().chain(deciders(&self.real, at.node, at.bits)).chain(others);
        operands.find(|(operand, _)| is_different(*operand)).map(|(node, bits)| at.on_to(node, bits))
    }
}
