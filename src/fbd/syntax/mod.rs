//! From text to a tree that keeps spans and comments. This layer knows no block and no type.

pub mod ast;
mod format;
mod highlight;
mod lexer;
mod mentions;
mod parser;

pub use format::{INDENT, format, with_line_ends_of};
pub use highlight::{Grammar, highlights};
pub use mentions::{Holder, Mention};
pub use parser::{FORMAT_VERSION, parse_element, parse_expression, parse_expression_list, parse_file};
