//! A place in a text, and the errors so far. The grammar is in the other files here.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::TextLanguage;
use super::lexer::{Token, TokenKind, tokens};
use crate::iec::comments;
use crate::iec::dialect::Rules;
use crate::iec::problem::{Checked, Problem};
use crate::iec::tree::TextBody;
use crate::iec::written_text::WrittenText;
use crate::limits;
use crate::source::{Code, FileId, Span};
use crate::value::Name;

/// These cannot be names. Any word that starts with `END_` and is one of these after that cannot either.
const KEYWORDS: &str = "IF THEN ELSIF ELSE CASE OF FOR TO BY DO WHILE REPEAT UNTIL AND OR XOR MOD VAR VAR_INPUT VAR_OUTPUT \
    VAR_IN_OUT VAR_TEMP VAR_EXTERNAL VAR_GLOBAL PROGRAM FUNCTION FUNCTION_BLOCK TYPE STRUCT CONFIGURATION RESOURCE";

/// Where a text stands in its file.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    WholeFile(FileId),
    Part(FileId, &'a WrittenText),
    /// An expression on a box or in a declaration, which is what messages point at.
    Element,
}

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    pub at: usize,
    origin: Origin<'a>,
    depth: usize,
    pub rules: &'a Rules,
    /// The errors that it has gone on after.
    pub problems: Vec<Problem>,
    /// Whether the present POU has a variable called `rung`.
    pub declares_rung: bool,
    /// The statements of its EXECUTE boxes so far, by the span of each box.
    pub executed: FxHashMap<Span, TextBody>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, origin: Origin<'a>, rules: &'a Rules) -> Checked<Self> {
        let tokens: Vec<_> = tokens(text).take(limits::TOKENS + 1).collect();
        if tokens.len() > limits::TOKENS {
            return Err(Problem::too_large(format!("it has more than {} words, numbers and symbols", limits::TOKENS)));
        }
        let (problems, declares_rung, executed) = Default::default();
        Ok(Self { text, tokens, at: 0, origin, depth: 0, rules, problems, declares_rung, executed })
    }

    pub fn peek(&self) -> &Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> &Token<'a> {
        &self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn next(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.at += usize::from(token.kind != TokenKind::End);
        token
    }

    pub fn is_at_end(&self) -> bool {
        self.peek().kind == TokenKind::End
    }

    pub fn is(&self, text: &str) -> bool {
        self.peek().text.eq_ignore_ascii_case(text)
    }

    /// `words` has spaces between them.
    pub fn is_any(&self, words: &str) -> bool {
        is_among(self.peek().text, words)
    }

    /// An expression on a box is among no statements, so there a variable may be called `by`.
    pub fn is_name(&self) -> bool {
        self.peek().kind == TokenKind::Word && (matches!(self.origin, Origin::Element) || !is_keyword(self.peek().text))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is(text);
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Checked<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// `what` it names, as in "a variable".
    pub fn name(&mut self, what: &str) -> Checked<Name> {
        if self.is_name() {
            Ok(Name::new(self.next().text))
        } else {
            Err(self.expected(&format!("the name of {what}")))
        }
    }

    pub fn expected(&self, what: &str) -> Problem {
        let Token { kind, text, .. } = self.peek();
        let message = match kind {
            TokenKind::End => format!("expected {what}, but the text ends here"),
            TokenKind::OpenComment => "this comment has no `*)` to end it".to_owned(),
            TokenKind::Unknown if text.starts_with('\'') => "this string has no `'` to end it".to_owned(),
            _ => format!("expected {what}, found `{}`", text.chars().take(40).collect::<String>()),
        };
        Problem::new(Code::Syntax, message).at(self.span_of(self.at, self.at))
    }

    /// From the token at `first` to the last that has been taken.
    pub fn span_from(&self, first: usize) -> Span {
        self.span_of(first, self.at.saturating_sub(1).max(first))
    }

    fn span_of(&self, first: usize, last: usize) -> Span {
        self.span_of_bytes(self.tokens[first].range.start, self.tokens[last].range.end)
    }

    fn span_of_bytes(&self, start: usize, end: usize) -> Span {
        match self.origin {
            Origin::WholeFile(file) => Span::new(file, start..end),
            Origin::Part(file, written) => written.span_of(file, start..end),
            Origin::Element => Span::NOWHERE,
        }
    }

    /// All that stands from the token at `first` to the last that has been taken.
    pub fn written_from(&self, first: usize) -> WrittenText {
        let last = self.at.saturating_sub(1).max(first);
        self.written_in(self.tokens[first].range.start..self.tokens[last].range.end)
    }

    /// All that stands between the token before `first` and the next one to be taken.
    pub fn written_around(&self, first: usize) -> WrittenText {
        let start = first.checked_sub(1).map_or(0, |before| self.tokens[before].range.end);
        self.written_in(start..self.peek().range.start.max(start))
    }

    fn written_in(&self, range: std::ops::Range<usize>) -> WrittenText {
        let span = self.span_of_bytes(range.start, range.end);
        let offsets = match self.origin {
            Origin::Part(_, written) => written.offsets[range.start..=range.end].to_vec(),
            _ => (span.start..=span.end).collect(),
        };
        WrittenText { text: self.text[range].to_owned(), file: Some(span.file), offsets }
    }

    /// Statements up to `closer`, which is no keyword elsewhere. It takes that too.
    pub fn enclosed(&mut self, closer: &str, language: TextLanguage) -> Checked<TextBody> {
        let first = self.at;
        self.skip_to(closer);
        if self.is_at_end() {
            self.at = first;
            return Err(Problem::new(Code::Syntax, format!("no `{closer}` follows this")).at(self.span_from(first - 1)));
        }
        let mut body = super::body(self.written_around(first), language, self.rules)?;
        self.next();
        std::mem::take(&mut body.problems).into_iter().for_each(|problem| self.report(problem));
        Ok(body)
    }

    /// The comments on the lines above the token at `first` and among those since, and the span of it all.
    pub fn with_comments(&self, first: usize) -> (String, Span) {
        let gap = |at: usize| {
            at.checked_sub(1).map_or(0, |before| self.tokens[before].range.end)..self.tokens[at].range.start
        };
        let (above, mut comment) = (gap(first), String::new());
        // One on the line of the token before is about that.
        let own_line = if first == 0 { Some(0) } else { self.text[above.clone()].find('\n') };
        let is_apart = |line: &usize| {
            !self.text[above.start..][..*line].contains("(*") || self.text[above.start..][..*line].contains("*)")
        };
        let start =
            above.end - own_line.filter(is_apart).map_or(0, |line| self.text[above.clone()][line..].trim_start().len());
        let mut is_in_statements = false;
        let inner = (first + 1..self.at).filter(|at| {
            let before = self.tokens[at - 1].text;
            is_in_statements = (is_in_statements || is_among(before, "DO")) && !is_among(before, "END_DO");
            !is_in_statements
        });
        for line in std::iter::once(start..above.end).chain(inner.map(gap)).flat_map(|gap| self.text[gap].lines()) {
            comments::append(&mut comment, comments::without_marks(line));
        }
        (comment, self.span_of_bytes(start, self.tokens[self.at.saturating_sub(1).max(first)].range.end))
    }

    /// The comment at the end of the line, if the last token that has been taken ends that.
    pub fn trailing_comment(&self) -> &'a str {
        self.at
            .checked_sub(1)
            .map_or("", |last| super::lexer::trailing_comment(&self.text[self.tokens[last].range.end..]).0)
    }

    /// The tokens since the one at `first`, without comments.
    pub fn text_from(&self, first: usize) -> String {
        let mut text = String::new();
        for at in first..self.at {
            let is_apart = at > first && self.tokens[at - 1].range.end < self.tokens[at].range.start;
            text.extend([if is_apart { " " } else { "" }, self.tokens[at].text]);
        }
        text
    }

    /// Counts one more level until the end of the innermost [`Self::nested`].
    pub fn descend(&mut self) -> Checked<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("this is nested or chained more than {} deep", limits::NESTING);
            return Err(Problem::too_large(message).at(self.span_of(self.at, self.at)));
        }
        Ok(())
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.depth;
        let parsed = self.descend().and_then(|()| parse(self));
        self.depth = outer;
        parsed
    }

    /// One or more, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn report(&mut self, problem: Problem) {
        if self.problems.len() < limits::ERRORS {
            self.problems.push(problem);
        }
    }

    /// Reports an error, and gives what was read if there was none.
    pub fn or_report<T>(&mut self, checked: Checked<T>) -> Option<T> {
        checked.map_err(|problem| self.report(problem)).ok()
    }

    /// Goes on to the next of `words`, or to the end.
    pub fn skip_to(&mut self, words: &str) {
        while !self.is_at_end() && !self.is_any(words) {
            self.at += 1;
        }
    }
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|each| each.eq_ignore_ascii_case(word))
}

pub fn is_keyword(word: &str) -> bool {
    let closed = word.split_at_checked("END_".len()).filter(|(start, _)| start.eq_ignore_ascii_case("END_"));
    let is_closer = closed.is_some_and(|(_, rest)| {
        is_among(
            rest,
            "IF CASE FOR WHILE REPEAT VAR ACTION PROGRAM FUNCTION FUNCTION_BLOCK TYPE STRUCT CONFIGURATION RESOURCE",
        )
    });
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| KEYWORDS.split_ascii_whitespace().collect());
    is_closer || WORDS.iter().any(|each| each.eq_ignore_ascii_case(word))
}
