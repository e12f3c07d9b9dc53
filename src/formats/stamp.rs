//! The `format` and `version` fields with which each of our JSON files starts.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize)]
pub struct Stamp {
    pub format: &'static str,
    pub version: u32,
}

#[derive(Serialize)]
struct Stamped<T> {
    #[serde(flatten)]
    stamp: Stamp,
    #[serde(flatten)]
    contents: T,
}

#[derive(Deserialize)]
struct Claim {
    format: Option<String>,
    version: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    /// A line of JSON Lines is always line 1 to the parser, which would mislead.
    #[error("{}", .0.to_string().replace(" at line 1 column ", " at column "))]
    Syntax(#[from] serde_json::Error),
    #[error("its `format` is not \"{0}\"")]
    OtherFormat(&'static str),
    #[error("it has no `version`")]
    NoVersion,
    #[error("it is of version {found}, and this fbdsim reads up to version {newest}")]
    TooNew { found: u32, newest: u32 },
}

impl Stamp {
    pub fn on(self, contents: impl Serialize) -> impl Serialize {
        Stamped { stamp: self, contents }
    }

    /// The stamp is checked first, since a later version may have other fields.
    pub fn read<T: DeserializeOwned>(self, text: &str) -> Result<T, JsonError> {
        let claim: Claim = serde_json::from_str(text)?;
        match claim.version {
            _ if claim.format.as_deref() != Some(self.format) => Err(JsonError::OtherFormat(self.format)),
            None => Err(JsonError::NoVersion),
            Some(found) if found > self.version => Err(JsonError::TooNew { found, newest: self.version }),
            Some(_) => Ok(serde_json::from_str(text)?),
        }
    }
}

/// Without the byte order mark that some editors add.
pub fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}
