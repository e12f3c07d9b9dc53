//! The index of the built-in libraries. Each is parsed at most once for it, and only when its blocks are asked for.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::syntax::ast::Block;
use super::syntax::parse_file;
use crate::source::{FileId, Source};
use crate::value::Name;

#[derive(Debug)]
pub struct Libraries(Vec<Library>);

#[derive(Debug)]
pub struct Library {
    /// Its name is a path such as `blocks/games/random.fbd`.
    pub source: Source,
    blocks: OnceLock<Vec<Arc<Block>>>,
}

impl Libraries {
    pub fn new(sources: Vec<Source>) -> Self {
        Self(sources.into_iter().map(|source| Library { source, blocks: OnceLock::new() }).collect())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Library> {
        self.0.iter()
    }

    /// The libraries whose blocks need no `use`.
    pub fn standard(&self) -> impl Iterator<Item = &Library> {
        self.iter().filter(|library| library.is_standard())
    }

    /// By a name such as `games/random.fbd`.
    pub fn get(&self, file_name: &str) -> Option<&Library> {
        let name = Path::new("blocks").join(file_name.to_lowercase());
        self.iter().find(|library| Path::new(&library.source.name) == name)
    }

    pub fn has(&self, source: &Source) -> bool {
        source.path.is_none() && self.iter().any(|library| library.source.name == source.name)
    }

    /// The name of a library that has a block of this name.
    pub fn holder_of(&self, block: &Name) -> Option<&str> {
        self.iter().rfind(|library| library.blocks().iter().any(|it| it.name.name == *block)).map(Library::name)
    }
}

impl Library {
    /// What `use` knows it by.
    pub fn name(&self) -> &str {
        Self::name_of(&self.source)
    }

    pub fn name_of(source: &Source) -> &str {
        source.name.trim_start_matches("blocks/").trim_end_matches(".fbd")
    }

    pub fn is_standard(&self) -> bool {
        // A project of any dialect may call the common blocks, and so may its imported copy.
        self.name().starts_with("standard/") || self.name() == "dialects/common"
    }

    /// The spans in them point into `source` as if it were the main file.
    pub fn blocks(&self) -> &[Arc<Block>] {
        self.blocks.get_or_init(|| parse_file(FileId::MAIN, &self.source.text).0.blocks)
    }
}
