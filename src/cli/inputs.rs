//! What the commands that run a diagram share: where its inputs come from, and a progress bar.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Failure, Loading, show};
use crate::compile::{Engine, Program};
use crate::formats::retained::Store;
use crate::formats::{files, open, recording, stimulus};
use crate::host::Desktop;
use crate::simulator::{EventLog, Fault, Scenario};

/// About how many operations pass between two looks at the clock.
const WORK_BETWEEN_UPDATES: usize = 20_000_000;
const TIME_BEFORE_BAR: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Inputs {
    /// A stimulus (CSV) to apply, or a recording to replay
    #[arg(long, value_name = "FILE")]
    pub inputs: Option<PathBuf>,
    /// What to replay a recording on, if it holds sources that differ from the file
    #[arg(long, value_enum, value_name = "WHICH", requires = "inputs")]
    replay: Option<recording::Replay>,
    /// Start from the retained values in this file, which `run` then updates unless it replays a recording
    #[arg(long, value_name = "FILE")]
    pub retained: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

impl Inputs {
    /// Flags override what a recording says.
    pub(super) fn scenario(&self, file: &Path) -> Result<(Scenario, Option<Store>), Failure> {
        let mut scenario = match &self.inputs {
            Some(path) => self.read(file, path)?,
            None => Scenario::new(Arc::new(self.loading.program(file)?), EventLog::default()),
        };
        if scenario.program.workspace.sources.iter().any(|(_, source)| source.is_foreign()) {
            show(&scenario.program.report());
        }
        let store = self.retained.as_deref().map(|path| Store::open(&Desktop, path)).transpose()?;
        scenario.seed = self.loading.seed.unwrap_or(scenario.seed);
        if let Some(store) = &store {
            scenario.retained = store.values().clone();
        }
        Ok((scenario, store))
    }

    fn read(&self, file: &Path, inputs: &Path) -> Result<Scenario, Failure> {
        let (name, text) = (inputs.display().to_string(), files::read_text(&Desktop, inputs)?);
        if recording::is_recording(&text) {
            return Ok(recording::read(&name, &text)?.scenario(
                &open::workspace(&Desktop, file, &self.loading.options())?,
                &self.loading.options(),
                self.replay,
            )?);
        }
        let program = Arc::new(self.loading.program(file)?);
        let events = stimulus::read(&name, &text, &program)?;
        Ok(Scenario::new(program, events))
    }
}

/// Says whether the watchdog is among them, which ends the run.
pub fn show_faults(faults: &[Fault], program: &Program) -> bool {
    let diagnostics = || faults.iter().map(|fault| fault.diagnostic.clone());
    diagnostics().for_each(|each| show(&program.workspace.report(vec![each])));
    diagnostics().any(|each| each.is_error())
}

/// A bar on standard error, if that is a terminal and the run turns out to be long.
pub struct Progress {
    scans: u64,
    next_update: u64,
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// A bar would tangle with rows that are being printed to the same terminal.
    pub fn new(scans: u64, prints_meanwhile: bool) -> Self {
        let is_shown = io::stderr().is_terminal() && !(prints_meanwhile && io::stdout().is_terminal());
        Self { scans, next_update: if is_shown { 0 } else { u64::MAX }, started: Instant::now(), bar: None }
    }

    pub fn note(&mut self, engine: &Engine) {
        if engine.scans() < self.next_update {
            return;
        }
        self.next_update = engine.scans() + (WORK_BETWEEN_UPDATES / engine.cost().max(100)) as u64;
        if self.started.elapsed() >= TIME_BEFORE_BAR {
            self.bar.get_or_insert_with(|| bar(self.scans, engine.scans())).set_position(engine.scans());
        }
    }
}

fn bar(scans: u64, done: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} scans, {eta} left");
    let bar = ProgressBar::new(scans).with_position(done).with_finish(ProgressFinish::AndClear);
    bar.reset_eta();
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
