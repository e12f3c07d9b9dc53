use std::io;
use std::path::PathBuf;

use clap::Args;

use super::failure::CommandError;
use super::{Done, Failure, Loading, show, terminal};
use crate::compile::Program;
use crate::formats::files;
use crate::host::Desktop;
use crate::link::{Map, assign};
use crate::source::{Code, Diagnostic, Span};

/// Print a diagram's Modbus map as CSV, and report addresses that cannot be mapped
#[derive(Args)]
pub struct Addresses {
    /// A file, or the name of a built-in diagram
    file: PathBuf,
    /// First write a free address into the file for each input, command and output that has none
    #[arg(long)]
    assign: bool,
    #[command(flatten)]
    loading: Loading,
}

impl Addresses {
    pub fn run(self) -> Done {
        if self.assign {
            self.assign(&self.loading.program(&self.file)?)?;
        }
        let program = self.loading.program(&self.file)?;
        let map = Map::of(&program);
        let names: Vec<_> = assign::missing(&program, &map).into_iter().map(|each| each.signal).collect();
        let offer =
            Diagnostic::warning(Code::NoAddress, Span::NOWHERE, format!("these have no address: {}", names.join(", ")));
        let offer = (!names.is_empty()).then(|| offer.hint("--assign writes free ones into the file"));
        show(&program.workspace.report(map.problems.iter().cloned().chain(offer).collect()));
        terminal::print(map.to_csv().map_err(io::Error::from)?)?;
        if map.problems.is_empty() { Ok(()) } else { Err(Failure::Shown) }
    }

    fn assign(&self, program: &Program) -> Done {
        let source = program.workspace.sources.main();
        if source.path.is_none() || source.is_foreign() {
            return Err(CommandError::NotAssignable(self.file.clone()).into());
        }
        let assignments = assign::missing(program, &Map::of(program));
        if !assignments.is_empty() {
            files::write(&Desktop, &self.file, assign::written_into(&source.text, &assignments))?;
        }
        Ok(())
    }
}
