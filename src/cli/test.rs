use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use rayon::prelude::*;

use super::check::{Checked, check};
use super::{Done, Failure, Loading, files_in, show};
use crate::compile::Program;
use crate::compile::script::Script;
use crate::engine::Engine;
use crate::exchange::{files, junit};
use crate::simulator::testing;
use crate::syntax::Report;

/// Run the tests inside diagrams and libraries
#[derive(Args)]
pub struct Test {
    /// Files, built-in diagrams, or folders to search for .fbd files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

struct Outcome {
    name: String,
    failure: Option<Report>,
}

impl Test {
    pub fn run(self) -> Done {
        let paths = files_in(&self.files)?;
        let results: Vec<_> = paths.par_iter().map(|file| (file.display().to_string(), self.test_file(file))).collect();
        if let Some(path) = &self.junit {
            files::write(
                path,
                junit::document(&results.iter().map(|(file, outcomes)| suite(file, outcomes)).collect::<Vec<_>>())?,
            )?;
        }

        let (mut out, mut passed, mut failed) = (io::stdout(), 0, 0);
        for (file, outcome) in results.iter().flat_map(|(file, outcomes)| outcomes.iter().map(move |each| (file, each)))
        {
            writeln!(out, "{} {file}: {}", if outcome.failure.is_some() { "FAIL" } else { "ok  " }, outcome.name)?;
            outcome.failure.iter().for_each(show);
            *if outcome.failure.is_some() { &mut failed } else { &mut passed } += 1;
        }
        writeln!(out, "{passed} passed, {failed} failed")?;
        match (passed, failed) {
            (0, 0) => {
                Err("there are no tests here; write one as `test \"name\" { ... }` inside a block".to_owned().into())
            }
            (_, 0) => Ok(()),
            _ => Err(Failure::Shown),
        }
    }

    fn test_file(&self, file: &Path) -> Vec<Outcome> {
        let Checked { report, tests } = check(file, &self.loading);
        if report.has_errors() {
            return vec![Outcome { name: "the file has errors".into(), failure: Some(report) }];
        }
        let run = |(program, script): &(Arc<Program>, Script)| {
            let engine = Engine::new(program.clone(), script.seed.or(self.loading.seed).unwrap_or(0));
            let failure =
                testing::run(script, engine).err().map(|failure| program.workspace.report(vec![failure.diagnostic]));
            Outcome { name: format!("{}: {}", program.name(), script.name), failure }
        };
        tests.par_iter().map(run).collect()
    }
}

fn suite<'a>(file: &'a str, outcomes: &'a [Outcome]) -> junit::Suite<'a> {
    let case = |outcome: &'a Outcome| junit::Case {
        name: &outcome.name,
        failure: outcome.failure.as_ref().map(|report| (report.diagnostics[0].message.clone(), report.to_string())),
    };
    junit::Suite { name: file, cases: outcomes.iter().map(case).collect() }
}
