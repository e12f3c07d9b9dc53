//! A program as text, which is far smaller to keep and can be put in a recording.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::compile::{self, Options, Program, library};
use crate::syntax::{FileId, Report, Source};
use crate::value::Duration;

/// All that it takes to compile a program again, with no file at hand.
#[derive(Clone, Debug)]
pub struct Version {
    pub main: Source,
    /// The files that it uses, but for those that are built in.
    pub used: Vec<Source>,
    pub top: String,
    pub period: Duration,
}

impl Version {
    pub fn of(program: &Program) -> Self {
        let (sources, built_in) = (&program.workspace.sources, library::libraries());
        let used = sources.iter().filter(|(file, source)| *file != FileId::MAIN && !built_in.contains(source));
        let used = used.map(|(_, source)| source.clone()).collect();
        Self { main: sources.main().clone(), used, top: program.name().as_str().to_owned(), period: program.period }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        [&self.main].into_iter().chain(&self.used)
    }

    pub fn compile(&self) -> Result<Arc<Program>, Report> {
        let named =
            |name: &Path| self.sources().find(|source| tidied(Path::new(&source.name)) == tidied(name)).cloned();
        let find = |user: &Source, file_name: &str| {
            let beside = named(&Path::new(&user.name).with_file_name(file_name));
            Ok(beside.or_else(|| named(Path::new(&library::library(file_name)?.name))))
        };
        let options = Options { top: Some(self.top.clone()), period: Some(self.period), dialect: None };
        compile::compile(self.main.clone(), &find, &options).map(Arc::new)
    }
}

/// Without `.` and `..`, since two files may reach a third by different ways.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            other => tidy.push(other),
        }
    }
    tidy
}
