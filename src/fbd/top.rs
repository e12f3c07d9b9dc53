//! Which of the main file's blocks are run, and which are only checked.

use std::sync::Arc;

use super::syntax::ast::Block;
use super::{Callee, Definition, Workspace};
use crate::model::network::Network;
use crate::source::{Code, Diagnostic, FileId, Report, Span};
use crate::value::Name;

/// A block that is run as the diagram.
#[derive(Clone, Debug)]
pub enum Top {
    Block(Definition),
    Network(Arc<Network>),
}

impl Top {
    pub fn definition(self) -> Option<Definition> {
        if let Self::Block(definition) = self { Some(definition) } else { None }
    }
}

impl Workspace {
    /// The block called `name` or else the main file's last diagram, or its only block.
    pub fn top(&self, name: Option<&str>) -> Result<Top, Report> {
        let (main, wanted) = (&self.modules[FileId::MAIN.index()], name.map(Name::new));
        if let Some(block) = main.tree.blocks.iter().find(|block| Some(&block.name.name) == wanted.as_ref()) {
            return Ok(Top::Block(Definition { file: FileId::MAIN, block: block.clone() }));
        }
        if let Some(text) =
            main.text.as_ref().filter(|it| wanted.as_ref().map_or(self.is_only_text(), |name| it.has(name)))
        {
            return text.diagram(wanted.as_ref()).map(Top::Network).map_err(|error| self.report(vec![*error]));
        }
        let used = name.and_then(|name| self.callee_named(FileId::MAIN, &Name::new(name)));
        match (self.foreign(FileId::MAIN), used) {
            (Some(foreign), _) => foreign.diagram(name).map(Top::Network).map_err(|error| self.report(vec![*error])),
            (None, Some(Callee::Network(network))) => Ok(Top::Network(network)),
            _ => self.top_block(name).map(Top::Block),
        }
    }

    /// Whether the main file has no blocks, and runs what its Structured Text or its project says.
    pub fn is_only_text(&self) -> bool {
        let main = &self.modules[FileId::MAIN.index()];
        main.foreign.is_some() || (main.text.is_some() && main.tree.blocks.is_empty())
    }

    pub(super) fn top_block(&self, name: Option<&str>) -> Result<Definition, Report> {
        let blocks = &self.tree(FileId::MAIN).blocks;
        let names = || blocks.iter().map(|block| block.name.name.as_str());
        let file = &self.sources.main().name;
        let refuse = |error: Diagnostic| self.report(vec![error]);
        if let Some(name) = name {
            let unknown =
                || Diagnostic::error(Code::UnknownName, Span::NOWHERE, format!("{file} has no block called `{name}`"));
            return self
                .definition(FileId::MAIN, &Name::new(name))
                .ok_or_else(|| refuse(unknown().suggest(name, names())));
        }
        let block = self.tree(FileId::MAIN).diagram().or(blocks.first().filter(|_| blocks.len() == 1));
        block.map(|block| Definition { file: FileId::MAIN, block: block.clone() }).ok_or_else(|| {
            let hint = match names().collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => "start one with `diagram Name { ... }`".to_owned(),
                names => format!("run one of its blocks with --top: {names}"),
            };
            refuse(
                Diagnostic::error(Code::MissingProgram, Span::NOWHERE, format!("{file} holds no diagram")).hint(hint),
            )
        })
    }

    /// The main file's blocks to check on their own: those that need no parameter, and any that claim to run alone.
    pub fn standalone_blocks(&self) -> impl Iterator<Item = Top> {
        self.main_blocks().filter(|definition| stands_alone(&definition.block)).map(Top::Block)
    }

    /// The main file's other blocks, which [`Self::errors_in`] checks.
    pub fn dependent_blocks(&self) -> impl Iterator<Item = Definition> {
        self.main_blocks().filter(|definition| !stands_alone(&definition.block))
    }

    fn main_blocks(&self) -> impl Iterator<Item = Definition> {
        self.tree(FileId::MAIN).blocks.iter().map(|block| Definition { file: FileId::MAIN, block: block.clone() })
    }

    /// The block that a student is to write, if this is an exercise.
    pub fn answer(&self) -> Option<Definition> {
        self.sources.iter().find_map(|(file, _)| {
            Some(Definition { file, block: self.tree(file).blocks.iter().find(|block| block.is_answer)?.clone() })
        })
    }

    pub fn has_tests_outside_blocks(&self) -> bool {
        !self.tree(FileId::MAIN).tests.is_empty()
    }
}

fn stands_alone(block: &Block) -> bool {
    block.is_diagram || !block.tests.is_empty() || block.parameters.iter().all(|each| each.has_default())
}
