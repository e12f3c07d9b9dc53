//! Reads levels in XSB form, or from the listing of the DOS game.

use super::Level;
use crate::limits;

#[derive(Debug, PartialEq)]
pub struct Fault {
    pub line: usize,
    pub cause: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Xsb,
    Listing,
}

/// The rows of a level as they stand in the file, with the notes that belong to it.
struct Board<'t> {
    /// The line of the first row, from 1.
    line: usize,
    rows: &'t [&'t str],
    before: &'t [&'t str],
    after: &'t [&'t str],
}

pub fn has_a_board(text: &str) -> bool {
    let lines = lines(text);
    !boards(&lines, Form::of(&lines)).is_empty()
}

pub fn levels(text: &str) -> Result<Vec<Level>, Vec<Fault>> {
    let lines = lines(text);
    let form = Form::of(&lines);
    let boards = boards(&lines, form);
    if let Some(board) = boards.get(limits::LEVELS) {
        let cause = format!("there are more than {} levels, which is the limit", limits::LEVELS);
        return Err(vec![Fault { line: board.line, cause }]);
    }
    let (mut levels, mut faults) = (Vec::new(), Vec::new());
    for (number, board) in (1..).zip(&boards) {
        match board.level(form) {
            Ok(level) => levels.push(level),
            Err(fault) => faults.push(Fault { cause: format!("level {number} {}", fault.cause), ..fault }),
        }
    }
    if faults.is_empty() { Ok(levels) } else { Err(faults) }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).map(str::trim_end).collect()
}

fn boards<'t>(lines: &'t [&'t str], form: Form) -> Vec<Board<'t>> {
    let (mut boards, mut notes_start, mut start) = (Vec::new(), 0, 0);
    let is_row = |index: usize| form.is_row(lines[index]) || form.is_damaged_row(lines, index);
    while start < lines.len() {
        let end = (start..lines.len()).find(|index| !is_row(*index)).unwrap_or(lines.len());
        let rows = &lines[start..end];
        // A rule of dashes, dots or asterisks has neither a wall nor a player.
        if rows.iter().any(|row| row.contains([form.wall(), '@'])) {
            let after = &lines[end..];
            let after = &after[..after.iter().take_while(|line| form == Form::Xsb && line.contains(':')).count()];
            boards.push(Board { line: start + 1, rows, before: &lines[notes_start..start], after });
            notes_start = end + after.len();
        }
        start = notes_start.max(end + 1);
    }
    boards
}

/// What follows `key:` in a note, in any letter case.
fn field<'t>(note: &'t str, key: &str) -> Option<&'t str> {
    let (name, value) = note.split_once(':')?;
    name.trim_start_matches(';').trim().eq_ignore_ascii_case(key).then(|| value.trim())
}

impl Form {
    fn of(lines: &[&str]) -> Self {
        let has = |key| lines.iter().any(|line| field(line, key).is_some());
        if has("Maze") && has("Size X") { Self::Listing } else { Self::Xsb }
    }

    fn wall(self) -> char {
        if self == Self::Xsb { '#' } else { 'X' }
    }

    /// The usual XSB letter for what a letter of this form stands for.
    fn square(self, letter: char) -> Option<char> {
        match (self, letter) {
            (_, ' ' | '.' | '@') | (Self::Xsb, '#' | '$' | '*' | '+' | 'c') => Some(letter),
            (Self::Xsb, '-' | '_') => Some(' '),
            (Self::Xsb, 'p') => Some('@'),
            (Self::Xsb, 'P') => Some('+'),
            (Self::Xsb, 'b') | (Self::Listing, '*') => Some('$'),
            (Self::Xsb, 'B') | (Self::Listing, '&') => Some('*'),
            (Self::Listing, 'X') => Some('#'),
            _ => None,
        }
    }

    /// Tabs and other odd spaces pass here, so that they are reported and do not turn a row into a note.
    fn is_row(self, line: &str) -> bool {
        let is_rule = self == Self::Listing && line.chars().all(|letter| letter == '*');
        !line.is_empty() && !is_rule && line.chars().all(|it| it.is_whitespace() || self.square(it).is_some())
    }

    /// A line between two rows that starts with a wall is a row with a slip in it.
    fn is_damaged_row(self, lines: &[&str], index: usize) -> bool {
        let is_row = |index: Option<usize>| index.and_then(|it| lines.get(it)).is_some_and(|line| self.is_row(line));
        lines[index].trim_start().starts_with(self.wall()) && is_row(index.checked_sub(1)) && is_row(Some(index + 1))
    }
}

impl Board<'_> {
    fn level(&self, form: Form) -> Result<Level, Fault> {
        let fault = |row: usize, cause: String| Err(Fault { line: self.line + row, cause });
        let columns = self.rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
        let (rows, limit) = (self.rows.len(), limits::LEVEL_SIDE);
        if columns.max(rows) > limit {
            return fault(0, format!("is {columns} by {rows} squares, and the limit is {limit} by {limit}"));
        }

        let mut squares = vec![Vec::new(); rows];
        let mut start = None;
        for (row, text) in self.rows.iter().enumerate() {
            for (column, letter) in text.chars().enumerate() {
                let Some(square) = form.square(letter) else {
                    return fault(row, format!("has {letter:?} in column {}, which stands for no square", column + 1));
                };
                if "@+".contains(square) && start.replace((row, column)).is_some() {
                    return fault(row, "has two players".into());
                }
                squares[row].push(square);
            }
        }
        let Some(start) = start else { return fault(0, "has no player".into()) };

        let layer = |letters: &str| -> Vec<u64> {
            let bits = |row: &Vec<char>| row.iter().rfold(0, |bits, it| bits << 1 | u64::from(letters.contains(*it)));
            squares.iter().map(bits).collect()
        };
        let (walls, goals, boxes, coins) = (layer("#"), layer(".+*"), layer("$*"), layer("c"));
        let [box_count, goal_count] = [&boxes, &goals].map(|rows| rows.iter().map(|it| it.count_ones()).sum::<u32>());
        if box_count < goal_count {
            return fault(0, format!("has fewer boxes ({box_count}) than goals ({goal_count})"));
        }
        Ok(Level { title: self.title(form), columns, start, walls, goals, boxes, coins, solution: self.solution() })
    }

    /// A `Title:` note, or else the last plain note above the rows.
    fn title(&self, form: Form) -> String {
        let stated = self.after.iter().chain(self.before.iter().rev()).find_map(|note| field(note, "Title"));
        let mut notes = self.before.iter().rev().map(|note| note.trim_start_matches([';', ' ']));
        let plain = notes.find(|note| form == Form::Xsb && note.contains(char::is_alphanumeric) && !note.contains(':'));
        stated.or(plain).unwrap_or_default().to_owned()
    }

    fn solution(&self) -> Option<String> {
        let moves = self.after.iter().find_map(|note| field(note, "Solution"))?;
        (!moves.is_empty() && moves.chars().all(|letter| "lurdLURD".contains(letter))).then(|| moves.to_owned())
    }
}
