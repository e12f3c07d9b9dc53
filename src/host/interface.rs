//! What fbdsim asks of the system that it runs on.

use std::fmt::Debug;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::task::Waker;
use std::time::{Duration, SystemTime};

use super::page::Page;

/// A process has one host for its whole life, so it is passed around as `&'static dyn Host`.
pub trait Host: Debug + Sync {
    /// Reads no further than `most_bytes`.
    fn read(&self, file: &Path, most_bytes: usize) -> io::Result<Vec<u8>>;
    /// Writes in one step: a kill at any moment leaves the old contents or the new.
    fn replace(&self, file: &Path, contents: &[u8]) -> io::Result<()>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove(&self, file: &Path) -> io::Result<()>;
    /// None if nothing is there. Links are followed.
    fn info(&self, path: &Path) -> Option<FileInfo>;
    /// The full path of something that exists, with every link followed.
    fn resolve(&self, path: &Path) -> Option<PathBuf>;

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;
    /// Makes the folders above it too.
    fn make_folder(&self, folder: &Path) -> io::Result<()>;
    /// Where relative paths start.
    fn working_folder(&self) -> Option<PathBuf>;

    /// Makes an empty file and locks it. Fails at once if it is locked already.
    fn try_lock(&self, file: &Path) -> io::Result<Lock>;
    /// Waits until nobody else holds the folder's lock.
    fn lock_folder(&self, folder: &Path) -> io::Result<Lock>;
    /// Looks at a place that the user has named for a result, and changes nothing yet.
    fn destination(&self, path: &Path) -> io::Result<Box<dyn Destination>>;
    /// `waker` is woken whenever a file that the watch follows has changed.
    fn watch(&self, waker: Waker) -> io::Result<Box<dyn FileWatch>>;

    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;
    /// Runs `work` without holding up the caller.
    fn spawn(&self, work: Slices);

    /// Waits for the user to name a file in the system's chooser. None if it is cancelled, or if there is none.
    fn choose_file(&self, _: Choice) -> Option<PathBuf> {
        None
    }

    /// None on a desktop.
    fn page(&self) -> Option<&dyn Page> {
        None
    }
}

/// Work that is called until it says that it is done. A web page is drawn between the calls.
pub type Slices = Box<dyn FnMut() -> ControlFlow<()> + Send>;

/// What a file is being chosen for.
pub enum Choice {
    Open,
    /// With a word for the kind of file, and its extensions.
    OpenOneOf(&'static str, &'static [&'static str]),
    /// With the name that is offered.
    Save(String),
}

#[derive(Clone, Copy, Debug)]
pub struct FileInfo {
    pub kind: FileKind,
    pub modified: Option<SystemTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// A device or a pipe.
    Other,
}

/// The lock is held until this is dropped, or the process ends.
pub type Lock = Box<dyn Send>;

/// A file or a stream that a result can be written to.
pub trait Destination: Send + Sync {
    /// The full path of the file that would be replaced. None for a stream, which is only added to.
    fn file(&self) -> Option<&Path>;
    /// Whether `other` is the same file, by any name.
    fn is_same_file(&self, other: &Path) -> bool;
    /// Whether standard output or standard error has been redirected to it.
    fn is_standard_stream(&self) -> bool;
    fn check_is_writable(&self) -> io::Result<()>;
    /// With `keeps_backup`, old contents that differ are copied aside first, and the copy's name is returned.
    fn write(&self, contents: &[u8], keeps_backup: bool) -> io::Result<Option<PathBuf>>;
    /// Opens it for a result that is too large to hold in memory.
    fn open(&self) -> io::Result<Box<dyn Write>>;
}

/// Notices changes to files, for as long as it is kept.
pub trait FileWatch {
    /// Adds to the files that are followed. With `includes_neighbours`, any file in their folders counts too.
    fn follow(&mut self, files: Vec<PathBuf>, includes_neighbours: bool) -> io::Result<()>;
    /// Adds to the folders in which whatever appears, changes or goes counts, if `matters` says so of its path.
    fn follow_folders(&mut self, folders: Vec<PathBuf>, matters: fn(&Path) -> bool) -> io::Result<()>;
    /// Whether any has changed since this was last asked.
    fn take_change(&mut self) -> bool;
}

impl dyn Host + '_ {
    pub fn exists(&self, path: &Path) -> bool {
        self.info(path).is_some()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.info(path).is_some_and(|info| info.kind == FileKind::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.info(path).is_some_and(|info| info.kind == FileKind::Folder)
    }

    /// The path from the root. Links are not followed, and nothing need be there.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.working_folder().unwrap_or_default().join(path).components().collect()
    }
}
