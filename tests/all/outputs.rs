use std::fs;

use crate::support::{Folder, Ran, project};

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

const KEEPS: &str = "diagram Keeps {\n retain out n: INT = prev n + 1\n test \"t\" { expect n = 5 }\n}\n";
const WRITERS: [&str; 6] = [
    "test d.fbd --junit",
    "test d.fbd --csv",
    "run d.fbd --scans 1 --vcd",
    "run d.fbd --scans 1 --retained",
    "serve d.fbd --modbus 0 --scans 1 --retained s.json --record",
    "render d.fbd -o",
];

#[test]
fn a_result_replaces_only_its_own_kind_and_says_so_before_the_run() {
    let theirs = fs::read_to_string(project().join(".ci/conveyor.xml")).unwrap();
    for writer in WRITERS {
        let folder = Folder::with(&[("d.fbd", KEEPS), ("theirs", &theirs)]);
        let ran = folder.run_line(&format!("{writer} theirs"));
        assert!(ran.code == 1 && ran.out.is_empty() && folder.read("theirs") == theirs, "{writer}: {ran:?}");

        let [first, second] = [(); 2].map(|()| folder.run_line(&format!("{writer} ours")));
        assert!(
            !folder.read("ours").is_empty() && (second.code, &second.err) == (first.code, &first.err),
            "{second:?}"
        );

        let mut permissions = fs::metadata(folder.path("ours")).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(folder.path("ours"), permissions).unwrap();
        let ran = folder.run_line(&format!("{writer} ours"));
        ran.fails_with("cannot write ours: it is read-only");
        assert_eq!(ran.out, "");
    }
}

#[test]
fn a_read_only_diagram_is_not_rewritten() {
    let text = "diagram D {\nin a: INT\n}";
    let folder = Folder::with(&[("d.fbd", text), ("one.xsb", "#####\n#@$.#\n#####\n")]);
    let mut permissions = fs::metadata(folder.path("d.fbd")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("d.fbd"), permissions).unwrap();
    for line in ["fmt d.fbd", "addresses d.fbd --assign", "sokoban one.xsb -o d.fbd"] {
        folder.run_line(line).fails_with("it is read-only");
    }
    assert_eq!((&*folder.read("d.fbd"), fs::read_dir(folder.path("")).unwrap().count()), (text, 2));
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let folder = Folder::with(&[("d.fbd", KEEPS)]);
    for line in [
        "test d.fbd --junit out --csv ./out",
        "run d.fbd --scans 1 --vcd out --retained out",
        "serve d.fbd --modbus 0 --scans 1 --record out --retained out",
    ] {
        folder.run_line(line).fails_with("two outputs would go to");
        assert!(!folder.path("out").exists());
    }
    let printed = fs::File::create(folder.path("out")).unwrap();
    Ran::of(folder.command("run d.fbd --scans 1 --vcd out").stdout(printed)).fails_with("two outputs");
}

#[cfg(unix)]
#[test]
fn no_result_replaces_a_used_file_or_a_link_to_an_input() {
    let folder = Folder::with(&[("d.fbd", &format!("use \"parts.txt\"\n{KEEPS}")), ("parts.txt", "const A = 1")]);
    std::os::unix::fs::symlink("d.fbd", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("d.fbd"), folder.path("hard")).unwrap();
    for (writer, name) in WRITERS.iter().flat_map(|writer| ["soft", "hard", "parts.txt"].map(|name| (writer, name))) {
        let (before, ran) = (folder.read(name), folder.run_line(&format!("{writer} {name}")));
        assert!(ran.code == 1 && ran.out.is_empty() && folder.read(name) == before, "{writer} {name}: {ran:?}");
    }
}

#[test]
fn a_recording_of_a_failure_replaces_nothing_else() {
    let folder = Folder::with(&[("d.fbd", KEEPS), ("failed/1-d_fbd-Keeps_t.jsonl", "mine")]);
    let ran = folder.run_line("test d.fbd --recordings failed --csv failed/marks.csv");
    assert!(ran.out.contains("not recorded") && folder.read("failed/marks.csv").contains(",fail,"), "{ran:?}");
    assert_eq!(folder.read("failed/1-d_fbd-Keeps_t.jsonl"), "mine");
}

#[cfg(unix)]
#[test]
fn a_result_on_standard_output_is_added_to_a_log() {
    let folder = Folder::with(&[("d.fbd", KEEPS), ("log", "earlier\n")]);
    for line in ["test d.fbd --junit /dev/stdout", "run d.fbd --scans 1 --vcd /dev/fd/1"] {
        let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
        Ran::of(folder.command(line).stdout(log));
    }
    let log = folder.read("log");
    assert!(
        log.starts_with("earlier\n<?xml") && log.contains("1 failed\n$timescale") && log.ends_with("0,1\n"),
        "{log}"
    );
}

#[test]
fn the_next_save_clears_away_what_a_killed_one_left() {
    let folder =
        Folder::with(&[("d.fbd", "diagram D {\nout y = 1\n}\n"), (".d.fbd.fbdsim-draft", "diagram D {\n    ou")]);
    folder.run_line("fmt d.fbd").ok();
    assert_eq!(folder.read("d.fbd"), "diagram D {\n    out y = 1\n}\n");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}
