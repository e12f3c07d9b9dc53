//! Types, values and how they are written.
//!
//! Every value is a flat list of scalar *leaves*, so the layers above never meet an array, a structure or a string.

use serde::{Deserialize, Serialize};

mod calendar;
mod duration;
mod from_string;
mod name;
mod path_step;
mod scalar;
mod text;
mod to_string;
mod types;

pub use calendar::{DAY, Moment};
pub use duration::{Duration, TimeError};
pub use from_string::from_string;
pub use name::{Name, NameMap, nearest};
pub use path_step::PathStep;
pub use scalar::{Bits, Number, Repr, Scalar, Temporal};
pub use text::quote;
pub use to_string::{ShortText, Style, to_string};
pub use types::{Bounds, Enumeration, Field, Kind, Part, Type};

/// A typed constant, or what a signal holds at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Value {
    pub ty: Type,
    pub leaves: Vec<Bits>,
}

impl Value {
    pub fn scalar(scalar: Scalar, bits: Bits) -> Self {
        Self { ty: scalar.into(), leaves: vec![bits] }
    }

    pub fn boolean(value: bool) -> Self {
        Self::scalar(Scalar::Bool, value.into())
    }

    /// A string whose capacity is just enough.
    pub fn string(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    /// The same for bytes that need not be letters.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::bytes_cut_to(bytes, bytes.len().max(1) as u32)
    }

    /// As much of `text` as fits in `capacity` bytes.
    pub fn string_cut_to(text: &str, capacity: u32) -> Self {
        Self::bytes_cut_to(&text.as_bytes()[..text.floor_char_boundary(capacity as usize)], capacity)
    }

    /// A byte 0 ends the string.
    pub fn bytes_cut_to(bytes: &[u8], capacity: u32) -> Self {
        let ty = Type::from(Kind::String(capacity));
        let mut bytes: Vec<u8> = bytes.iter().copied().take(capacity as usize).take_while(|byte| *byte != 0).collect();
        bytes.resize(ty.leaf_count() * size_of::<Bits>(), 0);
        Self { ty, leaves: bytes.as_chunks().0.iter().map(|word| Bits::from_le_bytes(*word)).collect() }
    }

    pub fn default_of(ty: &Type) -> Self {
        Self { ty: ty.clone(), leaves: ty.default_leaves() }
    }

    /// Whether every bit of it is 0.
    pub fn is_zero(&self) -> bool {
        self.leaves.iter().all(|leaf| *leaf == 0)
    }

    /// Whether a BOOL is TRUE, a command is present, or a number is not zero.
    pub fn is_true(&self) -> bool {
        self.leaves[0] != 0
    }

    /// The value as a plot or a gauge shows it: a time or a date in milliseconds, an enumeration by position.
    pub fn as_f64(&self) -> Option<f64> {
        let bits = self.leaves[0];
        match self.ty.kind() {
            Kind::Scalar(Scalar::Time) => Some(Duration::from_bits(bits).as_millis()),
            Kind::Scalar(scalar) if scalar.temporal().is_some() => {
                Some(bits as i64 as f64 / (1_000_000 / scalar.tick()) as f64)
            }
            Kind::Scalar(scalar) => Some(scalar.repr().number(bits).as_f64()),
            Kind::Enum(_) | Kind::Command(_) => Some(bits as f64),
            Kind::String(_) | Kind::Array(..) | Kind::Struct(..) => None,
        }
    }

    /// Those of a string.
    pub fn as_bytes(&self) -> Option<Vec<u8>> {
        self.ty.capacity()?;
        Some(self.leaves.iter().flat_map(|word| word.to_le_bytes()).take_while(|byte| *byte != 0).collect())
    }

    pub fn as_text(&self) -> Option<String> {
        Some(text::decoded(&self.as_bytes()?))
    }

    pub fn part(&self, part: &Part) -> Self {
        Self { ty: part.ty.clone(), leaves: self.leaves[part.leaves()].to_vec() }
    }
}
