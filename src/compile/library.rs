//! The `.fbd` files that are embedded in the executable.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};

use crate::fbd::syntax::parse_file;
use crate::source::{FileId, Source};
use crate::value::{Name, NameMap};

static BLOCKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/blocks");
static DIAGRAMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/diagrams");

/// A family of PLC tools. The standard blocks that differ there are in a library under `blocks/dialects`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Openplc,
    Codesys,
}

impl FromStr for Dialect {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_lowercase().as_str() {
            "openplc" | "beremiz" => Ok(Self::Openplc),
            "codesys" | "twincat" => Ok(Self::Codesys),
            _ => Err("the dialects are openplc (or beremiz) and codesys (or twincat)"),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Openplc { "OpenPLC" } else { "CODESYS" })
    }
}

pub fn is_built_in(source: &Source) -> bool {
    source.path.is_none() && source.name.strip_prefix("blocks/").is_some_and(|name| BLOCKS.contains(name))
}

/// The files whose blocks need no `use`.
pub fn standard() -> Vec<Source> {
    BLOCKS.get_dir("standard").map_or_else(Vec::new, |folder| sources_in("blocks", folder))
}

/// Every library, the standard ones included.
pub fn libraries() -> Vec<Source> {
    sources_in("blocks", &BLOCKS)
}

pub fn diagrams() -> Vec<Source> {
    sources_in("diagrams", &DIAGRAMS)
}

/// A built-in diagram, by a name such as `traffic_light`.
pub fn diagram(name: &str) -> Option<Source> {
    embedded(&format!("diagrams/{}.fbd", name.to_lowercase()))
}

/// What [`diagram`] knows a built-in diagram by.
pub fn diagram_name(source: &Source) -> &str {
    source.name.trim_start_matches("diagrams/").trim_end_matches(".fbd")
}

/// A built-in library, by a name such as `games/random.fbd`.
pub fn library(file_name: &str) -> Option<Source> {
    embedded(&format!("blocks/{}", file_name.to_lowercase()))
}

/// What `use` knows a built-in library by.
pub fn library_name(source: &Source) -> &str {
    source.name.trim_start_matches("blocks/").trim_end_matches(".fbd")
}

/// The built-in library that has a block of this name.
pub fn holder_of(block: &Name) -> Option<&'static str> {
    static HOLDERS: LazyLock<NameMap<String>> = LazyLock::new(|| {
        let blocks_of = |source: Source| {
            let blocks = parse_file(FileId::NONE, &source.text).0.blocks.into_iter();
            blocks.map(move |block| (block.name.name.clone(), library_name(&source).to_owned()))
        };
        libraries().into_iter().flat_map(blocks_of).collect()
    });
    HOLDERS.get(block).map(String::as_str)
}

fn embedded(path: &str) -> Option<Source> {
    let (root, rest) = path.split_once('/')?;
    let folder = [("blocks", &BLOCKS), ("diagrams", &DIAGRAMS)].into_iter().find(|(name, _)| *name == root)?.1;
    source(root, folder.get_file(rest)?)
}

fn sources_in(root: &str, folder: &Dir) -> Vec<Source> {
    let own = folder.files().filter_map(|file| source(root, file));
    own.chain(folder.dirs().flat_map(|inner| sources_in(root, inner))).collect()
}

fn source(root: &str, file: &File) -> Option<Source> {
    let name = format!("{root}/{}", file.path().to_str()?);
    Some(Source::new(name, file.contents_utf8()?)).filter(|source| source.name.ends_with(".fbd"))
}
