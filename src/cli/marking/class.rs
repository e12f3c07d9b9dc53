//! Finding the hand-ins of a class. Whatever lies in its folder gets a row, even if it cannot be read.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::hand_in::HandIn;
use crate::cli::failure::{CommandError, Failure};
use crate::cli::finding::files_of_kinds;
use crate::formats::archive::{self, ArchiveError, is_archive, is_clutter};
use crate::formats::files::{self, has_extension};
use crate::host::desktop::{entry_of, is_same_file};
use crate::limits;
use crate::source::Source;

const EXTENSIONS: &[&str] = &["fbd", "xml", "st"];

#[derive(Default)]
pub struct Class {
    /// Those of one student follow one another.
    pub hand_ins: Vec<HandIn>,
    /// They are deleted when the class is dropped.
    unpacked: Vec<TempDir>,
}

/// A file or a folder, and what the user knows it as. The two differ inside a zip file.
#[derive(Clone)]
struct Place {
    path: PathBuf,
    name: PathBuf,
}

impl Class {
    /// Each of `paths`, or what is in it. The exam and the `results` may lie among them, and are left out.
    pub fn gather(paths: &[PathBuf], exam: &Source, results: &[&Path]) -> Result<Self, Failure> {
        let mut class = Self::default();
        for path in paths {
            let place = Place { path: path.clone(), name: path.clone() };
            if is_archive(path) && paths.len() == 1 {
                let whole = class.unpack(&place).map_err(|cause| CommandError::NotUnpacked(path.clone(), cause))?;
                class.add_students(&whole, results)?;
            } else if path.is_dir() {
                class.add_students(&place, results)?;
            } else if is_archive(path) {
                class.add_student(&place, Vec::new());
            } else {
                class.hand_ins.push(HandIn::new(path.clone(), path.clone(), path.clone()));
            }
        }
        HandIn::settle_folders(&mut class.hand_ins, exam);
        Ok(class)
    }

    fn add_students(&mut self, class: &Place, results: &[&Path]) -> Result<(), Failure> {
        let found = programs_in(&class.path);
        if found.contains(&class.path) {
            self.add_student(class, found);
            return Ok(());
        }
        let entries =
            fs::read_dir(&class.path).map_err(|cause| files::FileError::Unreadable(class.name.clone(), cause))?;
        let mut entries: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        // A hand-in stays one even if a result is aimed at it, so that the result is refused.
        let is_result = |entry: &PathBuf| !found.contains(entry) && results.iter().any(|it| is_same_file(it, entry));
        entries.retain(|entry| !is_clutter(entry) && !is_result(entry));
        entries.sort();
        if entries.is_empty() {
            return Err(CommandError::NoFiles { folder: class.name.clone(), extensions: EXTENSIONS }.into());
        }
        for entry in entries {
            self.add_student(
                &class.inner(&entry),
                found.iter().filter(|file| file.starts_with(&entry)).cloned().collect(),
            );
        }
        Ok(())
    }

    fn add_student(&mut self, own: &Place, programs: Vec<PathBuf>) {
        let before = self.hand_ins.len();
        self.add_files(own, programs, &own.name, 0);
        if self.hand_ins.len() == before {
            self.refuse(own, &own.name, "there is no .fbd, .st, .xml or .zip file in this hand-in".to_owned());
        }
    }

    /// `programs` are those of its files that are known by their extensions.
    fn add_files(&mut self, own: &Place, mut programs: Vec<PathBuf>, owner: &Path, depth: usize) {
        let walk = walkdir::WalkDir::new(&own.path).follow_root_links(false).sort_by_file_name().into_iter();
        let all = walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry.path())).flatten();
        let all = all.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        let others: Vec<_> = all.filter(|file| !programs.iter().any(|program| file.starts_with(program))).collect();

        // A browser or an editor may have added `.txt`, or lost the extension.
        let is_renamed = |file: &&PathBuf| {
            has_extension(file, "txt") && EXTENSIONS.iter().any(|it| has_extension(&file.with_extension(""), it))
        };
        programs.extend(others.iter().filter(is_renamed).cloned());
        if programs.is_empty() && !others.iter().any(|file| is_archive(file)) {
            programs.extend(others.iter().filter(|file| file.extension().is_none()).cloned());
        }
        let folder = own.path.is_dir().then(|| entry_of(&own.path).ok()).flatten();
        for file in programs.into_iter().filter(|file| !is_clutter(file) || *file == own.path) {
            let name = own.inner(&file).name;
            self.hand_ins.push(HandIn::new(file, name, owner.to_owned()).in_folder(folder.clone()));
        }
        for zipped in
            others.iter().filter(|file| is_archive(file) && depth < limits::ZIP_DEPTH).map(|file| own.inner(file))
        {
            match self.unpack(&zipped) {
                Ok(inner) => self.add_files(&inner, programs_in(&inner.path), owner, depth + 1),
                Err(cause) => self.refuse(&zipped, owner, cause.to_string()),
            }
        }
    }

    fn refuse(&mut self, place: &Place, owner: &Path, cause: String) {
        self.hand_ins.push(HandIn::new(place.path.clone(), place.name.clone(), owner.to_owned()).refused(cause));
    }

    fn unpack(&mut self, zipped: &Place) -> Result<Place, ArchiveError> {
        if fs::metadata(&zipped.path)?.len() > limits::ZIP_BYTES as u64 {
            return Err(ArchiveError::TooLarge);
        }
        let (files, folder) =
            (archive::unpack(&fs::read(&zipped.path)?)?, tempfile::Builder::new().prefix("fbdsim").tempdir()?);
        for (name, contents) in files {
            fs::create_dir_all(folder.path().join(name.parent().unwrap_or(&name)))?;
            fs::write(folder.path().join(name), contents)?;
        }
        Ok(Place { path: self.unpacked.push_mut(folder).path().to_owned(), name: zipped.name.clone() })
    }
}

impl Place {
    fn inner(&self, path: &Path) -> Self {
        let steps = path.strip_prefix(&self.path).unwrap_or(path).iter();
        Self { path: path.to_owned(), name: self.name.iter().chain(steps).collect() }
    }
}

/// Finding none is no fault here, since each student then gets a row that says so.
fn programs_in(folder: &Path) -> Vec<PathBuf> {
    files_of_kinds(&[folder.to_owned()], EXTENSIONS).unwrap_or_default()
}
