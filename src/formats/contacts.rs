//! The file that remembers which of a diagram's inputs the operator has made switches or push buttons.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{self, FileError};
use super::stamp::{JsonError, Stamp};
use crate::host::Host;
use crate::model::panel::Contacts;

const STAMP: Stamp = Stamp { format: "fbdsim contacts", version: 1 };

#[derive(Serialize, Deserialize)]
struct Contents {
    /// For someone who looks into the folder.
    diagram: String,
    inputs: Contacts,
}

#[derive(Debug, thiserror::Error)]
pub enum ContactsError {
    #[error("the choice of switches and push buttons is not remembered: {0}")]
    File(#[from] FileError),
    #[error("the choice of switches and push buttons is not remembered, since {} cannot be read: {}", .0.display(), .1)]
    Damaged(PathBuf, JsonError),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContactsFile {
    path: PathBuf,
    diagram: String,
}

impl ContactsFile {
    /// `diagram` is a file's full path, or the name of a built-in diagram.
    pub fn of(data_folder: &Path, diagram: &Path) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(diagram.as_os_str().as_encoded_bytes());
        let path = data_folder.join("contacts").join(format!("{:016x}.json", hasher.finish()));
        Self { path, diagram: diagram.display().to_string() }
    }

    pub fn read(&self, host: &dyn Host) -> Result<Contacts, ContactsError> {
        if !host.exists(&self.path) {
            return Ok(Contacts::default());
        }
        let contents = STAMP.read::<Contents>(&files::read_text(host, &self.path)?);
        Ok(contents.map_err(|cause| ContactsError::Damaged(self.path.clone(), cause))?.inputs)
    }

    /// It is read again first, so that another window's choices stay. One that cannot be read is not written over.
    pub fn change(&self, host: &dyn Host, change: impl FnOnce(&mut Contacts)) -> Result<(), ContactsError> {
        let old = self.read(host)?;
        let mut inputs = old.clone();
        change(&mut inputs);
        if inputs == old {
            return Ok(());
        }
        let unwritable = |cause| FileError::Unwritable(self.path.clone(), cause);
        host.make_folder(self.path.parent().unwrap_or(&self.path)).map_err(unwritable)?;
        let text = serde_json::to_string_pretty(&STAMP.on(Contents { diagram: self.diagram.clone(), inputs }));
        Ok(files::write(host, &self.path, text.map_err(|cause| unwritable(cause.into()))? + "\n")?)
    }
}
