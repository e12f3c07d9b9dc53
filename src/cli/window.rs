use std::path::PathBuf;

use clap::Args;

use super::link_flags::LinkFlags;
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
    links: LinkFlags,
    #[command(flatten)]
    loading: Loading,
}

impl Window {
    #[cfg(feature = "gui")]
    pub fn run(self) -> Done {
        use crate::editing::Document;
        use crate::host::Desktop;
        use crate::link::Links;
        use crate::source::Report;
        use crate::ui::{Launch, open};
        use crate::workbench::{Setup, Workbench};

        let setup = Setup { host: &Desktop, data_folder: Desktop::data_folder(), seed: self.loading.seed };
        let options = self.loading.options();
        let mut workbench = match (self.new, self.edit) {
            (true, _) => Workbench::new(setup, Document::new(&Desktop), true),
            (_, true) => Workbench::new(setup, Document::open_to_edit(&Desktop, &self.file, options)?, true),
            _ => Workbench::open(setup, &self.file, options)?,
        };
        let (server, client) =
            (self.links.server(workbench.session())?, self.links.client(workbench.engine().program())?);
        workbench.link(Links { server, client });
        Ok(open(Launch { workbench, inputs: self.inputs, is_panel_only: self.panel }).map_err(Report::message)?)
    }

    #[cfg(not(feature = "gui"))]
    pub fn run(self) -> Done {
        Err(super::failure::CommandError::NoWindow.into())
    }
}
