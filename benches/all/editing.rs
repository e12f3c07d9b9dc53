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

/// 500 state machines of 20 lines each.
fn ten_thousand_lines() -> String {
    let machine = |n| {
        let step = |step| {
            format!(
                "{step}:\n    IF go AND count{n} > {step} THEN\n        state{n} := {};\n    END_IF;\n",
                (step + 1) % 4
            )
        };
        let steps: String = (0..4).map(step).collect();
        format!("(* Machine {n} *)\ncount{n} := count{n} + 1;\nCASE state{n} OF\n{steps}END_CASE;\n")
    };
    let variables: String = (0..500).map(|n| format!("state{n}, count{n} : INT;\n")).collect();
    let body: String = (0..500).map(machine).collect();
    format!(
        "PROGRAM Plant\nVAR_OUTPUT busy : BOOL; END_VAR\nVAR go : BOOL;\n{variables}END_VAR\n{body}END_PROGRAM\n// "
    )
}

/// A frame of the whole window in which a letter is typed at the end of the file. Now and then the typing pauses for
/// long enough that the compiler starts.
#[cfg(feature = "gui")]
#[divan::bench(sample_count = 300, sample_size = 1)]
fn frame_with_a_key_in_10_000_lines(bencher: Bencher) {
    use eframe::egui::{Event, Id, Key, Modifiers};
    use fbdsim::internals::Workbench;

    use crate::window::{SETUP, Window, key};

    let (document, _folder) = opened();
    assert!(document.draft().outcome.is_ok());
    let (mut window, mut count) = (Window::of(Workbench::new(SETUP, document, true)), 0);
    window.frame(Vec::new());
    window.context.memory_mut(|memory| memory.request_focus(Id::unique("source")));
    window.frame(vec![key(Key::End, Modifiers::COMMAND)]);
    (0..30).for_each(|_| _ = window.frame(Vec::new()));
    bencher.bench_local(|| {
        count += 1;
        window.time += if count % 50 == 0 { 1.0 } else { 0.0 };
        window.frame(vec![Event::Text("x".into())])
    });
}

/// What is left for the window's own thread once typing has paused and the text has compiled.
#[divan::bench(sample_count = 5)]
fn take_over_10_000_lines(bencher: Bencher) {
    let (program, _) = opened().0.take_program().expect("it compiles");
    let mut session = Session::new(program.clone(), 0, Retained::default());
    bencher.bench_local(|| session.edit_with(program.clone(), Vec::new(), Vec::new()));
}

fn opened() -> (Document, tempfile::TempDir) {
    let folder = tempfile::tempdir().expect("there is a folder for scratch files");
    let file = folder.path().join("plant.st");
    std::fs::write(&file, ten_thousand_lines()).expect("it can be written");
    (Document::open(&Desktop, &file, Options::default()).expect("it can be read"), folder)
}

/// What typing would wait for, if it were not done as a job.
#[divan::bench(sample_count = 5)]
fn compile_10_000_lines(bencher: Bencher) {
    let (document, _folder) = opened();
    bencher.bench_local(|| document.compilation()());
}
