//! The elementary types of IEC 61131-3, and how their values are stored.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One leaf of a value. A signed integer is sign-extended, a real is its IEEE 754 pattern, BOOL is 0 or 1.
pub type Bits = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    Sint,
    Int,
    Dint,
    Lint,
    Usint,
    Uint,
    Udint,
    Ulint,
    Byte,
    Word,
    Dword,
    Lword,
    Real,
    Lreal,
    Time,
    Ltime,
    Date,
    Ldate,
    Tod,
    Ltod,
    Dt,
    Ldt,
    Char,
}

/// A date counts from the start of 1970, and a time of day from midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    Duration,
    Date,
    TimeOfDay,
    DateAndTime,
}

/// How a leaf is stored and computed with. WORD and UINT differ only to the type checker, so they share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Repr {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

/// A number with no type yet, or a leaf read as the number that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Integer(i128),
    Real(f64),
}

impl Scalar {
    /// In the order of the variants, which is narrowest first within a family.
    const TABLE: [(Self, &str, Repr); 24] = [
        (Self::Bool, "BOOL", Repr::Bool),
        (Self::Sint, "SINT", Repr::I8),
        (Self::Int, "INT", Repr::I16),
        (Self::Dint, "DINT", Repr::I32),
        (Self::Lint, "LINT", Repr::I64),
        (Self::Usint, "USINT", Repr::U8),
        (Self::Uint, "UINT", Repr::U16),
        (Self::Udint, "UDINT", Repr::U32),
        (Self::Ulint, "ULINT", Repr::U64),
        (Self::Byte, "BYTE", Repr::U8),
        (Self::Word, "WORD", Repr::U16),
        (Self::Dword, "DWORD", Repr::U32),
        (Self::Lword, "LWORD", Repr::U64),
        (Self::Real, "REAL", Repr::F32),
        (Self::Lreal, "LREAL", Repr::F64),
        (Self::Time, "TIME", Repr::I64),
        (Self::Ltime, "LTIME", Repr::I64),
        (Self::Date, "DATE", Repr::I64),
        (Self::Ldate, "LDATE", Repr::I64),
        (Self::Tod, "TOD", Repr::I64),
        (Self::Ltod, "LTOD", Repr::I64),
        (Self::Dt, "DT", Repr::I64),
        (Self::Ldt, "LDT", Repr::I64),
        (Self::Char, "CHAR", Repr::U8),
    ];
    const LONG_NAMES: [(Self, &str); 4] = [
        (Self::Tod, "TIME_OF_DAY"),
        (Self::Ltod, "LTIME_OF_DAY"),
        (Self::Dt, "DATE_AND_TIME"),
        (Self::Ldt, "LDATE_AND_TIME"),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::TABLE.iter().map(|row| row.0)
    }

    /// The type to show a leaf as, when nothing but its representation is known.
    pub fn plain(repr: Repr) -> Self {
        Self::all().find(|scalar| scalar.repr() == repr).unwrap_or(Self::Lint)
    }

    pub fn named(name: &str) -> Option<Self> {
        let mut names = Self::all().map(|scalar| (scalar, scalar.name())).chain(Self::LONG_NAMES);
        names.find(|(_, each)| each.eq_ignore_ascii_case(name)).map(|(scalar, _)| scalar)
    }

    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn repr(self) -> Repr {
        Self::TABLE[self as usize].2
    }

    pub fn is_integer(self) -> bool {
        (Self::Sint as u8..=Self::Ulint as u8).contains(&(self as u8))
    }

    pub fn is_bit_string(self) -> bool {
        matches!(self, Self::Byte | Self::Word | Self::Dword | Self::Lword)
    }

    pub fn is_real(self) -> bool {
        self.repr().is_real()
    }

    /// An integer, a bit string or a real.
    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_bit_string() || self.is_real()
    }

    /// What it measures, if it is a time or a date.
    pub fn temporal(self) -> Option<Temporal> {
        match self {
            Self::Time | Self::Ltime => Some(Temporal::Duration),
            Self::Date | Self::Ldate => Some(Temporal::Date),
            Self::Tod | Self::Ltod => Some(Temporal::TimeOfDay),
            Self::Dt | Self::Ldt => Some(Temporal::DateAndTime),
            _ => None,
        }
    }

    /// Whether it is a time or a date that counts nanoseconds. The others count microseconds.
    pub fn counts_nanos(self) -> bool {
        matches!(self, Self::Ltime | Self::Ldate | Self::Ltod | Self::Ldt)
    }

    /// How many nanoseconds one step of a time or a date is.
    pub fn tick(self) -> i128 {
        if self.counts_nanos() { 1 } else { 1000 }
    }

    /// Whether every value of this type is also a value of `wider`, so that no conversion block is needed.
    pub fn widens_to(self, wider: Self) -> bool {
        let (from, to) = (self.repr(), wider.repr());
        let same_family = (self.is_integer() && wider.is_integer() && (to.is_signed() || !from.is_signed()))
            || (self.is_bit_string() && wider.is_bit_string());
        let exact_as_real = (self.is_integer() || self.is_real()) && wider.is_real();
        self == wider || ((same_family || exact_as_real) && from.width() < to.width())
    }

    /// The leaf for a number that was written without a type, if this type can hold it.
    pub fn accept(self, number: Number) -> Option<Bits> {
        let repr = self.repr();
        match number {
            _ if self.temporal().is_some() => None,
            _ if self.is_real() => {
                Some(repr.real_bits(number.as_f64())).filter(|bits| repr.number(*bits).as_f64().is_finite())
            }
            Number::Integer(integer) => repr.range().contains(&integer).then(|| repr.wrap(integer)),
            Number::Real(_) => None,
        }
    }
}

impl Repr {
    /// The number of bits.
    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    pub fn bytes(self) -> usize {
        self.width().div_ceil(8) as usize
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The values of an integer representation.
    pub fn range(self) -> std::ops::RangeInclusive<i128> {
        let count = 1_i128 << self.width();
        if self.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    /// Keeps the low bits of `integer`, as a PLC does on overflow.
    pub fn wrap(self, integer: i128) -> Bits {
        let spare = 64 - self.width();
        let raised = (integer as u64) << spare;
        if self.is_signed() { (raised as i64 >> spare) as Bits } else { raised >> spare }
    }

    pub fn real_bits(self, real: f64) -> Bits {
        if self == Self::F32 { (real as f32).to_bits().into() } else { real.to_bits() }
    }

    pub fn number(self, bits: Bits) -> Number {
        match self {
            Self::F32 => Number::Real(f32::from_bits(bits as u32).into()),
            Self::F64 => Number::Real(f64::from_bits(bits)),
            _ if self.is_signed() => Number::Integer((bits as i64).into()),
            _ => Number::Integer(bits.into()),
        }
    }
}

impl Number {
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }

    /// The type that the number takes when nothing else decides.
    pub fn default_type(self) -> Scalar {
        let fitting = [Scalar::Dint, Scalar::Lint, Scalar::Ulint].into_iter().find(|ty| ty.accept(self).is_some());
        fitting.unwrap_or(Scalar::Lreal)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Real(real) => write!(out, "{real:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Scalar::*;
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_variants() {
        assert!(Scalar::all().enumerate().all(|(position, scalar)| scalar as usize == position));
    }

    #[test]
    fn only_lossless_widening_is_implicit() {
        for (from, to) in [(Int, Dint), (Uint, Dint), (Int, Real), (Dint, Lreal), (Real, Lreal), (Byte, Word)] {
            assert!(from.widens_to(to), "{from:?} to {to:?}");
        }
        for (from, to) in [(Int, Udint), (Uint, Int), (Dint, Real), (Lint, Lreal), (Word, Dint), (Bool, Int)] {
            assert!(!from.widens_to(to), "{from:?} to {to:?}");
        }
    }
}
