//! From text to a tree that keeps spans and comments. This layer knows no block and no type.

pub mod ast;
mod diagnostic;
mod lexer;
mod parser;
mod source;

pub use diagnostic::{Diagnostic, Report, Severity};
pub use parser::{FORMAT_VERSION, parse_element, parse_expression, parse_expression_list, parse_file};
pub use source::{FileId, Source, Sources, Span};
