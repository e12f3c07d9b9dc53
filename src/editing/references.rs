//! Finding every use of a macro and of what is in it, in all files of the diagram.

use std::sync::Arc;

use super::EditedBlock;
use crate::fbd::syntax::Mention;
use crate::fbd::syntax::ast::{Block, Call, Ident, Statement, Step, Test};
use crate::fbd::{Callee, Workspace};
use crate::source::{FileId, Span};

/// A path that reaches one of the edited block's statements, or that ends at one of its instances.
pub struct Reference<'a> {
    pub mention: Mention<'a>,
    /// The statement's name in the path. None if the path reads an instance's only output.
    pub ident: Option<&'a Ident>,
    /// The path up to that name, or up to where it would be.
    pub prefix: Span,
}

impl<'a> EditedBlock<'a> {
    fn all_blocks(self) -> impl Iterator<Item = &'a Arc<Block>> {
        self.workspace.sources.iter().flat_map(|(file, _)| &self.workspace.tree(file).blocks)
    }

    /// Each box of this macro, and the block that holds it.
    pub(super) fn calls(self) -> impl Iterator<Item = (&'a Block, &'a Statement, &'a Call)> {
        let statements = self.all_blocks().flat_map(|block| block.statements.iter().map(move |it| (&**block, it)));
        let boxes = statements.filter(move |(_, it)| macro_of(self.workspace, it).is_some_and(|block| self.is(block)));
        boxes.filter_map(|(block, statement)| Some((block, statement, statement.call()?)))
    }

    pub(super) fn references(self) -> Vec<Reference<'a>> {
        let main = self.workspace.tree(FileId::MAIN);
        let top = main.diagram().or(main.blocks.first());
        let in_file_tests = top.into_iter().map(|top| (top, main.tests.iter().flat_map(Test::mentions).collect()));
        let mentions = self.all_blocks().map(|block| (block, block.mentions())).chain(in_file_tests);
        mentions.flat_map(|(block, all)| all.into_iter().filter_map(move |it| self.follow(block, it))).collect()
    }

    fn is(self, block: &Block) -> bool {
        block.span == self.block.span
    }

    fn follow(self, mut block: &'a Block, mention: Mention<'a>) -> Option<Reference<'a>> {
        let (mut ident, mut steps) = (&mention.read.root, &mention.read.steps[..]);
        while !self.is(block) {
            let statement = block.statement(&ident.name)?;
            block = macro_of(self.workspace, statement)?;
            steps = &steps[statement.repeats.len().min(steps.len())..];
            match steps {
                [Step::Field(field), rest @ ..] if block.statement(&field.name).is_some() => {
                    (ident, steps) = (field, rest)
                }
                [] if self.is(block) => return Some(Reference { mention, ident: None, prefix: mention.read.span }),
                _ => return None,
            }
        }
        block.statement(&ident.name)?;
        Some(Reference { mention, ident: Some(ident), prefix: Span { end: ident.span.end, ..mention.read.span } })
    }
}

fn macro_of<'a>(workspace: &'a Workspace, statement: &Statement) -> Option<&'a Block> {
    let span = match workspace.callee_named(statement.span.file, &statement.call()?.callee.name)? {
        Callee::Macro(found) => found.block.span,
        Callee::Network(network) => network.span,
        Callee::Primitive(_) => return None,
    };
    workspace.block_at(span).map(Arc::as_ref)
}
