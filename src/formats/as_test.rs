//! A run as a diagram test, so that what was done once by hand is checked from then on.

use super::trace::{Columns, Row};
use crate::compile::{Engine, Program};
use crate::limits;
use crate::simulator::{Action, History, Retained, Scenario, scan_with};
use crate::source::Diagnostic;
use crate::value::quote;

/// Why a run cannot be written as a test.
#[derive(Debug, thiserror::Error)]
pub enum AsTestError {
    #[error("this run is too long to be a test")]
    TooLong,
    #[error("a test cannot edit its diagram, as this run did; restart, or save it as a recording")]
    HasEdits,
    #[error("the test would have more than {} steps, which is the limit", limits::REPEATED_ITEMS)]
    TooManySteps,
    #[error(transparent)]
    Outputs(#[from] Box<Diagnostic>),
}

/// A `test` to put in the diagram's file. It repeats each action in its scan. Before each, and at the end, it expects
/// the outputs that have changed.
pub fn write(history: &History, name: &str) -> Result<String, AsTestError> {
    if !history.has_all_events() || history.present() >= limits::TEST_SCANS {
        return Err(AsTestError::TooLong);
    }
    if history.events().has_edits() {
        return Err(AsTestError::HasEdits);
    }
    if history.events().len() > limits::REPEATED_ITEMS {
        return Err(AsTestError::TooManySteps);
    }
    let (start, program) = (history.start(), history.program_at(history.present()));
    let actions: Vec<_> = history.events().actions_in(..).collect();

    let outputs = Columns::new(program, None)?;
    let engine = start.retained.start(program.clone(), start.seed);
    let mut script = Script { engine, outputs, expected: None, steps: start_values(&start.retained) };
    for together in actions.chunk_by(|a, b| a.0 == b.0) {
        script.settle_before(together[0].0, false);
        script.act(together.iter().map(|(_, action)| action));
    }
    script.settle_before(history.present() + 1, true);
    text(program, name, start.seed, &script.steps)
}

/// One that repeats a scenario with no edit, and expects only a condition at its end.
pub fn ending_with(scenario: &Scenario, name: &str, condition: &str) -> Result<String, AsTestError> {
    let (mut steps, actions) = (start_values(&scenario.retained), scenario.events.actions_in(..).collect::<Vec<_>>());
    for together in actions.chunk_by(|a, b| a.0 == b.0) {
        steps.extend(at_scan(together[0].0, together.iter().map(|(_, action)| action)));
    }
    let rest = scenario.scans() - scenario.events.last_scan().map_or(0, |last| last + 1);
    steps.extend(wait(rest).into_iter().chain([format!("expect {condition}")]));
    text(&scenario.program, name, scenario.seed, &steps)
}

fn text(program: &Program, name: &str, seed: u64, steps: &[String]) -> Result<String, AsTestError> {
    if steps.len() > limits::REPEATED_ITEMS {
        return Err(AsTestError::TooManySteps);
    }
    let heading =
        format!("// A run of {}.\ntest {} seed {seed} period {}", program.name(), quote(name), program.period);
    let body: String = steps.iter().map(|step| format!("    {step}\n")).collect();
    Ok(format!("{heading} {{\n{body}}}\n"))
}

fn start_values(retained: &Retained) -> Vec<String> {
    let lines = retained.entries().map(|(path, entry)| {
        format!("retained {} = {}{}", quote(path), entry.value, if entry.is_bad { " bad" } else { "" })
    });
    lines.collect()
}

fn at_scan<'a>(scan: u64, actions: impl Iterator<Item = &'a Action>) -> Vec<String> {
    match &actions.map(Action::to_string).collect::<Vec<_>>()[..] {
        [only] => vec![format!("at scan {scan} {{ {only} }}")],
        all => [format!("at scan {scan} {{")]
            .into_iter()
            .chain(all.iter().map(|it| format!("    {it}")))
            .chain(["}".into()])
            .collect(),
    }
}

fn wait(scans: u64) -> Option<String> {
    (scans > 0).then(|| format!("wait {scans} {}", if scans == 1 { "scan" } else { "scans" }))
}

struct Script {
    /// It has run the steps so far.
    engine: Engine,
    outputs: Columns,
    expected: Option<Row>,
    steps: Vec<String>,
}

impl Script {
    fn act<'a>(&mut self, actions: impl ExactSizeIterator<Item = &'a Action> + Clone) {
        self.steps.extend(at_scan(self.engine.scans(), actions.clone()));
        scan_with(&mut self.engine, actions);
    }

    fn settle_before(&mut self, scan: u64, is_end: bool) {
        let idle = scan - self.engine.scans();
        (0..idle).for_each(|_| self.engine.scan());
        self.steps.extend(wait(idle));
        if scan > 0 {
            self.expect(is_end);
        }
    }

    /// At the end all but the elements of arrays are expected again, changed or not.
    fn expect(&mut self, is_end: bool) {
        let mut row = Row::default();
        self.outputs.read(&self.engine, &mut row);
        for column in &self.outputs.columns {
            let Some(value) = row.value(column).filter(|_| !row.is_bad(column)) else { continue };
            let is_known = self.expected.as_ref().is_some_and(|before| before.value(column).as_ref() == Some(&value));
            if is_known && (!is_end || column.name.contains('[')) {
                continue;
            }
            // NaN equals nothing, and an enumeration that a macro declares cannot be named from outside.
            let condition = format!("{} = {value}", column.name);
            if self.engine.program().condition(&condition).is_ok_and(|holds| holds.is_true(&self.engine)) {
                self.steps.push(format!("expect {condition}"));
            }
        }
        self.expected = Some(row);
    }
}
