//! Structured Text inside a `.fbd` file, and imports that keep text as text.

use super::rows;
use crate::plcopen::xml::{self, block, fbd, function_block, read, write};
use crate::support::Folder;

fn file(text: &str) -> Folder {
    Folder::with(&[("d.fbd", text)])
}

#[track_caller]
fn outputs(text: &str, scans: u32) -> String {
    rows(&file(text).run_line(&format!("run d.fbd --scans {scans}")).ok())
}

const COUNTER: &str = r#"
/// Counts scans.
block Counter {
    st {
        VAR_INPUT up : BOOL; END_VAR  (* A } or a " is nothing here. *)
        VAR_OUTPUT n : INT; END_VAR   {attribute 'hide'}
        VAR note : STRING := 'a } b'; END_VAR
        IF up THEN n:=n+1;   END_IF;  // }
    }

    test "it counts" {
        set up = TRUE
        expect n = 3 within 5 scans
    }
}
"#;

#[test]
fn a_text_macro_is_called_tested_explained_and_left_alone_by_fmt() {
    let text = format!("{}\ndiagram D {{\n    out n[i < 2] = Counter(i = 1)\n}}\n", COUNTER.trim_start());
    assert_eq!(outputs(&text, 2), "0,1 0,2");
    let folder = file(&text);
    assert!(folder.run_line("test d.fbd").ok().contains("1 passed, 0 failed"));
    assert!(folder.run_line("why d.fbd n[1] --at 1").ok().contains("line 7"));
    folder.run_line("fmt --check d.fbd").ok();
    file(&text.replace("n+1", "n+2")).run_line("test d.fbd").fails_with("d.fbd:12");
}

#[test]
fn text_calls_macros_library_blocks_and_other_text_and_sees_types_and_constants() {
    let text = r#"
        const STEP = 10
        const GAINS: INT[1..2] = [2, 3]
        type Phase = enum { Idle, Busy }
        type Pair = struct { a: INT = 4, b: INT }
        const FIRST: Mode = Auto

        st {
            TYPE Mode : (Hand, Auto); END_TYPE
            FUNCTION Twice : INT VAR_INPUT x : INT; END_VAR Twice := 2 * x; END_FUNCTION
        }
        block Sum { in x: INT = 1
            out total: INT = prev total + twice
            twice = Twice(x) }
        block Plus { in a: INT
            in b: INT
            out sum = a + b }
        diagram D {
            st {
                VAR_OUTPUT total, other : INT; phase : Phase; flip, is_auto : BOOL; END_VAR
                VAR s : Sum; c : Counter; t : TOGGLE; pair : Pair; list : ARRAY[1..STEP] OF INT; END_VAR
                s(); s(x := GAINS[2]);
                c(up := TRUE); t(c.n = 2);
                total := s.total; flip := t.Q; is_auto := FIRST = Auto;
                list[STEP] := Plus(pair.a, c.n); other := list[10];
                IF c.n > 1 THEN phase := Busy; END_IF;
            }
        }"#;
    let folder = file(&format!("{COUNTER}{}", text.replace("s(); s(x := GAINS[2]);", "s(x := GAINS[2]); s();")));
    let trace = folder.run_line("run d.fbd --scans 2 --watch total,other,phase,flip,is_auto").ok();
    assert_eq!(rows(&trace), "12,5,Idle,0,1 24,6,Busy,1,1");
}

#[test]
fn a_pin_that_text_leaves_out_has_the_macros_default() {
    let text = "block Echo { in x: INT = 7 \n out y = x }
        diagram D { st { VAR_OUTPUT y : INT; END_VAR VAR e : Echo; END_VAR e(y => y); } }";
    assert_eq!(outputs(text, 1), "7");
}

#[test]
fn the_texts_own_names_and_the_standards_hide_those_from_outside() {
    let text = "const Idle = 5
        diagram D { st {
            VAR_OUTPUT same : BOOL; END_VAR VAR state : (Idle, Busy); END_VAR same := state = Idle;
        } }";
    assert_eq!(outputs(text, 1), "1");
    let own_timer = "block TON { in IN: BOOL \n out Q = not IN }
        diagram D { st { VAR_OUTPUT q : BOOL; END_VAR VAR t : TON; END_VAR t(IN := FALSE, Q => q); } }";
    assert_eq!(outputs(own_timer, 1), "1");
}

#[test]
fn st_is_still_a_name_and_a_used_file_brings_its_text() {
    let library = format!("{COUNTER}\nst {{ FUNCTION One : INT One := 1; END_FUNCTION }}");
    let user = "use \"lib\"
        block st { out st = One() }
        block Both { st { VAR_OUTPUT n : INT; END_VAR VAR c : Counter; END_VAR c(TRUE); n := c.n + One(); } }
        diagram D { st = st() \n out a = st \n out b = Both() \n test \"t\" { if st = 1 { expect a = 1 } } }";
    let folder = Folder::with(&[("lib.fbd", &library), ("d.fbd", user)]);
    assert_eq!(rows(&folder.run_line("run d.fbd --scans 2").ok()), "1,2 1,3");
}

#[test]
fn the_dialect_line_chooses_the_rules() {
    let text = "diagram D { st { VAR_OUTPUT n : INT; END_VAR VAR x : REAL := 2.5; END_VAR n := REAL_TO_INT(x); } }";
    assert_eq!([outputs(text, 1), outputs(&format!("dialect codesys\n{text}"), 1)], ["2", "3"]);
    assert_eq!(rows(&file(text).run_line("run d.fbd --scans 1 --dialect codesys").ok()), "3");
    assert!(file(text).run_line("check d.fbd").err.contains("dialect-guess"));
}

#[test]
fn mistakes_are_named_at_their_place() {
    let calling = |block: &str, variables: &str, body: &str| {
        format!("{block}\ndiagram D {{ st {{\nVAR x : INT; {variables} END_VAR\n{body}\n}} }}")
    };
    let cases = [
        (COUNTER.replace("n+1", "m+1"), "d.fbd:8:23"),
        (COUNTER.replace("here. *)", "here."), "this `{` is never closed"),
        (COUNTER.replace("    test", "    in more: BOOL\n    test"), "declares everything there"),
        ("block A { st { FUNCTION B : INT END_FUNCTION } }".to_owned(), "one POU called `A`"),
        (format!("{COUNTER}st {{ PROGRAM Counter END_PROGRAM }}"), "`Counter` is declared twice"),
        ("type T = INT\nst { TYPE T : BOOL; END_TYPE }".to_owned(), "`T` is declared twice"),
        ("dialect siemens".to_owned(), "the dialects are"),
        ("block A {\n VAR_INPUT a : BOOL; END_VAR\n}".to_owned(), "goes inside `st { ... }`"),
        (calling("block M { out y = D() }", "m : M;", "m();"), "the chain is D > M > D"),
        (calling("block M { out y: INT = prev y + 1 }", "", "x := M();"), "`M` has state"),
        (calling("block M(n: INT) { out y = n }", "m : M;", "m();"), "needs its parameter `n`"),
        (calling("block M { out y = nothing }", "m : M;", "m();"), "d.fbd:1:19"),
    ];
    for (text, message) in cases {
        file(&text).run_line("check d.fbd").fails_with(message);
    }
}

/// Imports `source`, checks that the copy runs as it does, and gives the copy.
#[track_caller]
fn imported(folder: &Folder, source: &str, watch: &str, expected: &str) -> String {
    folder.run_line(&format!("import {source} -o copy.fbd")).ok();
    for file in [source, "copy.fbd"] {
        let scans = expected.split(' ').count();
        assert_eq!(rows(&folder.run_line(&format!("run {file} --scans {scans} --watch {watch}")).ok()), expected);
    }
    folder.run_line("fmt --check copy.fbd").ok();
    folder.read("copy.fbd")
}

#[test]
fn an_import_of_text_keeps_it_as_it_was_written() {
    let add =
        "FUNCTION_BLOCK Add VAR_IN_OUT n : INT; END_VAR\n(* By the step. *) n := n + GVL.step;\nEND_FUNCTION_BLOCK";
    let main = "PROGRAM Main VAR a : Add; n : INT; END_VAR a(n); a(n); END_PROGRAM";
    let folder =
        Folder::with(&[("p/add.st", add), ("p/GVL.st", "VAR_GLOBAL step : INT := 2; END_VAR"), ("p/main.st", main)]);
    let copy = imported(&folder, "p", "n", "4 8");
    assert!(copy.contains("(* By the step. *) n := n + GVL.step;") && copy.contains("diagram Main {"), "{copy}");

    let tasks = "CONFIGURATION Plant TASK fast(INTERVAL := T#10ms); TASK slow(INTERVAL := T#20ms);
        PROGRAM one WITH fast : Main; PROGRAM two WITH slow : Main; END_CONFIGURATION";
    std::fs::write(folder.path("p/tasks.st"), tasks).unwrap();
    imported(&folder, "p", "one.n,two.n", "4,4 8,4 12,8");
}

fn st(text: &str) -> String {
    format!("<ST><xhtml>{text}</xhtml></ST>")
}

#[test]
fn an_import_of_xml_keeps_text_bodies_among_drawn_ones() {
    let drawn = function_block("Drawn", &["a: INT"], &["b: INT"], &[], &fbd(&[read(1, "a"), write(2, "b", "1")]));
    let body = st("(* Twice. *) d(a := n + 1); d(a := d.b + 1); n := d.b;");
    let text = function_block("Text", &["up: BOOL"], &["n: INT"], &["d: Drawn"], &body);
    let boxes = [read(1, "TRUE"), block(2, "t: Text", &[("up", "1")]), write(3, "y", "2.n")];
    let main = xml::pou("program", "Main", &[("localVars", &["t: Text", "y: INT"])], &fbd(&boxes));
    let folder = Folder::with(&[("p.xml", &xml::project(&[drawn, text, main].concat(), ""))]);
    let copy = imported(&folder, "p.xml", "y", "2 4");
    assert!(copy.contains("(* Twice. *) d(a := n + 1);") && copy.contains("block Drawn {\n    in  a: INT"), "{copy}");
}

#[test]
fn an_import_names_what_a_drawn_body_cannot_say() {
    let twice = [read(1, "TRUE"), block(2, "t: TON", &[("IN", "1")]), block(3, "t: TON", &[("IN", "1")])];
    let main = xml::pou("program", "Main", &[("localVars", &["t: TON"])], &fbd(&twice));
    let refused = Folder::with(&[("p.xml", &xml::project(&main, ""))]).run_line("import p.xml");
    refused.fails_with("in `Main`: the instance `t` is called more than once");
    assert_eq!(refused.out, "");
}
