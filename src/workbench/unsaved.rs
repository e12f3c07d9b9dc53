//! Knowing whether the document has changes to lose, and keeping a copy of them that outlasts a kill.

use std::path::{Path, PathBuf};

use crate::editing::Document;
use crate::editing::recovery::{RecoveryCopy, RecoveryError};
use crate::host::Host;

pub struct UnsavedWork {
    host: &'static dyn Host,
    /// Where the copies go. With none, no copy is kept.
    folder: Option<PathBuf>,
    copy: Option<RecoveryCopy>,
    /// The revision of the document that the copy was last brought up to.
    kept: Option<u64>,
    /// The revision that the user has agreed to lose.
    given_up: Option<u64>,
    /// The copy that a killed window left behind, and the document in it.
    found: Option<(RecoveryCopy, Document)>,
}

impl UnsavedWork {
    pub fn new(host: &'static dyn Host, data_folder: Option<&Path>) -> Self {
        let folder = data_folder.map(|folder| folder.join("unsaved"));
        let found = folder.as_ref().and_then(|folder| RecoveryCopy::abandoned(host, folder));
        Self { host, folder, copy: None, kept: None, given_up: None, found }
    }

    /// Whether dropping the document would lose changes that the user has not given up.
    pub fn is_at_stake(&self, document: &Document) -> bool {
        document.has_changes() && self.given_up != Some(document.revision())
    }

    pub fn give_up(&mut self, document: &Document) {
        self.given_up = Some(document.revision());
    }

    /// Forgets which revisions were kept or given up, since another document counts its own.
    pub fn start_over(&mut self) {
        (self.kept, self.given_up) = (None, None);
    }

    /// Brings the copy up to date, or deletes it if nothing is at stake.
    pub fn keep(&mut self, document: &Document) -> Result<(), RecoveryError> {
        let is_new = self.kept.replace(document.revision()) != Some(document.revision());
        if !self.is_at_stake(document) {
            if let Some(copy) = self.copy.take() {
                copy.discard();
            }
        } else if is_new && let Some(folder) = &self.folder {
            let copy = self.copy.take().map_or_else(|| RecoveryCopy::new(self.host, folder), Ok)?;
            self.copy.insert(copy).keep(document)?;
        }
        Ok(())
    }

    pub fn found(&self) -> Option<&Document> {
        self.found.as_ref().map(|(_, document)| document)
    }

    /// The found copy becomes this window's own, so that there is one at every moment.
    pub fn recover(&mut self) -> Option<Document> {
        let (copy, document) = self.found.take()?;
        if let Some(former) = self.copy.replace(copy) {
            former.discard();
        }
        Some(document)
    }

    pub fn discard_found(&mut self) {
        if let Some((copy, _)) = self.found.take() {
            copy.discard();
        }
    }
}
