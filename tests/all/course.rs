//! The built-in exercises, and the mark sheet.

use std::io::{Cursor, Write};

use crate::support::{Folder, project};

/// The usual mistakes, each as a change to the model answer in Structured Text.
const MISTAKES: [(&str, &[(&str, &str)]); 10] = [
    ("01_lamp", &[("XOR", "OR"), ("XOR", "AND")]),
    (
        "02_seal_in",
        &[
            ("(start OR motor)", "start"),
            ("AND stop", "AND NOT stop"),
            ("(start OR motor) AND stop", "start OR (motor AND stop)"),
        ],
    ),
    ("03_stair_light", &[(": TOF", ": TP"), (": TOF", ": TON"), ("T#10s", "T#1s")]),
    ("04_star_delta", &[("delta := pause.Q", "delta := run_up.Q"), (" AND NOT run_up.Q", ""), ("T#5s", "T#1s")]),
    (
        "05_garage_door",
        &[(" AND NOT up AND beam", " AND beam"), (" OR (down AND NOT beam)", ""), (" AND NOT at_top", "")],
    ),
    ("06_conveyor", &[("was_there AND NOT part", "part"), (" AND NOT full", ""), ("PV := 5", "PV := 6")]),
    (
        "07_car_park",
        &[
            (" OR entry;", ";"),
            ("IF came.Q", "IF entry"),
            ("cars >= 4", "cars > 4"),
            (" END_IF;\n    IF went.Q", " ELSIF went.Q"),
        ],
    ),
    (
        "08_traffic_lights",
        &[
            ("2, 5: length := T#1s", "2, 5: length := T#0s"),
            ("phase = 0 AND waiting", "phase = 0"),
            ("phase >= 2", "phase >= 3"),
        ],
    ),
    ("09_batch_mixer", &[("T#3s", "T#1s"), ("1: IF half", "1: IF full"), ("4: IF empty", "4: IF NOT full")]),
    (
        "10_tank_level",
        &[(" + sum, 100.0", ", 100.0"), ("setpoint - level", "level - setpoint"), ("IF float THEN", "IF FALSE THEN")],
    ),
];

fn answer(exercise: &str, file: &str) -> String {
    std::fs::read_to_string(project().join("exercises/answers").join(exercise).join(file)).unwrap()
}

/// Each student's name, total and remark, and the most that there is.
fn marked(folder: &Folder, exam: &str) -> (Vec<(String, u32, String)>, u32) {
    let ran = folder.run_line(&format!("test --tests {exam} class --marks marks.csv --time 5m"));
    assert!(folder.path("marks.csv").exists(), "{ran:?}");
    let sheet = folder.read("marks.csv");
    let rows: Vec<_> =
        csv::Reader::from_reader(sheet.strip_prefix('\u{feff}').unwrap().as_bytes()).into_records().flatten().collect();
    let end = rows[0].len();
    let row = |row: &csv::StringRecord| (row[0].to_owned(), row[end - 3].parse().unwrap(), row[end - 1].to_owned());
    (rows.iter().map(row).collect(), rows[0][end - 2].parse().unwrap())
}

#[test]
fn the_model_answers_get_all_points_and_the_usual_mistakes_do_not() {
    for (exercise, mistakes) in MISTAKES {
        let mut files = ["boxes.fbd", "ladder.fbd", "text.st"]
            .map(|it| (format!("class/right_{it}"), answer(exercise, it)))
            .to_vec();
        for (number, (right, wrong)) in mistakes.iter().enumerate() {
            let text = answer(exercise, "text.st");
            assert!(text.contains(right), "{exercise}: {right}");
            files.push((format!("class/wrong_{number}.st"), text.replace(right, wrong)));
        }
        let folder = Folder::with(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
        let (rows, most) = marked(&folder, &format!("course/{exercise}"));
        assert_eq!(rows.len(), files.len());
        for (student, total, remark) in rows {
            assert_eq!(total == most, student.starts_with("right"), "{exercise}: {student} has {total}: {remark}");
            assert!(remark.is_empty() || remark.starts_with("no points without"), "{exercise}: {student}: {remark}");
        }
    }
}

fn zipped(name: &str, contents: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(contents).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn every_hand_in_of_a_mixed_class_gets_its_row() {
    let (text, ladder) = (answer("02_seal_in", "text.st"), answer("02_seal_in", "ladder.fbd"));
    let with_logic = |logic: &str| text.replace("motor := (start OR motor) AND stop;", logic);
    let folder = Folder::with(&[
        ("class/a Jürgen.st", &text.replace("start", "Ein").replace("stop", "Aus").replace("motor", "K1")),
        ("class/b.fbd.txt", &ladder),
        ("class/c", &ladder),
        ("class/d.st", &with_logic("motor := FALSE;")),
        ("class/e.st", &with_logic("WHILE NOT motor DO motor := FALSE; END_WHILE;")),
        ("class/f.docx", "PK"),
        ("class/i.st", &with_logic("motor := start OR (motor AND stop);")),
        ("class/=j.st", "PROGRAM"),
    ]);
    std::fs::write(folder.path("class/g.zip"), zipped("my work/answer.st", text.as_bytes())).unwrap();
    std::fs::write(folder.path("class/h.zip"), zipped("answer.st", &vec![b' '; 65 << 20])).unwrap();

    let (rows, most) = marked(&folder, "course/02_seal_in");
    let totals: Vec<_> = rows.iter().map(|(student, total, _)| format!("{student} {total}")).collect();
    let expected = ["'=j 0", "a Jürgen 10", "b 10", "c 10", "d 0", "e 0", "f.docx 0", "g 10", "h 0", "i 7"];
    assert_eq!((totals, most), (expected.map(String::from).to_vec(), 10));
    assert!(rows.iter().all(|(_, total, remark)| (*total == 0) != remark.is_empty()), "{rows:?}");
    assert!(rows[4].2.starts_with("no points without") && rows[8].2.contains("64 MiB"), "{rows:?}");
}

#[test]
fn an_exam_adds_tests_that_the_students_have_not_seen() {
    let exam = "use \"course/02_seal_in\"\ntest \"for long\" points 5 {\n press start\n wait T#1m\n expect motor\n}";
    let text = answer("02_seal_in", "text.st");
    let tiring = text
        .replace("END_VAR", "t : TON; END_VAR t(IN := motor, PT := T#30s);")
        .replace("AND stop", "AND stop AND NOT t.Q");
    let folder = Folder::with(&[("exam.fbd", exam), ("class/a.st", &text), ("class/b.st", &tiring)]);
    let (rows, most) = marked(&folder, "exam.fbd");
    assert_eq!((rows[0].1, rows[1].1, most), (15, 10, 15));
}

#[test]
fn a_test_names_signals_by_address_and_presses_a_command_or_a_contact() {
    let exam = "test \"t\" {\n expect not %QX0.0\n press %IX0.0\n expect %QX0.0 and not %IX0.0\n}";
    let folder = Folder::with(&[
        ("exam.fbd", exam),
        ("class/a.fbd", "diagram D {\n command go at %IX0.0\n out k: BOOL = go or prev k at %QX0.0\n}"),
        ("class/b.st", "PROGRAM P VAR s AT %IX0.0 : BOOL; m AT %QX0.0 : BOOL; END_VAR m := m OR s; END_PROGRAM"),
        ("class/c.st", "PROGRAM P VAR s AT %IX0.0 : BOOL; m AT %QX0.0 : BOOL; END_VAR m := s; END_PROGRAM"),
    ]);
    assert_eq!(marked(&folder, "exam.fbd").0.iter().map(|row| row.1).collect::<Vec<_>>(), [1, 1, 0]);
}
