use std::path::PathBuf;

use clap::Args;

use super::window::Window;
use super::{Done, outputs};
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
        Ok(outputs::write_diagram(output, &diagram, file)?)
    }
}
