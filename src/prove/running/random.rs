//! Random runs. Each works only some of the controls, at a pace of its own, so that counters and timers get far.

use super::moves::{Moves, changes_nothing};
use super::player::{Player, Playing, Progress, Run, Step};
use crate::prove::budget::{Budget, Stop};
use crate::prove::cone::Cone;
use crate::simulator::Action;

const MOST_STEPS_LOG: u32 = 14;

pub struct RandomRuns<'a> {
    player: &'a Player<'a>,
    cone: &'a Cone<'a>,
    waits: &'a [u64],
    /// For each control of the cone.
    actions: Vec<Vec<Action>>,
    /// A first step that keeps the assumptions.
    pub opening: Option<Step>,
    dice: fastrand::Rng,
}

impl<'a> RandomRuns<'a> {
    pub fn new(player: &'a Player, cone: &'a Cone, moves: &'a Moves) -> Self {
        let actions = cone.controls.iter().map(|control| moves.actions(*control)).filter(|it| !it.is_empty()).collect();
        Self { player, cone, waits: &moves.waits, actions, opening: None, dice: fastrand::Rng::with_seed(0) }
    }

    /// No one run takes more than `effort` operations.
    pub fn work(&mut self, effort: u64, budget: &Budget) -> Result<Run, Stop> {
        loop {
            budget.check()?;
            if let Some(run) = self.try_one(effort)? {
                return Ok(run);
            }
        }
    }

    fn try_one(&mut self, effort: u64) -> Result<Option<Run>, Stop> {
        let mut active: Vec<_> = (0..self.actions.len()).collect();
        self.dice.shuffle(&mut active);
        active.truncate(1 << self.dice.u32(..=self.actions.len().next_power_of_two().ilog2()));
        let (mut playing, mut steps) = (self.player.begin(), Vec::new());
        let (mut scans_left, patience) =
            (effort / playing.scan_cost() as u64, [0, 0, 10, 40, 90][self.dice.usize(..5)]);

        for _ in 0..1 << self.dice.u32(1..=MOST_STEPS_LOG) {
            let is_start = steps.is_empty() || (self.cone.has_retained && self.dice.u8(..16) == 0);
            let mut actions = self.opening.iter().filter(|_| is_start).flat_map(|step| step.actions.clone()).collect();
            // Some runs first set every control, since the few that they go on with may need the others.
            let all = 0..if is_start && self.dice.bool() { self.actions.len().min(64) } else { 0 };
            let count = if active.is_empty() { 0 } else { [0, 1, 1, 1, 1, 1, 2, 3][self.dice.usize(..8)] };
            let chosen: Vec<_> = all.chain((0..count).map(|_| active[self.dice.usize(..active.len())])).collect();
            chosen.into_iter().for_each(|control| self.act(control, &playing, &mut actions));
            let seed = if self.cone.reads_seed { self.dice.u64(..) >> self.dice.u32(..64) } else { 0 };
            let step = Step { start: is_start.then_some(seed), actions, scans: self.wait(patience, scans_left) };

            let Some(left) = scans_left.checked_sub(step.scans) else { break };
            scans_left = left;
            let before = (self.player.has_assumptions() && !is_start).then(|| playing.position());
            match (playing.play(&step)?, before) {
                (Progress::GoesOn, _) => steps.push(step),
                (Progress::BreaksAssumption, Some(before)) => playing.go_to(&before),
                (Progress::BreaksAssumption, None) => break,
                (Progress::Arrives(scans), _) => {
                    steps.push(Step { scans, ..step });
                    return Ok(Some(Run { steps }));
                }
            }
        }
        Ok(None)
    }

    fn act(&mut self, control: usize, playing: &Playing, actions: &mut Vec<Action>) {
        let choices = &self.actions[control];
        let from = self.dice.usize(..choices.len());
        let action = choices[from..].iter().chain(choices).find(|action| !changes_nothing(action, &playing.engine));
        actions.retain(|earlier| earlier.target() != choices[0].target());
        actions.extend(action.cloned());
    }

    /// `patience` is the chance of a long wait, in percent.
    fn wait(&mut self, patience: u8, most: u64) -> u64 {
        let affordable = &self.waits[..self.waits.partition_point(|scans| *scans <= most)];
        match self.dice.choice(affordable) {
            _ if self.dice.u8(..100) >= patience => [1, 1, 2, 2, 3][self.dice.usize(..5)],
            Some(scans) if self.dice.u8(..4) > 0 => scans - self.dice.u64(..4).min(scans - 1),
            _ => 1 << self.dice.u32(..=most.max(1).ilog2()),
        }
    }
}
