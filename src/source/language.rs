//! Which language a file is in.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Diagram,
    Plcopen,
    /// Structured Text or IL, with their declarations.
    St,
    /// The files of OpenPLC Editor 4 that are not plain Structured Text.
    Openplc4,
    /// TwinCAT's `.TcPOU` and its kin.
    Twincat,
}

impl Language {
    pub fn is_diagram(&self) -> bool {
        *self == Self::Diagram
    }

    /// Whether it is another tool's format, which fbdsim reads and never changes.
    pub fn is_read_only(self) -> bool {
        !matches!(self, Self::Diagram | Self::St)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Diagram => "the diagram language",
            Self::Plcopen => "PLCopen XML",
            Self::St => "Structured Text",
            Self::Openplc4 => "an OpenPLC 4 project",
            Self::Twincat => "a TwinCAT project",
        }
    }
}

/// A family of PLC tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// OpenPLC 3 and Beremiz, which compile with matiec.
    Openplc,
    /// OpenPLC 4.
    Openplc4,
    /// CODESYS and TwinCAT.
    Codesys,
}

#[derive(Debug, thiserror::Error)]
#[error("the dialects are openplc (or beremiz), openplc4, and codesys (or twincat)")]
pub struct UnknownDialect;

impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(name: &str) -> Result<Self, UnknownDialect> {
        match name.to_lowercase().as_str() {
            "openplc" | "openplc3" | "beremiz" => Ok(Self::Openplc),
            "openplc4" => Ok(Self::Openplc4),
            "codesys" | "twincat" => Ok(Self::Codesys),
            _ => Err(UnknownDialect),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Openplc => "OpenPLC",
            Self::Openplc4 => "OpenPLC 4",
            Self::Codesys => "CODESYS",
        })
    }
}
