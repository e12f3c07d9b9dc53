use std::path::Path;

use divan::Bencher;
use fbdsim::internals::{Desktop, Document, Edit, Name, Options, Pin, Retained, Session, View};

/// From inverting a pin of Minesweeper's cell to the end of the first scan with all cells changed.
#[divan::bench(sample_count = 20)]
fn edit_to_running_change(bencher: Bencher) {
    let mut document = Document::open(&Desktop, Path::new("minesweeper"), Options::default()).expect("it is built in");
    let (program, _) = document.take_program().expect("it compiles");
    let view = View { unit: program.top.find_macro(&Name::new("MemoryCell")).expect("it has cells"), is_top: false };
    let edit = Edit::Invert(Pin { statement: Name::new("opening"), name: Some(Name::new("IN2")) });
    let mut session = Session::new(program, 0, Retained::default());
    bencher.bench_local(|| {
        document.apply(&view, &edit).expect("any pin can be inverted");
        let (program, renames) = document.take_program().expect("it still compiles");
        session.edit_with(program, renames, Vec::new());
    });
}
