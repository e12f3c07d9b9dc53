use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::failure::CommandError;
use super::{Done, show, terminal};
use crate::compile::{self, Options, Program};
use crate::fbd::Top;
use crate::formats::kind::Kind;
use crate::formats::open;
use crate::formats::outputs::Outputs;
use crate::host::Desktop;
use crate::model::network::Network;
use crate::source::{Code, Diagnostic, Dialect, Language};

/// Print a PLCopen XML project in the diagram language
#[derive(Args)]
pub struct Import {
    /// An .xml or .st file, or a folder that holds plc.xml or .st files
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
        let workspace = open::workspace(&self.project, &options)?;
        let (main, top) = (workspace.sources.main(), workspace.top(options.top.as_deref())?);
        if let Some(obstacle) = compile::obstacle_to_import(&top) {
            return Err(workspace.report(vec![obstacle]).into());
        }
        let generated = || main.is_generated.then(|| main.clone());
        let text = compile::import(&workspace, &top)
            .or_else(generated)
            .ok_or_else(|| CommandError::NotAProject(main.name.clone()))?
            .text;
        let compiled = Program::new(&workspace, &top, None);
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
        if let Top::Network(top) = &top {
            let networks = top.callees().into_iter().chain([top]).filter(|network| network.listing.is_some());
            let remark = |network: &Arc<Network>| {
                let message =
                    format!("`{}` is printed as boxes and wires, without its text and comments", network.name.as_str());
                Diagnostic::warning(Code::Unsupported, network.span, message)
            };
            show(&workspace.report(networks.map(remark).collect()));
        }
        Ok(())
    }
}
