//! Seeing to it, before any work is done, that a result will not take the place of someone's work.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::decoding::Decoded;
use super::files::{self, FileError};
use super::kind::Kind;
use super::open::{file_of, has_extension};
use super::pipe::Pipe;
use super::replacing::{Draft, place_of};
use crate::source::Sources;

/// How much of a file is looked at to tell its kind.
const TELLING_BYTES: usize = 4096;

/// The files of one command: those that it reads, and those that it has claimed for its results.
#[derive(Default)]
pub struct Outputs {
    read: Vec<PathBuf>,
    claimed: Vec<PathBuf>,
}

/// A place that may be written.
pub struct Output {
    path: PathBuf,
    kind: Kind,
    is_stream: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("this command reads {}; name another file for the result", .0.display())]
    IsRead(PathBuf),
    #[error("{} is a diagram's name; name another file for the result", .0.display())]
    DiagramsName(PathBuf),
    #[error("{} is there already and is not {}; name another file for the result, or delete it", .0.display(), .1.name())]
    OtherKind(PathBuf, Kind),
    #[error("two outputs would go to {}; give each a file of its own", .0.display())]
    Shared(PathBuf),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Outputs {
    pub fn reading(mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        for file in files {
            self.read.push(file_of(file.as_ref()));
        }
        self
    }

    /// A diagram's own file, and all that it uses.
    pub fn reading_sources(self, sources: &Sources) -> Self {
        self.reading(sources.iter().filter_map(|(_, source)| source.path.as_ref()))
    }

    pub fn claim_if(&mut self, path: Option<&Path>, kind: Kind) -> Result<Option<Output>, OutputError> {
        path.map(|path| self.claim(path, kind)).transpose()
    }

    /// A store's folder is made if need be. It is written by its [`super::retained::Store`].
    pub fn claim_store(&mut self, path: &Path) -> Result<(), OutputError> {
        let unwritable = |cause| FileError::Unwritable(path.to_owned(), cause);
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(unwritable)?;
        self.claim(path, Kind::Store).map(drop)
    }

    pub fn claim(&mut self, path: &Path, kind: Kind) -> Result<Output, OutputError> {
        let output = Output { path: path.to_owned(), kind, is_stream: is_stream(path) };
        if output.is_stream {
            return Ok(output);
        }
        let place = place_of(path).map_err(|cause| output.fault(cause))?;
        if kind != Kind::Diagram && (has_extension(path, "fbd") || has_extension(&place, "fbd")) {
            return Err(OutputError::DiagramsName(output.path));
        }
        let is_it = |other: &PathBuf| *other == place || is_same_file(&place, other);
        if self.read.iter().any(is_it) {
            return Err(OutputError::IsRead(output.path));
        }
        if self.claimed.iter().any(is_it) || standard_stream(path).is_some() {
            return Err(OutputError::Shared(output.path));
        }
        Draft::of(path).map_err(|cause| output.fault(cause))?;
        if path.exists() {
            let start = files::read_start(path, TELLING_BYTES)?;
            if !start.is_empty() && !kind.could_start_with(&Decoded::of(&start).text) {
                return Err(OutputError::OtherKind(output.path, kind));
            }
        }
        self.claimed.push(place);
        Ok(output)
    }
}

/// Makes a folder for results whose names are not known yet, and checks that files can be made in it.
pub fn claim_folder(folder: &Path) -> Result<(), FileError> {
    let ready = fs::create_dir_all(folder).and_then(|()| Draft::of(&folder.join("trial")));
    ready.map(drop).map_err(|cause| FileError::Unwritable(folder.to_owned(), cause))
}

impl Output {
    /// Gives the name under which the old contents are kept, if they are.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<Option<PathBuf>, FileError> {
        let contents = contents.as_ref();
        let write = || {
            if self.is_stream {
                let mut stream = self.open()?;
                return stream.write_all(contents).and_then(|()| stream.flush()).map(|()| None);
            }
            let draft = Draft::of(&self.path)?;
            let is_at_stake = self.kind.needs_backup() && self.path.exists() && fs::read(&self.path)? != contents;
            let backup = is_at_stake.then(|| back_up(&self.path)).transpose()?;
            draft.commit(contents).map(|()| backup)
        };
        write().map_err(|cause| self.fault(cause))
    }

    /// For a result that is too large to hold, of a kind that needs no backup.
    pub fn open(&self) -> io::Result<Box<dyn Write>> {
        if !self.is_stream {
            return Ok(Box::new(File::create(&self.path)?));
        }
        Ok(Box::new(Pipe::new(match standard_stream(&self.path) {
            Some(stream) => stream,
            None => Box::new(File::options().append(true).open(&self.path)?),
        })))
    }

    pub fn fault(&self, cause: io::Error) -> FileError {
        FileError::Unwritable(self.path.clone(), cause)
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
