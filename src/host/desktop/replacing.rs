//! Replacing a file in one step.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// New contents, beside the file that they will replace.
///
/// Each file's replacement has one fixed name, so the next save clears away what a killed one left. A lock tells a
/// replacement that is in use from such a leftover.
pub struct Replacement {
    handle: Handle,
    path: PathBuf,
    target: PathBuf,
}

impl Replacement {
    /// Fails if `path` cannot be replaced, and changes nothing yet. A link is followed.
    pub fn of(path: &Path) -> io::Result<Self> {
        let target = place_of(path)?;
        let old = fs::metadata(&target).ok();
        if let Some(old) = &old {
            check_is_writable(&target, old)?;
        }
        let path = target.with_file_name(format!(".{}.fbdsim-draft", target.file_name().unwrap_or_default().display()));
        let replacement = Self { handle: take(&path)?, path, target };
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away; anyone else becomes its owner.
                _ = fchown(replacement.handle.as_file(), Some(old.uid()), Some(old.gid()));
            }
            replacement.handle.as_file().set_permissions(old.permissions())?;
        }
        Ok(replacement)
    }

    pub fn commit(self, contents: &[u8]) -> io::Result<()> {
        self.handle.as_file().write_all(contents)?;
        self.handle.as_file().sync_all()?;
        fs::rename(&self.path, &self.target)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if is_at(&self.handle, &self.path) {
            // If it stays, the next save clears it away.
            _ = fs::remove_file(&self.path);
        }
    }
}

/// The full path that writing to `path` would reach, whether or not there is a file yet.
pub fn place_of(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&path) else { return entry_of(&path) };
        path = path.with_file_name(next);
    }
    path.canonicalize()
}

/// The full path of a name in its folder. If that name is a link, it is not followed.
pub fn entry_of(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok(folder.canonicalize()?.join(name)),
        None => path.canonicalize(),
    }
}

/// A rename asks only for the right to change the folder, and root may write to anything.
fn check_is_writable(path: &Path, file: &Metadata) -> io::Result<()> {
    if !file.is_file() {
        Err(io::Error::other(if file.is_dir() { "it is a folder" } else { "it is not an ordinary file" }))
    } else if file.permissions().readonly() {
        Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
    } else {
        File::options().append(true).open(path).map(drop)
    }
}

/// Makes a new file at `path` and locks it, after waiting for any other writer that holds one there.
fn take(path: &Path) -> io::Result<Handle> {
    loop {
        let (file, is_new) = match File::create_new(path) {
            Ok(file) => (file, true),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            Err(_) if path.is_symlink() => return Err(io::Error::other(format!("{} is in the way", path.display()))),
            Err(_) => match File::open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                opened => (opened?, false),
            },
        };
        // Some network drives have no locks, which is no reason to refuse a save.
        _ = file.lock();
        let handle = Handle::from_file(file)?;
        match is_at(&handle, path) {
            true if is_new => return Ok(handle),
            true => fs::remove_file(path)?,
            false => {}
        }
    }
}

fn is_at(handle: &Handle, path: &Path) -> bool {
    Handle::from_path(path).is_ok_and(|found| found == *handle)
}
