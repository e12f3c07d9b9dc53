//! Expressions.

use super::{Parsed, Parser};
use crate::fbd::syntax::ast::{Argument, Call, Expr, ExprKind, Ident, Read, Step};
use crate::fbd::syntax::lexer::{Token, TokenKind};
use crate::source::{Code, Diagnostic, FileId, Span};
use crate::value::{Name, Number};

/// Each operator, the block that it stands for, and how tightly it binds.
const OPERATORS: [(&str, &str, u8); 14] = [
    ("or", "OR", 1),
    ("xor", "XOR", 2),
    ("and", "AND", 3),
    ("=", "EQ", 4),
    ("<>", "NE", 4),
    ("<", "LT", ORDERING),
    ("<=", "LE", ORDERING),
    (">", "GT", ORDERING),
    (">=", "GE", ORDERING),
    ("+", "ADD", 6),
    ("-", "SUB", 6),
    ("*", "MUL", 7),
    ("/", "DIV", 7),
    ("mod", "MOD", 7),
];

/// How tightly `<` and its kin bind.
const ORDERING: u8 = 5;

/// Words that follow an expression, and so show that a `prev` or `not` before them is a signal's name.
const FOLLOWERS: [&str; 10] = ["or", "xor", "and", "mod", "else", "with", "every", "within", "for", "at"];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let (depth, mut whole) = (self.depth, self.binary(0)?);
        while self.eat_inline("with") {
            self.descend()?;
            let steps = self.steps()?;
            if steps.is_empty() {
                return Err(self.unexpected("`[index]` or `.field`"));
            }
            self.expect("=")?;
            let part = Box::new(self.binary(0)?);
            let span = self.since(whole.span);
            whole = Expr { kind: ExprKind::With { whole: Box::new(whole), steps, part }, span };
        }
        self.depth = depth;
        Ok(whole)
    }

    fn binary(&mut self, above: u8) -> Parsed<Expr> {
        let depth = self.depth;
        let (mut left, mut has_ordering) = (self.unary()?, false);
        while let Some((_, block, strength)) =
            OPERATORS.iter().find(|(symbol, _, strength)| *strength > above && self.is(symbol))
            && self.continues(self.peek())
        {
            self.descend()?;
            let operator = self.advance().span;
            if *strength == ORDERING && std::mem::replace(&mut has_ordering, true) {
                let error = Diagnostic::error(Code::Syntax, operator, "a comparison takes two values");
                return Err(error.hint("write `10 < x < 20` as `10 < x and x < 20`").into());
            }
            let right = self.binary(*strength)?;
            let span = left.span.to(right.span);
            left = operation(block, operator, vec![left, right], span);
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let is_not = self.is("not") && self.is_prefix() && !self.is_call();
        if !is_not && !self.is("-") {
            return self.primary();
        }
        self.advance();
        let operand = self.nested(self.in_brackets, Self::unary)?;
        let span = self.since(first.span);
        Ok(match operand.kind {
            ExprKind::Number(Number::Integer(n)) if !is_not => {
                Expr { kind: ExprKind::Number(Number::Integer(-n)), span }
            }
            ExprKind::Number(Number::Real(x)) if !is_not => Expr { kind: ExprKind::Number(Number::Real(-x)), span },
            _ => operation(if is_not { "NOT" } else { "NEG" }, first.span, vec![operand], span),
        })
    }

    /// Whether the next word is followed by an operand, and so is an operator and not a name.
    pub(super) fn is_prefix(&self) -> bool {
        let next = self.ahead(1);
        let starts_operand = match next.kind {
            TokenKind::Symbol => self.matches(next, "(") || self.matches(next, "?"),
            TokenKind::Word if FOLLOWERS.iter().any(|word| self.matches(next, word)) => {
                let after = self.ahead(2);
                let opens_call = self.matches(after, "(") && touches(next, after);
                opens_call || !self.continues(after) || (after.kind == TokenKind::Symbol && !self.matches(after, "("))
            }
            kind => kind != TokenKind::End,
        };
        starts_operand && self.continues(next)
    }

    /// `NOT(a)` is a block, and `not (a or b)` an inverted wire.
    fn is_call(&self) -> bool {
        self.matches(self.ahead(1), "(") && touches(self.peek(), self.ahead(1))
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let kind = if let Some(literal) = self.literal()? {
            literal
        } else if first.span.file != FileId::NONE && self.eat("?") {
            self.open_pins.push(first.span);
            ExprKind::Open
        } else if self.eat("(") {
            self.bracketed(")", Self::expression)?.kind
        } else if self.eat("[") {
            ExprKind::Array(self.list("]", Self::expression)?)
        } else if self.eat("{") {
            ExprKind::Struct(self.list("}", Self::argument)?)
        } else if first.kind == TokenKind::Address {
            ExprKind::Read(Box::new(self.path()?))
        } else if !Self::is_name(first) {
            return Err(self.unexpected("a wire or a value"));
        } else if !self.is("prev") && self.matches(self.ahead(1), "(") && self.continues(self.ahead(1)) {
            let callee = self.name("a block")?;
            let open = self.advance().span;
            let arguments = self.list(")", Self::argument)?;
            ExprKind::Call(Box::new(Call { callee, arguments, is_operator: false, list: self.since(open) }))
        } else {
            ExprKind::Read(Box::new(self.read()?))
        };
        Ok(Expr { kind, span: self.since(first.span) })
    }

    fn read(&mut self) -> Parsed<Read> {
        let is_prev = self.is("prev") && self.is_prefix() && self.eat("prev");
        let mut read =
            if is_prev && self.eat("(") { self.bracketed(")", Self::path_and_initial)? } else { self.path()? };
        read.is_prev = is_prev;
        if self.eat_inline("else") {
            read.fallback = Some(self.nested(self.in_brackets, Self::unary)?);
        }
        Ok(read)
    }

    fn path_and_initial(&mut self) -> Parsed<Read> {
        let mut read = self.path()?;
        if self.eat(",") {
            self.expect("initial")?;
            self.expect(":")?;
            read.initial = Some(self.expression()?);
        }
        Ok(read)
    }

    pub(super) fn path(&mut self) -> Parsed<Read> {
        let root = match self.peek() {
            token if token.kind == TokenKind::Address => {
                Ident { name: Name::new(self.text_of(token)), span: self.advance().span }
            }
            _ => self.name("a signal")?,
        };
        let steps = self.steps()?;
        Ok(Read { span: self.since(root.span), root, steps, is_prev: false, initial: None, fallback: None })
    }

    fn steps(&mut self) -> Parsed<Vec<Step>> {
        let depth = self.depth;
        let mut steps = Vec::new();
        loop {
            if self.eat_inline(".") {
                steps.push(Step::Field(self.name("the name of a pin or a field")?));
            } else if self.eat_inline("[") {
                steps.extend(self.bracketed("]", |parser| parser.separated(Self::index))?);
            } else {
                self.depth = depth;
                return Ok(steps);
            }
            self.descend()?;
        }
    }

    fn index(&mut self) -> Parsed<Step> {
        if self.is("*") {
            return Ok(Step::All(self.advance().span));
        }
        let is_negated = self.matches(self.ahead(1), "-")
            && touches(self.ahead(1), self.ahead(2))
            && !touches(self.peek(), self.ahead(1));
        let wraps = (self.is_prefix() || is_negated) && self.eat("wrap");
        Ok(Step::Index { index: self.expression()?, wraps })
    }

    pub(super) fn argument(&mut self) -> Parsed<Argument> {
        let is_named = Self::is_name(self.peek()) && self.matches(self.ahead(1), ":");
        let name = is_named.then(|| self.name("a pin")).transpose()?;
        if is_named {
            self.advance();
        }
        Ok(Argument { name, value: self.expression()? })
    }
}

fn touches(first: Token, second: Token) -> bool {
    first.span.end == second.span.start
}

fn operation(block: &str, operator: Span, operands: Vec<Expr>, span: Span) -> Expr {
    let callee = Ident { name: Name::new(block), span: operator };
    let arguments = operands.into_iter().map(|value| Argument { name: None, value }).collect();
    Expr { kind: ExprKind::Call(Box::new(Call { callee, arguments, is_operator: true, list: span })), span }
}
