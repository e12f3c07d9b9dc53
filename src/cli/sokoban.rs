use std::path::PathBuf;

use clap::Args;

use super::Done;
use super::window::Window;
use crate::exchange::{files, levels};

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
        let Some(output) = &self.output else { return self.window.run() };
        let file = &self.window.file;
        let diagram = levels::diagram(file, &files::read_text(file)?)?;
        if output.is_file() && output.canonicalize().ok() == file.canonicalize().ok() {
            return Err(format!("{} is the level file; name another file for the diagram", output.display()).into());
        }
        Ok(files::write(output, diagram)?)
    }
}
