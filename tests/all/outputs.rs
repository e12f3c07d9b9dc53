use std::fs;

use crate::support::{Folder, project};

const MINE: &str = "diagram Mine {\n out on = TRUE\n test \"on\" { expect on }\n}\n";

#[test]
fn no_result_replaces_a_diagram_or_an_input() {
    let xml = fs::read_to_string(project().join(".ci/conveyor.xml")).unwrap();
    let files = [("mine.fbd", MINE), ("other.fbd", MINE), ("in.csv", "scan\n0\n"), ("class/p.xml", &xml)];
    let folder = Folder::with(&files);
    for (command, cause) in [
        ("render mine.fbd -o mine.fbd", "use .svg"),
        ("render mine.fbd -o mine.png", "use .svg"),
        ("run mine.fbd --scans 1 --vcd other.fbd", "a diagram's name"),
        ("run mine.fbd --inputs in.csv --vcd ./in.csv", "this command reads"),
        ("test --junit other.fbd mine.fbd", "a diagram's name"),
        ("test --tests mine.fbd class --junit class/p.xml", "this command reads"),
        ("serve mine.fbd --modbus 0 --scans 1 --record mine.fbd", "a diagram's name"),
    ] {
        let ran = folder.run(&command.split(' ').collect::<Vec<_>>());
        assert!(ran.code == 1 && ran.err.contains(cause), "{command}: {ran:?}");
    }
    assert!(files.iter().all(|(name, text)| fs::read_to_string(folder.path(name)).unwrap() == *text));
}

#[test]
fn a_diagram_that_is_generated_again_keeps_what_was_there() {
    let xml = fs::read_to_string(project().join(".ci/conveyor.xml")).unwrap();
    let folder = Folder::with(&[("mine.fbd", MINE), ("p.xml", &xml), ("one.xsb", "#####\n#@$.#\n#####\n")]);
    let read = |name| fs::read_to_string(folder.path(name)).unwrap();
    assert!(folder.run(&["import", "p.xml", "-o", "mine.fbd"]).err.contains("kept as mine.fbd.1.bak"));
    let imported = read("mine.fbd");
    assert!(!folder.run(&["import", "p.xml", "-o", "mine.fbd"]).err.contains("kept"));
    folder.run(&["sokoban", "one.xsb", "-o", "mine.fbd"]).ok();
    assert_eq!([read("mine.fbd.1.bak"), read("mine.fbd.2.bak")], [MINE, &imported]);
}
