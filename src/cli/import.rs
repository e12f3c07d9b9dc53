use std::path::PathBuf;

use clap::Args;

use super::failure::CommandError;
use super::{Done, show, terminal};
use crate::compile::{self, Options, Program};
use crate::formats::kind::Kind;
use crate::formats::open;
use crate::formats::outputs::Outputs;
use crate::host::Desktop;
use crate::source::{Dialect, Language};

/// Print a PLCopen XML project or Structured Text as a .fbd file, in which text stays text
#[derive(Args)]
pub struct Import {
    /// An .xml or .st file, or the folder of a project
    project: PathBuf,
    /// Where to save the diagram [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Make this POU the diagram, in place of what the project runs
    #[arg(long, value_name = "NAME")]
    top: Option<String>,
    /// Whose rules the project runs by: openplc, openplc4 or codesys [default: those of the tool that wrote it]
    #[arg(long, value_name = "NAME")]
    dialect: Option<Dialect>,
}

impl Import {
    pub fn run(self) -> Done {
        if let Some(output) = self.output.as_ref().filter(|output| open::language_of(output) != Language::Diagram) {
            return Err(CommandError::DiagramMislabelled(output.clone()).into());
        }
        let options = Options { top: self.top, dialect: self.dialect, ..Options::default() };
        let workspace = open::workspace(&Desktop, &self.project, &options)?;
        let (main, top) = (workspace.sources.main(), workspace.top(options.top.as_deref())?);
        let compiled = Program::new(&workspace, &top, None);
        let imported = compile::import(&workspace, &top).map_err(|error| workspace.report(vec![*error]))?;
        let generated = || main.is_generated.then(|| main.clone());
        let text = imported.or_else(generated).ok_or_else(|| CommandError::NotAProject(main.name.clone()))?.text;
        if compiled.as_ref().err().is_none_or(|report| compile::survives_import(&report.diagnostics)) {
            match &self.output {
                Some(path) => {
                    let output =
                        Outputs::on(&Desktop).reading_sources(&workspace.sources).claim(path, Kind::Diagram)?;
                    terminal::note_backup(path, output.write(&*text)?);
                }
                None => terminal::print(&*text)?,
            }
        }
        show(&compiled?.report());
        Ok(())
    }
}
