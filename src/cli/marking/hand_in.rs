//! A file that is being marked, and which other files are its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compile::{self, Options, library};
use crate::fbd::Workspace;
use crate::fbd::syntax::parse_file;
use crate::formats::{files, open};
use crate::host::Desktop;
use crate::host::desktop::entry_of;
use crate::host::desktop::is_same_file;
use crate::limits;
use crate::source::{Code, Diagnostic, DiagnosticResult, FileId, Report, Source, Sources, Span};

pub struct HandIn {
    path: PathBuf,
    /// What the user knows it as. That is its path, unless it has come out of a zip file.
    pub name: PathBuf,
    /// The name of the file or the folder that is the student's in the class.
    pub owner: PathBuf,
    /// Why it is not even read.
    refusal: Option<String>,
    /// The full path of the folder that is this student's alone, if there is one.
    folder: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
enum Trespass {
    #[error("{0} is a link to a file outside this hand-in")]
    Link(String),
    #[error(
        "{0} is not one of this hand-in's own files; it may use only libraries in its own folder, and built-in ones"
    )]
    Use(String),
}

impl HandIn {
    pub(super) fn new(path: PathBuf, name: PathBuf, owner: PathBuf) -> Self {
        Self { path, name, owner, refusal: None, folder: None }
    }

    pub(super) fn in_folder(self, folder: Option<PathBuf>) -> Self {
        Self { folder, ..self }
    }

    pub(super) fn refused(self, cause: String) -> Self {
        Self { refusal: Some(cause), ..self }
    }

    /// The owner's name, without the extensions of a file.
    pub fn student(&self) -> String {
        let mut name = PathBuf::from(self.owner.file_name().unwrap_or_default());
        while ["fbd", "st", "xml", "zip", "txt"].iter().any(|it| files::has_extension(&name, it)) {
            name.set_extension("");
        }
        name.display().to_string()
    }

    /// Leaves the exam out, and gives a file the folder that it is in if no other hand-in lies in or below that.
    pub(super) fn settle_folders(all: &mut Vec<Self>, exam: &Source) {
        if all.len() > 1 {
            all.retain(|hand_in| !hand_in.is(exam));
        }
        let marked: Vec<_> = all
            .iter()
            .filter(|it| it.refusal.is_none())
            .filter_map(|it| Some((entry_of(&it.path).ok()?, is_library(&it.path))))
            .collect();
        for hand_in in all.iter_mut().filter(|hand_in| hand_in.folder.is_none()) {
            let Ok(file) = entry_of(&hand_in.path) else { continue };
            // Libraries beside a diagram are its parts, but files that hold only blocks may each be an answer.
            let is_whole = marked.contains(&(file.clone(), false));
            let mut others = marked.iter().filter(|(other, is_library)| *other != file && !(is_whole && *is_library));
            let folder = file.parent().filter(|folder| !others.any(|(other, _)| other.starts_with(folder)));
            hand_in.folder = folder.map(Path::to_owned);
        }
    }

    fn is(&self, exam: &Source) -> bool {
        exam.path.is_some() && (self.path == Path::new(&exam.name) || entry_of(&self.path).ok() == exam.path)
    }

    /// `exam` holds the exam and all that it uses.
    pub(super) fn workspace(&self, exam: &Sources, options: &Options) -> Result<Arc<Workspace>, Report> {
        if let Some(cause) = &self.refusal {
            return Err(Report::message(cause));
        } else if self.is(exam.main()) {
            return open::workspace(&Desktop, &self.path, options);
        }
        let main = open::file_of(&Desktop, &self.path);
        if main.is_symlink() && !self.owns(&main, exam) {
            return Err(Report::message(Trespass::Link(main.display().to_string())));
        }
        compile::load(open::source(&Desktop, &self.path, options)?, &|user, name| {
            self.find_own(user, name, exam, options)
        })
    }

    pub(super) fn find_own(
        &self,
        user: &Source,
        file_name: &str,
        exam: &Sources,
        options: &Options,
    ) -> DiagnosticResult<Option<Source>> {
        let Some(file) = open::place_of_used(&Desktop, user, file_name) else { return Ok(None) };
        if Path::new(file_name).is_relative() && self.owns(&open::file_of(&Desktop, &file), exam) && !is_diagram(&file)
        {
            open::used(&Desktop, user, file_name, options.dialect)
        } else if library::library(file_name).is_some() {
            Ok(None)
        } else {
            Err(Diagnostic::error(Code::BadFile, Span::NOWHERE, Trespass::Use(file_name.to_owned()).to_string()).into())
        }
    }

    /// With the names that the files have in their zip file, in place of those of their unpacked copies.
    pub fn as_named(&self, sources: &Sources) -> Sources {
        let shared = self.path.iter().rev().zip(self.name.iter().rev()).take_while(|(a, b)| a == b).count();
        let [from, to] =
            [&self.path, &self.name].map(|it| it.ancestors().nth(shared).unwrap_or(it).display().to_string());
        let mut named = Sources::default();
        for (_, source) in sources.iter() {
            named.add(Source { name: source.name.replacen(&from, &to, 1), ..source.clone() });
        }
        named
    }

    fn owns(&self, file: &Path, exam: &Sources) -> bool {
        let (Some(folder), Ok(file)) = (&self.folder, file.canonicalize()) else { return false };
        let mut exam_files = exam.iter().filter_map(|(_, source)| source.path.as_ref());
        file.starts_with(folder) && !exam_files.any(|theirs| is_same_file(theirs, &file))
    }
}

impl AsRef<Path> for HandIn {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

/// A file with a diagram in it is somebody's answer, whether or not it is being marked now.
fn is_diagram(file: &Path) -> bool {
    let has_diagram = |text: &str| parse_file(FileId::NONE, text).0.diagram().is_some();
    file.is_file()
        && open::language_of(file).is_diagram()
        && files::read(&Desktop, file, limits::FILE_BYTES).is_ok_and(|read| has_diagram(&read.text))
}

fn is_library(file: &Path) -> bool {
    files::has_extension(file, "fbd") && !is_diagram(file)
}
