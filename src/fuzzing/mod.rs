//! One way in for each kind of text that fbdsim parses. Any text gives a message or runs, and none may panic.
//! `.ci/fuzz/` searches these with coverage, and the tests here with a few seeded changes.

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::compile::{self, CompiledTest, Engine, Options, Program, compile};
use crate::drawing::svg;
use crate::fbd::syntax;
use crate::formats::{levels, recording, stimulus};
use crate::simulator::Scenario;
use crate::source::{FileId, Language, Report, Source};

/// The error, if the text is refused.
pub type Verdict = Result<(), Box<dyn std::error::Error>>;

/// What stimuli and recordings are applied to.
static TARGET: LazyLock<Arc<Program>> = LazyLock::new(|| {
    let text = "type Mode = enum { Off, Auto }
        diagram Counter {
            command add
            command load: INT
            in step: INT = 1
            in level: REAL
            in mode: Mode
            in delay: TIME
            in name: STRING[8]
            in bits: BOOL[3]
            retain out count: INT = SEL(add, prev count, prev count + step)
        }";
    Arc::new(compile(Source::new("counter.fbd", text), &|_, _| Ok(None), &Options::default()).expect("it is sound"))
});

pub fn diagram(text: &str) -> Verdict {
    syntax::highlights(text, syntax::Grammar::Diagram);
    let parses = |text: &str| syntax::parse_file(FileId::MAIN, text).1.is_empty();
    assert!(!parses(text) || parses(&syntax::format(text)), "formatting broke it");
    compile_and_scan(Source::new("fuzzed.fbd", text)).map_err(Into::into)
}

fn compile_and_scan(source: Source) -> Result<(), Report> {
    let workspace = compile::load(source, &|_, _| Ok(None))?;
    for block in workspace.standalone_blocks() {
        let program = Arc::new(Program::new(&workspace, &block, None)?);
        for test in program.tests() {
            CompiledTest::new(&program, &block, test)?;
        }
        _ = svg::picture_of(&program.top, &workspace);
        Engine::new(program, 0).scan();
    }
    Ok(())
}

pub fn project(text: &str) -> Verdict {
    foreign(Source { language: Language::Plcopen, ..Source::new("fuzzed.xml", text) })
}

pub fn structured_text(text: &str) -> Verdict {
    foreign(Source { language: Language::St, ..Source::new("fuzzed.st", text) })
}

fn foreign(source: Source) -> Verdict {
    let workspace = compile::load(source, &|_, _| Ok(None))?;
    let top = workspace.top(None)?;
    let imported = compile::import(&workspace, &top);
    let program = Arc::new(Program::new(&workspace, &top, None)?);
    _ = svg::picture_of(&program.top, &workspace);
    Engine::new(program, 0).scan();
    imported.map_err(|error| workspace.report(vec![*error]))?.map_or(Ok(()), |imported| diagram(&imported.text))
}

pub fn levels(text: &str) -> Verdict {
    let made = levels::diagram(Path::new("fuzzed.xsb"), text)?;
    assert!(syntax::parse_file(FileId::MAIN, &made).1.is_empty(), "the generated diagram does not parse");
    Ok(())
}

pub fn stimulus(text: &str) -> Verdict {
    Scenario::new(TARGET.clone(), stimulus::read("fuzzed.csv", text, &TARGET)?);
    Ok(())
}

pub fn recording(text: &str) -> Verdict {
    let scenario = recording::read("fuzzed.jsonl", text)?.scenario(
        &TARGET.workspace,
        &Options::default(),
        Some(recording::Replay::Recorded),
    );
    scenario.map(drop).map_err(Into::into)
}
