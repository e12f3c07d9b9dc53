//! The tests of the open file and their results. They run as jobs, one after another.

use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use rustc_hash::FxHashSet;

use crate::compile::{CompiledTest, TestCase, TestCompiler};
use crate::editing::Document;
use crate::fbd::Workspace;
use crate::host::{Host, Job};
use crate::prove::{self, Budget};
use crate::simulator::testing::{self, BareResult, Ending, TestResult};
use crate::source::Report;

const TIME_FOR_A_CLAIM: Duration = Duration::from_secs(30);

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
    started: Duration,
}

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

    /// The row of the claim that is being proved, and the part of its time that has gone.
    pub fn proof_progress(&self, host: &dyn Host) -> Option<(usize, f32)> {
        let running = self.running.as_ref().filter(|running| self.rows[running.row].case.is_claim)?;
        Some((running.row, host.now().saturating_sub(running.started).div_duration_f32(TIME_FOR_A_CLAIM)))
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
    pub(super) fn advance(&mut self, host: &'static dyn Host, waker: &Waker, seed: u64) {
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
            let work = move |(compiler, case): &mut (TestCompiler, TestCase), is_wanted: &dyn Fn() -> bool| {
                let CompiledTest { program, script } = compiler.compile(case).ok()?;
                let (clock, may_go_on) = (|| host.now(), |_: &_| is_wanted().then_some(()).ok_or("it was stopped"));
                Some(BareResult::from(match &script.claim {
                    Some(claim) => {
                        prove::test_result(&program, claim, &Budget::new(TIME_FOR_A_CLAIM, &clock, is_wanted))
                    }
                    None => testing::run_while(&program, &script, seed, &may_go_on),
                }))
            };
            let finish = |(mut compiler, case): (TestCompiler, TestCase), result: Option<BareResult>| {
                let state = match compiler.compile(&case) {
                    Ok(test) => result.map_or(TestState::NotRun, |it| TestState::Ran(it.on(test.program).into())),
                    Err(report) => TestState::Broken(report),
                };
                (compiler, state)
            };
            let job =
                Job::start_long(host, waker.clone(), (compiler.clone(), self.rows[row].case.clone()), work, finish);
            self.running = Some(RunningTest { row, job, started: host.now() });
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

fn has_same_texts(one: &Arc<Workspace>, other: &Arc<Workspace>) -> bool {
    let [ones, others] = [one, other].map(|it| it.sources.iter().map(|(_, source)| &source.text));
    Arc::ptr_eq(one, other) || ones.eq(others)
}
