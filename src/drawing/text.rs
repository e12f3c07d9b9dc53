//! Measuring and trimming text. It is all monospace, so a sheet has the same size wherever it is drawn.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width of a letter, as a share of the font's size.
const ADVANCE: f32 = 0.605;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextSize {
    Normal,
    /// For pin names, labels on wires and live values.
    Small,
}

impl TextSize {
    /// In grid units, as are all lengths here.
    pub fn height(self) -> f32 {
        match self {
            Self::Normal => 0.84,
            Self::Small => 0.78,
        }
    }

    pub fn width(self, text: &str) -> f32 {
        self.width_of_letters(text.width())
    }

    pub fn width_of_letters(self, count: usize) -> f32 {
        count as f32 * self.height() * ADVANCE
    }
}

/// At most `letters` wide, with an ellipsis if something was cut off.
pub fn elide(text: &str, letters: usize) -> String {
    let text = text.replace(char::is_control, " ");
    if text.width() <= letters {
        return text;
    }
    let mut width = 0;
    let fits = |letter: &char| {
        width += letter.width().unwrap_or(0);
        width < letters
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Breaks at spaces into lines of about even length.
pub fn wrap(text: &str, letters: usize, most_lines: usize) -> Vec<String> {
    let text = elide(text, letters * most_lines);
    let even = text.width() / text.width().div_ceil(letters).max(1);
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() < even && line.width() + word.width() < letters => *line += &format!(" {word}"),
            _ => lines.push(elide(word, 2 * letters)),
        }
    }
    lines
}
