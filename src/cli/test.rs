use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use rayon::prelude::*;

use super::check::{Checked, check};
use super::failure::CommandError;
use super::marking::{Class, Exam, HandIn, Marked, sheet};
use super::terminal::say;
use super::{Done, Failure, Loading, period, programs_in, show};
use crate::compile::{CompiledTest, Engine, Program};
use crate::formats::kind::Kind;
use crate::formats::outputs::OutputError;
use crate::formats::outputs::{Outputs, claim_folder, name_part};
use crate::formats::recording::RecordingError;
use crate::formats::table::{self, as_text};
use crate::formats::{junit, recording};
use crate::host::{Desktop, Host};
use crate::limits;
use crate::model::script::Script;
use crate::prove::{self, Budget};
use crate::simulator::testing::{self, Ending, TestResult};
use crate::source::{Code, Diagnostic, Report};
use crate::value::Duration;

/// Run the tests inside diagrams and libraries, or one set of tests on many files
#[derive(Args)]
pub struct Test {
    /// Files, built-in diagrams, or folders to search for .fbd files (with --tests, the hand-ins of a class)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Apply the tests in this file to each FILE, in place of their own
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// Write a mark sheet as CSV, with a row for each student and the points for each test
    #[arg(long, value_name = "FILE", requires = "tests")]
    marks: Option<PathBuf>,
    /// How long to work on each of the exam's claims, for each hand-in
    #[arg(long, value_name = "TIME", value_parser = period, default_value = "5s", requires = "tests")]
    time: Duration,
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
    recording: Option<Result<String, NotRecorded>>,
    saved_as: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
enum NotRecorded {
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error(transparent)]
    Output(#[from] OutputError),
}

/// Each file's name, and how its tests went.
type Results = Vec<(String, Vec<Outcome>)>;

impl Test {
    pub fn run(self) -> Done {
        let exam = self.tests.as_deref().map(Exam::read).transpose()?;
        let Some(exam) = exam else {
            let files = programs_in(&self.files)?;
            let outputs = Outputs::on(&Desktop).reading(&files);
            return print(&self.results(&files, outputs, |file| (file.display().to_string(), self.test_file(file)))?);
        };
        let written: Vec<_> =
            [&self.marks, &self.csv, &self.junit, &self.recordings].into_iter().flat_map(Option::as_deref).collect();
        let class = Class::gather(&self.files, exam.sources.main(), &written)?;
        let mut outputs = Outputs::on(&Desktop).reading_sources(&exam.sources).reading(&class.hand_ins);
        let marks = outputs.claim_if(self.marks.as_deref(), Kind::MarkSheet)?;
        let results =
            self.results(&class.hand_ins, outputs, |it| (it.name.display().to_string(), self.mark(it, &exam)))?;
        if let Some(output) = marks {
            let marked = class.hand_ins.iter().zip(&results).map(|(hand_in, (_, outcomes))| Marked {
                hand_in,
                passes: outcomes.iter().map(|it| it.failure.is_none()).collect(),
                remark: outcomes
                    .iter()
                    .find(|it| it.failure.is_some() && it.scan.is_none())
                    .map(|it| it.message().to_owned()),
            });
            output.write(sheet(&exam, &marked.collect::<Vec<_>>())?)?;
        }
        print(&results)
    }

    /// Runs the tests of each file, and writes all that was asked for but the mark sheet.
    fn results<F: Sync>(
        &self,
        files: &[F],
        mut outputs: Outputs,
        outcomes: impl Fn(&F) -> (String, Vec<Outcome>) + Sync + Send,
    ) -> Result<Results, Failure> {
        if let Some(folder) = &self.recordings {
            claim_folder(&Desktop, folder)?;
        }
        let junit = outputs.claim_if(self.junit.as_deref(), Kind::Junit)?;
        let csv = outputs.claim_if(self.csv.as_deref(), Kind::Marks)?;

        let mut results: Results = files.par_iter().map(outcomes).collect();
        if let Some(folder) = &self.recordings {
            save_recordings(folder, &mut results, &mut outputs);
        }
        if let Some(output) = junit {
            let suites: Vec<_> = results.iter().map(|(file, outcomes)| suite(file, outcomes)).collect();
            output.write(junit::document(&suites)?)?;
        }
        if let Some(output) = csv {
            output.write(table(&results)?)?;
        }
        Ok(results)
    }

    fn test_file(&self, file: &Path) -> Vec<Outcome> {
        let Checked { report, tests } = check(file, &self.loading);
        if report.has_errors() {
            return vec![Outcome::unrun("the file does not load", report)];
        }
        let run = |CompiledTest { program, script }: &CompiledTest| {
            let outcome = self.run_script(program, script, program.report());
            Outcome { name: format!("{}: {}", program.name(), script.name), ..outcome }
        };
        tests.par_iter().filter(|test| test.script.claim.is_none()).map(run).collect()
    }

    /// A broken file fails every test, so that all files have the same rows.
    fn mark(&self, hand_in: &HandIn, exam: &Exam) -> Vec<Outcome> {
        let names = exam.questions.iter().map(|question| question.name.as_str());
        let program = match exam.program(hand_in, self.loading.options()) {
            Ok(program) => Arc::new(program),
            Err(report) => return names.map(|name| Outcome::unrun(name, report.clone())).collect(),
        };
        let (sources, scripts) = exam.scripts(&program);
        let sources = hand_in.as_named(&sources);
        let report = |diagnostics| Report { sources: sources.clone(), diagnostics };
        let run = |(name, script): (&str, Result<Script, _>)| match script {
            Ok(script) => self.run_script(&program, &script, report(Vec::new())),
            Err(errors) => Outcome::unrun(name, report(errors)),
        };
        names.zip(scripts).map(run).collect()
    }

    /// `report` has the sources that a failure would point into.
    fn run_script(&self, program: &Arc<Program>, script: &Script, report: Report) -> Outcome {
        let TestResult { ending, scenario, .. } = self.result_of(program, script);
        let (diagnostic, scan) = match (ending, &script.claim) {
            (Ending::Failed(diagnostic), _) => (diagnostic, Some(scenario.scans() - 1)),
            (Ending::Unknown(how_far), Some(claim)) => {
                let message = format!("\"{}\" was neither proved nor refuted: {how_far}", script.name);
                (Diagnostic::error(Code::Failed, claim.condition.span, message), None)
            }
            _ => return Outcome { failure: None, ..Outcome::unrun(&script.name, report) },
        };
        let recording = scan.and(self.recordings.as_ref()).map(|_| Ok(recording::of_scenario(&scenario)?));
        Outcome { scan, recording, ..Outcome::unrun(&script.name, Report { diagnostics: vec![diagnostic], ..report }) }
    }

    fn result_of(&self, program: &Arc<Program>, script: &Script) -> TestResult {
        if let Some(claim) = &script.claim {
            return prove::test_result(program, claim, &Budget::new(self.time.to_std(), &|| Desktop.now(), &|| true));
        }
        // It is counted and not timed, so that a mark does not depend on the machine.
        let work = Cell::new(0);
        let may_go_on = |engine: &Engine| {
            work.set(work.get() + (engine.loop_work() as u64).saturating_sub(limits::MARKING_WORK_FOR_A_SCAN));
            let is_too_slow = self.tests.is_some() && work.get() > limits::MARKING_WORK;
            if is_too_slow { Err("the test was stopped, because this hand-in's loops take too long") } else { Ok(()) }
        };
        testing::run_while(program, script, self.loading.seed.unwrap_or(0), &may_go_on)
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
    let (mut passed, mut failed) = (0, 0);
    for (file, outcomes) in results {
        let mut shown = None;
        for outcome in outcomes {
            say(format_args!("{} {file}: {}", if outcome.failure.is_some() { "FAIL" } else { "ok  " }, outcome.name))?;
            // A file's own errors fail each test, and are shown once.
            if let Some(report) = &outcome.failure
                && shown.replace(&report.diagnostics) != Some(&report.diagnostics)
            {
                show(report);
            }
            match (&outcome.saved_as, &outcome.recording) {
                (Some(path), _) => say(format_args!("     recorded in {}", path.display()))?,
                (_, Some(Err(cause))) => say(format_args!("     not recorded: {cause}"))?,
                _ => {}
            }
            *if outcome.failure.is_some() { &mut failed } else { &mut passed } += 1;
        }
    }
    say(format_args!("{passed} passed, {failed} failed"))?;
    match (passed, failed) {
        (0, 0) => Err(CommandError::NoTests.into()),
        (_, 0) => Ok(()),
        _ => Err(Failure::Shown),
    }
}

/// A recording that cannot be saved costs none of the other results.
fn save_recordings(folder: &Path, results: &mut Results, outputs: &mut Outputs) {
    let mut count = 0;
    for (file, outcomes) in results {
        for outcome in outcomes {
            let Some(Ok(text)) = &outcome.recording else { continue };
            count += 1;
            let path = folder.join(format!("{count}-{}-{}.jsonl", name_part(file), name_part(&outcome.name)));
            match outputs.claim(&path, Kind::Recording).and_then(|output| Ok(output.write(text)?)) {
                Ok(_) => outcome.saved_as = Some(path),
                Err(cause) => outcome.recording = Some(Err(cause.into())),
            }
        }
    }
}

fn table(results: &Results) -> io::Result<Vec<u8>> {
    let mut table = table::writer(Vec::new());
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
        fault: outcome.failure.as_ref().map(|report| junit::Fault {
            is_error: outcome.scan.is_none(),
            message: outcome.message().to_owned(),
            report: report.to_string(),
        }),
    };
    junit::Suite { name: file, cases: outcomes.iter().map(case).collect() }
}
