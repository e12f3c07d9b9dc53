//! From what a user names to a compiled diagram.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{read_text, read_text_up_to};
use super::levels;
use super::plcopen::{self, Goal};
use crate::compile::library::Dialect;
use crate::compile::{self, Options, Program, Workspace, library};
use crate::limits;
use crate::syntax::{Diagnostic, Report, Source, Span};

/// `file` is a diagram, a PLCopen project or its folder, or the name of a built-in diagram.
pub fn program(file: &Path, options: &Options) -> Result<Program, Report> {
    compile::compile(source(file, options)?, &|user, name| used(user, name, options.dialect), options)
}

pub fn workspace(file: &Path, options: &Options) -> Result<Arc<Workspace>, Report> {
    Workspace::load(source(file, options)?, &|user, name| used(user, name, options.dialect))
}

pub fn source(file: &Path, options: &Options) -> Result<Source, Report> {
    let name = file.to_string_lossy();
    let found = match library::diagram(&name).filter(|_| !file.is_file() && !is_project_folder(file)) {
        Some(built_in) => Ok(built_in),
        None if file.exists() || file.extension().is_some() => {
            read(file, Goal::Diagram(options.top.as_deref()), options.dialect).and_then(from_levels)
        }
        None => Err(error(format!("there is no file or built-in diagram called `{name}`"))
            .suggest(&name, library::diagrams().iter().map(library::diagram_name))
            .into()),
    };
    found.map_err(|error| Report { diagnostics: vec![*error], ..Report::default() })
}

/// Finds the file that a `use` names beside the file that holds it.
pub fn beside(user: &Source, file_name: &str) -> Result<Option<Source>, String> {
    used(user, file_name, None)
}

pub fn used(user: &Source, file_name: &str, dialect: Option<Dialect>) -> Result<Option<Source>, String> {
    if user.path.is_none() || user.is_translated {
        return Ok(None);
    }
    let path = Path::new(&user.name).parent().unwrap_or(Path::new("")).join(file_name);
    path.exists().then(|| read(&path, Goal::Library, dialect).map_err(|error| error.to_string())).transpose()
}

/// A Sokoban level file stands for the diagram that is made from it.
fn from_levels(source: Source) -> Result<Source, Box<Diagnostic>> {
    let path = Path::new(&source.name);
    if !levels::is_level_file(path, &source.text) {
        return Ok(source);
    }
    Ok(Source { text: levels::diagram(path, &source.text).map_err(error)?.into(), is_translated: true, ..source })
}

/// Whether OpenPLC Editor or Beremiz saved this folder as one project.
pub fn is_project_folder(folder: &Path) -> bool {
    folder.join("plc.xml").is_file() || is_openplc_4_folder(folder)
}

fn is_openplc_4_folder(folder: &Path) -> bool {
    folder.join("project.json").is_file() && folder.join("pous").is_dir()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn read(path: &Path, goal: Goal, dialect: Option<Dialect>) -> Result<Source, Box<Diagnostic>> {
    let path = &Some(path.join("plc.xml")).filter(|project| project.is_file()).unwrap_or_else(|| path.to_owned());
    let (name, found_at) =
        (path.display().to_string(), Some(path.canonicalize().unwrap_or_else(|_| PathBuf::from(path))));
    if has_extension(path, "xml") {
        let xml = read_text_up_to(path, limits::XML_BYTES).map_err(error)?;
        let plcopen::Translation { text, notes } = plcopen::translate(&name, &xml, goal, dialect)?;
        return Ok(Source { name, text: text.into(), path: found_at, is_translated: true, notes });
    }
    let is_theirs =
        is_openplc_4_folder(if path.ends_with("project.json") { path.parent().unwrap_or(path) } else { path });
    let text = if is_theirs { String::new() } else { read_text(path).map_err(error)? };
    if is_theirs || is_openplc_4_pou(&text) {
        let advice = "export the project from OpenPLC Editor as PLCopen XML, and open that file";
        return Err(error(format!("{name} is in OpenPLC 4's own format, which fbdsim cannot read"))
            .hint(advice)
            .into());
    }
    Ok(Source { path: found_at, ..Source::new(name, &text) })
}

/// Its `.fbd` and `.ld` files are Structured Text declarations around a JSON body.
fn is_openplc_4_pou(text: &str) -> bool {
    let last_word = text.split_whitespace().next_back().unwrap_or("");
    let is_whole_line = text.trim_end().lines().next_back().is_some_and(|line| line.trim() == last_word);
    is_whole_line
        && ["END_PROGRAM", "END_FUNCTION", "END_FUNCTION_BLOCK"].contains(&last_word)
        && text.contains("\"nodes\"")
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error(Span::NOWHERE, message)
}
