//! The TIME type.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use super::Bits;

const MILLISECOND: i64 = 1000;
const SECOND: i64 = 1000 * MILLISECOND;
/// Each with its length in nanoseconds.
const UNITS: [(&str, i128); 7] = [
    ("d", 86_400_000_000_000),
    ("h", 3_600_000_000_000),
    ("m", 60_000_000_000),
    ("s", 1_000_000_000),
    ("ms", 1_000_000),
    ("us", 1000),
    ("ns", 1),
];

/// A signed length of simulated time, in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(i64);

impl Duration {
    pub const ZERO: Self = Self(0);

    pub const fn from_millis(millis: i64) -> Self {
        Self(millis.saturating_mul(MILLISECOND))
    }

    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    pub fn from_bits(bits: Bits) -> Self {
        Self(bits as i64)
    }

    pub fn bits(self) -> Bits {
        self.0 as Bits
    }

    pub fn as_micros(self) -> i64 {
        self.0
    }

    pub fn as_millis(self) -> f64 {
        self.0 as f64 / MILLISECOND as f64
    }

    /// As a time to wait for, which has no sign.
    pub fn to_std(self) -> std::time::Duration {
        std::time::Duration::from_micros(self.as_micros().unsigned_abs())
    }

    /// The longest time of which both are multiples.
    pub fn common_divisor(self, other: Self) -> Self {
        if other == Self::ZERO {
            self
        } else {
            other.common_divisor(Self::from_micros(self.as_micros() % other.as_micros()))
        }
    }

    pub fn as_seconds(self) -> f64 {
        self.0 as f64 / SECOND as f64
    }

    /// The time at which scan number `scan` runs, if this is the period.
    pub fn times(self, scan: u64) -> Self {
        Self(self.0.wrapping_mul(scan as i64))
    }

    /// How many scans of `period` it takes for this much time to pass.
    pub fn in_scans(self, period: Self) -> u64 {
        (self.0.max(0) as u64).div_ceil(period.0 as u64)
    }
}

/// Times wrap, as they do on a wire.
impl Add for Duration {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Duration {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimeError {
    #[error("`{0}` is not a time; write it like T#1m30s, with the units d, h, m, s, ms, us")]
    Malformed(String),
    #[error("`{0}` is too long a time")]
    TooLong(String),
    #[error("`{0}` is not a value of type {1}; write it like {2}")]
    NotOfType(String, &'static str, &'static str),
}

/// Reads `T#1m30s`, `TIME#1.5s` or just `100ms`.
impl FromStr for Duration {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        let plain = text.to_ascii_lowercase().replace(' ', "");
        let plain = plain.strip_prefix("time#").or(plain.strip_prefix("t#")).unwrap_or(&plain);
        let nanos = read_nanos(plain).ok_or_else(|| TimeError::Malformed(text.to_owned()))?;
        let micros = (nanos + nanos.signum() * 500) / 1000;
        i64::try_from(micros).map(Self).map_err(|_| TimeError::TooLong(text.to_owned()))
    }
}

/// Reads `1m30s`, with no prefix. Like [`write_nanos`] it allocates nothing, since a scan may call it.
pub(super) fn read_nanos(text: &str) -> Option<i128> {
    let (sign, mut rest) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (mut units, mut total) = (UNITS.iter(), 0);
    loop {
        let (amount, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (unit, after) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        let (_, size) = units.find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
        total += read_amount(amount, *size)?;
        rest = after.trim_start_matches('_');
        if rest.is_empty() {
            return Some(sign * total);
        }
    }
}

/// A decimal number such as `1_000.5`, times `size`.
pub(super) fn read_amount(amount: &str, size: i128) -> Option<i128> {
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let [whole, fraction] = [whole, fraction].map(|it| it.chars().filter(|c| *c != '_').map(|c| c.to_digit(10)));
    whole.clone().next()??;
    let whole = { whole }.try_fold(0_u64, |number, digit| number.checked_mul(10)?.checked_add(digit?.into()))?;
    let (part, scale) = { fraction }.try_fold((0, 1), |(part, scale): (i128, i128), digit| {
        let digit = i128::from(digit?);
        Some(if scale < 1 << 60 { (part * 10 + digit, scale * 10) } else { (part, scale) })
    })?;
    Some(i128::from(whole) * size + (part * size + scale / 2) / scale)
}

/// Writes `1m30s`, with no prefix.
pub(super) fn write_nanos(out: &mut impl fmt::Write, nanos: i128) -> fmt::Result {
    out.write_str(match nanos {
        0 => "0s",
        ..0 => "-",
        _ => "",
    })?;
    let mut rest = nanos.abs();
    for (unit, size) in UNITS {
        if rest >= size {
            write!(out, "{}{unit}", rest / size)?;
            rest %= size;
        }
    }
    Ok(())
}

impl fmt::Display for Duration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("T#")?;
        write_nanos(out, i128::from(self.0) * 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_writes_iec_times() {
        for (typed, written) in
            [("t#90s", "T#1m30s"), ("TIME#1.5S", "T#1s500ms"), ("100ms", "T#100ms"), ("T#-1h_2us", "T#-1h2us")]
        {
            assert_eq!(typed.parse::<Duration>().unwrap().to_string(), written);
        }
    }

    #[test]
    fn refuses_what_is_not_a_time() {
        for typed in ["T#", "T#5", "T#1s1m", "T#5x", "T#s", "T#1.2.3s", "T#99999999999999999d"] {
            assert!(typed.parse::<Duration>().is_err(), "{typed}");
        }
    }
}
