use std::path::PathBuf;

use clap::Args;

use super::inputs::{Inputs, Progress};
use super::{Done, Failure, terminal};
use crate::limits;
use crate::simulator::why::why;
use crate::simulator::{Event, Scenario, Session, Watch};
use crate::source::printable_lines;

/// Explain a signal's value, back to the action, force or constant that caused it
#[derive(Args)]
pub struct Why {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    /// A signal's path, or an expression
    signal: String,
    /// The scan to explain [default: the first in which the signal changes]
    #[arg(long, value_name = "SCAN", value_parser = clap::value_parser!(u64).range(..limits::TEST_SCANS))]
    at: Option<u64>,
    #[command(flatten)]
    inputs: Inputs,
}

impl Why {
    pub fn run(self) -> Done {
        let (scenario, _) = self.inputs.scenario(&self.file)?;
        // A slip in the name should not wait for a long run, but an edit may yet bring the signal in.
        if !scenario.events.iter().any(|(_, event)| matches!(event, Event::Edit(_))) {
            scenario.program.probe(&self.signal)?;
        }
        let session = match self.at {
            Some(scan) => run_to(&scenario, scan, |_| false)?,
            None => self.run_to_first_change(&scenario)?,
        };
        let answer = why(session.history(), &self.signal, session.present())?;
        Ok(terminal::print(printable_lines(&answer.to_string()))?)
    }

    fn run_to_first_change(&self, scenario: &Scenario) -> Result<Session, Failure> {
        let scans = scenario.recorded_scans.unwrap_or_else(|| scenario.scans().saturating_add(limits::WHY_SCANS - 1));
        let (mut watch, mut first, mut has_changed) = (Watch::new(&self.signal), None, false);
        let session = run_to(scenario, scans.clamp(1, limits::TEST_SCANS) - 1, |session| {
            if let Some(now) = watch.probe(session.engine().program()).map(|probe| probe.samples(session.engine())) {
                has_changed = *first.get_or_insert_with(|| now.clone()) != now;
            }
            has_changed
        })?;
        if !has_changed && first.is_some() {
            terminal::note(format_args!("`{}` does not change up to scan {}.", self.signal, session.present()));
        }
        Ok(session)
    }
}

fn run_to(scenario: &Scenario, last: u64, mut stops: impl FnMut(&Session) -> bool) -> Result<Session, Failure> {
    let mut progress = Progress::new(last + 1, false);
    Ok(scenario.session_while(|session| {
        progress.note(session.engine());
        !stops(session) && session.present() < last
    })?)
}
