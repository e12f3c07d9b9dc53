//! `fbdsim export` and `fbdsim report`.

use std::fs;

use crate::support::{Folder, project};

#[test]
fn every_shipped_diagram_exports_to_a_file_that_opens() {
    let folder = Folder::with(&[]);
    let files = fs::read_dir(project().join("diagrams")).unwrap().map(|entry| entry.unwrap().path());
    let diagrams: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "fbd")).collect();
    assert!(diagrams.len() > 10);
    for diagram in diagrams {
        for output in ["out.st", "out.xml"] {
            folder.run(&["export", diagram.to_str().unwrap(), "-o", output]).ok();
            folder.run(&["check", output]).ok();
            fs::remove_file(folder.path(output)).unwrap();
        }
    }
}

#[test]
fn ladder_stays_ladder_and_a_chart_stays_a_chart() {
    let folder = Folder::with(&[]);
    for (diagram, body) in [("star_delta", "<LD>"), ("batch", "<SFC>"), ("traffic_light", "<FBD>")] {
        folder.run_line(&format!("export {diagram} -o {diagram}.xml")).ok();
        assert!(folder.read(&format!("{diagram}.xml")).contains(body), "{diagram}");
    }
    assert!(folder.run_line("export batch").ok().contains("INITIAL_STEP"));
}

const SUM: &str = "PROGRAM Main
VAR_INPUT last : INT := 4; END_VAR
VAR_OUTPUT total : INT; END_VAR
VAR n : INT; END_VAR
total := 0;
// Add them up.
FOR n := 1 TO last DO total := total + n; END_FOR
END_PROGRAM";

#[test]
fn structured_text_keeps_its_statements_and_comments() {
    let folder = Folder::with(&[("sum.st", SUM)]);
    folder.run_line("export sum.st -o out.st").ok();
    let text = folder.read("out.st");
    assert!(text.contains("(* Add them up. *)") && text.contains("FOR n := 1 TO last DO"), "{text}");
    assert_eq!(folder.run_line("run out.st --scans 1 --watch total").ok(), "scan,total\n0,10\n");
}

#[test]
fn an_export_never_replaces_a_program_that_someone_wrote() {
    let folder = Folder::with(&[("sum.st", SUM)]);
    assert_eq!(folder.run_line("export sum.st -o sum.st").code, 1);
    assert_eq!(folder.run_line("export motor_starter -o sum.st").code, 1);
    assert_eq!(folder.read("sum.st"), SUM);
}

#[test]
fn what_cannot_travel_gets_one_warning() {
    let ran = Folder::with(&[]).run_line("export motor_starter -o out.st");
    assert_eq!((ran.code, ran.err.matches("warning[not-exported]").count()), (0, 1), "{ran:?}");
    assert!(ran.err.contains("the panel and the tests of `MotorStarter`"), "{ran:?}");
}

#[test]
fn a_report_cuts_a_long_ladder_between_rungs_and_shows_each_once() {
    let rungs: String = (0..60).map(|n| format!("// Drive number {n}.\nRUNG [a] (b);\n")).collect();
    let variables = "VAR_INPUT a : BOOL; END_VAR VAR_OUTPUT b : BOOL; END_VAR";
    let folder = Folder::with(&[("long.fbd", &format!("diagram Long {{\nladder {{\n{variables}\n{rungs}}}\n}}\n"))]);
    let page = folder.run_line("report long.fbd").ok();
    assert!(page.matches("<svg").count() > 2);
    (0..60).for_each(|n| assert_eq!(page.matches(&format!("Drive number {n}.</text>")).count(), 1, "rung {n}"));
}

#[test]
fn a_report_has_the_sheets_and_the_results_of_the_tests_and_keeps_text_as_text() {
    let pump = r#"diagram Pump {
        /// <script>alert(1)</script>
        in start: BOOL
        out running = start
        test "it runs" {
            set start = TRUE
            expect running
        }
        test "it is wrong" {
            expect running
        }
    }"#;
    let folder = Folder::with(&[("pump.fbd", pump)]);
    folder.run_line("report pump.fbd -o pump.html").ok();
    let page = folder.read("pump.html");
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;"), "{page}");
    for part in ["<svg", "it runs", "it is wrong", "1 of 2 passed", "FAILED"] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
}
