//! From an element of the source, such as a contact, to the wires that show what it does.

use super::{Network, Term};
use crate::source::Span;
use crate::value::Name;

#[derive(Debug)]
pub struct MappedElement {
    /// Where and what it is, in its author's words: "rung 3: the contact `Stop`".
    pub title: String,
    pub span: Span,
    /// The node that its value goes into.
    pub node: usize,
    /// What it passes on or writes.
    pub value: Term,
    /// Whether it ran, for a contact whether power reached it, or none if that is always so.
    pub ran: Option<Term>,
}

/// A place where the source reads or writes a variable. Each write makes a node, so one variable may have several.
#[derive(Debug)]
pub struct VariableUse {
    pub variable: Name,
    pub is_write: bool,
    /// What is read, or the node that holds what is written.
    pub value: Term,
    /// As that of a [`MappedElement`]. There is none where a task only hands the variable to a program.
    pub title: Option<String>,
    pub span: Span,
    /// The node that the value goes into.
    pub node: Option<usize>,
}

impl Network {
    pub fn elements_of(&self, node: &Name) -> impl Iterator<Item = &MappedElement> {
        self.source_map.iter().filter(move |element| self.nodes[element.node].name == *node)
    }
}
