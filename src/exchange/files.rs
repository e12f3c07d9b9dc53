//! Reading and writing whole files, with messages that name them.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::limits;

pub fn read_text(path: &Path) -> Result<String, String> {
    read_text_up_to(path, limits::FILE_BYTES)
}

pub fn read_text_up_to(path: &Path, most_bytes: usize) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(most_bytes as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    if bytes.len() > most_bytes {
        return Err(format!("{} is larger than {} MiB, which is the limit", path.display(), most_bytes >> 20));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
        format!("{}:{line}: this is not UTF-8 text; save the file again as UTF-8", path.display())
    })
}

/// Replaces a file so that a kill at any moment leaves the old contents or the new.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
    let write = || -> io::Result<()> {
        // A link is followed, and a device such as /dev/stdout must not be replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.exists() && !path.is_file() {
            return std::fs::write(path, contents.as_ref());
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents.as_ref())?;
        file.commit()
    };
    write().map_err(|cause| format!("cannot write {}: {cause}", path.display()))
}
