//! The host of the web page. Its files are in memory, and the browser keeps a copy of them between visits.

mod jobs;
mod script;

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::task::Waker;
use std::time::Duration;

use wasm_bindgen::prelude::wasm_bindgen;

use super::interface::{Destination, FileInfo, FileWatch, Host, Lock, Slices};
use super::memory::{MemoryFile, MemoryFiles, full};
use super::page::{GivenFile, Page, WorkerEnding, WorkerTask};

const DATA_FOLDER: &str = "/.fbdsim";
/// A user's file that is larger is most likely a trace or a recording, which no later visit would miss.
const MOST_STORED_BYTES: usize = 8 << 20;

static FILES: LazyLock<MemoryFiles> = LazyLock::new(MemoryFiles::default);

thread_local! {
    static GIVING: RefCell<Giving> = RefCell::default();
}

/// Files on their way from the user to the window.
#[derive(Default)]
struct Giving {
    arriving: Vec<GivenFile>,
    dropped: Vec<GivenFile>,
    picker: Option<Box<dyn FnOnce(Vec<GivenFile>) + Send>>,
    waker: Option<Waker>,
}

#[derive(Debug)]
pub struct Browser;

impl Browser {
    pub fn data_folder() -> PathBuf {
        DATA_FOLDER.into()
    }

    /// `waker` is woken by a drop. A panic ends the program, so the page has to tell of it.
    pub fn set_up(waker: Waker) {
        GIVING.with_borrow_mut(|giving| giving.waker = Some(waker));
        std::panic::set_hook(Box::new(|panic| script::show_fault(&panic.to_string())));
    }
}

/// A file that the browser had stored or that another tab has written or, with no contents, removed.
#[wasm_bindgen]
pub fn restore_file(path: &str, contents: Option<Vec<u8>>) {
    match contents {
        Some(contents) => FILES.write(Path::new(path), &contents),
        None => _ = FILES.remove(Path::new(path)),
    }
}

#[wasm_bindgen]
pub fn give_file(path: &str, contents: Vec<u8>) {
    GIVING.with_borrow_mut(|giving| giving.arriving.push(GivenFile { path: path.into(), contents }));
}

#[wasm_bindgen]
pub fn end_giving(is_drop: bool) {
    GIVING.with_borrow_mut(|giving| {
        let files = std::mem::take(&mut giving.arriving);
        match giving.picker.take_if(|_| !is_drop) {
            Some(picked) => picked(files),
            None => giving.dropped = files,
        }
        giving.waker.iter().for_each(Waker::wake_by_ref);
    });
}

impl Host for Browser {
    fn read(&self, file: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        FILES.read(file, most_bytes)
    }

    fn replace(&self, file: &Path, contents: &[u8]) -> io::Result<()> {
        self.keep(file, contents);
        if file.starts_with(DATA_FOLDER) {
            return script::storage_fault().map_or(Ok(()), |cause| Err(io::Error::other(cause)));
        }
        script::download(&file.file_name().unwrap_or_default().to_string_lossy(), contents);
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.keep(to, &self.read(from, usize::MAX)?);
        self.remove(from)
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        script::erase(&key(file));
        FILES.remove(file)
    }

    fn info(&self, path: &Path) -> Option<FileInfo> {
        FILES.info(path)
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        self.info(path).map(|_| full(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(FILES.list(folder))
    }

    fn make_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn working_folder(&self) -> Option<PathBuf> {
        Some("/".into())
    }

    fn try_lock(&self, file: &Path) -> io::Result<Lock> {
        let key = key(file);
        if script::lock(&key) { Ok(Box::new(HeldLock(key))) } else { Err(ErrorKind::WouldBlock.into()) }
    }

    /// A tab cannot wait. Tabs tell each other of their writes instead.
    fn lock_folder(&self, _: &Path) -> io::Result<Lock> {
        Ok(Box::new(()))
    }

    fn destination(&self, path: &Path) -> io::Result<Box<dyn Destination>> {
        Ok(Box::new(MemoryFile(full(path), |file: &Path, contents: &[u8]| Self.replace(file, contents))))
    }

    fn watch(&self, _: Waker) -> io::Result<Box<dyn FileWatch>> {
        Ok(FILES.watch())
    }

    fn now(&self) -> Duration {
        Duration::from_secs_f64(script::milliseconds() / 1000.0)
    }

    fn spawn(&self, work: Slices) {
        jobs::spawn(work);
    }

    fn page(&self) -> Option<&dyn Page> {
        Some(self)
    }
}

impl Page for Browser {
    fn pick_files(&self, picked: Box<dyn FnOnce(Vec<GivenFile>) + Send>) {
        GIVING.with_borrow_mut(|giving| giving.picker = Some(picked));
        script::pick_files();
    }

    fn take_dropped(&self) -> Vec<GivenFile> {
        GIVING.with_borrow_mut(|giving| std::mem::take(&mut giving.dropped))
    }

    fn keep(&self, file: &Path, contents: &[u8]) {
        FILES.write(file, contents);
        if contents.len() <= MOST_STORED_BYTES || file.starts_with(DATA_FOLDER) {
            script::store(&key(file), contents);
        } else {
            script::erase(&key(file));
        }
    }

    fn address(&self) -> String {
        script::address()
    }

    fn set_fragment(&self, fragment: &str) {
        script::set_fragment(fragment);
    }

    fn set_title(&self, title: &str) {
        script::set_title(title);
    }

    fn run_in_worker(&self, work: WorkerTask, ended: WorkerEnding) -> Box<dyn Send> {
        Box::new(jobs::Worker::start(work, ended))
    }
}

fn key(file: &Path) -> String {
    full(file).to_string_lossy().into_owned()
}

struct HeldLock(String);

impl Drop for HeldLock {
    fn drop(&mut self) {
        script::unlock(&self.0);
    }
}
