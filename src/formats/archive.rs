//! Reading a zip file.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use super::files::has_extension;
use crate::limits;

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("it cannot be read as a zip file: {0}")]
    Damaged(#[from] zip::result::ZipError),
    #[error("it cannot be unpacked: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it holds more than {} files, which is the limit", limits::ZIP_FILES)]
    TooManyFiles,
    #[error("it holds more than {} MiB, which is the limit", limits::ZIP_BYTES >> 20)]
    TooLarge,
    #[error("one of its files has a path that leads out of it")]
    Escapes,
}

pub fn is_archive(file: &Path) -> bool {
    has_extension(file, "zip")
}

/// What file managers leave behind, and nobody means to hand on.
pub fn is_clutter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with(['.', '~']) || ["__macosx", "thumbs.db", "desktop.ini"].contains(&&*name)
}

/// Each file with its relative path. A link is a file like any other, and a folder around all of them is left out.
pub fn unpack(bytes: &[u8]) -> Result<Vec<(PathBuf, Vec<u8>)>, ArchiveError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    if archive.len() > limits::ZIP_FILES {
        return Err(ArchiveError::TooManyFiles);
    }
    let (mut files, mut room) = (Vec::new(), limits::ZIP_BYTES);
    for position in 0..archive.len() {
        let entry = archive.by_index(position)?;
        let (path, mut contents) = (entry.enclosed_name().ok_or(ArchiveError::Escapes)?, Vec::new());
        if !entry.is_dir() && !path.ancestors().any(is_clutter) {
            // The sizes that it states may be lies.
            entry.take(room as u64 + 1).read_to_end(&mut contents)?;
            room = room.checked_sub(contents.len()).ok_or(ArchiveError::TooLarge)?;
            files.push((path, contents));
        }
    }
    while let Some(outer) = files.first().and_then(|(path, _)| Some(PathBuf::from(path.parent()?.iter().next()?)))
        && files.iter().all(|(path, _)| path.starts_with(&outer) && *path != outer)
    {
        files.iter_mut().for_each(|(path, _)| *path = path.iter().skip(1).collect());
    }
    Ok(files)
}
