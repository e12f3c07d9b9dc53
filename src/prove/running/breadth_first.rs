//! A search of the states that one action after another leads to, the nearest first.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashSet, FxHasher};

use super::moves::{Moves, changes_nothing};
use super::player::{Player, Playing, Position, Progress, Run, Step};
use crate::circuit::NodeId;
use crate::limits;
use crate::model::ActionKind;
use crate::prove::budget::{Budget, Stop};
use crate::prove::cone::Cone;
use crate::prove::problem::Problem;

const MOST_ACTIONS_FOR_A_CONTROL: usize = 6;
const MOST_WAITS: usize = 4;
/// Each takes a look at the whole cone.
const MOST_CONTROLS_TO_SPARE: usize = 16;
const BYTES_FOR_A_VISIT: usize = 40;

pub struct BreadthFirst<'a> {
    playing: Playing<'a>,
    opening: Step,
    steps: Vec<Step>,
    /// What tells two states apart. Readings of the clock are left out, or no state would ever come again.
    registers: Vec<NodeId>,
    seen: FxHashSet<u64>,
    /// For each state but the first: the one that it was reached from, and by which step.
    origins: Vec<(usize, usize)>,
    /// Each state that is still to be left, with its position and the next step to try.
    waiting: VecDeque<(usize, Position, usize)>,
    bytes: usize,
}

impl<'a> BreadthFirst<'a> {
    pub fn new(
        player: &'a Player,
        cone: &Cone,
        problem: &Problem,
        moves: &Moves,
        opening: Option<Step>,
        budget: &Budget,
    ) -> Self {
        let cone = Cone::new(cone.subject, problem, &worth_sparing(cone, problem, budget));
        let actions =
            cone.controls.iter().flat_map(|it| moves.actions(*it).into_iter().take(MOST_ACTIONS_FOR_A_CONTROL));
        // An idle scan lets the next command make an edge.
        let acting = actions.map(|it| Step {
            start: None,
            scans: 1 + u64::from(it.verb() == ActionKind::Send),
            actions: vec![it],
        });
        let waits = [1].iter().chain(moves.waits.iter().filter(|scans| **scans > 3).take(MOST_WAITS));
        let steps = acting.chain(waits.map(|scans| Step { start: None, actions: Vec::new(), scans: *scans })).collect();
        let registers = cone.state().filter(|node| !cone.subject.program.state().is_moment(*node)).collect();
        let opening = opening.unwrap_or(Step { start: Some(0), actions: Vec::new(), scans: 1 });
        let (seen, origins, waiting) = Default::default();
        Self { playing: player.begin(), opening, steps, registers, seen, origins, waiting, bytes: 0 }
    }

    pub fn states(&self) -> usize {
        self.seen.len()
    }

    /// Gives none when it has nowhere left to go. That proves nothing, since it tries only some actions.
    pub fn work(&mut self, budget: &Budget) -> Result<Option<Run>, Stop> {
        if self.seen.is_empty() {
            match self.playing.play(&self.opening)? {
                Progress::GoesOn => self.visit(None),
                Progress::BreaksAssumption => return Ok(None),
                Progress::Arrives(_) => return Ok(Some(Run { steps: vec![self.opening.clone()] })),
            }
        }
        while let Some((state, position, next)) = self.waiting.front_mut() {
            budget.check_now_and_then()?;
            let (state, tried) = (*state, *next);
            let Some(step) = self.steps.get(tried) else {
                self.bytes -= position.bytes();
                self.waiting.pop_front();
                continue;
            };
            self.playing.go_to(position);
            let is_idle = step.actions.iter().any(|action| changes_nothing(action, &self.playing.engine));
            let progress = if is_idle { Progress::BreaksAssumption } else { self.playing.play(step)? };
            *next += 1;
            match progress {
                Progress::GoesOn if self.bytes > limits::PROOF_SEARCH_BYTES => return Err(Stop::TooLarge),
                Progress::GoesOn => self.visit(Some((state, tried))),
                Progress::BreaksAssumption => {}
                Progress::Arrives(_) => return Ok(Some(self.run_through((state, tried)))),
            }
        }
        Ok(None)
    }

    fn visit(&mut self, origin: Option<(usize, usize)>) {
        let mut hasher = FxHasher::default();
        self.registers
            .iter()
            .map(|node| self.playing.engine.stored(*node))
            .for_each(|it| (it.bits, it.is_bad).hash(&mut hasher));
        if self.seen.insert(hasher.finish()) {
            let position = self.playing.position();
            self.bytes += position.bytes() + BYTES_FOR_A_VISIT;
            self.origins.extend(origin);
            self.waiting.push_back((self.origins.len(), position, 0));
        }
    }

    fn run_through(&self, last: (usize, usize)) -> Run {
        let way = std::iter::successors(Some(last), |(state, _)| Some(self.origins[state.checked_sub(1)?]));
        let mut steps: Vec<_> = way.map(|(_, step)| self.steps[step].clone()).chain([self.opening.clone()]).collect();
        steps.reverse();
        Run { steps }
    }
}

/// The controls that alone bring most of the state into the cone, as an undo does with its list of all past moves.
fn worth_sparing(cone: &Cone, problem: &Problem, budget: &Budget) -> Vec<usize> {
    let (mut spared, mut size) = (Vec::new(), cone.state().count());
    for control in cone.controls.iter().take(MOST_CONTROLS_TO_SPARE).take_while(|_| !budget.left().is_zero()) {
        let rest = Cone::new(cone.subject, problem, &[&spared[..], &[*control]].concat());
        if rest.state().count() < size / 2 && rest.controls.len() + spared.len() + 1 == cone.controls.len() {
            size = rest.state().count();
            spared.push(*control);
        }
    }
    spared
}
