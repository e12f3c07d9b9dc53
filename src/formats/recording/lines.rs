//! The lines of a recording, and what can be wrong with them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::formats::stamp::{JsonError, Stamp};
use crate::limits;
use crate::simulator::{ActionError, Rename, Retained, SourceBundle};
use crate::source::{Diagnostic, Dialect, Language, Source};
use crate::value::{Duration, TimeError};

pub const STAMP: Stamp = Stamp { format: "fbdsim recording", version: 2 };

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub seed: u64,
    pub scans: u64,
    /// How many lines follow, so that a file which is cut short is known as that. Version 1 does not say.
    pub events: Option<usize>,
    #[serde(default)]
    pub retained: Retained,
    #[serde(flatten)]
    pub program: Text,
}

/// A program. The header has its sources only if edits follow, since the file will then have changed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Text {
    pub diagram: String,
    pub period: String,
    /// The one that was chosen for its IEC projects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialect: Option<Dialect>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<File>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    #[serde(default, skip_serializing_if = "Language::is_diagram")]
    pub language: Language,
    pub text: Arc<str>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    pub scan: u64,
    #[serde(flatten)]
    pub entry: Entry,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Entry {
    Set(Aim),
    Send(Aim),
    Force(Aim),
    Release(Aim),
    /// Many inputs are set. A signal is named once in a recording, and from then on goes by its position.
    Inputs {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        signals: Vec<String>,
        values: Vec<(usize, String)>,
    },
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
pub struct Aim {
    pub signal: String,
    /// A literal of the diagram language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("this run has had more events than are kept, and a recording needs them all from scan 0")]
    EventsLost,
    #[error("the recording would be over {} MiB, too large to open again", limits::RECORDING_BYTES >> 20)]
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
    #[error("no signal has been given the number {0}")]
    UnknownNumber(usize),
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

impl Text {
    pub fn of(version: &SourceBundle) -> Self {
        let file =
            |source: &Source| File { name: source.name.clone(), language: source.language, text: source.text.clone() };
        let (dialect, sources) =
            (version.sources().find_map(|source| source.dialect), version.sources().map(file).collect());
        Self { diagram: version.top.clone(), period: version.period.to_string(), dialect, sources }
    }

    pub fn period(&self, chosen: Option<Duration>) -> Result<Duration, LineError> {
        let period = chosen.map_or_else(|| self.period.parse(), Ok)?;
        if period > Duration::ZERO { Ok(period) } else { Err(LineError::NoPeriod) }
    }

    /// The sources get no path, so that nothing is ever read from or saved to a place that a recording names.
    pub fn version(&self, period: Option<Duration>) -> Result<SourceBundle, LineError> {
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
