//! A unit as signals and the steps that work them out, in no order yet and for no particular file format.

pub mod blocks;
mod boxes;
mod build;
mod carriers;
mod circuits;
mod expansion;
mod parts;
mod quality;
mod schedule;
mod standard;
mod written;

pub use build::Routines;
pub use expansion::bits_for;
pub use parts::{Call, Loop, Routine, RoutineKind, RoutineSignal, Step, Work, WrittenRoutine};
