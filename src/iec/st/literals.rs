//! The values of numbers and strings.

use crate::value::{Number, Scalar, Value};

/// The number as a value of this type. In IEC 61131-3, 0 and 1 are also BOOLs.
pub fn fit(number: Number, scalar: Scalar) -> Option<Value> {
    match (number, scalar) {
        (Number::Integer(bit @ (0 | 1)), Scalar::Bool) => Some(Value::boolean(bit == 1)),
        _ => scalar.accept(number).map(|bits| Value::scalar(scalar, bits)),
    }
}

pub fn negative(number: Number) -> Number {
    match number {
        Number::Integer(integer) => Number::Integer(-integer),
        Number::Real(real) => Number::Real(-real),
    }
}

pub fn number(text: &str) -> Option<Number> {
    let digits = text.replace('_', "");
    let integer = match digits.split_once('#') {
        Some((base, digits)) => u64::from_str_radix(digits, base.parse().ok().filter(|it| (2..=16).contains(it))?),
        None if digits.contains(['.', 'e', 'E']) => {
            return digits.parse().ok().filter(|real: &f64| real.is_finite()).map(Number::Real);
        }
        None => digits.parse(),
    };
    integer.ok().map(|integer| Number::Integer(integer.into()))
}

pub fn unescape(quoted: &str) -> Option<String> {
    let (mut text, mut letters) = (String::new(), quoted.chars());
    while let Some(letter) = letters.next() {
        text.push(match letter {
            '$' => match letters.next()?.to_ascii_uppercase() {
                'L' | 'N' => '\n',
                'R' => '\r',
                'T' => '\t',
                'P' => '\u{c}',
                same @ ('$' | '\'') => same,
                high => char::from_u32(high.to_digit(16)? * 16 + letters.next()?.to_digit(16)?)?,
            },
            _ => letter,
        });
    }
    Some(text)
}
