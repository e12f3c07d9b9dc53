//! Collecting errors, so that one run reports several and none twice.

use super::{Code, Diagnostic, Span};
use crate::limits;
use crate::value::Name;

pub type CompileResult<T> = Result<T, CompileError>;

#[derive(Debug)]
pub enum CompileError {
    New(Box<Diagnostic>),
    /// This follows from an error that is already noted, or from a type that is not known yet.
    Secondary,
}

impl From<Diagnostic> for CompileError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::New(Box::new(diagnostic))
    }
}

impl From<Box<Diagnostic>> for CompileError {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self::New(diagnostic)
    }
}

impl CompileError {
    /// For a caller that works on a finished program, where nothing is secondary.
    pub fn into_diagnostic(self) -> Box<Diagnostic> {
        match self {
            Self::New(diagnostic) => diagnostic,
            Self::Secondary => {
                Box::new(Diagnostic::error(Code::Failed, Span::NOWHERE, "this depends on something that has an error"))
            }
        }
    }
}

pub fn fail<T>(code: Code, span: Span, message: impl Into<String>) -> CompileResult<T> {
    Err(Diagnostic::error(code, span, message).into())
}

pub fn fail_with_hint<T>(
    code: Code,
    span: Span,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> CompileResult<T> {
    Err(Diagnostic::error(code, span, message).hint(hint).into())
}

pub fn declared_twice(span: Span, name: &Name) -> Diagnostic {
    Diagnostic::error(Code::DeclaredTwice, span, format!("`{name}` is declared twice"))
        .hint("rename one of them; letter case does not count")
}

#[derive(Default)]
pub struct Diagnostics {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// The instances that are being compiled, outermost first.
    pub instance_path: Vec<String>,
}

impl Diagnostics {
    pub fn add(&mut self, mut diagnostic: Diagnostic) {
        if diagnostic.is_error() && diagnostic.instance.is_none() && !self.instance_path.is_empty() {
            diagnostic.instance = Some(self.instance_path.join("."));
        }
        let list = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        let is_new = || diagnostic.span == Span::NOWHERE || list.iter().all(|noted| noted.span != diagnostic.span);
        if list.len() < limits::ERRORS && !list.last().is_some_and(|last| last.is_final) && is_new() {
            list.push(diagnostic);
        }
    }

    /// Keeps the error, if there is one, and goes on.
    pub fn note<T>(&mut self, outcome: CompileResult<T>) -> Option<T> {
        match outcome {
            Ok(value) => return Some(value),
            Err(CompileError::New(diagnostic)) => self.add(*diagnostic),
            Err(CompileError::Secondary) => {}
        }
        None
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether to stop looking for more errors.
    pub fn is_full(&self) -> bool {
        self.errors.len() >= limits::ERRORS || self.errors.iter().any(|error| error.is_final)
    }

    /// In the order of the text. Warnings wait until there is no error, since most would follow from it.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut diagnostics = if self.has_errors() { self.errors } else { self.warnings };
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        diagnostics
    }
}
