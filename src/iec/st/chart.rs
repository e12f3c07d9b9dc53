//! The grammar of a Sequential Function Chart as text.

use super::TextLanguage;
use super::lexer::{TokenKind, tokens};
use super::parser::{Parser, is_among};
use super::statements::BODY_ENDS;
use crate::iec::problem::{Checked, Problem};
use crate::iec::tree::{ChartBody, Condition, Expression, TextBody};
use crate::model::network::{Association, ChartStep, Qualifier, Transition};
use crate::source::Code;
use crate::value::Name;

const PARTS: &str = "INITIAL_STEP STEP TRANSITION";

impl Parser<'_> {
    /// Its words can be names too.
    pub(super) fn is_at_chart(&self) -> bool {
        let is_ranked = self.is("TRANSITION") && self.ahead(2).text.eq_ignore_ascii_case("PRIORITY");
        is_ranked || (self.is_any(PARTS) && self.ahead(1).kind == TokenKind::Word)
    }

    /// Steps, transitions and actions in any order, up to the end of the POU.
    pub(super) fn chart(&mut self, body: &mut TextBody) {
        let mut own = ChartBody::default();
        while !self.is_at_end() && !self.is_any(BODY_ENDS) {
            let start = self.at;
            let read = if self.is_at_member() {
                self.member(body);
                Ok(())
            } else if self.is_any("INITIAL_STEP STEP") {
                self.step().map(|step| own.chart.steps.push(step))
            } else if self.is("TRANSITION") {
                self.transition().map(|(transition, condition)| own.add(transition, condition))
            } else if self.eat(";") {
                Ok(())
            } else {
                Err(self.expected("STEP, TRANSITION or ACTION").hint("in a chart, statements go into an ACTION"))
            };
            if let Err(problem) = read {
                self.report(problem);
                self.at = self.at.max(start + 1);
                self.skip_to(&format!("{PARTS} ACTION {BODY_ENDS}"));
            }
        }
        body.chart = Some(own);
    }

    fn step(&mut self) -> Checked<ChartStep> {
        let (start, is_initial) = (self.at, self.next().text.eq_ignore_ascii_case("INITIAL_STEP"));
        let (name, mut associations) = (self.name("the step")?, Vec::new());
        self.expect(":")?;
        let head = self.span_from(start);
        while !self.eat("END_STEP") {
            if self.is_at_chart() || self.is_at_body_end() {
                return Err(Problem::new(Code::Syntax, format!("the step `{name}` has no `END_STEP`")).at(head));
            } else if !self.eat(";") {
                associations.push(self.association()?);
            }
        }
        let (comment, span) = self.with_comments(start);
        Ok(ChartStep { name, is_initial, comment, associations, span })
    }

    /// `Fill(L, T#5s, indicator);`
    fn association(&mut self) -> Checked<Association> {
        let start = self.at;
        if !self.is_name() && self.peek().kind != TokenKind::Address {
            return Err(self.expected("the name of an action or of a BOOL variable"));
        }
        let action = self.path().map(|_| Name::new(&self.text_from(start)))?;
        let hint = "a step names actions, as in `Fill(N);`, and statements go into `ACTION Fill: ... END_ACTION`";
        self.expect("(").map_err(|problem| problem.hint(hint))?;
        let qualifier = match Qualifier::named(self.peek().text) {
            _ if self.is_any(", )") => Qualifier::N,
            Some(qualifier) => (self.next(), qualifier).1,
            None => return Err(self.expected("a qualifier: N, S, R, P, P1, P0, L, D, SD, DS or SL")),
        };
        let mut indicators = if self.eat(",") { self.list(Self::constant)? } else { Vec::new() };
        let time = (qualifier.is_timed() && !indicators.is_empty()).then(|| indicators.remove(0));
        self.expect(")")?;
        self.eat(";");
        Ok(Association { action, qualifier, time, indicators, span: self.span_from(start) })
    }

    fn transition(&mut self) -> Checked<(Transition, Condition)> {
        let start = self.at;
        self.next();
        let name = (!self.is_any("FROM (")).then(|| self.name("the transition")).transpose()?;
        let priority = self.eat("(").then(|| self.priority()).transpose()?;
        let from = self.expect("FROM").and_then(|()| self.steps())?;
        let to = self.expect("TO").and_then(|()| self.steps())?;
        let (terms, condition) = if self.eat(":=") {
            let (first, test) = (self.at, self.expression()?);
            let (terms, span) = (and_terms(&self.text_from(first)), self.span_from(first));
            self.eat(";");
            self.expect("END_TRANSITION")?;
            (terms, Condition::Expression(Vec::new(), test, span))
        } else {
            self.expect(":").map_err(|_| self.expected("`:=` and a condition"))?;
            let body = self.enclosed("END_TRANSITION", TextLanguage::InstructionList)?;
            let span = body.statements.last().map_or(self.span_from(start), |last| last.span);
            (
                vec![on_one_line(&body.written.text)],
                Condition::Expression(body.statements, Expression::Accumulator, span),
            )
        };
        Ok((Transition { name, from, to, jumps: Vec::new(), priority, terms, span: self.span_from(start) }, condition))
    }

    fn priority(&mut self) -> Checked<u32> {
        self.expect("PRIORITY").and_then(|()| self.expect(":="))?;
        let priority = self.peek().text.parse().map_err(|_| self.expected("a whole number"))?;
        self.next();
        self.expect(")").map(|()| priority)
    }

    fn steps(&mut self) -> Checked<Vec<Name>> {
        if self.eat("(") {
            self.list(|parser| parser.name("a step")).and_then(|steps| self.expect(")").map(|()| steps))
        } else {
            self.name("a step").map(|step| vec![step])
        }
    }
}

/// The parts of a condition between its outermost ANDs. One that ends in an OR is all one part.
pub fn and_terms(condition: &str) -> Vec<String> {
    let (mut terms, mut start, mut depth, mut follows_operand) = (Vec::new(), 0, 0_usize, false);
    for token in tokens(condition) {
        match token.text {
            "(" | "[" => depth += 1,
            ")" | "]" => depth = depth.saturating_sub(1),
            _ if depth > 0 || !follows_operand => {}
            word if is_among(word, "OR XOR OR_ELSE AND_THEN") => return vec![on_one_line(condition)],
            word if is_among(word, "AND &") => {
                terms.push(on_one_line(&condition[std::mem::replace(&mut start, token.range.end)..token.range.start]));
            }
            _ => {}
        }
        follows_operand = match token.kind {
            TokenKind::Symbol => [")", "]"].contains(&token.text),
            _ => !is_among(token.text, "AND OR XOR NOT MOD"),
        };
    }
    terms.push(on_one_line(&condition[start..]));
    terms
}

/// Without its comments.
fn on_one_line(text: &str) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for token in tokens(text).filter(|token| token.kind != TokenKind::End) {
        line.extend([if !line.is_empty() && token.range.start > end { " " } else { "" }, token.text]);
        end = token.range.end;
    }
    line
}
