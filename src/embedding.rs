//! The public interface: load a diagram, operate it, scan, and read signals.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::compile::{self, Engine, Options, Program};
use crate::formats::open;
use crate::formats::typed::typed_value;
use crate::model::{self, ActionKind};
use crate::simulator::{Action, OperatorQueue, scan_with};
use crate::source::Source;
use crate::value::Type;

/// A diagram that is being run. It reads no clock: time passes only in [`Self::scan`].
#[derive(Clone)]
pub struct Simulator {
    engine: Engine,
    queue: OperatorQueue,
}

/// What a signal held at the end of a scan. It displays as a literal of the diagram language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading(model::Reading);

/// What went wrong, with the place and the cause, as the command line would show it.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Simulator {
    /// Loads a diagram, a PLCopen project or a built-in diagram such as `"traffic_light"`.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, Error> {
        open::program(file.as_ref(), &Options::default()).map(Self::of).map_err(error)
    }

    /// Compiles the text of a `.fbd` file. Its `use` lines find only the built-in libraries.
    pub fn from_source(text: &str) -> Result<Self, Error> {
        compile::compile(Source::new("source", text), &|_, _| Ok(None), &Options::default())
            .map(Self::of)
            .map_err(error)
    }

    fn of(program: Program) -> Self {
        Self { engine: Engine::new(Arc::new(program), 0), queue: OperatorQueue::default() }
    }

    /// The same diagram, not yet scanned, with this value for `SEED` in place of 0.
    pub fn with_seed(&self, seed: u64) -> Self {
        Self { engine: Engine::new(self.engine.program().clone(), seed), queue: OperatorQueue::default() }
    }

    /// Queues a new value for an input. It is written as in a stimulus: `true`, `2.5` or `"T#2s"`.
    pub fn set(&mut self, input: &str, value: impl ToString) -> Result<(), Error> {
        self.act(ActionKind::Set, input, Some(value.to_string()))
    }

    /// Queues a command. Each is delivered in a scan of its own, with an idle scan after it.
    pub fn send(&mut self, command: &str) -> Result<(), Error> {
        self.act(ActionKind::Send, command, None)
    }

    /// Queues a command that carries a value.
    pub fn send_value(&mut self, command: &str, value: impl ToString) -> Result<(), Error> {
        self.act(ActionKind::Send, command, Some(value.to_string()))
    }

    fn act(&mut self, verb: ActionKind, path: &str, text: Option<String>) -> Result<(), Error> {
        let program = self.engine.program();
        let target = program.target(path).map_err(error)?;
        let value = match (target.operand_type(verb).map_err(error)?, text) {
            (None, Some(_)) => return Err(Error(format!("`{}` carries no value", target.path))),
            (ty, text) => ty.zip(text).map(|(ty, text)| typed_value(&text, &ty, program)).transpose().map_err(error)?,
        };
        self.queue.push(Action::new(verb, target, value).map_err(error)?);
        Ok(())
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
        std::time::Duration::from_micros(self.engine.program().period.as_micros().unsigned_abs())
    }

    /// Reads a signal by its path, or any expression over signals, as of the last scan.
    pub fn read(&self, signal: &str) -> Result<Reading, Error> {
        let probe = self.engine.program().probe(signal).map_err(error)?;
        if self.scans() == 0 {
            return Err(Error(format!("`{signal}` has no value until the first scan has run")));
        }
        Ok(Reading(probe.read(&self.engine)))
    }
}

impl Reading {
    /// The value of a BOOL.
    pub fn as_bool(&self) -> Option<bool> {
        self.0.value.ty.widens_to(&Type::BOOL).then(|| self.0.value.is_true())
    }

    /// A number, a TIME in milliseconds, a BOOL as 0 or 1, or the position of an enumeration's value.
    pub fn as_f64(&self) -> Option<f64> {
        self.0.value.as_f64()
    }

    /// The text of a STRING.
    pub fn as_text(&self) -> Option<String> {
        self.0.value.as_text()
    }

    /// Whether any part of it has bad quality.
    pub fn is_bad(&self) -> bool {
        self.0.is_bad
    }
}

fn error(cause: impl fmt::Display) -> Error {
    Error(cause.to_string())
}

impl fmt::Debug for Simulator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Simulator({} after {} scans)", self.engine.program().name(), self.scans())
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.value.fmt(out)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    const DIAGRAM: &str =
        "diagram D { command add: INT\n in name: STRING[8]\n out sum: INT = prev sum + SEL(add, 0, add.value) }";

    #[test]
    fn values_go_in_and_come_out() {
        let mut simulator = Simulator::from_source(DIAGRAM).unwrap();
        simulator.set("name", "pump").unwrap();
        simulator.send_value("add", 2).unwrap();
        simulator.send_value("add", 3).unwrap();
        (0..4).for_each(|_| simulator.scan());
        assert_eq!(simulator.read("sum").unwrap().as_f64(), Some(5.0));
        assert_eq!(simulator.read("name").unwrap().as_text().as_deref(), Some("pump"));
        assert!(simulator.read("1 / (sum - 5)").unwrap().is_bad());
    }

    #[test]
    fn misuse_is_an_error_that_says_why() {
        let mut simulator = Simulator::from_source(DIAGRAM).unwrap();
        assert!(simulator.read("sum").unwrap_err().to_string().contains("first scan"));
        assert!(simulator.set("sum", 1).unwrap_err().to_string().contains("only be forced"));
        assert!(simulator.send("add").unwrap_err().to_string().contains("needs a value"));
        assert!(Simulator::from_source("diagram D { out x = y }").unwrap_err().to_string().contains("source:1"));
    }
}
