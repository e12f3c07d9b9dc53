//! Noticing that a diagram's files have changed on disk.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use eframe::egui::Context;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::syntax::Sources;

/// An editor saves in several steps, and the file is whole only after the last.
const SETTLING_SECONDS: f64 = 0.15;

pub struct FileWatch {
    watcher: notify::Result<RecommendedWatcher>,
    changes: Receiver<PathBuf>,
    files: BTreeSet<PathBuf>,
    /// After an error any file may be the one that was missing.
    is_any_file_of_interest: bool,
    settled_at: Option<f64>,
}

impl FileWatch {
    pub fn new(context: &Context) -> Self {
        let ((sender, changes), context) = (channel(), context.clone());
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            for path in event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths) {
                _ = sender.send(path);
                context.request_repaint();
            }
        });
        Self { watcher, changes, files: BTreeSet::new(), is_any_file_of_interest: false, settled_at: None }
    }

    /// Adds these files. Their folders are watched, since an editor may replace a file and not write to it.
    pub fn follow(&mut self, sources: &Sources, has_errors: bool) -> Result<(), String> {
        self.is_any_file_of_interest = has_errors;
        for file in sources.iter().filter_map(|(_, source)| source.path.as_ref()) {
            if let (true, Some(folder)) = (self.files.insert(file.clone()), file.parent()) {
                let watcher = self.watcher.as_mut().map_err(|cause| cause.to_string())?;
                watcher.watch(folder, RecursiveMode::NonRecursive).map_err(|cause| cause.to_string())?;
            }
        }
        Ok(())
    }

    pub fn is_reload_due(&mut self, context: &Context) -> bool {
        let now = context.input(|input| input.time);
        if self.changes.try_iter().filter(|path| self.is_any_file_of_interest || self.files.contains(path)).count() > 0
        {
            self.settled_at = Some(now + SETTLING_SECONDS);
        }
        if let Some(settled_at) = self.settled_at {
            context.request_repaint_after_secs((settled_at - now).max(0.0) as f32);
        }
        self.settled_at.take_if(|settled_at| *settled_at <= now).is_some()
    }
}
