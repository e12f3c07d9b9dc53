use super::{program, rows};
use crate::plcopen::xml::{self, block, fbd, function_block, read, write};
use crate::support::Folder;

const COUNTER: &str = "IF up AND n < 2 THEN n := n + 1; END_IF;";

#[test]
fn a_project_mixes_text_with_boxes_and_an_error_points_into_the_xml() {
    let project = |st: &str, il: &str| {
        let counter =
            function_block("Counter", &["up: BOOL"], &["n: INT"], &[], &format!("<ST><xhtml>{st}</xhtml></ST>"));
        let double = function_block("Double", &["n: INT"], &["m: INT"], &[], &format!("<IL><xhtml>{il}</xhtml></IL>"));
        let boxes = [
            read(1, "TRUE"),
            block(2, "c: Counter", &[("up", "1")]),
            block(3, "d: Double", &[("n", "2.n")]),
            write(4, "y", "3.m"),
        ];
        let main = xml::pou("program", "Main", &[("localVars", &["c: Counter", "d: Double", "y: INT"])], &fbd(&boxes));
        Folder::with(&[("p.xml", &xml::project(&[counter, double, main].concat(), ""))])
    };
    let (escaped, il) = (COUNTER.replace('<', "&lt;"), "<![CDATA[LD n\r\nMUL 2\r\nST m]]>");
    assert_eq!(rows(&project(&escaped, il).run_line("run p.xml --scans 3 --watch y").ok()), "2 4 4");

    let errors = project(&escaped.replace("n + 1", "nn + 1"), il).run_line("check p.xml").err;
    let lines: Vec<_> = errors.lines().collect();
    let caret = lines.iter().position(|line| line.contains("^^")).unwrap();
    assert!(lines[caret - 1][lines[caret].find('^').unwrap()..].starts_with("nn + 1"), "{errors}");
}

#[test]
fn an_empty_text_beside_a_vendors_own_body_is_not_run() {
    let main = xml::program(&[], "<ST><xhtml/></ST><addData><data><Statechart/></data></addData>");
    Folder::with(&[("p.xml", &main)]).run_line("check p.xml").fails_with("a body in a vendor's own language");
}

#[test]
fn a_diagram_uses_a_text_file_and_an_exam_marks_one() {
    let counter = format!(
        "FUNCTION_BLOCK Counter VAR_INPUT up: BOOL; END_VAR VAR_OUTPUT n: INT; END_VAR {COUNTER} END_FUNCTION_BLOCK"
    );
    let exam = "test \"it stops at 2\" { set up = TRUE \n wait 5 scans \n expect n = 2 }";
    let plant = "use \"class/ann.st\"\ndiagram Plant { out n = Counter(TRUE) }";
    let wrong = counter.replace("< 2", "<= 2");
    let folder =
        Folder::with(&[("class/ann.st", &counter), ("class/bob.st", &wrong), ("exam.fbd", exam), ("plant.fbd", plant)]);
    assert_eq!(rows(&folder.run_line("run plant.fbd --scans 3").ok()), "1 2 2");
    folder.run_line("test --tests exam.fbd class --csv marks.csv");
    let marks = folder.read("marks.csv");
    assert!(marks.contains("ann.st,it stops at 2,pass") && marks.contains("bob.st,it stops at 2,fail"), "{marks}");
}

#[test]
fn an_import_runs_the_same_or_says_what_it_cannot_keep() {
    let twice = program("t: TON;", "t(IN := FALSE); t(IN := TRUE, PT := T#1s);");
    let folder = Folder::with(&[("p.st", &program("up: BOOL := TRUE; n: INT;", COUNTER)), ("twice.st", &twice)]);
    assert!(folder.run_line("import p.st -o p.fbd").err.contains("without its text and comments"));
    assert_eq!(rows(&folder.run_line("run p.fbd --scans 3").ok()), "1 2 2");
    folder.run_line("import twice.st").fails_with("the instance `t` is called more than once");
}

#[test]
fn an_unreadable_byte_is_harmless_in_a_comment_and_refused_in_a_string() {
    let folder = Folder::with(&[]);
    std::fs::write(folder.path("comment.st"), b"PROGRAM P VAR n: INT; END_VAR (* T\xfcr *) n := 1; END_PROGRAM")
        .unwrap();
    std::fs::write(folder.path("string.st"), b"PROGRAM P VAR s: STRING; END_VAR s := 'T\xfcr'; END_PROGRAM").unwrap();
    assert_eq!(rows(&folder.run_line("run comment.st --scans 1").ok()), "1");
    folder.run_line("check string.st").fails_with("UTF-8");
}
