use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::Done;
use crate::fbd::image_declaration;
use crate::formats::files;
use crate::host::Desktop;
use crate::limits;
use crate::source::Report;

/// Print pictures as the text that holds them in a diagram
#[derive(Args)]
pub struct Image {
    /// PNG, JPEG or SVG files. Each picture is called by its file's name, without the extension
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Image {
    /// It prints all or nothing, since its output is added to a diagram.
    pub fn run(self) -> Done {
        let mut text = String::new();
        for file in &self.files {
            let bytes = files::read_start(&Desktop, file, limits::IMAGE_BYTES + 1)?;
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            text += &format!("\n{}\n", image_declaration(&name, &bytes).map_err(Report::message)?);
        }
        Ok(std::io::stdout().write_all(text.as_bytes())?)
    }
}
