//! A signal's value.

use std::fmt;

use crate::model;
use crate::value::{Number, Type};

/// What a signal held at the end of a scan. It displays as a literal of the diagram language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading(pub(super) model::Reading);

impl Reading {
    /// The value of a BOOL.
    pub fn as_bool(&self) -> Option<bool> {
        self.0.value.ty.widens_to(&Type::BOOL).then(|| self.0.value.is_true())
    }

    /// The exact value of an integer or a bit string, if it fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.integer()?.try_into().ok()
    }

    /// The exact value of an integer or a bit string, if it is not negative.
    pub fn as_u64(&self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    /// A number, a TIME in milliseconds, a BOOL as 0 or 1, or the position of an enumeration's value.
    pub fn as_f64(&self) -> Option<f64> {
        self.0.value.as_f64()
    }

    /// The text of a STRING.
    pub fn as_text(&self) -> Option<String> {
        self.0.value.as_text()
    }

    /// Whether any part of it has bad quality.
    pub fn is_bad(&self) -> bool {
        self.0.is_bad
    }

    fn integer(&self) -> Option<i128> {
        let scalar = self.0.value.ty.as_scalar().filter(|scalar| scalar.is_integer() || scalar.is_bit_string())?;
        match scalar.repr().number(self.0.value.leaves[0]) {
            Number::Integer(integer) => Some(integer),
            Number::Real(_) => None,
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.value.fmt(out)
    }
}
