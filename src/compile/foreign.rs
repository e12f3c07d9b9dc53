//! Which front end reads a file that is not in the diagram language.

use std::sync::Arc;

use super::library;
use crate::fbd::syntax::ast::Statement;
use crate::iec::{IecFile, LibraryPin};
use crate::model::ForeignFile;
use crate::model::Role;
use crate::source::{DiagnosticResult, FileId, Source};
use crate::value::{Name, Scalar};

pub fn read(source: &Source, files: &[(FileId, &Source)]) -> DiagnosticResult<Arc<dyn ForeignFile>> {
    Ok(Arc::new(read_project(source, files)?))
}

pub fn read_project(source: &Source, files: &[(FileId, &Source)]) -> DiagnosticResult<IecFile> {
    IecFile::read(source, files, pins_of_variant)
}

pub fn pins_of_variant(name: &Name) -> Option<Vec<LibraryPin>> {
    let dialects = library::index().iter().filter(|library| library.name().starts_with("dialects/"));
    let block = dialects.flat_map(|library| library.blocks()).find(|block| block.name.name == *name)?;
    let pin = |pin: &Statement| LibraryPin {
        name: pin.name.name.clone(),
        ty: pin.ty.as_ref().and_then(|ty| Scalar::named(ty.name.name.as_str())),
        is_input: pin.role == Role::Input,
    };
    Some(block.statements.iter().filter(|statement| statement.role != Role::Local).map(pin).collect())
}
