//! `fbdsim fmt`. It changes only white space, and keeps the author's line breaks and aligned columns.

use super::lexer::{Token, TokenKind, tokens};
use crate::source::FileId;

pub const INDENT: &str = "    ";
const SPACED: [&str; 10] = ["=", "<>", "<", "<=", ">", ">=", "+", "+-", "/", "{"];

pub fn format(text: &str) -> String {
    let newline = line_ending(text);
    let mut formatted = String::from(if text.starts_with('\u{feff}') { "\u{feff}" } else { "" });
    // For each open bracket, the indent of the line that opened it.
    let (mut open, mut indent) = (Vec::new(), 0);
    let mut before: Option<Token> = None;
    for token in tokens(FileId::MAIN, text).into_iter().filter(|token| token.kind != TokenKind::End) {
        let word = text[token.span.range()].trim_end();
        let closed = is_one_of(token, word, &[")", "]", "}"]).then(|| open.pop()).flatten();
        if let Some(before) = before {
            let (last, gap) = (&text[before.span.range()], &text[before.span.end as usize..token.span.start as usize]);
            if token.starts_line {
                let is_at_edge = closed.is_some() || is_one_of(before, last, &["(", "[", "{"]);
                let has_blank_line = gap.replace("\r\n", "\n").matches(['\r', '\n']).count() > 1;
                indent = closed.unwrap_or_else(|| open.last().map_or(0, |outer| outer + 1));
                formatted += &newline.repeat(if has_blank_line && !is_at_edge { 2 } else { 1 });
                formatted += &INDENT.repeat(indent);
            } else {
                formatted += &" ".repeat(spaces((before, last), (token, word), gap.chars().count()));
            }
        }
        if is_one_of(token, word, &["(", "[", "{"]) {
            open.push(indent);
        } else if let Some(outer) = closed {
            // A body that opens after a long list of parameters belongs to the line on which the list began.
            indent = indent.min(outer);
        }
        formatted += word;
        before = Some(token);
    }
    formatted + if before.is_some() { newline } else { "" }
}

/// The line ending that the first line has.
pub fn line_ending(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

pub fn with_line_ends_of(file: &str, text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', line_ending(file))
}

fn is_one_of(token: Token, word: &str, symbols: &[&str]) -> bool {
    token.kind == TokenKind::Symbol && symbols.contains(&word)
}

/// The space before `(` is left alone, since `NOT(a)` is a block and `not (a)` an inverted wire.
fn spaces((before, last): (Token, &str), (token, word): (Token, &str), written: usize) -> usize {
    let (follows, is) =
        (|symbols: &[&str]| is_one_of(before, last, symbols), |symbols: &[&str]| is_one_of(token, word, symbols));
    if token.kind == TokenKind::Comment {
        written.max(1)
    } else if is(&[",", ":", ")", "]"]) || (follows(&["{"]) && is(&["}"])) {
        0
    } else if follows(&["(", "["]) {
        // More than one space lines up a table.
        if written > 1 { written } else { 0 }
    } else if follows(&[",", ":"]) || follows(&SPACED) || is(&SPACED) || is(&["}"]) {
        written.max(1)
    } else {
        written
    }
}

#[cfg(test)]
mod tests {
    use super::format;

    #[test]
    fn it_indents_spaces_and_trims() {
        let messy = "\n\ndiagram A{\n\n\tin  a :BOOL//why \n\n\n  out b=AND( a,not (a) ,\nNOT(a)\n )  \npanel{row{lamp(\"a ,b\",a)}}\n\n}";
        let tidy = "diagram A {\n    in  a: BOOL //why\n\n    out b = AND(a, not (a),\n        NOT(a)\n    )\n    panel { row { lamp(\"a ,b\", a) } }\n}\n";
        assert_eq!(format(messy), tidy);
        assert_eq!(format(tidy), tidy);
    }

    #[test]
    fn it_keeps_columns_line_endings_and_the_byte_order_mark() {
        let text = "\u{feff}block A {\r\n    hold   = OR(a, b)  // Seal.\r\n\r\n    permit = a * -1\r\n}\r\n";
        assert_eq!(format(text), text);
    }
}
