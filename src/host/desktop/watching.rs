//! Noticing that files have changed on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

use notify_debouncer_mini::notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{DebounceEventResult, DebouncedEventBatch, DebouncedEventKind, Debouncer, new_debouncer};

use crate::host::interface::FileWatch;

/// An editor saves in several steps, and the file is whole only after the last.
const SETTLING_TIME: Duration = Duration::from_millis(150);

pub struct FolderWatch {
    debouncer: Debouncer<RecommendedWatcher>,
    followed: Arc<Mutex<Followed>>,
}

/// Shared with the debouncer's thread, so that other files in the same folders do not wake the window.
#[derive(Default)]
struct Followed {
    files: BTreeSet<PathBuf>,
    /// Each with what says whether a path in it is of interest.
    folders: BTreeMap<PathBuf, fn(&Path) -> bool>,
    includes_neighbours: bool,
    has_changed: bool,
}

impl FolderWatch {
    pub fn new(waker: Waker) -> io::Result<Self> {
        let followed = Arc::<Mutex<Followed>>::default();
        let shared = followed.clone();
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
                waker.wake_by_ref();
            }
        });
        Ok(Self { debouncer: debouncer.map_err(io::Error::other)?, followed })
    }

    /// Every folder on the way to each file, outermost first, since a file or any folder may be replaced by another.
    fn watch_folders(&mut self) -> io::Result<()> {
        let files = lock(&self.followed).files.clone();
        let whole: Vec<_> = lock(&self.followed).folders.keys().cloned().collect();
        let (watcher, mut outcome) = (self.debouncer.watcher(), Ok(()));
        let on_the_way = files.iter().flat_map(|file| file.ancestors().skip(1));
        for folder in on_the_way.chain(whole.iter().map(PathBuf::as_path)).collect::<BTreeSet<_>>() {
            _ = watcher.unwatch(folder);
            let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
            // The user need not have the right to read the folders further up.
            if folder.exists() && files.iter().any(|file| file.parent() == Some(folder)) {
                outcome = outcome.and(watched);
            }
        }
        outcome.map_err(io::Error::other)
    }
}

impl FileWatch for FolderWatch {
    fn follow(&mut self, files: Vec<PathBuf>, includes_neighbours: bool) -> io::Result<()> {
        let mut followed = lock(&self.followed);
        let known = followed.files.len();
        followed.files.extend(files);
        followed.includes_neighbours = includes_neighbours;
        let has_new_files = followed.files.len() > known;
        drop(followed);
        if has_new_files { self.watch_folders() } else { Ok(()) }
    }

    fn follow_folders(&mut self, folders: Vec<PathBuf>, matters: fn(&Path) -> bool) -> io::Result<()> {
        let add = |folder| lock(&self.followed).folders.insert(folder, matters).is_none();
        if folders.into_iter().map(add).filter(|is_new| *is_new).count() > 0 { self.watch_folders() } else { Ok(()) }
    }

    fn take_change(&mut self) -> bool {
        let has_changed = std::mem::take(&mut lock(&self.followed).has_changed);
        if has_changed {
            // A watch stays with its folder, which may have been replaced. One that is missing now is noticed from
            // the folder above when it is back.
            _ = self.watch_folders();
        }
        has_changed
    }
}

impl Followed {
    fn is_affected_by(&self, path: &Path) -> bool {
        let is_neighbour = |file: &Path| self.includes_neighbours && file.parent() == path.parent();
        self.files.iter().any(|file| file.starts_with(path) || is_neighbour(file))
            || path.parent().and_then(|folder| self.folders.get(folder)).is_some_and(|matters| matters(path))
    }
}

fn lock(followed: &Mutex<Followed>) -> MutexGuard<'_, Followed> {
    followed.lock().unwrap_or_else(PoisonError::into_inner)
}
