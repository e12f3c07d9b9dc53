//! A run that can be operated, edited and rewound. It reads no clock and no file.

use std::sync::Arc;

use super::history::HistoryLimits;
use super::{
    Action, AlarmLog, Edit, Fault, FaultLog, History, Marks, OperatorQueue, Rename, Retained, SourceBundle, Trend,
    Trends, carry_over,
};
use crate::compile::{Engine, Program};
use crate::model::{ActionKind, Target};
use crate::source::{DiagnosticResult, SignalPath};
use crate::value::Value;

pub struct Session {
    /// The engine that has just run the present scan.
    live: Engine,
    /// An engine that has just run the scan in view, if that is not the present.
    past: Option<Engine>,
    history: History,
    /// Its actions are aimed at the program in view.
    queue: OperatorQueue,
    trends: Trends,
    /// The trends that the panel declares.
    pens: Trends,
    alarms: AlarmLog,
    marks: Marks,
    faults: FaultLog,
    /// The last known retained values, those of signals that the program does not have now included.
    stored: Retained,
    is_replay: bool,
}

impl Session {
    /// A new session has already run scan 0.
    pub fn new(program: Arc<Program>, seed: u64, retained: Retained) -> Self {
        Self::starting_with(program, seed, retained, Vec::new(), HistoryLimits::default())
    }

    /// A session whose scan 0 has these actions.
    pub(super) fn starting_with(
        program: Arc<Program>,
        seed: u64,
        retained: Retained,
        actions: Vec<Action>,
        limits: HistoryLimits,
    ) -> Self {
        let mut live = retained.start(program, seed);
        let mut history = History::new(&live, retained.for_program(live.program(), |_| true), limits);
        history.scan(&mut live, actions);
        let (mut alarms, mut pens) = (AlarmLog::new(live.program()), Trends::default());
        pens.match_panel(&live);
        _ = alarms.extend(&live);
        let mut marks = Marks::default();
        marks.extend(&history, &alarms);
        let mut faults = FaultLog::default();
        faults.extend(&live);
        Self {
            live,
            past: None,
            history,
            pens,
            alarms,
            marks,
            faults,
            queue: OperatorQueue::default(),
            trends: Trends::default(),
            stored: retained,
            is_replay: false,
        }
    }

    /// From now on it gives no retained values to store.
    pub(super) fn mark_as_replay(&mut self) {
        self.is_replay = true;
    }

    /// The scan in view, with the program that it ran.
    pub fn engine(&self) -> &Engine {
        self.past.as_ref().unwrap_or(&self.live)
    }

    pub fn present_engine(&self) -> &Engine {
        &self.live
    }

    /// Clone it to work on another thread.
    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn viewed(&self) -> u64 {
        self.engine().scans() - 1
    }

    pub fn present(&self) -> u64 {
        self.history.present()
    }

    pub fn oldest(&self) -> u64 {
        self.history.oldest()
    }

    pub fn is_rewound(&self) -> bool {
        self.past.is_some()
    }

    #[cfg(test)]
    pub fn actions(&self) -> impl DoubleEndedIterator<Item = (u64, Action)> {
        self.history.events().actions_in(..)
    }

    #[cfg(feature = "internals")]
    pub fn history_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// Queues an operator's action. Its target has to come from the program in view.
    pub fn push(&mut self, action: Action) {
        self.queue.push(action);
    }

    pub fn waiting(&self) -> impl DoubleEndedIterator<Item = &Action> {
        self.queue.waiting()
    }

    /// Whether it is marked bad, and no action waits to lift the mark.
    pub fn stays_marked_bad(&self, target: &Target) -> bool {
        let lifts =
            |action: &Action| action.verb() == ActionKind::MarkGood && action.target().nodes.contains(&target.nodes[0]);
        self.engine().is_marked_bad(target.nodes[0]) && !self.waiting().any(lifts)
    }

    /// Runs the scan after the one in view. If that is in the past, the future is discarded.
    pub fn scan(&mut self) {
        self.scan_with(Vec::new());
    }

    /// Runs a scan as [`Self::scan`] does, with actions that bypass the operator's queue and have the last word.
    pub fn scan_with(&mut self, mut actions: Vec<Action>) {
        self.discard_future();
        actions.splice(..0, self.queue.next_scan());
        self.history.scan(&mut self.live, actions);
        self.trends.extend(&self.live, self.history.oldest());
        self.pens.extend(&self.live, self.history.oldest());
        _ = self.alarms.extend(&self.live);
        self.marks.extend(&self.history, &self.alarms);
        self.faults.extend(&self.live);
    }

    fn discard_future(&mut self) {
        let Some(scan) = self.past.take().map(|past| past.scans() - 1) else { return };
        let edit = self.history.last_edit(self.present());
        self.live = self.history.discard_after(scan);
        self.trends.discard_after(&self.live);
        self.pens.discard_after(&self.live);
        self.pens.match_panel(&self.live);
        self.alarms.discard_after(&self.live);
        self.marks.discard_after(scan);
        self.faults.discard_after(scan);
        if scan < edit {
            self.faults = FaultLog::default();
        }
        self.queue.resume_after(self.history.events().actions_of(scan).iter());
    }

    /// Shows `scan`, or the nearest one that there is.
    pub fn seek(&mut self, scan: u64) {
        let shown = self.engine().program().clone();
        match &mut self.past {
            _ if scan.max(self.history.oldest()) >= self.history.present() => self.past = None,
            Some(past) => self.history.seek(past, scan),
            None => self.past = Some(self.history.engine_at(scan)),
        }
        let program = self.engine().program().clone();
        if !Arc::ptr_eq(&shown, &program) {
            self.queue.aim_at(&program);
        }
    }

    pub fn return_to_present(&mut self) {
        self.seek(self.present());
    }

    /// Starts the present program again from scan 0. Retained values stay, as on a PLC.
    pub fn restart(&mut self, seed: u64) {
        let mut retained = std::mem::take(&mut self.stored);
        retained.update(Retained::of(&self.live));
        let is_replay = self.is_replay;
        self.replace_with(Self { is_replay, ..Self::new(self.live.program().clone(), seed, retained) });
    }

    /// Runs scan 0 of a session that has just started once more, with these actions before it.
    pub fn start_with(&mut self, actions: Vec<Action>) {
        let (program, retained) = (self.live.program().clone(), std::mem::take(&mut self.stored));
        let fresh = Self::starting_with(program, self.live.seed(), retained, actions, HistoryLimits::default());
        self.replace_with(Self { is_replay: self.is_replay, ..fresh });
    }

    /// Gives way to a session that has just started, and hands it the trends' signals.
    pub fn replace_with(&mut self, fresh: Self) {
        *self = Self { trends: std::mem::take(&mut self.trends), ..fresh };
        self.trends.restart(&self.live);
    }

    pub fn is_replay(&self) -> bool {
        self.is_replay
    }

    #[cfg(test)]
    pub fn edit(&mut self, program: Arc<Program>) {
        self.edit_with(program, Vec::new(), Vec::new());
    }

    /// Changes the program after the scan in view, and runs one scan so that its wires have values. The actions are
    /// for that scan, and bypass the queue.
    pub fn edit_with(&mut self, program: Arc<Program>, renames: Vec<Rename>, actions: Vec<Action>) {
        self.discard_future();
        self.stored.update(Retained::of(&self.live));
        let stored = self.stored.clone();
        self.edit_from(&stored, program, renames, actions);
    }

    /// Changes to another program. New retained signals start from `stored`.
    pub(super) fn edit_from(
        &mut self,
        stored: &Retained,
        program: Arc<Program>,
        renames: Vec<Rename>,
        actions: Vec<Action>,
    ) {
        self.queue.aim_at(&program);
        let version = SourceBundle::of(&program);
        let (engine, restored) = carry_over(&self.live, program, &renames, stored);
        (self.live, self.faults) = (engine, FaultLog::default());
        self.history.edit(&self.live, Edit { version, renames, restored });
        self.scan_with(actions);
        self.pens.match_panel(&self.live);
    }

    /// The retained values at the present, whatever scan is in view. A replayed recording has none to store.
    pub fn retained(&self) -> Option<Retained> {
        (!self.is_replay).then(|| Retained::of(&self.live))
    }

    /// Each scalar or string that is forced or marked bad in the scan in view: its forced value, and the mark.
    pub fn imposed(&self) -> Vec<(Target, Option<Value>, bool)> {
        let (program, overrides) = (self.engine().program(), self.engine().overrides());
        let mut paths: Vec<_> = overrides.keys().filter_map(|node| Some(program.top.site(*node).signal()?.0)).collect();
        paths.dedup();
        let describe = |target: Target| {
            let leaves = target.nodes.iter().map(|node| overrides.get(node)?.forced).collect::<Option<_>>();
            let is_bad = target.nodes.iter().any(|node| overrides.get(node).is_some_and(|imposed| imposed.is_bad));
            let value = leaves.map(|leaves| Value { ty: target.ty.clone(), leaves });
            (target, value, is_bad)
        };
        paths.iter().filter_map(|path| program.target_at(path)).map(describe).collect()
    }

    /// Queues the end of every force and mark in view, and drops those that are still waiting.
    pub fn release_all(&mut self) {
        self.queue.retain(|action| !matches!(action.verb(), ActionKind::Force | ActionKind::MarkBad));
        for (target, forced, is_bad) in self.imposed() {
            let verbs = forced.map(|_| ActionKind::Release).into_iter().chain(is_bad.then_some(ActionKind::MarkGood));
            verbs.flat_map(|verb| Action::new(verb, target.clone(), None)).for_each(|action| self.queue.push(action));
        }
    }

    /// The past of a signal that one of the panel's trends draws.
    pub fn pen(&self, path: &SignalPath) -> Option<&Trend> {
        self.pens.all().iter().find(|pen| pen.path() == Some(path))
    }

    /// Up to the present, whatever scan is in view.
    pub fn alarms(&self) -> &AlarmLog {
        &self.alarms
    }

    /// Up to the present, whatever scan is in view.
    pub fn marks(&self) -> &Marks {
        &self.marks
    }

    /// Those of the present program, whatever scan is in view.
    pub fn faults(&self) -> &[Fault] {
        self.faults.all()
    }

    pub fn trends(&self) -> &[Trend] {
        self.trends.all()
    }

    /// Follows a signal or an expression from now on. [`Self::fill_trends`] adds its past.
    pub fn add_trend(&mut self, text: &str) -> DiagnosticResult<()> {
        let program = self.engine().program().clone();
        self.trends.add(text, &program, &self.live)
    }

    /// Follows what was trended in another run. Where the program has no such signal, the trend has a gap.
    pub fn keep_trend(&mut self, text: &str) {
        self.trends.keep(text, &self.live);
    }

    pub fn remove_trend(&mut self, text: &str) {
        self.trends.remove(text);
    }

    /// Replays some of the trends' missing past, newest first, and says whether any is left. Each of the `slices`
    /// takes a few milliseconds at most.
    pub fn fill_trends(&mut self, slices: usize) -> bool {
        self.trends.fill(&self.history, slices)
    }
}
