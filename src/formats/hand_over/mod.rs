//! The report for a hand-over: one printable page with all that says what a diagram does.

mod alarms;
mod html;
mod signals;

use std::io;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use html::MARK;

use crate::compile::{Engine, Program, TestCompiler};
use crate::drawing::svg;
use crate::simulator::testing::{self, Ending};
use crate::source::{Report, Span};
use html::Page;

/// In grid units: what fits below the headings on a printed page, at the scale that `style.css` sets.
const PAGE_HEIGHT: f32 = 54.0;

/// It runs the diagram's tests, with this seed for those that state none.
pub fn write(program: &Arc<Program>, seed: u64) -> io::Result<String> {
    let (mut page, mut engine) = (Page::default(), Engine::new(program.clone(), seed));
    engine.scan();
    signals::io_list(&mut page, &engine);
    alarms::list(&mut page, &engine);
    tests(&mut page, program, seed);
    signals::cross_reference(&mut page, program);
    sheets(&mut page, program)?;
    let source =
        std::path::Path::new(&program.workspace.sources.main().name).file_name().unwrap_or_default().to_string_lossy();
    let origin =
        format!("From {source}, with a period of {}. Written by fbdsim {}.", program.period, env!("CARGO_PKG_VERSION"));
    Ok(page.finish(program.name().as_str(), &[program.top.help().to_owned(), origin]))
}

fn tests(page: &mut Page, program: &Arc<Program>, seed: u64) {
    let mut compiler = TestCompiler::new(program.workspace.clone(), None, None);
    let compiled: Vec<_> = compiler
        .cases()
        .into_iter()
        .filter(|case| !case.is_claim)
        .map(|case| (compiler.compile(&case), case))
        .collect();
    let first_error = |report: &Report| {
        report.diagnostics.iter().find(|it| it.is_error()).map(|it| it.message.clone()).unwrap_or_default()
    };
    let rows = compiled.par_iter().map(|(test, case)| {
        let (result, cause) = match test.as_ref().map(|it| testing::run(&it.program, &it.script, seed).ending) {
            Ok(Ending::Passed | Ending::Proved) => ("Passed", String::new()),
            Ok(Ending::ExpectedNothing) => ("Expects nothing", String::new()),
            Ok(Ending::Unknown(how_far)) => ("Unknown", how_far),
            Ok(Ending::Failed(cause)) => ("FAILED", cause.message),
            Err(report) => ("FAILED", first_error(report)),
        };
        [case.block_name().unwrap_or(program.name()).as_str().to_owned(), case.name.clone(), result.to_owned(), cause]
    });
    let rows: Vec<_> = rows.collect();
    page.chapter("Tests");
    if !rows.is_empty() {
        page.paragraph(&format!("{} of {} passed.", rows.iter().filter(|row| row[2] == "Passed").count(), rows.len()));
    }
    page.table(["Block", "Test", "Result", "Cause"], &rows, "There are none.");
}

/// Each macro once, as its first instance has it.
fn sheets(page: &mut Page, program: &Program) -> io::Result<()> {
    page.chapter("Sheets");
    let mut seen = FxHashSet::default();
    for unit in program.top.macros() {
        let Some(span) = unit.as_macro().map(|it| it.span).filter(|span| *span != Span::NOWHERE && seen.insert(*span))
        else {
            continue;
        };
        let file = program.workspace.sources.get(span.file).filter(|_| program.workspace.is_built_in(span.file));
        let (listing, has_drawing) =
            unit.network().map_or((None, false), |it| (it.listing.as_ref(), !it.drawing.is_empty()));
        page.together(|page| {
            page.heading(&format!(
                "{}{}",
                unit.name.as_str(),
                file.map(|file| format!(", from {}", file.name)).unwrap_or_default()
            ));
            page.paragraph(unit.help());
            if listing.is_none() || has_drawing {
                svg::pages_of(&unit, &program.workspace, PAGE_HEIGHT)?.iter().for_each(|it| page.picture(it));
            }
            if let Some(listing) = listing {
                page.listing(&listing.text);
            }
            io::Result::Ok(())
        })?;
    }
    Ok(())
}
