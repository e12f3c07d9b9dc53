//! The TIME type.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use super::Bits;

const MILLISECOND: i64 = 1000;
const SECOND: i64 = 1000 * MILLISECOND;
const UNITS: [(&str, i64); 6] =
    [("d", 86_400 * SECOND), ("h", 3600 * SECOND), ("m", 60 * SECOND), ("s", SECOND), ("ms", MILLISECOND), ("us", 1)];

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
}

/// Reads `T#1m30s`, `TIME#1.5s` or just `100ms`.
impl FromStr for Duration {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        let malformed = || TimeError::Malformed(text.to_owned());
        let plain = text.to_ascii_lowercase().replace(['_', ' '], "");
        let plain = plain.strip_prefix("time#").or(plain.strip_prefix("t#")).unwrap_or(&plain);
        let (sign, mut rest) = plain.strip_prefix('-').map_or((1, plain), |rest| (-1, rest));
        let mut units = UNITS.iter();
        let mut total = 0_i128;
        loop {
            let (amount, after) = rest.split_at(rest.find(char::is_alphabetic).ok_or_else(malformed)?);
            let (unit, after) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
            let (_, size) = units.find(|(name, _)| *name == unit).ok_or_else(malformed)?;
            let (whole, fraction) = amount.split_once('.').unwrap_or((amount, "0"));
            let whole: u64 = whole.parse().map_err(|_| malformed())?;
            let fraction: f64 = format!("0.{fraction}").parse().map_err(|_| malformed())?;
            total += i128::from(whole) * i128::from(*size) + (fraction * *size as f64).round() as i128;
            rest = after;
            if rest.is_empty() {
                return i64::try_from(sign * total).map(Self).map_err(|_| TimeError::TooLong(text.to_owned()));
            }
        }
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.0 {
            0 => "T#0s",
            ..0 => "T#-",
            _ => "T#",
        })?;
        let mut rest = self.0.unsigned_abs();
        for (unit, size) in UNITS.map(|(unit, size)| (unit, size as u64)) {
            if rest >= size {
                write!(out, "{}{unit}", rest / size)?;
                rest %= size;
            }
        }
        Ok(())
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
