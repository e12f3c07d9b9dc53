//! `docs/performance.md` holds the figures.

mod minesweeper;

fn main() {
    divan::main();
}
