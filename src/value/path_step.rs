//! One step on the way to a part of something.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PathStep {
    /// A member of a unit, or a field of a structure.
    Name(Name),
    Index(i64),
    /// `[*]`: every element, gathered into an array.
    All,
}

/// As it is written after another step.
impl fmt::Display for PathStep {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(out, ".{name}"),
            Self::Index(index) => write!(out, "[{index}]"),
            Self::All => out.write_str("[*]"),
        }
    }
}
