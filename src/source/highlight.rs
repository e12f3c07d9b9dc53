//! What a piece of source text is, for its colour.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Comment,
    Keyword,
    Literal,
    /// The name of a block or a widget.
    Callee,
}
