//! Reading and writing whole files, with messages that name them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::decoding::{Decoded, Misread};
use super::open::has_extension;
use super::replacing::Draft;
use crate::limits;
use crate::source::Source;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("{} is larger than {} MiB, which is the limit", .0.display(), .1 >> 20)]
    TooLarge(PathBuf, usize),
    #[error(transparent)]
    Misread(#[from] Misread),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
    #[error("{} has characters that are not {} text, and saving would lose them; convert it to UTF-8", .0.display(), .1)]
    NotReadWhole(PathBuf, &'static str),
}

/// A diagram, a stimulus or one of our JSON files.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let (decoded, name) = (read(path, limits::FILE_BYTES)?, path.display().to_string());
    let checked = match has_extension(path, "fbd") {
        true => decoded.check_diagram(&Source::new(name, &decoded.text)),
        false => decoded.check_data(&name),
    };
    checked?;
    Ok(decoded.text)
}

/// The caller checks that no character which matters has been replaced.
pub fn read(path: &Path, most_bytes: usize) -> Result<Decoded, FileError> {
    let bytes = read_start(path, most_bytes + 1)?;
    if bytes.len() > most_bytes {
        return Err(FileError::TooLarge(path.to_owned(), most_bytes));
    }
    Ok(Decoded::of(&bytes))
}

pub fn read_start(path: &Path, most_bytes: usize) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(most_bytes as u64).read_to_end(&mut bytes));
    read.map_err(|cause| FileError::Unreadable(path.to_owned(), cause))?;
    Ok(bytes)
}

/// Saves a new version of a diagram or a store, so that a kill at any moment leaves the old contents or the new.
/// The results of a command go through [`super::outputs`].
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    if path.is_file() {
        let old = Decoded::of(&read_start(path, usize::MAX)?);
        if !old.is_whole {
            return Err(FileError::NotReadWhole(path.to_owned(), old.encoding()));
        }
    }
    let written = Draft::of(path).and_then(|draft| draft.commit(contents.as_ref()));
    written.map_err(|cause| FileError::Unwritable(path.to_owned(), cause))
}
