//! A copy of unsaved work, which outlasts a kill.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use serde::{Deserialize, Serialize};

use super::Document;
use crate::compile::Options;
use crate::formats::files::{self, FileError};
use crate::formats::stamp::{JsonError, Stamp};
use crate::source::Source;

const STAMP: Stamp = Stamp { format: "fbdsim unsaved work", version: 1 };

/// One window's copy. While it is held, a lock tells other windows that its owner is alive.
pub struct Slot {
    path: PathBuf,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    file: Option<PathBuf>,
    top: Option<String>,
    sources: Vec<Changed>,
}

#[derive(Serialize, Deserialize)]
struct Changed {
    name: String,
    path: Option<PathBuf>,
    is_translated: bool,
    saved: String,
    text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum RecoveryError {
    #[error("cannot write in {}: {}", .0.display(), .1)]
    NoFolder(PathBuf, std::io::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("it holds no text")]
    Empty,
}

/// None if the user has no data folder.
pub fn folder() -> Option<PathBuf> {
    Some(ProjectDirs::from("", "", "fbdsim")?.data_dir().join("unsaved"))
}

impl Slot {
    pub fn new(folder: &Path) -> Result<Self, RecoveryError> {
        let path = folder.join(format!("{:016x}.json", fastrand::u64(..)));
        fs::create_dir_all(folder)
            .and_then(|()| Self::hold(path))
            .map_err(|cause| RecoveryError::NoFolder(folder.to_owned(), cause))
    }

    fn hold(path: PathBuf) -> std::io::Result<Self> {
        // The copy itself is replaced at each write, so it cannot carry the lock.
        let lock = File::create(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, _lock: lock })
    }

    /// A copy whose window is gone, and the work in it. One that cannot be read is left where it is.
    pub fn abandoned(folder: &Path) -> Option<(Self, Document)> {
        let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let slots = paths.filter(|path| path.extension().is_some_and(|it| it == "json")).flat_map(Self::hold);
        slots
            .into_iter()
            .find_map(|slot| read(&fs::read_to_string(&slot.path).ok()?).ok().map(|document| (slot, document)))
    }

    pub fn keep(&self, document: &Document) -> Result<(), RecoveryError> {
        // The window may next be started in another folder.
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let changed = |(source, saved): (&Source, &std::sync::Arc<str>)| Changed {
            name: source.path.as_ref().map_or(source.name.clone(), |path| path.display().to_string()),
            path: source.path.clone(),
            is_translated: source.is_translated,
            saved: saved.to_string(),
            text: source.text.to_string(),
        };
        let contents = Contents {
            file: document
                .file
                .as_ref()
                .map(|file| if document.main().path.is_some() { absolute(file) } else { file.clone() }),
            top: document.options.top.clone(),
            sources: document.sources.iter().zip(&document.saved).map(changed).collect(),
        };
        let text = serde_json::to_string_pretty(&STAMP.on(contents)).map_err(JsonError::from)?;
        Ok(files::write(&self.path, text)?)
    }

    /// The work has been saved, or given up on purpose.
    pub fn discard(self) {
        _ = fs::remove_file(&self.path);
        _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

pub(super) fn read(text: &str) -> Result<Document, RecoveryError> {
    let Contents { file, top, sources } = STAMP.read(text)?;
    let parts = |Changed { name, path, is_translated, saved, text }| {
        (saved.into(), Source { path, is_translated, ..Source::new(name, &text) })
    };
    let (saved, sources): (Vec<_>, Vec<_>) = sources.into_iter().map(parts).unzip();
    if sources.is_empty() {
        return Err(RecoveryError::Empty);
    }
    Ok(Document::of(file, saved, sources, Options { top, ..Options::default() }))
}
