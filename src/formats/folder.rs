//! A folder of Structured Text as one project.
//!
//! Its [`Source`] lists its files, so that one which appears or goes changes a text as any edit does.

use std::path::{Path, PathBuf};

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;

use super::files::{self, FileError, has_extension};
use crate::host::Host;
use crate::iec::{NameKind, Outline};
use crate::limits;
use crate::source::{Language, Source};
use crate::value::{Name, NameMap};

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("there is no .st file in {}, and no plc.xml", .0.display())]
    Empty(PathBuf),
    #[error("{} holds more than {} .st files, which is the limit", .0.display(), limits::FOLDER_FILES)]
    TooManyFiles(PathBuf),
    #[error("{} holds more than {} files and folders, which is the limit", .0.display(), limits::FOLDER_ENTRIES)]
    TooManyEntries(PathBuf),
    #[error("{} lies more than {} folders deep, which is the limit", .0.display(), limits::FOLDER_DEPTH)]
    TooDeep(PathBuf),
    #[error("the name of {} has a line break in it, or is not UTF-8", .0.display())]
    BadName(PathBuf),
    #[error(transparent)]
    File(#[from] FileError),
}

/// What is in and below a folder, in order. Names that start with a dot are passed over.
#[derive(Default)]
pub struct Contents {
    pub files: Vec<PathBuf>,
    /// The folder itself is the first.
    pub folders: Vec<PathBuf>,
    entries: usize,
    /// With links followed, so that nothing is read twice.
    seen: FxHashSet<PathBuf>,
}

impl Contents {
    pub fn of(host: &dyn Host, folder: &Path) -> Result<Self, FolderError> {
        let mut contents = Self::default();
        contents.seen.extend(host.resolve(folder));
        contents.add(host, folder, 0).map(|()| contents)
    }

    fn add(&mut self, host: &dyn Host, folder: &Path, depth: usize) -> Result<(), FolderError> {
        if depth > limits::FOLDER_DEPTH {
            return Err(FolderError::TooDeep(folder.to_owned()));
        }
        self.folders.push(folder.to_owned());
        let mut entries = host.list(folder).map_err(|cause| FileError::Unreadable(folder.to_owned(), cause))?;
        self.entries += entries.len();
        if self.entries > limits::FOLDER_ENTRIES {
            return Err(FolderError::TooManyEntries(self.folders[0].clone()));
        }
        entries.sort();
        for entry in entries.into_iter().filter(|entry| !is_hidden(entry)) {
            let is_folder = host.is_folder(&entry);
            let counts = is_folder || (is_text(&entry) && host.is_file(&entry));
            if !counts || !self.seen.insert(host.resolve(&entry).unwrap_or_else(|| entry.clone())) {
                continue;
            } else if is_folder {
                self.add(host, &entry, depth + 1)?;
            } else if self.files.len() < limits::FOLDER_FILES {
                self.files.push(entry);
            } else {
                return Err(FolderError::TooManyFiles(self.folders[0].clone()));
            }
        }
        Ok(())
    }
}

pub fn read(host: &dyn Host, folder: &Path) -> Result<Source, FolderError> {
    let mut listing = String::new();
    for file in Contents::of(host, folder)?.files {
        let parts = file.strip_prefix(folder).unwrap_or(&file).iter();
        let parts: Option<Vec<_>> = parts.map(|part| part.to_str().filter(|it| !it.contains(['\r', '\n']))).collect();
        listing += &(parts.ok_or_else(|| FolderError::BadName(file.clone()))?.join("/") + "\n");
    }
    if listing.is_empty() {
        return Err(FolderError::Empty(folder.to_owned()));
    }
    let name = format!("{}/", folder.display().to_string().trim_end_matches(std::path::is_separator));
    Ok(Source { path: host.resolve(folder), language: Language::St, ..Source::new(name, &listing) })
}

pub fn is_text(file: &Path) -> bool {
    has_extension(file, "st") || has_extension(file, "il")
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether a change at this path, which may be gone by now, could change what a project's folder holds.
pub fn could_matter(path: &Path) -> bool {
    !is_hidden(path) && (is_text(path) || path.extension().is_none() || path.is_dir())
}

pub fn holds_text(host: &dyn Host, folder: &Path) -> bool {
    let mut contents = Contents::default();
    // What passes a limit is refused when it is read.
    _ = host.is_folder(folder) && contents.add(host, folder, 0).is_ok();
    !contents.files.is_empty()
}

/// How the files of a folder belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cohesion {
    /// Two declare the same POU, or none needs another.
    Apart,
    Partly,
    /// Each is tied to all others by the names that it uses or declares.
    Whole,
}

pub fn cohesion(host: &dyn Host, folder: &Path) -> Cohesion {
    let files = Contents::of(host, folder).unwrap_or_default().files;
    let outline = |file: &PathBuf| files::read(host, file, limits::FILE_BYTES).map(|read| Outline::of(&read.text));
    let outlines: Vec<_> = files.iter().map(|file| outline(file).unwrap_or_default()).collect();
    let mut owners = NameMap::default();
    for (file, outline) in outlines.iter().enumerate() {
        for declared in &outline.declared {
            if *owners.entry(declared.name.clone()).or_insert(file) != file && declared.kind != NameKind::Value {
                return Cohesion::Apart;
            }
        }
    }
    for (file, outline) in outlines.iter().enumerate() {
        // Its globals can be named after it, as in `GVL.level`.
        if outline.declared.iter().all(|declared| declared.kind == NameKind::Value) {
            owners.entry(Name::new(&files[file].file_stem().unwrap_or_default().to_string_lossy())).or_insert(file);
        }
    }
    let (mut groups, mut ties) = (UnionFind::new(files.len()), 0);
    for (file, Outline { declared, used }) in outlines.iter().enumerate() {
        let own: FxHashSet<_> = declared.iter().map(|declared| &declared.name).collect();
        let needed = used.iter().filter(|used| !own.contains(&used.name)).filter_map(|used| owners.get(&used.name));
        ties += needed.filter(|owner| groups.union(file, **owner)).count();
    }
    match ties {
        0 => Cohesion::Apart,
        _ if ties + 1 == files.len() => Cohesion::Whole,
        _ => Cohesion::Partly,
    }
}
