//! A diagram's value as a device's registers, and back.

use crate::circuit::with_standard_nan;
use crate::model::device::{Registers, Scaling};
use crate::value::{Bits, Kind, Number, Repr};

/// None if the signal's type cannot hold it.
pub fn decode(registers: &Registers, words: &[u16]) -> Option<Bits> {
    let join = |bits: u64, word: &u16| bits << 16 | u64::from(*word);
    let bits = if registers.is_low_word_first { words.iter().rev().fold(0, join) } else { words.iter().fold(0, join) };
    let raw = registers.raw.repr();
    let number = raw.number(if raw.is_real() { bits } else { raw.wrap(bits.into()) });
    let number = registers.scaling.map_or(number, |Scaling { raw, scaled }| along(number, raw, scaled));
    match registers.ty.kind() {
        Kind::Enum(values) => {
            values.numbers.iter().position(|it| Some(i128::from(*it)) == whole(number)).map(|it| it as Bits)
        }
        _ => match registers.ty.as_scalar()?.repr() {
            repr if repr.is_real() => Some(with_standard_nan(repr, repr.real_bits(number.as_f64()))),
            repr => whole(number).filter(|it| repr.range().contains(it)).map(|it| repr.wrap(it)),
        },
    }
}

/// A number outside the registers' range becomes the nearest in it. None if an integer would have to stand for NaN.
pub fn encode(registers: &Registers, bits: Bits) -> Option<Vec<u16>> {
    let number = match registers.ty.kind() {
        Kind::Enum(values) => Number::Integer(values.numbers[bits as usize].into()),
        _ => registers.ty.as_scalar()?.repr().number(bits),
    };
    let number = registers.scaling.map_or(number, |Scaling { raw, scaled }| along(number, scaled, raw));
    let bits = match registers.raw.repr() {
        raw @ (Repr::F32 | Repr::F64) => raw.real_bits(number.as_f64()),
        raw => raw.wrap(whole(number)?.clamp(*raw.range().start(), *raw.range().end())),
    };
    let words = (0..registers.width()).map(|word| (bits >> (16 * word)) as u16);
    Some(if registers.is_low_word_first { words.collect() } else { words.rev().collect() })
}

fn along(number: Number, from: [f64; 2], to: [f64; 2]) -> Number {
    Number::Real(to[0] + (number.as_f64() - from[0]) * (to[1] - to[0]) / (from[1] - from[0]))
}

fn whole(number: Number) -> Option<i128> {
    match number {
        Number::Integer(integer) => Some(integer),
        Number::Real(real) => (!real.is_nan()).then(|| real.round_ties_even() as i128),
    }
}
