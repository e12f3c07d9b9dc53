use std::path::{Path, PathBuf};

use clap::Args;

use super::terminal::say;
use super::{Done, Failure, files_in, show};
use crate::fbd::syntax::{format, parse_file};
use crate::formats::files;
use crate::host::Desktop;
use crate::source::{Report, Source, Sources};

/// Tidy the white space in .fbd files
#[derive(Args)]
pub struct Fmt {
    /// Files, or folders to search for .fbd files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn run(self) -> Done {
        let mut is_sound = true;
        for file in files_in(&self.files)? {
            match self.tidy(&file) {
                Ok(false) => {}
                Ok(true) => {
                    is_sound &= !self.check;
                    say(format_args!("{}: {}", file.display(), if self.check { "not tidy" } else { "tidied" }))?;
                }
                Err(report) => {
                    is_sound = false;
                    show(&report);
                }
            }
        }
        if is_sound { Ok(()) } else { Err(Failure::Shown) }
    }

    /// Says whether the file was untidy.
    fn tidy(&self, file: &Path) -> Result<bool, Report> {
        if !files::has_extension(file, "fbd") {
            return Err(Report::message(format!("{} is not a .fbd file", file.display())));
        }
        let (text, mut sources) = (files::read_text(&Desktop, file).map_err(Report::message)?, Sources::default());
        let (_, diagnostics) = parse_file(sources.add(Source::new(file.display().to_string(), &text)), &text);
        if !diagnostics.is_empty() {
            return Err(Report { sources, diagnostics });
        }
        let formatted = format(&text);
        if formatted != text && !self.check {
            files::write(&Desktop, file, &formatted).map_err(Report::message)?;
        }
        Ok(formatted != text)
    }
}
