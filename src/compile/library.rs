//! The `.fbd` files that are embedded in the executable.

use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};

use crate::fbd::Libraries;
use crate::source::Source;

static BLOCKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/blocks");
static DIAGRAMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/diagrams");
static COURSE: Dir = include_dir!("$CARGO_MANIFEST_DIR/exercises/course");

pub fn index() -> &'static Libraries {
    static INDEX: LazyLock<Libraries> = LazyLock::new(|| Libraries::new(sources_in("blocks", &BLOCKS)));
    &INDEX
}

/// The files whose blocks need no `use`.
pub fn standard() -> Vec<Source> {
    index().standard().map(|library| library.source.clone()).collect()
}

/// Every library, the standard ones included.
pub fn libraries() -> Vec<Source> {
    index().iter().map(|library| library.source.clone()).collect()
}

pub fn diagrams() -> Vec<Source> {
    sources_in("diagrams", &DIAGRAMS)
}

/// In the order of the course.
pub fn exercises() -> Vec<Source> {
    sources_in("course", &COURSE)
}

/// A built-in diagram or exercise, by a name such as `traffic_light` or `course/02_seal_in`.
pub fn diagram(name: &str) -> Option<Source> {
    let file_name = format!("{}.fbd", name.to_lowercase());
    exercise(&file_name).or_else(|| source("diagrams", DIAGRAMS.get_file(file_name)?))
}

/// By a name such as `course/02_seal_in.fbd`.
pub fn exercise(file_name: &str) -> Option<Source> {
    source("course", COURSE.get_file(file_name.strip_prefix("course/")?)?)
}

/// What [`diagram`] knows a built-in diagram by.
pub fn diagram_name(source: &Source) -> &str {
    source.name.trim_start_matches("diagrams/").trim_end_matches(".fbd")
}

/// A built-in library, by a name such as `games/random.fbd`.
pub fn library(file_name: &str) -> Option<Source> {
    index().get(file_name).map(|library| library.source.clone())
}

fn sources_in(root: &str, folder: &Dir) -> Vec<Source> {
    let own = folder.files().filter_map(|file| source(root, file));
    own.chain(folder.dirs().flat_map(|inner| sources_in(root, inner))).collect()
}

fn source(root: &str, file: &File) -> Option<Source> {
    let name = format!("{root}/{}", file.path().to_str()?);
    Some(Source::new(name, file.contents_utf8()?)).filter(|source| source.name.ends_with(".fbd"))
}
