//! Making a run that meets the goal as short and as plain as can be found quickly.

use super::moves::Moves;
use super::player::{Player, Run};
use crate::prove::budget::Stop;
use crate::simulator::Action;

/// It stops at the end of the turn. Whatever it gives has been played.
pub fn shrink(player: &Player, moves: &Moves, run: Run) -> Run {
    let mut shrinker = Shrinker { player, run };
    _ = shrinker.work(moves);
    shrinker.run
}

struct Shrinker<'a> {
    player: &'a Player<'a>,
    run: Run,
}

impl Shrinker<'_> {
    fn work(&mut self, moves: &Moves) -> Result<(), Stop> {
        let size =
            |run: &Run| (run.actions().count() + run.steps.len(), run.steps.iter().map(|step| step.scans).sum::<u64>());
        loop {
            let before = size(&self.run);
            self.drop_actions()?;
            self.drop_steps()?;
            self.shorten_waits()?;
            if size(&self.run) >= before {
                return self.simplify_values(moves);
            }
        }
    }

    /// Keeps a change if the goal is still met.
    fn attempt(&mut self, change: impl FnOnce(&mut Run)) -> Result<bool, Stop> {
        let mut run = self.run.clone();
        change(&mut run);
        run.steps.dedup_by(|later, earlier| {
            let is_only_wait = later.start.is_none() && later.actions.is_empty();
            earlier.scans += if is_only_wait { later.scans } else { 0 };
            is_only_wait
        });
        Ok(self.player.confirm(run)?.map(|shorter| self.run = shorter).is_some())
    }

    /// Tries to drop long stretches of something first, and then shorter ones. Pairs come before single ones, since a
    /// button is pressed and let go.
    fn drop_stretches(
        &mut self,
        count: fn(&Run) -> usize,
        drop: fn(&mut Run, std::ops::Range<usize>),
    ) -> Result<(), Stop> {
        let mut length = count(&self.run).next_power_of_two();
        while length > 0 {
            let mut end = count(&self.run);
            while end > 0 {
                let start = end.saturating_sub(length);
                let is_dropped = self.attempt(|run| drop(run, start..end))?;
                end = if length == 2 && !is_dropped { end - 1 } else { start }.min(count(&self.run));
            }
            length /= 2;
        }
        Ok(())
    }

    fn drop_actions(&mut self) -> Result<(), Stop> {
        let drop = |run: &mut Run, stretch: std::ops::Range<usize>| {
            let mut positions = 0..;
            run.steps
                .iter_mut()
                .for_each(|step| step.actions.retain(|_| positions.next().is_none_or(|it| !stretch.contains(&it))));
        };
        self.drop_stretches(|run| run.actions().count(), drop)
    }

    /// With their time.
    fn drop_steps(&mut self) -> Result<(), Stop> {
        let drop = |run: &mut Run, stretch| {
            let seed = run.steps[0].start;
            run.steps.drain(stretch);
            run.steps[0].start = run.steps[0].start.or(seed);
        };
        self.drop_stretches(|run| run.steps.len() - 1, drop)
    }

    fn shorten_waits(&mut self) -> Result<(), Stop> {
        // Time that is taken from one step may be needed in the last.
        let with_scans = |run: &mut Run, position: usize, scans: u64| {
            let saved = std::mem::replace(&mut run.steps[position].scans, scans) - scans;
            let last = run.steps.len() - 1;
            run.steps[last].scans += saved;
        };
        for position in 0..self.run.steps.len() - 1 {
            let mut too_few = 0;
            while let Some(scans) = self
                .run
                .steps
                .get(position)
                .map(|it| it.scans)
                .filter(|it| *it > too_few + 1 && position + 1 < self.run.steps.len())
            {
                let fewer = if too_few == 0 { 1 } else { too_few.midpoint(scans) };
                if !self.attempt(|run| with_scans(run, position, fewer))? {
                    too_few = fewer;
                }
            }
        }
        Ok(())
    }

    fn simplify_values(&mut self, moves: &Moves) -> Result<(), Stop> {
        self.attempt(|run| run.steps.iter_mut().for_each(|step| step.start = step.start.map(|_| 0)))?;
        let places =
            self.run.steps.iter().enumerate().flat_map(|(step, it)| (0..it.actions.len()).map(move |at| (step, at)));
        for (step, at) in places.collect::<Vec<_>>() {
            let Some(action) = self.run.steps.get(step).and_then(|it| it.actions.get(at)).cloned() else { continue };
            let plainer = action
                .value()
                .into_iter()
                .flat_map(|it| moves.values(&it.ty))
                .take_while(|it| Some(it) != action.value());
            for other in plainer.flat_map(|value| Action::new(action.verb(), action.target().clone(), Some(value))) {
                if self.attempt(|run| run.steps[step].actions[at] = other)? {
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Run {
    fn actions(&self) -> impl Iterator<Item = &Action> {
        self.steps.iter().flat_map(|step| &step.actions)
    }
}
