//! What can be said of a chart without running it.

mod check;
mod print;

pub use check::{errors, warnings};
pub use print::{print_action, print_step, print_transition};
