//! The languages that the body of a macro can have, other than boxes.

use super::project::Pou;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyLanguage {
    /// Structured Text or IL.
    Text,
    Ladder,
    Chart,
}

impl BodyLanguage {
    pub const ALL: [Self; 3] = [Self::Text, Self::Ladder, Self::Chart];

    /// The word before its braces in a diagram's file.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Text => "st",
            Self::Ladder => "ladder",
            Self::Chart => "sfc",
        }
    }

    pub fn of_keyword(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.keyword().eq_ignore_ascii_case(word))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "Structured Text",
            Self::Ladder => "ladder",
            Self::Chart => "SFC",
        }
    }
}

impl Pou {
    /// None for boxes.
    pub fn language(&self) -> Option<BodyLanguage> {
        match self.text() {
            Some(body) if body.chart.is_some() => Some(BodyLanguage::Chart),
            _ if self.notation() == super::project::Notation::Ladder => Some(BodyLanguage::Ladder),
            text => text.map(|_| BodyLanguage::Text),
        }
    }
}
