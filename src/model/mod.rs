//! A compiled diagram, whatever language it was written in.

pub mod command_queues;
mod families;
mod inside;
mod probe;
mod schedule;
mod site;
mod state;
mod unit;
mod walk;

pub use families::Family;
pub use probe::{Access, Probe, Reading, Target, Understood, Wires};
pub use site::Place;
pub use state::{StateTable, Variable, VariableKind};
pub use unit::{Instance, Member, Members, Origin, Schedule, Unit};
