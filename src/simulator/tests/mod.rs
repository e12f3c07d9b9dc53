//! Helpers for any test that runs a session.

mod edits;
mod explanations;
mod marks;
mod properties;
pub mod random;
mod retained;
mod rewind;
mod stateful;
mod trends;

use std::sync::Arc;

use super::history::HistoryLimits;
use super::{Action, Retained, Session};
use crate::circuit::Sample;
use crate::compile::{Engine, Options, Program, compile};
use crate::model::{ActionKind, NodeValues};
use crate::source::Source;

#[track_caller]
pub fn program(text: &str) -> Arc<Program> {
    let compiled = compile(Source::new("test.fbd", text), &|_, _| Ok(None), &Options::default());
    Arc::new(compiled.unwrap_or_else(|report| panic!("{report}\n{text}")))
}

/// Its snapshots are close together, so that a short run has many.
pub fn session_of(program: Arc<Program>) -> Session {
    let limits = HistoryLimits { scans_between_snapshots: 7, ..HistoryLimits::default() };
    Session::starting_with(program, 3, Retained::default(), Vec::new(), limits)
}

#[track_caller]
pub fn session(text: &str) -> Session {
    session_of(program(text))
}

/// A session that keeps only this many bytes for rewinding and for events.
pub fn forgetful_session(text: &str, rewind_bytes: usize, event_bytes: usize) -> Session {
    let limits = HistoryLimits { rewind_bytes, event_bytes, scans_between_snapshots: 7 };
    Session::starting_with(program(text), 3, Retained::default(), Vec::new(), limits)
}

/// Every node's value, with all NaNs alike.
pub fn samples(engine: &Engine) -> Vec<Sample> {
    comparable(engine.program(), engine.program().dataflow.nodes().map(|(id, _)| engine.sample(id)))
}

fn comparable(program: &Program, samples: impl Iterator<Item = Sample>) -> Vec<Sample> {
    let nodes = program.dataflow.nodes().map(|(_, node)| node.repr).zip(samples);
    nodes
        .map(|(repr, it)| if repr.number(it.bits).as_f64().is_nan() { Sample { bits: !0, ..it } } else { it })
        .collect()
}

/// An action that is written like `set level = 5` or `bad sensor`.
#[track_caller]
pub fn action(program: &Program, step: &str) -> Action {
    let (verb, rest) = step.split_once(' ').unwrap();
    let verb = match verb {
        "set" => ActionKind::Set,
        "send" => ActionKind::Send,
        "force" => ActionKind::Force,
        "release" => ActionKind::Release,
        "bad" => ActionKind::MarkBad,
        "good" => ActionKind::MarkGood,
        _ => panic!("{verb} is not a verb"),
    };
    let (path, value) = rest.split_once(" = ").unwrap_or((rest, ""));
    let target = program.target(path).unwrap();
    let value = target.operand_type(verb).unwrap().map(|ty| program.value(value, &ty).unwrap());
    Action::new(verb, target, value).unwrap()
}

impl Session {
    #[track_caller]
    pub fn queue(&mut self, step: &str) {
        self.push(action(self.engine().program(), step));
    }

    /// Runs up to and including `scan`, which gets the action.
    #[track_caller]
    pub fn act_in(&mut self, scan: u64, step: &str) {
        self.run_to(scan - 1);
        self.queue(step);
        self.scan();
    }

    pub fn run_to(&mut self, scan: u64) {
        (self.viewed()..scan).for_each(|_| self.scan());
    }

    /// An expression's value in the scan in view, as a literal.
    #[track_caller]
    pub fn shows(&self, text: &str) -> String {
        self.engine().program().probe(text).unwrap().read(self.engine()).value.to_string()
    }
}
