//! Diagram tests.

use super::{Parsed, Parser};
use crate::fbd::syntax::ast::{Expr, ExprKind, Length, StartValue, Test, TestStep, TestStepKind};
use crate::fbd::syntax::lexer::TokenKind;
use crate::model::script::ClaimKind;
use crate::model::{ActionKind, When};
use crate::source::{Code, Diagnostic};

const STEPS: [&str; 11] = ["press", "set", "send", "force", "release", "mark", "wait", "expect", "for", "if", "at"];

impl Parser<'_> {
    pub(super) fn eat_claim(&mut self) -> bool {
        self.ahead(1).kind == TokenKind::String && self.eat("claim")
    }

    /// What follows the keyword `test` or `claim`.
    pub(super) fn test(&mut self) -> Parsed<Test> {
        let (keyword, is_claim) = (self.last().span, self.matches(self.last(), "claim"));
        let name = self.string("the test's name, in quotes")?;
        let seed = (!is_claim && self.eat_inline("seed")).then(|| self.expression()).transpose()?;
        let period = self.eat_inline("period").then(|| self.expression()).transpose()?;
        let is_gate = self.eat_inline("gate");
        let points = if self.eat_inline("points") { self.points()? } else { 1 };
        let is_gate = is_gate || self.eat_inline("gate");
        let (mut retained, mut steps) = (Vec::new(), Vec::new());
        self.body(|parser| {
            let first = parser.peek().span;
            if !is_claim && steps.is_empty() && parser.is("retained") {
                retained.push(parser.start_value()?);
            } else {
                let kind = if is_claim { parser.claim_line()? } else { parser.test_step()? };
                steps.push(TestStep { kind, span: parser.since(first) });
            }
            Ok(())
        })?;
        Ok(Test { name, is_claim, points, is_gate, seed, period, retained, steps, span: self.since(keyword) })
    }

    fn points(&mut self) -> Parsed<u32> {
        let span = self.peek().span;
        Ok(self
            .small_integer()?
            .try_into()
            .map_err(|_| Diagnostic::error(Code::OutOfRange, span, "points cannot be negative"))?)
    }

    fn claim_line(&mut self) -> Parsed<TestStepKind> {
        let kind = ClaimKind::ALL.into_iter().find(|kind| self.eat(kind.keyword()));
        if kind.is_none() && !self.eat("assume") {
            return Err(self.unexpected("`always`, `never`, `reach` or `assume`"));
        }
        Ok(TestStepKind::Claim(kind, self.expression()?))
    }

    fn start_value(&mut self) -> Parsed<StartValue> {
        let first = self.advance().span;
        let path = self.string("the path of a retained value, in quotes")?;
        self.expect("=")?;
        Ok(StartValue { path, value: self.expression()?, is_bad: self.eat_inline("bad"), span: self.since(first) })
    }

    fn test_steps(&mut self) -> Parsed<Vec<TestStep>> {
        let mut steps = Vec::new();
        self.body(|parser| {
            let first = parser.peek().span;
            let kind = parser.test_step()?;
            steps.push(TestStep { kind, span: parser.since(first) });
            Ok(())
        })?;
        Ok(steps)
    }

    fn test_step(&mut self) -> Parsed<TestStepKind> {
        let word = self.text_of(self.peek()).to_ascii_lowercase();
        if !STEPS.contains(&word.as_str()) {
            return Err(self.unexpected("a step of a test").suggest(&word, STEPS).into());
        }
        self.advance();
        Ok(match word.as_str() {
            "wait" => TestStepKind::Wait(self.length()?),
            "press" => TestStepKind::Press(self.target()?, self.eat_inline("for").then(|| self.length()).transpose()?),
            "expect" => self.expectation()?,
            "for" => TestStepKind::For { repeats: self.separated(Self::repeat)?, steps: self.test_steps()? },
            "if" => TestStepKind::If { condition: self.expression()?, steps: self.test_steps()? },
            "at" => {
                self.expect("scan")?;
                TestStepKind::AtScan { scan: self.expression()?, steps: self.test_steps()? }
            }
            verb => self.action(verb)?,
        })
    }

    fn target(&mut self) -> Parsed<Expr> {
        self.path().map(|path| Expr { span: path.span, kind: ExprKind::Read(Box::new(path)) })
    }

    fn action(&mut self, word: &str) -> Parsed<TestStepKind> {
        let target = self.target()?;
        let verb = match word {
            "set" => ActionKind::Set,
            "send" => ActionKind::Send,
            "force" => ActionKind::Force,
            "release" => ActionKind::Release,
            _ if self.eat("bad") => ActionKind::MarkBad,
            _ if self.eat("good") => ActionKind::MarkGood,
            _ => return Err(self.unexpected("`bad` or `good`")),
        };
        let has_value =
            matches!(verb, ActionKind::Set | ActionKind::Force) || (verb == ActionKind::Send && self.is("="));
        let value = has_value.then(|| self.expect("=").and_then(|()| self.expression())).transpose()?;
        Ok(TestStepKind::Act { verb, target, value })
    }

    fn expectation(&mut self) -> Parsed<TestStepKind> {
        let is_always = self.is_prefix() && self.eat("always");
        let is_never = !is_always && self.is_prefix() && self.eat("never");
        let condition = self.expression()?;
        let tolerance = self.eat_inline("+-").then(|| self.expression()).transpose()?;
        let has_length = self.eat_inline(if is_always || is_never { "for" } else { "within" });
        let length = has_length.then(|| self.length()).transpose()?;
        let when = match (is_always, is_never) {
            (true, _) => When::Always(length),
            (_, true) => When::Never(length),
            _ => length.map_or(When::Now, When::Within),
        };
        Ok(TestStepKind::Expect { condition, tolerance, when })
    }

    fn length(&mut self) -> Parsed<Length> {
        let amount = self.expression()?;
        Ok(if self.eat_inline("scans") || self.eat_inline("scan") {
            Length::Scans(amount)
        } else {
            Length::Time(amount)
        })
    }
}
