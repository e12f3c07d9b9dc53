//! A loop, with those inside it, as a small program over registers of its own.
//!
//! It is one batch of the scan. It is interpreted at first, and runs as machine code once it has proved busy.

#[cfg(not(target_family = "wasm"))]
mod arithmetic;
mod compiler;
mod interpreter;
#[cfg_attr(target_family = "wasm", path = "no_machine_code.rs")]
mod machine_code;
mod program;
mod run;
mod shared;
mod trace;
#[cfg(not(target_family = "wasm"))]
mod translation;

pub use compiler::{CompiledLoop, compile};
pub use run::PlacedLoop;
pub use trace::{PassId, Trace};

#[cfg(test)]
thread_local! {
    pub static RUNS_AS_MACHINE_CODE: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}
