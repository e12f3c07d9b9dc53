//! The tests of the open file and their results. They run as jobs, one after another.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;

use crate::compile::{TestCase, TestCompiler};
use crate::editing::Document;
use crate::fbd::Workspace;
use crate::host::Job;
use crate::simulator::testing::{self, Ending, TestResult};
use crate::source::Report;

#[derive(Default)]
pub struct TestList {
    rows: Vec<TestRow>,
    /// None while the text does not parse or has not been compiled. The rows are then those of the last that did.
    compiler: Option<TestCompiler>,
    running: Option<RunningTest>,
}

pub struct TestRow {
    pub case: TestCase,
    pub state: TestState,
}

pub enum TestState {
    NotRun,
    /// It is running, or waits for its turn.
    Due,
    Ran(Arc<TestResult>),
    /// It or its block has errors.
    Broken(Report),
    /// It had a result, which an edit has made worthless.
    Outdated,
}

/// Dropping it ends the work, since a test may go on for hours.
struct RunningTest {
    row: usize,
    job: Job<(TestCompiler, TestState)>,
    is_wanted: Arc<AtomicBool>,
}

/// What a job is asked to do.
pub(super) type TestWork = Box<dyn FnOnce() -> (TestCompiler, TestState) + Send>;

impl TestList {
    pub fn rows(&self) -> &[TestRow] {
        &self.rows
    }

    pub fn can_run(&self) -> bool {
        self.compiler.is_some() && !self.rows.is_empty()
    }

    pub fn is_running(&self) -> bool {
        self.rows.iter().any(|row| matches!(row.state, TestState::Due))
    }

    pub fn run(&mut self) {
        if self.can_run() {
            self.running = None;
            self.rows.iter_mut().for_each(|row| row.state = TestState::Due);
        }
    }

    /// The results so far stay.
    pub fn stop(&mut self) {
        self.running = None;
        for row in self.rows.iter_mut().filter(|row| matches!(row.state, TestState::Due)) {
            row.state = TestState::NotRun;
        }
    }

    /// Lists the document's tests afresh if any of its texts has changed.
    pub(super) fn follow(&mut self, document: &Document) {
        let (draft, known) = (document.draft(), self.compiler.as_ref().map(TestCompiler::workspace));
        let workspace = draft.workspace.as_ref().filter(|_| !document.is_stale());
        if known.zip(workspace).is_some_and(|(known, now)| has_same_texts(known, now)) {
            return;
        }
        self.stop();
        for row in self.rows.iter_mut().filter(|row| !matches!(row.state, TestState::NotRun)) {
            row.state = TestState::Outdated;
        }
        self.compiler =
            workspace.map(|it| TestCompiler::new(it.clone(), document.options.period, draft.outcome.clone().ok()));
        if let Some(compiler) = &self.compiler {
            let key = |case: &TestCase| (case.block_name().cloned(), case.name.clone());
            let outdated = self.rows.iter().filter(|row| matches!(row.state, TestState::Outdated));
            let outdated: FxHashSet<_> = outdated.map(|row| key(&row.case)).collect();
            let state =
                |case: &TestCase| if outdated.contains(&key(case)) { TestState::Outdated } else { TestState::NotRun };
            self.rows = compiler.cases().into_iter().map(|case| TestRow { state: state(&case), case }).collect();
        }
    }

    /// Takes the results that are ready, and has the next test started. `seed` is for tests that state none.
    pub(super) fn advance(&mut self, seed: u64, start: impl Fn(TestWork) -> Job<(TestCompiler, TestState)>) {
        loop {
            if let Some(running) = &mut self.running {
                let Some(outcome) = running.job.finished() else { return };
                self.rows[running.row].state = match outcome {
                    Ok((compiler, state)) => {
                        self.compiler = Some(compiler);
                        state
                    }
                    Err(failure) => TestState::Broken(Report::message(failure)),
                };
                self.running = None;
            }
            let due = self.rows.iter().position(|row| matches!(row.state, TestState::Due));
            let Some((row, compiler)) = due.zip(self.compiler.as_ref()) else { return };
            let is_wanted = Arc::new(AtomicBool::new(true));
            let (mut compiler, case, goes_on) = (compiler.clone(), self.rows[row].case.clone(), is_wanted.clone());
            let job = start(Box::new(move || {
                let state = match compiler.compile(&case) {
                    Ok(test) => {
                        let result =
                            testing::run_while(&test.program, &test.script, seed, &|| goes_on.load(Ordering::Relaxed));
                        TestState::Ran(Arc::new(result))
                    }
                    Err(report) => TestState::Broken(report),
                };
                (compiler, state)
            }));
            self.running = Some(RunningTest { row, job, is_wanted });
        }
    }
}

impl TestState {
    pub fn is_failure(&self) -> bool {
        match self {
            Self::Ran(result) => matches!(result.ending, Ending::Failed(_)),
            Self::Broken(_) => true,
            Self::NotRun | Self::Due | Self::Outdated => false,
        }
    }
}

impl Drop for RunningTest {
    fn drop(&mut self) {
        self.is_wanted.store(false, Ordering::Relaxed);
    }
}

fn has_same_texts(one: &Arc<Workspace>, other: &Arc<Workspace>) -> bool {
    let [ones, others] = [one, other].map(|it| it.sources.iter().map(|(_, source)| &source.text));
    Arc::ptr_eq(one, other) || ones.eq(others)
}
