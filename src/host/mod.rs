//! Files, the clock and jobs, behind one trait, so that the layers above need not know what they run on.

pub mod desktop;
mod interface;
mod job;
#[cfg(test)]
mod memory;

pub use desktop::Desktop;
pub use interface::{Destination, FileWatch, Host, Lock};
pub use job::{Job, JobFailure};
#[cfg(test)]
pub use memory::MemoryHost;
