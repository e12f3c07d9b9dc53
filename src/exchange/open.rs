//! From what a user names to a compiled diagram.

use std::path::Path;
use std::sync::Arc;

use super::files::read_text;
use super::levels;
use crate::compile::{self, Options, Program, Workspace, library};
use crate::syntax::{Diagnostic, Report, Source, Span};

/// `file` is a path, or the name of a built-in diagram.
pub fn program(file: &Path, options: &Options) -> Result<Program, Report> {
    compile::compile(source(file)?, &beside, options)
}

pub fn workspace(file: &Path) -> Result<Arc<Workspace>, Report> {
    Workspace::load(source(file)?, &beside)
}

pub fn source(file: &Path) -> Result<Source, Report> {
    let name = file.to_string_lossy();
    match library::diagram(&name).filter(|_| !file.is_file()) {
        Some(built_in) => Ok(built_in),
        None if file.exists() || file.extension().is_some() => {
            read(file).and_then(from_levels).map_err(Report::message)
        }
        None => {
            let diagrams = library::diagrams();
            let error =
                Diagnostic::error(Span::NOWHERE, format!("there is no file or built-in diagram called `{name}`"));
            Err(Report {
                diagnostics: vec![error.suggest(&name, diagrams.iter().map(library::diagram_name))],
                ..Report::default()
            })
        }
    }
}

/// Finds the file that a `use` names beside the file that holds it.
pub fn beside(user: &Source, file_name: &str) -> Result<Option<Source>, String> {
    if user.path.is_none() {
        return Ok(None);
    }
    let path = Path::new(&user.name).parent().unwrap_or(Path::new("")).join(file_name);
    path.exists().then(|| read(&path)).transpose()
}

/// A Sokoban level file stands for the diagram that is made from it.
fn from_levels(source: Source) -> Result<Source, String> {
    let path = Path::new(&source.name);
    if !levels::is_level_file(path, &source.text) {
        return Ok(source);
    }
    Ok(Source { text: levels::diagram(path, &source.text)?.into(), ..source })
}

fn read(path: &Path) -> Result<Source, String> {
    let text = read_text(path)?.into();
    Ok(Source {
        name: path.display().to_string(),
        text,
        path: Some(path.canonicalize().unwrap_or_else(|_| path.to_owned())),
    })
}
