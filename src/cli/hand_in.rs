//! A file that is being marked, and which other files are its own.

use std::path::{Path, PathBuf};

use super::{Failure, files_of_kinds};
use crate::compile::{self, Options, Program, library};
use crate::fbd::syntax::parse_file;
use crate::formats::{files, open};
use crate::host::Desktop;
use crate::host::desktop::entry_of;
use crate::host::desktop::is_same_file;
use crate::limits;
use crate::source::{Code, Diagnostic, FileId, Report, Source, Sources, Span};

pub struct HandIn {
    path: PathBuf,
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
    /// Each of `paths`, or the diagrams and projects below it. The exam may lie among them, and is left out.
    pub fn all_in(paths: &[PathBuf], exam: &Source) -> Result<Vec<Self>, Failure> {
        let mut all = Vec::new();
        for path in paths {
            for file in files_of_kinds(std::slice::from_ref(path), &["fbd", "xml", "st"])? {
                // Each folder in a class's folder is one student's.
                let student = file.ancestors().find(|folder| folder.parent() == Some(path)).filter(|it| it.is_dir());
                let folder = student.or(file.is_dir().then_some(&*file)).and_then(|folder| entry_of(folder).ok());
                all.push(Self { path: file, folder });
            }
        }
        if all.len() > 1 {
            all.retain(|hand_in| !hand_in.is(exam));
        }
        let marked: Vec<_> =
            all.iter().filter_map(|it| Some((entry_of(&it.path).ok()?, is_library(&it.path)))).collect();
        for hand_in in all.iter_mut().filter(|hand_in| hand_in.folder.is_none()) {
            let Ok(file) = entry_of(&hand_in.path) else { continue };
            // Libraries beside a diagram are its parts, but files that hold only blocks may each be an answer.
            let is_whole = marked.contains(&(file.clone(), false));
            let mut others = marked.iter().filter(|(other, is_library)| *other != file && !(is_whole && *is_library));
            let folder = file.parent().filter(|folder| !others.any(|(other, _)| other.starts_with(folder)));
            hand_in.folder = folder.map(Path::to_owned);
        }
        Ok(all)
    }

    fn is(&self, exam: &Source) -> bool {
        exam.path.is_some() && (self.path == Path::new(&exam.name) || entry_of(&self.path).ok() == exam.path)
    }

    /// `exam` holds the exam and all that it uses.
    pub fn program(&self, exam: &Sources, options: &Options) -> Result<Program, Report> {
        if self.is(exam.main()) {
            return open::program(&self.path, options);
        }
        let main = open::file_of(&Desktop, &self.path);
        if main.is_symlink() && !self.owns(&main, exam) {
            return Err(Report::message(Trespass::Link(main.display().to_string())));
        }
        let find_own = |user: &Source, file_name: &str| {
            let Some(file) = open::place_of_used(&Desktop, user, file_name) else { return Ok(None) };
            if Path::new(file_name).is_relative()
                && self.owns(&open::file_of(&Desktop, &file), exam)
                && !is_diagram(&file)
            {
                open::used(&Desktop, user, file_name, options.dialect)
            } else if library::library(file_name).is_some() {
                Ok(None)
            } else {
                Err(Diagnostic::error(Code::BadFile, Span::NOWHERE, Trespass::Use(file_name.to_owned()).to_string())
                    .into())
            }
        };
        compile::compile(open::source(&Desktop, &self.path, options)?, &find_own, options)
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
    let has_diagram = |text: &str| parse_file(FileId::NONE, text).0.blocks.iter().any(|block| block.is_diagram);
    file.is_file()
        && open::language_of(file).is_diagram()
        && files::read(&Desktop, file, limits::FILE_BYTES).is_ok_and(|read| has_diagram(&read.text))
}

fn is_library(file: &Path) -> bool {
    files::has_extension(file, "fbd") && !is_diagram(file)
}
