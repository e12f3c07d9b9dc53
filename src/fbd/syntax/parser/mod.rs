//! A recursive-descent parser. It always returns a tree, and goes on after an error at the next line.

mod expression;
mod foreign_syntax_hints;
mod item;
mod literal;
mod panel;
mod section;
mod test;

use super::ast::{Element, Expr, File, Ident};
use super::lexer::{Token, TokenKind, tokens};
use crate::limits;
use crate::source::{Code, Diagnostic, FileId, Span};
use crate::value::Name;

/// The newest `format` that this build reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 1;

pub fn parse_file(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    let mut parser = Parser::new(file, text);
    if parser.tokens.len() + parser.comments.len() > limits::TOKENS + 1 {
        let message = format!("this file has more than {} words and symbols, which is the limit", limits::TOKENS);
        return (File::default(), vec![Diagnostic::too_large(parser.peek().span, message)]);
    }
    let mut tree = parser.file();
    tree.comments = parser.comments.iter().map(|comment| comment.span).collect();
    tree.open_pins = parser.open_pins;
    (tree, parser.errors)
}

/// An expression that stands in no file, such as a breakpoint.
pub fn parse_expression(text: &str) -> Parsed<Expr> {
    Parser::new(FileId::NONE, text).whole(Parser::expression)
}

/// Expressions with commas between them.
pub fn parse_expression_list(text: &str) -> Parsed<Vec<Expr>> {
    Parser::new(FileId::NONE, text).whole(|parser| parser.separated(Parser::expression))
}

/// A panel that stands in no file.
pub fn parse_element(text: &str) -> Parsed<Element> {
    Parser::new(FileId::NONE, text).whole(Parser::element)
}

type Parsed<T> = Result<T, Box<Diagnostic>>;

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    comments: Vec<Token>,
    at: usize,
    depth: usize,
    /// Inside brackets a line break ends nothing.
    in_brackets: bool,
    errors: Vec<Diagnostic>,
    open_pins: Vec<Span>,
}

impl<'a> Parser<'a> {
    fn new(file: FileId, text: &'a str) -> Self {
        let mut tokens = tokens(file, text);
        let comments = tokens.extract_if(.., |token| token.kind == TokenKind::Comment).collect();
        Self { text, tokens, comments, at: 0, depth: 0, in_brackets: false, errors: Vec::new(), open_pins: Vec::new() }
    }

    fn whole<T>(mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.in_brackets = true;
        let parsed = parse(&mut self)?;
        if self.peek().kind == TokenKind::End { Ok(parsed) } else { Err(self.unexpected("nothing more")) }
    }

    fn peek(&self) -> Token {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    /// The token that was taken last.
    fn last(&self) -> Token {
        self.tokens[self.at.saturating_sub(1)]
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.at += usize::from(token.kind != TokenKind::End);
        token
    }

    fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    /// From the start of `first` to the end of the last token taken.
    fn since(&self, first: Span) -> Span {
        first.to(self.last().span)
    }

    /// Whether a token is this symbol or keyword.
    fn matches(&self, token: Token, text: &str) -> bool {
        matches!(token.kind, TokenKind::Word | TokenKind::Symbol) && self.text_of(token).eq_ignore_ascii_case(text)
    }

    fn is(&self, text: &str) -> bool {
        self.matches(self.peek(), text)
    }

    /// Whether a token belongs to the statement before it.
    fn continues(&self, token: Token) -> bool {
        self.in_brackets || !token.starts_line
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    /// Takes `text` only if it goes on with the present statement.
    fn eat_inline(&mut self, text: &str) -> bool {
        self.continues(self.peek()) && self.eat(text)
    }

    /// Takes a word as a keyword unless what follows shows that it is being declared as a name.
    fn eat_keyword(&mut self, word: &str) -> bool {
        !["=", ":", "[", ":="].iter().any(|symbol| self.matches(self.ahead(1), symbol)) && self.eat(word)
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn is_name(token: Token) -> bool {
        matches!(token.kind, TokenKind::Word | TokenKind::QuotedName)
    }

    fn name(&mut self, wanted: &str) -> Parsed<Ident> {
        if !Self::is_name(self.peek()) {
            return Err(self.unexpected(wanted));
        }
        let token = self.advance();
        Ok(Ident { name: Name::new(self.text_of(token).trim_matches('`')), span: token.span })
    }

    fn unexpected(&self, wanted: &str) -> Box<Diagnostic> {
        let token = self.peek();
        let found = self.text_of(token);
        let error = match token.kind {
            TokenKind::End => {
                Diagnostic::error(Code::Syntax, self.last().span, format!("expected {wanted}, but the text ends here"))
            }
            TokenKind::Invalid if found.starts_with(['"', '\'', '`']) => Diagnostic::error(
                Code::Syntax,
                token.span,
                format!("the {} that opens here is not closed on its line", &found[..1]),
            ),
            _ => {
                let shown = &found[..found.floor_char_boundary(40)];
                let shown = shown.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'");
                Diagnostic::error(Code::Syntax, token.span, format!("expected {wanted}, found `{shown}`"))
            }
        };
        Box::new(match self.foreign_syntax_hint() {
            Some(hint) => error.hint(hint),
            None => error,
        })
    }

    /// Counts one more level of the tree, so that no later pass can overflow the stack.
    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        // The block's own braces do not count.
        if self.depth <= limits::NESTING + 1 {
            return Ok(());
        }
        let error = Diagnostic::error(
            Code::TooLarge,
            self.peek().span,
            format!("this is nested more than {} deep", limits::NESTING),
        );
        Err(error.hint("give a part of it a name of its own").into())
    }

    fn nested<T>(&mut self, in_brackets: bool, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = (self.depth, std::mem::replace(&mut self.in_brackets, in_brackets));
        let parsed = self.descend().and_then(|()| parse(self));
        (self.depth, self.in_brackets) = outer;
        parsed
    }

    fn bracketed<T>(&mut self, close: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (open, inner) = (self.last(), self.nested(true, parse)?);
        if self.eat(close) { Ok(inner) } else { Err(self.unclosed(open, &format!("`{close}`"))) }
    }

    /// A bracket that is left open shows only on a later line, which is not the one to mend.
    fn unclosed(&self, open: Token, wanted: &str) -> Box<Diagnostic> {
        if !self.peek().starts_line || self.indent_of(self.peek()) > self.indent_of_line(open) {
            return self.unexpected(wanted);
        }
        Diagnostic::error(Code::Syntax, open.span, format!("this `{}` is not closed", self.text_of(open)))
            .hint(format!("expected {wanted} at the end of a line"))
            .into()
    }

    fn separated<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![parse(self)?];
        while self.eat(",") {
            items.push(parse(self)?);
        }
        Ok(items)
    }

    /// Items with commas between them, after an opening bracket and up to `close`.
    fn list<T>(&mut self, close: &str, mut parse: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let open = self.last();
        self.nested(true, |parser| {
            let mut items = Vec::new();
            while !parser.eat(close) {
                items.push(parse(parser)?);
                if !parser.is(close) && !parser.eat(",") {
                    return Err(parser.unclosed(open, &format!("`,` or `{close}`")));
                }
            }
            items.shrink_to_fit();
            Ok(items)
        })
    }

    /// `{ ... }`, with recovery from an error in any one entry.
    fn body(&mut self, mut entry: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let open = self.peek().span;
        self.expect("{")?;
        self.nested(false, |parser| {
            while !parser.eat("}") {
                if parser.peek().kind == TokenKind::End {
                    return Err(Diagnostic::error(Code::Syntax, open, "this `{` is never closed").into());
                }
                parser.recovering(&mut entry);
            }
            Ok(())
        })
    }

    fn end_of_statement(&mut self) -> Parsed<()> {
        let ended = self.peek().starts_line || self.is("}");
        if ended { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    fn recovering(&mut self, entry: impl FnOnce(&mut Self) -> Parsed<()>) {
        let (first, depth) = (self.at, self.depth);
        let Err(error) = entry(self) else { return };
        self.depth = depth;
        if self.errors.len() < limits::ERRORS {
            self.errors.push(*error);
            self.skip_entry(first);
        } else {
            self.at = self.tokens.len() - 1;
        }
    }

    /// Skips to the next line that is indented no deeper than the broken entry, or to the `}` around it.
    fn skip_entry(&mut self, first: usize) {
        let indent = self.indent_of(self.tokens[first]);
        let mut open_braces = 0_usize;
        self.at = first;
        loop {
            let passed = self.advance();
            open_braces += usize::from(self.matches(passed, "{"));
            open_braces = open_braces.saturating_sub(self.matches(passed, "}").into());
            let next = self.peek();
            let is_closer = self.is(")") || self.is("]");
            let is_new_entry = || next.starts_line && !is_closer && self.indent_of(next) <= indent;
            if next.kind == TokenKind::End || (open_braces == 0 && (self.is("}") || is_new_entry())) {
                return;
            }
        }
    }

    fn indent_of(&self, token: Token) -> usize {
        self.text[..token.span.start as usize].bytes().rev().take_while(|byte| !b"\r\n".contains(byte)).count()
    }

    fn indent_of_line(&self, token: Token) -> usize {
        let before = &self.text[..token.span.start as usize];
        let line = &before[before.len() - self.indent_of(token)..];
        line.len() - line.trim_start().len()
    }

    /// The `///` lines just above the next token.
    fn doc(&self) -> String {
        self.lines_above(|line| line.strip_prefix("///"))
    }

    /// The other comment lines there.
    fn comment(&self) -> String {
        self.lines_above(|line| line.strip_prefix("//").filter(|text| !text.starts_with('/')))
    }

    fn lines_above(&self, text_in: fn(&str) -> Option<&str>) -> String {
        let from = self.at.checked_sub(1).map_or(0, |before| self.tokens[before].span.end);
        let before = |offset: u32| self.comments.partition_point(|comment| comment.span.start < offset);
        let above = self.comments[before(from)..before(self.peek().span.start)].iter().filter(|each| each.starts_line);
        let lines: Vec<_> = above.filter_map(|each| text_in(self.text_of(*each))).map(str::trim).collect();
        lines.join("\n")
    }
}
