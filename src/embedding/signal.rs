//! A signal that is looked up once and used often.

use std::fmt;
use std::sync::Arc;

use super::{Error, Reading, Simulator};
use crate::compile::Program;
use crate::model::{ActionKind, Probe, Target};
use crate::source::DiagnosticResult;

/// A path or an expression that has been looked up. Each method does what the [`Simulator`]'s of that name does.
///
/// It serves the simulator that gave it, and that one's clones, with no second lookup. In any other it stands for the
/// same text.
#[derive(Clone)]
pub struct Signal {
    text: String,
    program: Arc<Program>,
    probe: Probe,
    /// An expression can only be read.
    target: DiagnosticResult<Target>,
}

impl Simulator {
    /// Looks up a signal by its path, or compiles any expression over signals.
    pub fn signal(&self, text: &str) -> Result<Signal, Error> {
        let program = self.program().clone();
        let probe = program.probe(text).map_err(|error| Error::of_diagnostic(&error))?;
        Ok(Signal { text: text.to_owned(), probe, target: program.target(text), program })
    }
}

impl Signal {
    pub fn read(&self, simulator: &Simulator) -> Result<Reading, Error> {
        if self.is_of(simulator) { simulator.read_probe(&self.probe, &self.text) } else { simulator.read(&self.text) }
    }

    pub fn set(&self, simulator: &mut Simulator, value: impl ToString) -> Result<(), Error> {
        self.act(simulator, ActionKind::Set, Some(value.to_string()))
    }

    pub fn send(&self, simulator: &mut Simulator) -> Result<(), Error> {
        self.act(simulator, ActionKind::Send, None)
    }

    pub fn send_value(&self, simulator: &mut Simulator, value: impl ToString) -> Result<(), Error> {
        self.act(simulator, ActionKind::Send, Some(value.to_string()))
    }

    pub fn force(&self, simulator: &mut Simulator, value: impl ToString) -> Result<(), Error> {
        self.act(simulator, ActionKind::Force, Some(value.to_string()))
    }

    pub fn release(&self, simulator: &mut Simulator) -> Result<(), Error> {
        self.act(simulator, ActionKind::Release, None)
    }

    fn act(&self, simulator: &mut Simulator, kind: ActionKind, value: Option<String>) -> Result<(), Error> {
        let target = if self.is_of(simulator) { self.target.clone() } else { simulator.program().target(&self.text) };
        simulator.queue(kind, target, value)
    }

    fn is_of(&self, simulator: &Simulator) -> bool {
        Arc::ptr_eq(&self.program, simulator.program())
    }
}

impl fmt::Debug for Signal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Signal({})", self.text)
    }
}
