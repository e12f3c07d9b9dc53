//! Giving each method its turn, with ever longer turns, until one has the answer.

use std::time::Duration;

use super::assumptions;
use super::budget::{Budget, Stop};
use super::checking::{Bounded, Frames, Induction, Invariants, Pdr};
use super::cone::Cone;
use super::encoding::{Encoding, NotEncoded, Timers};
use super::problem::{Problem, Subject};
use super::running::{BreadthFirst, Moves, Player, RandomRuns, Run, shrink};
use crate::simulator::Scenario;

const FIRST_TURN: Duration = Duration::from_millis(4);
const LONGEST_TURN: Duration = Duration::from_secs(2);
const TIME_TO_SHRINK: Duration = Duration::from_secs(1);
/// A cautious guess at the engine's speed.
const OPERATIONS_IN_A_SECOND: f64 = 1e9;

pub enum Answer {
    /// No run meets the goal.
    Impossible,
    Found(Box<Witness>),
    /// How far it looked.
    Unknown(String),
    /// Every run has broken an assumption by this scan.
    AssumptionsBreak(usize),
}

/// A run that meets the goal in its last scan. It has been played on the engine.
pub struct Witness {
    pub story: String,
    /// From its last start on.
    pub scenario: Scenario,
}

pub fn solve(subject: &Subject, problem: &Problem, budget: &Budget) -> Answer {
    if budget.left().is_zero() {
        return Answer::Unknown("there was no time left to look".to_owned());
    }
    let cone = Cone::new(subject, problem, &[]);
    let (timers, player, moves) =
        (Timers::of(&cone), Player::new(subject, problem, budget), Moves::new(&cone, problem));
    budget.start_turn(budget.left() / 3);
    let encoding = Encoding::new(&cone, &timers, problem, budget);
    let skipping = encoding.is_ok().then(|| Encoding::with_skips(&cone, &timers, problem, budget)).flatten();
    let mut portfolio = Portfolio {
        random: RandomRuns::new(&player, &cone, &moves),
        symbolic: encoding.as_ref().ok().map(|encoding| Symbolic::new(encoding, budget)),
        skipping: skipping.as_ref().map(|encoding| (encoding, Bounded::new(&encoding.system, budget))),
        breadth_first: None,
        player: &player,
        budget,
        is_impossible: false,
        has_opening: !player.has_assumptions(),
        depth: 0,
        states: 0,
    };

    let mut turn = FIRST_TURN;
    while !budget.left().is_zero() {
        if turn == FIRST_TURN * 4 {
            portfolio.breadth_first =
                Some(BreadthFirst::new(&player, &cone, problem, &moves, portfolio.random.opening.clone(), budget));
        }
        match portfolio.round(turn) {
            Some(Ending::Found(run)) => {
                budget.start_extra_turn(TIME_TO_SHRINK);
                let run = shrink(&player, &moves, run);
                budget.start_extra_turn(Duration::from_secs(60));
                let Ok(scenario) = player.scenario(&run) else { break };
                return Answer::Found(Box::new(Witness { story: run.story(&subject.program), scenario }));
            }
            Some(Ending::AssumptionsBreakAtOnce) => return Answer::AssumptionsBreak(0),
            None if portfolio.is_impossible && player.has_met_assumptions() => {
                return assumptions::broken_by(subject, problem, budget)
                    .map_or(Answer::Impossible, Answer::AssumptionsBreak);
            }
            None => turn = (2 * turn).min(LONGEST_TURN),
        }
    }
    Answer::Unknown(portfolio.how_far(&encoding))
}

/// The problem for another model checker, in the AIGER format.
pub fn aiger(subject: &Subject, problem: &Problem, budget: &Budget) -> Result<Vec<u8>, NotEncoded> {
    let cone = Cone::new(subject, problem, &[]);
    Ok(Encoding::new(&cone, &Timers::of(&cone), problem, budget)?.system.into_aiger())
}

enum Ending {
    Found(Run),
    AssumptionsBreakAtOnce,
}

/// A method that can do no more is dropped.
struct Portfolio<'a> {
    player: &'a Player<'a>,
    budget: &'a Budget<'a>,
    random: RandomRuns<'a>,
    breadth_first: Option<BreadthFirst<'a>>,
    symbolic: Option<Symbolic<'a>>,
    skipping: Option<(&'a Encoding, Bounded<'a>)>,
    is_impossible: bool,
    /// Whether the solver has been asked for a first scan that keeps the assumptions.
    has_opening: bool,
    depth: usize,
    states: usize,
}

/// The methods that can prove something.
struct Symbolic<'a> {
    encoding: &'a Encoding,
    bounded: Option<Bounded<'a>>,
    invariants: Option<Invariants<'a>>,
    induction: Option<Induction<'a>>,
    pdr: Option<Pdr<'a>>,
}

impl<'a> Symbolic<'a> {
    fn new(encoding: &'a Encoding, budget: &'a Budget) -> Self {
        let system = &encoding.system;
        Self {
            encoding,
            bounded: Some(Bounded::new(system, budget)),
            invariants: Some(Invariants::new(system, &encoding.atoms, budget)),
            induction: Some(Induction::new(system, Vec::new(), budget)),
            pdr: Some(Pdr::new(system, Vec::new(), budget)),
        }
    }
}

/// Gives a method one turn.
fn take_turn<M, T>(
    method: &mut Option<M>,
    budget: &Budget,
    turn: Duration,
    work: impl FnOnce(&mut M) -> Result<T, Stop>,
) -> Option<T> {
    budget.start_turn(turn);
    let outcome = work(method.as_mut()?);
    if !matches!(outcome, Err(Stop::TurnIsOver)) {
        *method = None;
    }
    outcome.ok()
}

impl<'a> Portfolio<'a> {
    fn round(&mut self, turn: Duration) -> Option<Ending> {
        if !self.has_opening && self.find_opening(turn) == Some(false) {
            return Some(Ending::AssumptionsBreakAtOnce);
        }
        let mut run = self.check_symbolically(turn).and_then(|(encoding, frames)| self.confirm(encoding, &frames));
        if self.is_impossible && self.player.has_met_assumptions() {
            return None;
        }
        if run.is_none() {
            let found = take_turn(&mut self.skipping, self.budget, turn, |(encoding, it)| Ok((*encoding, it.work()?)));
            run = found.and_then(|(encoding, frames)| self.confirm(encoding, &frames));
        }
        // With no proof in sight, the searches may as well have the time.
        let turn = if self.symbolic.is_some() { turn } else { 2 * turn };
        let search = |it: &mut BreadthFirst| {
            let outcome = it.work(self.budget);
            self.states = it.states();
            outcome
        };
        let run = run.or_else(|| take_turn(&mut self.breadth_first, self.budget, 2 * turn, search)?);
        self.budget.start_turn(turn);
        let effort = (turn.as_secs_f64() * OPERATIONS_IN_A_SECOND) as u64;
        run.or_else(|| self.random.work(effort, self.budget).ok()).map(Ending::Found)
    }

    /// Says whether a first scan can keep the assumptions, if that is known by now.
    fn find_opening(&mut self, turn: Duration) -> Option<bool> {
        let symbolic = self.symbolic.as_mut()?;
        self.budget.start_turn(turn);
        let frames = symbolic.bounded.as_mut()?.first_frame().ok()?;
        self.has_opening = true;
        let Some(frames) = frames else { return Some(false) };
        let step = symbolic.encoding.run(self.player.subject, &frames).steps.remove(0);
        let had_met = self.player.has_met_assumptions();
        _ = self.player.begin().play(&step);
        self.random.opening = (had_met || self.player.has_met_assumptions()).then_some(step);
        Some(true)
    }

    /// Gives a bad run of the circuit. After one, there is nothing left for these methods to prove.
    fn check_symbolically(&mut self, turn: Duration) -> Option<(&'a Encoding, Frames)> {
        let (budget, symbolic) = (self.budget, self.symbolic.as_mut().filter(|_| self.has_opening)?);
        let (encoding, depth) = (symbolic.encoding, &mut self.depth);
        let mut frames = take_turn(&mut symbolic.bounded, budget, turn, |bounded| {
            let outcome = bounded.work();
            *depth = bounded.depth;
            outcome
        });
        if frames.is_none()
            && let Some(invariants) = take_turn(&mut symbolic.invariants, budget, turn, Invariants::work)
        {
            symbolic.induction = Some(Induction::new(&encoding.system, invariants.clone(), budget));
            symbolic.pdr = Some(Pdr::new(&encoding.system, invariants, budget));
        }
        self.is_impossible =
            frames.is_none() && take_turn(&mut symbolic.induction, budget, turn, |it| it.work(*depth)).is_some();
        if frames.is_none() && !self.is_impossible {
            let outcome = take_turn(&mut symbolic.pdr, budget, turn, Pdr::work);
            self.is_impossible = matches!(outcome, Some(None));
            frames = outcome.flatten();
        }
        if frames.is_some() || self.is_impossible {
            (self.symbolic, self.skipping) = (None, self.skipping.take().filter(|_| !self.is_impossible));
        }
        frames.map(|frames| (encoding, frames))
    }

    fn confirm(&self, encoding: &Encoding, frames: &Frames) -> Option<Run> {
        self.budget.start_turn(self.budget.left());
        self.player.confirm(encoding.run(self.player.subject, frames)).ok()?
    }

    fn how_far(&self, encoding: &Result<Encoding, NotEncoded>) -> String {
        if !self.player.has_met_assumptions() {
            return "no run was found that keeps the assumptions".to_owned();
        }
        let obstacle = match encoding {
            Err(cause) => format!("; there is no proof because {cause}"),
            Ok(_) if self.symbolic.is_some() => String::new(),
            Ok(it) if it.has_unfinished_loop => "; a proof would have to show that its loops end".to_owned(),
            Ok(it) if it.has_open_results => "; a proof would rest on arithmetic with reals or strings".to_owned(),
            Ok(_) => String::new(),
        };
        let exhaustive = (self.depth > 1).then(|| format!("all runs of up to {} scans", self.depth));
        let nearest = (self.states > 1).then(|| format!("the {} nearest states", self.states));
        match [exhaustive, nearest].into_iter().flatten().collect::<Vec<_>>().join(", ") {
            searched if searched.is_empty() => format!("it tried only random runs{obstacle}"),
            searched => format!("it tried {searched} and random runs{obstacle}"),
        }
    }
}
