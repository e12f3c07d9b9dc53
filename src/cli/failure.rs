//! The ways in which a command can fail.

use std::io;
use std::path::PathBuf;

use crate::formats::files::FileError;
use crate::formats::levels::LevelsError;
use crate::formats::outputs::OutputError;
use crate::formats::recording::RecordingError;
use crate::formats::retained::StoreError;
use crate::formats::stimulus::StimulusError;
use crate::source::{Diagnostic, Report, Span};

pub type Done = Result<(), Failure>;

pub enum Failure {
    Report(Report),
    /// The user has been told already.
    Shown,
    /// The same, for a claim that was neither proved nor refuted.
    Undecided,
    /// Standard output cannot be written.
    Output(io::Error),
}

/// What the commands themselves refuse, as opposed to the layers that they call.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(transparent)]
    Search(walkdir::Error),
    #[error("there is no .{} file below {}", .extensions.join(" or ."), .folder.display())]
    NoFiles { folder: PathBuf, extensions: &'static [&'static str] },
    #[error("there are no tests here; write one as `test \"name\" {{ ... }}` inside a block")]
    NoTests,
    #[error("{0} is a diagram already, and no project of another tool")]
    NotAProject(String),
    #[error("the diagram is neither XML nor Structured Text, so it is not saved as {}; use .fbd", .0.display())]
    DiagramMislabelled(PathBuf),
    #[error("the picture is SVG, so it is not saved as {}; use .svg", .0.display())]
    PictureMislabelled(PathBuf),
    #[error("an export is Structured Text or PLCopen XML, so it is not saved as {}; use .st or .xml", .0.display())]
    ExportMislabelled(PathBuf),
    #[error("the report is HTML, so it is not saved as {}; use .html", .0.display())]
    ReportMislabelled(PathBuf),
    #[error("--assign needs a .fbd file to write to, and {} is not one", .0.display())]
    NotAssignable(PathBuf),
    #[error("--open takes the path of a box that has steps inside, such as `pump[0]`, and `{0}` is not one")]
    NothingToOpen(String),
    #[error("{0} declares no `device`, so there is nothing to connect to")]
    NoDevices(crate::value::Name),
    #[error("the link cannot start: {0}")]
    NoLink(io::Error),
    #[error("{}: {}", .0.display(), .1)]
    NotUnpacked(PathBuf, crate::formats::archive::ArchiveError),
    #[error("the problem cannot be written as AIGER, because {0}")]
    NoAiger(crate::prove::NotEncoded),
    #[error("cannot catch Ctrl-C: {0}")]
    NoInterrupt(ctrlc::Error),
    #[error("this user has no data folder for the retained values; name a file with --retained")]
    NoDataFolder,
    #[cfg(not(feature = "gui"))]
    #[error("this build has no window; `fbdsim --help` lists the commands that need none")]
    NoWindow,
}

/// Lets `?` show each of these errors as a message with no place in a source.
macro_rules! shown_as_message {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Report(Report::message(error))
            }
        }
    )*};
}

shown_as_message!(CommandError, FileError, LevelsError, OutputError, RecordingError, StimulusError, StoreError);

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::Report(report)
    }
}

impl From<Box<Diagnostic>> for Failure {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self::Report(Report {
            diagnostics: vec![Diagnostic { span: Span::NOWHERE, ..*diagnostic }],
            ..Report::default()
        })
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
