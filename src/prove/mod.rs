//! Whether any run of a diagram meets a goal.
//!
//! `cone` cuts out what the goal depends on. `running` looks for a run on the engine itself. `encoding` turns the cone into
//! the bits of `logic`, in which `checking` looks for a run or a proof that there is none. `portfolio` gives each its turn.

mod assumptions;
mod budget;
mod checking;
mod cone;
mod encoding;
mod logic;
mod portfolio;
mod problem;
mod running;
mod standard_checks;
#[cfg(test)]
mod tests;
mod verdict;

pub use budget::Budget;
pub use encoding::NotEncoded;
pub use portfolio::aiger;
pub use problem::{Problem, Subject};
pub use standard_checks::check_all;
pub use verdict::{Standing, Verdict, test_result};
