//! The values of numbers, strings and times.

use crate::value::{DAY, Moment, Number, Scalar, Temporal, Value};

/// The number as a value of this type. In IEC 61131-3, 0 and 1 are also BOOLs.
pub fn fit(number: Number, scalar: Scalar) -> Option<Value> {
    match (number, scalar) {
        (Number::Integer(bit @ (0 | 1)), Scalar::Bool) => Some(Value::boolean(bit == 1)),
        // CODESYS takes -1 for a word of ones.
        (Number::Integer(negative @ ..0), _) if scalar.is_bit_string() => {
            (negative >> (scalar.repr().width() - 1) == -1).then(|| Value::scalar(scalar, scalar.repr().wrap(negative)))
        }
        _ => scalar.accept(number).map(|bits| Value::scalar(scalar, bits)),
    }
}

/// The same for a number that was written with a base, whose top bit may be the sign.
pub fn fit_bits(number: Number, scalar: Scalar) -> Option<Value> {
    match number {
        Number::Integer(bits) if scalar.is_integer() && bits >> scalar.repr().width() == 0 => {
            Some(Value::scalar(scalar, scalar.repr().wrap(bits)))
        }
        _ => fit(number, scalar),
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

/// `$E4` is one byte, and a letter beyond ASCII is as many as UTF-8 gives it.
pub fn unescape(quoted: &str) -> Option<Vec<u8>> {
    let (mut text, mut bytes) = (Vec::new(), quoted.bytes());
    let digit = |byte: u8| char::from(byte).to_digit(16);
    while let Some(byte) = bytes.next() {
        text.push(match byte {
            b'$' => match bytes.next()?.to_ascii_uppercase() {
                b'L' | b'N' => b'\n',
                b'R' => b'\r',
                b'T' => b'\t',
                b'P' => b'\x0c',
                same @ (b'$' | b'\'' | b'"') => same,
                high => (digit(high)? * 16 + digit(bytes.next()?)?) as u8,
            },
            _ => byte,
        });
    }
    Some(text)
}

/// A literal of a time or a date, with its prefix.
pub fn time(text: &str) -> Option<Value> {
    let moment = Moment::read(text, Moment::type_of(text)?)?;
    let is_sound = match moment.ty.temporal()? {
        Temporal::TimeOfDay => moment.nanos <= DAY,
        Temporal::Date => !text.contains(':'),
        Temporal::Duration | Temporal::DateAndTime => true,
    };
    is_sound.then(|| Value::scalar(moment.ty, moment.bits()))
}
