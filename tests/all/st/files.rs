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
fn an_unreadable_byte_is_harmless_in_a_comment_and_refused_in_a_string() {
    let folder = Folder::with(&[]);
    std::fs::write(folder.path("comment.st"), b"PROGRAM P VAR n: INT; END_VAR (* T\xfcr *) n := 1; END_PROGRAM")
        .unwrap();
    std::fs::write(folder.path("string.st"), b"PROGRAM P VAR s: STRING; END_VAR s := 'T\xfcr'; END_PROGRAM").unwrap();
    assert_eq!(rows(&folder.run_line("run comment.st --scans 1").ok()), "1");
    folder.run_line("check string.st").fails_with("UTF-8");
}

const PLANT: [(&str, &str); 4] = [
    ("plant/main.st", "PROGRAM Main\nVAR c: Counter; n: INT; END_VAR\nc(up := TRUE);\nn := c.n;\nEND_PROGRAM"),
    (
        "plant/blocks/counter.st",
        "FUNCTION_BLOCK Counter\nVAR_INPUT up: BOOL; END_VAR VAR_OUTPUT n: INT; END_VAR\n\
         IF up AND n < GVL.most THEN\nn := n + 1;\nEND_IF;",
    ),
    ("plant/GVL.st", "VAR_GLOBAL CONSTANT most: INT := 2; END_VAR"),
    ("plant/.history/main.st", "PROGRAM Main END_PROGRAM"),
];

fn with_plant(others: &[(&str, &str)]) -> Folder {
    Folder::with(&[&PLANT, others].concat())
}

#[test]
fn a_folder_is_one_project_to_run_check_explain_and_use() {
    let folder = with_plant(&[("line.fbd", "use \"plant\"\ndiagram Line { out n = Counter(TRUE) }")]);
    for file in ["plant", "plant/", "./plant/.", "line.fbd"] {
        assert_eq!(rows(&folder.run_line(&format!("run {file} --scans 3 --watch n")).ok()), "1 2 2", "{file}");
    }
    assert_eq!(folder.run_line("check plant").ok(), "plant: ok\n");
    let why = folder.run_line("why plant n --at 1").ok();
    assert!(why.contains("line 4"), "a POU of another file is no closed box: {why}");
    folder.run_line("run plant --scans 1 --vcd plant/GVL.st").fails_with("this command reads");
}

#[test]
fn an_error_in_a_folder_names_its_own_file_and_line() {
    let wrong = PLANT[1].1.replace("n + 1", "nn + 1");
    with_plant(&[(PLANT[1].0, &wrong)]).run_line("check plant").fails_with("plant/blocks/counter.st:4:6");
    let twice =
        with_plant(&[("plant/old.st", "\nPROGRAM Main END_PROGRAM")]).run_line("run plant --top Counter --scans 1");
    twice.fails_with("`Main` is declared twice");
    twice.fails_with("plant/old.st:2");
}

#[test]
fn the_name_of_a_file_does_not_hide_a_variable() {
    let main = program("motor: Drive; speed_now: INT;", "motor.speed := 1; speed_now := speed;");
    let globals = "TYPE Drive: STRUCT speed: INT; END_STRUCT END_TYPE VAR_GLOBAL speed: INT := 7; END_VAR";
    let folder = Folder::with(&[("p/main.st", &main), ("p/motor.st", globals)]);
    assert_eq!(rows(&folder.run_line("run p --scans 1 --watch speed_now").ok()), "7");
}

#[test]
fn a_folder_that_is_empty_too_deep_or_too_full_is_refused() {
    let deep = format!("deep/{}main.st", "in/".repeat(13));
    let folder = Folder::with(&[("none/notes.txt", ""), (&deep, ""), ("full/main.st", "")]);
    (0..2000).for_each(|n| std::fs::write(folder.path(&format!("full/{n}.st")), "").unwrap());
    folder.run_line("run none --scans 1").fails_with("there is no .st file in none");
    folder.run_line("run deep --scans 1").fails_with("more than 12 folders deep");
    folder.run_line("check full").fails_with("more than 2000 source files");
}

#[cfg(unix)]
#[test]
fn a_link_back_into_the_folder_is_read_once() {
    let folder = with_plant(&[]);
    std::os::unix::fs::symlink("..", folder.path("plant/blocks/up")).unwrap();
    assert_eq!(folder.run_line("check plant").ok(), "plant: ok\n");
}

#[test]
fn an_exam_tells_a_project_from_a_class() {
    let exam = "test \"it stops at 2\" { wait 5 scans \n expect n = 2 }";
    let class = PLANT.map(|(name, _)| name.replace("plant", "class/cy"));
    let mut files: Vec<_> = class.iter().zip(PLANT).map(|(name, (_, text))| (name.as_str(), text)).collect();
    files.extend([("exam.fbd", exam), ("class/ann.st", "PROGRAM Ann VAR n: INT; END_VAR n := 2; END_PROGRAM")]);
    files.retain(|(name, _)| !name.contains("/."));
    let folder = with_plant(&files);
    let marked = |path| folder.run_line(&format!("test --tests exam.fbd {path}")).ok().replace(": it stops at 2", "");
    assert_eq!(marked("plant"), "ok   plant\n1 passed, 0 failed\n");
    assert_eq!(marked("class"), "ok   class/ann.st\nok   class/cy\n2 passed, 0 failed\n");
}

#[test]
fn the_configuration_wires_a_programs_pins() {
    let text =
        "PROGRAM Adder VAR_INPUT step : INT; END_VAR VAR_OUTPUT sum : INT; END_VAR VAR_IN_OUT runs : INT; END_VAR
            VAR bias : INT; END_VAR sum := sum + step + bias; runs := runs + 1; END_PROGRAM
        VAR_CONFIG first.bias : INT := 100; END_VAR
        CONFIGURATION Plant VAR_GLOBAL middle, last, count : INT; END_VAR
            TASK fast(INTERVAL := T#100ms); TASK slow(INTERVAL := T#200ms);
            PROGRAM first WITH fast : Adder(step := 2, sum => middle, runs := count);
            PROGRAM second WITH slow : Adder(step := middle, sum => last, runs := count);
            VAR_ACCESS remote : first.sum : INT READ_ONLY; END_VAR
        END_CONFIGURATION";
    assert_eq!(super::trace(text, "", "middle,last,count", 3), "102,102,2 204,102,3 306,408,5");
    let misspelt = Folder::with(&[("p.st", &text.replace("sum => last", "sun => last"))]).run_line("check p.st");
    misspelt.fails_with("`Adder` has no output `sun`");
    misspelt.fails_with("p.st:7:");
}

#[test]
fn each_usual_mistake_in_the_frame_of_a_pou_gets_one_message_with_a_hint() {
    let cases = [
        ("VAR x : INT; END_VAR x := 1;", "1:1", "belong between `PROGRAM Main`"),
        ("PROGRAM P VAR x : INT; END_VAR x := 1;\nEND PROGRAM", "2:1", "write `END_PROGRAM`"),
        ("FUNCTION BLOCK F\nEND_FUNCTION_BLOCK", "1:1", "write `FUNCTION_BLOCK`"),
        ("PROGAM P\nEND_PROGRAM", "1:1", "write `PROGRAM`"),
        ("PROGRAM\nVAR x : INT; END_VAR END_PROGRAM", "2:1", "as in `PROGRAM Main`"),
        ("PROGRAM My Program\nVAR x : INT; END_VAR END_PROGRAM", "1:9", "write `My_Program`"),
        ("PROGRAM P\nEND_FUNCTION", "2:1", "in place of `END_FUNCTION`"),
        ("PROGRAM P\nFUNCTION F : INT END_FUNCTION", "1:1", "before the next `FUNCTION`"),
        ("PROGRAM P VAR x : INT; END_VAR x := 1;\nVAR y : INT; END_VAR y := 2; END_PROGRAM", "2:1", "come before"),
        ("PROGRAM P VAR x : INT; END_VAR\nBEGIN\nx := 1; END_PROGRAM", "2:1", "take it out"),
        ("FUNCTION F(a : INT) : INT F := 1; END_FUNCTION", "1:11", "`VAR_INPUT a : INT; END_VAR`"),
        ("FUNCTION F\nF := 1; END_FUNCTION", "1:1", "`FUNCTION F : INT`"),
    ];
    for (text, place, hint) in cases {
        let ran = Folder::with(&[("p.st", text)]).run_line("check p.st");
        ran.fails_with(hint);
        assert!(ran.err.contains(&format!("p.st:{place}")) && ran.err.matches("error[").count() == 1, "{}", ran.err);
    }
    let both = Folder::with(&[("p.st", "x := 1;\nTYPE T : INT; END_TYPE\ny := 2;")]).run_line("check p.st");
    assert!(both.err.contains("p.st:1:1") && both.err.contains("p.st:3:1"), "{}", both.err);
}
