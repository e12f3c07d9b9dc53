//! A host for tests. Its files are in memory, its clock stands still, and a job is done before `spawn` returns.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::task::Waker;
use std::time::{Duration, SystemTime};

use super::interface::{Destination, FileInfo, FileKind, FileWatch, Host, Lock};

type Files = Arc<Mutex<BTreeMap<PathBuf, Vec<u8>>>>;

/// A folder exists for as long as there is a file in it.
#[derive(Debug, Default)]
pub struct MemoryHost {
    files: Files,
    locks: Mutex<BTreeMap<PathBuf, Weak<()>>>,
}

impl MemoryHost {
    pub fn leaked() -> &'static Self {
        Box::leak(Box::default())
    }

    pub fn put(&self, file: &str, text: &str) {
        self.replace(Path::new(file), text.as_bytes()).unwrap();
    }

    pub fn text(&self, file: &str) -> String {
        String::from_utf8(self.read(Path::new(file), usize::MAX).unwrap()).unwrap()
    }
}

impl Host for MemoryHost {
    fn read(&self, file: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        Ok(self.files.lock().unwrap().get(file).ok_or(ErrorKind::NotFound)?.iter().copied().take(most_bytes).collect())
    }

    fn replace(&self, file: &Path, contents: &[u8]) -> io::Result<()> {
        self.files.lock().unwrap().insert(file.to_owned(), contents.to_vec());
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.replace(to, &self.read(from, usize::MAX)?)?;
        self.remove(from)
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        self.files.lock().unwrap().remove(file).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    fn info(&self, path: &Path) -> Option<FileInfo> {
        let is_file = self.files.lock().unwrap().keys().find(|file| file.starts_with(path))? == path;
        let kind = if is_file { FileKind::File } else { FileKind::Folder };
        Some(FileInfo { kind, modified: Some(SystemTime::UNIX_EPOCH) })
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        self.info(path).map(|_| path.to_owned())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let files = self.files.lock().unwrap();
        let entries = files.keys().filter_map(|file| file.ancestors().find(|entry| entry.parent() == Some(folder)));
        Ok(entries.collect::<BTreeSet<_>>().into_iter().map(Path::to_owned).collect())
    }

    fn make_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn working_folder(&self) -> Option<PathBuf> {
        Some("/".into())
    }

    fn try_lock(&self, file: &Path) -> io::Result<Lock> {
        let (mut locks, lock) = (self.locks.lock().unwrap(), Arc::new(()));
        if locks.get(file).is_some_and(|held| held.strong_count() > 0) {
            return Err(ErrorKind::WouldBlock.into());
        }
        locks.insert(file.to_owned(), Arc::downgrade(&lock));
        Ok(Box::new(lock))
    }

    fn lock_folder(&self, folder: &Path) -> io::Result<Lock> {
        self.try_lock(folder)
    }

    fn destination(&self, path: &Path) -> io::Result<Box<dyn Destination>> {
        Ok(Box::new(MemoryFile { files: self.files.clone(), path: path.to_owned() }))
    }

    fn watch(&self, _: Waker) -> io::Result<Box<dyn FileWatch>> {
        let seen = self.files.lock().unwrap().clone();
        Ok(Box::new(MemoryWatch { files: self.files.clone(), followed: BTreeSet::new(), seen }))
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn spawn(&self, work: Box<dyn FnOnce() + Send>) {
        work();
    }
}

struct MemoryFile {
    files: Files,
    path: PathBuf,
}

impl Destination for MemoryFile {
    fn file(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn is_same_file(&self, other: &Path) -> bool {
        self.path == other
    }

    fn is_standard_stream(&self) -> bool {
        false
    }

    fn check_is_writable(&self) -> io::Result<()> {
        Ok(())
    }

    fn write(&self, contents: &[u8], _: bool) -> io::Result<Option<PathBuf>> {
        self.files.lock().unwrap().insert(self.path.clone(), contents.to_vec());
        Ok(None)
    }

    fn open(&self) -> io::Result<Box<dyn Write>> {
        Err(ErrorKind::Unsupported.into())
    }
}

struct MemoryWatch {
    files: Files,
    followed: BTreeSet<PathBuf>,
    seen: BTreeMap<PathBuf, Vec<u8>>,
}

impl FileWatch for MemoryWatch {
    fn follow(&mut self, files: Vec<PathBuf>, _: bool) -> io::Result<()> {
        self.followed.extend(files);
        Ok(())
    }

    fn follow_folders(&mut self, folders: Vec<PathBuf>, _: fn(&Path) -> bool) -> io::Result<()> {
        self.follow(folders, false)
    }

    fn take_change(&mut self) -> bool {
        let before = std::mem::replace(&mut self.seen, self.files.lock().unwrap().clone());
        let mut changed = before.keys().chain(self.seen.keys()).filter(|it| before.get(*it) != self.seen.get(*it));
        changed.any(|file| self.followed.iter().any(|followed| file.starts_with(followed)))
    }
}
