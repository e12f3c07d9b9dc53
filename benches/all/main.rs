//! `docs/performance.md` holds the figures.

mod minesweeper;
mod modbus;

fn main() {
    divan::main();
}
