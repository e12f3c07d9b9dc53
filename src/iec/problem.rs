//! What is wrong with a part of a project, before it is known where that part stands.

use crate::source::{Code, Diagnostic, Span};

pub type Checked<T> = Result<T, Problem>;

/// Its place is filled in by whoever knows the element that was being read.
#[derive(Clone, Debug)]
pub struct Problem(Box<Diagnostic>);

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new(diagnostic))
    }
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic::error(code, Span::NOWHERE, message)))
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic::warning(code, Span::NOWHERE, message)))
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic::too_large(Span::NOWHERE, message)))
    }

    /// `what` is valid IEC 61131-3, as in "a jump".
    pub fn unsupported(what: impl std::fmt::Display) -> Self {
        Self::new(Code::Unsupported, format!("fbdsim does not support {what}"))
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self(Box::new(self.0.hint(hint)))
    }

    pub fn suggest<S: AsRef<str>>(self, typed: &str, choices: impl IntoIterator<Item = S>) -> Self {
        match crate::value::nearest(typed, choices) {
            Some(meant) => self.hint(format!("did you mean `{}`?", meant.as_ref())),
            None => self,
        }
    }

    /// Says what it was met in, as in "the variable `x`".
    pub fn within(mut self, what: &str) -> Self {
        self.0.message = format!("{what}: {}", self.0.message);
        self
    }

    /// A place that it has already is nearer to the cause, and stays.
    pub fn at(mut self, span: Span) -> Self {
        if self.0.span == Span::NOWHERE {
            self.0.span = span;
        }
        self
    }

    pub fn about(self, place: &str) -> Box<Diagnostic> {
        self.within(place).0
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        *self.0
    }
}
