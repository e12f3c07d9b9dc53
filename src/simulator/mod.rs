//! Running a diagram. The panel, a stimulus, a test and a field bus all reach the engine through an [`Action`].

mod action;
mod queue;
pub mod testing;

pub use action::{Action, scan_with};
pub use queue::OperatorQueue;
