//! Taking in what has changed on disk, without overwriting what has changed here.

use std::path::Path;
use std::sync::Arc;

use super::Document;
use crate::formats::{files, open};
use crate::source::Report;

impl Document {
    /// Takes in what has changed on disk, as a step that can be undone. Gives the name of a file that has been changed
    /// here too, which is left as it is.
    pub fn refresh(&mut self) -> Option<String> {
        self.find_files_again();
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
            if self.sources[position].is_folder() {
                // Which files there are is nothing that undo could take back.
                self.sources[position].text = text.clone();
            } else if takes_text {
                _ = self.set_text(&self.sources[position].clone(), &text);
            }
            self.saved[position] = text;
            if self.sources[position].language.is_read_only() {
                // An older text of a project could be neither edited nor saved.
                self.forget_steps();
            }
        }
        self.compile();
    }

    /// A file that has gone, or cannot be read, is no reason to drop what is open.
    pub(super) fn newer_on_disk(&self, position: usize) -> Option<Arc<str>> {
        let path = self.sources[position].path.as_ref()?;
        let file = if position == 0 { self.file.as_ref() } else { Some(path) };
        let text = match file.filter(|_| self.sources[position].is_foreign()) {
            Some(file) if self.sources[position].is_generated => {
                open::as_diagram(self.host, file, &self.options).ok()?.text
            }
            Some(file) => open::source(self.host, file, &self.options).ok()?.text,
            None => files::read_text(self.host, path).ok()?.into(),
        };
        (text != self.saved[position]).then_some(text)
    }

    /// Follows each file's name afresh, in case a folder or a link on the way has been replaced.
    pub(super) fn find_files_again(&mut self) {
        // The process stays in its folder even when that is moved away or deleted, and relative names would follow it.
        let former_folder = self.working_folder.take_if(|folder| self.host.working_folder().as_ref() != Some(folder));
        if let Some(folder) = former_folder {
            if let Some(file) = self.file.as_mut().filter(|_| self.sources[0].path.is_some()) {
                *file = folder.join(&file);
            }
            for source in self.sources.iter_mut().filter(|source| source.path.is_some()) {
                source.name = folder.join(&source.name).display().to_string();
            }
        }
        for source in self.sources.iter_mut().filter(|source| source.path.is_some()) {
            if let Some(path) = self.host.resolve(Path::new(&source.name)) {
                source.path = Some(path);
            }
        }
    }

    /// Why the main file cannot be read now, if it cannot.
    pub fn disk_fault(&self) -> Option<Report> {
        open::source(self.host, self.file.as_ref()?, &self.options).err()
    }
}
