//! Whether assumptions cut every run short. A proof from such assumptions would say nothing about a long run.

use std::time::Duration;

use super::budget::Budget;
use super::checking::Bounded;
use super::cone::Cone;
use super::encoding::{Encoding, Timers};
use super::problem::{Problem, Subject};

/// So many scans are looked at, as far as the time lasts.
const SCANS: usize = 4096;
const TIME: Duration = Duration::from_secs(1);

/// A scan by which every run has broken one of the problem's assumptions, if one is found.
pub fn broken_by(subject: &Subject, problem: &Problem, budget: &Budget) -> Option<usize> {
    let goal = problem.assumptions.first()?.clone();
    let alone = Problem { goal, wanted: true, after: None, assumptions: problem.assumptions.clone() };
    let cone = Cone::new(subject, &alone, &[]);
    budget.start_turn(TIME);
    let encoding = Encoding::new(&cone, &Timers::of(&cone), &alone, budget).ok()?;
    Bounded::new(&encoding.system, budget).constraint_broken_by(SCANS).ok()?
}
