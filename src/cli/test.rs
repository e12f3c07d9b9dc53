use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use rayon::prelude::*;

use super::check::{Checked, check};
use super::exam::Exam;
use super::{Done, Failure, Loading, files_in, files_of_kinds, outputs, show};
use crate::compile::Program;
use crate::compile::script::Script;
use crate::engine::Engine;
use crate::exchange::trace::as_text;
use crate::exchange::{files, junit, recording};
use crate::simulator::{Scenario, testing};
use crate::syntax::Report;

/// How much of a file's path, and of a test's name, goes into the name of a recording.
const LONGEST_PART_OF_NAME: usize = 80;

/// Run the tests inside diagrams and libraries, or one set of tests on many files
#[derive(Args)]
pub struct Test {
    /// Files, built-in diagrams, or folders to search for .fbd files (with --tests, also for .xml files)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Apply the tests in this file to each FILE, in place of their own
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the results as CSV, with a row for each file and test
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Save each failure in this folder, as a recording that ends at the failing scan
    #[arg(long, value_name = "FOLDER")]
    recordings: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

struct Outcome {
    name: String,
    failure: Option<Report>,
    /// The scan in which it failed, if it ran at all.
    scan: Option<u64>,
    /// The text of a recording of the failure, or why there is none.
    recording: Option<Result<String, String>>,
    saved_as: Option<PathBuf>,
}

/// Each file's name, and how its tests went.
type Results = Vec<(String, Vec<Outcome>)>;

impl Test {
    pub fn run(self) -> Done {
        let exam = self.tests.as_deref().map(Exam::read).transpose()?;
        let paths = match &exam {
            Some(exam) => exam.others_among(files_of_kinds(&self.files, &["fbd", "xml"])?),
            None => files_in(&self.files)?,
        };
        for report in [&self.junit, &self.csv] {
            outputs::check_place(report.as_deref(), paths.iter().chain(&self.tests).map(PathBuf::as_path))?;
        }
        let outcomes =
            |file: &Path| exam.as_ref().map_or_else(|| self.test_file(file), |exam| self.mark_file(file, exam));
        let mut results: Results = paths.par_iter().map(|file| (file.display().to_string(), outcomes(file))).collect();
        if let Some(folder) = &self.recordings {
            save_recordings(folder, &mut results)?;
        }
        if let Some(path) = &self.junit {
            let suites: Vec<_> = results.iter().map(|(file, outcomes)| suite(file, outcomes)).collect();
            files::write(path, junit::document(&suites)?)?;
        }
        if let Some(path) = &self.csv {
            files::write(path, table(&results)?)?;
        }
        print(&results)
    }

    fn test_file(&self, file: &Path) -> Vec<Outcome> {
        let Checked { report, tests } = check(file, &self.loading);
        if report.has_errors() {
            return vec![Outcome::unrun("the file does not load", report)];
        }
        let run = |(program, script): &(Arc<Program>, Script)| {
            let outcome = self.run_script(program, script, program.report());
            Outcome { name: format!("{}: {}", program.name(), script.name), ..outcome }
        };
        tests.par_iter().map(run).collect()
    }

    /// A broken file fails every test, so that all files have the same rows.
    fn mark_file(&self, file: &Path, exam: &Exam) -> Vec<Outcome> {
        let program = match self.loading.program(file) {
            Ok(program) => Arc::new(program),
            Err(report) => return exam.names().map(|name| Outcome::unrun(name, report.clone())).collect(),
        };
        let (sources, scripts) = exam.scripts(&program);
        let report = |diagnostics| Report { sources: sources.clone(), diagnostics };
        let run = |(name, script): (&str, Result<Script, _>)| match script {
            Ok(script) => self.run_script(&program, &script, report(Vec::new())),
            Err(errors) => Outcome::unrun(name, report(errors)),
        };
        exam.names().zip(scripts).map(run).collect()
    }

    /// `report` has the sources that a failure would point into.
    fn run_script(&self, program: &Arc<Program>, script: &Script, report: Report) -> Outcome {
        let seed = script.seed.or(self.loading.seed).unwrap_or(0);
        let Err(failure) = testing::run(script, Engine::new(program.clone(), seed)) else {
            return Outcome { failure: None, ..Outcome::unrun(&script.name, report) };
        };
        let testing::Failure { diagnostic, scan, actions } = *failure;
        let recording = self.recordings.is_some().then(|| {
            let run =
                Scenario { seed, recorded_scans: Some(scan + 1), ..Scenario::of_actions(program.clone(), actions) };
            recording::write(run.session().map_err(|report| report.to_string())?.history())
        });
        let report = Report { diagnostics: vec![diagnostic], ..report };
        Outcome { scan: Some(scan), recording, ..Outcome::unrun(&script.name, report) }
    }
}

impl Outcome {
    fn unrun(name: &str, report: Report) -> Self {
        Self { name: name.to_owned(), failure: Some(report), scan: None, recording: None, saved_as: None }
    }

    fn message(&self) -> &str {
        self.failure.as_ref().and_then(|report| report.diagnostics.first()).map_or("", |first| &first.message)
    }
}

fn print(results: &Results) -> Done {
    let (mut out, mut passed, mut failed) = (io::stdout(), 0, 0);
    for (file, outcomes) in results {
        let mut shown = None;
        for outcome in outcomes {
            writeln!(out, "{} {file}: {}", if outcome.failure.is_some() { "FAIL" } else { "ok  " }, outcome.name)?;
            // A file's own errors fail each test, and are shown once.
            outcome.failure.iter().filter(|it| shown.replace(&it.diagnostics) != Some(&it.diagnostics)).for_each(show);
            match (&outcome.saved_as, &outcome.recording) {
                (Some(path), _) => writeln!(out, "     recorded in {}", path.display())?,
                (_, Some(Err(cause))) => writeln!(out, "     not recorded: {cause}")?,
                _ => {}
            }
            *if outcome.failure.is_some() { &mut failed } else { &mut passed } += 1;
        }
    }
    writeln!(out, "{passed} passed, {failed} failed")?;
    match (passed, failed) {
        (0, 0) => Err("there are no tests here; write one as `test \"name\" { ... }` inside a block".to_owned().into()),
        (_, 0) => Ok(()),
        _ => Err(Failure::Shown),
    }
}

fn save_recordings(folder: &Path, results: &mut Results) -> Result<(), String> {
    std::fs::create_dir_all(folder).map_err(|cause| format!("cannot make the folder {}: {cause}", folder.display()))?;
    let mut count = 0;
    for (file, outcomes) in results {
        for outcome in outcomes {
            let Some(Ok(text)) = &outcome.recording else { continue };
            count += 1;
            let path = folder.join(format!("{count}-{}-{}.jsonl", name_part(file), name_part(&outcome.name)));
            files::write(&path, text)?;
            outcome.saved_as = Some(path);
        }
    }
    Ok(())
}

/// The end of the text, with only such characters as are safe in a file name.
fn name_part(text: &str) -> String {
    let words =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    words[words.ceil_char_boundary(words.len().saturating_sub(LONGEST_PART_OF_NAME))..].to_owned()
}

fn table(results: &Results) -> io::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["file", "test", "result", "scan", "message", "recording"])?;
    for (file, outcome) in results.iter().flat_map(|(file, outcomes)| outcomes.iter().map(move |each| (file, each))) {
        let result = match (&outcome.failure, outcome.scan) {
            (None, _) => "pass",
            (_, Some(_)) => "fail",
            (_, None) => "error",
        };
        let scan = outcome.scan.map(|scan| scan.to_string()).unwrap_or_default();
        let recording = outcome.saved_as.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
        let cells: [&str; 6] = [file, &outcome.name, result, &scan, outcome.message(), &recording];
        table.write_record(cells.map(|cell| as_text(cell).into_owned()))?;
    }
    table.into_inner().map_err(|error| error.into_error())
}

fn suite<'a>(file: &'a str, outcomes: &'a [Outcome]) -> junit::Suite<'a> {
    let case = |outcome: &'a Outcome| junit::Case {
        name: &outcome.name,
        failure: outcome.failure.as_ref().map(|report| (outcome.message().to_owned(), report.to_string())),
    };
    junit::Suite { name: file, cases: outcomes.iter().map(case).collect() }
}
