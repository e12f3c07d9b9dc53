//! Errors and warnings, as text and as data.

use std::fmt;

use crate::source::{self, Report, Sources};

/// What went wrong. It displays with the place and the cause, as the command line would show it.
#[derive(Clone, Debug)]
pub struct Error {
    text: String,
    diagnostics: Vec<Diagnostic>,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Otherwise it is a warning.
    pub is_error: bool,
    /// Its kind, such as `unknown-name`. The words of a message may change between releases, and this does not.
    pub code: &'static str,
    pub message: String,
    pub hint: Option<String>,
    /// None if it is about no file's text.
    pub place: Option<Place>,
    /// The path of the macro instance in which it showed.
    pub instance: Option<String>,
}

/// A stretch of a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    /// Of its start, counted from 1.
    pub line: usize,
    /// Within the text as UTF-8.
    pub bytes: std::ops::Range<usize>,
}

impl Error {
    /// At least one error, with any warnings that were found on the way.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(super) fn of_report(report: Report) -> Self {
        Self { text: report.to_string(), diagnostics: Diagnostic::all(&report.diagnostics, &report.sources) }
    }

    /// For a mistake in a path or an expression, which is in no file.
    pub(super) fn of_diagnostic(error: &source::Diagnostic) -> Self {
        Self { text: error.to_string(), diagnostics: Diagnostic::all([error], &Sources::default()) }
    }

    pub(super) fn of_cause(cause: impl fmt::Display) -> Self {
        Self { text: cause.to_string(), ..Self::of_report(Report::message(cause)) }
    }
}

impl Diagnostic {
    pub(super) fn all<'a>(found: impl IntoIterator<Item = &'a source::Diagnostic>, sources: &Sources) -> Vec<Self> {
        let public = |diagnostic: &source::Diagnostic| Self {
            is_error: diagnostic.is_error(),
            code: diagnostic.code.name(),
            message: diagnostic.message.clone(),
            hint: diagnostic.hint.clone(),
            place: sources.get(diagnostic.span.file).map(|source| Place {
                file: source.title(),
                line: source.line_of(diagnostic.span.start),
                bytes: diagnostic.span.range(),
            }),
            instance: diagnostic.instance.clone(),
        };
        found.into_iter().map(public).collect()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl std::error::Error for Error {}
