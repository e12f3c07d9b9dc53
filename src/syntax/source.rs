//! Source files, and places in them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// What messages call the file.
    pub name: String,
    pub text: Arc<str>,
    /// Where the text was read from, unless it is built in.
    pub path: Option<PathBuf>,
    /// Whether the file is in another format, so that the text must never be saved over it.
    pub is_translated: bool,
    /// What the translation assumed or doubted. Each becomes a warning.
    pub notes: Vec<String>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), path: None, is_translated: false, notes: Vec::new() }
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.path == other.path && (self.path.is_some() || self.name == other.name)
    }

    /// Its name before a line number, which in a translated file counts the lines of the translation.
    pub fn title(&self) -> String {
        format!("{}{}", self.name, if self.is_translated { " (as imported)" } else { "" })
    }

    /// Counts from 1.
    pub fn line_of(&self, offset: u32) -> usize {
        let bytes = self.text.as_bytes();
        let ends_line = |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        (0..offset as usize).filter(ends_line).count() + 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

impl FileId {
    /// The file that was opened, as opposed to those that it uses.
    pub const MAIN: Self = Self(0);
    /// Text that is in no file: a watch expression, a flag, a cell of a stimulus.
    pub const NONE: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Default for Span {
    fn default() -> Self {
        Self::NOWHERE
    }
}

impl Span {
    pub const NOWHERE: Self = Self { file: FileId::NONE, start: 0, end: 0 };

    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    /// The empty span just behind it.
    pub fn behind(self) -> Self {
        Self { start: self.end, ..self }
    }

    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }
}

/// The files that make up one diagram.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, source: Source) -> FileId {
        self.0.push(source);
        FileId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> Option<&Source> {
        self.0.get(file.index())
    }

    pub fn main(&self) -> &Source {
        &self.0[FileId::MAIN.index()]
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Source)> {
        (0..).map(FileId).zip(&self.0)
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).map_or("", |source| &source.text[span.range()])
    }
}
