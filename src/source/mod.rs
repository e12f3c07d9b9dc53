//! Source files, places in them, and messages about them. This layer knows no language.

mod code;
mod diagnostic;
mod errors;
mod file;
mod highlight;
mod language;
mod signal_path;
mod span;

pub use code::Code;
pub use diagnostic::{Diagnostic, DiagnosticResult, Report, printable, printable_lines};
pub use errors::{CompileError, CompileResult, Diagnostics, declared_twice, fail, fail_with_hint};
pub use file::{Source, Sources};
pub use highlight::Highlight;
pub use language::{Dialect, Language};
pub use signal_path::SignalPath;
pub use span::{FileId, Span};
