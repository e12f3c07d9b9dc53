//! The diagram language: its syntax, what its names mean, its checks, and its lowering to units.

mod as_network;
mod budget;
mod declarations;
mod devices;
mod equations;
mod expand;
mod expression;
mod images;
mod libraries;
mod load;
mod loops;
mod observer;
pub mod panel;
mod pins;
mod print;
mod scope;
mod script;
pub mod syntax;
mod terms;
mod text;
mod top;
mod trial;
mod unused;
mod workspace;

pub use expand::Expander;
pub use images::{RefusedImage, image_declaration};
pub use libraries::{Libraries, Library};
pub use load::FindFile;
pub use loops::describe_loop;
pub use observer::Observer;
pub use pins::{InputPin, Pins};
pub use print::{KeptText, print, print_section, print_text_block};
pub use terms::Terms;
pub use top::Top;
pub use workspace::{Callee, Definition, Workspace};
