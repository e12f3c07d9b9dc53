use std::path::Path;
use std::sync::Arc;

use divan::Bencher;
use fbdsim::internals::{Desktop, Engine, Options, Program, Reference, open};

pub fn program() -> Arc<Program> {
    Arc::new(open::program(&Desktop, Path::new("minesweeper"), &Options::default()).expect("it is built in"))
}

/// From the text to an engine that is ready to scan.
#[divan::bench(sample_count = 20)]
fn compile() -> Engine {
    Engine::new(program(), 0)
}

#[divan::bench(sample_count = 2000)]
fn scan(bencher: Bencher) {
    let mut engine = Engine::new(program(), 0);
    bencher.bench_local(|| engine.scan());
}

/// The baseline for `scan`: the same graph, one node at a time.
#[divan::bench]
fn scan_by_the_reference_evaluator(bencher: Bencher) {
    let program = program();
    let mut reference = Reference::new(&program, 0);
    bencher.bench_local(|| reference.scan());
}
