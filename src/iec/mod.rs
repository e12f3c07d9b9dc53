//! The languages of IEC 61131-3, as other tools write them.
//!
//! A file is read into a [`project::Project`]. A POU's body is a sequence: it may read a variable, write it and read it
//! again. Lowering runs that sequence on symbols, so that each write becomes a wire of a [`Network`], and a read before
//! the first write becomes `prev`.

mod body_language;
mod chart;
mod check;
mod comments;
mod dialect;
mod embedded;
mod guesses;
mod ladder;
mod lower;
mod openplc4;
mod order;
mod outer;
mod overlap;
mod places;
mod plcopen;
mod print;
mod problem;
mod project;
mod specialise;
mod st;
#[cfg(test)]
mod tests;
mod tree;
mod twincat;
mod types;
mod written;
mod written_text;
mod xml;

use std::sync::Arc;

pub use body_language::BodyLanguage;
pub use chart::{print_action, print_step, print_transition};
pub use embedded::{EmbeddedText, Linking};
pub use ladder::{Ordering, print_rung};
use lower::Lowering;
pub use lower::{LibraryPin, STANDARD_BLOCKS, STANDARD_FUNCTIONS, is_standard_function};
pub use st::{
    NameKind, OuterName, Outline, SectionOwner, TextSection, VariableList, WrittenDeclaration, closing_brace,
    highlights, meaningful_parts, plain_words, trailing_comment, used_names, variable_lists,
};
pub use written::WrittenPou;

use crate::model::formula::{NotKept, TypedPou};
use crate::model::network::Network;
use crate::model::{ForeignFile, Unit};
use crate::source::{Diagnostic, Dialect, FileId, Language, Source};
use crate::value::{Name, NameMap, Type};

/// The pins of a macro in a dialect's library, if there is one of that name.
pub type FindVariant = fn(&Name) -> Option<Vec<LibraryPin>>;

/// A project that has been read. Its POUs are lowered when they are asked for, so only those have to be sound.
#[derive(Debug)]
pub struct IecFile {
    /// What messages call it.
    name: String,
    project: project::Project,
    overlaps: overlap::Overlaps,
    find_variant: FindVariant,
}

impl IecFile {
    /// `source` is the one of `files`, or else their folder.
    pub fn read(
        source: &Source,
        files: &[(FileId, &Source)],
        find_variant: FindVariant,
    ) -> Result<Self, Box<Diagnostic>> {
        let read = match (source.language, files) {
            (Language::Plcopen, [(file, _)]) => plcopen::read(*file, &source.text, source.dialect),
            (Language::Openplc4, _) => openplc4::read(source, files),
            (Language::Twincat, _) => twincat::read(source, files),
            _ => st::read(source, files),
        };
        Self::new(&source.name, read, find_variant)
    }

    fn new(
        name: &str,
        read: problem::Checked<project::Project>,
        find_variant: FindVariant,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut project = read.map_err(|problem| problem.about(name))?;
        project.problems.extend(guesses::warnings(&project));
        specialise::apply(&mut project);
        Ok(Self { name: name.to_owned(), overlaps: overlap::Overlaps::new(&project), project, find_variant })
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::new(&self.project, &self.overlaps, self.find_variant)
    }
}

impl project::Project {
    fn new_types(&self) -> types::Types<'_> {
        let mut types = types::Types::new(self);
        types.resolved.extend(self.outer.types.clone());
        types
    }
}

impl ForeignFile for IecFile {
    fn diagram(&self, top: Option<&str>) -> Result<Arc<Network>, Box<Diagnostic>> {
        self.lowering().diagram(&self.name, top)
    }

    fn blocks(&self) -> NameMap<Arc<Network>> {
        self.lowering().library()
    }

    fn types(&self) -> NameMap<Type> {
        let mut types = self.project.new_types();
        self.project.types.keys().filter_map(|name| Some((name.clone(), types.named(name).ok()?))).collect()
    }

    fn typed_pou(&self, unit: &Unit, target: Dialect) -> Option<Result<TypedPou, NotKept>> {
        self.lowering().typed(unit, target)
    }

    fn dialect(&self) -> Dialect {
        self.project.dialect
    }

    fn library(&self) -> &'static str {
        self.project.dialect.rules().library
    }
}
