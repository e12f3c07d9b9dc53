//! From what a user names to a compiled diagram.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{self, has_extension};
use super::{folder, levels, other_tools};
use crate::compile::library;
use crate::compile::{self, Options, Program};
use crate::fbd::Workspace;
use crate::host::Host;
use crate::limits;
use crate::source::{Code, Diagnostic, DiagnosticResult, Dialect, Language, Report, Source, Span};

/// `file` is a diagram, a project or its folder, or the name of a built-in diagram.
pub fn program(host: &dyn Host, file: &Path, options: &Options) -> Result<Program, Report> {
    compile::compile(source(host, file, options)?, &|user, name| used(host, user, name, options.dialect), options)
}

pub fn workspace(host: &dyn Host, file: &Path, options: &Options) -> Result<Arc<Workspace>, Report> {
    compile::load(source(host, file, options)?, &|user, name| used(host, user, name, options.dialect))
}

pub fn source(host: &dyn Host, file: &Path, options: &Options) -> Result<Source, Report> {
    let name = file.to_string_lossy();
    let is_the_users = || host.is_file(file) || is_project_folder(host, file) || folder::holds_text(host, file);
    let found = match library::diagram(&name).filter(|_| !is_the_users()) {
        Some(built_in) => Ok(built_in),
        None if host.exists(file) || file.extension().is_some() => read(host, file, Purpose::Run, options.dialect),
        None => Err(error(format!("there is no file or built-in diagram called `{name}`"))
            .suggest(&name, library::diagrams().iter().chain(&library::exercises()).map(library::diagram_name))
            .into()),
    };
    found.map_err(|error| Report { diagnostics: vec![*error], ..Report::default() })
}

/// The same in the diagram language, into which a project is imported.
pub fn as_diagram(host: &dyn Host, file: &Path, options: &Options) -> Result<Source, Report> {
    let workspace = workspace(host, file, options)?;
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
    let purpose = if user.is_folder() { Purpose::Part(user.language) } else { Purpose::Use };
    let found = place_of_used(host, user, file_name).map(|path| read(host, &path, purpose, dialect)).transpose()?;
    Ok(found.or_else(|| library::exercise(file_name)))
}

/// The file that [`used`] would read.
pub fn place_of_used(host: &dyn Host, user: &Source, file_name: &str) -> Option<PathBuf> {
    if user.path.is_none()
        || (user.is_foreign() && !(user.is_folder() && user.text.lines().any(|listed| listed == file_name)))
    {
        return None;
    }
    let as_folder = || Some(user.place_of(file_name.strip_suffix(".fbd")?)).filter(|it| folder::holds_text(host, it));
    Some(user.place_of(file_name)).filter(|path| host.exists(path)).or_else(as_folder)
}

/// The folder of a Beremiz project stands for the file in it. The file of another tool's project stands for its folder.
pub fn file_of(host: &dyn Host, path: &Path) -> PathBuf {
    let up = |levels: usize| {
        path.ancestors().nth(levels).map(|it| if it.as_os_str().is_empty() { Path::new(".") } else { it })
    };
    let whole = match path.file_name().is_some_and(|name| name == "project.json") {
        true => up(1).filter(|it| folder::is_openplc_4(host, it)),
        false if ["plcproj", "tsproj", "sln"].iter().any(|it| has_extension(path, it)) => up(1),
        false => up(3).filter(|it| {
            folder::is_of_openplc_4(path)
                && up(2).is_some_and(|it| it.ends_with("pous"))
                && folder::is_openplc_4(host, it)
        }),
    };
    // In a folder of OpenPLC 4, a `plc.xml` is only an export, and may be an old one.
    let inner = Some(path.join("plc.xml")).filter(|project| host.is_file(project) && !folder::is_openplc_4(host, path));
    inner.unwrap_or_else(|| whole.filter(|_| host.is_file(path)).unwrap_or(path).to_owned())
}

/// Whether OpenPLC Editor, Beremiz or TwinCAT saved this folder as one project.
pub fn is_project_folder(host: &dyn Host, folder: &Path) -> bool {
    host.is_file(&folder.join("plc.xml")) || folder::is_openplc_4(host, folder) || folder::is_twincat(host, folder)
}

pub fn language_of(file: &Path) -> Language {
    // Notepad and mail programs add this.
    let file = &if has_extension(file, "txt") { file.with_extension("") } else { file.to_owned() };
    if has_extension(file, "xml") {
        Language::Plcopen
    } else if folder::is_text(file) {
        Language::St
    } else if folder::is_of_twincat(file) {
        Language::Twincat
    } else if has_extension(file, "ld") {
        Language::Openplc4
    } else {
        Language::Diagram
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Run,
    Use,
    /// One of the files of a folder in this language.
    Part(Language),
}

fn read(host: &dyn Host, path: &Path, purpose: Purpose, dialect: Option<Dialect>) -> Result<Source, Box<Diagnostic>> {
    let path = &if let Purpose::Part(_) = purpose { path.to_owned() } else { file_of(host, path) };
    let (name, found_at) = (path.display().to_string(), Some(host.resolve(path).unwrap_or_else(|| path.clone())));
    if host.is_folder(path) {
        return Ok(Source { dialect, ..folder::read(host, path).map_err(error)? });
    }
    if let Some(refusal) = other_tools::refusal_by_name(path).filter(|_| host.is_file(path)) {
        return Err(refusal.into());
    }
    let language = if purpose == Purpose::Part(Language::Openplc4) && !folder::is_text(path) {
        Language::Openplc4
    } else {
        language_of(path)
    };
    let limit = if language == Language::Plcopen { limits::XML_BYTES } else { limits::FILE_BYTES };
    let file = files::read(host, path, limit).map_err(error)?;
    if let Some(refusal) = other_tools::refusal_of_xml(path, &file.text).filter(|_| language == Language::Plcopen) {
        return Err(refusal.into());
    }
    let language = if language.is_diagram() && is_openplc_4_pou(&file.text) { Language::Openplc4 } else { language };
    let source = if !language.is_diagram() {
        let source = Source { path: found_at, language, dialect, ..Source::new(name, &file.text) };
        let checked = match language {
            Language::St => file.check_text(&source),
            Language::Openplc4 => file.check_data(&source.name),
            _ => file.check_project(&source),
        };
        checked.map_err(error)?;
        return Ok(source);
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
