//! What the compiler makes of the text as it is now.

use std::sync::Arc;

use super::patch::Guard;
use super::{EditedBlock, Refusal, View};
use crate::compile::{self, Options, Program, library};
use crate::fbd::{Top, Workspace};
use crate::formats::open;
use crate::host::Host;
use crate::model::Origin;
use crate::source::{Diagnostic, FileId, Report, Source, Sources, Span};

pub struct Draft {
    /// None if the text does not parse.
    pub workspace: Option<Arc<Workspace>>,
    pub outcome: Result<Arc<Program>, Report>,
    top: Option<Top>,
}

impl Draft {
    /// `sources` has the main file first. The others stand in for what is on disk or built in.
    pub(super) fn of(host: &dyn Host, sources: &[Source], options: &Options) -> Self {
        let edited =
            |found: Source| sources.iter().find(|source| source.is_same_file(&found)).cloned().unwrap_or(found);
        let find = |user: &Source, file_name: &str| {
            let beside = open::used(host, user, file_name, options.dialect)?;
            let built_in = || library::library(file_name).filter(|_| user.is_same_file(&sources[0]));
            Ok(beside.or_else(built_in).map(edited))
        };
        let workspace = compile::load(sources[0].clone(), &find);
        let found = workspace.clone().and_then(|workspace| Ok((workspace.top(options.top.as_deref())?, workspace)));
        let top = found.as_ref().ok().map(|(top, _)| top.clone());
        let outcome = found.and_then(|(top, workspace)| Program::new(&workspace, &top, options.period).map(Arc::new));
        Self { workspace: workspace.ok(), outcome, top }
    }

    /// The block that runs, or would but for the errors.
    pub fn top(&self) -> Option<Top> {
        self.top.clone()
    }

    pub fn sources(&self) -> &Sources {
        self.outcome.as_ref().map_or_else(|report| &report.sources, |program| &program.workspace.sources)
    }

    pub fn errors(&self) -> &[Diagnostic] {
        self.outcome.as_ref().err().map_or(&[], |report| &report.diagnostics)
    }

    /// The view as this draft compiles it, if it does.
    pub(super) fn follow(&self, view: &View) -> View {
        let unit = self.outcome.as_ref().ok().and_then(|program| match view.is_top {
            true => Some(program.top.clone()),
            false => program.top.macros().into_iter().find(|unit| unit.name == view.unit.name),
        });
        unit.map_or_else(|| view.clone(), |unit| View { unit, ..*view })
    }

    /// The span of each `?`.
    pub fn open_pins(&self) -> Vec<Span> {
        let mut spans: Vec<_> = self.errors().iter().filter(|it| self.is_open_pin(it)).map(|it| it.span).collect();
        spans.dedup();
        spans
    }

    /// Whether an error says no more than that a pin is still to be wired.
    pub fn is_open_pin(&self, error: &Diagnostic) -> bool {
        error.is_error() && self.workspace.is_some() && self.sources().text(error.span) == "?"
    }

    /// Whether all that keeps it from running is pins with no wire.
    pub fn is_only_incomplete(&self) -> bool {
        self.outcome.is_err() && self.faults().next().is_none()
    }

    /// The errors other than pins with no wire.
    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.errors().iter().filter(|error| error.is_error() && !self.is_open_pin(error))
    }

    pub fn edited_block<'a>(&'a self, view: &'a View) -> Option<EditedBlock<'a>> {
        let workspace = self.workspace.as_deref()?;
        let (file, name) = match &view.unit.origin {
            _ if view.is_top => self.top()?.definition().map(|top| (top.file, top.block.name.name.clone()))?,
            Origin::Macro(definition) => (definition.span.file, view.unit.name.clone()),
            Origin::Primitive(_) => return None,
        };
        // A new `use` renumbers the files, so the old number is only where to look first.
        let files = || workspace.sources.iter().map(|(file, _)| file);
        let mut blocks =
            files().filter(|it| *it == file).chain(files()).flat_map(|it: FileId| &workspace.tree(it).blocks);
        Some(EditedBlock { workspace, block: blocks.find(|block| block.name.name == name)?, unit: &view.unit })
    }

    /// The errors that `before` did not have, and the first of them that is a reason to refuse.
    pub(super) fn judge(&self, before: &Self, guard: &Guard, view: &View) -> (usize, Option<Refusal>) {
        let mut old: Vec<_> = before.faults().map(|error| &error.message).collect();
        let is_new = |error: &&Diagnostic| {
            old.iter().position(|it| **it == error.message).map(|at| old.swap_remove(at)).is_none()
        };
        let new: Vec<_> = self.faults().filter(is_new).collect();
        let is_guarded = |error: &&&Diagnostic| match guard {
            _ if self.workspace.is_none() || error.is_final => true,
            Guard::Syntax => false,
            Guard::Statement(name) => self
                .edited_block(view)
                .and_then(|it| it.block.statement(name))
                .is_some_and(|it| it.span.contains(error.span)),
            // A rename changes the words of old errors, so they cannot be told from new ones.
            Guard::Everything => self.faults().count() > before.faults().count(),
        };
        (new.len(), new.iter().find(is_guarded).map(|error| Refusal::NewError(Box::new((*error).clone()))))
    }
}
