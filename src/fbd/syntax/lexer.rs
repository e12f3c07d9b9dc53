//! Text to tokens. There are no keyword tokens: what a word means depends on where it stands.

use logos::Logos;

use crate::limits;
use crate::source::{FileId, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\u{a0}\u{feff}]+")]
pub enum TokenKind {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    #[regex(r"`[^`\n]+`")]
    QuotedName,
    #[regex(r"[0-9][0-9_]*")]
    #[regex(r"[0-9]+#[0-9a-zA-Z_]*")]
    Integer,
    #[regex(r"[0-9][0-9_]*\.[0-9][0-9_]*([eE][+-]?[0-9]+)?")]
    #[regex(r"[0-9][0-9_]*[eE][+-]?[0-9]+")]
    Real,
    #[regex(r"[tT]([iI][mM][eE])?#-?[0-9a-zA-Z_]*(\.[0-9][0-9a-zA-Z_]*)?", priority = 10)]
    #[regex(r"(?i:lt|ltime)#-?[0-9][0-9a-zA-Z_]*(\.[0-9][0-9a-zA-Z_]*)?")]
    #[regex(r"(?i:l?(d|date|dt|date_and_time|tod|time_of_day))#-?[0-9]+([-:.][0-9]+)*")]
    Time,
    /// `INT#` in `INT#5`, or `Phase#` in `Phase#Red`.
    #[regex(r"([\p{XID_Start}_]\p{XID_Continue}*|`[^`\n]+`)#")]
    TypePrefix,
    #[regex(r"#[0-9a-zA-Z]*")]
    Colour,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    #[regex(r"'([^'\\\n]|\\[^\n])*'")]
    String,
    #[regex(r"%[a-zA-Z][a-zA-Z0-9.*]*")]
    Address,
    #[regex(r"[()\[\]{},:=<>+*/.;&|!%?-]|<>|<=|>=|\.\.|\+-|:=|==|!=")]
    Symbol,
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    Comment,
    #[regex(r"[\r\n]")]
    Newline,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    pub starts_line: bool,
}

/// Every token but white space, then `End`. It stops one past the limit.
pub fn tokens(file: FileId, text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut starts_line = true;
    for (kind, range) in TokenKind::lexer(text).spanned() {
        if tokens.len() > limits::TOKENS {
            break;
        }
        let kind = kind.unwrap_or(TokenKind::Invalid);
        if kind != TokenKind::Newline {
            tokens.push(Token { kind, span: Span::new(file, range), starts_line });
        }
        starts_line = kind == TokenKind::Newline;
    }
    tokens.push(Token { kind: TokenKind::End, span: Span::new(file, text.len()..text.len()), starts_line: true });
    tokens
}
