//! One set of tests on many files.

use crate::plcopen::xml::{assign, fbd, program};
use crate::support::Folder;

const EXAM: &str = "test \"=follows\" {\n wait 2 scans\n set a = TRUE\n expect b\n}";

#[test]
fn a_class_is_marked_past_broken_files_and_a_failure_replays() {
    let folder = Folder::with(&[
        ("class/exam.fbd", EXAM),
        ("class/ann.fbd", "diagram D {\n in a: BOOL\n out b = a\n}"),
        ("class/bob.xml", "<project>"),
        ("class/cy/plc.xml", &program(&["a: BOOL", "b: BOOL"], &fbd(&[assign(1, "b", "NOT a")]))),
        ("class/cy/beremiz.xml", "<settings/>"),
        ("class/di.fbd", "diagram D {\n in a: BOOL\n out c = a\n}"),
    ]);
    let ran =
        folder.run(&["test", "--tests", "class/exam.fbd", "class", "--csv", "marks.csv", "--recordings", "failed"]);
    assert!(ran.code == 1 && ran.out.ends_with("1 passed, 3 failed\n") && ran.err.contains("exam.fbd:4"), "{ran:?}");

    let rows: Vec<_> = csv::Reader::from_path(folder.path("marks.csv")).unwrap().into_records().flatten().collect();
    let marks: Vec<_> = rows.iter().map(|row| [&row[0][6..], &row[1], &row[2], &row[3]].join(" ")).collect();
    let expected =
        ["ann.fbd '=follows pass ", "bob.xml '=follows error ", "cy '=follows fail 2", "di.fbd '=follows error "];
    assert_eq!(marks, expected);
    let replay = folder.run(&["run", "class/cy", "--inputs", &rows[2][5], "--watch", "a,b", "--rows", "last"]);
    assert_eq!(replay.ok(), "scan,a,b\n2,1,0\n");
}

#[test]
fn an_exam_with_no_tests_is_refused() {
    let ran = Folder::with(&[("exam.fbd", "diagram D {}")]).run(&["test", "--tests", "exam.fbd", "traffic_light"]);
    assert!(ran.code == 1 && ran.err.contains("exam.fbd holds no tests"), "{ran:?}");
}
