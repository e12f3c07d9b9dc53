//! The name of a signal or a box anywhere in a diagram.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use crate::value::{Name, PathStep};

/// Such as `row[3].cell[4].closed`. It starts with a name, but for that of the top, which is empty. Letter case plays
/// no part in whether two are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SignalPath(Vec<PathStep>);

impl SignalPath {
    pub const TOP: Self = Self(Vec::new());

    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    pub fn steps(&self) -> &[PathStep] {
        &self.0
    }

    /// The path of a member or a field of what this one names.
    pub fn child(&self, name: &Name) -> Self {
        self.with([PathStep::Name(name.clone())])
    }

    pub fn with(&self, steps: impl IntoIterator<Item = PathStep>) -> Self {
        Self(self.0.iter().cloned().chain(steps).collect())
    }

    /// `inner` starts inside what this one names.
    pub fn join(&self, inner: &Self) -> Self {
        self.with(inner.0.iter().cloned())
    }

    pub fn starts_with(&self, outer: &Self) -> bool {
        self.0.starts_with(&outer.0)
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.iter().filter_map(|step| if let PathStep::Name(name) = step { Some(name) } else { None })
    }

    pub fn indices(&self) -> impl Iterator<Item = i64> {
        self.0.iter().filter_map(|step| if let PathStep::Index(index) = step { Some(*index) } else { None })
    }

    /// Each name with the indices that follow it: `row[3]`, `cell[4]` and `closed`.
    pub fn segments(&self) -> impl Iterator<Item = Self> {
        self.0.chunk_by(|_, next| !matches!(next, PathStep::Name(_))).map(|steps| Self(steps.to_vec()))
    }

    /// What lies before the last segment, and that segment. The top has none.
    pub fn split_last(&self) -> Option<(Self, Self)> {
        let (outer, last) = self.0.split_at(self.0.iter().rposition(|step| matches!(step, PathStep::Name(_)))?);
        Some((Self(outer.to_vec()), Self(last.to_vec())))
    }
}

impl From<Name> for SignalPath {
    fn from(name: Name) -> Self {
        Self(vec![PathStep::Name(name)])
    }
}

/// As the diagram language reads it, and as traces and recordings store it.
impl fmt::Display for SignalPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.0.iter().try_for_each(|step| write!(text, "{step}"))?;
        out.pad(text.strip_prefix('.').unwrap_or(&text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(row: &str) -> SignalPath {
        let row = SignalPath::from(Name::new(row)).with([PathStep::Index(-3), PathStep::All]);
        row.child(&Name::new("a.b"))
    }

    #[test]
    fn it_is_written_as_source_text() {
        assert_eq!(cell("Row").to_string(), "Row[-3][*].`a.b`");
        assert_eq!(SignalPath::TOP.to_string(), "");
    }

    #[test]
    fn letter_case_does_not_count() {
        assert_eq!(cell("Row"), cell("ROW"));
    }

    #[test]
    fn it_parts_before_each_name() {
        let segments: Vec<_> = cell("row").segments().collect();
        assert_eq!(segments.iter().map(SignalPath::to_string).collect::<Vec<_>>(), ["row[-3][*]", "`a.b`"]);
        assert_eq!(cell("row").split_last(), Some((segments[0].clone(), segments[1].clone())));
        assert_eq!(SignalPath::TOP.split_last(), None);
    }
}
