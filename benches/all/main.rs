//! `docs/performance.md` holds the figures.

mod history;
mod minesweeper;
mod modbus;
mod sokoban;

fn main() {
    divan::main();
}
