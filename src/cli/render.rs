use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::failure::CommandError;
use super::{Done, terminal};
use crate::compile::{Options, Program};
use crate::drawing::svg;
use crate::fbd::Workspace;
use crate::formats::files;
use crate::formats::kind::Kind;
use crate::formats::open;
use crate::formats::outputs::Outputs;
use crate::host::Desktop;
use crate::model::Unit;
use crate::source::{Code, Diagnostic, FileId, Report, Span};
use crate::value::Name;

/// Draw a diagram or a macro as SVG
#[derive(Args)]
pub struct Render {
    /// A file, a project, or the name of a built-in diagram
    file: PathBuf,
    /// Draw this macro in place of the file's diagram
    #[arg(long, value_name = "NAME")]
    block: Option<String>,
    /// Write to this file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Render {
    pub fn run(self) -> Done {
        let is_mislabelled = |output: &&PathBuf| output.extension().is_some() && !files::has_extension(output, "svg");
        if let Some(output) = self.output.as_ref().filter(is_mislabelled) {
            return Err(CommandError::PictureMislabelled(output.clone()).into());
        }
        let workspace =
            open::workspace(&Desktop, &self.file, &Options { top: self.block.clone(), ..Options::default() })?;
        let mut outputs = Outputs::on(&Desktop).reading_sources(&workspace.sources);
        let output = outputs.claim_if(self.output.as_deref(), Kind::Picture)?;
        let unit = find(&workspace, self.block.as_deref())?;
        let picture = svg::picture_of(&unit, &workspace)?;
        match output {
            Some(output) => Ok(output.write(picture).map(drop)?),
            None => Ok(terminal::print(picture)?),
        }
    }
}

/// A macro as its first instance in the diagram has it, which settles its parameters, or else on its own.
fn find(workspace: &Arc<Workspace>, block: Option<&str>) -> Result<Arc<Unit>, Report> {
    let compile = |definition| Program::new(workspace, &definition, None).map(|program| program.top);
    let Some(name) = block.map(Name::new) else { return compile(workspace.top(None)?) };
    let alone = || {
        workspace.top(block).and_then(compile).map_err(|report| match workspace.definition(FileId::MAIN, &name) {
            None if workspace.foreign(FileId::MAIN).is_none() => {
                let known: Vec<_> = workspace.definitions(FileId::MAIN).map(|it| it.block.name.name.clone()).collect();
                let file = &workspace.sources.main().name;
                let error =
                    Diagnostic::error(Code::UnknownName, Span::NOWHERE, format!("{file} has no macro called `{name}`"));
                workspace.report(vec![error.suggest(name.as_str(), known.iter().map(Name::as_str))])
            }
            _ => report,
        })
    };
    match workspace.top(None).map(compile) {
        Ok(Ok(top)) => top.find_macro(&name).map_or_else(alone, Ok),
        Ok(Err(errors)) => alone().map_err(|_| errors),
        Err(_) => alone(),
    }
}
