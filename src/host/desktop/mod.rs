//! The host of an ordinary process: the file system, the system's clock, and threads.

#[cfg(feature = "gui")]
mod choosing;
mod destination;
mod pipe;
mod replacing;
#[cfg(feature = "gui")]
mod watching;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::task::Waker;
use std::time::{Duration, Instant};

pub use destination::is_same_file;
use directories::ProjectDirs;
pub use pipe::Pipe;
use replacing::Replacement;
pub use replacing::entry_of;

use super::interface::{Destination, FileInfo, FileKind, FileWatch, Host, Lock};

#[derive(Debug)]
pub struct Desktop;

impl Desktop {
    /// Where this user's retained values and unsaved work are kept. None if the user has no home folder.
    pub fn data_folder() -> Option<PathBuf> {
        Some(ProjectDirs::from("", "", "fbdsim")?.data_dir().to_owned())
    }
}

impl Host for Desktop {
    fn read(&self, file: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(file)?.take(most_bytes as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn replace(&self, file: &Path, contents: &[u8]) -> io::Result<()> {
        Replacement::of(file)?.commit(contents)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        fs::remove_file(file)
    }

    fn info(&self, path: &Path) -> Option<FileInfo> {
        let found = fs::metadata(path).ok()?;
        let kind = match (found.is_file(), found.is_dir()) {
            (true, _) => FileKind::File,
            (_, true) => FileKind::Folder,
            _ => FileKind::Other,
        };
        Some(FileInfo { kind, modified: found.modified().ok() })
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect())
    }

    fn make_folder(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    fn working_folder(&self) -> Option<PathBuf> {
        std::env::current_dir().ok()
    }

    fn try_lock(&self, file: &Path) -> io::Result<Lock> {
        let file = File::create(file)?;
        file.try_lock()?;
        Ok(Box::new(file))
    }

    fn lock_folder(&self, folder: &Path) -> io::Result<Lock> {
        let folder = File::open(folder)?;
        folder.lock()?;
        Ok(Box::new(folder))
    }

    fn destination(&self, path: &Path) -> io::Result<Box<dyn Destination>> {
        Ok(Box::new(destination::FileOrStream::at(path)?))
    }

    #[cfg(feature = "gui")]
    fn watch(&self, waker: Waker) -> io::Result<Box<dyn FileWatch>> {
        Ok(Box::new(watching::FolderWatch::new(waker)?))
    }

    #[cfg(not(feature = "gui"))]
    fn watch(&self, _: Waker) -> io::Result<Box<dyn FileWatch>> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "this build cannot watch files"))
    }

    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    #[cfg(feature = "gui")]
    fn choose_file(&self, choice: super::Choice) -> Option<PathBuf> {
        choosing::choose(choice)
    }

    fn spawn(&self, mut work: super::interface::Slices) {
        let work = move || while work().is_continue() {};
        // As much as the main thread has, since a job may compile what is nested up to the limits.
        const STACK_BYTES: usize = 8 << 20;
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("the system has room for a thread");
    }
}
