//! The file in which a diagram's retained values last from one run to the next.

use std::hash::Hasher;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{self, FileError};
use super::stamp::{self, JsonError, Stamp};
use crate::compile::Program;
use crate::host::Host;
use crate::limits;
use crate::simulator::Retained;

const STAMP: Stamp = Stamp { format: "fbdsim retained values", version: 1 };

#[derive(Debug)]
pub struct Store {
    host: &'static dyn Host,
    path: PathBuf,
    /// As this run last read or wrote them.
    values: Retained,
    /// Whose values these are, in a store that is not named by the user.
    owner: Option<Owner>,
    /// Where this run's values go since another run changed the same ones.
    side_path: Option<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    owner: Option<Owner>,
    values: Retained,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Owner {
    file: PathBuf,
    diagram: String,
}

/// The values of a diagram that has since been moved or renamed, by the look of it.
#[derive(Debug)]
pub struct Orphan {
    pub store: PathBuf,
    /// The diagram and its file, as far as the store says.
    pub description: String,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot use {}: {}", .0.display(), .1)]
    Unusable(PathBuf, JsonError),
    #[error("cannot make {}: {}", .0.display(), .1)]
    NoFolder(PathBuf, io::Error),
    #[error("{} would be larger than {} MiB, which is the limit", .0.display(), limits::STORE_BYTES >> 20)]
    TooLarge(PathBuf),
    #[error(
        "another run has changed the retained values in {}, so those of this run are in {}",
        .store.display(),
        .side.display()
    )]
    Conflict { store: PathBuf, side: PathBuf },
    #[error("{}; it is now {}, and retained values start afresh", .0, .1.display())]
    SetAside(Box<StoreError>, PathBuf),
    #[error("{0}; it cannot be set aside either: {1}")]
    NotSetAside(Box<StoreError>, io::Error),
}

impl Store {
    /// Where a diagram's values are kept, unless the user names a file.
    pub fn place_of(data_folder: &Path, program: &Program) -> PathBuf {
        data_folder.join("retained").join(file_name(program))
    }

    /// A file that is not there yet is an empty store.
    pub fn open(host: &'static dyn Host, path: &Path) -> Result<Self, StoreError> {
        let Contents { owner, values } = Contents::read(host, path)?;
        Ok(Self { host, path: path.to_owned(), values, owner, side_path: None })
    }

    /// From the next save on the file says whose it is, so that its values can be offered after a rename.
    pub fn owned_by(self, program: &Program) -> Self {
        Self { owner: Owner::of(program), ..self }
    }

    /// The newest store beside this one that `program` could start from, if this one has no values yet.
    pub fn orphan_for(&self, program: &Program) -> Option<Orphan> {
        let new = Owner::of(program).filter(|_| self.values.is_empty() && !program.state().retained.is_empty())?;
        let orphan = |store: PathBuf| {
            let Contents { owner, values } = Contents::read(self.host, &store).ok()?;
            let has_same_name = label_of(&store) == label_of(&self.path);
            let description = match owner {
                Some(old) if old.file == new.file || (has_same_name && !self.host.exists(&old.file)) => {
                    format!("{} in {}", old.diagram, old.file.display())
                }
                None if has_same_name => format!("another diagram called {}", new.diagram),
                _ => return None,
            };
            let modified = self.host.info(&store)?.modified?;
            (!values.for_program(program, |_| true).is_empty()).then_some((modified, Orphan { store, description }))
        };
        let paths = self.host.list(self.path.parent()?).ok()?.into_iter();
        let stores = paths.filter(|path| path.extension().is_some_and(|it| it == "json") && *path != self.path);
        stores.filter_map(orphan).max_by_key(|(modified, _)| *modified).map(|(_, orphan)| orphan)
    }

    /// Moves an unreadable file out of the way and starts empty. The error tells the user so.
    pub fn open_or_set_aside(host: &'static dyn Host, path: &Path) -> (Self, Option<StoreError>) {
        let fault = match Self::open(host, path) {
            Ok(store) => return (store, None),
            Err(fault) => Box::new(fault),
        };
        let aside = free_name(host, path, "unreadable");
        let error = match host.rename(path, &aside) {
            Ok(()) => StoreError::SetAside(fault, aside),
            Err(cause) => StoreError::NotSetAside(fault, cause),
        };
        (Self { host, path: path.to_owned(), values: Retained::default(), owner: None, side_path: None }, Some(error))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn values(&self) -> &Retained {
        &self.values
    }

    /// Writes the entries that this run has changed, and keeps the others. It costs no I/O if there are none, and
    /// never replaces a file that it cannot read. If another run has changed the same entries meanwhile, its values
    /// stay, these go to a file beside them, and the error says so.
    pub fn save(&mut self, newer: Retained) -> Result<(), StoreError> {
        let changes = newer.changes_since(&self.values);
        if changes.is_empty() {
            return Ok(());
        }
        let folder = self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        self.host.make_folder(folder).map_err(|cause| StoreError::NoFolder(folder.to_owned(), cause))?;
        // The file is replaced, so its folder carries the lock, where the system allows that.
        let _lock = self.host.lock_folder(folder);

        let mut stored = Contents::read(self.host, &self.path)?.values;
        if self.side_path.is_none() && stored.changes_since(&self.values).conflicts_with(&changes) {
            self.side_path = Some(free_name(self.host, &self.path, "conflict"));
        }
        if self.side_path.is_some() {
            stored = self.values.clone();
        }
        stored.update(changes.clone());
        Contents { owner: self.owner.clone(), values: stored }
            .write(self.host, self.side_path.as_ref().unwrap_or(&self.path))?;
        self.values.update(changes);
        self.side_path.clone().map_or(Ok(()), |side| Err(StoreError::Conflict { store: self.path.clone(), side }))
    }
}

impl Contents {
    fn read(host: &dyn Host, path: &Path) -> Result<Self, StoreError> {
        if !host.exists(path) {
            return Ok(Self::default());
        }
        let file = files::read(host, path, limits::STORE_BYTES)?;
        file.check_data(&path.display().to_string()).map_err(FileError::from)?;
        STAMP.read(stamp::without_mark(&file.text)).map_err(|cause| StoreError::Unusable(path.to_owned(), cause))
    }

    fn write(self, host: &dyn Host, path: &Path) -> Result<(), StoreError> {
        let text = serde_json::to_string_pretty(&STAMP.on(self));
        let text = text.map_err(|cause| FileError::Unwritable(path.to_owned(), cause.into()))? + "\n";
        if text.len() > limits::STORE_BYTES {
            return Err(StoreError::TooLarge(path.to_owned()));
        }
        Ok(files::write(host, path, text)?)
    }
}

impl Owner {
    fn of(program: &Program) -> Option<Self> {
        let file = program.workspace.sources.main().path.clone().filter(|path| path.to_str().is_some())?;
        Some(Self { file, diagram: program.name().as_str().to_owned() })
    }
}

fn free_name(host: &dyn Host, path: &Path, word: &str) -> PathBuf {
    let mut places = (1_u32..).map(|number| path.with_added_extension(format!("{word}-{number}")));
    places.find(|place| !host.exists(place)).unwrap_or_default()
}

/// The part of a store's name that comes from its diagram's.
fn label_of(store: &Path) -> Option<&str> {
    Some(store.file_name()?.to_str()?.split_once('-')?.0)
}

/// A diagram is known by its own name and the full path of its file, or the name under which it is built in.
pub(super) fn file_name(program: &Program) -> String {
    let (source, name) = (program.workspace.sources.main(), program.name().as_str().to_lowercase());
    let place = source.path.as_ref().map_or_else(|| source.name.as_str().into(), |path| path.to_string_lossy());
    // FNV-1a, since other hashers do not promise the same result in their next release.
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(format!("{place}\0{name}").as_bytes());
    let hash = hasher.finish();
    let label: String = name.chars().filter(|letter| letter.is_alphanumeric()).take(40).collect();
    format!("{label}-{hash:016x}.json")
}
