//! A run that is laid down in advance, as by a stimulus or a recording.

use std::sync::Arc;

use super::history::HistoryLimits;
use super::{EventLog, Retained, Session, carry_over, scan_with};
use crate::compile::{Engine, Program};
use crate::source::Report;

pub struct Scenario {
    pub program: Arc<Program>,
    pub seed: u64,
    pub retained: Retained,
    /// Scan 0 has no edit.
    pub events: EventLog,
    /// How long it was, if it is a recording.
    pub recorded_scans: Option<u64>,
}

/// Runs a scenario with no history, so that its memory does not grow.
pub struct Player<'a> {
    pub engine: Engine,
    events: &'a EventLog,
    next_event: Option<u64>,
}

impl Scenario {
    pub fn new(program: Arc<Program>, events: EventLog) -> Self {
        Self { program, seed: 0, retained: Retained::default(), events, recorded_scans: None }
    }

    /// As many as were recorded, or else enough for its last event.
    pub fn scans(&self) -> u64 {
        self.recorded_scans.unwrap_or_else(|| self.events.last_scan().unwrap_or(0).saturating_add(1))
    }

    pub fn player(&self) -> Player<'_> {
        let engine = self.retained.start(self.program.clone(), self.seed);
        Player { engine, events: &self.events, next_event: self.events.next_scan(0) }
    }

    /// Runs it in a session, for as long as `goes_on` says after each scan.
    pub fn session_while(&self, mut goes_on: impl FnMut(&Session) -> bool) -> Result<Session, Report> {
        let mut session = Session::starting_with(
            self.program.clone(),
            self.seed,
            self.retained.clone(),
            self.events.actions_of(0),
            HistoryLimits::default(),
        );
        session.mark_as_replay();
        while goes_on(&session) {
            let scan = session.present() + 1;
            let actions = self.events.actions_of(scan);
            match self.events.edit_in(scan) {
                Some(edit) => session.edit_from(&edit.restored, edit.version.compile()?, edit.renames.clone(), actions),
                None => session.scan_with(actions),
            }
        }
        Ok(session)
    }

    /// Runs all of it. That takes as long as the scans do, so a window should do it on another thread.
    pub fn session(&self) -> Result<Session, Report> {
        self.session_while(|session| session.present() + 1 < self.scans())
    }
}

impl Player<'_> {
    pub fn scan(&mut self) -> Result<(), Report> {
        let scan = self.engine.scans();
        if self.next_event != Some(scan) {
            self.engine.scan();
            return Ok(());
        }
        if let Some(edit) = self.events.edit_in(scan) {
            self.engine = carry_over(&self.engine, edit.version.compile()?, &edit.renames, &edit.restored).0;
        }
        scan_with(&mut self.engine, &self.events.actions_of(scan));
        self.next_event = self.events.next_scan(scan + 1);
        Ok(())
    }
}
