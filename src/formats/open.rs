//! From what a user names to a compiled diagram.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::plcopen::{self, Goal};
use super::{files, levels};
use crate::compile::library::{self, Dialect};
use crate::compile::{self, Options, Program};
use crate::fbd::Workspace;
use crate::limits;
use crate::source::{Code, Diagnostic, DiagnosticResult, Report, Source, Span};

/// `file` is a diagram, a PLCopen project or its folder, or the name of a built-in diagram.
pub fn program(file: &Path, options: &Options) -> Result<Program, Report> {
    compile::compile(source(file, options)?, &|user, name| used(user, name, options.dialect), options)
}

pub fn workspace(file: &Path, options: &Options) -> Result<Arc<Workspace>, Report> {
    compile::load(source(file, options)?, &|user, name| used(user, name, options.dialect))
}

pub fn source(file: &Path, options: &Options) -> Result<Source, Report> {
    let name = file.to_string_lossy();
    let found = match library::diagram(&name).filter(|_| !file.is_file() && !is_project_folder(file)) {
        Some(built_in) => Ok(built_in),
        None if file.exists() || file.extension().is_some() => {
            read(file, Goal::Diagram(options.top.as_deref()), options.dialect)
        }
        None => Err(error(format!("there is no file or built-in diagram called `{name}`"))
            .suggest(&name, library::diagrams().iter().map(library::diagram_name))
            .into()),
    };
    found.map_err(|error| Report { diagnostics: vec![*error], ..Report::default() })
}

/// Finds the file that a `use` names beside the file that holds it.
pub fn beside(user: &Source, file_name: &str) -> DiagnosticResult<Option<Source>> {
    used(user, file_name, None)
}

pub fn used(user: &Source, file_name: &str, dialect: Option<Dialect>) -> DiagnosticResult<Option<Source>> {
    let read = |path: PathBuf| read(&path, Goal::Library, dialect);
    place_of_used(user, file_name).map(read).transpose()
}

/// The file that [`used`] would read.
pub fn place_of_used(user: &Source, file_name: &str) -> Option<PathBuf> {
    let path = Path::new(&user.name).parent().unwrap_or(Path::new("")).join(file_name);
    (user.path.is_some() && !user.is_translated && path.exists()).then_some(path)
}

/// A project's folder stands for the project file in it.
pub fn file_of(path: &Path) -> PathBuf {
    Some(path.join("plc.xml")).filter(|project| project.is_file()).unwrap_or_else(|| path.to_owned())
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
    let path = &file_of(path);
    let (name, found_at) =
        (path.display().to_string(), Some(path.canonicalize().unwrap_or_else(|_| PathBuf::from(path))));
    if is_openplc_4_folder(if path.ends_with("project.json") { path.parent().unwrap_or(path) } else { path }) {
        return Err(in_openplc_4_format(&name));
    }
    let is_project = has_extension(path, "xml");
    let file = files::read(path, if is_project { limits::XML_BYTES } else { limits::FILE_BYTES }).map_err(error)?;
    let source = if is_project {
        let translation = plcopen::translate(&name, &file.text, goal, dialect);
        let plcopen::Translation { text, notes } = translation.map_err(|error| file.blame(*error))?;
        Source { name, text: text.into(), path: found_at, is_translated: true, notes }
    } else if is_openplc_4_pou(&file.text) {
        return Err(in_openplc_4_format(&name));
    } else if matches!(goal, Goal::Diagram(_)) && levels::is_level_file(path, &file.text) {
        file.check_levels(&name).map_err(error)?;
        let text = levels::diagram(path, &file.text).map_err(error)?;
        return Ok(Source { path: found_at, is_translated: true, ..Source::new(name, &text) });
    } else {
        Source { path: found_at, ..Source::new(name, &file.text) }
    };
    file.check_diagram(&source).map_err(error)?;
    Ok(source)
}

fn in_openplc_4_format(name: &str) -> Box<Diagnostic> {
    let advice = "export the project from OpenPLC Editor as PLCopen XML, and open that file";
    error(format!("{name} is in OpenPLC 4's own format, which fbdsim cannot read")).hint(advice).into()
}

/// Its `.fbd` and `.ld` files are Structured Text declarations around a JSON body.
fn is_openplc_4_pou(text: &str) -> bool {
    let last_word = text.split_whitespace().next_back().unwrap_or("");
    let is_whole_line = text.trim_end().lines().next_back().is_some_and(|line| line.trim() == last_word);
    is_whole_line
        && ["END_PROGRAM", "END_FUNCTION", "END_FUNCTION_BLOCK"].contains(&last_word)
        && text.contains("\"nodes\"")
}

fn error(message: impl ToString) -> Diagnostic {
    Diagnostic::error(Code::BadFile, Span::NOWHERE, message.to_string())
}
