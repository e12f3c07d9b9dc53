use std::path::PathBuf;

use clap::Args;

use super::failure::CommandError;
use super::{Done, show, terminal};
use crate::compile::library::Dialect;
use crate::compile::{self, Options};
use crate::formats::files;
use crate::formats::kind::Kind;
use crate::formats::open;
use crate::formats::outputs::Outputs;
use crate::host::Desktop;

/// Translate a PLCopen XML project to the diagram language
#[derive(Args)]
pub struct Import {
    /// An .xml file, or a project folder that holds plc.xml
    project: PathBuf,
    /// Where to save the diagram [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Make this POU the diagram, in place of what the project runs
    #[arg(long, value_name = "NAME")]
    top: Option<String>,
    /// Whose blocks the project expects: openplc or codesys [default: those of the tool that wrote it]
    #[arg(long, value_name = "NAME")]
    dialect: Option<Dialect>,
}

impl Import {
    pub fn run(self) -> Done {
        if let Some(output) = self.output.as_ref().filter(|output| files::has_extension(output, "xml")) {
            return Err(CommandError::DiagramMislabelled(output.clone()).into());
        }
        let options = Options { top: self.top, dialect: self.dialect, ..Options::default() };
        let source = open::source(&Desktop, &self.project, &options)?;
        if !source.is_translated {
            return Err(CommandError::NotAProject(source.name).into());
        }
        // A translation with errors is saved too, since it can be mended as text.
        match &self.output {
            Some(path) => {
                let output = Outputs::on(&Desktop).reading([&self.project]).claim(path, Kind::Diagram)?;
                terminal::note_backup(path, output.write(&*source.text)?);
            }
            None => terminal::print(&*source.text)?,
        }
        show(&compile::compile(source, &open::beside, &options)?.report());
        Ok(())
    }
}
