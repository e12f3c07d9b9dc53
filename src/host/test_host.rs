//! A host for tests. Its files are in memory, its clock stands still, and a job is done before `spawn` returns.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::task::Waker;
use std::time::Duration;

use super::interface::{Destination, FileInfo, FileWatch, Host, Lock, Slices};
use super::memory::{MemoryFile, MemoryFiles, full};
use super::page::{GivenFile, Page, WorkerEnding, WorkerTask};

#[derive(Debug, Default)]
pub struct MemoryHost {
    files: MemoryFiles,
    locks: Mutex<BTreeMap<PathBuf, Weak<()>>>,
    is_page: bool,
    /// What the next picker or drop gives, by path.
    pub offered: Mutex<Vec<(&'static str, Vec<u8>)>>,
    pub fragment: Mutex<String>,
}

impl MemoryHost {
    pub fn leaked() -> &'static Self {
        Box::leak(Box::default())
    }

    pub fn leaked_page() -> &'static Self {
        Box::leak(Box::new(Self { is_page: true, ..Self::default() }))
    }

    pub fn put(&self, file: &str, text: &str) {
        self.files.write(Path::new(file), text.as_bytes());
    }

    pub fn text(&self, file: &str) -> String {
        String::from_utf8(self.read(Path::new(file), usize::MAX).unwrap()).unwrap()
    }
}

impl Host for MemoryHost {
    fn read(&self, file: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        self.files.read(file, most_bytes)
    }

    fn replace(&self, file: &Path, contents: &[u8]) -> io::Result<()> {
        self.files.write(file, contents);
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.replace(to, &self.read(from, usize::MAX)?)?;
        self.remove(from)
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        self.files.remove(file)
    }

    fn info(&self, path: &Path) -> Option<FileInfo> {
        self.files.info(path)
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        self.info(path).map(|_| full(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.files.list(folder))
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
        let files = self.files.clone();
        Ok(Box::new(MemoryFile(full(path), move |file: &Path, contents: &[u8]| {
            files.write(file, contents);
            Ok(())
        })))
    }

    fn watch(&self, _: Waker) -> io::Result<Box<dyn FileWatch>> {
        Ok(self.files.watch())
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn spawn(&self, mut work: Slices) {
        while work().is_continue() {}
    }

    fn page(&self) -> Option<&dyn Page> {
        self.is_page.then_some(self)
    }
}

impl Page for MemoryHost {
    fn pick_files(&self, picked: Box<dyn FnOnce(Vec<GivenFile>) + Send>) {
        picked(self.take_dropped());
    }

    fn take_dropped(&self) -> Vec<GivenFile> {
        self.offered
            .lock()
            .unwrap()
            .drain(..)
            .map(|(path, contents)| GivenFile { path: path.into(), contents })
            .collect()
    }

    fn keep(&self, file: &Path, contents: &[u8]) {
        self.files.write(file, contents);
    }

    fn address(&self) -> String {
        "https://example.org/sim/".to_owned()
    }

    fn set_fragment(&self, fragment: &str) {
        *self.fragment.lock().unwrap() = fragment.to_owned();
    }

    fn set_title(&self, _: &str) {}

    fn run_in_worker(&self, work: WorkerTask, ended: WorkerEnding) -> Box<dyn Send> {
        ended(Ok(work()));
        Box::new(())
    }
}
