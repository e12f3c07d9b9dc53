use std::path::PathBuf;

use clap::Args;

use super::window::Window;
use super::{Done, terminal};
use crate::formats::files::{self, FileError};
use crate::formats::kind::Kind;
use crate::formats::levels;
use crate::formats::outputs::Outputs;
use crate::host::Desktop;
use crate::limits;

/// Play Sokoban, or make a diagram that holds every level of a level file
#[derive(Args)]
#[command(mut_arg("file", |file| file
    .value_name("LEVELS")
    .default_value("sokoban")
    .hide_default_value(true)
    .help("An XSB or .sok file, or a listing of the DOS game [default: the built-in levels]")))]
pub struct Sokoban {
    /// Write the diagram to this file, and open no window
    #[arg(short, long, value_name = "FILE", requires = "file")]
    output: Option<PathBuf>,
    #[command(flatten)]
    window: Window,
}

impl Sokoban {
    pub fn run(self) -> Done {
        let Some(path) = &self.output else { return self.window.run() };
        let file = &self.window.file;
        let output = Outputs::on(&Desktop).reading([file]).claim(path, Kind::Diagram)?;
        let read = files::read(&Desktop, file, limits::FILE_BYTES)?;
        read.check_levels(&file.display().to_string()).map_err(FileError::from)?;
        terminal::note_backup(path, output.write(levels::diagram(file, &read.text)?)?);
        Ok(())
    }
}
