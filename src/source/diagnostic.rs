//! Errors and warnings, and how they are shown.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use serde::{Deserialize, Serialize};

use super::{Code, Source, Sources, Span};
use crate::value::nearest;

/// For work that stops at its first error, such as reading an expression that a user typed.
pub type DiagnosticResult<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub span: Span,
    /// The path of the macro instance in which the error showed.
    pub instance: Option<String>,
    pub hint: Option<String>,
    /// Whether a limit on size is passed, so that looking for more errors could take too long.
    pub is_final: bool,
}

impl Diagnostic {
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            span,
            instance: None,
            hint: None,
            is_final: false,
        }
    }

    pub fn too_large(span: Span, message: impl Into<String>) -> Self {
        Self { is_final: true, ..Self::error(Code::TooLarge, span, message) }
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Hints at the name that was probably meant, or lists the choices if they are few.
    pub fn suggest<S: AsRef<str>>(self, typed: &str, choices: impl IntoIterator<Item = S>) -> Self {
        let choices: Vec<S> = choices.into_iter().collect();
        let choices = || choices.iter().map(S::as_ref);
        match nearest(typed, choices()) {
            Some(meant) => self.hint(format!("did you mean `{meant}`?")),
            None if (1..=12).contains(&choices().count()) => {
                self.hint(format!("the choices are {}", choices().collect::<Vec<_>>().join(", ")))
            }
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    fn render(&self, sources: &Sources, renderer: &Renderer) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable_lines(&self.message)).id(self.code.name()));
        if let Some(source) = sources.get(self.span.file) {
            group = group.element(snippet(source, self.span));
        }
        let instance = self.instance.iter().map(|path| format!("in the instance `{}`", printable(path)));
        let hint = self.hint.iter().map(|hint| Level::HELP.message(printable_lines(hint)));
        renderer.render(&[group.elements(instance.map(|note| Level::NOTE.message(note))).elements(hint)])
    }
}

/// With each control character as an escape such as `\u{1b}`, which a terminal shows and does not obey.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        if letter.is_control() { shown.extend(letter.escape_debug()) } else { shown.push(letter) }
    }
    shown
}

pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// Only the lines of the span, and not much of those, since drawing takes time in proportion to the text.
fn snippet(source: &Source, span: Span) -> Snippet<'_, Annotation<'_>> {
    const MOST_BYTES: usize = 10_000;
    let (text, Range { start, end }) = (&*source.text, span.range());
    let end = text.floor_char_boundary(end.min(start + MOST_BYTES));
    let line_start =
        text[..start].rfind(['\r', '\n']).map_or(text.len() - text.trim_start_matches('\u{feff}').len(), |at| at + 1);
    let line_end = text[end..].find(['\r', '\n']).map_or(text.len(), |at| end + at);
    let from = text.ceil_char_boundary(line_start.clamp(start.saturating_sub(MOST_BYTES), start));
    let shown = &text[from..text.floor_char_boundary(line_end.min(end + MOST_BYTES))];
    let underlined = AnnotationKind::Primary.span(start - from..end - from);
    // The renderer replaces only the ASCII control characters. The stand-in for the others has as many bytes as they.
    let shown = shown.replace(|letter: char| letter.is_control() && !letter.is_ascii(), "¿");
    let title = printable(&source.title());
    Snippet::source(shown).line_start(source.line_of(span.start)).path(title).annotation(underlined)
}

/// One line, for an error in text that is in no file.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)?;
        if let Some(hint) = &self.hint {
            write!(out, "; {hint}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

/// Diagnostics together with the files that they point into.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// An error that has no place in any source text.
    pub fn message(message: impl fmt::Display) -> Self {
        Self {
            sources: Sources::default(),
            diagnostics: vec![Diagnostic::error(Code::Failed, Span::NOWHERE, message.to_string())],
        }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// With colours for a terminal.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let rendered: Vec<_> = self.diagnostics.iter().map(|each| each.render(&self.sources, renderer)).collect();
        rendered.join("\n\n")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Report {}
