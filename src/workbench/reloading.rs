//! Following the document's files when they change on disk.

use std::io;
use std::path::{Path, PathBuf};

use super::question::Question;
use super::state::{Update, Workbench};
use crate::formats::folder;

impl Workbench {
    pub(super) fn reload_if_changed(&mut self) {
        if self.watch.as_mut().is_some_and(|watch| watch.take_change()) {
            self.reload();
        }
    }

    pub(super) fn reload(&mut self) {
        if let Some(file) = self.document.refresh() {
            self.question.get_or_insert(Question::TwoVersions(file));
        }
        if self.follow_document() {
            self.notice = Some(format!("Reloaded in scan {}", self.session().present()));
        }
        if let Some(fault) = self.document.disk_fault() {
            self.fail(fault);
        } else if self.problem.is_some() {
            self.updates.push(Update::ReloadedWithErrors);
        }
    }

    /// Follows each file both where it is and by the name that leads there, which may pass through links.
    pub(super) fn watch_files(&mut self) {
        let sources = self.document.draft().sources().iter();
        let on_disk = sources.filter_map(|(_, source)| Some((source.path.clone()?, Path::new(&source.name))));
        let files: Vec<_> = on_disk.flat_map(|(path, name)| [path, self.setup.host.absolute(name)]).collect();
        if !files.is_empty()
            && let Err(cause) = self.follow_files(files)
        {
            self.notice = Some(format!("Changes on disk will not be noticed: {cause}"));
        }
    }

    fn follow_files(&mut self, files: Vec<PathBuf>) -> io::Result<()> {
        let watch = self.watch.take().map_or_else(|| self.setup.host.watch(self.waker.clone()), Ok)?;
        let (watch, host, draft) = (self.watch.insert(watch), self.setup.host, self.document.draft());
        for (_, source) in draft.sources().iter().filter(|(_, source)| source.is_folder()) {
            let contents = source.path.as_ref().and_then(|path| folder::Contents::of(host, path).ok());
            watch.follow_folders(contents.unwrap_or_default().folders, folder::could_matter)?;
        }
        // After an error, any file beside the others may be the one that was missing.
        watch.follow(files, draft.outcome.is_err())
    }
}
