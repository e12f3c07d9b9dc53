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
