use std::fs;
use std::sync::Arc;

use super::*;
use crate::ui::command::Command;
use crate::workbench::Export;

fn export(window: &mut Window, export: Export, name: &str) -> String {
    let (context, path) = (window.harness.ctx.clone(), window.path(name));
    window.harness.state_mut().apply(&context, Command::AskExport(export));
    window.frames(3);
    window.enter("Path", path.to_str().unwrap());
    window.until(|window| window.shows(&format!("Saved {}", path.display())));
    fs::read_to_string(path).unwrap()
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl eframe::egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_saved_recording_replays_when_it_is_dropped_on_the_window() {
    let mut window = Window::of(PUMP);
    window.click("Start");
    window.click("Start");
    window.click("Pause");
    let end = window.scan();
    export(&mut window, Export::Recording, "run.jsonl");
    window.click("Restart");
    assert!(window.shows("Starts: 0"));

    let file = Dropped(window.path("run.jsonl"));
    window.harness.input_mut().dropped_files.push(Arc::new(file));
    window.until(|window| window.shows("Replayed"));
    assert!(window.shows("Starts: 2"));
    assert_eq!(window.scan(), end);
}

#[test]
fn traces_tests_and_drawings_are_exported() {
    let mut window = Window::of(PUMP);
    window.click("Start");
    assert!(export(&mut window, Export::Csv, "a.csv").starts_with("scan,running,starts\n0,0,0\n"));
    assert!(export(&mut window, Export::Vcd, "a.vcd").contains("running"));
    assert!(export(&mut window, Export::Test, "a.fbd").contains("send start"));
    assert!(export(&mut window, Export::Svg, "a.svg").contains(">counter<"));
}

#[test]
fn the_diagram_is_exported_for_a_controller_and_as_a_report() {
    let mut window = Window::of(PUMP);
    assert!(export(&mut window, Export::HandOver, "a.html").contains("<svg"));
    let for_controller = Export::Controller(crate::export::Format::Text, crate::source::Dialect::Openplc);
    assert!(export(&mut window, for_controller, "a.xml").contains("<pous>"));
    window.until(|window| window.shows("leaves out the panel"));
}

#[test]
fn an_export_replaces_neither_the_diagram_nor_a_file_of_another_kind() {
    let mut window = Window::of(PUMP);
    fs::write(window.path("in.csv"), "scan,start\n5,1\n").unwrap();
    export(&mut window, Export::Csv, "in.csv");
    assert_eq!(fs::read_to_string(window.path("in.csv.1.bak")).unwrap(), "scan,start\n5,1\n");

    let context = window.harness.ctx.clone();
    fs::write(window.path("notes.csv"), "mine").unwrap();
    for (export, name, cause) in [(Export::Test, "main.fbd", "reads"), (Export::Csv, "notes.csv", "is not a trace")] {
        let command = Command::Export(export, window.path(name));
        window.harness.state_mut().apply(&context, command);
        assert!(window.app().workbench.problems()[0].to_string().contains(cause));
    }
}

#[test]
fn the_gallery_opens_a_built_in_diagram_and_a_recent_file() {
    let mut window = Window::of(PUMP);
    window.shortcut(Key::O);
    window.click("Traffic light");
    assert!(window.shows("Cross"));
    window.shortcut(Key::O);
    window.click(window.path("main.fbd").canonicalize().unwrap().to_str().unwrap());
    assert!(window.shows("Motor: off"));
}

#[test]
fn a_file_that_will_not_open_leaves_the_diagram_running() {
    let mut window = Window::of(PUMP);
    window.shortcut(Key::O);
    window.enter("Path", window.path("missing.fbd").to_str().unwrap());
    assert!(window.shows("cannot read"));
    window.click("Start");
    assert!(window.shows("Motor: on"));
}

#[test]
fn a_change_on_disk_keeps_the_state_and_a_broken_one_changes_nothing() {
    let mut window = Window::of(PUMP);
    window.click("Start");
    fs::write(window.path("main.fbd"), PUMP.replace("RS(S:", "RZ(S:")).unwrap();
    window.until(|window| window.shows("there is no block called `RZ`"));
    assert!(window.shows("Motor: on") && window.app().workbench.runner.is_running());

    fs::write(window.path("main.fbd"), PUMP.replace("\"Motor\"", "\"Drive\"")).unwrap();
    window.until(|window| window.shows("Drive: on"));
    window.frames(2);
    assert!(window.shows("Starts: 1") && !window.shows("RZ"));
}

#[test]
fn reloading_goes_on_when_the_folder_or_one_above_it_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().to_owned();
    let write = |top: &str, label: &str| {
        fs::create_dir_all(root.join(top).join("pump")).unwrap();
        fs::write(root.join(top).join("pump/main.fbd"), PUMP.replace("Motor", label)).unwrap();
    };
    write("work", "Motor");
    let mut window = Window::open(&root.join("work/pump/main.fbd"), folder, false);
    window.click("Start");
    let mut await_label = |label: &str| window.until(|window| window.shows(label));

    write("new", "Swapped");
    fs::rename(root.join("work"), root.join("old")).unwrap();
    fs::rename(root.join("new"), root.join("work")).unwrap();
    await_label("Swapped: on");
    write("work", "Edited");
    await_label("Edited: on");

    for gone in ["work/pump", "work"] {
        fs::remove_dir_all(root.join(gone)).unwrap();
        await_label("cannot read");
        write("work", "Back");
        await_label("Back: on");
        write("work", "Again");
        await_label("Again: on");
    }
}
