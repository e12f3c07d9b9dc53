//! A folder as one project: of Structured Text, or as OpenPLC Editor 4 or TwinCAT saves one.
//!
//! Its [`Source`] lists its files, so that one which appears or goes changes a text as any edit does.

use std::path::{Path, PathBuf};

use petgraph::unionfind::UnionFind;
use quick_xml::events::Event;
use rustc_hash::FxHashSet;

use super::files::{self, FileError, has_extension};
use crate::host::Host;
use crate::iec::{NameKind, Outline};
use crate::limits;
use crate::source::{Language, Source};
use crate::value::{Name, NameMap};

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("there is no .st file in {}, and no plc.xml, project.json or .TcPOU file", .0.display())]
    Empty(PathBuf),
    #[error("{} holds more than {} source files, which is the limit", .0.display(), limits::FOLDER_FILES)]
    TooManyFiles(PathBuf),
    #[error("{} holds more than {} files and folders, which is the limit", .0.display(), limits::FOLDER_ENTRIES)]
    TooManyEntries(PathBuf),
    #[error("{} lies more than {} folders deep, which is the limit", .0.display(), limits::FOLDER_DEPTH)]
    TooDeep(PathBuf),
    #[error("the name of {} has a line break in it, or is not UTF-8", .0.display())]
    BadName(PathBuf),
    #[error("{} holds several PLC projects; open one of them: {}", .0.display(), .1)]
    SeveralProjects(PathBuf, String),
    #[error(transparent)]
    File(#[from] FileError),
}

/// What is in and below a folder, in order. Names that start with a dot are passed over.
#[derive(Default)]
pub struct Contents {
    pub files: Vec<PathBuf>,
    /// The folder itself is the first.
    pub folders: Vec<PathBuf>,
    /// Whether all of it is below the `pous` of an OpenPLC 4 project.
    is_of_openplc_4: bool,
    /// TwinCAT's lists of the files that make up a PLC project.
    lists: Vec<PathBuf>,
    entries: usize,
    /// With links followed, so that nothing is read twice.
    seen: FxHashSet<PathBuf>,
}

impl Contents {
    pub fn of(host: &dyn Host, folder: &Path) -> Result<Self, FolderError> {
        let mut contents = Self { is_of_openplc_4: is_openplc_4(host, folder), ..Self::default() };
        contents.seen.extend(host.resolve(folder));
        if contents.is_of_openplc_4 {
            (contents.files, contents.folders) = (vec![folder.join("project.json")], vec![folder.to_owned()]);
            let pous = Some(folder.join("pous")).filter(|pous| host.is_folder(pous));
            pous.map_or(Ok(()), |pous| contents.add(host, &pous, 1))?;
        } else {
            contents.add(host, folder, 0)?;
        }
        if contents.language() == Language::Twincat {
            contents.files.retain(|file| is_of_twincat(file));
            contents.keep_listed(host, folder)?;
        }
        Ok(contents)
    }

    /// TwinCAT leaves a file where it is when it is taken out of a project.
    fn keep_listed(&mut self, host: &dyn Host, folder: &Path) -> Result<(), FolderError> {
        let is_own = |list: &PathBuf| list.parent() == Some(folder);
        let has_own = self.lists.iter().any(is_own);
        self.lists.retain(|list| !has_own || is_own(list));
        let list = match &self.lists[..] {
            [] => return Ok(()),
            [only] => only,
            several => {
                let names: Vec<_> = several.iter().map(|list| list.display().to_string()).collect();
                return Err(FolderError::SeveralProjects(folder.to_owned(), names.join(", ")));
            }
        };
        let (text, home) = (files::read(host, list, limits::FILE_BYTES)?.text, list.parent().unwrap_or(folder));
        let (mut reader, mut listed) = (quick_xml::Reader::from_str(&text), FxHashSet::default());
        let key = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
        while let Ok(event) = reader.read_event() {
            match &event {
                Event::Start(tag) | Event::Empty(tag) if let Ok(Some(include)) = tag.try_get_attribute("Include") => {
                    listed.extend(
                        include.decode_and_unescape_value(reader.decoder()).map(|name| key(&home.join(&*name))),
                    );
                }
                Event::Eof => break,
                _ => {}
            }
        }
        self.files.retain(|file| listed.contains(&key(file)));
        Ok(())
    }

    fn language(&self) -> Language {
        match self.files.iter().any(|file| is_of_twincat(file)) {
            _ if self.is_of_openplc_4 => Language::Openplc4,
            true => Language::Twincat,
            false => Language::St,
        }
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
            self.lists.extend(has_extension(&entry, "plcproj").then(|| entry.clone()));
            let is_source =
                is_text(&entry) || if self.is_of_openplc_4 { is_of_openplc_4(&entry) } else { is_of_twincat(&entry) };
            let counts = is_folder || (is_source && host.is_file(&entry));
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
    let (contents, mut listing) = (Contents::of(host, folder)?, String::new());
    let language = contents.language();
    for file in contents.files {
        let parts = file.strip_prefix(folder).unwrap_or(&file).iter();
        let parts: Option<Vec<_>> = parts.map(|part| part.to_str().filter(|it| !it.contains(['\r', '\n']))).collect();
        listing += &(parts.ok_or_else(|| FolderError::BadName(file.clone()))?.join("/") + "\n");
    }
    if listing.is_empty() {
        return Err(FolderError::Empty(folder.to_owned()));
    }
    let name = format!("{}/", folder.display().to_string().trim_end_matches(std::path::is_separator));
    Ok(Source { path: host.resolve(folder), language, ..Source::new(name, &listing) })
}

pub fn is_text(file: &Path) -> bool {
    has_extension(file, "st") || has_extension(file, "il")
}

pub fn is_of_twincat(file: &Path) -> bool {
    ["TcPOU", "TcGVL", "TcDUT", "TcTTO"].iter().any(|extension| has_extension(file, extension))
}

/// Whether it could be a POU of such a project that is not Structured Text. Ours are called `.fbd` too.
pub fn is_of_openplc_4(file: &Path) -> bool {
    ["ld", "fbd", "sfc", "cpp", "py"].iter().any(|extension| has_extension(file, extension))
}

pub fn is_openplc_4(host: &dyn Host, folder: &Path) -> bool {
    host.is_file(&folder.join("project.json"))
        && ["pous", "devices"].iter().any(|inner| host.is_folder(&folder.join(inner)))
}

/// Whether TwinCAT's file for a PLC project is right in it.
pub fn is_twincat(host: &dyn Host, folder: &Path) -> bool {
    host.list(folder).unwrap_or_default().iter().any(|file| has_extension(file, "plcproj"))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether a change at this path, which may be gone by now, could change what a project's folder holds.
pub fn could_matter(path: &Path) -> bool {
    !is_hidden(path)
        && (is_text(path)
            || is_of_twincat(path)
            || is_of_openplc_4(path)
            || path.extension().is_none()
            || path.is_dir())
}

pub fn holds_text(host: &dyn Host, folder: &Path) -> bool {
    let mut contents = Contents::default();
    // What passes a limit is refused when it is read.
    _ = host.is_folder(folder) && contents.add(host, folder, 0).is_ok();
    !contents.files.is_empty() || is_openplc_4(host, folder)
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
    let contents = Contents::of(host, folder).ok().filter(|contents| contents.language() == Language::St);
    let files = contents.unwrap_or_default().files;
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
