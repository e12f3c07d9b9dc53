//! Applying one file's tests to the hand-ins of a class.

mod class;
mod exam;
mod hand_in;
mod plant;
mod sheet;

pub use class::Class;
pub use exam::Exam;
pub use hand_in::HandIn;
pub use sheet::{Marked, sheet};
