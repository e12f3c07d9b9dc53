//! From source text to a scheduled dataflow graph. This layer reads no file and runs no scan.
//!
//! Each block is compiled once for each set of parameters, into a [`Unit`]. Expansion then copies the units' circuits
//! into one petgraph graph, where a signal's path is only a sum of offsets.

pub mod library;

use std::sync::{Arc, OnceLock};

use crate::circuit::Dataflow;
use crate::fbd::expand::Expander;
use crate::fbd::panel::{self, Widget};
use crate::fbd::syntax::ast::Block;
use crate::fbd::{Definition, FindFile, Workspace};
use crate::model::{StateTable, Unit};
use crate::source::{Diagnostic, Fault, Faults, FileId, Outcome, Report, Source, Span};
use crate::value::{Duration, Name};

/// The period of a diagram that states none.
pub const DEFAULT_PERIOD: Duration = Duration::from_millis(10);

/// A diagram that is ready to run.
#[derive(Debug)]
pub struct Program {
    pub workspace: Arc<Workspace>,
    pub top: Arc<Unit>,
    pub dataflow: Dataflow,
    pub period: Duration,
    pub panel: Widget,
    pub warnings: Vec<Diagnostic>,
    state: OnceLock<StateTable>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The block to run, in place of the file's last diagram.
    pub top: Option<String>,
    /// In place of the diagram's own.
    pub period: Option<Duration>,
    /// For a PLCopen project, in place of that of the tool which wrote it.
    pub dialect: Option<library::Dialect>,
}

/// Compiles the main block of `main`, with all that it uses.
pub fn compile(main: Source, find_file: FindFile, options: &Options) -> Result<Program, Report> {
    let workspace = Workspace::load(main, find_file)?;
    let top = workspace.top(options.top.as_deref())?;
    Program::new(&workspace, &top, options.period)
}

impl Program {
    pub fn new(workspace: &Arc<Workspace>, top: &Definition, period: Option<Duration>) -> Result<Self, Report> {
        Self::of_top(workspace, |expander| expander.top(top, period))
    }

    pub fn of_top(
        workspace: &Arc<Workspace>,
        top: impl FnOnce(&mut Expander) -> Outcome<Arc<Unit>>,
    ) -> Result<Self, Report> {
        let mut faults = Faults::default();
        let unit = top(&mut Expander::new(workspace, &mut faults));
        let built = unit.and_then(|unit| Self::build(workspace, unit, &mut faults));
        for pin in workspace.sources.iter().flat_map(|(file, _)| &workspace.tree(file).open_pins) {
            faults.add(Diagnostic::error(*pin, "this pin has no wire yet").hint("wire it, or give it a constant"));
        }
        match built {
            Ok(program) if !faults.has_errors() => {
                Ok(Self { warnings: workspace.with_notes(faults.finish()), ..program })
            }
            failed => {
                if let Err(fault) = failed
                    && (matches!(fault, Fault::New(_)) || !faults.has_errors())
                {
                    faults.add(*fault.into_diagnostic());
                }
                Err(workspace.report(workspace.with_notes(faults.finish())))
            }
        }
    }

    fn build(workspace: &Arc<Workspace>, unit: Arc<Unit>, faults: &mut Faults) -> Outcome<Self> {
        let dataflow = Dataflow::expand(&unit, faults)?;
        let mut program = Self {
            workspace: workspace.clone(),
            period: unit.period,
            top: unit,
            dataflow,
            panel: Widget::default(),
            warnings: Vec::new(),
            state: OnceLock::new(),
        };
        program.panel = panel::compile(&program, faults);
        Ok(program)
    }

    pub fn name(&self) -> &Name {
        &self.top.name
    }

    pub fn state(&self) -> &StateTable {
        self.state.get_or_init(|| StateTable::new(&self.top, &self.dataflow))
    }

    /// The warnings, ready to show.
    pub fn report(&self) -> Report {
        self.workspace.report(self.warnings.clone())
    }
}

impl Workspace {
    /// Adds what the translations of imported files have to say.
    fn with_notes(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let notes = self.sources.iter().flat_map(|(_, source)| &source.notes);
        diagnostics.extend(notes.map(|note| Diagnostic::warning(Span::NOWHERE, note)));
        diagnostics
    }

    /// The block called `name` or else the main file's last diagram, or its only block.
    pub fn top(&self, name: Option<&str>) -> Result<Definition, Report> {
        let blocks = &self.tree(FileId::MAIN).blocks;
        let names = || blocks.iter().map(|block| block.name.name.as_str());
        let file = &self.sources.main().name;
        let refuse = |error: Diagnostic| self.report(vec![error]);
        if let Some(name) = name {
            let unknown = || Diagnostic::error(Span::NOWHERE, format!("{file} has no block called `{name}`"));
            return self
                .definition(FileId::MAIN, &Name::new(name))
                .ok_or_else(|| refuse(unknown().suggest(name, names())));
        }
        let block = blocks.iter().rfind(|block| block.is_diagram).or(blocks.first().filter(|_| blocks.len() == 1));
        block.map(|block| Definition { file: FileId::MAIN, block: block.clone() }).ok_or_else(|| {
            let hint = match names().collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => "start one with `diagram Name { ... }`".to_owned(),
                names => format!("run one of its blocks with --top: {names}"),
            };
            refuse(Diagnostic::error(Span::NOWHERE, format!("{file} holds no diagram")).hint(hint))
        })
    }

    /// The main file's blocks to check on their own: those that need no parameter, and any that claim to run alone.
    pub fn standalone_blocks(&self) -> impl Iterator<Item = Definition> {
        self.main_blocks().filter(|definition| stands_alone(&definition.block))
    }

    /// The others, which [`Self::errors_in`] checks.
    pub fn dependent_blocks(&self) -> impl Iterator<Item = Definition> {
        self.main_blocks().filter(|definition| !stands_alone(&definition.block))
    }

    fn main_blocks(&self) -> impl Iterator<Item = Definition> {
        self.tree(FileId::MAIN).blocks.iter().map(|block| Definition { file: FileId::MAIN, block: block.clone() })
    }

    pub fn has_tests_outside_blocks(&self) -> bool {
        !self.tree(FileId::MAIN).tests.is_empty()
    }
}

fn stands_alone(block: &Block) -> bool {
    block.is_diagram || !block.tests.is_empty() || block.parameters.iter().all(|each| each.has_default())
}
