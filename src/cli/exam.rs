//! One file's tests, applied to other files.

use std::path::Path;

use super::hand_in::HandIn;
use crate::compile::{Options, Program};
use crate::fbd::Terms;
use crate::fbd::syntax::ast::Test;
use crate::fbd::syntax::parse_file;
use crate::formats::open;
use crate::model::script::Script;
use crate::source::{Diagnostic, Report, Source, Sources};

pub struct Exam {
    /// Its own file, and all that it uses.
    pub sources: Sources,
    terms: Terms,
    names: Vec<String>,
}

impl Exam {
    pub fn read(file: &Path) -> Result<Self, Report> {
        let workspace = open::workspace(file, &Options::default())?;
        let sources = workspace.sources.clone();
        let names: Vec<_> = tests_in(sources.main(), &mut Sources::default()).map(|test| test.name).collect();
        if names.is_empty() {
            let advice = "write them as `test \"name\" { ... }`, outside any block or in its diagram";
            return Err(Report::message(format!("{} holds no tests; {advice}", sources.main().name)));
        }
        Ok(Self { sources, terms: Terms::of(&workspace)?, names })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The hand-in at the exam's period, unless `options` name another.
    pub fn program(&self, hand_in: &HandIn, options: Options) -> Result<Program, Report> {
        hand_in.program(&self.sources, &Options { period: options.period.or(Some(self.terms.period)), ..options })
    }

    /// Each test as it applies to this program, and the sources that its spans point into.
    pub fn scripts(&self, program: &Program) -> (Sources, Vec<Result<Script, Vec<Diagnostic>>>) {
        let mut sources = program.workspace.sources.clone();
        let tests = tests_in(self.sources.main(), &mut sources);
        let scripts = tests.map(|test| self.terms.script(program.observer(), &test, &sources)).collect();
        (sources, scripts)
    }
}

/// Those in the file's diagram, which may be a model answer, and those outside any block.
fn tests_in(source: &Source, sources: &mut Sources) -> impl Iterator<Item = Test> + use<> {
    let (file, _) = parse_file(sources.add(source.clone()), &source.text);
    let diagram = file.blocks.into_iter().rfind(|block| block.is_diagram).and_then(std::sync::Arc::into_inner);
    diagram.map(|diagram| diagram.tests).unwrap_or_default().into_iter().chain(file.tests)
}
