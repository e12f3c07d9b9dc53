//! A run as JSON Lines: a header, then one event a line. `docs/recordings.md` describes the format.

mod lines;
mod writing;

use std::sync::Arc;

pub use lines::RecordingError;
use lines::{Entry, Header, Line, LineError, STAMP, Text};
use rustc_hash::FxHashMap;
pub use writing::{embeds_sources, of_scenario, write};

use super::stamp;
use crate::compile::{Options, Program};
use crate::fbd::Workspace;
use crate::model::{ActionKind, Target};
use crate::simulator::{Action, ActionError, Edit, Event, EventLog, Scenario, SourceBundle};
use crate::source::{Code, Diagnostic, Report, Span};
use crate::value::Duration;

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
pub struct Recording<'a> {
    /// What messages call it.
    name: String,
    header: Header,
    /// The programs that its edits bring.
    edits: Vec<Text>,
    /// The events are parsed as they are needed, since that makes them many times larger.
    text: &'a str,
}

/// Tells a recording from a stimulus.
pub fn is_recording(text: &str) -> bool {
    stamp::without_mark(text).trim_start().starts_with('{')
}

/// `name` is for messages, which also give the line.
pub fn read<'a>(name: &str, text: &'a str) -> Result<Recording<'a>, RecordingError> {
    let mut lines = numbered_lines(text);
    let at = |line, cause| RecordingError::InLine { file: name.to_owned(), line, cause: LineError::Json(cause) };
    let (number, first) = lines.next().ok_or_else(|| RecordingError::Empty(name.to_owned()))?;
    let header: Header = STAMP.read(first).map_err(|cause| at(number, cause))?;
    let (mut found, mut edits) = (0, Vec::new());
    for (number, line) in lines {
        let Line { entry, .. } = serde_json::from_str(line).map_err(|error| at(number, error.into()))?;
        if let Entry::Edit { program, .. } = entry {
            edits.push(program);
        }
        found += 1;
    }
    if let Some(count) = header.events.filter(|count| *count > found) {
        return Err(RecordingError::CutShort { file: name.to_owned(), found, count });
    }
    Ok(Recording { name: name.to_owned(), header, edits, text })
}

fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(stamp::without_mark(text).lines()).filter(|(_, line)| !line.trim().is_empty())
}

impl Recording<'_> {
    /// The name of the diagram that was run.
    pub fn diagram(&self) -> &str {
        &self.header.program.diagram
    }

    /// Whether it holds sources of which none are those of `workspace`, so that the user has to choose.
    pub fn differs_from(&self, workspace: &Workspace) -> bool {
        let mut versions =
            self.edits.iter().chain([&self.header.program]).flat_map(|text| text.version(None)).peekable();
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
        let (mut actions, mut events) = (ActionReader::new(first.clone()), EventLog::default());
        let mut numbered = Vec::new();
        for (number, line) in numbered_lines(self.text).skip(1) {
            let (before, refuse) = (events.last_scan(), |cause| self.fault(number, cause));
            let Line { scan, entry } = serde_json::from_str(line).map_err(|it| refuse(LineError::Json(it.into())))?;
            if let Some(before) = before.filter(|before| *before > scan) {
                return Err(refuse(LineError::OutOfOrder { scan, before }));
            }
            let mut act = |verb, signal: &str, value: Option<String>| {
                actions.read(verb, signal, value).map(|action| events.push(scan, Event::Action(action))).map_err(refuse)
            };
            match entry {
                Entry::Set(aim) => act(ActionKind::Set, &aim.signal, aim.value)?,
                Entry::Send(aim) => act(ActionKind::Send, &aim.signal, aim.value)?,
                Entry::Force(aim) => act(ActionKind::Force, &aim.signal, aim.value)?,
                Entry::Release(aim) => act(ActionKind::Release, &aim.signal, aim.value)?,
                Entry::Quality { signal, bad: true } => act(ActionKind::MarkBad, &signal, None)?,
                Entry::Quality { signal, bad: false } => act(ActionKind::MarkGood, &signal, None)?,
                Entry::Inputs { signals, values } => {
                    numbered.extend(signals);
                    for (position, value) in values {
                        let signal =
                            numbered.get(position).ok_or_else(|| refuse(LineError::UnknownNumber(position)))?;
                        act(ActionKind::Set, signal, Some(value))?;
                    }
                }
                Entry::Edit { .. } if !has_edits => {}
                Entry::Edit { .. } if scan == before.unwrap_or(0) => return Err(refuse(LineError::MisplacedEdit)),
                Entry::Edit { program, renames, retained } => {
                    let version = program.version(options.period).map_err(refuse)?;
                    actions = ActionReader::new(version.compile()?);
                    events.push(scan, Event::Edit(Arc::new(Edit { version, renames, restored: retained })));
                }
            }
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

/// Aims actions at one program, and looks each signal up only once.
struct ActionReader {
    program: Arc<Program>,
    targets: FxHashMap<String, Arc<Target>>,
}

impl ActionReader {
    fn new(program: Arc<Program>) -> Self {
        Self { program, targets: FxHashMap::default() }
    }

    fn read(&mut self, verb: ActionKind, signal: &str, value: Option<String>) -> Result<Action, LineError> {
        if !self.targets.contains_key(signal) {
            let target = self.program.target(signal).map_err(LineError::UnknownSignal)?;
            self.targets.insert(signal.to_owned(), target.into());
        }
        let target = self.targets[signal].clone();
        let value = match (target.operand_type(verb).map_err(ActionError::from)?, value) {
            (Some(ty), Some(text)) => {
                Some(self.program.value(&text, &ty).map_err(|cause| LineError::Value(signal.to_owned(), cause))?)
            }
            (None, Some(_)) => return Err(ActionError::TakesNoValue(target.path.clone()).into()),
            (_, None) => None,
        };
        Ok(Action::new(verb, target, value)?)
    }
}
