//! Seeing to it, before any work is done, that a result will not take the place of someone's work.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::decoding::Decoded;
use super::files::{self, FileError, has_extension};
use super::kind::Kind;
use super::open::file_of;
use crate::host::{Destination, Host};
use crate::source::Sources;

/// How much of a file is looked at to tell its kind.
const TELLING_BYTES: usize = 4096;

/// The files of one command: those that it reads, and those that it has claimed for its results.
pub struct Outputs {
    host: &'static dyn Host,
    read: Vec<PathBuf>,
    claimed: Vec<PathBuf>,
}

/// A place that may be written.
pub struct Output {
    path: PathBuf,
    kind: Kind,
    destination: Box<dyn Destination>,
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
    pub fn on(host: &'static dyn Host) -> Self {
        Self { host, read: Vec::new(), claimed: Vec::new() }
    }

    pub fn reading(mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        for file in files {
            self.read.push(file_of(self.host, file.as_ref()));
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
        self.host.make_folder(path.parent().unwrap_or(path)).map_err(unwritable)?;
        self.claim(path, Kind::Store).map(drop)
    }

    pub fn claim(&mut self, path: &Path, kind: Kind) -> Result<Output, OutputError> {
        let unwritable = |cause| FileError::Unwritable(path.to_owned(), cause);
        let destination = self.host.destination(path).map_err(unwritable)?;
        if let Some(file) = destination.file() {
            if kind != Kind::Diagram && (has_extension(path, "fbd") || has_extension(file, "fbd")) {
                return Err(OutputError::DiagramsName(path.to_owned()));
            }
            let is_it = |other: &PathBuf| destination.is_same_file(other);
            if self.read.iter().any(is_it) {
                return Err(OutputError::IsRead(path.to_owned()));
            }
            if self.claimed.iter().any(is_it) || destination.is_standard_stream() {
                return Err(OutputError::Shared(path.to_owned()));
            }
            destination.check_is_writable().map_err(unwritable)?;
            if self.host.exists(path) {
                let start = files::read_start(self.host, path, TELLING_BYTES)?;
                if !start.is_empty() && !kind.could_start_with(&Decoded::of(&start).text) {
                    return Err(OutputError::OtherKind(path.to_owned(), kind));
                }
            }
            self.claimed.push(file.to_owned());
        }
        Ok(Output { path: path.to_owned(), kind, destination })
    }
}

/// Makes a folder for results whose names are not known yet, and checks that files can be made in it.
pub fn claim_folder(host: &dyn Host, folder: &Path) -> Result<(), FileError> {
    let ready = host.make_folder(folder).and_then(|()| host.destination(&folder.join("trial"))?.check_is_writable());
    ready.map_err(|cause| FileError::Unwritable(folder.to_owned(), cause))
}

impl Output {
    /// Gives the name under which the old contents are kept, if they are.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<Option<PathBuf>, FileError> {
        self.destination.write(contents.as_ref(), self.kind.needs_backup()).map_err(|cause| self.fault(cause))
    }

    /// For a result that is too large to hold, of a kind that needs no backup.
    pub fn open(&self) -> io::Result<Box<dyn Write>> {
        self.destination.open()
    }

    pub fn fault(&self, cause: io::Error) -> FileError {
        FileError::Unwritable(self.path.clone(), cause)
    }
}

/// The end of a text, with only such characters as are safe in a file's name.
pub fn name_part(text: &str) -> String {
    const LONGEST: usize = 80;
    let words =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    words[words.ceil_char_boundary(words.len().saturating_sub(LONGEST))..].to_owned()
}
