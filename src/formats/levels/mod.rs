//! Sokoban level files, and the diagrams that are made from them. The rules are in `blocks/games/sokoban.fbd`.

mod generate;
mod read;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use crate::limits;

#[derive(Debug, thiserror::Error)]
pub enum LevelsError {
    #[error("{}", listed(.0, .1))]
    Faulty(PathBuf, Vec<read::Fault>),
    #[error("{} holds no Sokoban level, in XSB form or as a DOS listing", .0.display())]
    Empty(PathBuf),
}

/// Whether a file that is being opened holds levels. Listings and many XSB files have no telling extension.
pub fn is_level_file(path: &Path, text: &str) -> bool {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("xsb" | "sok") => true,
        Some("fbd" | "xml") => false,
        _ => read::has_a_board(text),
    }
}

/// The text of a diagram that holds every level in `text`.
pub fn diagram(path: &Path, text: &str) -> Result<String, LevelsError> {
    let levels = read::levels(text).map_err(|faults| LevelsError::Faulty(path.to_owned(), faults))?;
    if levels.is_empty() {
        return Err(LevelsError::Empty(path.to_owned()));
    }
    Ok(generate::diagram(&levels))
}

fn listed(file: &Path, faults: &[read::Fault]) -> String {
    let shown = faults.iter().take(limits::ERRORS);
    shown.map(|fault| format!("{}:{}: {}", file.display(), fault.line, fault.cause)).collect::<Vec<_>>().join("\n")
}

/// A bit for each square: a word for each row, whose lowest bit is the first column.
type Layer = Vec<u64>;

#[derive(Debug, Default, PartialEq)]
struct Level {
    title: String,
    columns: usize,
    /// The player's row and column.
    start: (usize, usize),
    walls: Layer,
    goals: Layer,
    boxes: Layer,
    coins: Layer,
    /// The letters l, u, r and d, in capitals for a push.
    solution: Option<String>,
}

impl Level {
    fn rows(&self) -> usize {
        self.walls.len()
    }
}
