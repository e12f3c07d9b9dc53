//! Runs on the engine itself: looking for one that meets the goal, confirming it, shortening it and telling it.

mod breadth_first;
mod moves;
mod player;
mod random;
mod shrinking;
mod story;

pub use breadth_first::BreadthFirst;
pub use moves::Moves;
pub use player::{Player, Run, Step};
pub use random::RandomRuns;
pub use shrinking::shrink;
