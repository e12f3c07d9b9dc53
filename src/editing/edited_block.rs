//! The macro that is being edited, as the text now has it.

use std::sync::Arc;

use super::Refusal;
use crate::drawing::Sheet;
use crate::fbd::syntax::ast::{Block, Statement};
use crate::fbd::{Definition, Pins, Workspace};
use crate::model::Unit;
use crate::source::Span;
use crate::value::Name;

/// The macro in view, as it last compiled.
#[derive(Clone, Debug)]
pub struct View {
    pub unit: Arc<Unit>,
    pub is_top: bool,
}

#[derive(Clone, Copy)]
pub struct EditedBlock<'a> {
    pub workspace: &'a Workspace,
    pub block: &'a Arc<Block>,
    /// The block as it last compiled. It gives types and sizes, and may be older than the text.
    pub unit: &'a Unit,
}

impl<'a> EditedBlock<'a> {
    pub fn text(self, span: Span) -> &'a str {
        self.workspace.sources.text(span)
    }

    /// Whether nothing has been drawn or written in it yet.
    pub fn is_empty(self) -> bool {
        self.block.statements.is_empty() && self.block.text.is_none()
    }

    pub fn sheet(self) -> Sheet {
        let definition = Definition { file: self.block.span.file, block: self.block.clone() };
        Sheet::of_network(&self.workspace.network_of(&definition), self.unit)
    }

    pub(super) fn statement(self, name: &Name) -> Result<&'a Statement, Refusal> {
        self.block
            .statement(name)
            .ok_or_else(|| Refusal::NoSuchStatement { name: name.clone(), block: self.block.name.name.clone() })
    }

    /// None unless the statement is a box.
    pub fn pins(self, statement: &'a Statement) -> Option<Pins<'a>> {
        self.workspace.pins(statement.span.file, statement.call()?)
    }

    pub(super) fn is_taken(self, name: &Name) -> bool {
        self.block.statement(name).is_some() || self.block.parameters.iter().any(|it| it.name().name == *name)
    }

    /// The stem with the first number that is free, in place of any number that it has.
    pub(super) fn numbered_name(self, stem: &str, also_taken: &[Name]) -> Name {
        let stem = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let mut names = (1_usize..).map(|number| Name::new(&format!("{stem}{number}")));
        names.find(|name| !self.is_taken(name) && !also_taken.contains(name)).unwrap_or_else(|| Name::new(stem))
    }

    /// The name itself, if it is free.
    pub(super) fn free_name(self, name: &Name, also_taken: &[Name]) -> Name {
        let is_free = !self.is_taken(name) && !also_taken.contains(name);
        if is_free { name.clone() } else { self.numbered_name(name.as_str(), also_taken) }
    }
}

pub(super) fn capitalised(words: &str) -> String {
    let (first, rest) = words.split_at(words.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// A name as a user typed it. Any letters will do, since backticks can quote them.
pub(super) fn typed_name(text: &str) -> Result<Name, Refusal> {
    match text.trim().trim_matches('`') {
        "" => Err(Refusal::EmptyName),
        name if name.contains(|letter: char| letter == '`' || letter.is_control()) => Err(Refusal::UnquotableName),
        name => Ok(Name::new(name)),
    }
}
