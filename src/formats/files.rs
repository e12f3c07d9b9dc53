//! Reading and writing whole files, with messages that name them.

use std::io;
use std::path::{Path, PathBuf};

use super::decoding::{Decoded, Misread};
use crate::host::Host;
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
pub fn read_text(host: &dyn Host, path: &Path) -> Result<String, FileError> {
    let most_bytes = if has_extension(path, "jsonl") { limits::RECORDING_BYTES } else { limits::FILE_BYTES };
    let (decoded, name) = (read(host, path, most_bytes)?, path.display().to_string());
    let checked = match has_extension(path, "fbd") {
        true => decoded.check_diagram(&Source::new(name, &decoded.text)),
        false => decoded.check_data(&name),
    };
    checked?;
    Ok(decoded.text)
}

/// The caller checks that no character which matters has been replaced.
pub fn read(host: &dyn Host, path: &Path, most_bytes: usize) -> Result<Decoded, FileError> {
    let bytes = read_start(host, path, most_bytes + 1)?;
    if bytes.len() > most_bytes {
        return Err(FileError::TooLarge(path.to_owned(), most_bytes));
    }
    Ok(Decoded::of(&bytes))
}

pub fn read_start(host: &dyn Host, path: &Path, most_bytes: usize) -> Result<Vec<u8>, FileError> {
    host.read(path, most_bytes).map_err(|cause| FileError::Unreadable(path.to_owned(), cause))
}

/// Saves a new version of a diagram or a store, so that a kill at any moment leaves the old contents or the new.
/// The results of a command go through [`super::outputs`].
pub fn write(host: &dyn Host, path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    if host.is_file(path) {
        let old = Decoded::of(&read_start(host, path, usize::MAX)?);
        if !old.is_whole {
            return Err(FileError::NotReadWhole(path.to_owned(), old.encoding()));
        }
    }
    host.replace(path, contents.as_ref()).map_err(|cause| FileError::Unwritable(path.to_owned(), cause))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
