//! Where a signal is written, and everywhere that it is read: in the logic, on the panel and in the tests.
//!
//! A signal keeps its identity through pins and second names, so all of those have the same answer. In an imported
//! project the answer is about the variable, however many coils write it.

mod logic;
mod net;
mod panel;
mod readers;
mod scripts;
#[cfg(test)]
mod tests;
mod variables;

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{CompiledTest, Program, TestCase, TestCompiler};
use crate::model::{OpenBoxes, Target};
use crate::source::{SignalPath, Span};
use net::Net;
use readers::Readers;

/// An index of one program, which answers for any number of signals.
pub struct CrossReference {
    program: Arc<Program>,
    readers: Readers,
    /// The tests of the main file, but for those with errors.
    tests: Vec<(TestCase, CompiledTest)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub direction: Direction,
    pub location: Location,
    /// A path, a widget, a test, or an element of a project in its author's words.
    pub title: String,
    /// The block, the step of the test, or how the signal gets there.
    pub detail: String,
    pub span: Span,
    /// How many it stands for: the elements of an array, or the steps of one test.
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    Write,
    Read,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// A member such as `cell[4]`, on the sheet of a macro instance.
    Sheet { instance: SignalPath, member: SignalPath },
    /// The positions that lead from the panel to a widget, child by child.
    Widget(Vec<usize>),
    /// By the span of the whole test.
    Test(Span),
}

impl CrossReference {
    /// It compiles the tests, so a window should make it on another thread.
    pub fn new(program: &Arc<Program>) -> Self {
        let mut compiler = TestCompiler::new(program.workspace.clone(), None, Some(program.clone()));
        let tests =
            compiler.cases().into_iter().filter_map(|case| compiler.compile(&case).ok().map(|test| (case, test)));
        Self { tests: tests.collect(), readers: Readers::new(program), program: program.clone() }
    }

    /// The writes, then the reads. Each has the logic first, then the panel, then the tests.
    ///
    /// It stops at the pins of the blocks that come with fbdsim, unless they are `open` or the signal lies inside.
    pub fn of(&self, signal: &Target, mut open: OpenBoxes) -> Vec<Reference> {
        open.uncover(&self.program.top.site(signal.nodes[0]));
        let net = Net::around(&self.program, &self.readers, &open, &signal.nodes);
        let mut references = logic::references(&net, signal);
        references.extend(panel::references(&self.program, &net.nodes));
        references.extend(scripts::references(&self.program, &self.tests, &net.nodes));
        references.sort_by_key(|reference| reference.direction);
        references
    }
}

/// References in the order in which they were found. The first with a key stands for all that have it.
struct Grouped<K> {
    references: Vec<Reference>,
    positions: FxHashMap<K, usize>,
}

impl<K: Hash + Eq> Grouped<K> {
    fn new() -> Self {
        Self { references: Vec::new(), positions: FxHashMap::default() }
    }

    fn add(&mut self, key: K, reference: Reference) {
        match *self.positions.entry(key).or_insert(self.references.len()) {
            known if known < self.references.len() => self.references[known].count += 1,
            _ => self.references.push(reference),
        }
    }
}
