//! Running the open file's tests, and replaying one while the user's own run waits.

use std::sync::Arc;

use super::runner::ReplayedTest;
use super::state::{Update, Workbench};
use super::test_list::{TestRow, TestState};
use crate::host::Job;
use crate::source::Report;

impl Workbench {
    /// Shows a test's run, paused at its end and with its signals trended. A row with no result is ignored.
    pub fn replay_test(&mut self, row: usize) {
        let Some(TestRow { case, state: TestState::Ran(result) }) = self.tests.rows().get(row) else { return };
        let test = ReplayedTest { name: case.name.clone(), result: Arc::clone(result) };
        let mut so_far = None;
        self.test_replay = Job::start_in_slices(self.setup.host, self.waker(), move || {
            Some(test.result.scenario.replay_on(&mut so_far)?.map(|mut session| {
                test.result.signals.iter().for_each(|path| session.keep_trend(&path.to_string()));
                (session, ReplayedTest { name: test.name.clone(), result: test.result.clone() })
            }))
        });
    }

    /// Goes back to the user's own run, and says whether a test stood in its place or was about to.
    pub fn leave_test(&mut self) -> bool {
        std::mem::take(&mut self.test_replay).is_busy() | self.runner.leave_test()
    }

    pub(super) fn advance_tests(&mut self) {
        self.tests.follow(&self.document);
        self.tests.advance(self.setup.host, &self.waker, self.setup.seed.unwrap_or(0));

        let Some(outcome) = self.test_replay.finished() else { return };
        match outcome.map_err(Report::message).flatten() {
            Ok((session, test)) if self.tests.rows().iter().any(|row| test.is_result_of(&row.state)) => {
                self.runner.show_test(session, test);
                self.updates.push(Update::TestReplayed);
            }
            // The file has changed meanwhile.
            Ok(_) => {}
            Err(report) => self.fail(report),
        }
    }
}

impl ReplayedTest {
    pub fn is_result_of(&self, state: &TestState) -> bool {
        matches!(state, TestState::Ran(result) if Arc::ptr_eq(result, &self.result))
    }
}
