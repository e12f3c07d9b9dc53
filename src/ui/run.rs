//! The diagram that the window has open, and how it is being run. Nothing here draws.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pace::{Pace, Speed};
use crate::compile::{Engine, Options, Program};
use crate::editing::Document;
use crate::formats::retained::{Orphan, Store};
use crate::link::Server;
use crate::simulator::{Breakpoint, Retained, Session};
use crate::source::Report;

pub struct Run {
    pub document: Document,
    /// It runs the last version of the document that compiled.
    pub session: Session,
    pub server: Option<Server>,
    pub pace: Pace,
    pub speed: Speed,
    pub breakpoints: Vec<Breakpoint>,
    /// The breakpoint that caused the pause.
    pub stopped_by: Option<String>,
    /// What the user should know about the store of retained values.
    pub store_message: Option<String>,
    /// Retained values that may be this diagram's, from before it was moved or renamed.
    pub orphan: Option<Orphan>,
    pub keeps_values: bool,
    /// The seed that every start takes, if the user chose one.
    pub fixed_seed: Option<u64>,
    is_running: bool,
    /// Until the document first compiles, an empty diagram runs in its place.
    has_started: bool,
    store: Option<(PathBuf, Store)>,
}

impl Run {
    /// A diagram with errors is refused, unless they are only pins that have no wire yet.
    pub fn open(file: &Path, options: Options, fixed_seed: Option<u64>, keeps_values: bool) -> Result<Self, Report> {
        let document = Document::open(file, options)?;
        match &document.draft().outcome {
            Err(report) if !document.draft().is_only_incomplete() => Err(report.clone()),
            _ => Ok(Self::of(document, fixed_seed, keeps_values)),
        }
    }

    /// With `keeps_values`, retained values come from the user's store and go back to it.
    pub fn of(document: Document, fixed_seed: Option<u64>, keeps_values: bool) -> Self {
        let mut run = Self {
            document,
            session: Session::new(Document::empty_program(), 0, Retained::default()),
            server: None,
            pace: Pace::default(),
            speed: Speed::Times(1.0),
            breakpoints: Vec::new(),
            stopped_by: None,
            store_message: None,
            orphan: None,
            keeps_values,
            fixed_seed,
            is_running: true,
            has_started: false,
            store: None,
        };
        run.follow_document();
        run
    }

    /// The scan in view.
    pub fn engine(&self) -> &Engine {
        self.session.engine()
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// From the scan in view; if that is in the past, the future is discarded.
    pub fn resume(&mut self) {
        (self.is_running, self.stopped_by) = (true, None);
        self.arm_breakpoints();
    }

    pub fn pause(&mut self) {
        self.is_running = false;
        self.pace.pause();
    }

    /// Runs the scans that are due at `now`, and shows each to `observe`.
    pub fn advance(&mut self, now: f64, mut observe: impl FnMut(&Engine)) {
        if !self.is_running {
            return;
        }
        let (period, is_urgent) =
            (self.engine().program().period.as_seconds(), self.session.waiting().next().is_some());
        let mut pace = std::mem::take(&mut self.pace);
        pace.catch_up(now, period, self.speed, is_urgent, || {
            self.scan();
            observe(self.engine());
            self.is_running
        });
        self.pace = pace;
        if !self.is_running {
            self.pause();
        }
    }

    /// Lets Modbus clients see the present scan, and whether it is running.
    pub fn publish(&mut self) {
        self.server.iter_mut().for_each(|server| server.publish(&self.session, self.is_running));
    }

    fn scan(&mut self) {
        match &mut self.server {
            Some(server) => server.scan(&mut self.session),
            None => self.session.scan(),
        }
        for breakpoint in &mut self.breakpoints {
            if breakpoint.hit(self.session.engine()) {
                (self.is_running, self.stopped_by) = (false, Some(breakpoint.text().to_owned()));
            }
        }
    }

    /// One scan on. In the past that only moves the view, so nothing is lost.
    pub fn step(&mut self) {
        if self.session.is_rewound() {
            return self.seek(self.session.viewed() + 1);
        }
        self.resume();
        self.scan();
        self.pause();
    }

    pub fn seek(&mut self, scan: u64) {
        self.pause();
        self.stopped_by = None;
        self.session.seek(scan);
    }

    /// After a replay it goes back to the document's own program and retained values.
    pub fn restart(&mut self) {
        if self.session.is_replay() {
            self.session.replace_with(self.new_session(self.own_program()));
        } else {
            self.session.restart(seed(self.fixed_seed));
        }
        (self.pace, self.stopped_by) = (Pace::default(), None);
        self.arm_breakpoints();
    }

    /// The document's, and not that of a recording which brought its own.
    pub fn own_program(&self) -> Arc<Program> {
        self.document.draft().outcome.clone().unwrap_or_else(|_| self.session.present_engine().program().clone())
    }

    fn new_session(&self, program: Arc<Program>) -> Session {
        let retained = self.store.as_ref().map_or_else(Retained::default, |(_, store)| store.values().clone());
        Session::new(program, seed(self.fixed_seed), retained)
    }

    /// Starts again from the values of the orphan, or gives them up.
    pub fn settle_orphan(&mut self, takes_values: bool) -> Result<(), crate::formats::retained::StoreError> {
        if let Some(orphan) = self.orphan.take().filter(|_| takes_values) {
            let (program, values) =
                (self.session.present_engine().program(), Store::open(&orphan.store)?.values().clone());
            self.session.replace_with(Session::new(program.clone(), seed(self.fixed_seed), values));
            self.arm_breakpoints();
        }
        self.save_retained();
        Ok(())
    }

    /// Takes over a finished replay, paused at its end.
    pub fn adopt(&mut self, mut replay: Session) {
        self.save_retained();
        self.session.trends().iter().for_each(|trend| _ = replay.add_trend(trend.text()));
        self.session = replay;
        self.pause();
    }

    /// If the document compiles and differs from what runs, goes on with it from the present state and says so.
    pub fn follow_document(&mut self) -> bool {
        let Some((program, renames)) = self.document.take_program() else { return false };
        let texts = |program: &Program| {
            program.workspace.sources.iter().map(|(_, source)| source.text.clone()).collect::<Vec<_>>()
        };
        let has_changed = texts(&program) != texts(self.session.present_engine().program());
        self.save_retained();
        self.open_store(&program);
        if !std::mem::replace(&mut self.has_started, true) {
            self.orphan = self.store.as_ref().and_then(|(_, store)| store.orphan_for(&program));
            self.session = self.new_session(program);
        } else if has_changed {
            self.session.return_to_present();
            self.session.edit_with(program, renames, Vec::new());
            self.arm_breakpoints();
        }
        has_changed
    }

    /// A diagram that is saved under another name has another store.
    fn open_store(&mut self, program: &Arc<Program>) {
        let place = Store::place_of(program).filter(|_| self.keeps_values);
        if let Some(place) = place.filter(|place| self.store.as_ref().is_none_or(|(old, _)| old != place)) {
            let (store, message) = Store::open_or_set_aside(&place);
            (self.store, self.store_message) =
                (Some((place, store.owned_by(program))), message.map(|it| it.to_string()));
        }
    }

    /// Nothing is stored until the user has chosen about an orphan, so that the offer comes again.
    pub fn save_retained(&mut self) {
        if self.orphan.is_none()
            && let Some(Err(cause)) =
                self.store.as_mut().and_then(|(_, store)| Some(store.save(self.session.retained()?)))
        {
            self.store_message = Some(cause.to_string());
        }
    }

    fn arm_breakpoints(&mut self) {
        self.breakpoints.iter_mut().for_each(|breakpoint| breakpoint.arm(self.session.engine()));
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.save_retained();
    }
}

fn seed(fixed: Option<u64>) -> u64 {
    fixed.unwrap_or_else(|| fastrand::u64(..))
}
