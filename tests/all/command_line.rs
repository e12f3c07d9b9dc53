//! `check`, `test`, `run` and `blocks`, as a script sees them.

use crate::support::{Folder, Ran};

const TANK: &str = r#"diagram Tank {
    period T#100ms
    command fill
    command dose: INT
    in  level: REAL = 0.1
    in  delay: TIME = T#1.5s
    in  note: STRING[16] = "=1,2"
    out fills = counter.CV
    out high[n in 1..2] = level > n
    counter = CTU(fill)

    test "starts <empty> & low" { expect fills = 0 }
    test "is wrong" { wait 3 scans  expect level = 2.0 }
}"#;

fn tank(arguments: &[&str]) -> Ran {
    Folder::with(&[("tank.fbd", TANK)]).run(arguments)
}

fn stimulated(stimulus: &str) -> Ran {
    let watch = "level,delay,fills,dose.value";
    let folder = Folder::with(&[("tank.fbd", TANK), ("in.csv", stimulus)]);
    folder.run(&["run", "tank.fbd", "--scans", "9", "--inputs", "in.csv", "--watch", watch, "--rows", "changes"])
}

#[test]
fn the_exit_status_tells_success_from_a_fault_and_from_wrong_usage() {
    let cases: [(&[&str], i32, &str); 7] = [
        (&["check", "tank.fbd"], 0, ""),
        (&["check", "tank.fbd", "absent.fbd"], 1, "cannot read absent.fbd"),
        (&["run", "tank.fbd", "--scans", "1", "--watch", "levle"], 1, "did you mean `level`?"),
        (&["run", "tank.fbd", "--scans", "1", "--top", "Tnak"], 1, "did you mean `Tank`?"),
        (&["blocks", "TOFF"], 1, "did you mean `TOF`?"),
        (&["run", "tank.fbd"], 2, "--scans"),
        (&["run", "tank.fbd", "--scans", "1", "--period", "0ms"], 2, "longer than 0"),
    ];
    for (arguments, code, message) in cases {
        let ran = tank(arguments);
        assert!(ran.code == code && ran.err.contains(message), "{arguments:?}: {ran:?}");
    }
}

#[test]
fn a_trace_has_a_column_for_each_scalar() {
    assert_eq!(tank(&["run", "tank.fbd", "--scans", "2"]).ok(), "scan,fills,high[1],high[2]\n0,0,0,0\n1,0,0,0\n");
    let watch = "LEVEL,delay,note,CLOCK(),level < 1.0";
    let last = tank(&["run", "tank.fbd", "--scans", "4", "--rows", "last", "--period", "1s", "--watch", watch]).ok();
    assert_eq!(last, "scan,LEVEL,delay,note,CLOCK(),level < 1.0\n3,0.1,1500,\"'=1,2\",3000,1\n");
}

#[test]
fn a_stimulus_reads_the_same_however_it_is_saved() {
    let clean = "scan,level,delay,fill,dose\n1,2.5,,1,\n3,,T#2s,0,7\n5,,250,1,\n";
    let variants = [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").trim_end().to_uppercase(),
        format!("Morning shift\n\n{},,,,\n", clean.replace(',', " , ")),
        "time,level,delay,fill,dose\nT#500ms,,250,TRUE,\n100,2.5,,1,\n0.3s,,2s,,7.0\n".to_owned(),
    ];
    let trace = "scan,level,delay,fills,dose.value\n0,0.1,1500,0,0\n1,2.5,1500,1,0\n3,2.5,2000,1,7\n5,2.5,250,2,7\n";
    variants.iter().for_each(|stimulus| assert_eq!(stimulated(stimulus).ok(), trace, "{stimulus}"));
}

#[test]
fn a_stimulus_takes_any_real_that_a_trace_writes() {
    let trace = stimulated("scan,level\n0,NaN\n1,-inf\n2,1e-7\n3,−2\n").ok();
    let levels: Vec<_> = trace.lines().map(|row| row.split(',').nth(1).unwrap()).collect();
    assert_eq!(levels, ["level", "NaN", "-inf", "1e-7", "-2"]);
}

#[test]
fn a_fault_in_a_stimulus_names_its_line_and_its_cause() {
    for (stimulus, message) in [
        ("level\n1\n", "in.csv:1: there is no header"),
        ("scan,levle\n", "in.csv:1: in the column `levle`"),
        ("scan,fills\n", "in.csv:1: `fills` is not one of the diagram's inputs"),
        ("scan,level\n0,1\n1,high\n", "in.csv:3: in the column `level`: `high` is not a value of type REAL"),
        ("scan,level\r\n0,1\r\n\r\n1,high\r\n", "in.csv:4: in the column `level`"),
        ("scan,level\n0,(2.5)\n", "in.csv:2: in the column `level`: `(2.5)` is not a value"),
        ("scan,dose\n0,40000\n", "in.csv:2: in the column `dose`: 40000 does not fit INT"),
        ("scan,level\n0,\"1,234\"\n", "in.csv:2: in the column `level`: `1,234` could be a fraction or thousands"),
        ("scan,level\n0,1\n0,2\n", "in.csv:3: `level` is given twice for scan 0"),
        ("scan,level\n0,1,2\n", "in.csv:2: `2` is in column 3"),
    ] {
        let ran = stimulated(stimulus);
        assert!(ran.code == 1 && ran.out.is_empty() && ran.err.contains(message), "{stimulus}: {ran:?}");
    }
}

#[test]
fn a_failed_test_names_the_scan_the_signal_and_both_values() {
    let folder = Folder::with(&[("tank.fbd", TANK)]);
    let ran = folder.run(&["test", "tank.fbd", "--junit", "results.xml"]);
    let message = "scan 2 (T#200ms): `level` is 0.1, expected 2.0";
    assert!(ran.code == 1 && ran.out.ends_with("1 passed, 1 failed\n"), "{ran:?}");
    assert!(ran.err.contains(message) && ran.err.contains("tank.fbd:13:"), "{}", ran.err);

    let xml = std::fs::read_to_string(folder.path("results.xml")).unwrap();
    let results = roxmltree::Document::parse(&xml).unwrap();
    let all = |tag: &str, attribute: &str| -> Vec<_> {
        results.descendants().filter(|it| it.has_tag_name(tag)).map(|it| it.attribute(attribute).unwrap()).collect()
    };
    assert_eq!([all("testsuite", "tests"), all("testsuite", "failures")], [["2"], ["1"]]);
    assert_eq!(all("testcase", "name"), ["Tank: starts <empty> & low", "Tank: is wrong"]);
    assert_eq!(all("failure", "message"), [message]);
}

#[test]
fn finding_no_test_is_a_failure() {
    let ran = Folder::with(&[("d.fbd", "diagram D { out y = 1 }")]).run(&["test", "."]);
    assert!(ran.code == 1 && ran.err.contains("there are no tests"), "{ran:?}");
}

#[test]
fn blocks_explains_a_block_in_any_letter_case() {
    let help = tank(&["blocks", "ton"]).ok();
    assert!(["On-delay", "PT", "TIME", "The elapsed time"].iter().all(|words| help.contains(words)), "{help}");
}

#[test]
fn slips_on_the_command_line_get_directions() {
    let folder = Folder::with(&[]);
    let ran = folder.run(&["tset", "mine.fbd"]);
    assert!(ran.code == 2 && ran.err.contains("did you mean `test`?"), "{ran:?}");
    assert!(folder.run(&["blocks", "counter"]).err.contains("CTU"));
}

#[test]
fn junit_counts_errors_apart_and_gives_each_test_a_name_of_its_own() {
    let twice = "diagram D {\n out y = 1\n test \"t\" { expect y = 2 }\n test \"t\" { expect y = 1 }\n}";
    let folder = Folder::with(&[("a.fbd", twice), ("b.fbd", "diagram {")]);
    assert_eq!(folder.run_line("test a.fbd b.fbd --junit r.xml").code, 1);
    let xml = folder.read("r.xml");
    for part in [
        r#"name="a.fbd" tests="2" failures="1" errors="0""#,
        r#"name="b.fbd" tests="1" failures="0" errors="1""#,
        r#"name="D: t">"#,
        r#"name="D: t (2)"/>"#,
        "<error message=",
    ] {
        assert!(xml.contains(part), "{part} is not in {xml}");
    }
}

#[test]
fn no_part_of_a_cell_is_a_formula_whatever_separates_the_cells() {
    let text = "diagram D {\n /// a;=1+1;b\n in `x;=2;y`: INT at %MW0\n out s = \"a;=1+1;b\\t@c\\n-d;\\\"=e\"\n \
                test \"a; =1+1;b\" { expect TRUE }\n}";
    let folder = Folder::with(&[("d.fbd", text)]);
    folder.run_line("test d.fbd --csv r.csv").ok();
    let trace = folder.run_line("run d.fbd --scans 1").ok();
    assert_eq!(trace, "scan,s\n0,\"a;'=1+1;b\t'@c\n'-d;'\"\"=e\"\n");
    for table in [trace, folder.run_line("addresses d.fbd").ok(), folder.read("r.csv")] {
        let mut cells = table.split([',', ';', '\t', '\n']).map(|cell| cell.trim_start_matches([' ', '"']));
        assert!(table.contains("\"") && !cells.any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{table}");
    }
}

#[test]
fn only_signed_values_are_integers_in_a_vcd_file() {
    let folder = Folder::with(&[("d.fbd", "diagram D {\n out u = UINT#40000\n out s = INT#-1\n out w = WORD#1\n}")]);
    folder.run_line("run d.fbd --scans 1 --vcd o.vcd").ok();
    let declared = "$var wire 16 ! u $end\n$var integer 16 \" s $end\n$var wire 16 # w $end\n";
    assert!(folder.read("o.vcd").contains(declared), "{}", folder.read("o.vcd"));
}

#[cfg(unix)]
#[test]
fn no_name_or_message_holds_a_control_character() {
    let text = "diagram D {\n out s = \"\x1b[2J\u{9b}\"\n test \"a\x1b]0;\x07\\nok\" { expect s = \"\u{9b}\x08\" }\n}";
    let folder = Folder::with(&[("\x1b[1m.fbd", text), ("bad\x07.fbd", "use \"\x1b\u{9b}\"\n")]);
    let ran = folder.run_line("test \x1b[1m.fbd");
    assert_eq!(ran.out, "FAIL \\u{1b}[1m.fbd: D: a\\u{1b}]0;\\u{7}\\nok\n0 passed, 1 failed\n");
    for line in ["test .", "check .", "fmt --check .", "why \x1b[1m.fbd s --at 0", "check no\x07ne", "check --\x07"] {
        // With colours forced, nothing on the way out strips what a name holds.
        let ran = Ran::of(folder.command(line).env("CLICOLOR_FORCE", "1"));
        let shown = ran.out + &ran.err;
        let is_raw =
            shown.contains(['\x07', '\x08', '\u{9b}']) || shown.contains("\x1b[2J") || shown.contains("\x1b[1m.fbd");
        assert!(!shown.is_empty() && !is_raw, "{line}: {shown:?}");
    }
}
