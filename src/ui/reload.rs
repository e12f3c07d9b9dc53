//! Noticing that a diagram's files have changed on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use eframe::egui::Context;
use notify_debouncer_mini::notify::{self, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{DebounceEventResult, DebouncedEventBatch, DebouncedEventKind, Debouncer, new_debouncer};

use crate::source::Sources;

/// An editor saves in several steps, and the file is whole only after the last.
const SETTLING_TIME: Duration = Duration::from_millis(150);

pub struct FileWatch {
    debouncer: Result<Debouncer<RecommendedWatcher>, Arc<notify::Error>>,
    followed: Arc<Mutex<Followed>>,
}

/// Shared with the debouncer's thread, so that other files in the same folders do not wake the window.
#[derive(Default)]
struct Followed {
    files: BTreeSet<PathBuf>,
    /// After an error, any file beside the others may be the one that was missing.
    has_errors: bool,
    has_changed: bool,
}

impl FileWatch {
    pub fn new(context: &Context) -> Self {
        let followed = Arc::<Mutex<Followed>>::default();
        let (shared, context) = (followed.clone(), context.clone());
        let debouncer = new_debouncer(SETTLING_TIME, move |batch: DebounceEventResult| {
            let is_of_interest = match batch {
                Ok(DebouncedEventBatch::Events(events)) => events
                    .iter()
                    .any(|event| event.kind == DebouncedEventKind::Any && lock(&shared).is_affected_by(&event.path)),
                // Events have been missed.
                _ => true,
            };
            if is_of_interest {
                lock(&shared).has_changed = true;
                context.request_repaint();
            }
        });
        Self { debouncer: debouncer.map_err(Arc::new), followed }
    }

    /// Adds these files, both where they are and by the names that lead there, which may pass through links.
    pub fn follow(&mut self, sources: &Sources, has_errors: bool) -> Result<(), Arc<notify::Error>> {
        let on_disk = sources.iter().filter_map(|(_, source)| Some((source.path.clone()?, &source.name)));
        let files = on_disk.flat_map(|(path, name)| [Some(path), std::path::absolute(name).ok()]).flatten();
        let mut followed = lock(&self.followed);
        let known = followed.files.len();
        followed.files.extend(files);
        followed.has_errors = has_errors;
        let has_new_files = followed.files.len() > known;
        drop(followed);
        if has_new_files { self.watch_folders() } else { Ok(()) }
    }

    pub fn is_reload_due(&mut self) -> bool {
        let is_due = std::mem::take(&mut lock(&self.followed).has_changed);
        if is_due {
            // A watch stays with its folder, which may have been replaced. One that is missing now is noticed from
            // the folder above when it is back.
            _ = self.watch_folders();
        }
        is_due
    }

    /// Every folder on the way to each file, outermost first, since a file or any folder may be replaced by another.
    fn watch_folders(&mut self) -> Result<(), Arc<notify::Error>> {
        let files = lock(&self.followed).files.clone();
        let watcher = self.debouncer.as_mut().map_err(|cause| cause.clone())?.watcher();
        let mut outcome = Ok(());
        for folder in files.iter().flat_map(|file| file.ancestors().skip(1)).collect::<BTreeSet<_>>() {
            _ = watcher.unwatch(folder);
            let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
            // The user need not have the right to read the folders further up.
            if folder.exists() && files.iter().any(|file| file.parent() == Some(folder)) {
                outcome = outcome.and(watched);
            }
        }
        outcome.map_err(Arc::new)
    }
}

impl Followed {
    fn is_affected_by(&self, path: &Path) -> bool {
        self.files.iter().any(|file| file.starts_with(path) || (self.has_errors && file.parent() == path.parent()))
    }
}

fn lock(followed: &Mutex<Followed>) -> MutexGuard<'_, Followed> {
    followed.lock().unwrap_or_else(PoisonError::into_inner)
}
