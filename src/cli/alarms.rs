use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::{Done, Loading};
use crate::engine::Engine;
use crate::exchange::alarms::AlarmCsv;
use crate::exchange::{files, stimulus};
use crate::simulator::{AlarmLog, scan_with};

/// Run a diagram with no window, and print its alarm history as CSV
#[derive(Args)]
pub struct Alarms {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    /// How many scans to run
    #[arg(long, value_name = "N")]
    scans: u64,
    /// A stimulus (CSV) to apply
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

impl Alarms {
    pub fn run(self) -> Done {
        let program = Arc::new(self.loading.program(&self.file)?);
        let mut actions = Vec::new();
        if let Some(path) = &self.inputs {
            actions = stimulus::read(&files::read_text(path)?, &program)
                .map_err(|cause| format!("{}:{cause}", path.display()))?;
        }
        let (mut log, mut actions) = (AlarmLog::new(&program), &actions[..]);
        let mut engine = Engine::new(program, self.loading.seed.unwrap_or(0));
        let mut out = AlarmCsv::new(io::stdout().lock())?;
        for scan in 0..self.scans {
            let due;
            (due, actions) = actions.split_at(actions.partition_point(|(at, _)| *at == scan));
            scan_with(&mut engine, due.iter().map(|(_, action)| action));
            log.extend(&engine).try_for_each(|event| out.row(event))?;
        }
        Ok(out.finish()?)
    }
}
