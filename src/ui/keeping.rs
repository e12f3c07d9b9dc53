//! Seeing to it that no edit is lost: saving, asking before work is dropped, and a copy that outlasts a kill.

use std::path::{Path, PathBuf};

use eframe::egui::Context;

use super::app::App;
use super::apply::Done;
use super::command::Command;
use super::dialogs::{Dialog, Question, SaveAs};
use crate::editing::recovery::Slot;
use crate::editing::{Document, SaveFault};
use crate::source::Report;

#[derive(Default)]
pub struct Keeper {
    /// Where copies of unsaved work go.
    folder: Option<PathBuf>,
    slot: Option<Slot>,
    /// The document's revision when its copy was last seen to.
    kept: Option<u64>,
    /// The revision that the user has agreed to lose.
    given_up: Option<u64>,
    /// What waits for the answer to "Save first?".
    pub interrupted: Option<Command>,
    /// What a window that was killed has left.
    found: Option<(Slot, Document)>,
}

impl Keeper {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { found: folder.as_deref().and_then(Slot::abandoned), folder, ..Self::default() }
    }

    pub fn greeting(&self) -> Option<Dialog> {
        self.found.as_ref().map(|(_, document)| Dialog::Question(Question::recover(document)))
    }

    fn keep(&mut self, document: &Document) -> Result<(), crate::editing::recovery::RecoveryError> {
        let is_new = self.kept.replace(document.revision()) != Some(document.revision());
        match &self.folder {
            _ if !self.is_at_stake(document) => {
                if let Some(slot) = self.slot.take() {
                    slot.discard();
                }
            }
            Some(folder) if is_new => {
                let slot = self.slot.take().map_or_else(|| Slot::new(folder), Ok)?;
                self.slot.insert(slot).keep(document)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// For another document.
    pub fn start_over(&mut self) {
        (self.kept, self.given_up) = (None, None);
    }

    fn is_at_stake(&self, document: &Document) -> bool {
        document.has_changes() && self.given_up != Some(document.revision())
    }

    /// The found copy becomes this window's own, so that there is one at every moment.
    pub fn recover(&mut self) -> Option<Document> {
        let (slot, document) = self.found.take()?;
        if let Some(former) = self.slot.replace(slot) {
            former.discard();
        }
        Some(document)
    }

    pub fn discard_found(&mut self) {
        if let Some((slot, _)) = self.found.take() {
            slot.discard();
        }
    }
}

impl App {
    /// Whether the command has to wait for the user's word on unsaved work.
    pub(super) fn asks_first(&mut self, command: &Command) -> bool {
        let is_at_stake = self.keeper.is_at_stake(&self.run.document);
        if is_at_stake {
            self.keeper.interrupted = Some(command.clone());
            self.dialog = Some(Dialog::Question(Question::unsaved(&self.run.document)));
        }
        is_at_stake
    }

    pub(super) fn keep_copy(&mut self) {
        if let Err(cause) = self.keeper.keep(&self.run.document) {
            self.notice = Some(format!("Unsaved work would not outlast a crash: {cause}"));
        }
    }

    pub(super) fn discard(&mut self, context: &Context) -> Done {
        self.keeper.given_up = Some(self.run.document.revision());
        let done = self.go_on(context);
        // What could not be opened has replaced nothing.
        done.inspect_err(|_| self.keeper.start_over())
    }

    /// With no path, to where it came from.
    pub(super) fn save(&mut self, context: &Context, path: Option<&Path>) -> Done {
        let document = &mut self.run.document;
        match if let Some(path) = path { document.save_as(path) } else { document.save() } {
            Ok(()) => {
                if let Some(path) = &document.main().path {
                    self.settings.remember(path);
                }
                self.follow_document(context);
                self.notice = Some(format!("Saved {}", self.run.document.main().name));
                return self.go_on(context);
            }
            Err(SaveFault::NeedsName) => self.dialog = Some(Dialog::SaveAs(SaveAs::new(document))),
            Err(SaveFault::Conflict(file)) => self.dialog = Some(Dialog::Question(Question::conflict(&file))),
            Err(fault) => return Err(Report::message(fault.to_string())),
        }
        Ok(())
    }

    fn go_on(&mut self, context: &Context) -> Done {
        self.keeper.interrupted.take().map_or(Ok(()), |command| self.try_apply(context, command))
    }
}
