//! Reading a value as a person types it, in a stimulus or in a field of the window.

use crate::compile::Program;
use crate::fbd::syntax::ast::{Expr, ExprKind};
use crate::fbd::syntax::parse_expression;
use crate::source::Diagnostic;
use crate::value::{Duration, Kind, Moment, Number, Scalar, TimeError, Type, Value};

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error("`{text}` is longer than the {capacity} bytes that there is room for")]
    TooLong { text: String, capacity: u32 },
    #[error("`{text}` is not a value of type {ty}")]
    OtherType { text: String, ty: Type },
    #[error(transparent)]
    Time(#[from] TimeError),
    #[error(transparent)]
    Literal(#[from] Box<Diagnostic>),
}

/// Text needs no quotes and a date no prefix, and a bare time is in milliseconds.
pub fn typed_value(text: &str, ty: &Type, program: &Program) -> Result<Value, ValueError> {
    if let Kind::String(capacity) = ty.kind() {
        return match text.len() <= *capacity as usize {
            true => Ok(Value::string_cut_to(text, *capacity)),
            false => Err(ValueError::TooLong { text: text.to_owned(), capacity: *capacity }),
        };
    }
    // A byte is shown as the letter of Latin-1.
    if let (Some(Scalar::Char), Ok(Ok(byte))) = (ty.as_scalar(), text.parse::<char>().map(u8::try_from)) {
        return Ok(Value::scalar(Scalar::Char, byte.into()));
    }
    let text = &*text.trim().trim_start_matches('+').replace('−', "-");
    // A trace writes these, so a stimulus may hold them.
    if ty.is_real() && ["nan", "inf", "-inf"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
        return program.value(&format!("{ty}#{text}"), ty).map_err(ValueError::Literal);
    }
    if *ty == Type::TIME {
        let time = if text.parse::<f64>().is_ok() { format!("{text}ms") } else { text.to_owned() };
        return Ok(Value::scalar(Scalar::Time, time.parse::<Duration>()?.bits()));
    }
    if let Some(scalar) = ty.as_scalar().filter(|scalar| scalar.temporal().is_some()) {
        let is_bare = scalar == Scalar::Ltime && text.parse::<f64>().is_ok();
        let text = if is_bare { format!("{text}ms") } else { text.to_owned() };
        return Ok(Value::scalar(scalar, Moment::parse(&text, scalar)?.bits()));
    }
    let misfit = || ValueError::OtherType { text: text.to_owned(), ty: ty.clone() };
    let expr = parse_expression(text).ok().filter(|expr| is_literal(expr, ty));
    // An accountant's (5) means -5.
    let expr = expr.filter(|_| !text.starts_with('(')).ok_or_else(misfit)?;
    match expr.kind {
        // A spreadsheet may write a whole number as 5.0.
        ExprKind::Number(Number::Real(real)) if !ty.is_real() => {
            let bits =
                ty.as_scalar().filter(|_| real.fract() == 0.0).and_then(|ty| ty.accept(Number::Integer(real as i128)));
            bits.map(|bits| Value { ty: ty.clone(), leaves: vec![bits] }).ok_or_else(misfit)
        }
        _ => program.value(text, ty).map_err(ValueError::Literal),
    }
}

/// Arithmetic is left out, or a date such as 2026-01-02 would be read as 2023.
fn is_literal(expr: &Expr, ty: &Type) -> bool {
    match expr.kind {
        ExprKind::Call(_) | ExprKind::With { .. } => false,
        ExprKind::Read(_) => ty.as_scalar().is_none(),
        _ => true,
    }
}
