use std::path::Path;
use std::sync::Arc;

use divan::Bencher;
use fbdsim::internals::{Desktop, Engine, Options, open};
use tempfile::NamedTempFile;

/// A file of walled rooms, with crates and goals in a pattern that differs from one room to the next.
fn level_file(count: usize, columns: usize, rows: usize) -> NamedTempFile {
    let room = |seed: usize| -> String {
        let row = |row: usize| match row {
            _ if row == 0 || row == rows - 1 => format!("{}\n", "#".repeat(columns)),
            1 => format!("#{:<1$}#\n", "@", columns - 2),
            _ => format!("#{:<1$}#\n", " ".repeat(1 + seed * row % (columns - 5)) + "$ .", columns - 2),
        };
        (0..rows).map(row).chain(["\n".into()]).collect()
    };
    let file = NamedTempFile::with_suffix(".xsb").expect("a scratch file can be made");
    std::fs::write(&file, (1..=count).map(room).collect::<String>()).expect("it can be written");
    file
}

fn load(file: &Path) -> Engine {
    Engine::new(Arc::new(open::program(&Desktop, file, &Options::default()).expect("the levels are sound")), 0)
}

/// From the level file to an engine that is ready to scan.
#[divan::bench(sample_count = 10)]
fn generate_and_load_155_levels(bencher: Bencher) {
    let file = level_file(155, 30, 17);
    bencher.bench_local(|| load(file.path()));
}

/// Real time allows 10 ms.
#[divan::bench(sample_count = 2000)]
fn scan_a_49_by_44_level(bencher: Bencher) {
    let mut engine = load(level_file(1, 49, 44).path());
    bencher.bench_local(|| engine.scan());
}
