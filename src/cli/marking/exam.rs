//! One file's tests, applied to other files.

use std::path::Path;

use super::hand_in::HandIn;
use super::plant::Plant;
use crate::compile::{self, Options, Program};
use crate::fbd::Terms;
use crate::fbd::syntax::ast::Test;
use crate::fbd::syntax::parse_file;
use crate::formats::open;
use crate::host::Desktop;
use crate::model::script::Script;
use crate::source::{Diagnostic, FileId, Report, Source, Sources};

pub struct Exam {
    /// Its own file, and all that it uses.
    pub sources: Sources,
    pub questions: Vec<Question>,
    /// The files whose tests count: an exercise that the exam uses, and then its own.
    papers: Vec<Source>,
    terms: Terms,
    plant: Option<Plant>,
}

/// A test or a claim, as it is marked.
pub struct Question {
    pub name: String,
    pub points: u32,
    pub is_gate: bool,
}

impl Exam {
    pub fn read(file: &Path) -> Result<Self, Report> {
        let workspace = open::workspace(&Desktop, file, &Options::default())?;
        let sources = workspace.sources.clone();
        let has_diagram = |file: &FileId| workspace.tree(*file).diagram().is_some();
        let exercise = sources.iter().filter(|_| workspace.answer().is_some()).find(|(file, _)| has_diagram(file));
        let find = |user: &Source, name: &str| open::used(&Desktop, user, name, None);
        let program = exercise.map(|(_, it)| compile::compile(it.clone(), &find, &Options::default())).transpose()?;

        let used = exercise.filter(|(file, _)| *file != FileId::MAIN).map(|(_, source)| source);
        let papers: Vec<_> = used.into_iter().chain([sources.main()]).cloned().collect();
        let tests = papers.iter().flat_map(|paper| tests_in(paper, &mut Sources::default()));
        let questions: Vec<_> =
            tests.map(|it| Question { name: it.name, points: it.points, is_gate: it.is_gate }).collect();
        if questions.is_empty() {
            let advice = "write them as `test \"name\" { ... }`, outside any block or in its diagram";
            return Err(Report::message(format!("{} holds no tests; {advice}", sources.main().name)));
        }
        Ok(Self {
            terms: Terms::of(&workspace)?,
            plant: program.as_ref().and_then(Plant::of),
            sources,
            questions,
            papers,
        })
    }

    /// The hand-in at the exam's period, unless `options` name another, and wired to the exam's plant if it has one.
    pub fn program(&self, hand_in: &HandIn, options: Options) -> Result<Program, Report> {
        let program = match &self.plant {
            Some(plant) => plant.with(hand_in, &self.sources, &options),
            None => hand_in.workspace(&self.sources, &options).and_then(|workspace| {
                Program::new(
                    &workspace,
                    &workspace.top(options.top.as_deref())?,
                    options.period.or(Some(self.terms.period)),
                )
            }),
        };
        program.map_err(|report| Report { sources: hand_in.as_named(&report.sources), ..report })
    }

    /// Each test as it applies to this program, and the sources that its spans point into.
    pub fn scripts(&self, program: &Program) -> (Sources, Vec<Result<Script, Vec<Diagnostic>>>) {
        let mut sources = program.workspace.sources.clone();
        let tests: Vec<_> = self.papers.iter().flat_map(|paper| tests_in(paper, &mut sources)).collect();
        let scripts = tests.iter().map(|test| self.terms.script(program.observer(), test, &sources)).collect();
        (sources, scripts)
    }
}

/// Those in the file's diagram, which may be a model answer, and those outside any block.
fn tests_in(source: &Source, sources: &mut Sources) -> impl Iterator<Item = Test> + use<> {
    let (file, _) = parse_file(sources.add(source.clone()), &source.text);
    let diagram = file.blocks.into_iter().rfind(|block| block.is_diagram).and_then(std::sync::Arc::into_inner);
    diagram.map(|diagram| diagram.tests).unwrap_or_default().into_iter().chain(file.tests)
}
