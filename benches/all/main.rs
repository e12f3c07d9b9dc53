//! `docs/performance.md` holds the figures.

mod history;
mod engine;
mod drawing;
mod minesweeper;
mod modbus;
mod sokoban;
mod workloads;

fn main() {
    divan::main();
}
