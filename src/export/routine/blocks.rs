//! Steps of an export that are no built-in blocks. Each is a function in `helpers.st`, or is coded as one.

/// Its input, or 0 of bad quality if that is infinite or NaN.
pub const FINITE: &str = "Finite";
pub const IS_FINITE: &str = "IsFinite";
/// An LREAL without its fraction, towards 0 and downwards.
pub const WHOLE_PART: &str = "WholePart";
pub const FLOOR: &str = "RoundDown";
/// A TIME as a LINT, and back.
pub const MICROS: &str = "Microseconds";
pub const FROM_MICROS: &str = "FromMicroseconds";
/// That of a value in its enumeration, as an INT.
pub const POSITION: &str = "Position";
/// `[a, a is bad, b, b is bad]`
pub const AND_IS_BAD: &str = "AndIsBad";
pub const OR_IS_BAD: &str = "OrIsBad";
