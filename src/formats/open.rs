//! From what a user names to a compiled diagram.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{self, has_extension};
use super::{folder, levels};
use crate::compile::library;
use crate::compile::{self, Options, Program};
use crate::fbd::Workspace;
use crate::host::{Desktop, Host};
use crate::limits;
use crate::source::{Code, Diagnostic, DiagnosticResult, Dialect, Language, Report, Source, Span};

/// `file` is a diagram, a project or its folder, or the name of a built-in diagram. It is read from the disk.
pub fn program(file: &Path, options: &Options) -> Result<Program, Report> {
    compile::compile(
        source(&Desktop, file, options)?,
        &|user, name| used(&Desktop, user, name, options.dialect),
        options,
    )
}

pub fn workspace(file: &Path, options: &Options) -> Result<Arc<Workspace>, Report> {
    compile::load(source(&Desktop, file, options)?, &|user, name| used(&Desktop, user, name, options.dialect))
}

pub fn source(host: &dyn Host, file: &Path, options: &Options) -> Result<Source, Report> {
    let name = file.to_string_lossy();
    let is_the_users = || host.is_file(file) || is_project_folder(host, file) || folder::holds_text(host, file);
    let found = match library::diagram(&name).filter(|_| !is_the_users()) {
        Some(built_in) => Ok(built_in),
        None if host.exists(file) || file.extension().is_some() => read(host, file, Purpose::Run, options.dialect),
        None => Err(error(format!("there is no file or built-in diagram called `{name}`"))
            .suggest(&name, library::diagrams().iter().map(library::diagram_name))
            .into()),
    };
    found.map_err(|error| Report { diagnostics: vec![*error], ..Report::default() })
}

/// The same in the diagram language, into which a project is imported.
pub fn as_diagram(host: &dyn Host, file: &Path, options: &Options) -> Result<Source, Report> {
    let workspace = compile::load(source(host, file, options)?, &|user, name| used(host, user, name, options.dialect))?;
    let main = workspace.sources.main().clone();
    let imported = compile::import(&workspace, &workspace.top(options.top.as_deref())?);
    Ok(imported.map_err(|error| workspace.report(vec![*error]))?.unwrap_or(main))
}

/// Finds what a `use` names beside the file that holds it, or one of a folder's files.
pub fn used(
    host: &dyn Host,
    user: &Source,
    file_name: &str,
    dialect: Option<Dialect>,
) -> DiagnosticResult<Option<Source>> {
    place_of_used(host, user, file_name).map(|path| read(host, &path, Purpose::Use, dialect)).transpose()
}

/// The file that [`used`] would read.
pub fn place_of_used(host: &dyn Host, user: &Source, file_name: &str) -> Option<PathBuf> {
    if user.path.is_none() || (user.is_foreign() && !(user.is_folder() && folder::is_text(Path::new(file_name)))) {
        return None;
    }
    let as_folder = || Some(user.place_of(file_name.strip_suffix(".fbd")?)).filter(|it| folder::holds_text(host, it));
    Some(user.place_of(file_name)).filter(|path| host.exists(path)).or_else(as_folder)
}

/// A project's folder stands for the project file in it.
pub fn file_of(host: &dyn Host, path: &Path) -> PathBuf {
    Some(path.join("plc.xml")).filter(|project| host.is_file(project)).unwrap_or_else(|| path.to_owned())
}

/// Whether OpenPLC Editor or Beremiz saved this folder as one project.
pub fn is_project_folder(host: &dyn Host, folder: &Path) -> bool {
    host.is_file(&folder.join("plc.xml")) || is_openplc_4_folder(host, folder)
}

fn is_openplc_4_folder(host: &dyn Host, folder: &Path) -> bool {
    host.is_file(&folder.join("project.json")) && host.is_folder(&folder.join("pous"))
}

pub fn language_of(file: &Path) -> Language {
    if has_extension(file, "xml") {
        Language::Plcopen
    } else if folder::is_text(file) {
        Language::St
    } else {
        Language::Diagram
    }
}

#[derive(PartialEq, Eq)]
enum Purpose {
    Run,
    Use,
}

fn read(host: &dyn Host, path: &Path, purpose: Purpose, dialect: Option<Dialect>) -> Result<Source, Box<Diagnostic>> {
    let path = &file_of(host, path);
    let (name, found_at) = (path.display().to_string(), Some(host.resolve(path).unwrap_or_else(|| path.clone())));
    if is_openplc_4_folder(host, if path.ends_with("project.json") { path.parent().unwrap_or(path) } else { path }) {
        return Err(in_openplc_4_format(&name));
    }
    if host.is_folder(path) {
        return Ok(Source { dialect, ..folder::read(host, path).map_err(error)? });
    }
    let language = language_of(path);
    let limit = if language == Language::Plcopen { limits::XML_BYTES } else { limits::FILE_BYTES };
    let file = files::read(host, path, limit).map_err(error)?;
    let source = if !language.is_diagram() {
        let source = Source { path: found_at, language, dialect, ..Source::new(name, &file.text) };
        if language == Language::St { file.check_text(&source) } else { file.check_project(&source) }.map_err(error)?;
        return Ok(source);
    } else if is_openplc_4_pou(&file.text) {
        return Err(in_openplc_4_format(&name));
    } else if purpose == Purpose::Run && levels::is_level_file(path, &file.text) {
        file.check_levels(&name).map_err(error)?;
        let text = levels::diagram(path, &file.text).map_err(error)?;
        return Ok(Source { path: found_at, is_generated: true, ..Source::new(name, &text) });
    } else {
        Source { path: found_at, dialect, ..Source::new(name, &file.text) }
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
