//! Looking at all runs of one length after another, and induction over that length.

use super::Frames;
use super::unrolling::Unrolling;
use crate::prove::budget::{Budget, Stop};
use crate::prove::logic::{Lit, System};

pub struct Bounded<'a> {
    system: &'a System,
    unrolling: Unrolling<'a>,
    /// No run of so many frames, or fewer, is bad.
    pub depth: usize,
}

impl<'a> Bounded<'a> {
    pub fn new(system: &'a System, budget: &'a Budget) -> Self {
        Self { system, unrolling: Unrolling::new(&system.aig, true, budget), depth: 0 }
    }

    /// A first frame that keeps the constraint, if there is one. Ask before anything else.
    pub fn first_frame(&mut self) -> Result<Option<Frames>, Stop> {
        self.unrolling.require(0, &[self.system.constraint]);
        Ok(self.unrolling.solve(&[])?.then(|| vec![self.unrolling.true_inputs(0)]))
    }

    /// A frame by which every run has broken the constraint, among the first `frames`.
    pub fn constraint_broken_by(mut self, frames: usize) -> Result<Option<usize>, Stop> {
        for frame in 0..frames {
            self.unrolling.require(frame, &[self.system.constraint]);
            // Each question costs as much as all the frames so far, so they get rarer.
            if (frame + 1).is_power_of_two() && !self.unrolling.solve(&[])? {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }

    /// Gives a shortest bad run.
    pub fn work(&mut self) -> Result<Frames, Stop> {
        loop {
            self.unrolling.require(self.depth, &[self.system.constraint]);
            let bad = self.unrolling.literal(self.depth, self.system.bad);
            if self.unrolling.solve(&[bad])? {
                return Ok((0..=self.depth).map(|frame| self.unrolling.true_inputs(frame)).collect());
            }
            self.unrolling.add([!bad]);
            self.depth += 1;
        }
    }
}

/// Shows that so many good frames in a row, from any state, are followed by another.
pub struct Induction<'a> {
    system: &'a System,
    unrolling: Unrolling<'a>,
    /// Clauses that hold in every frame of every run.
    invariants: Vec<[Lit; 2]>,
    length: usize,
}

impl<'a> Induction<'a> {
    pub fn new(system: &'a System, invariants: Vec<[Lit; 2]>, budget: &'a Budget) -> Self {
        let mut induction =
            Self { system, unrolling: Unrolling::new(&system.aig, false, budget), invariants, length: 0 };
        induction.constrain_last_frame();
        induction
    }

    fn constrain_last_frame(&mut self) {
        self.unrolling.require(self.length, &[self.system.constraint]);
        self.invariants.iter().for_each(|clause| self.unrolling.require(self.length, clause));
    }

    /// It ends only with a proof. `depth` is that of [`Bounded`], which supplies the base of the induction.
    pub fn work(&mut self, depth: usize) -> Result<(), Stop> {
        while self.length <= depth {
            let bad = self.unrolling.literal(self.length, self.system.bad);
            if !self.unrolling.solve(&[bad])? {
                return Ok(());
            }
            self.unrolling.add([!bad]);
            self.length += 1;
            self.constrain_last_frame();
        }
        Err(Stop::TurnIsOver)
    }
}
