//! Writing a result to whatever a path leads to: a file, a device, a pipe or a standard stream.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::pipe::Pipe;
use super::replacing::{Replacement, place_of};
use crate::host::interface::Destination;

pub struct FileOrStream {
    path: PathBuf,
    /// The full path of the file that `path` leads to. None for a stream.
    file: Option<PathBuf>,
}

impl FileOrStream {
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.to_owned(), file: if is_stream(path) { None } else { Some(place_of(path)?) } })
    }
}

impl Destination for FileOrStream {
    fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    fn is_same_file(&self, other: &Path) -> bool {
        self.file().is_some_and(|file| file == other || is_same_file(file, other))
    }

    fn is_standard_stream(&self) -> bool {
        standard_stream(&self.path).is_some()
    }

    fn check_is_writable(&self) -> io::Result<()> {
        if self.file.is_some() { Replacement::of(&self.path).map(drop) } else { Ok(()) }
    }

    fn write(&self, contents: &[u8], keeps_backup: bool) -> io::Result<Option<PathBuf>> {
        if self.file.is_none() {
            let mut stream = self.open()?;
            return stream.write_all(contents).and_then(|()| stream.flush()).map(|()| None);
        }
        let replacement = Replacement::of(&self.path)?;
        let is_at_stake = keeps_backup && self.path.exists() && fs::read(&self.path)? != contents;
        let backup = is_at_stake.then(|| back_up(&self.path)).transpose()?;
        replacement.commit(contents).map(|()| backup)
    }

    fn open(&self) -> io::Result<Box<dyn Write>> {
        if self.file.is_some() {
            return Ok(Box::new(File::create(&self.path)?));
        }
        Ok(Box::new(Pipe::new(match standard_stream(&self.path) {
            Some(stream) => stream,
            None => Box::new(File::options().append(true).open(&self.path)?),
        })))
    }
}

/// A device, a pipe, or a name for something that is open already. It is added to, and never replaced.
fn is_stream(path: &Path) -> bool {
    let is_open =
        |path: &Path| ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|it| path.starts_with(it));
    let is_device = fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
    is_device || is_open(path) || fs::read_link(path).is_ok_and(|target| is_open(&target))
}

/// The standard stream that `path` leads to. Opened a second time, it would write over its own earlier lines.
fn standard_stream(path: &Path) -> Option<Box<dyn Write>> {
    let file = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let is =
        |name: &str, stream: io::Result<Handle>| path == Path::new(name) || (file.is_some() && file == stream.ok());
    if is("/dev/stdout", Handle::stdout()) {
        Some(Box::new(io::stdout()))
    } else if is("/dev/stderr", Handle::stderr()) {
        Some(Box::new(io::stderr()))
    } else {
        None
    }
}

/// Only ordinary files are compared, since comparing opens them and opening a pipe may wait for ever.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let size = |path: &Path| fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| file.len());
    size(one).is_some_and(|bytes| size(other) == Some(bytes)) && same_file::is_same_file(one, other).unwrap_or(false)
}

fn back_up(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1_u64..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let copy = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    fs::copy(path, &copy).map(|_| copy)
}
