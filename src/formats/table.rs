//! CSV that a spreadsheet shows and does not run.

use std::borrow::Cow;
use std::io::Write;

/// A spreadsheet that expects semicolons or tabs ends a cell at each of these, even between our quotes.
const OTHER_SEPARATORS: [char; 4] = [';', '\t', '\r', '\n'];

pub fn writer<W: Write>(out: W) -> csv::Writer<W> {
    // The writer puts quotes around any cell that holds the comment character.
    csv::WriterBuilder::new().comment(Some(b';')).from_writer(out)
}

/// Puts a `'` before each part of the text that could be taken for a formula.
pub fn as_text(cell: &str) -> Cow<'_, str> {
    let could_run = |part: &str| {
        part.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"')
            .starts_with(['=', '+', '-', '@'])
    };
    let mut text = String::from(if cell.starts_with(['\t', '\r']) { "'" } else { "" });
    for part in cell.split_inclusive(OTHER_SEPARATORS) {
        text.extend([if could_run(part) { "'" } else { "" }, part]);
    }
    if text.len() == cell.len() { cell.into() } else { text.into() }
}
