//! What a network has only if its body is a sequence of statements.

use super::Term;
use crate::source::Span;
use crate::value::{Bounds, Name};

/// Nodes that are worked out again and again in one scan. Each of them says that it is [in](super::NetworkNode) here.
#[derive(Debug)]
pub struct Loop {
    pub span: Span,
    /// The position of the loop around it, which is an earlier one.
    pub outer: Option<usize>,
    /// Whether there is a first pass, and at the end of each whether there is another.
    pub starts: Term,
    pub goes_on: Term,
    /// The wires that read their own term in the first pass only. After that they read what this term was in the pass
    /// before. Nothing else in the loop may be read from outside it.
    pub carried: Vec<(usize, Term)>,
}

/// An index that is reported if it is out of range.
#[derive(Debug)]
pub struct IndexCheck {
    pub span: Span,
    pub in_loop: Option<usize>,
    pub array: Name,
    pub bounds: Bounds,
    pub index: Term,
    pub is_reached: Term,
}

/// What a node shows while the body that it is in has its EN off.
#[derive(Debug, Default)]
pub enum WhileDisabled {
    /// Its last value.
    #[default]
    Held,
    /// Whatever it comes to, since it is only a step on the way and has no state.
    Computed,
    Reads(Term),
}
