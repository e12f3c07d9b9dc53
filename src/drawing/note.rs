//! A comment on a sheet.

use super::TextSize::Normal;
use super::text::wrap;
use super::{Area, Point};
use crate::model::network;

const LETTERS: usize = 48;
/// That of a comment, which may be as wide as a network.
const COMMENT_LETTERS: usize = 68;
const MOST_LINES: usize = 12;
const MOST_COMMENT_LINES: usize = 40;

#[derive(Debug)]
pub struct Note {
    pub text: String,
    pub at: Point,
    pub(super) lines: Vec<String>,
}

impl Note {
    pub(super) fn of(note: &network::Note) -> Self {
        let lines = wrap(&note.text, LETTERS, MOST_LINES);
        Self { text: note.text.clone(), at: Point::within_reach(note.position[0], note.position[1]), lines }
    }

    /// It keeps its line breaks, and all of its text up to a page.
    pub(super) fn comment(text: &str, at: Point) -> Self {
        let paragraphs = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut lines: Vec<_> = paragraphs
            .flat_map(|it| wrap(it, COMMENT_LETTERS, MOST_COMMENT_LINES))
            .take(MOST_COMMENT_LINES + 1)
            .collect();
        if let Some(last) = lines.get_mut(MOST_COMMENT_LINES) {
            "…".clone_into(last);
        }
        Self { text: text.to_owned(), at, lines }
    }

    pub fn area(&self) -> Area {
        let width = self.lines.iter().map(|line| Normal.width(line)).fold(1.0, f32::max);
        Area { min: self.at, max: self.at.moved(width.ceil() as i32, self.lines.len().max(1) as i32 - 1) }
    }
}
