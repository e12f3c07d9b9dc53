//! Source files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Dialect, FileId, Language, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// What messages call the file.
    pub name: String,
    pub text: Arc<str>,
    /// Where the text was read from, unless it is built in.
    pub path: Option<PathBuf>,
    /// Whether the text was made from the file, which is in another format.
    pub is_generated: bool,
    pub language: Language,
    /// For an IEC project or a diagram's Structured Text, the one that the user chose in place of that of the tool which wrote it.
    pub dialect: Option<Dialect>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            path: None,
            is_generated: false,
            language: Language::Diagram,
            dialect: None,
        }
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.path == other.path && (self.path.is_some() || self.name == other.name)
    }

    /// Whether it stands for a project's folder. Its text then lists the files, one on each line.
    pub fn is_folder(&self) -> bool {
        !self.language.is_diagram() && self.name.ends_with('/')
    }

    /// What a file that it names is called: one in it, if it is a folder, and otherwise one beside it.
    pub fn place_of(&self, file_name: &str) -> PathBuf {
        let own = Path::new(&self.name);
        if self.is_folder() { own } else { own.parent().unwrap_or(Path::new("")) }.join(file_name)
    }

    /// Whether it is from a file in another format, so that no diagram may be saved over that.
    pub fn is_foreign(&self) -> bool {
        self.is_generated || self.language != Language::Diagram
    }

    /// Whether the editor can change it and save it as what it is.
    pub fn is_editable(&self) -> bool {
        !self.is_generated && !self.language.is_read_only()
    }

    /// Its name before a line number, which in a generated text is no line of the file.
    pub fn title(&self) -> String {
        format!("{}{}", if self.is_generated { "the diagram made from " } else { "" }, self.name)
    }

    /// Counts from 1.
    pub fn line_of(&self, offset: u32) -> usize {
        let bytes = self.text.as_bytes();
        let ends_line = |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        (0..offset as usize).filter(ends_line).count() + 1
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
