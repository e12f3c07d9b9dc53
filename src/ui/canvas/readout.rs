//! A live value in the few letters that a pin has room for.

use crate::drawing::elide;
use crate::value::{Duration, Kind, Scalar, Temporal, Value};

/// Nothing for a BOOL, whose wire shows it, or for what is too large to show.
pub fn short(value: &Value, letters: usize) -> Option<String> {
    let text = match value.ty.kind() {
        Kind::Scalar(Scalar::Bool) | Kind::Array(..) | Kind::Struct(..) => return None,
        Kind::Command(_) => return short(&value.part(value.ty.parts().last()?), letters),
        Kind::Enum(_) => value.plain(),
        Kind::Scalar(scalar) if scalar.is_real() || scalar.is_integer() => number(value, letters)?,
        // The prefix of a date would leave no room for it.
        Kind::Scalar(scalar) if scalar.temporal().is_some_and(|it| it != Temporal::Duration) => value.plain(),
        Kind::Scalar(Scalar::Time) => time(Duration::from_bits(value.leaves[0]), letters),
        Kind::Scalar(_) | Kind::String(_) => value.to_string(),
    };
    Some(elide(&text, letters))
}

/// Without as many of its smallest units as it takes to fit.
fn time(time: Duration, letters: usize) -> String {
    let cut_to = |unit: i64| Duration::from_micros(time.as_micros() / unit * unit).to_string();
    let mut shorter =
        [1, 1_000, 1_000_000, 60_000_000].into_iter().filter(|unit| *unit <= time.as_micros().saturating_abs());
    shorter.find(|unit| cut_to(*unit).len() <= letters).map_or_else(|| time.to_string(), cut_to)
}

/// Exact if that fits, or else rounded. It is never cut off, which would change its size.
fn number(value: &Value, letters: usize) -> Option<String> {
    let number = value.as_f64()?;
    let exact = if number.is_finite() { value.to_string() } else { number.to_string() };
    let fixed = (0..5).rev().filter(|_| number.abs() >= 0.01).map(|places| format!("{number:.places$}"));
    let scientific = (0..4).rev().map(|places| format!("{number:.places$e}"));
    [exact].into_iter().chain(fixed).chain(scientific).find(|text| text.len() <= letters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_number_is_rounded_to_fit() {
        let shown = |real: f64| short(&Value::scalar(Scalar::Lreal, real.to_bits()), 8).unwrap();
        let reals = [2.5, 2.0 / 3.0, -12345.678, 1.23456e-7, 9.87654e20, f64::NAN];
        assert_eq!(reals.map(shown), ["2.5", "0.6667", "-12345.7", "1.235e-7", "9.877e20", "NaN"]);
    }
}
