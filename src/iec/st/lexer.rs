//! The words, numbers and symbols of Structured Text and IL.

use std::ops::Range;

use logos::{FilterResult, Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}\u{1a}]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
#[logos(skip r"\{[^}]*\}")]
pub enum TokenKind {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    #[regex(r"%[a-zA-Z]+([0-9]+(\.[0-9]+)*|\*)")]
    Address,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-]?[0-9]+)?")]
    #[regex(r"[0-9]+#[0-9a-fA-F_]+")]
    Number,
    #[regex(r"[lL]?[tT]([iI][mM][eE])?# *-?[0-9]([0-9a-zA-Z_]|\.[0-9])*")]
    Time,
    #[regex(r"(?i:l?(d|date|dt|date_and_time|tod|time_of_day))#[0-9]+([-:.][0-9]+)*")]
    Date,
    #[regex(r"'([^'$\r\n]|\$.)*'")]
    String,
    #[regex(r#""([^"$\r\n]|\$.)*""#)]
    WideString,
    #[regex(r"[()\[\],.#=<>+*/&:;^-]|<>|<=|>=|\*\*|:=|=>|\.\.")]
    Symbol,
    /// The start of a comment that never ends. One that does is skipped.
    #[token("(*", skip_comment)]
    OpenComment,
    Unknown,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub range: Range<usize>,
    /// IL has one instruction on each line.
    pub starts_line: bool,
}

/// The last is always [`TokenKind::End`].
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let lexed = TokenKind::lexer(text).spanned().map(|(kind, range)| (kind.unwrap_or(TokenKind::Unknown), range));
    let end = text.trim_end().len();
    lexed.chain([(TokenKind::End, end..end)]).scan(0, |last_end, (kind, mut range)| {
        let starts_line = kind == TokenKind::End || text[*last_end..range.start].contains(['\r', '\n']);
        *last_end = range.end;
        if kind == TokenKind::OpenComment {
            range.end = range.start + "(*".len();
        }
        Some(Token { kind, text: &text[range.clone()], range, starts_line })
    })
}

/// Comments nest.
fn skip_comment(lexer: &mut Lexer<TokenKind>) -> FilterResult<(), ()> {
    let (rest, mut depth, mut at) = (lexer.remainder().as_bytes(), 1, 0);
    while depth > 0 && at < rest.len() {
        match &rest[at..] {
            [b'(', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b')', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    lexer.bump(at);
    if depth == 0 { FilterResult::Skip } else { FilterResult::Emit(()) }
}

/// The comment that fills the rest of a line, and how many bytes of that it ends after.
pub fn trailing_comment(rest: &str) -> (&str, usize) {
    let line = rest.split(['\r', '\n']).next().unwrap_or_default().trim_end();
    let enclosed = || line.trim_start().strip_prefix("(*")?.strip_suffix("*)").filter(|inside| !inside.contains("*)"));
    line.trim_start().strip_prefix("//").or_else(enclosed).map_or(("", 0), |comment| (comment.trim(), line.len()))
}
