//! Finding when nodes last changed, by replaying the history backwards one stretch at a time.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Since;
use super::frontier::NodeAtScan;
use super::sweep::Sweep;
use crate::circuit::NodeId;
use crate::compile::Engine;
use crate::engine::Trace;
use crate::model::NodeValues;
use crate::simulator::{History, earlier_nodes};
use crate::value::Repr;

/// The operations that one question may spend on finding its causes, besides those of going through the whole run once.
const WORK_FOR_CAUSES: u64 = 5_000_000_000;
/// The operations that it may then spend on dating the conditions beside them.
const WORK_FOR_CONDITIONS: u64 = 1_000_000_000;
/// What watching costs in a scan, in operations.
const WORK_FOR_WATCHING: usize = 4000;
const ENGINES_KEPT: usize = 3;

pub struct Past<'a> {
    pub history: &'a History,
    engines: VecDeque<Rc<Engine>>,
    sweeps: Vec<Sweep>,
    /// For the scan of each edit: the node that each node was before it.
    earlier_nodes: FxHashMap<u64, Vec<Option<NodeId>>>,
    work_left: u64,
    /// By the scan and the outermost loop.
    traces: FxHashMap<(u64, NodeId), Rc<Trace>>,
}

impl<'a> Past<'a> {
    pub fn new(history: &'a History) -> Self {
        Self {
            history,
            engines: VecDeque::new(),
            sweeps: Vec::new(),
            earlier_nodes: FxHashMap::default(),
            work_left: WORK_FOR_CAUSES.saturating_add(work_for(history, history.oldest()..history.present())),
            traces: FxHashMap::default(),
        }
    }

    pub fn at(&mut self, scan: u64) -> Rc<Engine> {
        if let Some(known) = self.engines.iter().find(|engine| engine.scans() == scan + 1) {
            return known.clone();
        }
        self.engines.truncate(ENGINES_KEPT - 1);
        self.engines.push_front(Rc::new(self.history.engine_at(scan)));
        self.engines[0].clone()
    }

    /// The passes of the outermost loop around a node, if there is one.
    pub fn trace_around(&mut self, node: NodeId, scan: u64) -> Option<Rc<Trace>> {
        let outermost = self.history.program_at(scan).dataflow.loops_around(node).last()?;
        let engine = self.at(scan);
        if self.traces.len() >= ENGINES_KEPT * 4 && !self.traces.contains_key(&(scan, outermost)) {
            self.traces.clear();
        }
        Some(self.traces.entry((scan, outermost)).or_insert_with(|| Rc::new(engine.trace(outermost))).clone())
    }

    /// The first scan that a search from `scan` can reach. Before an edit the nodes were others.
    pub fn floor(&self, scan: u64) -> u64 {
        self.history.last_edit(scan).max(self.history.oldest())
    }

    /// Starts watching `nodes` together, so that one replay serves them all.
    pub fn watch(&mut self, nodes: &[NodeId], scan: u64) -> usize {
        let has_all = |sweep: &Sweep| sweep.from == scan && nodes.iter().all(|node| sweep.changes.contains_key(node));
        self.sweeps.iter().rposition(has_all).unwrap_or_else(|| {
            let sweep = Sweep::new(&self.at(scan), nodes);
            self.sweeps.push(sweep);
            self.sweeps.len() - 1
        })
    }

    /// Since when a node has had the value that it has in `scan` or, if it is bad, since when it has been bad.
    pub fn since(&mut self, node: NodeId, scan: u64) -> Since {
        if let found @ (Since::Start | Since::Scan(_)) = self.known(node, scan) {
            return found;
        }
        let sweep = self.watch(&[node], scan);
        while self.sweeps[sweep].changes[&node].is_none() && self.go_back(sweep) {}
        self.known(node, scan)
    }

    /// The same signal before the edits across which it has kept its value, if there are any.
    pub fn before_edits(&mut self, lead: &NodeAtScan) -> Option<NodeAtScan> {
        let (value, mut earliest) = (self.at(lead.scan).sample(lead.node), (lead.node, lead.scan));
        loop {
            let edit = self.floor(earliest.1);
            if edit <= self.history.oldest() || self.since(earliest.0, earliest.1) != Since::AtLeast(edit) {
                break;
            }
            match self.before_edit(earliest.0, edit) {
                Some(node) if self.at(edit - 1).sample(node) == value => earliest = (node, edit - 1),
                _ => break,
            }
        }
        (earliest.1 < lead.scan).then(|| NodeAtScan::new(earliest.0, earliest.1))
    }

    /// The node that a signal had before the edit in a scan, whatever it was called then.
    pub fn before_edit(&mut self, node: NodeId, edit: u64) -> Option<NodeId> {
        let (history, renames) = (self.history, &self.history.events().edit_in(edit)?.renames);
        let find = || earlier_nodes(history.program_at(edit - 1), history.program_at(edit), renames);
        self.earlier_nodes.entry(edit).or_insert_with(find)[node as usize]
    }

    pub fn is_boolean(&self, lead: &NodeAtScan) -> bool {
        self.history.program_at(lead.scan).dataflow.node(lead.node).repr == Repr::Bool
    }

    /// Looks at `nodes` back to the time of another change.
    pub fn catch_up(&mut self, nodes: &[NodeId], scan: u64, since: Since) {
        let sweep = self.watch(nodes, scan);
        while self.sweeps[sweep].reached >= since.scan().unwrap_or(0) && self.go_back(sweep) {}
    }

    /// What the searches so far have shown.
    pub fn known(&self, node: NodeId, scan: u64) -> Since {
        let sweeps = self.sweeps.iter().filter(|sweep| sweep.from == scan && sweep.changes.contains_key(&node));
        match sweeps.min_by_key(|sweep| sweep.reached).map(|sweep| (sweep.changes[&node], sweep.reached)) {
            Some((Some(change), _)) => Since::Scan(change),
            Some((None, reached)) => Since::unchanged_back_to(reached),
            None => Since::unchanged_back_to(scan),
        }
    }

    /// For what is only added to an answer, which is not worth replaying a long run for.
    pub fn limit_work(&mut self) {
        self.work_left = WORK_FOR_CONDITIONS;
    }

    /// Looks a little further back for each of these, in turns so that none uses up the work of the others.
    pub fn date_conditions(&mut self, conditions: &[(NodeId, u64)]) {
        self.limit_work();
        let mut open = FxHashMap::<u64, Vec<NodeId>>::default();
        for (node, scan) in
            conditions.iter().filter(|(node, scan)| matches!(self.known(*node, *scan), Since::AtLeast(_)))
        {
            open.entry(*scan).or_default().push(*node);
        }
        let mut turns: VecDeque<_> = open.into_iter().map(|(scan, nodes)| (self.watch(&nodes, scan), nodes)).collect();
        while let Some((sweep, nodes)) = turns.pop_front() {
            if nodes.iter().any(|node| self.sweeps[sweep].changes[node].is_none()) && self.go_back(sweep) {
                turns.push_back((sweep, nodes));
            }
        }
    }

    /// Since when anything that can be read from an engine has been as it is in `scan`.
    pub fn since_reading<T: PartialEq>(&mut self, scan: u64, read: impl Fn(&Engine) -> T) -> Since {
        let (now, floor, mut reached, mut change) = (read(&self.at(scan)), self.floor(scan), scan, None);
        while change.is_none() && reached > floor && self.work_left > 0 {
            let scans = self.history.stretch_to(reached - 1);
            let mut engine = self.history.engine_at(scans.start);
            for scan in scans.clone() {
                self.history.seek(&mut engine, scan);
                if read(&engine) != now {
                    change = Some(engine.scans());
                }
            }
            (reached, self.work_left) = (scans.start, self.work_left.saturating_sub(work_for(self.history, scans)));
        }
        change.map_or(Since::unchanged_back_to(reached), Since::Scan)
    }

    /// Whether there was any further to go.
    fn go_back(&mut self, sweep: usize) -> bool {
        let (floor, sweep) = (self.floor(self.sweeps[sweep].from), &mut self.sweeps[sweep]);
        let before = sweep.reached;
        if before <= floor || self.work_left == 0 {
            return false;
        }
        sweep.go_back(self.history, floor);
        self.work_left = self.work_left.saturating_sub(work_for(self.history, sweep.reached..before));
        true
    }
}

fn work_for(history: &History, scans: std::ops::Range<u64>) -> u64 {
    (scans.end - scans.start).saturating_mul((history.cost_at(scans.start) + WORK_FOR_WATCHING) as u64)
}
