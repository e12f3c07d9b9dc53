//! `docs/performance.md` holds the figures.

mod drawing;
mod editing;
mod engine;
mod growth;
mod history;
mod minesweeper;
mod modbus;
mod sokoban;
mod text;
mod workloads;

#[cfg(feature = "gui")]
mod ladder;
#[cfg(feature = "gui")]
mod window;

#[global_allocator]
static ALLOCATOR: divan::AllocProfiler = divan::AllocProfiler::system();

fn main() {
    divan::main();
}
