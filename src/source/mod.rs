//! Source files, places in them, and messages about them. This layer knows no language.

mod diagnostic;
mod fault;
mod file;
mod span;

pub use diagnostic::{Diagnostic, Report, Understood, printable, printable_lines};
pub use fault::{Fault, Faults, Outcome, declared_twice, fail, fail_with_hint};
pub use file::{Source, Sources};
pub use span::{FileId, Span};
