//! A search backwards from one scan, for the last change of each of some nodes.

use std::collections::VecDeque;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::frontier::deciders;
use crate::circuit::{Dataflow, NodeId, Op, Sample};
use crate::compile::Engine;
use crate::model::NodeValues;
use crate::simulator::History;

/// How many of the nodes behind a question are watched along with it, since they are likely to be asked about next.
const WATCHED_AHEAD: usize = 400;
/// Stretches that are replayed side by side, once the search has gone so far that a few too many do not matter.
const MOST_STRETCHES: usize = 32;

pub struct Sweep {
    pub from: u64,
    /// The earliest scan that has been looked at.
    pub reached: u64,
    pub changes: FxHashMap<NodeId, Option<u64>>,
    unchanged: FxHashMap<NodeId, Sample>,
    stretches: usize,
}

impl Sweep {
    pub fn new(engine: &Engine, nodes: &[NodeId]) -> Self {
        let flow = &engine.program().dataflow;
        let mut seen: FxHashSet<_> = nodes.iter().copied().collect();
        let (mut queue, mut room) = (VecDeque::from(nodes.to_vec()), WATCHED_AHEAD);
        while let Some(node) = queue.pop_front() {
            for (operand, _) in deciders(engine, node, !0) {
                if room > 0 && !matches!(flow.node(operand).op, Op::Constant(_)) && seen.insert(operand) {
                    room -= 1;
                    queue.push_back(operand);
                }
            }
        }
        let from = engine.scans() - 1;
        let unchanged = seen.iter().map(|node| (*node, engine.sample(*node))).collect();
        Self {
            from,
            reached: from,
            changes: seen.into_iter().map(|node| (node, None)).collect(),
            unchanged,
            stretches: 0,
        }
    }

    /// Looks further back, but not before `floor`.
    pub fn go_back(&mut self, history: &History, floor: u64) {
        let before = |scan: u64| (scan > floor).then(|| history.stretch_to(scan - 1));
        let stretches = std::iter::successors(before(self.reached), |later| before(later.start));
        let stretches: Vec<_> = stretches.take((self.stretches / 4).clamp(1, MOST_STRETCHES)).collect();
        let edge = self.edge(&history.program_at(self.from).dataflow);
        let found: Vec<_> = stretches.par_iter().map(|scans| self.changes_in(history, scans.clone(), &edge)).collect();
        for (node, scan) in found.into_iter().flatten() {
            if self.unchanged.remove(&node).is_some() {
                self.changes.insert(node, Some(scan));
            }
        }
        self.stretches += stretches.len();
        self.reached = stretches.last().map_or(floor, |earliest| earliest.start);
    }

    /// The unchanged nodes that read something else. With no action, the rest cannot change before one of these does.
    fn edge(&self, flow: &Dataflow) -> Vec<(NodeId, Sample)> {
        let is_steady = |node: NodeId| {
            matches!(flow.node(node).op, Op::Constant(_)) || self.unchanged.get(&node).is_some_and(|now| !now.is_bad)
        };
        let is_inside = |node: NodeId, now: &Sample| match flow.node(node).op {
            Op::System(_) | Op::Loop { .. } | Op::Carried { .. } => false,
            Op::Prev { source, .. } => !now.is_bad && self.unchanged.get(&source) == Some(now),
            _ => flow.operands(node).all(is_steady),
        };
        self.unchanged.iter().filter(|(node, now)| !is_inside(**node, now)).map(|(node, now)| (*node, *now)).collect()
    }

    /// For each node that differs in these scans, the scan after the last in which it does.
    fn changes_in(&self, history: &History, scans: Range<u64>, edge: &[(NodeId, Sample)]) -> FxHashMap<NodeId, u64> {
        let (mut engine, mut found, mut was_calm) = (history.engine_at(scans.start), FxHashMap::default(), false);
        let mut next_action = history.events().next_scan(scans.start);
        for scan in scans {
            let has_actions = next_action == Some(scan);
            if has_actions || engine.scans() > scan {
                history.seek(&mut engine, scan);
                next_action = history.events().next_scan(scan + 1);
            } else {
                engine.scan();
            }
            let differs = |node: NodeId, now: Sample| {
                let then = engine.sample(node);
                then != now && !(then.is_bad && now.is_bad)
            };
            if was_calm && !has_actions && !edge.iter().any(|(node, now)| differs(*node, *now)) {
                continue;
            }
            // A command falls again in the scan after it.
            was_calm = !has_actions;
            for (node, _) in self.unchanged.iter().filter(|(node, now)| differs(**node, **now)) {
                found.insert(*node, scan + 1);
                was_calm = false;
            }
        }
        found
    }
}
