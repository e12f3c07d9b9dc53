//! Text to tokens. There are no keyword tokens: what a word means depends on where it stands.

use logos::Logos;

use crate::iec::BodyLanguage;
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
    /// The braces after `st`, `ladder` or `sfc`, and the text in them. If they are never closed it runs to the end.
    Section,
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
    let (mut starts_line, mut widgets) = (true, Widgets::default());
    let mut lexer = TokenKind::lexer(text);
    while let Some(kind) = lexer.next() {
        if tokens.len() > limits::TOKENS {
            break;
        }
        let mut kind = kind.unwrap_or(TokenKind::Invalid);
        if lexer.slice() == "{" && opens_section(text, &tokens, widgets.are_open()) {
            let rest = lexer.remainder();
            lexer.bump(crate::iec::closing_brace(rest).map_or(rest.len(), |brace| brace + 1));
            kind = TokenKind::Section;
        }
        widgets.pass(if kind == TokenKind::Section { "" } else { lexer.slice() });
        if kind != TokenKind::Newline {
            tokens.push(Token { kind, span: Span::new(file, lexer.span()), starts_line });
        }
        starts_line = kind == TokenKind::Newline;
    }
    tokens.push(Token { kind: TokenKind::End, span: Span::new(file, text.len()..text.len()), starts_line: true });
    tokens
}

/// Whether the text so far ends inside a panel or a symbol, where a user's own symbol may be called `ladder`.
#[derive(Default)]
struct Widgets {
    is_announced: bool,
    depth: usize,
}

impl Widgets {
    fn pass(&mut self, token: &str) {
        match token {
            "{" if self.depth > 0 || self.is_announced => (self.depth, self.is_announced) = (self.depth + 1, false),
            "}" => self.depth = self.depth.saturating_sub(1),
            "=" | "\n" => self.is_announced = false,
            word => self.is_announced |= word.eq_ignore_ascii_case("panel") || word.eq_ignore_ascii_case("symbol"),
        }
    }

    fn are_open(&self) -> bool {
        self.depth > 0
    }
}

/// Whether the last tokens are a statement that starts with a language's word, or with `st NAME`. Anywhere else that
/// word is a name.
fn opens_section(text: &str, tokens: &[Token], is_among_widgets: bool) -> bool {
    let word = |token: &Token| &text[token.span.range()];
    let language = |tokens: &[Token]| match tokens {
        [.., before, last] if !last.starts_line && word(before) != "{" => None,
        _ => BodyLanguage::of_keyword(word(tokens.last()?)),
    };
    let is_name = |token: &Token| token.kind == TokenKind::Word && !token.starts_line;
    let is_list =
        tokens.split_last().is_some_and(|(last, rest)| is_name(last) && language(rest) == Some(BodyLanguage::Text));
    !is_among_widgets && (language(tokens).is_some() || is_list)
}
