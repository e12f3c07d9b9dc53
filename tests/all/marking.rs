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

/// The result of each test, after the name of its file.
fn marks(folder: &Folder, hand_ins: &str) -> Vec<String> {
    let ran = folder.run_line(&format!("test --tests exam.fbd {hand_ins} --csv marks.csv"));
    let table = folder.read("marks.csv");
    assert!(![&ran.out, &ran.err, &table].iter().any(|text| text.contains("SECRET")), "{ran:?}");
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().flatten();
    rows.map(|row| format!("{} {}", &row[0], &row[2])).collect()
}

#[test]
fn the_exam_says_what_its_constants_are() {
    let test = "test \"t\" { expect y = LIMIT }";
    let exams = [
        format!("const LIMIT = 10\n{test}"),
        format!("use \"limits\"\n{test}"),
        format!("diagram Model {{\n const LIMIT = 10\n out y = LIMIT\n {test}\n}}"),
    ];
    for exam in exams {
        let folder = Folder::with(&[
            ("exam.fbd", &exam),
            ("limits.fbd", "const LIMIT = 10"),
            ("c/a.fbd", "const LIMIT = 8\ndiagram D { out y = LIMIT }"),
            ("c/b.fbd", "diagram D {\n const LIMIT = 8\n out y = 10\n}"),
            ("c/c.fbd", "diagram D {\n out limit = 8\n out y = 8\n}"),
            ("c/d.fbd", "diagram D { out y = 10 }"),
        ]);
        assert_eq!(marks(&folder, "c"), ["c/a.fbd fail", "c/b.fbd pass", "c/c.fbd fail", "c/d.fbd pass"], "{exam}");
    }
}

#[test]
fn the_values_of_an_enumeration_are_matched_by_name() {
    let exam = "type Light = enum { Red, Green }\nconst FIRST = Green\n\
                test \"t\" { expect y = Green and y = FIRST and y <> Light#Red }";
    let folder = Folder::with(&[
        ("exam.fbd", exam),
        ("c/a.fbd", "type Light = enum { Green, Amber, Red }\ndiagram D { out y = Green }"),
        (
            "c/b.fbd",
            "type Light = enum { Green, Amber, Red }\nconst Green = Amber\nconst FIRST = Amber\ndiagram D { out y = Amber }",
        ),
    ]);
    assert_eq!(marks(&folder, "c"), ["c/a.fbd pass", "c/b.fbd fail"]);
}

#[test]
fn the_exam_says_what_the_period_is() {
    let answer =
        |period, delay| format!("diagram D {{\n period T#{period}\n t = TON(TRUE, T#{delay})\n out q = t.Q\n}}");
    for (exam, scans) in [("diagram Exam { period T#100ms }", 5), ("", 50)] {
        let folder = Folder::with(&[
            ("exam.fbd", &format!("{exam}\ntest \"t\" {{ expect q within {scans} scans }}")),
            ("c/a.fbd", &answer("1s", "3s")),
            ("c/b.fbd", &answer("1ms", "400ms")),
        ]);
        assert_eq!(marks(&folder, "c"), ["c/a.fbd fail", "c/b.fbd pass"]);
        assert_eq!(marks(&folder, "c --period 1s"), ["c/a.fbd pass", "c/b.fbd pass"]);
    }
}

const ONE: &str = "block One { out y = 1 } // SECRET";

fn using(file: &str) -> String {
    format!("use \"{}\"\ndiagram D {{ out y = One() }}", file.replace('\\', "/"))
}

#[test]
fn a_hand_in_reads_only_its_own_files_and_the_built_in_libraries() {
    let exam = format!("{ONE}\ntest \"t\" {{ expect y = 1 }}");
    let folder = Folder::with(&[
        ("exam.fbd", &exam),
        ("private.txt", "SECRET = ;"),
        ("c/ann/parts/one.fbd", ONE),
        ("c/ann/main.fbd", &format!("use \"process/models\"\n{}", using("parts/one"))),
        ("c/bob.fbd", &format!("{ONE}\ndiagram D {{ out y = 1 }}")),
        ("c/cy/main.fbd", &using("../ann/parts/one")),
        ("c/di.fbd", &using("bob")),
        ("c/ed.fbd", &using("../exam")),
        ("c/flo.fbd", &using("ann/parts/one")),
    ]);
    std::fs::write(folder.path("c/gus.fbd"), using(folder.path("private.txt").to_str().unwrap())).unwrap();
    let passed = |hand_ins| marks(&folder, hand_ins).into_iter().filter(|it| it.ends_with("pass")).collect::<Vec<_>>();
    assert_eq!(passed("c"), ["c/ann/main.fbd pass", "c/ann/parts/one.fbd pass", "c/bob.fbd pass"]);
    assert_eq!(passed("c/ann/main.fbd c/cy/main.fbd c/flo.fbd"), ["c/ann/main.fbd pass"]);
    assert_eq!(passed("c/ann c/cy"), ["c/ann/main.fbd pass", "c/ann/parts/one.fbd pass"]);
    folder.run_line("test --tests exam.fbd c/di.fbd").fails_with("bob.fbd is not one of this hand-in's own files");
}

#[test]
fn neither_the_exam_nor_another_block_is_a_hand_ins_own_for_lying_beside_it() {
    let exam = "use \"model\"\ntest \"t\" { expect y = 1 }";
    let folder = Folder::with(&[
        ("exam.fbd", exam),
        ("model.fbd", ONE),
        ("a.fbd", &using("model")),
        ("c/a.fbd", "use \"b\"\nblock Mine { out y = One() }"),
        ("c/b.fbd", ONE),
    ]);
    assert_eq!(marks(&folder, "a.fbd"), ["a.fbd error"]);
    assert_eq!(marks(&folder, "c"), ["c/a.fbd error", "c/b.fbd pass"]);
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_a_hand_in() {
    let exam = "diagram Model {\n out y = 1\n test \"t\" { expect y = 1 }\n}";
    let folder = Folder::with(&[("exam.fbd", exam), ("one.fbd", ONE), ("c/b/main.fbd", &using("one")), ("c/d/x", "")]);
    for (link, to) in [("c/a.fbd", "exam.fbd"), ("c/b/one.fbd", "one.fbd"), ("c/d/plc.xml", "one.fbd")] {
        std::os::unix::fs::symlink(folder.path(to), folder.path(link)).unwrap();
    }
    assert_eq!(marks(&folder, "c"), ["c/a.fbd error", "c/b/main.fbd error", "c/b/one.fbd error", "c/d error"]);
}
