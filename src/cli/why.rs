use std::path::PathBuf;

use clap::Args;

use super::failure::CommandError;
use super::inputs::{Inputs, Progress, show_faults};
use super::{Done, Failure, terminal};
use crate::compile::{Engine, Program};
use crate::limits;
use crate::model::OpenBoxes;
use crate::simulator::why::{why, without_pass};
use crate::simulator::{FaultLog, History, Scenario, Watch};
use crate::source::printable_lines;

/// Explain a signal's value, back to the action, force or constant that caused it
#[derive(Args)]
pub struct Why {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    /// A signal's path, or an expression. One in a loop may end with `in pass N`
    signal: String,
    /// The scan to explain [default: the first in which the signal changes]
    #[arg(long, value_name = "SCAN", value_parser = clap::value_parser!(u64).range(..limits::TEST_SCANS))]
    at: Option<u64>,
    /// Show the steps inside this library box, which is otherwise one step. It can be repeated
    #[arg(long, value_name = "BOX")]
    open: Vec<String>,
    /// Show the steps inside every library box
    #[arg(long, conflicts_with = "open")]
    open_all: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Why {
    pub fn run(self) -> Done {
        let (scenario, _) = self.inputs.scenario(&self.file)?;
        // A slip in the name should not wait for a long run, but an edit may yet bring the signal in.
        if !scenario.events.has_edits() {
            scenario.program.probe(without_pass(&self.signal).0)?;
            self.open_boxes(&scenario.program)?;
        }
        let (history, faults) = match self.at {
            Some(scan) => run_to(&scenario, scan, |_| false)?,
            None => self.run_to_first_change(&scenario)?,
        };
        let (scan, program) = (history.present(), history.program_at(history.present()));
        if show_faults(faults.all(), program) && self.at != Some(scan) {
            return Err(Failure::Shown);
        }
        let answer = why(&history, &self.signal, scan, self.open_boxes(program)?)?;
        terminal::print(printable_lines(&answer.to_string()))?;
        if let Some(closed) = answer.steps().iter().filter(|step| step.hidden > 0).find_map(|it| it.closed_box.as_ref())
        {
            terminal::note(format_args!("A library box is one step. To look inside, add `--open {closed}`."));
        }
        Ok(())
    }

    fn open_boxes(&self, program: &Program) -> Result<OpenBoxes, CommandError> {
        if self.open_all {
            return Ok(OpenBoxes::All);
        }
        let path_of = |text: &String| {
            let path = program.observer().path(text);
            path.filter(|path| program.instance(path).is_some_and(|inside| inside.unit.is_macro()))
                .ok_or_else(|| CommandError::NothingToOpen(text.clone()))
        };
        self.open.iter().map(path_of).collect::<Result<_, _>>().map(OpenBoxes::These)
    }

    fn run_to_first_change(&self, scenario: &Scenario) -> Result<(History, FaultLog), Failure> {
        let scans = scenario.recorded_scans.unwrap_or_else(|| scenario.scans().saturating_add(limits::WHY_SCANS - 1));
        let (mut watch, mut first, mut has_changed) = (Watch::new(without_pass(&self.signal).0), None, false);
        let (history, faults) = run_to(scenario, scans.clamp(1, limits::TEST_SCANS) - 1, |engine| {
            if let Some(now) = watch.probe(engine.program()).map(|probe| probe.samples(engine)) {
                has_changed = *first.get_or_insert_with(|| now.clone()) != now;
            }
            has_changed
        })?;
        if !has_changed && first.is_some() {
            terminal::note(format_args!("`{}` does not change up to scan {}.", self.signal, history.present()));
        }
        Ok((history, faults))
    }
}

/// The faults are those since the last edit.
fn run_to(
    scenario: &Scenario,
    last: u64,
    mut stops: impl FnMut(&Engine) -> bool,
) -> Result<(History, FaultLog), Failure> {
    let (mut progress, mut faults) = (Progress::new(last + 1, false), FaultLog::default());
    let history = scenario.history_while(|engine| {
        progress.note(engine);
        if scenario.events.edit_in(engine.scans() - 1).is_some() {
            faults = FaultLog::default();
        }
        let has_tripped = faults.extend(engine).iter().any(|fault| fault.diagnostic.is_error());
        !stops(engine) && !has_tripped && engine.scans() <= last
    })?;
    Ok((history, faults))
}
