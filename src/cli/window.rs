use std::path::PathBuf;

use clap::Args;

use super::serve::Bus;
use super::{Done, Loading};

#[derive(Args)]
pub struct Window {
    /// The file or built-in diagram to open in the window
    #[arg(default_value = "minesweeper")]
    pub file: PathBuf,
    /// Show only the operator panel
    #[arg(long)]
    panel: bool,
    /// A recording or a stimulus to replay; the window then pauses at its end
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    bus: Bus,
    #[command(flatten)]
    loading: Loading,
}

impl Window {
    #[cfg(feature = "gui")]
    pub fn run(self) -> Done {
        let mut run = crate::ui::Run::open(&self.file, self.loading.options(), self.loading.seed, true)?;
        run.server = self.bus.start(&run.session)?;
        Ok(crate::ui::open(crate::ui::Launch { run, inputs: self.inputs, is_panel_only: self.panel })?)
    }

    #[cfg(not(feature = "gui"))]
    pub fn run(self) -> Done {
        Err("this build has no window; `fbdsim --help` lists the commands that need none".to_owned().into())
    }
}
