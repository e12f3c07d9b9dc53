//! Keeping a document and the disk in step, so that neither overwrites the other unasked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Document;
use crate::compile::library;
use crate::exchange::{files, open};
use crate::syntax::{Report, Source};

#[derive(Debug, PartialEq, Eq)]
pub enum SaveFault {
    /// It is new, built in or translated, so it has no file of its own yet.
    NeedsName,
    /// The file with this name has changed on disk as well.
    Conflict(String),
    Failed(String),
}

impl Document {
    pub fn has_changes(&self) -> bool {
        (0..self.sources.len()).any(|position| self.is_changed(position))
    }

    fn is_changed(&self, position: usize) -> bool {
        self.sources[position].text != self.saved[position]
    }

    pub fn needs_name(&self) -> bool {
        self.main().path.is_none() || self.main().is_translated
    }

    /// The changed files that come with fbdsim or are translations, and so can be saved only as copies.
    pub fn copies(&self) -> impl Iterator<Item = &Source> {
        let changed =
            self.sources.iter().enumerate().filter(|(position, _)| self.is_changed(*position) && self.file.is_some());
        changed.map(|(_, source)| source).filter(|source| source.path.is_none() || source.is_translated)
    }

    /// Writes each changed file atomically.
    pub fn save(&mut self) -> Result<(), SaveFault> {
        let main = self.main().path.clone().filter(|_| !self.needs_name()).ok_or(SaveFault::NeedsName)?;
        self.save_to(&main, false)
    }

    pub fn save_as(&mut self, path: &Path) -> Result<(), SaveFault> {
        if !open::has_extension(path, "fbd") {
            return Err(SaveFault::Failed(format!("{} does not end in .fbd", path.display())));
        }
        self.save_to(path, true)
    }

    fn save_to(&mut self, main: &Path, is_new_name: bool) -> Result<(), SaveFault> {
        let mut writes = Vec::from_iter(is_new_name.then(|| (0, main.to_owned())));
        for position in (usize::from(is_new_name)..self.sources.len()).filter(|position| self.is_changed(*position)) {
            let source = &self.sources[position];
            if self.newer_on_disk(position).is_some() {
                return Err(SaveFault::Conflict(source.name.clone()));
            }
            writes.push((position, source.path.clone().map_or_else(|| place_of_copy(source, main), Ok)?));
        }
        // Used files come first, so that a saved diagram never lacks them.
        for (position, path) in writes.into_iter().rev() {
            let source = &mut self.sources[position];
            if position > 0 && source.path.is_none() {
                let folder = path.parent().unwrap_or(&path);
                std::fs::create_dir_all(folder)
                    .map_err(|cause| SaveFault::Failed(format!("cannot make {}: {cause}", folder.display())))?;
            }
            files::write(&path, &*source.text).map_err(SaveFault::Failed)?;
            if source.path.is_none() || (position == 0 && is_new_name) {
                *source =
                    Source { path: path.canonicalize().ok(), ..Source::new(path.display().to_string(), &source.text) };
            }
            self.saved[position] = source.text.clone();
        }
        if is_new_name {
            self.file = Some(main.to_owned());
        }
        self.compile();
        Ok(())
    }

    /// Takes in what has changed on disk, as a step that can be undone. Gives the name of a file that has been changed
    /// here too, which is left as it is.
    pub fn refresh(&mut self) -> Option<String> {
        let conflict = (0..self.sources.len())
            .find(|position| self.is_changed(*position) && self.newer_on_disk(*position).is_some());
        let conflict = conflict.map(|position| self.sources[position].name.clone());
        self.accept_disk(|is_changed| if is_changed { None } else { Some(true) });
        conflict
    }

    /// Ends every conflict. What loses is still there to undo to, or on disk until the next save.
    pub fn resolve(&mut self, takes_disk: bool) {
        self.accept_disk(|_| Some(takes_disk));
    }

    /// `takes_text` says, by whether a file has been changed here, whether the disk's text replaces ours.
    fn accept_disk(&mut self, takes_text: impl Fn(bool) -> Option<bool>) {
        for position in 0..self.sources.len() {
            let Some((text, takes_text)) = self.newer_on_disk(position).zip(takes_text(self.is_changed(position)))
            else {
                continue;
            };
            if takes_text {
                _ = self.set_text(&self.sources[position].clone(), &text);
            }
            self.saved[position] = text;
        }
        self.compile();
    }

    /// A file that has gone, or cannot be read, is no reason to drop what is open.
    fn newer_on_disk(&self, position: usize) -> Option<Arc<str>> {
        let path = self.sources[position].path.as_ref()?;
        let text = match self.file.as_ref().filter(|_| self.sources[position].is_translated) {
            Some(file) => open::source(file, &self.options).ok()?.text,
            None => files::read_text(path).ok()?.into(),
        };
        (text != self.saved[position]).then_some(text)
    }

    /// Why the main file cannot be read now, if it cannot.
    pub fn disk_fault(&self) -> Option<Report> {
        open::source(self.file.as_ref()?, &self.options).err()
    }
}

/// Beside the diagram, where `use` looks first.
fn place_of_copy(library: &Source, main: &Path) -> Result<PathBuf, SaveFault> {
    let path = main.with_file_name(format!("{}.fbd", library::library_name(library)));
    match path.exists() {
        true => {
            Err(SaveFault::Failed(format!("{} is there already; save the diagram in another folder", path.display())))
        }
        false => Ok(path),
    }
}
