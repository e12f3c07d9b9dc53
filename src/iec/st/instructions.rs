//! The grammar of IL. Each instruction becomes a statement that reads or loads the accumulator.

use super::lexer::TokenKind;
use super::parser::{Parser, is_among};
use crate::iec::problem::Checked;
use crate::iec::tree::{Argument, Branch, Call, Destination, Expression, Path, Statement, StatementKind};

const OPERATORS: [&str; 14] =
    ["AND", "OR", "XOR", "ADD", "SUB", "MUL", "DIV", "MOD", "GT", "GE", "EQ", "NE", "LE", "LT"];
/// Each gives the accumulator to that input of an instance, and calls it.
const INPUTS: &str = "S1 R1 CLK CU CD PV IN PT";

impl Parser<'_> {
    /// Whether a body that starts here is IL.
    pub(super) fn is_at_instructions(&self) -> bool {
        let second = self.ahead(1);
        let is_operand = second.starts_line || second.kind != TokenKind::Symbol || ["-", "+"].contains(&second.text);
        self.is_at_label() || (self.is_any("LD LDN CAL JMP RET") && is_operand && second.text != ":=")
    }

    fn is_at_label(&self) -> bool {
        self.is_name() && self.ahead(1).text == ":"
    }

    pub(super) fn instructions(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        while !self.is_at_body_end() {
            let start = self.at;
            match self.instruction() {
                Ok(kind) => statements.push(Statement { kind, span: self.span_from(start) }),
                Err(problem) => {
                    self.report(problem);
                    self.at = self.at.max(start + 1);
                    while !self.peek().starts_line {
                        self.next();
                    }
                }
            }
        }
        statements
    }

    fn instruction(&mut self) -> Checked<StatementKind> {
        if self.is_at_label() {
            let label = self.name("a label")?;
            self.next();
            return Ok(StatementKind::Label(label));
        }
        let (start, word) = (self.at, self.peek().text.to_ascii_uppercase());
        let kind = match word.as_str() {
            "ST" | "STN" => {
                StatementKind::Assign(self.path_after_word()?, negated_if(word == "STN", Expression::Accumulator))
            }
            "S" | "R" => StatementKind::Latch(self.call_with(&word)?, word == "S"),
            _ if is_among(&word, INPUTS) => StatementKind::Call(self.call_with(&word)?),
            _ if is_among(&word, "JMP JMPC JMPCN RET RETC RETCN CAL CALC CALCN") => {
                let (kind, span) = (self.transfer(&word[..3])?, self.span_from(start));
                match &word[3..] {
                    "" => kind,
                    modifier => {
                        let test = negated_if(modifier == "CN", Expression::Accumulator);
                        StatementKind::If(vec![Branch { test, span, body: vec![Statement { kind, span }] }], Vec::new())
                    }
                }
            }
            _ => StatementKind::Load(self.computation(Expression::Accumulator)?),
        };
        self.line_end().map(|()| kind)
    }

    fn line_end(&self) -> Checked<()> {
        if self.peek().starts_line { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    fn path_after_word(&mut self) -> Checked<Path> {
        self.next();
        if self.peek().starts_line || !(self.is_name() || self.peek().kind == TokenKind::Address) {
            return Err(self.expected("a variable on the same line"));
        }
        self.path()
    }

    fn call_with(&mut self, input: &str) -> Checked<Call> {
        Ok(Call { callee: self.path_after_word()?, arguments: vec![Argument::input(input, Expression::Accumulator)] })
    }

    fn transfer(&mut self, word: &str) -> Checked<StatementKind> {
        if word == "CAL" {
            let callee = self.path_after_word()?;
            let call = if self.is("(") { self.call(callee)? } else { Call { callee, arguments: Vec::new() } };
            return Ok(StatementKind::Call(call));
        }
        self.next();
        Ok(StatementKind::Leave(if word == "RET" {
            Destination::End
        } else {
            Destination::Label(self.name("a label")?)
        }))
    }

    /// What an instruction that writes nothing makes of `current`.
    fn computation(&mut self, current: Expression) -> Checked<Expression> {
        let word = self.peek().text.to_ascii_uppercase();
        let has_ampersand = self.eat("&");
        let (stem, is_negated) = match word.as_str() {
            _ if has_ampersand => {
                ("AND", self.ahead(1).kind != TokenKind::Symbol && !self.ahead(1).starts_line && self.eat("N"))
            }
            "LDN" | "ANDN" | "ORN" | "XORN" => (&word[..word.len() - 1], true),
            other => (other, false),
        };
        let operator = OPERATORS.iter().find(|operator| **operator == stem);
        if operator.is_none() && !is_among(stem, "LD NOT") {
            return self.function(current);
        }
        self.at += usize::from(!has_ampersand);
        let operand = match stem {
            "NOT" => return Ok(negated_if(true, current)),
            _ if operator.is_some() && self.eat("(") => self.nested(Self::bracket)?,
            _ if self.peek().starts_line => return Err(self.expected("an operand on the same line")),
            _ => self.operand()?,
        };
        let mut operands = vec![negated_if(is_negated, operand)];
        while operator.is_some() && self.eat(",") {
            operands.push(self.operand()?);
        }
        Ok(match operator {
            Some(operator) => Expression::Operation(operator, [current].into_iter().chain(operands).collect()),
            None => operands.remove(0),
        })
    }

    /// After `AND(` and the like, up to the closing bracket.
    fn bracket(&mut self) -> Checked<Expression> {
        let mut inner = if self.peek().starts_line { Expression::Accumulator } else { self.operand()? };
        while !self.eat(")") {
            self.line_end()?;
            self.descend()?;
            if self.is_at_body_end() || self.is_any("ST STN S R JMP JMPC JMPCN RET RETC RETCN CAL CALC CALCN") {
                return Err(self.expected("`)`"));
            }
            inner = self.computation(inner)?;
        }
        Ok(inner)
    }

    /// A function takes `current` first, unless its arguments stand in brackets.
    fn function(&mut self, current: Expression) -> Checked<Expression> {
        if !self.is_name() {
            return Err(self.expected("an instruction"));
        }
        let callee = self.path()?;
        if self.is("(") {
            return self.call(callee).map(Expression::Call);
        }
        let others = if self.peek().starts_line { Vec::new() } else { self.list(Self::operand)? };
        let arguments = [current].into_iter().chain(others).map(|value| Argument::input("", value)).collect();
        Ok(Expression::Call(Call { callee, arguments }))
    }
}

fn negated_if(is_negated: bool, value: Expression) -> Expression {
    if is_negated { Expression::Operation("NOT", vec![value]) } else { value }
}
