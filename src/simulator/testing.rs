//! Running a diagram test.

use std::cell::Cell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Action, Event, EventLog, FaultLog, OperatorQueue, Retained, Scenario, scan_with};
use crate::circuit::NodeId;
use crate::compile::{Engine, Program};
use crate::limits;
use crate::model::script::{Act, Criterion, Expectation, Script, Step, StepKind};
use crate::model::{Access, ActionKind, NodeValues, Probe, Reading, Target, When};
use crate::source::{Code, Diagnostic, SignalPath, Span};
use crate::value::Value;

/// The signals that are worth trending when a test is replayed.
const MOST_SIGNALS: usize = 6;

pub struct TestResult {
    pub ending: Ending,
    /// All that the test did, up to the last scan that ran, so that it can be replayed.
    pub scenario: Scenario,
    /// Those that its last expectation reads, then those that it acted on, then those of its other expectations.
    pub signals: Vec<SignalPath>,
}

/// A result without its program, so that it can be sent as text.
#[derive(Serialize, Deserialize)]
pub struct BareResult {
    ending: Ending,
    signals: Vec<SignalPath>,
    seed: u64,
    retained: Retained,
    actions: EventLog,
    recorded_scans: Option<u64>,
}

impl From<TestResult> for BareResult {
    fn from(TestResult { ending, scenario, signals }: TestResult) -> Self {
        let Scenario { seed, retained, events, recorded_scans, .. } = scenario;
        Self { ending, signals, seed, retained, actions: events, recorded_scans }
    }
}

impl BareResult {
    pub fn on(self, program: Arc<Program>) -> TestResult {
        let Self { ending, signals, seed, retained, actions, recorded_scans } = self;
        TestResult { ending, signals, scenario: Scenario { program, seed, retained, events: actions, recorded_scans } }
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Passed,
    /// It came to no `expect`, and so could not have failed.
    ExpectedNothing,
    /// A claim holds in every run.
    Proved,
    /// A claim was neither proved nor refuted. This says how far the search went.
    Unknown(String),
    /// It points at the step, and names the scan, the signal, and the expected and actual values.
    Failed(Diagnostic),
}

/// `seed` is for a test that states none.
pub fn run(program: &Arc<Program>, script: &Script, seed: u64) -> TestResult {
    run_while(program, script, seed, &|_| Ok(()))
}

/// The test fails as soon as `may_go_on` gives a reason why not. It is asked before each scan.
pub fn run_while(program: &Arc<Program>, script: &Script, seed: u64, may_go_on: MayGoOn) -> TestResult {
    let (seed, retained) = (script.seed.unwrap_or(seed), script.retained.iter().cloned().collect::<Retained>());
    let (engine, (queue, faults, standing, events, last_checked)) =
        (retained.start(program.clone(), seed), Default::default());
    let takes_bad_values = script.minds_quality;
    let mut run = TestRun { engine, queue, faults, standing, events, last_checked, takes_bad_values, may_go_on };
    let ending = match run.steps(&script.steps).and_then(|()| run.catch_up(Span::NOWHERE)) {
        Ok(()) if run.last_checked.get().is_none() => Ending::ExpectedNothing,
        Ok(()) => Ending::Passed,
        Err(diagnostic) => Ending::Failed(*diagnostic),
    };
    let (signals, recorded_scans) = (run.signals(script), Some(run.engine.scans().max(1)));
    let scenario = Scenario { seed, retained, recorded_scans, ..Scenario::new(program.clone(), run.events) };
    TestResult { ending, scenario, signals }
}

pub type MayGoOn<'a> = &'a dyn Fn(&Engine) -> Result<(), &'static str>;
type Verdict = Result<(), Box<Diagnostic>>;

struct TestRun<'a> {
    engine: Engine,
    queue: OperatorQueue,
    faults: FaultLog,
    /// What has to hold, or must not, after every scan until the test ends.
    standing: Vec<StandingExpectation<'a>>,
    events: EventLog,
    /// The number behind a bad value is only a stand-in, so it proves nothing to a test that does not know of it.
    takes_bad_values: bool,
    last_checked: Cell<Option<&'a Expectation>>,
    may_go_on: MayGoOn<'a>,
}

#[derive(Clone, Copy)]
struct StandingExpectation<'a> {
    expectation: &'a Expectation,
    should_hold: bool,
    span: Span,
}

impl<'a> TestRun<'a> {
    fn steps(&mut self, steps: &'a [Step]) -> Verdict {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, Step { kind, span }: &'a Step) -> Verdict {
        match kind {
            StepKind::Act(act) => self.action(act, *span).map(|action| self.queue.push(action)),
            StepKind::Press(target, scans) => self.press(target, *scans, *span),
            StepKind::Wait(scans) => (0..*scans).try_for_each(|_| self.scan(Vec::new(), *span)),
            StepKind::Expect(expectation, when) => self.expect(expectation, *when, *span),
            StepKind::If(condition, steps) => {
                self.catch_up(*span)?;
                if self.is_unusable(condition) {
                    return Err(self.bad_value(*span, "this condition rests on a value of bad quality"));
                }
                if condition.is_true(&self.engine) { self.steps(steps) } else { Ok(()) }
            }
            StepKind::AtScan(scan, steps) => {
                if self.engine.scans() > *scan {
                    return Err(
                        Diagnostic::error(Code::BadTestStep, *span, format!("scan {scan} has already run")).into()
                    );
                }
                (self.engine.scans()..*scan).try_for_each(|_| self.scan(Vec::new(), *span))?;
                let acts =
                    steps.iter().filter_map(|step| if let StepKind::Act(act) = &step.kind { Some(act) } else { None });
                let actions = acts.map(|act| self.action(act, *span)).collect::<Result<_, _>>()?;
                self.scan(actions, *span)
            }
        }
    }

    /// A command and an input take the same scans: so many in which the input is turned over, and one after those.
    fn press(&mut self, target: &Target, scans: u64, span: Span) -> Verdict {
        self.catch_up(span)?;
        let is_command = target.access == Access::Command;
        let at_rest = if target.access == Access::Input {
            self.engine.stored(target.nodes[0])
        } else {
            self.engine.sample(target.nodes[0])
        };
        let set = |value: bool| Action::new(ActionKind::Set, target.clone(), Some(Value::boolean(value))).ok();
        let down =
            if is_command { Action::new(ActionKind::Send, target.clone(), None).ok() } else { set(at_rest.bits == 0) };
        if let Some(down) = down {
            self.queue.push(down);
        }
        self.catch_up(span)?;
        (1..scans).try_for_each(|_| self.scan(Vec::new(), span))?;
        self.scan(Vec::from_iter(set(at_rest.bits != 0)), span)
    }

    fn action(&self, act: &Act, span: Span) -> Result<Action, Box<Diagnostic>> {
        if act.value.as_ref().is_some_and(|value| self.is_unusable(value)) {
            return Err(self.bad_value(span, &format!("the value for `{}` is of bad quality", act.target.path)));
        }
        let value = act.value.as_ref().map(|value| value.read(&self.engine).value);
        Ok(Action::new(act.verb, act.target.clone(), value)
            .map_err(|cause| Diagnostic::error(Code::BadAction, span, cause.to_string()))?)
    }

    fn expect(&mut self, expectation: &'a Expectation, when: When<u64>, span: Span) -> Verdict {
        self.catch_up(span)?;
        let watch = StandingExpectation { expectation, should_hold: !matches!(when, When::Never(_)), span };
        match when {
            When::Now => {}
            When::Within(scans) => {
                let deadline = self.engine.scans() + scans;
                while self.engine.scans() < deadline && self.outcome(expectation) != Some(true) {
                    self.scan(Vec::new(), span)?;
                }
                return self.check(watch).map_err(|late| late.hint("the time that `within` allows ran out").into());
            }
            When::Always(None) | When::Never(None) => self.standing.push(watch),
            When::Always(Some(scans)) | When::Never(Some(scans)) => {
                for _ in 0..scans {
                    self.check(watch)?;
                    self.scan(Vec::new(), span)?;
                }
            }
        }
        self.check(watch)
    }

    /// Scans until there is something to look at and every action so far has taken effect.
    fn catch_up(&mut self, span: Span) -> Verdict {
        while self.engine.scans() == 0 || !self.queue.is_empty() {
            self.scan(Vec::new(), span)?;
        }
        Ok(())
    }

    fn scan(&mut self, mut actions: Vec<Action>, span: Span) -> Verdict {
        let scan = self.engine.scans();
        if scan >= limits::TEST_SCANS {
            return Err(Diagnostic::error(
                Code::TooLarge,
                span,
                format!("a test may run at most {} scans", limits::TEST_SCANS),
            )
            .into());
        }
        (self.may_go_on)(&self.engine).map_err(|cause| self.failure(span, cause))?;
        actions.extend(self.queue.next_scan());
        scan_with(&mut self.engine, &actions);
        actions.into_iter().for_each(|action| self.events.push(scan, Event::Action(action)));
        if let Some(watchdog) = self.faults.extend(&self.engine).iter().find(|fault| fault.diagnostic.is_error()) {
            return Err(watchdog.diagnostic.clone().into());
        }
        self.standing.iter().try_for_each(|watch| self.check(*watch))
    }

    fn check(&self, StandingExpectation { expectation, should_hold, span }: StandingExpectation<'a>) -> Verdict {
        self.last_checked.set(Some(expectation));
        match self.outcome(expectation) {
            Some(holds) if holds == should_hold => Ok(()),
            Some(_) => Err(self.failure(span, &describe(expectation, should_hold, &self.engine)).into()),
            None => {
                let cause = format!("this rests on a value of bad quality: {}", both_sides(expectation, &self.engine));
                Err(self.bad_value(span, cause.trim_end_matches(": ")))
            }
        }
    }

    /// Whether it holds, unless that rests on a bad value.
    fn outcome(&self, expectation: &Expectation) -> Option<bool> {
        let is_unknown = match &expectation.check {
            Criterion::Holds(condition) => self.is_unusable(condition),
            Criterion::Near(_) => {
                self.is_unusable(&expectation.subjects[0].1)
                    || expectation.against.as_ref().is_some_and(|(_, wanted)| self.is_unusable(wanted))
            }
        };
        (!is_unknown).then(|| holds(expectation, &self.engine))
    }

    fn signals(&self, script: &Script) -> Vec<SignalPath> {
        /// So that a test of a huge array is not held up by naming all its elements.
        const MOST_NODES: usize = 200;
        let others = script.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Expect(expectation, _) => Some(&**expectation),
            _ => None,
        });
        let expected = self.last_checked.get().into_iter().flat_map(Expectation::sources).take(MOST_NODES);
        let acted_on = self.events.actions_in(..).rev().flat_map(|(_, action)| action.target().nodes.clone());
        let nodes =
            expected.chain(acted_on.take(MOST_NODES)).chain(others.flat_map(Expectation::sources).take(MOST_NODES));
        signals_among(self.engine.program(), nodes)
    }

    fn is_unusable(&self, probe: &Probe) -> bool {
        !self.takes_bad_values && probe.samples(&self.engine).iter().any(|sample| sample.is_bad)
    }

    fn bad_value(&self, span: Span, message: &str) -> Box<Diagnostic> {
        let cause = self.faults.all().first().map(|fault| fault.diagnostic.message.as_str());
        self.failure(span, message)
            .hint(cause.unwrap_or("if it is meant to be bad, say so with `expect IS_BAD(...)`"))
            .into()
    }

    fn failure(&self, span: Span, message: &str) -> Diagnostic {
        let scan = self.engine.scans().saturating_sub(1);
        Diagnostic::error(
            Code::TestFailed,
            span,
            format!("scan {scan} ({}): {message}", self.engine.program().period.times(scan)),
        )
    }
}

/// The first few that can be trended.
pub fn signals_among(program: &Program, nodes: impl Iterator<Item = NodeId>) -> Vec<SignalPath> {
    let mut signals = Vec::new();
    for (path, atom, _) in nodes.filter_map(|node| program.top.site(node).signal()) {
        if signals.len() < MOST_SIGNALS && !signals.contains(&path) && Value::default_of(&atom.ty).as_f64().is_some() {
            signals.push(path);
        }
    }
    signals
}

fn holds(expectation: &Expectation, wires: &dyn NodeValues) -> bool {
    match (&expectation.check, &expectation.against) {
        (Criterion::Holds(condition), _) => condition.is_true(wires),
        (Criterion::Near(tolerance), against) => {
            let actual = expectation.subjects[0].1.read(wires).value.as_f64();
            let wanted = against.as_ref().and_then(|(_, wanted)| wanted.read(wires).value.as_f64());
            actual.zip(wanted).is_some_and(|(actual, wanted)| (actual - wanted).abs() <= *tolerance)
        }
    }
}

fn show(Reading { value, is_bad }: Reading) -> String {
    format!("{value}{}", if is_bad { " (bad)" } else { "" })
}

fn actual_values(expectation: &Expectation, wires: &dyn NodeValues) -> String {
    let actual = expectation.subjects.iter().map(|(name, probe)| format!("`{name}` is {}", show(probe.read(wires))));
    actual.collect::<Vec<_>>().join(", ")
}

/// Both sides of a comparison, since either may be the bad one.
fn both_sides(expectation: &Expectation, wires: &dyn NodeValues) -> String {
    let actual = actual_values(expectation, wires);
    match &expectation.against {
        Some((_, other)) => format!("{actual}, compared with {}", show(other.read(wires))),
        None => actual,
    }
}

fn describe(expectation: &Expectation, should_hold: bool, wires: &dyn NodeValues) -> String {
    let actual = actual_values(expectation, wires);
    let not = if should_hold { "" } else { "never " };
    match (&expectation.against, &expectation.check) {
        (Some((_, wanted)), Criterion::Near(by)) => {
            format!("{actual}, expected {not}{} +- {}", show(wanted.read(wires)), *by as f32)
        }
        (Some((words, wanted)), _) => format!("{actual}, expected {not}{words}{}", show(wanted.read(wires))),
        (None, _) => {
            let (is, wanted) = if should_hold { ("FALSE", "TRUE") } else { ("TRUE", "never TRUE") };
            format!("the condition is {is}, expected {wanted}: {actual}").trim_end_matches(": ").to_owned()
        }
    }
}
