//! All that has happened in a run: its events, and snapshots from which any scan can be computed again.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::{Action, Edit, Event, EventLog, Retained, SourceBundle, scan_with};
use crate::compile::{Engine, Program};
use crate::engine::Snapshot;
use crate::limits;
use crate::value::Duration;

/// About how many operations lie between two snapshots, and so the most that a seek costs.
const WORK_BETWEEN_SNAPSHOTS: usize = 12_000_000;
/// So that the snapshots of a huge diagram do not crowd out its past.
const FEWEST_SCANS_BETWEEN_SNAPSHOTS: usize = 16;
/// An estimate of what a program and its engine take for each node.
const BYTES_PER_NODE: usize = 80;

/// A clone is cheap, and keeps showing the run as it was.
#[derive(Clone)]
pub struct History {
    start: Arc<Start>,
    events: EventLog,
    /// Each is from just before a scan. There is one at the oldest scan, and one after each edit.
    snapshots: Arc<VecDeque<Arc<Snapshot>>>,
    epochs: VecDeque<ProgramEpoch>,
    scans: u64,
    next_snapshot: u64,
    work_since_snapshot: usize,
    snapshot_bytes: usize,
    has_all_events: bool,
    limits: HistoryLimits,
}

/// What a run began with.
#[derive(Debug)]
pub struct Start {
    pub version: SourceBundle,
    pub seed: u64,
    pub retained: Retained,
}

/// Events outlive the snapshots of their time, so that a run too long to rewind can still be saved.
#[derive(Clone, Copy)]
pub(super) struct HistoryLimits {
    pub rewind_bytes: usize,
    pub event_bytes: usize,
    pub scans_between_snapshots: usize,
}

/// A stretch of scans with one program.
#[derive(Clone)]
struct ProgramEpoch {
    first: u64,
    /// Its plan has room for every force of the epoch, so a replay never has to plan again.
    template: Arc<Engine>,
}

impl History {
    /// `engine` has not scanned yet.
    pub(super) fn new(engine: &Engine, retained: Retained, limits: HistoryLimits) -> Self {
        let mut history = Self {
            start: Arc::new(Start { version: SourceBundle::of(engine.program()), seed: engine.seed(), retained }),
            events: EventLog::default(),
            snapshots: Arc::default(),
            epochs: VecDeque::from([ProgramEpoch { first: 0, template: Arc::new(engine.clone()) }]),
            scans: 0,
            next_snapshot: 0,
            work_since_snapshot: 0,
            snapshot_bytes: 0,
            has_all_events: true,
            limits,
        };
        history.take_snapshot(engine);
        history
    }

    pub fn start(&self) -> &Start {
        &self.start
    }

    /// The first scan that can still be shown.
    pub fn oldest(&self) -> u64 {
        self.snapshots[0].scans()
    }

    /// The last scan that ran.
    pub fn present(&self) -> u64 {
        self.scans - 1
    }

    /// Whether the events still go back to scan 0.
    pub fn has_all_events(&self) -> bool {
        self.has_all_events
    }

    #[cfg(feature = "internals")]
    pub fn bytes(&self) -> usize {
        self.rewind_bytes() + self.events.bytes()
    }

    pub fn events(&self) -> &EventLog {
        &self.events
    }

    pub fn program_at(&self, scan: u64) -> &Arc<Program> {
        self.edition_at(scan).template.program()
    }

    /// About how many operations a scan took.
    pub fn cost_at(&self, scan: u64) -> usize {
        let since_snapshot = (self.scans - self.last_snapshot()).max(1) as usize;
        self.edition_at(scan).template.cost().max(self.work_since_snapshot / since_snapshot)
    }

    /// The simulated time in a scan.
    pub fn time_at(&self, scan: u64) -> Duration {
        self.edition_at(scan).template.time_at(scan)
    }

    /// The first scan that ran the same program as `scan`, with no edit in between.
    pub fn last_edit(&self, scan: u64) -> u64 {
        self.edition_at(scan).first
    }

    fn edition_at(&self, scan: u64) -> &ProgramEpoch {
        &self.epochs[self.epochs.partition_point(|epoch| epoch.first <= scan).saturating_sub(1)]
    }

    fn last_snapshot(&self) -> u64 {
        self.snapshots.back().map_or(0, |last| last.scans())
    }

    fn snapshot_before(&self, scan: u64) -> &Snapshot {
        &self.snapshots[self.snapshots.partition_point(|snapshot| snapshot.scans() <= scan).saturating_sub(1)]
    }

    /// The scans from the last snapshot up to and including `scan`: what it costs least to replay together.
    pub fn stretch_to(&self, scan: u64) -> Range<u64> {
        self.snapshot_before(scan).scans()..scan + 1
    }

    /// An engine that has just run `scan`, or the nearest scan that the history has.
    pub fn engine_at(&self, scan: u64) -> Engine {
        let scan = scan.clamp(self.oldest(), self.present());
        let mut engine = Engine::clone(&self.edition_at(scan).template);
        engine.restore(self.snapshot_before(scan));
        self.seek(&mut engine, scan);
        engine
    }

    /// Brings an engine from [`Self::engine_at`] to another scan. A step forward costs one scan.
    pub fn seek(&self, engine: &mut Engine, scan: u64) {
        let scan = scan.clamp(self.oldest(), self.present());
        let snapshot = self.snapshot_before(scan);
        let template = &self.edition_at(scan).template;
        let is_on_its_way = (snapshot.scans()..=scan + 1).contains(&engine.scans());
        if !is_on_its_way || !Arc::ptr_eq(engine.program(), template.program()) {
            if !engine.shares_plan_with(template) {
                engine.clone_from(template);
            }
            engine.restore(snapshot);
        }
        for next in engine.scans()..=scan {
            scan_with(engine, &self.events.actions_of(next));
        }
    }

    /// Runs and records the next scan of `engine`, which is at the present.
    pub(super) fn scan(&mut self, engine: &mut Engine, actions: Vec<Action>) {
        // A loop may take far longer in one scan than in another.
        let is_affordable = self.scans >= self.last_snapshot() + FEWEST_SCANS_BETWEEN_SNAPSHOTS as u64;
        if self.scans >= self.next_snapshot || (self.work_since_snapshot >= WORK_BETWEEN_SNAPSHOTS && is_affordable) {
            self.take_snapshot(engine);
        }
        scan_with(engine, &actions);
        if !actions.is_empty()
            && let Some(ProgramEpoch { template, .. }) = self.epochs.back_mut()
            && !engine.shares_plan_with(template)
        {
            *template = Arc::new(engine.clone());
        }
        actions.into_iter().for_each(|action| self.events.push(self.scans, Event::Action(action)));
        self.scans += 1;
        self.work_since_snapshot += engine.cost();
    }

    /// `engine` has taken over from the present one. It has to scan before the history is read again.
    pub(super) fn edit(&mut self, engine: &Engine, edit: Edit) {
        self.events.push(self.scans, Event::Edit(Arc::new(edit)));
        self.epochs.push_back(ProgramEpoch { first: self.scans, template: Arc::new(engine.clone()) });
        self.take_snapshot(engine);
    }

    /// The run as it was before `scan`, with the engine that is about to run it. `scan` has to be after the oldest,
    /// or 0.
    pub(super) fn before(&self, scan: u64) -> (Self, Engine) {
        let mut earlier = self.clone();
        if scan > self.oldest() {
            let engine = earlier.discard_after(scan - 1);
            return (earlier, engine);
        }
        let mut engine = Engine::clone(&self.epochs[0].template);
        engine.restore(&self.snapshots[0]);
        (Self::new(&engine, Retained::default(), self.limits), engine)
    }

    /// Makes `scan` the present, and gives the engine that has just run it.
    pub(super) fn discard_after(&mut self, scan: u64) -> Engine {
        self.events.discard_after(scan);
        while let Some(snapshot) = Arc::make_mut(&mut self.snapshots).pop_back_if(|snapshot| snapshot.scans() > scan) {
            self.snapshot_bytes -= snapshot.bytes();
        }
        self.epochs.retain(|epoch| epoch.first <= scan);
        (self.scans, self.next_snapshot) = (scan + 1, scan + 1);
        self.engine_at(scan)
    }

    fn take_snapshot(&mut self, engine: &Engine) {
        (self.next_snapshot, self.work_since_snapshot) = (self.scans + self.limits.scans_between_snapshots as u64, 0);
        let snapshot = engine.snapshot();
        self.snapshot_bytes += snapshot.bytes();
        Arc::make_mut(&mut self.snapshots).push_back(Arc::new(snapshot));
        while self.snapshots.len() > 1 && self.rewind_bytes() > self.limits.rewind_bytes {
            self.forget_oldest_snapshot();
        }
        while self.events.bytes() > self.limits.event_bytes {
            self.forget_oldest_events();
        }
    }

    /// The present program is left out, since it would be there without any history.
    fn rewind_bytes(&self) -> usize {
        let earlier = self.epochs.iter().rev().skip(1);
        self.snapshot_bytes + earlier.map(|old| old.template.program().dataflow.len() * BYTES_PER_NODE).sum::<usize>()
    }

    fn forget_oldest_snapshot(&mut self) {
        self.snapshot_bytes -= Arc::make_mut(&mut self.snapshots).pop_front().map_or(0, |snapshot| snapshot.bytes());
        if self.epochs.get(1).is_some_and(|next| next.first <= self.oldest()) {
            self.epochs.pop_front();
        }
    }

    fn forget_oldest_events(&mut self) {
        let Some(scan) = self.events.forget_oldest() else { return };
        self.has_all_events = false;
        while self.snapshots.len() > 1 && self.oldest() <= scan {
            self.forget_oldest_snapshot();
        }
    }
}

impl Default for HistoryLimits {
    fn default() -> Self {
        Self { rewind_bytes: limits::REWIND_BYTES, event_bytes: limits::EVENT_BYTES, scans_between_snapshots: 4096 }
    }
}
