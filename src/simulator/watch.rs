//! Signals that are named by text or by path, and so outlive an edit.

use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::circuit::Sample;
use crate::compile::{Engine, Program};
use crate::model::Probe;
use crate::source::{DiagnosticResult, SignalPath};
use crate::value::Type;

/// A signal or an expression, looked up again whenever the program is another.
#[derive(Clone, Debug)]
pub struct Watch {
    text: String,
    /// What `text` spells, if it was never typed.
    path: Option<SignalPath>,
    program: Weak<Program>,
    probe: Option<Probe>,
}

impl Watch {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), path: None, program: Weak::new(), probe: None }
    }

    pub fn at(path: &SignalPath) -> Self {
        Self { path: Some(path.clone()), ..Self::new(&path.to_string()) }
    }

    /// For text that has been looked up already.
    pub fn found(text: &str, program: &Arc<Program>, probe: Probe) -> Self {
        Self { text: text.to_owned(), path: None, program: Arc::downgrade(program), probe: Some(probe) }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn path(&self) -> Option<&SignalPath> {
        self.path.as_ref()
    }

    /// Whether it was last looked up in this program.
    pub fn is_for(&self, program: &Arc<Program>) -> bool {
        self.program.as_ptr() == Arc::as_ptr(program)
    }

    /// None if the text means nothing in this program.
    pub fn probe(&mut self, program: &Arc<Program>) -> Option<&Probe> {
        if !self.is_for(program) {
            self.program = Arc::downgrade(program);
            self.probe =
                self.path.as_ref().map_or_else(|| program.probe(&self.text).ok(), |path| program.probe_at(path));
        }
        self.probe.as_ref()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BreakOn {
    /// A change of the value or of its quality.
    Change,
    /// The scan in which a condition turns TRUE.
    Condition,
}

#[derive(Clone, Debug)]
pub struct Breakpoint {
    watch: Watch,
    on: BreakOn,
    last: Option<SmallVec<[Sample; 2]>>,
}

impl Breakpoint {
    /// `engine` is the scan that the next is compared with.
    pub fn new(text: &str, on: BreakOn, engine: &Engine) -> DiagnosticResult<Self> {
        match on {
            BreakOn::Change => engine.program().probe(text)?,
            BreakOn::Condition => engine.program().condition(text)?,
        };
        Ok(Self::kept(text, on, engine))
    }

    /// One from another run, which is [lost](Self::is_lost) if the program has no such signal.
    pub fn kept(text: &str, on: BreakOn, engine: &Engine) -> Self {
        let mut breakpoint = Self { watch: Watch::new(text), on, last: None };
        breakpoint.arm(engine);
        breakpoint
    }

    pub fn text(&self) -> &str {
        self.watch.text()
    }

    pub fn on(&self) -> BreakOn {
        self.on
    }

    /// Whether an edit has taken its signal away. It then waits for the signal to come back.
    pub fn is_lost(&self) -> bool {
        self.last.is_none()
    }

    /// Compares the next scan with this one. Call it after a seek or a restart.
    pub fn arm(&mut self, engine: &Engine) {
        let fits = |probe: &&Probe| self.on == BreakOn::Change || probe.ty().widens_to(&Type::BOOL);
        self.last = self.watch.probe(engine.program()).filter(fits).map(|probe| probe.samples(engine));
    }

    /// Call it after each scan.
    pub fn hit(&mut self, engine: &Engine) -> bool {
        let before = self.last.take();
        self.arm(engine);
        before.as_ref().zip(self.last.as_ref()).is_some_and(|(before, now)| match self.on {
            BreakOn::Change => before != now,
            BreakOn::Condition => before[0].bits == 0 && now[0].bits != 0,
        })
    }
}
