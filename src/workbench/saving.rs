//! Saving the document, and asking before unsaved work is dropped.

use std::path::Path;

use super::command::FileCommand;
use super::question::Question;
use super::state::{Update, Workbench};
use crate::editing::SaveFault;
use crate::source::{Language, Report};

impl Workbench {
    /// Whether closing now would lose no work. If it would, the user is asked first.
    pub fn may_close(&mut self) -> bool {
        !self.asks_first(&FileCommand::Quit)
    }

    /// Writes out the retained values and the copy of unsaved work without waiting until they are due.
    pub fn flush(&mut self) {
        self.runner.save_retained();
        self.keep_copy();
    }

    /// If there is unsaved work, holds `command` up until the user has decided about it, and says so.
    pub(super) fn asks_first(&mut self, command: &FileCommand) -> bool {
        let is_at_stake = self.unsaved.is_at_stake(&self.document);
        if is_at_stake {
            self.interrupted = Some(command.clone());
            self.question = Some(Question::SaveFirst(self.document.main().name.clone()));
        }
        is_at_stake
    }

    pub(super) fn keep_copy(&mut self) {
        if let Err(cause) = self.unsaved.keep(&self.document) {
            self.notice = Some(format!("Unsaved work would not outlast a crash: {cause}"));
        }
    }

    pub(super) fn discard(&mut self) -> Result<(), Report> {
        self.unsaved.give_up(&self.document);
        // If the other file cannot be opened, this document stays, and its changes count again.
        self.resume_interrupted().inspect_err(|_| self.unsaved.start_over())
    }

    /// With no path, the document goes back to the file that it came from.
    pub(super) fn save(&mut self, path: Option<&Path>) -> Result<(), Report> {
        match if let Some(path) = path { self.document.save_as(path) } else { self.document.save() } {
            Ok(()) => {
                self.updates.extend(self.document.main().path.clone().map(Update::Saved));
                self.follow_document();
                self.notice = Some(format!("Saved {}", self.document.main().name));
                return self.resume_interrupted();
            }
            Err(SaveFault::NeedsName) => self.ask_for_name(),
            Err(SaveFault::Conflict(file)) => self.question = Some(Question::TwoVersions(file)),
            Err(fault) => return Err(Report::message(fault)),
        }
        Ok(())
    }

    pub(super) fn ask_for_name(&mut self) {
        let main = self.document.main();
        let folder = main.path.as_deref().and_then(Path::parent).map(Path::to_owned);
        let folder = folder.or_else(|| self.setup.host.working_folder()).unwrap_or_default();
        let mut suggested = folder.join(Path::new(&main.name).file_name().unwrap_or_default());
        if main.language != Language::St || main.is_folder() {
            suggested.set_extension("fbd");
        }
        let copies = self.document.copies().map(|source| source.title()).collect();
        self.question = Some(Question::FileName { suggested, copies });
    }

    fn resume_interrupted(&mut self) -> Result<(), Report> {
        self.interrupted.take().map_or(Ok(()), |command| self.try_apply(command))
    }
}
