//! How the front ends reach one another's blocks.

use std::fmt::Debug;
use std::sync::Arc;

use super::Unit;
use super::formula::{NotKept, TypedPou};
use super::network::Network;
use crate::source::{Diagnostic, Dialect};
use crate::value::{NameMap, Type};

/// A file in another language than the diagram language, as the compiler sees it.
pub trait ForeignFile: Debug + Send + Sync {
    /// What runs when the file is opened, or else the block called `top`.
    fn diagram(&self, top: Option<&str>) -> Result<Arc<Network>, Box<Diagnostic>>;
    /// What a file that uses it can call.
    fn blocks(&self) -> NameMap<Arc<Network>>;
    fn types(&self) -> NameMap<Type>;
    fn dialect(&self) -> Dialect;

    /// None unless the unit is one of its POUs, and is not boxes.
    fn typed_pou(&self, unit: &Unit, target: Dialect) -> Option<Result<TypedPou, NotKept>>;

    /// The built-in library that holds each [`BlockRef::Named`](super::network::BlockRef::Named) of its networks.
    fn library(&self) -> &'static str;
}
