//! A comment on a sheet.

use super::TextSize::Normal;
use super::marks::{Anchor, Ink, Mark};
use super::text::wrap;
use super::{Area, Point};
use crate::model::network;

const LETTERS: usize = 48;
const MOST_LINES: usize = 12;

#[derive(Debug)]
pub struct Note {
    pub text: String,
    pub at: Point,
    lines: Vec<String>,
}

impl Note {
    pub(super) fn of(note: &network::Note) -> Self {
        let lines = wrap(&note.text, LETTERS, MOST_LINES);
        Self { text: note.text.clone(), at: Point::within_reach(note.position[0], note.position[1]), lines }
    }

    pub fn area(&self) -> Area {
        let width = self.lines.iter().map(|line| Normal.width(line)).fold(1.0, f32::max);
        Area { min: self.at, max: self.at.moved(width.ceil() as i32, self.lines.len() as i32 - 1) }
    }

    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        self.lines.iter().enumerate().map(|(row, line)| Mark::Text {
            at: self.at.spot(0.0, row as f32),
            text: line.clone(),
            size: Normal,
            anchor: Anchor::Start,
            ink: Ink::Faint,
        })
    }
}
