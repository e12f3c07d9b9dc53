use std::path::PathBuf;

use clap::Args;

use super::{Done, Loading};

#[derive(Args)]
pub struct Window {
    /// The file or built-in diagram to open in the window
    #[arg(default_value = "minesweeper")]
    pub file: PathBuf,
    /// Show only the operator panel
    #[arg(long)]
    panel: bool,
    #[command(flatten)]
    loading: Loading,
}

impl Window {
    #[cfg(feature = "gui")]
    pub fn run(self) -> Done {
        let seed = self.loading.seed.unwrap_or_else(|| fastrand::u64(..));
        Ok(crate::ui::open(self.loading.program(&self.file)?, seed)?)
    }

    #[cfg(not(feature = "gui"))]
    pub fn run(self) -> Done {
        Err("this build has no window; `fbdsim --help` lists the commands that need none".to_owned().into())
    }
}
