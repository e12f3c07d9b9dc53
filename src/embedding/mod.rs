//! The public interface: load a diagram, operate it, scan, and read signals.

mod builder;
mod error;
mod reading;
mod signal;
mod simulator;
#[cfg(test)]
mod tests;

pub use builder::Builder;
pub use error::{Diagnostic, Error, Place};
pub use reading::Reading;
pub use signal::Signal;
pub use simulator::Simulator;
