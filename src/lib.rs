//! A PLC-style function-block simulator.

mod circuit;
mod cli;
mod compile;
mod engine;
mod exchange;
mod limits;
mod primitives;
mod simulator;
mod syntax;
mod value;

/// The `fbdsim` executable's entry point. It is no part of the stable interface.
#[doc(hidden)]
pub use cli::main as run_command_line;
