//! A run that is laid down in advance, as by a stimulus or a recording.

use std::sync::Arc;

use super::history::HistoryLimits;
use super::{Action, Edit, Event, Retained, Session, carry_over, scan_with};
use crate::compile::{Engine, Program};
use crate::source::Report;

pub struct Scenario {
    pub program: Arc<Program>,
    pub seed: u64,
    pub retained: Retained,
    /// In the order of their scans. An edit comes first in its scan, which is never scan 0.
    pub events: Vec<(u64, Event)>,
    /// How long it was, if it is a recording.
    pub recorded_scans: Option<u64>,
}

/// Runs a scenario with no history, so that its memory does not grow.
pub struct Player<'a> {
    pub engine: Engine,
    to_come: &'a [(u64, Event)],
}

impl Scenario {
    pub fn of_actions(program: Arc<Program>, actions: Vec<(u64, Action)>) -> Self {
        let events = actions.into_iter().map(|(scan, action)| (scan, Event::Action(Arc::new(action)))).collect();
        Self { program, seed: 0, retained: Retained::default(), events, recorded_scans: None }
    }

    /// As many as were recorded, or else enough for its last event.
    pub fn scans(&self) -> u64 {
        self.recorded_scans.unwrap_or_else(|| self.events.last().map_or(0, |(scan, _)| *scan).saturating_add(1))
    }

    pub fn player(&self) -> Player<'_> {
        Player { engine: self.retained.start(self.program.clone(), self.seed), to_come: &self.events }
    }

    /// Runs it in a session, for as long as `goes_on` says after each scan.
    pub fn session_while(&self, mut goes_on: impl FnMut(&Session) -> bool) -> Result<Session, Report> {
        let mut to_come = &self.events[..];
        let first = actions(take_due(&mut to_come, 0)).cloned().collect();
        let mut session = Session::starting_with(
            self.program.clone(),
            self.seed,
            self.retained.clone(),
            first,
            HistoryLimits::default(),
        );
        session.mark_as_replay();
        while goes_on(&session) {
            let due = take_due(&mut to_come, session.present() + 1);
            let actions = actions(due).cloned().collect();
            match edit(due) {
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
        let due = take_due(&mut self.to_come, self.engine.scans());
        if let Some(edit) = edit(due) {
            self.engine = carry_over(&self.engine, edit.version.compile()?, &edit.renames, &edit.restored).0;
        }
        scan_with(&mut self.engine, actions(due));
        Ok(())
    }
}

fn take_due<'a>(to_come: &mut &'a [(u64, Event)], scan: u64) -> &'a [(u64, Event)] {
    let due;
    (due, *to_come) = to_come.split_at(to_come.iter().take_while(|(at, _)| *at == scan).count());
    due
}

fn edit(due: &[(u64, Event)]) -> Option<&Edit> {
    if let Some((_, Event::Edit(edit))) = due.first() { Some(edit) } else { None }
}

fn actions(due: &[(u64, Event)]) -> impl Iterator<Item = &Action> + Clone {
    due.iter().filter_map(|(_, event)| if let Event::Action(action) = event { Some(&**action) } else { None })
}
