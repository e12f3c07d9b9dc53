//! What each stretch of a text is, for colouring it. The text need not parse.

use std::ops::Range;

use super::lexer::{TokenKind, tokens};
use crate::iec;
use crate::source::{FileId, Highlight};

const KEYWORDS: &str = "always and answer assume at block claim command const default device diagram dialect else enum every expect for force format if image in \
    ladder layout sfc mod never not operator or out panel period press prev reach release retain send set st struct symbol test type use wait \
    with within wrap xor";

/// How the text is read at some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    Diagram,
    /// Structured Text, up to the brace that leads back to the diagram language.
    Section,
    Text,
}

/// The ranges to colour, in order. What lies between them is plain. Reading can start again at any that is no comment.
pub fn highlights(text: &str, start: Grammar) -> Vec<(Range<usize>, Highlight, Grammar)> {
    let in_text = |range: Range<usize>, grammar| {
        let found = iec::highlights(&text[range.clone()]).into_iter();
        found.map(move |(it, highlight)| (range.start + it.start..range.start + it.end, highlight, grammar))
    };
    let from = match start {
        Grammar::Diagram => 0,
        Grammar::Section => iec::closing_brace(text).unwrap_or(text.len()),
        Grammar::Text => text.len(),
    };
    let mut found: Vec<_> = in_text(0..from, start).collect();
    for token in tokens(FileId::MAIN, &text[from..]) {
        let range = from + token.span.start as usize..from + token.span.end as usize;
        let (word, rest) = (&text[range.clone()], &text[range.end..]);
        let highlight = match token.kind {
            TokenKind::Section => {
                found.extend(in_text(range.start + 1..range.end, Grammar::Section));
                continue;
            }
            TokenKind::Comment => Highlight::Comment,
            TokenKind::Word if ["TRUE", "FALSE"].iter().any(|it| it.eq_ignore_ascii_case(word)) => Highlight::Literal,
            TokenKind::Word if rest.starts_with('(') => Highlight::Callee,
            // Keywords are told from names by their place, which only the parser knows. This is near enough.
            TokenKind::Word if !rest.starts_with(':') && KEYWORDS.split(' ').any(|it| it == word) => Highlight::Keyword,
            TokenKind::Word | TokenKind::QuotedName | TokenKind::Symbol | TokenKind::Invalid | TokenKind::End => {
                continue;
            }
            _ => Highlight::Literal,
        };
        found.push((range, highlight, Grammar::Diagram));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::Highlight::*;
    use super::*;

    fn coloured(text: &str) -> Vec<(&str, Highlight)> {
        highlights(text, Grammar::Diagram).into_iter().map(|(range, kind, _)| (text[range].trim(), kind)).collect()
    }

    #[test]
    fn words_are_told_apart() {
        let found = coloured("out é = TON(in: not a, PT: T#2s) // in");
        assert_eq!(found, [("out", Keyword), ("TON", Callee), ("not", Keyword), ("T#2s", Literal), ("// in", Comment)]);
    }

    #[test]
    fn a_section_is_coloured_as_structured_text() {
        let found = coloured("st { IF out (* } *) THEN }\nout");
        assert_eq!(
            found,
            [("st", Keyword), ("IF", Keyword), ("(* } *)", Comment), ("THEN", Keyword), ("out", Keyword)]
        );
    }
}
