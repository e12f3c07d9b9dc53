use super::program;
use crate::support::Folder;

#[track_caller]
fn refusal(text: &str) -> String {
    let ran = Folder::with(&[("p.st", text)]).run(&["check", "p.st"]);
    assert_eq!(ran.code, 1, "{ran:?}");
    ran.err
}

#[test]
fn the_parser_goes_on_after_an_error() {
    let errors =
        refusal(&program("a, b: INT;", "a = 1;\nb := 2\nIF a > THEN\n  b := 5s;\nEND_IF;\nWHILE a > 0 DO a := 0;"));
    let expected = [
        ("p.st:3:3", "`=` compares, and `:=` assigns"),
        ("p.st:4:1", "has no `;` after it"),
        ("p.st:5:8", "expected a value, found `THEN`"),
        ("p.st:6:8", "a time is written `T#5s`"),
        ("p.st:8:1", "this WHILE has no `END_WHILE`"),
    ];
    assert!(expected.iter().all(|(place, cause)| errors.contains(place) && errors.contains(cause)), "{errors}");
    assert_eq!(errors.matches("error[").count(), expected.len(), "{errors}");
}

#[test]
fn each_error_names_its_line_and_its_cause() {
    let deep = format!("a := {}1;", "(".repeat(5000));
    for (body, cause) in [
        ("a := coutn + 1;", "did you mean `count`?"),
        ("IF a THEN a := 1; END_IF;", "the condition needs BOOL, but `a` is INT"),
        ("a := 1.5;", "the assignment to `a` needs INT"),
        ("p^ := 1;", "does not support pointers"),
        ("a := ADR(a);", "pointers and memory functions, such as `ADR`"),
        ("a := TO_WSTRING(1);", "wide strings"),
        ("TON(IN := TRUE);", "only an instance of it can be called"),
        ("t(INN := TRUE);", "has no input `INN`"),
        ("t(IN := TRUE, IN := FALSE);", "`IN` is given twice"),
        ("t(IN := TRUE, QQ => a);", "has no output `QQ`"),
        ("t.Reset();", "a call of a method"),
        ("EXIT;", "inside a loop"),
        ("JMP nowhere", "there is no label `nowhere`"),
        ("METHOD Reset END_METHOD", "does not support methods"),
        ("(* a := 1;", "this comment has no `*)`"),
        (&deep, "more than 100 deep"),
    ] {
        let errors = refusal(&program("a, count: INT; t: TON; p: POINTER TO INT;", body));
        assert!(errors.contains(cause) && errors.contains("p.st:3:"), "{errors}");
    }
}

#[test]
fn a_name_is_declared_once() {
    let main = program("a: INT;", "a := 1;");
    let globals = "VAR_GLOBAL g: INT; END_VAR\n";
    for text in [program("a: INT; A: BOOL;", ""), main.repeat(2), globals.repeat(2) + &main] {
        assert!(refusal(&text).contains("is declared twice"), "{text}");
    }
}

#[test]
fn an_in_out_is_refused_where_a_copy_would_give_another_result() {
    let swap = "VAR_GLOBAL g: INT; END_VAR FUNCTION Add2: BOOL VAR_IN_OUT x, y: INT; END_VAR x := x + 1; y := y + g; END_FUNCTION\n";
    for call in ["Add2(a, a);", "Add2(g, a);", "Add2(b[1], b[1]);"] {
        let errors = refusal(&(swap.to_owned() + &program("a: INT; b: ARRAY[1..2] OF INT;", call)));
        assert!(errors.contains("also reaches by another name"), "{errors}");
    }
}

#[test]
fn deep_nesting_in_a_chain_of_calls_is_refused() {
    let (open, close) = ("IF x > 0 THEN ".repeat(90), " END_IF;".repeat(90));
    let function = |n| {
        format!("FUNCTION F{n}: INT VAR_INPUT x: INT; END_VAR {open} F{n} := F{}(x); {close} END_FUNCTION\n", n + 1)
    };
    let errors = refusal(&((0..39).map(function).collect::<String>() + &program("n: INT;", "n := F0(n);")));
    assert!(errors.contains("nested more than 250 deep"), "{errors}");
}

#[test]
fn recursion_is_refused_with_its_cycle() {
    let functions = "FUNCTION A: INT A := B(); END_FUNCTION FUNCTION B: INT B := A() + 1; END_FUNCTION\n";
    let errors = refusal(&(functions.to_owned() + &program("n: INT;", "n := A();")));
    assert!(errors.contains("recursive: A > B > A"), "{errors}");
}

#[test]
fn only_what_the_chosen_pou_needs_has_to_be_supported() {
    let others = "FUNCTION Peek: BYTE VAR_INPUT p: POINTER TO BYTE; END_VAR Peek := p^; END_FUNCTION
        FUNCTION Day: DATE Day := D#2024-02-29; END_FUNCTION\n";
    let folder = Folder::with(&[("p.st", &(others.to_owned() + &program("n: INT;", "n := n + 1;")))]);
    assert_eq!(folder.run_line("run p.st --scans 1").ok(), "scan,n\n0,1\n");
    folder.run_line("check p.st --top Peek").fails_with("pointers");
    let errors = refusal(&(others.to_owned() + &program("n: BYTE;", "n := Peek(0);")));
    assert!(errors.contains("the input `p` of `Peek`: fbdsim does not support pointers"), "{errors}");
}

#[test]
fn a_place_where_the_dialect_matters_is_named_until_that_is_stated() {
    let folder = Folder::with(&[("p.st", &program("x: REAL := 2.5; n: INT;", "n := REAL_TO_INT(x);"))]);
    let [guessed, stated] =
        ["", " --dialect codesys"].map(|flag| folder.run_line(&format!("run p.st --scans 1{flag}")));
    assert!(guessed.err.contains("p.st:3:1") && guessed.err.contains("REAL_TO_INT runs as in OpenPLC"), "{guessed:?}");
    assert_eq!([&*guessed.out, &stated.out, &stated.err], ["scan,n\n0,2\n", "scan,n\n0,3\n", ""]);
}
