//! `check`, `test`, `run` and `blocks`, as a script sees them.

use std::process::{Command, Stdio};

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
fn a_closed_pipe_ends_a_run_quietly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fbdsim"));
    command.args(["run", "traffic_light", "--scans", "1000000000000"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success() && done.stderr.is_empty(), "{done:?}");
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
