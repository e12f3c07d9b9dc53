use std::path::PathBuf;

use clap::Args;

use super::failure::CommandError;
use super::{Done, period, show, terminal};
use crate::compile::Options;
use crate::export::{Format, Settings, export};
use crate::formats::kind::Kind;
use crate::formats::open;
use crate::formats::outputs::Outputs;
use crate::host::Desktop;
use crate::source::Dialect;
use crate::value::Duration;

/// Write a diagram or a project as plain IEC 61131-3, for a real controller
#[derive(Args)]
pub struct Export {
    /// A file, a project, or the name of a built-in diagram
    file: PathBuf,
    /// A .st file for Structured Text, or an .xml file for PLCopen XML [default: Structured Text on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The target: openplc, openplc4 or codesys
    #[arg(long, value_name = "NAME", default_value = "openplc")]
    dialect: Dialect,
    /// Whose rules a PLCopen project or a .st file is read by [default: those of the tool that wrote it]
    #[arg(long, value_name = "NAME")]
    from: Option<Dialect>,
    /// Export this block on its own, in place of the file's diagram
    #[arg(long, value_name = "NAME")]
    top: Option<String>,
    /// The period of the task, such as 100ms, in place of the diagram's own
    #[arg(long, value_name = "TIME", value_parser = period)]
    period: Option<Duration>,
    /// The value of SEED, which becomes a constant
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Export {
    pub fn run(self) -> Done {
        let format = match &self.output {
            Some(path) => Format::of_file(path).ok_or_else(|| CommandError::ExportMislabelled(path.clone()))?,
            None => Format::Text,
        };
        let program =
            open::program(&Desktop, &self.file, &Options { top: self.top, period: self.period, dialect: self.from })?;
        let output = Outputs::on(&Desktop)
            .reading_sources(&program.workspace.sources)
            .claim_if(self.output.as_deref(), Kind::Export)?;
        let exported = export(&program, Settings { format, target: self.dialect, seed: self.seed })?;
        match output.zip(self.output) {
            Some((output, path)) => terminal::note_backup(&path, output.write(exported.text)?),
            None => terminal::print(exported.text)?,
        }
        show(&exported.warnings);
        Ok(())
    }
}
