//! Files, the clock and jobs, behind one trait, so that the layers above need not know what they run on.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
pub mod desktop;
mod interface;
mod job;
#[cfg(any(test, target_family = "wasm"))]
mod memory;
mod page;
#[cfg(test)]
mod test_host;

#[cfg(target_family = "wasm")]
pub use browser::Browser;
#[cfg(not(target_family = "wasm"))]
pub use desktop::Desktop;
pub use interface::{Choice, Destination, FileWatch, Host, Lock};
pub use job::{Job, JobFailure};
pub use page::{GivenFile, Page};
#[cfg(test)]
pub use test_host::MemoryHost;
