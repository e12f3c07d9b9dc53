//! The window. This is the only code that knows egui.
//!
//! Views borrow what they show and return [`Command`](command::Command)s. Menus, keys and tests send the same ones,
//! and [`App::apply`] hands each to the view or to the [`Workbench`](crate::workbench::Workbench) that it is for.

mod app;
mod apply;
mod bars;
#[cfg(target_family = "wasm")]
mod browser;
mod canvas;
mod command;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod dialogs;
mod editor;
mod following;
mod icons;
mod inspector;
mod navigator;
mod panel;
mod panes;
mod remembered;
mod remembering;
mod search;
mod settings;
mod square;
mod task;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod typing;
mod waking;

#[cfg(any(test, feature = "internals"))]
pub use app::App;
pub use app::Launch;
#[cfg(not(target_family = "wasm"))]
pub use desktop::open;
