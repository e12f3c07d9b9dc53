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
    /// Open the diagram in the editor, even if it has errors
    #[arg(long, conflicts_with = "panel")]
    edit: bool,
    /// Start with an empty diagram in the editor
    #[arg(long, conflicts_with_all = ["panel", "file", "edit"])]
    new: bool,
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
        use crate::editing::{Document, recovery};
        use crate::ui::{Launch, Run, open};

        let (options, seed) = (self.loading.options(), self.loading.seed);
        let mut run = match (self.new, self.edit) {
            (true, _) => Run::of(Document::new(), seed, true),
            (_, true) => Run::of(Document::open(&self.file, options)?, seed, true),
            _ => Run::open(&self.file, options, seed, true)?,
        };
        run.server = self.bus.start(&run.session)?;
        let (inputs, is_editing) = (self.inputs, self.new || self.edit);
        let launch = Launch { run, inputs, is_panel_only: self.panel, is_editing, recovery: recovery::folder() };
        Ok(open(launch).map_err(crate::source::Report::message)?)
    }

    #[cfg(not(feature = "gui"))]
    pub fn run(self) -> Done {
        Err(super::CommandError::NoWindow.into())
    }
}
