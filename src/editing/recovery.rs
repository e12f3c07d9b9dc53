//! A copy of unsaved work, which outlasts a kill.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Document;
use crate::compile::Options;
use crate::formats::files::{self, FileError};
use crate::formats::folder;
use crate::formats::stamp::{JsonError, Stamp};
use crate::host::{Host, Lock};
use crate::source::{Dialect, Language, Source};

const STAMP: Stamp = Stamp { format: "fbdsim unsaved work", version: 1 };

/// One window's copy. While it is held, a lock tells other windows that its owner is alive.
pub struct RecoveryCopy {
    host: &'static dyn Host,
    path: PathBuf,
    _lock: Lock,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    file: Option<PathBuf>,
    top: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dialect: Option<Dialect>,
    sources: Vec<Changed>,
}

#[derive(Serialize, Deserialize)]
struct Changed {
    name: String,
    path: Option<PathBuf>,
    #[serde(rename = "is_translated")]
    is_generated: bool,
    saved: String,
    text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum RecoveryError {
    #[error("cannot write in {}: {}", .0.display(), .1)]
    NoFolder(PathBuf, io::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("it holds no text")]
    Empty,
}

impl RecoveryCopy {
    pub fn new(host: &'static dyn Host, folder: &Path) -> Result<Self, RecoveryError> {
        let path = folder.join(format!("{:016x}.json", fastrand::u64(..)));
        let held = host.make_folder(folder).and_then(|()| Self::hold(host, path));
        held.map_err(|cause| RecoveryError::NoFolder(folder.to_owned(), cause))
    }

    fn hold(host: &'static dyn Host, path: PathBuf) -> io::Result<Self> {
        // The copy itself is replaced at each write, so it cannot carry the lock.
        Ok(Self { host, _lock: host.try_lock(&path.with_extension("lock"))?, path })
    }

    /// A copy whose window is gone, and the work in it. One that cannot be read is left where it is.
    pub fn abandoned(host: &'static dyn Host, folder: &Path) -> Option<(Self, Document)> {
        let paths = host.list(folder).ok()?.into_iter().filter(|path| files::has_extension(path, "json"));
        paths.flat_map(|path| Self::hold(host, path)).find_map(|copy| {
            let text = String::from_utf8(host.read(&copy.path, usize::MAX).ok()?).ok()?;
            Some((copy, read(host, &text).ok()?))
        })
    }

    pub fn keep(&self, document: &Document) -> Result<(), RecoveryError> {
        let changed = |(source, saved): (&Source, &std::sync::Arc<str>)| Changed {
            name: source.path.as_ref().map_or(source.name.clone(), |path| {
                format!("{}{}", path.display(), if source.is_folder() { "/" } else { "" })
            }),
            path: source.path.clone(),
            is_generated: source.is_generated,
            saved: saved.to_string(),
            text: source.text.to_string(),
        };
        // Paths are stored in full, since the window may next be started in another folder.
        let contents = Contents {
            file: document
                .file
                .as_ref()
                .map(|file| if document.main().path.is_some() { self.host.absolute(file) } else { file.clone() }),
            top: document.options.top.clone(),
            dialect: document.options.dialect,
            sources: document.sources.iter().zip(&document.saved).map(changed).collect(),
        };
        let text = serde_json::to_string_pretty(&STAMP.on(contents)).map_err(JsonError::from)?;
        Ok(files::write(self.host, &self.path, text)?)
    }

    /// The work has been saved, or given up on purpose.
    pub fn discard(self) {
        _ = self.host.remove(&self.path);
        _ = self.host.remove(&self.path.with_extension("lock"));
    }
}

pub(super) fn read(host: &'static dyn Host, text: &str) -> Result<Document, RecoveryError> {
    let Contents { file, top, dialect, sources } = STAMP.read(text)?;
    let parts = |Changed { name, path, is_generated, saved, text }| {
        let is_text = !is_generated && (name.ends_with('/') || folder::is_text(Path::new(&name)));
        let language = if is_text { Language::St } else { Language::Diagram };
        (saved.into(), Source { path, is_generated, language, dialect, ..Source::new(name, &text) })
    };
    let (saved, sources): (Vec<_>, Vec<_>) = sources.into_iter().map(parts).unzip();
    if sources.is_empty() {
        return Err(RecoveryError::Empty);
    }
    Ok(Document::of(host, file, saved, sources, Options { top, dialect, ..Options::default() }))
}
