//! Finding when nodes last changed, by replaying the history backwards one stretch at a time.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Since;
use super::frontier::{NodeAtScan, deciders};
use crate::circuit::{NodeId, Op, Sample};
use crate::compile::Engine;
use crate::engine::Trace;
use crate::model::NodeValues;
use crate::simulator::{History, earlier_nodes};
use crate::value::Repr;

/// The operations that one question may spend on finding its causes: more than an hour of a large diagram.
const WORK_FOR_CAUSES: u64 = 100_000_000_000;
/// The operations that it may then spend on dating the conditions beside them.
const WORK_FOR_CONDITIONS: u64 = 1_000_000_000;
/// How many of the nodes behind a question are watched along with it, since they are likely to be asked about next.
const WATCHED_AHEAD: usize = 400;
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

/// A search backwards from one scan.
struct Sweep {
    from: u64,
    /// The earliest scan that has been looked at.
    reached: u64,
    changes: FxHashMap<NodeId, Option<u64>>,
    unchanged: Vec<(NodeId, Sample)>,
}

impl<'a> Past<'a> {
    pub fn new(history: &'a History) -> Self {
        Self {
            history,
            engines: VecDeque::new(),
            sweeps: Vec::new(),
            earlier_nodes: FxHashMap::default(),
            work_left: WORK_FOR_CAUSES,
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
        let (history, renames) = (self.history, &self.history.edit_in(edit)?.renames);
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
            reached = replay_before(self.history, reached, &mut self.work_left, |engine| {
                if read(engine) != now {
                    change = Some(engine.scans());
                }
            });
        }
        change.map_or(Since::unchanged_back_to(reached), Since::Scan)
    }

    /// Whether there was any further to go.
    fn go_back(&mut self, sweep: usize) -> bool {
        let floor = self.floor(self.sweeps[sweep].from);
        let Sweep { reached, changes, unchanged, .. } = &mut self.sweeps[sweep];
        if *reached <= floor || self.work_left == 0 {
            return false;
        }
        let mut found = vec![None; unchanged.len()];
        *reached = replay_before(self.history, *reached, &mut self.work_left, |engine| {
            for ((node, now), found) in unchanged.iter().zip(&mut found) {
                let then = engine.sample(*node);
                if then != *now && !(then.is_bad && now.is_bad) {
                    *found = Some(engine.scans());
                }
            }
        });
        changes.extend(unchanged.iter().map(|(node, _)| *node).zip(found));
        unchanged.retain(|(node, _)| changes[node].is_none());
        true
    }
}

/// Shows `look` each scan of the stretch that ends before `scan`, and gives the first of them.
fn replay_before(history: &History, scan: u64, work_left: &mut u64, mut look: impl FnMut(&Engine)) -> u64 {
    let scans = history.stretch_to(scan - 1);
    let mut engine = history.engine_at(scans.start);
    for scan in scans.clone() {
        history.seek(&mut engine, scan);
        look(&engine);
    }
    *work_left = work_left.saturating_sub((scans.end - scans.start) * (engine.cost() + 10 * WATCHED_AHEAD) as u64);
    scans.start
}

impl Sweep {
    fn new(engine: &Engine, nodes: &[NodeId]) -> Self {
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
        Self { from, reached: from, changes: seen.into_iter().map(|node| (node, None)).collect(), unchanged }
    }
}
