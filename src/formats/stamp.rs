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

impl Stamp {
    pub fn on(self, contents: impl Serialize) -> impl Serialize {
        Stamped { stamp: self, contents }
    }

    /// The stamp is checked first, since a later version may have other fields.
    pub fn read<T: DeserializeOwned>(self, text: &str) -> Result<T, String> {
        let claim: Claim = serde_json::from_str(text).map_err(|error| describe(&error))?;
        match claim.version {
            _ if claim.format.as_deref() != Some(self.format) => {
                Err(format!("its `format` is not \"{}\"", self.format))
            }
            None => Err("it has no `version`".into()),
            Some(version) if version > self.version => {
                Err(format!("it is of version {version}, and this fbdsim reads up to version {}", self.version))
            }
            Some(_) => serde_json::from_str(text).map_err(|error| describe(&error)),
        }
    }
}

/// Without the byte order mark that some editors add.
pub fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// A line of JSON Lines is always line 1 to the parser, which would mislead.
pub fn describe(error: &serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column ", " at column ")
}
