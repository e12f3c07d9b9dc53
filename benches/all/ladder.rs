//! A body of 2,000 rungs in the window.

use std::path::PathBuf;

use divan::Bencher;
use eframe::egui::{Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};
use fbdsim::internals::{Desktop, Document, Options, Workbench};
use tempfile::TempDir;

use crate::window::{SETUP, Window, key};

const RUNGS: usize = 2000;

/// Seal-in rungs, of which every fourth has a timer.
fn as_text() -> String {
    let rung = |n: usize| {
        let timer = if n.is_multiple_of(4) { format!("TON t{n}(-IN, PT := T#1s, Q-) ") } else { String::new() };
        format!("// Drive {n}\nRUNG <[start{}] | [m{n}]> [/stop] [/m{}] {timer}(m{n});\n", n % 16, (n + 7) % RUNGS)
    };
    let inputs: String = (0..16).map(|n| format!("start{n}, ")).collect();
    let locals: String = (1..RUNGS)
        .map(|n| format!("m{n} : BOOL;\n"))
        .chain((0..RUNGS).step_by(4).map(|n| format!("t{n} : TON;\n")))
        .collect();
    let variables =
        format!("VAR_INPUT {inputs}stop : BOOL; END_VAR VAR_OUTPUT m0 : BOOL; END_VAR VAR\n{locals}END_VAR");
    format!("diagram Plant {{\nladder {{\n{variables}\n{}}}\n}}\n", (0..RUNGS).map(rung).collect::<String>())
}

/// The same with no timers, as PLCopen XML.
fn as_xml() -> String {
    let element = |tag: &str, id: usize, negated: bool, sources: &[usize], variable: String| {
        let wires: String = sources.iter().map(|source| format!(r#"<connection refLocalId="{source}"/>"#)).collect();
        let inside = format!(r#"<position x="0" y="{}"/><connectionPointIn>{wires}</connectionPointIn>"#, id * 20);
        format!(r#"<{tag} localId="{id}" negated="{negated}">{inside}<variable>{variable}</variable></{tag}>"#)
    };
    let rung = |n: usize| {
        let id = 1 + 5 * n;
        [
            element("contact", id, false, &[0], format!("start{}", n % 16)),
            element("contact", id + 1, false, &[0], format!("m{n}")),
            element("contact", id + 2, true, &[id, id + 1], "stop".to_owned()),
            element("contact", id + 3, true, &[id + 2], format!("m{}", (n + 7) % RUNGS)),
            element("coil", id + 4, false, &[id + 3], format!("m{n}")),
        ]
        .concat()
    };
    let declared = |name: String| format!(r#"<variable name="{name}"><type><BOOL/></type></variable>"#);
    let locals =
        (0..16).map(|n| format!("start{n}")).chain((1..RUNGS).map(|n| format!("m{n}"))).chain(["stop".to_owned()]);
    let interface = format!(
        "<outputVars>{}</outputVars><localVars>{}</localVars>",
        declared("m0".into()),
        locals.map(declared).collect::<String>()
    );
    let body = format!(r#"<LD><leftPowerRail localId="0"/>{}</LD>"#, (0..RUNGS).map(rung).collect::<String>());
    format!(
        r#"<project><pou name="Plant" pouType="program"><interface>{interface}</interface><body>{body}</body></pou></project>"#
    )
}

fn saved(extension: &str) -> (PathBuf, TempDir) {
    let folder = tempfile::tempdir().expect("there is a folder for scratch files");
    let file = folder.path().join(format!("plant.{extension}"));
    std::fs::write(&file, if extension == "xml" { as_xml() } else { as_text() }).expect("it can be written");
    (file, folder)
}

fn opened(file: &std::path::Path) -> Window {
    let document = Document::open(&Desktop, file, Options::default()).expect("it can be read");
    assert!(document.draft().outcome.is_ok());
    let mut window = Window::of(Workbench::new(SETUP, document, false));
    window.frame(Vec::new());
    window
}

/// From the file to the end of the first frame.
#[divan::bench(args = ["fbd", "xml"], sample_count = 5)]
fn open(bencher: Bencher, extension: &str) {
    let (file, _folder) = saved(extension);
    bencher.bench_local(|| opened(&file));
}

/// A frame in which the wheel turns, while the rungs run.
#[divan::bench(sample_count = 300, sample_size = 1)]
fn scroll(bencher: Bencher) {
    let (file, _folder) = saved("fbd");
    let mut window = opened(&file);
    window.frame(vec![Event::PointerMoved(pos2(1000.0, 300.0))]);
    let (delta, modifiers) = (vec2(0.0, -120.0), Modifiers::NONE);
    let (source, unit, phase) = (MouseWheelSource::Unknown, MouseWheelUnit::Point, TouchPhase::Move);
    bencher.bench_local(|| window.frame(vec![Event::MouseWheel { source, unit, delta, phase, modifiers }]));
}

/// From the key that adds a rung to the end of the frame that shows it. It is compiled as a job.
#[divan::bench(sample_count = 20, sample_size = 1)]
fn edit(bencher: Bencher) {
    let (file, _folder) = saved("fbd");
    let (mut window, pos) = (opened(&file), pos2(1000.0, 130.0));
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    for events in [
        vec![key(Key::E, Modifiers::COMMAND)],
        vec![],
        vec![Event::PointerMoved(pos)],
        vec![button(true), button(false)],
    ] {
        window.frame(events);
    }
    bencher.bench_local(|| (window.frame(vec![Event::Text("+".into())]), window.frame(Vec::new())));
    window.frame(vec![key(Key::S, Modifiers::COMMAND)]);
    assert!(std::fs::read_to_string(&file).is_ok_and(|text| text.contains("RUNG;")), "the key has drawn nothing");
}
