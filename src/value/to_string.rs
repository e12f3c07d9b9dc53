//! What a conversion to STRING gives. It allocates nothing, since it runs in a scan.

use std::fmt::{self, Write};

use super::{Bits, DAY, Moment, Number, Scalar};

/// Whose way of converting to and from STRING.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    Codesys,
    Openplc,
}

/// The text of one value. What does not fit is left off.
pub struct ShortText {
    /// Zeros follow the text.
    pub bytes: [u8; 64],
    length: usize,
}

impl ShortText {
    pub fn new(text: impl IntoIterator<Item = u8>) -> Self {
        let mut short = Self { bytes: [0; 64], length: 0 };
        short.push(text);
        short
    }

    fn push(&mut self, text: impl IntoIterator<Item = u8>) {
        for (place, byte) in self.bytes[self.length..].iter_mut().zip(text) {
            (*place, self.length) = (byte, self.length + 1);
        }
    }

    /// Up to the first byte that is no part of a letter.
    pub fn as_str(&self) -> &str {
        self.bytes[..self.length].utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }
}

impl Write for ShortText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.bytes());
        Ok(())
    }
}

pub fn to_string(ty: Scalar, bits: Bits, style: Style) -> ShortText {
    let mut out = ShortText::new([]);
    _ = match (Moment::of(ty, bits), ty.repr().number(bits), style) {
        _ if ty == Scalar::Char => return ShortText::new([bits as u8]),
        _ if ty == Scalar::Bool => out.write_str(if bits == 0 { "FALSE" } else { "TRUE" }),
        (Some(time), _, Style::Openplc) if ty == Scalar::Time => write_from_days(&mut out, time.nanos),
        (Some(moment), _, Style::Openplc) => moment.write(&mut out, 6),
        (Some(_), ..) if ty == Scalar::Time && bits == 0 => out.write_str("T#0ms"),
        (Some(_), ..) if ty == Scalar::Ltime && bits == 0 => out.write_str("LTIME#0ns"),
        (Some(moment), ..) => write!(out, "{moment}"),
        (_, _, Style::Openplc) if ty.is_bit_string() => write!(out, "16#{bits:x}"),
        (_, Number::Real(real), Style::Openplc) => write_significant(&mut out, real, 10),
        (_, Number::Real(real), _) if ty == Scalar::Real => write!(out, "{:?}", real as f32),
        (_, number, _) => write!(out, "{number}"),
    };
    out
}

/// Every unit from days down to the last that is not 0.
fn write_from_days(out: &mut ShortText, nanos: i128) -> fmt::Result {
    write!(out, "T#{}d", nanos / DAY)?;
    let mut rest = nanos % DAY;
    for (unit, size) in [("h", DAY / 24), ("m", DAY / 1440), ("s", DAY / 86_400)] {
        if rest != 0 {
            write!(out, "{}{unit}", rest / size)?;
            rest %= size;
        }
    }
    if rest == 0 { Ok(()) } else { write!(out, "{}ms", rest as f64 / 1e6) }
}

/// As `%g` does in C.
fn write_significant(out: &mut ShortText, real: f64, digits: i32) -> fmt::Result {
    let (mut scientific, mut fixed) = (ShortText::new([]), ShortText::new([]));
    write!(scientific, "{real:.*e}", digits as usize - 1)?;
    let Some((mantissa, exponent)) = scientific.as_str().split_once('e') else {
        return if real.is_nan() { out.write_str("nan") } else { write!(out, "{real}") };
    };
    let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
    if !(-4..digits).contains(&exponent) {
        return write!(out, "{}e{exponent:+03}", without_last_zeros(mantissa));
    }
    write!(fixed, "{real:.*}", (digits - 1 - exponent) as usize)?;
    out.write_str(without_last_zeros(fixed.as_str()))
}

fn without_last_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}
