//! Model checking of a circuit, over a SAT solver. Each method works in turns, and keeps what it has learnt between them.

mod bounded;
mod invariants;
mod pdr;
mod unrolling;

pub use bounded::{Bounded, Induction};
pub use invariants::Invariants;
pub use pdr::Pdr;

/// The inputs that are TRUE in each frame of a run, by their gates in order.
pub type Frames = Vec<Vec<usize>>;
