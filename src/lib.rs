//! A PLC-style function-block simulator. To embed it without egui, turn off the default features.
//!
//! ```
//! let mut starter = fbdsim::Simulator::open("motor_starter")?;
//! starter.send("start")?;
//! while starter.period() * (starter.scans() as u32) < std::time::Duration::from_secs(3) {
//!     starter.scan();
//! }
//! assert_eq!(starter.read("running")?.as_bool(), Some(true));
//!
//! starter.set("overload", true)?;
//! starter.scan();
//! assert_eq!(starter.read("tripped and not running")?.to_string(), "TRUE");
//! # Ok::<(), fbdsim::Error>(())
//! ```

// Editing, rewinding and the rest of what only the window does are unused without it.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]
// So is what only the command line does, in a web page.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod circuit;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod compile;
mod drawing;
mod editing;
#[cfg(not(target_family = "wasm"))]
mod embedding;
mod engine;
mod export;
mod fbd;
mod formats;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod fuzzing;
mod host;
mod iec;
mod limits;
mod link;
mod model;
mod primitives;
mod prove;
mod simulator;
mod source;
#[cfg(feature = "gui")]
mod ui;
mod value;
mod workbench;

/// The `fbdsim` executable's entry point. It is no part of the stable interface.
#[doc(hidden)]
#[cfg(not(target_family = "wasm"))]
pub use cli::main as run_command_line;
#[cfg(not(target_family = "wasm"))]
pub use embedding::{Builder, Diagnostic, Error, Place, Reading, Signal, Simulator};
pub use source::Dialect;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

/// Private modules, opened to this crate's own benchmarks. They change without notice.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::compile::Engine;
    pub use crate::compile::{Options, Program, compile};
    pub use crate::drawing::Sheet;
    pub use crate::editing::{Document, Edit, Pin, View};
    pub use crate::engine::reference::Reference;
    pub use crate::formats::{open, recording, stimulus};
    pub use crate::host::Desktop;
    pub use crate::link::{Links, Map, Server, Side, assign, run_in_real_time};
    pub use crate::model::{ActionKind, NodeValues, OpenBoxes};
    pub use crate::simulator::Action;
    pub use crate::simulator::why::why;
    pub use crate::simulator::{Retained, Scenario, Session, scan_with};
    pub use crate::source::{Language, Source};
    #[cfg(feature = "gui")]
    pub use crate::ui::{App, Launch};
    pub use crate::value::{Name, Value};
    pub use crate::workbench::{Setup, Workbench};
}
