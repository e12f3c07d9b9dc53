//! What is different where fbdsim runs in a web page.

use std::path::{Path, PathBuf};

/// A file that the user has picked or dropped, with its path below what was picked.
pub struct GivenFile {
    pub path: PathBuf,
    pub contents: Vec<u8>,
}

/// A page cannot reach the user's disk. Files are given to it, and whatever is saved becomes a download.
pub trait Page {
    /// Shows the browser's file picker. `picked` gets no file if it is cancelled.
    fn pick_files(&self, picked: Box<dyn FnOnce(Vec<GivenFile>) + Send>);
    /// Those that have been dropped on the page since this was last asked.
    fn take_dropped(&self) -> Vec<GivenFile>;
    /// Stores a file with no download.
    fn keep(&self, file: &Path, contents: &[u8]);

    /// The page's own, up to the `#`.
    fn address(&self) -> String;
    /// Changes what stands behind the `#`, which decides what a reload opens.
    fn set_fragment(&self, fragment: &str);
    fn set_title(&self, title: &str);

    /// Runs `work` in a worker, on a copy of all memory, so that only its text comes back. Dropping what is returned
    /// ends the worker.
    fn run_in_worker(&self, work: WorkerTask, ended: WorkerEnding) -> Box<dyn Send>;
}

pub type WorkerTask = Box<dyn FnOnce() -> String + Send>;
/// Is given the task's text, or why there is none.
pub type WorkerEnding = Box<dyn FnOnce(Result<String, String>) + Send>;
