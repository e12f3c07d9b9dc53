//! Text that knows where in its file each byte was written.

use std::ops::Range;

use crate::source::{FileId, Span};

/// A piece of a file, without the escapes that XML puts in.
#[derive(Clone, Debug, Default)]
pub struct WrittenText {
    pub text: String,
    pub file: Option<FileId>,
    /// Where in the file each of its bytes was written, and where the last one ends.
    pub offsets: Vec<u32>,
}

/// A text that stands in no file.
impl From<String> for WrittenText {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl WrittenText {
    /// Adds a piece from further on in the same file, after some words that count as standing at its start.
    pub fn append(&mut self, words: &str, piece: &Self) {
        let Some(start) = piece.offsets.first().copied() else { return };
        let end = self.offsets.pop().unwrap_or(start.saturating_sub(1));
        self.offsets.extend((0..words.len()).map(|at| if at == 0 { end } else { end.max(start.saturating_sub(1)) }));
        self.offsets.extend(&piece.offsets);
        self.text.extend([words, &piece.text]);
        self.file = piece.file;
    }

    /// Without the indent that its lines share, and the blank lines at its ends.
    pub fn unindented(&self) -> String {
        let mut lines: Vec<_> =
            self.text.trim_end().lines().map(str::trim_end).skip_while(|it| it.is_empty()).collect();
        let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
        // The first line may have lost its indent to what stands before it.
        let own = lines.iter().skip(usize::from(lines.len() > 1 && indent(&lines[0]) == 0));
        let margin = own.filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
        lines.iter_mut().for_each(|line| *line = &line[indent(line).min(margin)..]);
        lines.join("\n")
    }

    pub fn start(&self) -> Span {
        self.file.map_or(Span::NOWHERE, |file| self.span_of(file, 0..0))
    }

    pub fn span_of(&self, file: FileId, range: Range<usize>) -> Span {
        Span::new(file, self.offsets[range.start] as usize..self.offsets[range.end] as usize)
    }

    /// None if the span lies elsewhere.
    pub fn range_of(&self, span: Span) -> Option<Range<usize>> {
        let position = |offset: u32| {
            let at = self.offsets.partition_point(|each| *each < offset);
            (self.offsets.get(at) == Some(&offset)).then_some(at)
        };
        Some(position(span.start)?..position(span.end)?)
    }
}
