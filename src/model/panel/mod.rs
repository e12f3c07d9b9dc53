//! A panel as a tree of widgets whose properties are probes. Nothing here draws.

mod catalogue;
mod contact;
pub mod image;
mod widget;

pub use catalogue::{COMMON, ProcessKind, Property, PropertyType, WIDGETS, WidgetKind, WidgetSpec};
pub use contact::Contacts;
pub use widget::{Contact, Picture, Widget};
