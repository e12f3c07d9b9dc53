//! Operating and scanning a diagram.

use std::fmt;
use std::sync::Arc;

use super::{Diagnostic, Error, Reading};
use crate::compile::{Engine, Program};
use crate::formats::typed::typed_value;
use crate::model::{ActionKind, Probe, Target};
use crate::simulator::{Action, OperatorQueue, scan_with};
use crate::source::DiagnosticResult;

/// A diagram that is being run. It reads no clock: time passes only in [`Self::scan`].
#[derive(Clone)]
pub struct Simulator {
    engine: Engine,
    queue: OperatorQueue,
}

impl Simulator {
    pub(super) fn new(program: Arc<Program>, seed: u64) -> Self {
        Self { engine: Engine::new(program, seed), queue: OperatorQueue::default() }
    }

    /// The same diagram, not yet scanned, with this value for `SEED`.
    pub fn with_seed(&self, seed: u64) -> Self {
        Self::new(self.program().clone(), seed)
    }

    /// What `fbdsim check` would warn of.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        Diagnostic::all(&self.program().warnings, &self.program().workspace.sources)
    }

    /// Queues a new value for an input. It is written as in a stimulus: `true`, `2.5` or `"T#2s"`.
    pub fn set(&mut self, input: &str, value: impl ToString) -> Result<(), Error> {
        self.queue(ActionKind::Set, self.program().target(input), Some(value.to_string()))
    }

    /// Queues a command. Each is delivered in a scan of its own, with an idle scan after it.
    pub fn send(&mut self, command: &str) -> Result<(), Error> {
        self.queue(ActionKind::Send, self.program().target(command), None)
    }

    /// Queues a command that carries a value.
    pub fn send_value(&mut self, command: &str, value: impl ToString) -> Result<(), Error> {
        self.queue(ActionKind::Send, self.program().target(command), Some(value.to_string()))
    }

    /// Queues a force, which holds any wire or pin at a value until it is released.
    pub fn force(&mut self, signal: &str, value: impl ToString) -> Result<(), Error> {
        self.queue(ActionKind::Force, self.program().target(signal), Some(value.to_string()))
    }

    /// Queues the end of a force.
    pub fn release(&mut self, signal: &str) -> Result<(), Error> {
        self.queue(ActionKind::Release, self.program().target(signal), None)
    }

    /// Runs one scan.
    pub fn scan(&mut self) {
        scan_with(&mut self.engine, &self.queue.next_scan());
    }

    /// How many scans have run.
    pub fn scans(&self) -> u64 {
        self.engine.scans()
    }

    /// The simulated time between two scans.
    pub fn period(&self) -> std::time::Duration {
        self.program().period.to_std()
    }

    /// Reads a signal by its path, or any expression over signals, as of the last scan. To do so in every scan, keep a
    /// [`Self::signal`].
    pub fn read(&self, signal: &str) -> Result<Reading, Error> {
        self.read_probe(&self.program().probe(signal).map_err(|error| Error::of_diagnostic(&error))?, signal)
    }

    pub(super) fn program(&self) -> &Arc<Program> {
        self.engine.program()
    }

    pub(super) fn read_probe(&self, probe: &Probe, text: &str) -> Result<Reading, Error> {
        if self.scans() == 0 {
            return Err(Error::of_cause(format!("`{text}` has no value until the first scan has run")));
        }
        Ok(Reading(probe.read(&self.engine)))
    }

    pub(super) fn queue(
        &mut self,
        kind: ActionKind,
        target: DiagnosticResult<Target>,
        text: Option<String>,
    ) -> Result<(), Error> {
        let target = target.map_err(|error| Error::of_diagnostic(&error))?;
        let value = match (target.operand_type(kind).map_err(Error::of_cause)?, text) {
            (None, Some(_)) => return Err(Error::of_cause(format!("`{}` carries no value", target.path))),
            (Some(ty), Some(text)) => Some(typed_value(&text, &ty, self.program()).map_err(Error::of_cause)?),
            (_, None) => None,
        };
        self.queue.push(Action::new(kind, target, value).map_err(Error::of_cause)?);
        Ok(())
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Simulator({} after {} scans)", self.program().name(), self.scans())
    }
}
