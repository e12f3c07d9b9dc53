//! A program as plain IEC 61131-3 for a real controller, in Structured Text or in PLCopen XML.
//!
//! `routine` turns each macro into signals and steps. `coding` makes POUs of those for one target, and `st` and `xml`
//! print them.

mod coding;
mod project;
mod routine;
mod st;
#[cfg(test)]
mod tests;
mod xml;

use rustc_hash::FxHashSet;

use crate::compile::{self, Options, Program};
use crate::model::Member;
use crate::model::network::listed;
use crate::source::{Code, CompileResult, Diagnostic, Dialect, FileId, Language, Report, Source, Span};
use crate::value::Name;
use coding::Coder;
use project::{Body, Project};
use routine::Routines;

/// How the remark at the head of an export starts, by which a file is known to be one.
pub const MARK: &str = "Exported by fbdsim";
/// A message lists so many changed names.
const MOST_NAMES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Xml,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub format: Format,
    pub target: Dialect,
    /// The value of SEED.
    pub seed: u64,
}

pub struct Exported {
    pub text: String,
    pub warnings: Report,
}

impl Format {
    /// By its extension.
    pub fn of_file(path: &std::path::Path) -> Option<Self> {
        let extension = path.extension()?;
        [("st", Self::Text), ("xml", Self::Xml)]
            .into_iter()
            .find(|(own, _)| extension.eq_ignore_ascii_case(own))
            .map(|it| it.1)
    }
}

pub fn export(program: &Program, settings: Settings) -> Result<Exported, Report> {
    let ladders =
        program.top.macros().into_iter().filter(|unit| unit.network().is_some_and(|it| !it.drawing.rungs.is_empty()));
    let mut ladders: FxHashSet<_> =
        ladders.filter(|_| settings.format == Format::Xml).map(|unit| unit.name.clone()).collect();
    loop {
        let (project, messages) = code(program, settings, &ladders)
            .map_err(|error| program.workspace.report(vec![*error.into_diagnostic()]))?;
        let text = match settings.format {
            _ if messages.iter().any(Diagnostic::is_error) => return Err(program.workspace.report(messages)),
            Format::Text => st::print(&project),
            Format::Xml => xml::print(&project).map_err(Report::message)?,
        };
        let changed = changed_ladders(program, &project, &text, &ladders);
        if changed.is_empty() {
            return Ok(Exported { text, warnings: program.workspace.report(messages) });
        }
        ladders.retain(|name| !changed.contains(name));
    }
}

/// `ladders` are the POUs that may keep their rungs.
fn code(program: &Program, settings: Settings, ladders: &FxHashSet<Name>) -> CompileResult<(Project, Vec<Diagnostic>)> {
    let mut routines = Routines::new(program, settings.target, settings.seed, ladders, settings.format == Format::Xml);
    let top = routines.of_macro(&program.top)?;
    let mut coder = Coder::new(settings.target, &top);
    coder.add(&top, [].into())?;
    let library = coder.library;
    let mut messages = [routines.warnings, library.messages, left_behind(program)].concat();
    let mut remark = format!("{MARK} from {}, for {}.", program.name().as_str(), settings.target);
    let changes: Vec<_> = library.names.changed.iter().map(|(own, given)| format!("`{own}` is {given}")).collect();
    if !changes.is_empty() {
        remark +=
            &format!("\nThese names are not allowed there, or not for two things at once:\n{}", changes.join("\n"));
        let more = if changes.len() > MOST_NAMES { ", and more that are listed at its head" } else { "" };
        let message = format!("in the export, {}{more}", changes[..changes.len().min(MOST_NAMES)].join(", "));
        messages.push(Diagnostic::warning(Code::Renamed, Span::NOWHERE, message));
    }
    Ok((
        Project { target: settings.target, remark, types: library.types, pous: library.pous, period: program.period },
        messages,
    ))
}

/// Rungs are written as they stand, and the target has rules of its own for them. So they are read back by those.
fn changed_ladders(program: &Program, project: &Project, xml: &str, ladders: &FxHashSet<Name>) -> FxHashSet<Name> {
    if !project.pous.iter().any(|pou| matches!(pou.body, Body::Ladder(_))) {
        return FxHashSet::default();
    }
    let source =
        Source { language: Language::Plcopen, dialect: Some(project.target), ..Source::new("export.xml", xml) };
    let Ok(copy) = compile::compile(source, &|_, _| Ok(None), &Options::default()) else { return ladders.clone() };
    let is_same = |name: &Name| {
        let own = program.top.find_macro(name)?;
        let theirs =
            if std::sync::Arc::ptr_eq(&own, &program.top) { copy.top.clone() } else { copy.top.find_macro(name)? };
        Some(own.network()?.first_difference(theirs.network()?).is_none())
    };
    ladders.iter().filter(|name| is_same(name) != Some(true)).cloned().collect()
}

/// One warning for the panels and tests, and one for commands that no longer wait.
fn left_behind(program: &Program) -> Vec<Diagnostic> {
    let (workspace, mut places) = (&program.workspace, Vec::new());
    let (mut first, mut seen) = (None, FxHashSet::default());
    let is_users = |span: Span| span.file == FileId::MAIN || !workspace.is_built_in(span.file);
    for block in program
        .top
        .macros()
        .iter()
        .filter_map(|unit| workspace.block_of(unit))
        .filter(|it| is_users(it.span) && seen.insert(it.span))
    {
        let spans = [
            ("panel", block.panel.as_ref().map(|panel| panel.span)),
            ("tests", block.tests.first().map(|test| test.span)),
        ];
        first = first.or(spans.iter().find_map(|(_, span)| *span));
        let kinds: Vec<_> = spans.iter().filter(|(_, span)| span.is_some()).map(|(kind, _)| *kind).collect();
        places.extend(
            (!kinds.is_empty()).then(|| format!("the {} of `{}`", kinds.join(" and the "), block.name.name.as_str())),
        );
    }
    if let Some(test) = workspace.tree(FileId::MAIN).tests.first() {
        first = first.or(Some(test.span));
        places.push("the tests outside any block".to_owned());
    }
    let message = format!("an export holds only the logic, and leaves out {}", places.join(", "));
    let mut warnings = Vec::from_iter(
        first.map(|span| Diagnostic::warning(Code::NotExported, Span { end: span.start, ..span }, message)),
    );
    // The queues are all that is added to the graph after its macros have been expanded.
    if program.dataflow.len() > program.top.circuit.size {
        let is_slow = |member: &&Member| member.schedule.is_some();
        let macros = program.top.macros();
        let slow = macros.iter().flat_map(|unit| unit.members.iter().filter(is_slow)).map(|it| it.name.clone());
        let message = format!(
            "in the export no command waits for a slow box, such as {}, so keep its BOOL TRUE until the box has run",
            listed(slow.take(1))
        );
        warnings.push(Diagnostic::warning(Code::NotExported, Span::NOWHERE, message));
    }
    warnings
}
