use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::failure::CommandError;
use super::{Done, Loading, terminal};
use crate::formats::kind::Kind;
use crate::formats::outputs::Outputs;
use crate::formats::{files, hand_over};
use crate::host::Desktop;

/// Write one printable HTML file with the I/O list, the alarms, the tests and their results, the cross-reference and every sheet
#[derive(Args)]
pub struct HandOver {
    /// A file, a project, or the name of a built-in diagram
    file: PathBuf,
    /// Write to this file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

impl HandOver {
    pub fn run(self) -> Done {
        let is_mislabelled = |path: &&PathBuf| {
            path.extension().is_some() && !["html", "htm"].iter().any(|it| files::has_extension(path, it))
        };
        if let Some(output) = self.output.as_ref().filter(is_mislabelled) {
            return Err(CommandError::ReportMislabelled(output.clone()).into());
        }
        let program = Arc::new(self.loading.program(&self.file)?);
        let output = Outputs::on(&Desktop)
            .reading_sources(&program.workspace.sources)
            .claim_if(self.output.as_deref(), Kind::HandOver)?;
        let page = hand_over::write(&program, self.loading.seed.unwrap_or(0))?;
        match output {
            Some(output) => Ok(output.write(page).map(drop)?),
            None => Ok(terminal::print(page)?),
        }
    }
}
