//! A tree of files in memory. A folder exists for as long as there is a file in it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use path_clean::PathClean;

use super::interface::{Destination, FileInfo, FileKind, FileWatch};

type Tree = BTreeMap<PathBuf, Arc<[u8]>>;

/// Its clones are the same files.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(Arc<Mutex<Tree>>);

/// Relative paths start at the root.
pub fn full(path: &Path) -> PathBuf {
    Path::new("/").join(path).clean()
}

impl MemoryFiles {
    fn tree(&self) -> MutexGuard<'_, Tree> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, file: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        let contents = self.tree().get(&full(file)).cloned().ok_or(ErrorKind::NotFound)?;
        Ok(contents[..contents.len().min(most_bytes)].to_vec())
    }

    pub fn write(&self, file: &Path, contents: &[u8]) {
        self.tree().insert(full(file), contents.into());
    }

    pub fn remove(&self, file: &Path) -> io::Result<()> {
        self.tree().remove(&full(file)).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    pub fn info(&self, path: &Path) -> Option<FileInfo> {
        let (tree, path) = (self.tree(), full(path));
        let first = tree.range(path.clone()..).next().map(|(file, _)| file).filter(|file| file.starts_with(&path))?;
        let kind = if *first == path { FileKind::File } else { FileKind::Folder };
        Some(FileInfo { kind, modified: Some(SystemTime::UNIX_EPOCH) })
    }

    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let (tree, whole) = (self.tree(), full(folder));
        let names = tree.keys().filter_map(|file| file.strip_prefix(&whole).ok()?.iter().next());
        names.collect::<BTreeSet<_>>().into_iter().map(|name| folder.join(name)).collect()
    }

    pub fn watch(&self) -> Box<dyn FileWatch> {
        Box::new(MemoryWatch { files: self.clone(), followed: BTreeSet::new(), seen: self.tree().clone() })
    }
}

/// A place for a result, which the function writes.
pub struct MemoryFile<F>(pub PathBuf, pub F);

impl<F: Fn(&Path, &[u8]) -> io::Result<()> + Send + Sync> Destination for MemoryFile<F> {
    fn file(&self) -> Option<&Path> {
        Some(&self.0)
    }

    fn is_same_file(&self, other: &Path) -> bool {
        self.0 == full(other)
    }

    fn is_standard_stream(&self) -> bool {
        false
    }

    fn check_is_writable(&self) -> io::Result<()> {
        Ok(())
    }

    fn write(&self, contents: &[u8], _: bool) -> io::Result<Option<PathBuf>> {
        self.1(&self.0, contents).map(|()| None)
    }

    fn open(&self) -> io::Result<Box<dyn Write>> {
        Err(ErrorKind::Unsupported.into())
    }
}

struct MemoryWatch {
    files: MemoryFiles,
    followed: BTreeSet<PathBuf>,
    seen: Tree,
}

impl FileWatch for MemoryWatch {
    fn follow(&mut self, files: Vec<PathBuf>, includes_neighbours: bool) -> io::Result<()> {
        let followed = |file: &PathBuf| full(file.parent().filter(|_| includes_neighbours).unwrap_or(file));
        self.followed.extend(files.iter().map(followed));
        Ok(())
    }

    fn follow_folders(&mut self, folders: Vec<PathBuf>, _: fn(&Path) -> bool) -> io::Result<()> {
        self.follow(folders, false)
    }

    fn take_change(&mut self) -> bool {
        let now = self.files.tree();
        let is_same = |file: &PathBuf| self.seen.get(file).zip(now.get(file)).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        let changed: Vec<_> = self.seen.keys().chain(now.keys()).filter(|file| !is_same(file)).cloned().collect();
        if !changed.is_empty() {
            self.seen = now.clone();
        }
        // Hidden files are fbdsim's own.
        let is_hidden = |file: &Path| file.iter().any(|name| name.to_string_lossy().starts_with('.'));
        changed.iter().any(|file| !is_hidden(file) && self.followed.iter().any(|followed| file.starts_with(followed)))
    }
}
