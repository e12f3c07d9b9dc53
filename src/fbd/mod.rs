//! The diagram language: its syntax, what its names mean, its checks, and its lowering to units.

pub mod declarations;
mod effort;
pub mod expand;
pub mod expression;
pub mod panel;
mod pins;
pub mod scope;
pub mod script;
pub mod syntax;
mod terms;
mod trial;
mod unused;
mod workspace;

pub use pins::{InputPin, Pins};
pub use terms::Terms;
pub use workspace::{Callee, Definition, FindFile, Workspace};
