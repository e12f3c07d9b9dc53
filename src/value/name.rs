//! Names, which match in any letter case.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub type NameMap<T> = rustc_hash::FxHashMap<Name, T>;

/// A name as its author spelled it. Two names are equal if they differ only in letter case.
#[derive(Clone, Debug)]
pub struct Name(Arc<Spellings>);

#[derive(Debug)]
struct Spellings {
    written: Box<str>,
    folded: String,
    /// The hash of `folded`, kept because the compiler looks a name up again for each element of an array.
    hash: u64,
}

impl Name {
    pub fn new(spelling: &str) -> Self {
        let folded = spelling.to_lowercase();
        Self(Arc::new(Spellings {
            written: spelling.into(),
            hash: rustc_hash::FxBuildHasher.hash_one(&folded),
            folded,
        }))
    }

    pub fn as_str(&self) -> &str {
        &self.0.written
    }

    /// Compares with a keyword or the name of something built in; those are all ASCII.
    pub fn is(&self, word: &str) -> bool {
        self.0.folded.eq_ignore_ascii_case(word)
    }

    /// Whether the name can be written without backticks wherever a name may stand.
    fn is_plain(&self) -> bool {
        let mut letters = self.as_str().chars();
        letters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
            && letters.all(unicode_ident::is_xid_continue)
            && !["true", "false"].iter().any(|literal| self.is(literal))
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|spelling| Self::new(&spelling))
    }
}

/// Writes the name as source text: in backticks if it needs them.
impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_plain() { out.pad(self.as_str()) } else { out.pad(&format!("`{}`", self.as_str())) }
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.hash == other.0.hash && self.0.folded == other.0.folded
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

/// The candidate that `typed` is most likely a slip for, if any is close.
pub fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let typed = typed.to_lowercase();
    let tolerance = typed.chars().count().div_ceil(3).min(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(typed.len()) <= 4 * tolerance)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_in_any_case_and_script() {
        assert_eq!(Name::new("Größe_Ω"), Name::new("gRÖße_ω"));
        assert_ne!(Name::new("pump1"), Name::new("pump2"));
    }

    #[test]
    fn odd_names_are_written_in_backticks() {
        let written = ["насос", "in", "TRUE", "two words", "1st"].map(|name| Name::new(name).to_string());
        assert_eq!(written, ["насос", "in", "`TRUE`", "`two words`", "`1st`"]);
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(nearest("strat", ["stop", "start"]), Some("start"));
        assert_eq!(nearest("level", ["stop", "start"]), None);
    }
}
