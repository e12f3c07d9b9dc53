//! The grammar of expressions.

use super::lexer::TokenKind;
use super::literals::{fit, fit_bits, negative, number, time, unescape};
use super::parser::Parser;
use crate::iec::dialect::{BIT_PATTERN, SIGNED_POWER};
use crate::iec::problem::{Checked, Problem};
use crate::iec::tree::{Argument, Call, Direction, Expression, Path, Step};
use crate::source::Code;
use crate::value::{Duration, Moment, Name, Number, Scalar, Value};

/// Each operator, the function that it stands for, and how tightly it binds.
const OPERATORS: [(&str, &str, u8); 18] = [
    ("or", "OR", 1),
    ("or_else", "OR_ELSE", 1),
    ("xor", "XOR", 2),
    ("and", "AND", 3),
    ("and_then", "AND_THEN", 3),
    ("&", "AND", 3),
    ("=", "EQ", 4),
    ("<>", "NE", 4),
    ("<", "LT", 5),
    ("<=", "LE", 5),
    (">", "GT", 5),
    (">=", "GE", 5),
    ("+", "ADD", 6),
    ("-", "SUB", 6),
    ("*", "MUL", 7),
    ("/", "DIV", 7),
    ("mod", "MOD", 7),
    ("**", "EXPT", 9),
];
/// A sign binds more tightly than this, and `**` alone does so too.
const UNARY: u8 = 8;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Checked<Expression> {
        self.binary(0)
    }

    /// With no operator between two operands.
    pub(super) fn operand(&mut self) -> Checked<Expression> {
        self.binary(u8::MAX)
    }

    fn binary(&mut self, above: u8) -> Checked<Expression> {
        self.nested(|parser| {
            let (mut has_sign, mut left) = (parser.is("-"), parser.unary()?);
            while let Some((_, function, strength)) = OPERATORS.iter().find(|it| it.2 > above && parser.is(it.0)) {
                parser.next();
                parser.descend()?;
                let function =
                    if std::mem::take(&mut has_sign) && *function == "EXPT" { SIGNED_POWER } else { function };
                left = Expression::Operation(function, vec![left, parser.binary(*strength)?]);
            }
            Ok(left)
        })
    }

    fn unary(&mut self) -> Checked<Expression> {
        let strength = if self.rules.sign_binds_before_power { u8::MAX } else { UNARY };
        let is_formal_call = self.ahead(1).text == "(" && self.ahead(3).text == ":=";
        if !is_formal_call && self.eat("not") {
            return Ok(Expression::Operation("NOT", vec![self.binary(strength)?]));
        }
        if self.eat("-") {
            return Ok(match self.binary(strength)? {
                Expression::Number(number) => Expression::Number(negative(number)),
                Expression::Operation(BIT_PATTERN, bits) if let [Expression::Number(number)] = bits[..] => {
                    Expression::Number(negative(number))
                }
                operand => Expression::Operation("NEG", vec![operand]),
            });
        }
        self.eat("+");
        if self.eat("(") {
            return self.expression().and_then(|inner| self.expect(")").map(|()| inner));
        }
        let is_function = self.is_any("AND OR XOR MOD") && self.ahead(1).text == "(";
        if self.is_name() || is_function || self.peek().kind == TokenKind::Address {
            self.named()
        } else {
            self.literal()
        }
    }

    fn literal(&mut self) -> Checked<Expression> {
        let (start, text) = (self.at, self.peek().text);
        let unsupported = |what| Some(Expression::Unsupported(Problem::unsupported(what)));
        let literal = match self.peek().kind {
            TokenKind::Number => number(text).map(|number| match number {
                Number::Integer(bits) if text.contains('#') && [15, 31, 63].iter().any(|top| bits >> top == 1) => {
                    Expression::Operation(BIT_PATTERN, vec![Expression::Number(number)])
                }
                _ => Expression::Number(number),
            }),
            TokenKind::Time | TokenKind::Date => time(text).map(Expression::Literal),
            TokenKind::String => unescape(&text[1..text.len() - 1]).map(|it| Expression::Literal(Value::of_bytes(&it))),
            TokenKind::WideString => unsupported("WSTRING, which double quotes make; a STRING has single ones"),
            _ => return Err(self.expected("a value")),
        };
        let (end, unit) = (self.next().range.end, self.peek());
        if unit.kind == TokenKind::Word
            && unit.range.start == end
            && let Ok(time) = format!("{text}{}", unit.text).parse::<Duration>()
        {
            self.next();
            return Err(self.malformed(start).hint(format!("a time is written `{time}`")));
        }
        literal.ok_or_else(|| self.malformed(start))
    }

    fn malformed(&self, start: usize) -> Problem {
        let text: String = self.text_from(start).chars().take(80).collect();
        let problem =
            Problem::new(Code::BadLiteral, format!("`{text}` is not a valid value")).at(self.span_from(start));
        match Moment::type_of(&text) {
            Some(ty) => problem.hint(format!("a {} is written like `{}`", ty.name(), Moment::example(ty))),
            None if text.starts_with('\'') => {
                problem.hint("a `$` is followed by `$`, `'`, L, N, P, R, T or two hexadecimal digits")
            }
            None => problem,
        }
    }

    fn named(&mut self) -> Checked<Expression> {
        if self.is_any("TRUE FALSE") {
            return Ok(Expression::Literal(Value::boolean(self.next().text.eq_ignore_ascii_case("TRUE"))));
        }
        if self.ahead(1).text == "#" {
            return self.typed_literal();
        }
        let path = self.path()?;
        if self.is("(") {
            return self.call(path).map(Expression::Call);
        }
        Ok(Expression::Path(path))
    }

    /// The next token has to be a word or an address.
    pub(super) fn path(&mut self) -> Checked<Path> {
        let (start, root, mut steps) = (self.at, Name::new(self.next().text), Vec::new());
        loop {
            if self.eat("[") {
                steps.extend(self.list(|parser| parser.expression().map(Step::Index))?);
                self.expect("]")?;
            } else if self.eat(".") {
                let token = self.peek();
                steps.push(match (token.kind, token.text.trim_start_matches(['%', 'X', 'x']).parse()) {
                    (TokenKind::Word, _) => Step::Field(Name::new(token.text)),
                    (_, Ok(bit)) => Step::Bit(bit),
                    _ => return Err(self.expected("the name of a field, or the number of a bit")),
                });
                self.next();
            } else if self.eat("^") {
                return Err(Problem::unsupported("pointers").at(self.span_from(start)));
            } else {
                return Ok(Path { root, steps, span: self.span_from(start) });
            }
        }
    }

    fn typed_literal(&mut self) -> Checked<Expression> {
        let (start, ty) = (self.at, self.next().text);
        self.next();
        if ty.eq_ignore_ascii_case("STRING") || ty.eq_ignore_ascii_case("WSTRING") {
            return self.literal();
        }
        // A project may have an enumeration of its own that is called Date or Char.
        let is_variant = self.peek().kind == TokenKind::Word;
        let Some(scalar) = Scalar::named(ty).filter(|it| !is_variant || it.is_number() || *it == Scalar::Bool) else {
            return Ok(Expression::Variant(Name::new(ty), self.name("a value of an enumeration")?));
        };
        let value = match self.operand()? {
            Expression::Number(number) => fit(number, scalar),
            Expression::Operation(BIT_PATTERN, bits) if let [Expression::Number(number)] = bits[..] => {
                fit_bits(number, scalar)
            }
            Expression::Literal(value) if value.ty == scalar.into() => Some(value),
            Expression::Literal(value) if scalar == Scalar::Char && value.ty.capacity() == Some(1) => {
                Some(Value::scalar(scalar, value.leaves[0]))
            }
            _ => None,
        };
        value.map(Expression::Literal).ok_or_else(|| self.malformed(start))
    }

    /// From the opening bracket on. CODESYS writes a pin that is not used with nothing after its `:=` or `=>`.
    pub(super) fn call(&mut self, callee: Path) -> Checked<Call> {
        self.expect("(")?;
        let arguments = self.list(Self::argument)?.into_iter().flatten().collect();
        if !self.eat(")") {
            return Err(self.expected("`,` or `)`"));
        }
        Ok(Call { callee, arguments })
    }

    fn argument(&mut self) -> Checked<Option<Argument>> {
        let is_negated = self.ahead(2).text == "=>" && self.eat("NOT");
        let (name, direction) = match self.ahead(1).text {
            _ if self.is(")") => return Ok(None),
            ":=" => (self.next().text, Direction::In),
            "=>" => (self.next().text, if is_negated { Direction::NegatedOut } else { Direction::Out }),
            _ => return Ok(Some(Argument::input("", self.expression()?))),
        };
        self.next();
        if self.is_any(", )") {
            return Ok(None);
        }
        Ok(Some(Argument { name: Name::new(name), direction, value: self.expression()? }))
    }
}
