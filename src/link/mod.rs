//! Modbus TCP, as a server and as a client. A link never touches the engine: it offers actions before a scan and is given
//! values after it, so a run over a link replays with no network.

mod client;
mod frame;
mod links;
mod real_time;
mod server;

pub use client::{Client, DeviceState, Permission};
pub use links::Links;
pub use real_time::run_in_real_time;
pub use server::{Map, Server, Side, assign};
