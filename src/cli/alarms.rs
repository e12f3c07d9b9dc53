use std::path::PathBuf;

use clap::Args;

use super::inputs::Inputs;
use super::{Done, terminal};
use crate::formats::alarms::AlarmCsv;
use crate::simulator::AlarmLog;

/// Run a diagram with no window, and print its alarm history as CSV
#[derive(Args)]
pub struct Alarms {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    /// How many scans to run [default: all of a recording, or up to the last row of a stimulus]
    #[arg(long, value_name = "N", required_unless_present = "inputs")]
    scans: Option<u64>,
    #[command(flatten)]
    inputs: Inputs,
}

impl Alarms {
    pub fn run(self) -> Done {
        let (scenario, _) = self.inputs.scenario(&self.file)?;
        let (mut player, mut log) = (scenario.player(), AlarmLog::new(&scenario.program));
        let mut out = AlarmCsv::new(terminal::results())?;
        for _ in 0..self.scans.unwrap_or_else(|| scenario.scans()) {
            player.scan()?;
            log.extend(&player.engine).try_for_each(|event| out.row(event))?;
            if out.out().is_closed() {
                break;
            }
        }
        Ok(out.finish()?)
    }
}
