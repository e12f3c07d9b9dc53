//! `docs/performance.md` holds the figures.

mod minesweeper;
mod modbus;
mod sokoban;

fn main() {
    divan::main();
}
