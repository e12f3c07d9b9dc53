//! What is opened, and what is saved.

use super::xml::*;
use super::{refusal, trace};
use crate::support::Folder;

fn inverter() -> String {
    let comment = element("comment", 2, "", "<content>Inverts.\n}&#13;out hacked = TRUE</content>");
    let body = fbd(&[read(1, "Füllen"), comment, block(3, "NOT", &[("IN", "1")]), write(9, "prev", "3.OUT")]);
    let sections: &[(&str, &[&str])] =
        &[("localVars", &["Füllen: BOOL @%IX0.0"]), (r#"localVars retain="true""#, &["prev: BOOL @%QX0.1"])];
    project(&pou("program", "Main", sections, &body), &task("t#50ms", "Main"))
}

#[test]
fn an_import_keeps_names_comments_and_addresses() {
    let ran = Folder::with(&[("p.xml", &inverter())]).run(&["import", "p.xml"]);
    let expected = "format 1
// Imported from PLCopen XML, in the OpenPLC dialect.

diagram Main {
    period T#50ms

    in  Füllen: BOOL at %IX0.0

    // Inverts.
    // }
    // out hacked = TRUE
    retain value out `prev`: BOOL = NOT(Füllen) at %QX0.1 writable
}
";
    assert_eq!(ran.ok(), expected);
}

fn comment(id: u32, text: &str) -> String {
    element("comment", id, "", &format!("<content>{text}</content>"))
}

/// Each comment line of the import, and the name in the statement after it.
fn comments_of(project: &str) -> String {
    let text = Folder::with(&[("p.xml", project)]).run_line("import p.xml").ok();
    let lines: Vec<_> = text.lines().skip(2).map(str::trim).collect();
    let kept = lines.windows(2).filter(|pair| pair.iter().any(|line| line.starts_with("//")));
    kept.map(|pair| pair[1].split([':', '=']).next().unwrap().trim()).collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_comment_stands_before_its_rung() {
    let body = ladder(&[
        comment(2, "One") + &contact(3, "a", "1") + &contact(4, "b", "3") + &coil(5, "first", "4"),
        comment(6, "Beside") + &coil(7, "second", "4"),
        comment(20, "Two") + &comment(21, "") + &comment(22, "Three\n\n  Four"),
        contact(23, "b", "1") + &block(24, "edge: R_TRIG", &[("CLK", "23")]) + &coil(25, "third", "24.Q"),
        comment(40, "Last") + &contact(41, "a", "1"),
    ]);
    let variables = ["a: BOOL", "b: BOOL", "edge: R_TRIG", "first: BOOL", "second: BOOL", "third: BOOL"];
    let expected = "// One | // Beside | RUNG [a] [b] <(first) | (second)>; | // Two | // Three | // Four | \
                    RUNG [b] R_TRIG edge(-CLK, Q-) (third); | // Last | RUNG [a];";
    let project = program(&variables, &body);
    assert_eq!(comments_of(&project), expected);
    // With no positions, as CODESYS writes it, a comment belongs to what comes next in the file.
    assert_eq!(comments_of(&written_by("CODESYS", &project.replace("<position", "<ignored"))), expected);
    assert_eq!(comments_of(&program(&[], &fbd(&[comment(1, "To do")]))), "/// To do | diagram Main {");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let saved = format!("\u{feff}{}", inverter().replace('\n', "\r\n"));
    assert_eq!(trace(&saved, &[], ",FÜLLEN 1,1", "`prev`", 2), "1 0");
}

#[test]
fn a_folder_with_plc_xml_opens() {
    assert_eq!(Folder::with(&[("old/plc.xml", &inverter())]).run(&["check", "old"]).ok(), "old: ok\n");
}

#[test]
fn use_makes_macros_of_the_pous_and_only_those_that_are_called_have_to_be_supported() {
    let controller = inverter().replace("</pous>", &(pou("program", "Text", &[], "<SFC/>") + "</pous>"));
    let plant = "use \"controller.xml\"\ndiagram Plant {\n plc = Main(Füllen: prev lamp)\n out lamp = plc.`prev`\n}";
    let other = "use \"controller.xml\"\ndiagram Other {\n plc = Text()\n}";
    let folder = Folder::with(&[("controller.xml", &controller), ("plant.fbd", plant), ("other.fbd", other)]);
    assert_eq!(folder.run_line("run plant.fbd --scans 3").ok(), "scan,lamp\n0,1\n1,0\n2,1\n");
    folder.run_line("check other.fbd").fails_with("in `Text`: the chart has no initial step");
}

#[test]
fn xml_that_is_not_a_project_is_refused_with_the_cause() {
    for (text, cause) in [
        ("<!DOCTYPE project [<!ENTITY e SYSTEM \"other.txt\">]><project>&e;</project>", "DOCTYPE"),
        (&"<project>".repeat(100_000), "nested more than"),
        (&"<a/>".repeat(5_000_001), "more than 5000000 tags"),
        ("<project><types></project>", "not well-formed"),
        ("<svg/>", "not PLCopen XML"),
        ("<project/>", "holds no POU"),
    ] {
        assert!(refusal(text).contains(cause), "{cause}");
    }
}

#[test]
fn import_never_saves_over_the_project() {
    let folder = Folder::with(&[("p.xml", &inverter())]);
    assert_eq!(folder.run(&["import", "p.xml", "-o", "p.xml"]).code, 1);
    assert_eq!(std::fs::read_to_string(folder.path("p.xml")).unwrap(), inverter());
}
