//! Playing a run on the engine, with an eye on the assumptions and the goal.

use std::cell::Cell;

use crate::compile::Engine;
use crate::engine::Snapshot;
use crate::limits;
use crate::prove::budget::{Budget, Stop};
use crate::prove::problem::{Problem, Subject};
use crate::simulator::{Action, Event, EventLog, Retained, Scenario, scan_with};

/// About how many operations pass between two looks at the clock.
const WORK_BETWEEN_CHECKS: usize = 1_000_000;

#[derive(Clone, Debug)]
pub struct Run {
    /// The first is a start.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// The seed, if the diagram is started here. After the first start it has its retained values.
    pub start: Option<u64>,
    /// For the first of the scans.
    pub actions: Vec<Action>,
    pub scans: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    GoesOn,
    BreaksAssumption,
    /// The goal is met in this many scans of the step.
    Arrives(u64),
}

pub struct Player<'a> {
    pub subject: &'a Subject,
    problem: &'a Problem,
    budget: &'a Budget<'a>,
    has_met_assumptions: Cell<bool>,
}

/// A run that is under way.
pub struct Playing<'a> {
    player: &'a Player<'a>,
    pub engine: Engine,
    retained: Retained,
    /// Whether the problem's `after` held in the last scan.
    is_ready: bool,
    work: usize,
}

/// A point to go back to, within one start.
pub struct Position(Snapshot, bool);

impl<'a> Player<'a> {
    pub fn new(subject: &'a Subject, problem: &'a Problem, budget: &'a Budget) -> Self {
        Self { subject, problem, budget, has_met_assumptions: Cell::new(false) }
    }

    /// Whether any scan that it has played has kept the assumptions.
    pub fn has_met_assumptions(&self) -> bool {
        self.has_met_assumptions.get() || self.problem.assumptions.is_empty()
    }

    pub fn has_assumptions(&self) -> bool {
        !self.problem.assumptions.is_empty()
    }

    pub fn begin(&self) -> Playing<'_> {
        Playing {
            player: self,
            engine: self.subject.engine(0),
            retained: Retained::default(),
            is_ready: false,
            work: 0,
        }
    }

    /// As much of the run as it takes to meet the goal, if it does.
    pub fn confirm(&self, mut run: Run) -> Result<Option<Run>, Stop> {
        self.budget.check()?;
        let mut playing = self.begin();
        for position in 0..run.steps.len() {
            match playing.play(&run.steps[position])? {
                Progress::GoesOn => {}
                Progress::BreaksAssumption => break,
                Progress::Arrives(scans) => {
                    run.steps.truncate(position + 1);
                    run.steps[position].scans = scans;
                    return Ok(Some(run));
                }
            }
        }
        Ok(None)
    }

    /// The run from its last start on.
    pub fn scenario(&self, run: &Run) -> Result<Scenario, Stop> {
        let (mut playing, last_start) =
            (self.begin(), run.steps.iter().rposition(|step| step.start.is_some()).unwrap_or(0));
        for step in &run.steps[..last_start] {
            playing.play(step)?;
        }
        playing.start(run.steps[last_start].start.unwrap_or(0));
        let (mut events, mut scans) = (EventLog::default(), 0);
        for step in &run.steps[last_start..] {
            step.actions.iter().for_each(|action| events.push(scans, Event::Action(action.clone())));
            scans += step.scans;
        }
        let (seed, retained) = (playing.engine.seed(), playing.retained);
        Ok(Scenario { program: self.subject.program.clone(), seed, retained, events, recorded_scans: Some(scans) })
    }
}

impl Playing<'_> {
    fn start(&mut self, seed: u64) {
        if self.engine.scans() > 0 {
            self.retained = Retained::of(&self.engine);
        }
        (self.engine, self.is_ready) = (self.player.subject.engine(seed), false);
        self.retained.restore(&mut self.engine);
    }

    pub fn play(&mut self, step: &Step) -> Result<Progress, Stop> {
        if let Some(seed) = step.start {
            self.start(seed);
        }
        let Problem { goal, wanted, after, assumptions } = self.player.problem;
        for scan in 1..=step.scans {
            scan_with(&mut self.engine, if scan == 1 { &step.actions[..] } else { &[] });
            if !assumptions.iter().all(|it| it.is_true(&self.engine)) || self.engine.scans() > limits::TEST_SCANS {
                return Ok(Progress::BreaksAssumption);
            }
            self.player.has_met_assumptions.set(true);
            if goal.is_true(&self.engine) == *wanted && (self.is_ready || after.is_none()) {
                return Ok(Progress::Arrives(scan));
            }
            self.is_ready = after.as_ref().is_some_and(|after| after.is_true(&self.engine));
            self.work += self.scan_cost();
            if self.work > WORK_BETWEEN_CHECKS {
                self.work = 0;
                self.player.budget.check()?;
            }
        }
        Ok(Progress::GoesOn)
    }

    /// In operations, with those of looking at the conditions.
    pub fn scan_cost(&self) -> usize {
        self.engine.cost() + 200
    }

    pub fn position(&self) -> Position {
        Position(self.engine.snapshot(), self.is_ready)
    }

    pub fn go_to(&mut self, Position(snapshot, is_ready): &Position) {
        self.engine.restore(snapshot);
        self.is_ready = *is_ready;
    }
}

impl Position {
    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
