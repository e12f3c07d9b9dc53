//! `docs/performance.md` holds the figures.

mod drawing;
mod engine;
mod history;
mod minesweeper;
mod modbus;
mod sokoban;
mod workloads;

#[cfg(feature = "gui")]
mod window;

fn main() {
    divan::main();
}
