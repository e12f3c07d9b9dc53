//! Numbers, times, strings and colours.

use super::{Parsed, Parser};
use crate::fbd::syntax::ast::{ExprKind, Ident};
use crate::fbd::syntax::lexer::TokenKind;
use crate::source::{Code, Diagnostic, Span};
use crate::value::{Duration, Moment, Name, Number, Scalar, TimeError, Value};

#[derive(Debug, thiserror::Error)]
enum LiteralError {
    #[error(transparent)]
    Time(#[from] TimeError),
    #[error("a string cannot hold the character 0")]
    Nul,
    #[error(r#"a backslash starts one of \n, \r, \t, \", \', \\ and a byte such as \xE4"#)]
    Escape,
    #[error("`{0}` is not a colour such as #ff8800; a comment starts with //")]
    Colour(String),
}

impl LiteralError {
    fn at(self, span: Span) -> Diagnostic {
        Diagnostic::error(Code::BadLiteral, span, self.to_string())
    }
}

impl Parser<'_> {
    pub(super) fn literal(&mut self) -> Parsed<Option<ExprKind>> {
        let token = self.peek();
        let text = self.text_of(token);
        let literal = match token.kind {
            TokenKind::TypePrefix => return self.typed_literal().map(Some),
            TokenKind::Integer | TokenKind::Real => return Ok(Some(ExprKind::Number(self.number()?))),
            TokenKind::Time => time(text).map_err(LiteralError::Time),
            TokenKind::String => unescape(text).map(|bytes| Value::of_bytes(&bytes)),
            TokenKind::Colour => colour(text),
            TokenKind::Word if self.is("true") || self.is("false") => Ok(Value::boolean(self.is("true"))),
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(ExprKind::Literal(literal.map_err(|error| error.at(token.span))?)))
    }

    pub(super) fn string(&mut self, wanted: &str) -> Parsed<String> {
        if self.peek().kind != TokenKind::String {
            return Err(self.unexpected(wanted));
        }
        let token = self.advance();
        let bytes = unescape(self.text_of(token)).map_err(|error| error.at(token.span))?;
        Ok(Value::of_bytes(&bytes).plain())
    }

    pub(super) fn small_integer(&mut self) -> Parsed<i32> {
        let first = self.peek().span;
        match self.number()? {
            Number::Integer(integer) if integer.abs() <= 1_000_000 => Ok(integer as i32),
            _ => Err(Diagnostic::error(
                Code::BadLiteral,
                self.since(first),
                "expected a whole number of at most 1000000",
            )
            .into()),
        }
    }

    fn number(&mut self) -> Parsed<Number> {
        let sign = if self.eat("-") { "-" } else { "" };
        let token = self.peek();
        let digits = self.text_of(token).replace('_', "");
        let number = match token.kind {
            TokenKind::Real => format!("{sign}{digits}").parse().ok().filter(|x: &f64| x.is_finite()).map(Number::Real),
            TokenKind::Integer => {
                let (base, digits) = digits.split_once('#').unwrap_or(("10", &digits));
                let base = base.parse().ok().filter(|base| [2, 8, 10, 16].contains(base));
                let size = base.and_then(|base| u64::from_str_radix(digits, base).ok()).map(i128::from);
                size.map(|size| Number::Integer(if sign.is_empty() { size } else { -size }))
            }
            _ => return Err(self.unexpected("a number")),
        };
        self.advance();
        let next = self.peek();
        if next.kind == TokenKind::Word && next.span.start == token.span.end {
            let span = token.span.to(next.span);
            let typed = &self.text[span.range()];
            let error = Diagnostic::error(Code::BadLiteral, span, format!("`{typed}` is not a number"));
            return Err(match typed.parse::<Duration>() {
                Ok(_) => error.hint(format!("a time is written `T#{typed}`")),
                Err(_) => error.hint("a name cannot start with a digit, unless it is in backticks"),
            }
            .into());
        }
        let error =
            || Diagnostic::error(Code::BadLiteral, token.span, "this number is malformed, or needs more than 64 bits");
        Ok(number.ok_or_else(|| error().hint("the bases are written 2#1010, 8#17 and 16#FF"))?)
    }

    /// `INT#5`, `BOOL#TRUE`, `REAL#inf` or `Phase#Red`.
    fn typed_literal(&mut self) -> Parsed<ExprKind> {
        let prefix = self.advance();
        let type_name = self.text_of(prefix).trim_end_matches('#');
        // A file may have an enumeration of its own that is called Date or Char.
        let is_variant = matches!(self.peek().kind, TokenKind::Word | TokenKind::QuotedName);
        let Some(scalar) = Scalar::named(type_name).filter(|it| !is_variant || it.is_number() || *it == Scalar::Bool)
        else {
            let ty = Ident { name: Name::new(type_name.trim_matches('`')), span: prefix.span };
            return Ok(ExprKind::Variant { ty, variant: self.name("a value of the enumeration")? });
        };
        if let (Scalar::Char, TokenKind::String) = (scalar, self.peek().kind)
            && let Ok(&[byte]) = unescape(self.text_of(self.peek())).as_deref()
        {
            self.advance();
            return Ok(ExprKind::Literal(Value::scalar(scalar, byte.into())));
        }
        let is_negative = self.is("-");
        let word = self.text_of(self.ahead(is_negative.into())).to_ascii_lowercase();
        let special = match word.as_str() {
            "true" | "false" if scalar == Scalar::Bool && !is_negative => Some((word == "true").into()),
            "inf" if scalar.is_real() => {
                Some(scalar.repr().real_bits(f64::INFINITY * if is_negative { -1.0 } else { 1.0 }))
            }
            "nan" if scalar.is_real() => Some(scalar.repr().real_bits(f64::NAN)),
            _ => None,
        };
        if let Some(bits) = special {
            self.at += 1 + usize::from(is_negative);
            return Ok(ExprKind::Literal(Value::scalar(scalar, bits)));
        }
        let number = self.number()?;
        let misfit = || {
            Diagnostic::error(
                Code::OutOfRange,
                self.since(prefix.span),
                format!("{number} does not fit {}", scalar.name()),
            )
        };
        Ok(ExprKind::Literal(Value::scalar(scalar, scalar.accept(number).ok_or_else(misfit)?)))
    }
}

fn time(text: &str) -> Result<Value, TimeError> {
    match Moment::type_of(text) {
        None | Some(Scalar::Time) => text.parse().map(|time: Duration| Value::scalar(Scalar::Time, time.bits())),
        Some(ty) => Moment::parse(text, ty).map(|moment| Value::scalar(ty, moment.bits())),
    }
}

fn unescape(quoted: &str) -> Result<Vec<u8>, LiteralError> {
    let mut bytes = Vec::new();
    let mut letters = quoted[1..quoted.len() - 1].chars();
    while let Some(letter) = letters.next() {
        let letter = match letter {
            '\0' => return Err(LiteralError::Nul),
            '\\' => match letters.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(same @ ('\\' | '"' | '\'')) => same,
                Some('x') => {
                    let mut digit = || letters.next().and_then(|it| it.to_digit(16)).ok_or(LiteralError::Escape);
                    let byte = (digit()? * 16 + digit()?) as u8;
                    bytes.push(Some(byte).filter(|byte| *byte != 0).ok_or(LiteralError::Nul)?);
                    continue;
                }
                _ => return Err(LiteralError::Escape),
            },
            _ => letter,
        };
        bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes());
    }
    Ok(bytes)
}

/// `#RGB`, `#RRGGBB` or `#RRGGBBAA`, as the DWORD 16#RRGGBBAA.
fn colour(text: &str) -> Result<Value, LiteralError> {
    let digits = &text[1..];
    let rgba = match digits.len() {
        3 => digits.chars().flat_map(|digit| [digit; 2]).collect::<String>() + "ff",
        6 => format!("{digits}ff"),
        8 => digits.to_owned(),
        _ => String::new(),
    };
    let malformed = |_| LiteralError::Colour(text.into());
    u32::from_str_radix(&rgba, 16).map(|rgba| Value::scalar(Scalar::Dword, rgba.into())).map_err(malformed)
}
