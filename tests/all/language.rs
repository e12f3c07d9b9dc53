//! The language and the built-in blocks, tested in `.fbd` files.

use std::fs;
use std::path::PathBuf;

use crate::support::{Folder, project, run_in};

fn diagrams_in(folder: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(project().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "fbd")).collect();
    assert!(!files.is_empty(), "{folder} has no .fbd file");
    files
}

#[test]
fn the_language_and_the_blocks_pass_their_tests() {
    for folder in ["tests/language", "tests/blocks"] {
        let out = run_in(project(), &["test", folder]).ok();
        for file in diagrams_in(folder) {
            assert!(out.contains(&format!("{}: ", file.file_name().unwrap().display())), "{file:?} has no test");
        }
    }
}

/// Beside each file stands what `fbdsim check FILE` says about it.
#[test]
fn errors_and_warnings_read_as_stored() {
    for file in diagrams_in("tests/errors") {
        let ran = run_in(file.parent().unwrap(), &["check", file.file_name().unwrap().to_str().unwrap()]);
        let stored = fs::read_to_string(file.with_extension("txt")).unwrap().replace("\r\n", "\n");
        assert!(ran.err == stored, "{file:?} now gives:\n{}", ran.err);
        assert_eq!(ran.code, i32::from(stored.starts_with("error")), "{file:?}");
    }
}

#[test]
fn the_order_of_statements_changes_no_result() {
    let mut statements = ["a = ADD(prev c, 1)", "b = MUL(a, 100)", "c = SUB(b, x)", "in x: SINT = 3", "out y = c"];
    for turn in 0..2 * statements.len() {
        statements.rotate_left(1);
        if turn == statements.len() {
            statements.reverse();
        }
        let folder = Folder::with(&[("d.fbd", &format!("diagram D {{\n{}\n}}", statements.join("\n")))]);
        assert_eq!(folder.run(&["run", "d.fbd", "--scans", "2"]).ok(), "scan,y\n0,97\n1,69\n");
    }
}

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    let clean = "format 1\n// A comment.\ndiagram D {\n    out y = 1 + 2\n    out z = NOT(y = 3)\n}\n";
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("    ", "\t"),
        clean.replace(' ', "\u{a0}"),
        clean.trim_end().to_owned(),
        clean.replace("diagram", "DIAGRAM").replace("NOT(y", "Not(Y"),
    ];
    for text in variants {
        assert_eq!(Folder::with(&[("d.fbd", &text)]).run(&["run", "d.fbd", "--scans", "1"]).ok(), "scan,y,z\n0,3,0\n");
    }
}

fn check_macro(parameters: &str, body: &str) -> crate::support::Ran {
    Folder::with(&[("m.fbd", &format!("block M({parameters}) {{\n{body}\n}}"))]).run_line("check m.fbd")
}

#[test]
fn a_macro_with_a_parameter_that_has_no_default_is_checked() {
    for (parameters, body, message) in [
        ("N: INT", "out y = typo + N", "no signal or constant called `typo`"),
        ("type T", "in x: T\nout y = NOPE(x)", "no block called `NOPE`"),
        ("N: INT", "t = TON(INN: TRUE)\nout y = t.Q", "`INN`"),
        ("N: INT", "in v: INT[N]\nout y: BOOL = v[0]", "expected BOOL, found INT"),
        ("type T, N: INT", "in v: T[N]\nout y: BOOL = T#1s", "expected BOOL, found TIME"),
        ("DELAY: TIME", "out a: BOOL = b\nb: BOOL = a", "loop"),
        ("N: INT", "in v: INT[N - 1]\nout y: BOOL = v[0]", "expected BOOL, found INT"),
        ("N: NOPE", "out y = 1", "no type called `NOPE`"),
        ("N: INT", "out y = NOT(?)", "no wire yet"),
    ] {
        check_macro(parameters, body).fails_with(message);
    }
}

#[test]
fn what_is_right_for_some_parameters_is_no_error() {
    for (parameters, body) in [
        ("N: INT", "in v: INT[N]\nout y = v[500]"),
        ("N: DINT", "in v: INT[N]\nout y = v[40000]"),
        ("N: DINT", "in v: INT[N - 200]\nout y = v[40000]"),
        ("N: INT", "in v: INT[N - 200]\nout y = v[0]"),
        ("N: INT", "out y: INT[N] = [1, 2, 3, 4, 5]"),
        ("LOW: INT, HIGH: INT", "in v: INT[LOW..HIGH]\nout y = v[HIGH]"),
        ("LOW: INT, HIGH: INT", "in v: INT[HIGH - LOW]\nout y = v[0]"),
        ("type T", "in x: T\nout y = x.level + 1"),
        ("type T", "in x: T\nout y = x[1][2]"),
        ("type T", "in x: T\nout y = SHL(x, 1)"),
        ("type T, FIRST: T", "in x: T\nout y = x + FIRST"),
        ("P: TIME", "out y = TOGGLE(TRUE) every P"),
    ] {
        assert_eq!(check_macro(parameters, body).ok(), "m.fbd: ok\n");
    }
}

#[test]
fn a_block_of_the_users_own_wins_over_a_built_in_one() {
    let library = "block NOR { in a: INT \n out b: INT = a + 1 }";
    let diagram = "use \"gates\" \n block NAND { in a: INT \n out b: INT = a * 2 } \n const XNOR = 3
        diagram D { doubled = NAND(XNOR) \n out y = NOR(doubled) }";
    let ran = Folder::with(&[("gates.fbd", library), ("d.fbd", diagram)]).run_line("run d.fbd --scans 1");
    assert_eq!((&*ran.err, ran.out.lines().last()), ("", Some("0,7")));
}
