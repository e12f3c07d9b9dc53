//! How long the work may go on.

use std::cell::Cell;
use std::time::Duration;

/// Reading the clock may take longer than the work between two questions.
const QUESTIONS_BETWEEN_READINGS: u32 = 32;

pub struct Budget<'a> {
    clock: &'a dyn Fn() -> Duration,
    is_wanted: &'a dyn Fn() -> bool,
    end: Cell<Duration>,
    end_of_turn: Cell<Duration>,
    questions: Cell<u32>,
}

/// Why a method stopped with no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It can go on in its next turn.
    TurnIsOver,
    /// It would take more memory than it may.
    TooLarge,
}

impl<'a> Budget<'a> {
    pub fn new(time: Duration, clock: &'a dyn Fn() -> Duration, is_wanted: &'a dyn Fn() -> bool) -> Self {
        let end = Cell::new(clock().saturating_add(time));
        Self { clock, is_wanted, end_of_turn: end.clone(), end, questions: Cell::new(0) }
    }

    /// An equal share of the time that is left, for one of so many questions.
    pub fn share(&self, questions: usize) -> Self {
        Self::new(self.left() / questions.max(1) as u32, self.clock, self.is_wanted)
    }

    pub fn left(&self) -> Duration {
        if (self.is_wanted)() { self.end.get().saturating_sub((self.clock)()) } else { Duration::ZERO }
    }

    pub(super) fn start_turn(&self, length: Duration) {
        self.end_of_turn.set(((self.clock)().saturating_add(length)).min(self.end.get()));
        self.questions.set(0);
    }

    /// A last turn, which may pass the end: an answer that has been found is worth finishing.
    pub(super) fn start_extra_turn(&self, length: Duration) {
        self.end.set(self.end.get().max((self.clock)() + length));
        self.start_turn(length);
    }

    pub(super) fn check(&self) -> Result<(), Stop> {
        if (self.clock)() < self.end_of_turn.get() && (self.is_wanted)() { Ok(()) } else { Err(Stop::TurnIsOver) }
    }

    /// The same for an inner loop.
    pub(super) fn check_now_and_then(&self) -> Result<(), Stop> {
        if self.questions.get() == 0 {
            self.check()?;
        }
        self.questions.set((self.questions.get() + 1) % QUESTIONS_BETWEEN_READINGS);
        Ok(())
    }
}
