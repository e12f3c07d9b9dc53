//! Recordings and retained values of projects. The samples in `tests/formats` have to open for ever.

use super::xml::*;
use crate::support::Folder;

fn packer() -> Folder {
    Folder::with(&[
        ("packer.xml", include_str!("../../formats/packer.xml")),
        ("run.jsonl", include_str!("../../formats/recording-project-1.jsonl")),
        ("edited.jsonl", include_str!("../../formats/recording-project-with-edit-1.jsonl")),
        ("store.json", include_str!("../../formats/retained-project-1.json")),
    ])
}

fn rows(folder: &Folder, line: &str) -> String {
    folder.run_line(line).ok().lines().skip(1).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_recording_of_version_1_finds_the_gates_and_earlier_writes_that_it_forced() {
    assert_eq!(
        rows(&packer(), "run packer.xml --inputs run.jsonl --watch motor,counted,total,x,step --rows changes"),
        "0,0,0,0,10,1 4,1,0,0,10,1 5,1,1,1,20,1 7,1,2,1,20,1 8,1,2,1,70,1 9,1,2,2,30,1 10,1,2,50,510,1 \
         11,1,9,50,510,1 12,0,2,50,510,1 13,0,2,50,510,4"
    );
}

#[test]
fn a_recording_of_version_1_with_an_edit_replays_the_diagrams_in_it() {
    let run = "run packer.xml --inputs edited.jsonl --watch counted,total,x,mode";
    let start = "0,0,15,160,Fast 1,1,20,210,Fast 2,1,20,210,Fast";
    assert_eq!(rows(&packer(), run), format!("{start} 3,1,20,2100,Fast 4,2,20,700,Fast"));
    assert_eq!(rows(&packer(), &format!("{run} --replay file")), format!("{start} 3,1,20,210,Fast 4,2,20,70,Fast"));
}

#[test]
fn a_store_of_version_1_gives_a_project_all_of_its_values() {
    let run = "run packer.xml --scans 1 --watch step,total,mode --retained store.json";
    assert_eq!(rows(&packer(), run), "0,5,15,Fast");
}

#[test]
fn the_names_that_a_project_is_given_never_change() {
    let sections: &[(&str, &[&str])] = &[("inOutVars", &["n: INT"])];
    let bump = pou("functionBlock", "Bump", sections, &fbd(&[assign(1, "n", "n + 1")]));
    let body = fbd(&[
        read(1, "%IX0.1") + &with(NEGATED, write(2, "%QX0.1", "1")) + &assign(3, "level", "10"),
        read(5, "level") + &block(6, "bump: Bump", &[("n", "5")]) + &write(7, "%QW2", "6.n"),
        read(8, "level") + &read(9, "%IW0") + &block(10, "DIV", &[("IN1", "8"), ("IN2", "9")]),
        block(11, "NEG", &[("IN", "10.OUT")]) + &block(12, "ABS", &[("IN", "11.OUT")]),
    ]);
    let main = pou("program", "Main", &[("localVars", &["level: INT", "bump: Bump"])], &body);
    let recording = r#"{"format":"fbdsim recording","version":1,"seed":0,"scans":2,"diagram":"Main","period":"T#10ms"}
        {"scan":0,"event":"set","signal":"IW0","value":"2"}
        {"scan":1,"event":"set","signal":"IX0_1","value":"TRUE"}
        {"scan":1,"event":"force","signal":"level_1","value":"19"}"#;
    let folder = Folder::with(&[("p.xml", &project(&(bump + &main), "")), ("run.jsonl", recording)]);
    let run = "run p.xml --inputs run.jsonl --watch QX0_1,bump.n_in,QW2,div_1,div_1.IN2,neg_1,_abs_1";
    assert_eq!(rows(&folder, run), "0,1,10,11,5,2,-5,5 1,0,19,20,10,2,-10,10");
}

/// It does not say which POU to run, and `Timing` gives 5 in OpenPLC 3 and 5000 elsewhere.
fn two_pous() -> String {
    let timing = function_block("Timing", &[], &["n: INT"], &[], &fbd(&[assign(1, "n", "TIME_TO_INT(T#5s)")]));
    project(&(timing + &function_block("Other", &[], &[], &[], "<FBD/>")), "")
}

#[test]
fn a_recording_replays_with_the_top_and_the_dialect_that_it_was_made_with() {
    let exam = "diagram Exam {\n out n: INT = 0\n test \"seconds\" { expect n = 5 }\n}";
    let folder = Folder::with(&[("p.xml", &two_pous()), ("exam.fbd", exam)]);
    folder.run_line("serve p.xml --top Timing --dialect openplc4 --modbus 0 --scans 1 --record served.jsonl").ok();
    assert!(folder.read("served.jsonl").contains(r#""dialect":"openplc4""#));
    assert_eq!(rows(&folder, "run p.xml --inputs served.jsonl"), "0,5000");
    assert_eq!(rows(&folder, "run p.xml --inputs served.jsonl --dialect openplc"), "0,5");

    assert_eq!(
        folder.run_line("test --tests exam.fbd p.xml --top Timing --dialect codesys --recordings failed").code,
        1
    );
    let failure = std::fs::read_dir(folder.path("failed")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(folder.run(&["run", "p.xml", "--inputs", failure.to_str().unwrap()]).ok(), "scan,n\n0,5000\n");
}

#[test]
fn a_recording_of_version_2_holds_the_language_and_the_dialect_of_its_sources() {
    let recording = include_str!("../../formats/recording-project-with-edit-2.jsonl");
    let folder = Folder::with(&[("plant.fbd", "diagram Plant {}"), ("run.jsonl", recording)]);
    assert_eq!(rows(&folder, "run plant.fbd --inputs run.jsonl --replay recorded"), "0,0 1,2000 2,2001");
}

#[test]
fn retain_on_an_instance_keeps_all_of_its_state() {
    let body = fbd(&[
        read(1, "part") + &read(2, "100") + &block(3, "up: CTU", &[("CU", "1"), ("PV", "2")]),
        write(4, "n", "3.CV"),
    ]);
    let sections = |tag| [("inputVars", &["part: BOOL"][..]), ("outputVars", &["n: INT"]), (tag, &["up: CTU"])];
    let (plain, retained) = (sections("localVars"), sections(r#"localVars retain="true""#));
    let call = fbd(&[read(1, "part") + &block(2, "up: Tally", &[("part", "1")]) + &write(3, "n", "2.n")]);
    let nested = pou("functionBlock", "Tally", &plain, &body)
        + &pou("program", "Main", &retained, &call).replace("CTU", "Tally");
    let in_a_task = pou("program", "Main", &retained, &body) + &pou("program", "Idle", &[], "<FBD/>");
    for (project, second) in [
        (project(&pou("program", "Main", &retained, &body), ""), "3,4"),
        (written_by("CODESYS", &project(&pou("program", "Main", &retained, &body), "")), "3,4"),
        (project(&nested, ""), "3,4"),
        (project(&in_a_task, &(task("T#10ms", "Main") + &task("T#20ms", "Idle"))), "3,4"),
        (project(&pou("program", "Main", &plain, &body), ""), "3,2"),
    ] {
        let folder = Folder::with(&[("p.xml", &project), ("in.csv", "scan,part\n0,1\n1,0\n2,1\n3,0\n")]);
        folder.run_line("import p.xml -o p.fbd").ok();
        for file in ["p.xml", "p.fbd"] {
            let run = format!("run {file} --inputs in.csv --watch n --rows last --retained {file}.json");
            assert_eq!([rows(&folder, &run), rows(&folder, &run)], ["3,2", second], "{}", folder.read("p.fbd"));
        }
    }
}
