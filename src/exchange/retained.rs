//! The file in which a diagram's retained values last from one run to the next.

use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use serde::{Deserialize, Serialize};

use super::files;
use super::stamp::{self, Stamp};
use crate::compile::Program;
use crate::simulator::Retained;

const STAMP: Stamp = Stamp { format: "fbdsim retained values", version: 1 };

#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    values: Retained,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    values: Retained,
}

impl Store {
    /// Where the window keeps a diagram's values. None if the user has no data folder.
    pub fn place_of(program: &Program) -> Option<PathBuf> {
        Some(ProjectDirs::from("", "", "fbdsim")?.data_dir().join("retained").join(file_name(program)))
    }

    /// A file that is not there yet is an empty store.
    pub fn open(path: &Path) -> Result<Self, String> {
        let mut values = Retained::default();
        if path.exists() {
            let contents = STAMP.read::<Contents>(stamp::without_mark(&files::read_text(path)?));
            values = contents.map_err(|cause| format!("cannot use {}: {cause}", path.display()))?.values;
        }
        Ok(Self { path: path.to_owned(), values })
    }

    /// Moves an unreadable file out of the way and starts empty. The message about that is for the user.
    pub fn open_or_set_aside(path: &Path) -> (Self, Option<String>) {
        let fault = match Self::open(path) {
            Ok(store) => return (store, None),
            Err(fault) => fault,
        };
        let mut places = (1_u32..).map(|number| path.with_added_extension(format!("unreadable-{number}")));
        let aside = places.find(|place| !place.exists()).unwrap_or_default();
        let message = match std::fs::rename(path, &aside) {
            Ok(()) => format!("{fault}; it is now {}, and retained values start afresh", aside.display()),
            Err(cause) => format!("{fault}; it cannot be set aside either: {cause}"),
        };
        (Self { path: path.to_owned(), values: Retained::default() }, Some(message))
    }

    pub fn values(&self) -> &Retained {
        &self.values
    }

    /// Writes `newer` over the entries of the same paths, and keeps the others. It costs no I/O if nothing has
    /// changed, and never replaces a file that it cannot read.
    pub fn save(&mut self, newer: Retained) -> Result<(), String> {
        let mut values = self.values.clone();
        values.update(newer.clone());
        if values == self.values {
            return Ok(());
        }
        let mut stored = Self::open(&self.path)?.values;
        stored.update(newer);
        let text = serde_json::to_string_pretty(&STAMP.on(Contents { values: stored })).map_err(|e| e.to_string())?;
        if let Some(folder) = self.path.parent() {
            std::fs::create_dir_all(folder).map_err(|cause| format!("cannot make {}: {cause}", folder.display()))?;
        }
        files::write(&self.path, text + "\n")?;
        self.values = values;
        Ok(())
    }
}

/// A diagram is known by its own name and the full path of its file, or the name under which it is built in.
pub(super) fn file_name(program: &Program) -> String {
    let (source, name) = (program.workspace.sources.main(), program.name().as_str().to_lowercase());
    let place = source.path.as_ref().map_or_else(|| source.name.as_str().into(), |path| path.to_string_lossy());
    // FNV-1a, since the hashers at hand do not promise the same result in their next release.
    let identity = place.bytes().chain([0]).chain(name.bytes());
    let hash =
        identity.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    let label: String = name.chars().filter(|letter| letter.is_alphanumeric()).take(40).collect();
    format!("{label}-{hash:016x}.json")
}
