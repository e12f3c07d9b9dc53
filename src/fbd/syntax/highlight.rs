//! What each stretch of a text is, for colouring it. The text need not parse.

use std::ops::Range;

use super::lexer::{TokenKind, tokens};
use crate::source::{FileId, Highlight};

const KEYWORDS: &str = "always and at block command const default diagram else enum every expect for force format if image in \
    layout mod never not operator or out panel period prev release retain send set struct symbol test type use wait \
    with within wrap xor";

/// The ranges to colour, in order. What lies between them is plain.
pub fn highlights(text: &str) -> Vec<(Range<usize>, Highlight)> {
    let classified = tokens(FileId::MAIN, text).into_iter().filter_map(|token| {
        let (word, rest) = (&text[token.span.range()], &text[token.span.end as usize..]);
        let highlight = match token.kind {
            TokenKind::Comment => Highlight::Comment,
            TokenKind::Word if ["TRUE", "FALSE"].iter().any(|it| it.eq_ignore_ascii_case(word)) => Highlight::Literal,
            TokenKind::Word if rest.starts_with('(') => Highlight::Callee,
            // Keywords are told from names by their place, which only the parser knows. This is near enough.
            TokenKind::Word if !rest.starts_with(':') && KEYWORDS.split(' ').any(|it| it == word) => Highlight::Keyword,
            TokenKind::Word | TokenKind::QuotedName | TokenKind::Symbol | TokenKind::Invalid | TokenKind::End => {
                return None;
            }
            _ => Highlight::Literal,
        };
        Some((token.span.range(), highlight))
    });
    classified.collect()
}

#[cfg(test)]
mod tests {
    use super::Highlight::*;

    #[test]
    fn words_are_told_apart() {
        let text = "out é = TON(in: not a, PT: T#2s) // in";
        let found: Vec<_> = super::highlights(text).into_iter().map(|(range, kind)| (&text[range], kind)).collect();
        assert_eq!(found, [("out", Keyword), ("TON", Callee), ("not", Keyword), ("T#2s", Literal), ("// in", Comment)]);
    }
}
