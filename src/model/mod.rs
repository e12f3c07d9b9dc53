//! A compiled diagram, whatever language it was written in. Nothing here is a syntax tree.
//!
//! Each block is compiled once for each set of parameters, into a [`Unit`]. Expansion then copies the units' circuits
//! into one graph, where a signal's path is only a sum of offsets.

mod assembly;
mod command_queues;
mod declaration;
mod definitions;
pub mod device;
mod enable;
mod expansion;
mod foreign;
pub mod formula;
mod instance;
mod lane_groups;
mod library_boxes;
pub mod network;
pub mod panel;
mod paths;
mod primitive;
mod probe;
mod schedule;
pub mod script;
mod site;
mod size;
mod state;
mod target;
#[cfg(test)]
mod tests;
mod unit;

pub use assembly::{Blocks, assemble};
pub use declaration::{Declaration, DeclaredAddress, Role};
pub use definitions::{Constant, Definitions, variant_of};
pub use enable::{add_enable, add_enable_and_eno, feed_enable, feed_named_wire};
pub use expansion::ExpansionError;
pub use foreign::ForeignFile;
pub use lane_groups::LaneGroup;
pub use library_boxes::OpenBoxes;
pub use probe::{NodeValues, Probe, Reading};
pub use schedule::{DEFAULT_PERIOD, Schedule, Task};
pub use script::When;
pub use site::{Place, Site};
pub use size::{check_size, too_many_elements, within_limits};
pub use state::{StateTable, Variable, VariableKind};
pub use target::{Access, ActionKind, Misuse, Target};
pub use unit::{Instance, Macro, Member, Members, Origin, Unit};
