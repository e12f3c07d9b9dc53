//! The driver: from source text to a [`Program`] that is ready to run. This layer reads no file and runs no scan.

pub mod cross_reference;
mod foreign;
mod import;
pub mod library;
mod reading;
mod test_cases;

use std::sync::{Arc, OnceLock};

use crate::circuit::Dataflow;
use crate::engine::{self, Runnable};
use crate::fbd::{Definition, Expander, FindFile, Observer, Top, Workspace, describe_loop, panel};
use crate::model::device::Device;
use crate::model::panel::Widget;
use crate::model::{ExpansionError, Instance, LaneGroup, Probe, StateTable, Target, Unit};
use crate::source::{Code, CompileError, CompileResult, Diagnostic, Diagnostics, Dialect, Report, SignalPath, Source};
use crate::value::{Duration, Name};
pub use import::{import, survives_import};
pub use test_cases::{CompiledTest, TestCase, TestCompiler};

/// A diagram that is ready to run.
#[derive(Debug)]
pub struct Program {
    pub workspace: Arc<Workspace>,
    pub top: Arc<Unit>,
    pub dataflow: Dataflow,
    pub period: Duration,
    pub panel: Widget,
    pub devices: Vec<Device>,
    pub warnings: Vec<Diagnostic>,
    state: OnceLock<StateTable>,
}

pub type Engine = engine::Engine<Program>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The block to run, in place of the file's last diagram.
    pub top: Option<String>,
    /// The period, in place of the diagram's own.
    pub period: Option<Duration>,
    /// The dialect of a PLCopen project, in place of the one that its file suggests.
    pub dialect: Option<Dialect>,
}

/// Compiles the main block of `main`, with all that it uses.
pub fn compile(main: Source, find_file: FindFile, options: &Options) -> Result<Program, Report> {
    let workspace = load(main, find_file)?;
    let top = workspace.top(options.top.as_deref())?;
    Program::new(&workspace, &top, options.period)
}

/// Reads `main` and all that it uses, with the built-in libraries in sight.
pub fn load(main: Source, find_file: FindFile) -> Result<Arc<Workspace>, Report> {
    Workspace::load(main, library::index(), find_file, foreign::read, foreign::pins_of_variant)
}

/// The errors that a macro which cannot run on its own has, whatever its parameters are.
pub fn errors_in(workspace: &Arc<Workspace>, definition: &Definition) -> Vec<Diagnostic> {
    let trial = |stand_in: &_| Program::of_top(workspace, |expander| expander.on_trial(definition, stand_in)).map(drop);
    workspace.errors_in(definition, trial)
}

impl Runnable for Program {
    fn dataflow(&self) -> &Dataflow {
        &self.dataflow
    }

    fn period(&self) -> Duration {
        self.period
    }

    fn lane_groups(&self) -> Vec<LaneGroup> {
        self.top.lane_groups()
    }
}

impl Program {
    pub fn new(workspace: &Arc<Workspace>, top: &Top, period: Option<Duration>) -> Result<Self, Report> {
        Self::of_top(workspace, |expander| expander.top(top, period))
    }

    fn of_top(
        workspace: &Arc<Workspace>,
        top: impl FnOnce(&mut Expander) -> CompileResult<Arc<Unit>>,
    ) -> Result<Self, Report> {
        let mut diagnostics = Diagnostics::default();
        let unit = top(&mut Expander::new(workspace, &mut diagnostics));
        let built = unit.and_then(|unit| Self::build(workspace, unit, &mut diagnostics));
        for pin in workspace.sources.iter().flat_map(|(file, _)| &workspace.tree(file).open_pins) {
            diagnostics.add(
                Diagnostic::error(Code::UnwiredPin, *pin, "this pin has no wire yet")
                    .hint("wire it, or give it a constant"),
            );
        }
        match built {
            Ok(program) if !diagnostics.has_errors() => Ok(Self { warnings: diagnostics.finish(), ..program }),
            failed => {
                if let Err(fault) = failed
                    && (matches!(fault, CompileError::New(_)) || !diagnostics.has_errors())
                {
                    diagnostics.add(*fault.into_diagnostic());
                }
                Err(workspace.report(diagnostics.finish()))
            }
        }
    }

    fn build(workspace: &Arc<Workspace>, unit: Arc<Unit>, diagnostics: &mut Diagnostics) -> CompileResult<Self> {
        let dataflow = unit.expand().map_err(|error| match error {
            ExpansionError::TooLarge(error) => error,
            ExpansionError::Loops(loops) => {
                loops.iter().for_each(|cycle| diagnostics.add(describe_loop(workspace, &unit, cycle)));
                CompileError::Secondary
            }
        })?;
        let mut program = Self {
            workspace: workspace.clone(),
            period: unit.period,
            top: unit,
            dataflow,
            panel: Widget::default(),
            devices: Vec::new(),
            warnings: Vec::new(),
            state: OnceLock::new(),
        };
        program.panel = panel::compile(program.observer(), diagnostics);
        program.devices = program.observer().devices(diagnostics);
        Ok(program)
    }

    pub fn name(&self) -> &Name {
        &self.top.name
    }

    pub fn has_same_logic(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.dataflow, &other.dataflow);
        self.period == other.period
            && own.nodes().eq(theirs.nodes())
            && own.nodes().all(|(id, _)| own.operands(id).eq(theirs.operands(id)))
    }

    /// The box at a path, with its offset in the whole graph.
    pub fn instance(&self, path: &SignalPath) -> Option<Instance> {
        self.top.instance_at(path)
    }

    pub fn target_at(&self, path: &SignalPath) -> Option<Target> {
        Target::at(path, &self.top, &self.dataflow)
    }

    pub fn probe_at(&self, path: &SignalPath) -> Option<Probe> {
        self.top.signal_at(path).map(Probe::of_signal)
    }

    pub fn state(&self) -> &StateTable {
        self.observer().state()
    }

    pub fn observer(&self) -> Observer<'_> {
        Observer { workspace: &self.workspace, top: &self.top, dataflow: &self.dataflow, state: &self.state }
    }

    /// The warnings, ready to show.
    pub fn report(&self) -> Report {
        self.workspace.report(self.warnings.clone())
    }
}
