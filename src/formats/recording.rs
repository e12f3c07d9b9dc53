//! A run as JSON Lines: a header, then one event a line. `docs/recordings.md` describes the format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::stamp::{self, JsonError, Stamp};
use crate::compile::{Options, Program};
use crate::fbd::Workspace;
use crate::limits;
use crate::model::ActionKind;
use crate::simulator::{Action, ActionError, Edit, Event, History, Rename, Retained, Scenario, SourceBundle};
use crate::source::{Code, Diagnostic, Dialect, Language, Report, Source, Span};
use crate::value::{Duration, TimeError};

const STAMP: Stamp = Stamp { format: "fbdsim recording", version: 2 };

/// Which program to replay a recording on, when it holds sources and those of the file differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Replay {
    /// The sources in the recording, with its edits
    Recorded,
    /// The file that is named, without the edits
    File,
}

/// Its signals are still only names.
#[derive(Debug)]
pub struct Recording {
    /// What messages call it.
    name: String,
    header: Header,
    /// Each with its line number.
    lines: Vec<(usize, Line)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Header {
    seed: u64,
    scans: u64,
    /// How many lines follow, so that a file which is cut short is known as that. Version 1 does not say.
    events: Option<usize>,
    #[serde(default)]
    retained: Retained,
    #[serde(flatten)]
    program: Text,
}

/// A program. The header has its sources only if edits follow, since the file will then have changed.
#[derive(Debug, Serialize, Deserialize)]
struct Text {
    diagram: String,
    period: String,
    /// The one that was chosen for its IEC projects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dialect: Option<Dialect>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sources: Vec<File>,
}

#[derive(Debug, Serialize, Deserialize)]
struct File {
    name: String,
    #[serde(default, skip_serializing_if = "Language::is_diagram")]
    language: Language,
    text: Arc<str>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Line {
    scan: u64,
    #[serde(flatten)]
    entry: Entry,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Entry {
    Set(Aim),
    Send(Aim),
    Force(Aim),
    Release(Aim),
    Quality {
        signal: String,
        bad: bool,
    },
    Edit {
        #[serde(flatten)]
        program: Text,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        renames: Vec<Rename>,
        #[serde(default, skip_serializing_if = "Retained::is_empty")]
        retained: Retained,
    },
}

#[derive(Debug, Serialize, Deserialize)]
struct Aim {
    signal: String,
    /// A literal of the diagram language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    value: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("this run has had more events than are kept, and a recording needs them all from scan 0")]
    EventsLost,
    #[error("the recording would be over {} MiB, too large to open again", limits::FILE_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    Unwritable(serde_json::Error),
    #[error("{0} is empty")]
    Empty(String),
    #[error(
        "{file} is cut short: it has {found} of its {count} events; \
         if you took some out on purpose, change `events` in its first line"
    )]
    CutShort { file: String, found: usize, count: usize },
    #[error("{file}:{line}: {cause}")]
    InLine { file: String, line: usize, cause: LineError },
}

#[derive(Debug, thiserror::Error)]
pub enum LineError {
    #[error(transparent)]
    Json(JsonError),
    #[error("scan {scan} comes after scan {before}; events have to be in order")]
    OutOfOrder { scan: u64, before: u64 },
    #[error("an edit has to come after scan 0, and first in its scan")]
    MisplacedEdit,
    #[error("an edit needs its `sources`")]
    NoSources,
    #[error(transparent)]
    Time(#[from] TimeError),
    #[error("the period has to be longer than 0")]
    NoPeriod,
    #[error(transparent)]
    UnknownSignal(Box<Diagnostic>),
    #[error("for `{0}`: {1}")]
    Value(String, Box<Diagnostic>),
    #[error(transparent)]
    Action(#[from] ActionError),
}

/// The run from scan 0 to the present, or why it could not be replayed.
pub fn write(history: &History) -> Result<String, RecordingError> {
    if !history.has_all_events() {
        return Err(RecordingError::EventsLost);
    }
    let start = history.start();
    let mut program = Text::of(&start.version);
    if !embeds_sources(history) {
        program.sources.clear();
    }
    let (scans, events) = (history.present() + 1, Some(history.events().count()));
    let header = Header { seed: start.seed, scans, events, retained: start.retained.clone(), program };
    let lines = history.events().map(|(scan, event)| serde_json::to_string(&Line { scan, entry: Entry::of(event) }));
    let lines = [serde_json::to_string(&STAMP.on(header))].into_iter().chain(lines);
    let text = lines.collect::<Result<Vec<_>, _>>().map_err(RecordingError::Unwritable)?.join("\n") + "\n";
    if text.len() > limits::FILE_BYTES {
        return Err(RecordingError::TooLarge);
    }
    Ok(text)
}

/// Whether a recording of the run holds the text of the diagram, which its owner should know before handing it on.
pub fn embeds_sources(history: &History) -> bool {
    history.events().any(|(_, event)| matches!(event, Event::Edit(_)))
}

/// Tells a recording from a stimulus.
pub fn is_recording(text: &str) -> bool {
    stamp::without_mark(text).trim_start().starts_with('{')
}

/// `name` is for messages, which also give the line.
pub fn read(name: &str, text: &str) -> Result<Recording, RecordingError> {
    let mut lines = (1..).zip(stamp::without_mark(text).lines()).filter(|(_, line)| !line.trim().is_empty());
    let at = |line, cause| RecordingError::InLine { file: name.to_owned(), line, cause: LineError::Json(cause) };
    let (number, first) = lines.next().ok_or_else(|| RecordingError::Empty(name.to_owned()))?;
    let header: Header = STAMP.read(first).map_err(|cause| at(number, cause))?;
    let parse = |(number, line)| match serde_json::from_str(line) {
        Ok(line) => Ok((number, line)),
        Err(error) => Err(at(number, error.into())),
    };
    let lines: Vec<_> = lines.map(parse).collect::<Result<_, _>>()?;
    if let Some(count) = header.events.filter(|count| *count > lines.len()) {
        return Err(RecordingError::CutShort { file: name.to_owned(), found: lines.len(), count });
    }
    Ok(Recording { name: name.to_owned(), header, lines })
}

impl Recording {
    /// The name of the diagram that was run.
    pub fn diagram(&self) -> &str {
        &self.header.program.diagram
    }

    /// Whether it holds sources of which none are those of `workspace`, so that the user has to choose.
    pub fn differs_from(&self, workspace: &Workspace) -> bool {
        let edits = self.lines.iter().filter_map(|(_, line)| match &line.entry {
            Entry::Edit { program, .. } => Some(program),
            _ => None,
        });
        let mut versions = edits.chain([&self.header.program]).flat_map(|text| text.version(None)).peekable();
        let named = SourceBundle::of_sources(&workspace.sources, self.diagram(), Duration::ZERO);
        // Version 1 holds a project's translation, which cannot be compared with the project.
        let is_imported = |version: &SourceBundle| {
            self.header.events.is_none()
                && version.sources().zip(named.sources()).any(|(it, file)| it.language != file.language)
        };
        versions.peek().is_some() && !versions.any(|version| version.has_texts_of(&named) || is_imported(&version))
    }

    /// Applies it to a diagram of `workspace`, or to its own sources. `options` override what was recorded.
    pub fn scenario(
        &self,
        workspace: &Arc<Workspace>,
        options: &Options,
        replay: Option<Replay>,
    ) -> Result<Scenario, Report> {
        if replay.is_none() && self.differs_from(workspace) {
            let file = &workspace.sources.main().name;
            let error = Diagnostic::error(
                Code::ChangedSources,
                Span::NOWHERE,
                format!("{} holds sources that differ from {file}", self.name),
            );
            let hint = format!(
                "choose with `--replay recorded`, for the run as it was, or `--replay file`, to try its actions on {file}"
            );
            return Err(workspace.report(vec![error.hint(hint)]));
        }
        let has_edits = replay != Some(Replay::File);
        let first = self.first_program(workspace, options, has_edits)?;
        let (mut program, mut events) = (first.clone(), Vec::<(u64, Event)>::new());
        for (number, Line { scan, entry }) in &self.lines {
            let (before, refuse) = (events.last().map(|(scan, _)| *scan), |cause| self.fault(*number, cause));
            if let Some(before) = before.filter(|before| before > scan) {
                return Err(refuse(LineError::OutOfOrder { scan: *scan, before }));
            }
            let action = |verb, signal: &str, value: &Option<String>| {
                action(&program, verb, signal, value.as_deref())
                    .map(|action| Event::Action(action.into()))
                    .map_err(refuse)
            };
            let event = match entry {
                Entry::Set(aim) => action(ActionKind::Set, &aim.signal, &aim.value)?,
                Entry::Send(aim) => action(ActionKind::Send, &aim.signal, &aim.value)?,
                Entry::Force(aim) => action(ActionKind::Force, &aim.signal, &aim.value)?,
                Entry::Release(aim) => action(ActionKind::Release, &aim.signal, &aim.value)?,
                Entry::Quality { signal, bad: true } => action(ActionKind::MarkBad, signal, &None)?,
                Entry::Quality { signal, bad: false } => action(ActionKind::MarkGood, signal, &None)?,
                Entry::Edit { .. } if !has_edits => continue,
                Entry::Edit { .. } if *scan == before.unwrap_or(0) => {
                    return Err(refuse(LineError::MisplacedEdit));
                }
                Entry::Edit { program: text, renames, retained } => {
                    let version = text.version(options.period).map_err(refuse)?;
                    program = version.compile()?;
                    Event::Edit(Arc::new(Edit { version, renames: renames.clone(), restored: retained.clone() }))
                }
            };
            events.push((*scan, event));
        }
        let Header { seed, scans, retained, .. } = &self.header;
        Ok(Scenario { program: first, seed: *seed, retained: retained.clone(), events, recorded_scans: Some(*scans) })
    }

    fn first_program(
        &self,
        workspace: &Arc<Workspace>,
        options: &Options,
        has_edits: bool,
    ) -> Result<Arc<Program>, Report> {
        let recorded = &self.header.program;
        if has_edits && !recorded.sources.is_empty() {
            return recorded.version(options.period).map_err(|cause| self.fault(1, cause))?.compile();
        }
        let in_its_dialect = recorded.dialect.filter(|_| options.dialect.is_none()).map(|dialect| {
            SourceBundle::of_sources(&workspace.sources, &recorded.diagram, Duration::ZERO).in_dialect(dialect).load()
        });
        let workspace = &in_its_dialect.unwrap_or_else(|| Ok(workspace.clone()))?;
        let top = match &options.top {
            Some(name) => workspace.top(Some(name))?,
            None => workspace.top(Some(&recorded.diagram)).or_else(|_| workspace.top(None))?,
        };
        let period = recorded.period(options.period).map_err(|cause| self.fault(1, cause))?;
        Program::new(workspace, &top, Some(period)).map(Arc::new)
    }

    fn fault(&self, line: usize, cause: LineError) -> Report {
        Report::message(RecordingError::InLine { file: self.name.clone(), line, cause })
    }
}

fn action(program: &Program, verb: ActionKind, signal: &str, value: Option<&str>) -> Result<Action, LineError> {
    let target = program.target(signal).map_err(LineError::UnknownSignal)?;
    let value = match (target.operand_type(verb).map_err(ActionError::from)?, value) {
        (Some(ty), Some(text)) => {
            Some(program.value(text, &ty).map_err(|cause| LineError::Value(signal.to_owned(), cause))?)
        }
        (None, Some(_)) => return Err(ActionError::TakesNoValue(target.path).into()),
        (_, None) => None,
    };
    Ok(Action::new(verb, target, value)?)
}

impl Text {
    fn of(version: &SourceBundle) -> Self {
        let file =
            |source: &Source| File { name: source.name.clone(), language: source.language, text: source.text.clone() };
        let (dialect, sources) =
            (version.sources().find_map(|source| source.dialect), version.sources().map(file).collect());
        Self { diagram: version.top.clone(), period: version.period.to_string(), dialect, sources }
    }

    fn period(&self, chosen: Option<Duration>) -> Result<Duration, LineError> {
        let period = chosen.map_or_else(|| self.period.parse(), Ok)?;
        if period > Duration::ZERO { Ok(period) } else { Err(LineError::NoPeriod) }
    }

    /// The sources get no path, so that nothing is ever read from or saved to a place that a recording names.
    fn version(&self, period: Option<Duration>) -> Result<SourceBundle, LineError> {
        let source = |file: &File| Source {
            language: file.language,
            dialect: self.dialect,
            ..Source::new(&file.name, &file.text)
        };
        let mut sources = self.sources.iter().map(source);
        let main = sources.next().ok_or(LineError::NoSources)?;
        Ok(SourceBundle { main, used: sources.collect(), top: self.diagram.clone(), period: self.period(period)? })
    }
}

impl Entry {
    fn of(event: &Event) -> Self {
        let action = match event {
            Event::Edit(edit) => {
                let (renames, retained) = (edit.renames.clone(), edit.restored.clone());
                return Self::Edit { program: Text::of(&edit.version), renames, retained };
            }
            Event::Action(action) => action,
        };
        let aim = Aim { signal: action.target().path.to_string(), value: action.value().map(ToString::to_string) };
        match action.verb() {
            ActionKind::Set => Self::Set(aim),
            ActionKind::Send => Self::Send(aim),
            ActionKind::Force => Self::Force(aim),
            ActionKind::Release => Self::Release(aim),
            verb @ (ActionKind::MarkBad | ActionKind::MarkGood) => {
                Self::Quality { signal: aim.signal, bad: verb == ActionKind::MarkBad }
            }
        }
    }
}
