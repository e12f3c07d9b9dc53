//! `docs/performance.md` holds the figures.

mod history;
mod engine;
mod drawing;
mod minesweeper;
mod modbus;
mod sokoban;
mod workloads;

#[cfg(feature = "gui")]
mod window;

fn main() {
    divan::main();
}
