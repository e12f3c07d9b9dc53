//! One file's tests, applied to other files.

use std::path::{Path, PathBuf};

use crate::compile::script::Script;
use crate::compile::{Options, Program};
use crate::exchange::open;
use crate::syntax::ast::Test;
use crate::syntax::{Diagnostic, Report, Source, Sources, parse_file};

pub struct Exam {
    source: Source,
    names: Vec<String>,
}

impl Exam {
    pub fn read(file: &Path) -> Result<Self, Report> {
        let (source, mut sources) = (open::source(file, &Options::default())?, Sources::default());
        let (tests, diagnostics) = tests_in(&source, &mut sources);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Report { sources, diagnostics });
        }
        if tests.is_empty() {
            let advice = "write them as `test \"name\" { ... }`, outside any block or in its diagram";
            return Err(Report::message(format!("{} holds no tests; {advice}", source.name)));
        }
        Ok(Self { names: tests.into_iter().map(|test| test.name).collect(), source })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Leaves the exam itself out, which may lie in one folder with the answers.
    pub fn others_among(&self, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        if files.len() > 1 && self.source.path.is_some() {
            files.retain(|file| file.canonicalize().ok() != self.source.path);
        }
        files
    }

    /// Each test as it applies to this program, and the sources that its spans point into.
    pub fn scripts(&self, program: &Program) -> (Sources, Vec<Result<Script, Vec<Diagnostic>>>) {
        let mut sources = program.workspace.sources.clone();
        let (tests, _) = tests_in(&self.source, &mut sources);
        let scripts = tests.iter().map(|test| program.script(test, &sources)).collect();
        (sources, scripts)
    }
}

/// Those in the file's diagram, which may be a model answer, and those outside any block.
fn tests_in(source: &Source, sources: &mut Sources) -> (Vec<Test>, Vec<Diagnostic>) {
    let (file, diagnostics) = parse_file(sources.add(source.clone()), &source.text);
    let diagram = file.blocks.into_iter().rfind(|block| block.is_diagram).and_then(std::sync::Arc::into_inner);
    (diagram.into_iter().flat_map(|diagram| diagram.tests).chain(file.tests).collect(), diagnostics)
}
