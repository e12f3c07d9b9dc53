//! A body in Structured Text or IL as its author wrote it, and the wires that show what each statement does.

use std::ops::Range;

use super::Term;
use crate::source::{Highlight, Span};

#[derive(Debug)]
pub struct Listing {
    pub text: String,
    /// Where the text begins in its file.
    pub start: Span,
    /// Where each of its lines does, since it may have been put together from several places there.
    pub line_starts: Vec<u32>,
    /// In order. Every range here is one of `text`.
    pub highlights: Vec<(Range<usize>, Highlight)>,
    /// In order. The head of an IF, a branch or a loop counts as one, apart from those inside.
    pub statements: Vec<ListedStatement>,
}

#[derive(Debug)]
pub struct ListedStatement {
    pub range: Range<usize>,
    /// The nodes that it makes have this span.
    pub span: Span,
    /// One for each time that it was lowered, as an action is for each call.
    pub passes: Vec<Pass>,
}

#[derive(Debug)]
pub struct Pass {
    /// The position of the innermost loop around it.
    pub in_loop: Option<usize>,
    /// Whether the statement ran, in a pass of that loop.
    pub ran: Term,
    pub names: Vec<ListedName>,
}

#[derive(Debug)]
pub struct ListedName {
    pub range: Range<usize>,
    /// What is read or written there, or the box that is called.
    pub term: Term,
    pub is_call: bool,
}

impl Listing {
    pub fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let passes = self.statements.iter_mut().flat_map(|statement| &mut statement.passes);
        passes.flat_map(|Pass { ran, names, .. }| names.iter_mut().map(|name| &mut name.term).chain([ran]))
    }
}
