use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::terminal::say;
use super::{Done, Failure, Loading, programs_in, show};
use crate::compile::{self, CompiledTest, Program};
use crate::formats::open;
use crate::host::Desktop;
use crate::limits;
use crate::source::{Diagnostic, Report, Span};

/// List the errors and warnings in diagrams and libraries
#[derive(Args)]
pub struct Check {
    /// Files, built-in diagrams, or folders to search for .fbd files; a folder with none is a project of .st files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

impl Check {
    pub fn run(self) -> Done {
        let mut is_sound = true;
        for file in programs_in(&self.files)? {
            let Checked { report, .. } = check(&file, &self.loading);
            show(&report);
            is_sound &= !report.has_errors();
            if !report.has_errors() {
                say(format_args!("{}: ok", file.display()))?;
            }
        }
        if is_sound { Ok(()) } else { Err(Failure::Shown) }
    }
}

pub struct Checked {
    pub report: Report,
    pub tests: Vec<CompiledTest>,
}

/// Compiles each block of a file, or just the one that `--top` names, and their tests.
pub fn check(file: &Path, loading: &Loading) -> Checked {
    let blocks = open::workspace(&Desktop, file, &loading.options()).and_then(|workspace| {
        let is_one = loading.top.is_some() || workspace.is_only_text();
        let main = (is_one || workspace.has_tests_outside_blocks())
            .then(|| workspace.top(loading.top.as_deref()))
            .transpose()?;
        let blocks: Vec<_> = if is_one { main.into_iter().collect() } else { workspace.standalone_blocks().collect() };
        Ok((workspace, blocks))
    });
    let (workspace, blocks) = match blocks {
        Ok(found) => found,
        Err(report) => return Checked { report, tests: Vec::new() },
    };

    let (mut diagnostics, mut tests) = (Vec::new(), Vec::new());
    for block in blocks.iter().rev() {
        if diagnostics.iter().any(|each: &Diagnostic| each.is_final) {
            break;
        }
        match Program::new(&workspace, block, loading.period).map(Arc::new) {
            Err(report) => diagnostics.extend(report.diagnostics),
            Ok(program) => {
                diagnostics.extend(program.warnings.iter().cloned());
                for test in program.tests().into_iter().rev() {
                    match CompiledTest::new(&program, block, test) {
                        Ok(test) => tests.push(test),
                        Err(report) => diagnostics.extend(report.diagnostics),
                    }
                }
            }
        }
    }
    tests.reverse();
    for block in workspace.dependent_blocks().filter(|_| loading.top.is_none()) {
        if diagnostics.len() < limits::ERRORS && !diagnostics.iter().any(|each| each.is_final) {
            diagnostics.extend(compile::errors_in(&workspace, &block));
        }
    }
    // A fault in a macro shows in each block that uses it.
    let placeless = |diagnostic: &Diagnostic| (diagnostic.span == Span::NOWHERE).then(|| diagnostic.message.clone());
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span, placeless(diagnostic)));
    diagnostics.dedup_by(|a, b| a.span == b.span && a.severity == b.severity && placeless(a) == placeless(b));
    if diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.retain(Diagnostic::is_error);
    }
    diagnostics.truncate(limits::ERRORS);
    Checked { report: workspace.report(diagnostics), tests }
}
