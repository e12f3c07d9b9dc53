//! A run that is laid down in advance, as by a stimulus or a recording.

use std::sync::Arc;

use super::history::HistoryLimits;
use super::{EventLog, History, Retained, Session, carry_over, scan_with};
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

    /// Runs it for as long as `goes_on` says after each scan, and keeps no more than its history: no trend and no alarm.
    pub fn history_while(&self, mut goes_on: impl FnMut(&Engine) -> bool) -> Result<History, Report> {
        let mut engine = self.retained.start(self.program.clone(), self.seed);
        let mut history = History::new(&engine, self.retained.clone(), HistoryLimits::default());
        while engine.scans() == 0 || goes_on(&engine) {
            if let Some(edit) = self.events.edit_in(engine.scans()) {
                engine = carry_over(&engine, edit.version.compile()?, &edit.renames, &edit.restored).0;
                history.edit(&engine, edit.clone());
            }
            let actions = self.events.actions_of(engine.scans());
            history.scan(&mut engine, actions);
        }
        Ok(history)
    }

    /// A session that has run its scan 0.
    fn start_session(&self) -> Session {
        let (program, retained, first) = (self.program.clone(), self.retained.clone(), self.events.actions_of(0));
        let mut session = Session::starting_with(program, self.seed, retained, first, HistoryLimits::default());
        session.mark_as_replay();
        session
    }

    /// Runs a few milliseconds' worth of scans more in that session, and says whether it has come to the end.
    fn continue_session(&self, session: &mut Session) -> Result<bool, Report> {
        const WORK: usize = 2_000_000;
        let count = 1 + WORK / (session.engine().cost() + 5000);
        for scan in (session.present() + 1..self.scans()).take(count) {
            let actions = self.events.actions_of(scan);
            match self.events.edit_in(scan) {
                Some(edit) => session.edit_from(&edit.restored, edit.version.compile()?, edit.renames.clone(), actions),
                None => session.scan_with(actions),
            }
        }
        Ok(session.present() + 1 >= self.scans())
    }

    /// Runs a little more of it in `session`, which is none at first, and takes that out when it is whole.
    pub fn replay_on(&self, session: &mut Option<Session>) -> Option<Result<Session, Report>> {
        let is_whole = self.continue_session(session.get_or_insert_with(|| self.start_session()));
        is_whole.map(|is_whole| session.take_if(|_| is_whole)).transpose()
    }

    /// Runs all of it.
    #[cfg(test)]
    pub fn session(&self) -> Result<Session, Report> {
        let mut session = self.start_session();
        while !self.continue_session(&mut session)? {}
        Ok(session)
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
