//! The usual mistakes in the frame of a POU. Each is named once, and reading goes on as if it had been mended.

use super::lexer::TokenKind;
use super::parser::Parser;
use crate::iec::problem::Problem;
use crate::iec::project::{Pou, PouKind};
use crate::iec::tree::Mention;
use crate::source::{Code, Span};
use crate::value::{Name, nearest};

pub const POUS: [(&str, PouKind); 3] =
    [("PROGRAM", PouKind::Program), ("FUNCTION_BLOCK", PouKind::FunctionBlock), ("FUNCTION", PouKind::Function)];
const POU_ENDS: &str = "END_PROGRAM END_FUNCTION END_FUNCTION_BLOCK END_ACTION";

impl Parser<'_> {
    fn report_at(&mut self, span: Span, message: String, hint: impl Into<String>) {
        self.report(Problem::new(Code::Syntax, message).at(span).hint(hint));
    }

    /// Takes the word that opens a POU, also if it is misspelt.
    pub(super) fn pou_keyword(&mut self) -> Option<(&'static str, PouKind)> {
        let is_named = |distance| self.ahead(distance).kind == TokenKind::Word && !self.ahead(distance).starts_line;
        let (start, typed) = (self.at, self.peek().text);
        let is_split = self.is("FUNCTION") && self.ahead(1).text.eq_ignore_ascii_case("BLOCK") && is_named(2);
        let (meant, words) = match POUS.into_iter().find(|(word, _)| self.is(word)) {
            _ if is_split => ("FUNCTION_BLOCK", 2),
            Some(exact) => return self.eat(exact.0).then_some(exact),
            None if self.is_name() && is_named(1) => (nearest(typed, POUS.map(|(word, _)| word))?, 1),
            None => return None,
        };
        self.at += words;
        let message = format!("`{}` does not start a POU", self.text_from(start));
        self.report_at(self.span_from(start), message, format!("write `{meant}`"));
        POUS.into_iter().find(|(word, _)| *word == meant)
    }

    /// What stands where a POU, a type or a configuration should start.
    pub(super) fn stray(&self) -> Problem {
        let problem = self.expected("PROGRAM, FUNCTION_BLOCK, FUNCTION, TYPE, VAR_GLOBAL or CONFIGURATION");
        match self.peek().kind {
            TokenKind::Word if self.is_any(POU_ENDS) => {
                problem.hint("no POU is open here; one cannot stand inside another")
            }
            TokenKind::Word if self.is_any("RESOURCE TASK") => {
                problem.hint("it belongs between `CONFIGURATION Plant` and `END_CONFIGURATION`")
            }
            TokenKind::Word => problem.hint("variables and statements belong between `PROGRAM Main` and `END_PROGRAM`"),
            _ => problem,
        }
    }

    /// `word` is the keyword before it.
    pub(super) fn pou_name(&mut self, word: &str) -> Name {
        let start = self.at;
        let name = self.name("a POU").map_err(|problem| problem.hint(format!("give it one, as in `{word} Main`")));
        let name = self.or_report(name).unwrap_or_else(|| Name::new(word));
        let next = self.peek().text.to_ascii_uppercase();
        let is_last_word = self.peek().kind == TokenKind::Word && self.ahead(1).starts_line;
        if is_last_word && !self.peek().starts_line && !next.starts_with("VAR") && !next.starts_with("END_") {
            let joined = format!("{name}_{}", self.next().text);
            self.report_at(
                self.span_from(start),
                "a name cannot have a space in it".into(),
                format!("write `{joined}`"),
            );
        } else if self.is("(") {
            let hint = "declare them below, as in `VAR_INPUT a : INT; END_VAR`";
            self.report_at(self.span_from(self.at), "a POU has no list of parameters behind its name".into(), hint);
            self.skip_to(&format!(") {POU_ENDS}"));
            self.eat(")");
        }
        name
    }

    pub(super) fn skip_begin(&mut self) {
        if self.is("BEGIN") && self.ahead(1).kind == TokenKind::Word {
            let hint = "take it out; the statements follow the last `END_VAR`";
            self.report_at(self.span_from(self.at), "`BEGIN` is no word of Structured Text".into(), hint);
            self.next();
        }
    }

    /// A list of variables among the statements that start here, which would be misread as several wrong statements.
    pub(super) fn late_declarations(&mut self) -> Option<Problem> {
        let start = self.at;
        while !self.is_at_body_end() && !self.is_any("VAR VAR_INPUT VAR_OUTPUT VAR_IN_OUT VAR_TEMP VAR_EXTERNAL") {
            self.next();
        }
        let late = Problem::new(Code::Syntax, "variables are declared after a statement").at(self.span_from(self.at));
        let found =
            (!self.is_at_body_end()).then(|| late.hint("all lists of variables come before the first statement"));
        self.at = start;
        found
    }

    /// Takes the word that ends a POU. `head` is where that starts, with `word`.
    pub(super) fn close_pou(&mut self, word: &str, name: &Name, head: Span) {
        let (closer, here) = (format!("END_{word}"), self.at);
        // CODESYS exports each POU as a file of its own, with no word at its end.
        if self.eat(&closer) || self.is_at_end() {
            return;
        }
        self.at -= 1;
        if self.eat("END") && !self.peek().starts_line {
            self.problems.pop();
            self.next();
            self.eat("BLOCK");
            let message = format!("`{}` does not end a POU", self.text_from(here - 1));
            return self.report_at(self.span_from(here - 1), message, format!("write `{closer}`"));
        }
        self.at = here;
        let (span, hint) = match self.is_any(POU_ENDS) {
            true => (self.span_from(here), format!("write that in place of `{}`", self.next().text)),
            false => (head, format!("put it before the next `{}`", self.peek().text)),
        };
        self.report_at(span, format!("`{name}` has no `{closer}`"), hint);
    }
}

/// A function that assigns a result, and has no type for one.
pub fn untyped_result(pou: &Pou) -> Option<Problem> {
    let has_none = pou.kind == PouKind::Function && !pou.variables.iter().any(|variable| variable.name == pou.name);
    let is_result = |it: &Mention| matches!(it, Mention::Write(path) if path.root == pou.name);
    (has_none && pou.mentions().iter().any(is_result)).then(|| {
        let problem = Problem::new(Code::BadDeclaration, "it assigns a result, but states no type for that");
        problem.at(pou.span).hint(format!("write it behind the name, as in `FUNCTION {} : INT`", pou.name))
    })
}
