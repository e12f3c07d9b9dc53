//! The grammar of Structured Text's statements. After an error it goes on with the next one.

use super::lexer::TokenKind;
use super::parser::Parser;
use crate::iec::problem::{Checked, Problem};
use crate::iec::tree::{Branch, CaseLabel, Count, Destination, Expression, Statement, StatementKind};
use crate::source::{Code, Span};
use crate::value::Number;

/// What ends a POU's body, rightly or because its own end is missing.
pub const BODY_ENDS: &str =
    "END_PROGRAM END_FUNCTION END_FUNCTION_BLOCK END_ACTION PROGRAM FUNCTION FUNCTION_BLOCK CONFIGURATION TYPE";
const BLOCK_ENDS: &str = "ELSIF ELSE UNTIL END_IF END_CASE END_FOR END_WHILE END_REPEAT";
const BLOCK_STARTS: &str = "IF CASE FOR WHILE REPEAT";

impl Parser<'_> {
    /// Up to the end of the POU or the action.
    pub(super) fn statements(&mut self) -> Vec<Statement> {
        let mut statements = self.block(false);
        while !self.is_at_body_end() {
            self.report(self.expected("a statement"));
            self.next();
            statements.extend(self.block(false));
        }
        statements
    }

    pub(super) fn is_at_body_end(&self) -> bool {
        self.is_at_end() || self.is_any(BODY_ENDS) || self.is_at_member()
    }

    /// Whether an action, a method or a property starts here. Their words can be names too.
    pub(super) fn is_at_member(&self) -> bool {
        self.is_any("ACTION METHOD PROPERTY") && self.ahead(1).kind == TokenKind::Word
    }

    fn block(&mut self, is_in_case: bool) -> Vec<Statement> {
        let mut statements = Vec::new();
        while !(self.is_at_body_end() || self.is_any(BLOCK_ENDS) || (is_in_case && self.is_at_case_label())) {
            if self.eat(";") {
                continue;
            }
            let start = self.at;
            match self.nested(Self::statement) {
                Ok(statement) => statements.push(statement),
                Err(problem) => {
                    self.report(problem);
                    self.at = self.at.max(start + 1);
                    self.skip_to(&format!("; {BLOCK_STARTS} {BLOCK_ENDS} {BODY_ENDS}"));
                }
            }
        }
        statements
    }

    fn statement(&mut self) -> Checked<Statement> {
        let start = self.at;
        if self.is_any(BLOCK_STARTS) {
            return match self.next().text.to_ascii_uppercase().as_str() {
                "IF" => Ok(self.choice(start)),
                "CASE" => Ok(self.case(start)),
                "REPEAT" => self.repeat(start),
                "FOR" => {
                    Ok(self.looped(start, "END_FOR", Self::count, |count, body| StatementKind::For(count.into(), body)))
                }
                _ => Ok(self.looped(start, "END_WHILE", Self::expression, StatementKind::While)),
            };
        }
        let kind = if self.eat("EXIT") {
            StatementKind::Leave(Destination::AfterLoop)
        } else if self.eat("RETURN") {
            StatementKind::Leave(Destination::End)
        } else if self.ahead(1).text == ";" && self.eat("CONTINUE") {
            StatementKind::Leave(Destination::NextPass)
        } else {
            self.assignment_or_call()?
        };
        let (is_ended, span) = (self.eat(";"), self.span_from(start));
        if !is_ended {
            if !self.peek().starts_line && !self.is_any(BLOCK_ENDS) {
                return Err(self.expected("`;` or an operator"));
            }
            self.report(Problem::new(Code::Syntax, "this statement has no `;` after it").at(span));
        }
        Ok(Statement { kind, span })
    }

    fn assignment_or_call(&mut self) -> Checked<StatementKind> {
        if !self.is_name() && self.peek().kind != TokenKind::Address {
            return Err(self.expected("a statement"));
        }
        let (start, path) = (self.at, self.path()?);
        if self.is("(") {
            return self.call(path).map(StatementKind::Call);
        }
        if self.is_any("REF S R") && self.ahead(1).text == "=" {
            let what = if self.is("REF") { "references" } else { "`S=` and `R=`; write an IF" };
            return Err(Problem::unsupported(what).at(self.span_from(start)));
        }
        if self.is("=") {
            return Err(self.expected("`:=`").hint("`=` compares, and `:=` assigns"));
        }
        if !self.eat(":=") {
            return Err(self
                .expected("`:=` or `(`")
                .suggest(path.root.as_str(), ["ELSIF", "END_IF", "END_CASE", "END_FOR"]));
        }
        Ok(StatementKind::Assign(path, self.expression()?))
    }

    /// What stands between a keyword and `last`. After an error the statements inside can still be read.
    fn head<T>(&mut self, last: &str, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let parsed = parse(self).and_then(|head| match self.expect(last) {
            Err(problem) if self.is(":=") => Err(problem.hint("`=` compares, and `:=` assigns")),
            other => other.map(|()| head),
        });
        if parsed.is_err() && !self.peek().starts_line {
            self.skip_to(&format!("{last} ; {BLOCK_ENDS} {BODY_ENDS}"));
            self.eat(last);
        }
        self.or_report(parsed)
    }

    /// No `;` has to follow, as CODESYS has it.
    fn close(&mut self, closer: &str, opened: Span) {
        if !self.eat(closer) {
            let message = format!("this {} has no `{closer}`", closer.trim_start_matches("END_"));
            self.report(Problem::new(Code::Syntax, message).at(opened));
        }
    }

    fn choice(&mut self, mut start: usize) -> Statement {
        let (mut branches, mut opened) = (Vec::new(), None);
        loop {
            let (test, span) = (self.head("THEN", Self::expression), self.span_from(start));
            let (span_of_first, body) = (*opened.get_or_insert(span), self.block(false));
            branches.extend(test.map(|test| Branch { test, span, body }));
            start = self.at;
            if !self.eat("ELSIF") {
                let otherwise = if self.eat("ELSE") { self.block(false) } else { Vec::new() };
                self.close("END_IF", span_of_first);
                return Statement { kind: StatementKind::If(branches, otherwise), span: span_of_first };
            }
        }
    }

    fn case(&mut self, start: usize) -> Statement {
        let (selector, span, mut branches) = (self.head("OF", Self::expression), self.span_from(start), Vec::new());
        while !self.is_at_body_end() && !self.is_any(BLOCK_ENDS) {
            let start = self.at;
            let (test, span) = (self.head(":", |parser| parser.list(Self::case_label)), self.span_from(start));
            self.at = self.at.max(start + 1);
            let body = self.block(true);
            branches.extend(test.map(|test| Branch { test, span, body }));
        }
        let mut otherwise = Vec::new();
        if self.eat("ELSE") {
            self.eat(":");
            otherwise = self.block(false);
        }
        self.close("END_CASE", span);
        Statement { kind: selector.map_or(nothing(), |it| StatementKind::Case(it, branches, otherwise)), span }
    }

    fn case_label(&mut self) -> Checked<CaseLabel> {
        Ok(CaseLabel { first: self.expression()?, last: self.eat("..").then(|| self.expression()).transpose()? })
    }

    fn is_at_case_label(&self) -> bool {
        let mut ahead = (0..).map(|count| self.ahead(count));
        let is_part = |text: &str| [".", "..", ",", "#", "-", "+"].contains(&text);
        let mut follows_operand = false;
        let past = ahead.find(|token| {
            let is_operand = matches!(token.kind, TokenKind::Word | TokenKind::Number | TokenKind::String);
            let is_second_operand = std::mem::replace(&mut follows_operand, is_operand) && is_operand;
            is_second_operand || !(is_operand || is_part(token.text))
        });
        past.is_some_and(|token| token.text == ":")
    }

    fn count(&mut self) -> Checked<Count> {
        if !self.is_name() {
            return Err(self.expected("the name of a counter"));
        }
        let counter = self.path()?;
        let first = self.expect(":=").and_then(|()| self.expression())?;
        let last = self.expect("TO").and_then(|()| self.expression())?;
        let step = if self.eat("BY") { self.expression()? } else { Expression::Number(Number::Integer(1)) };
        Ok(Count { counter, first, last, step })
    }

    fn looped<T>(
        &mut self,
        start: usize,
        closer: &str,
        head: fn(&mut Self) -> Checked<T>,
        kind: fn(T, Vec<Statement>) -> StatementKind,
    ) -> Statement {
        let (head, span, body) = (self.head("DO", head), self.span_from(start), self.block(false));
        self.close(closer, span);
        Statement { kind: head.map_or(nothing(), |head| kind(head, body)), span }
    }

    fn repeat(&mut self, start: usize) -> Checked<Statement> {
        let (opened, body, until) = (self.span_from(start), self.block(false), self.at);
        let test = self.expect("UNTIL").and_then(|()| self.expression())?;
        let span = self.span_from(until);
        self.eat(";");
        self.close("END_REPEAT", opened);
        Ok(Statement { kind: StatementKind::Repeat(body, test), span })
    }
}

/// In place of a statement whose error has been reported.
fn nothing() -> StatementKind {
    StatementKind::If(Vec::new(), Vec::new())
}
