//! Files in UTF-16, and files with bytes that are not text.

use std::fs;

use crate::support::{Folder, project};

const DIAGRAM: &str = "diagram D {\nretain in s: STRING // süß\nout y = s\n}\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into_owned()
}

fn with(files: &[(&str, Vec<u8>)]) -> Folder {
    let folder = Folder::with(&[]);
    for (name, bytes) in files {
        fs::write(folder.path(name), bytes).unwrap();
    }
    folder
}

fn conveyor() -> String {
    fs::read_to_string(project().join(".ci/conveyor.xml")).unwrap()
}

#[test]
fn every_format_is_read_as_utf_16() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let xml = conveyor().split_once("?>").unwrap().1.to_owned();
        let folder = with(&[
            ("d.fbd", utf16(DIAGRAM, bytes)),
            ("in.csv", utf16("scan\ts\r\n0\tgrün\r\n", bytes)),
            ("p.xml", utf16(&format!("<?xml version=\"1.0\" encoding=\"UTF-16\"?>{xml}"), bytes)),
            ("one.xsb", utf16("#####\n#@$.#\n#####\n", bytes)),
        ]);
        assert_eq!(folder.run_line("run d.fbd --inputs in.csv --retained s.json").ok(), "scan,y\n0,grün\n");
        folder.run_line("serve d.fbd --modbus 0 --scans 1 --retained s.json --record r.jsonl").ok();
        for (flag, name) in [("--retained", "s.json"), ("--inputs", "r.jsonl")] {
            fs::write(folder.path(name), utf16(&folder.read(name), bytes)).unwrap();
            assert_eq!(folder.run_line(&format!("run d.fbd --scans 1 {flag} {name}")).ok(), "scan,y\n0,grün\n");
        }
        assert_eq!(folder.run_line("check p.xml one.xsb").ok(), "p.xml: ok\none.xsb: ok\n");
        folder.run_line("fmt d.fbd").ok();
        assert!(folder.read("d.fbd").starts_with("\u{feff}diagram D {\n    retain in s: STRING // süß"));
    }
}

#[test]
fn a_replaced_character_is_harmless_in_a_comment_but_the_file_is_not_saved_over() {
    let text = windows_1252(&DIAGRAM.replace("out y = s", "out y = s\nin n: INT"));
    let folder = with(&[
        ("d.fbd", text.clone()),
        ("in.csv", windows_1252("Frühschicht\nscan,s\n0,a\n")),
        ("p.xml", windows_1252(&conveyor().replacen("?>", "?><!-- süß -->", 1))),
        ("one.xsb", windows_1252("; süß\n#####\n#@$.#\n#####\n")),
    ]);
    assert_eq!(folder.run_line("run d.fbd --inputs in.csv").ok(), "scan,y\n0,a\n");
    folder.run_line("check p.xml one.xsb").ok();
    for line in ["fmt d.fbd", "addresses d.fbd --assign"] {
        folder.run_line(line).fails_with("d.fbd has characters that are not UTF-8 text, and saving would lose them");
    }
    assert_eq!(fs::read(folder.path("d.fbd")).unwrap(), text);
}

#[test]
fn a_replaced_character_in_a_name_or_a_string_is_an_error() {
    let mut cut = utf16("\n\nconst A = \"", u16::to_le_bytes);
    cut.extend([0x00, 0xd8, b'"', 0]);
    let store = r#"{"format":"fbdsim retained values","version":1,"values":{"s":{"type":"STRING","value":"\"ü\""}}}"#;
    for (name, bytes, line, place) in [
        ("a.fbd", windows_1252("// ü\nconst grün = 1"), "check a.fbd", "a.fbd:2: "),
        ("a.fbd", windows_1252("const `grün` = 1"), "fmt a.fbd", "a.fbd:1: "),
        ("a.fbd", windows_1252("const A = \"// ü\""), "check a.fbd", "a.fbd:1: "),
        ("a.fbd", cut, "check a.fbd", "not UTF-16LE text"),
        ("in.csv", windows_1252("scan,s\n0,grün\n"), "run d.fbd --inputs in.csv", "in.csv:2: "),
        ("s.json", windows_1252(store), "run d.fbd --scans 1 --retained s.json", "s.json:1: "),
        ("p.xml", windows_1252(&conveyor().replace("motor", "mötor")), "check p.xml", "p.xml"),
        ("one.xsb", windows_1252("#####\n#@$.#\n#####\nTitle: Grün"), "check one.xsb", "one.xsb:4: "),
    ] {
        let ran = with(&[("d.fbd", DIAGRAM.into()), (name, bytes)]).run_line(line);
        ran.fails_with(place);
        ran.fails_with("not UTF-");
    }
    let whole = Folder::with(&[("d.fbd", "diagram D { out y = \"\u{fffd}\" }")]);
    assert_eq!(whole.run_line("run d.fbd --scans 1").ok(), "scan,y\n0,\u{fffd}\n");
}
