//! Values of bad quality in traces and tests.

use crate::support::{Folder, Ran};

const RATIO: &str = "diagram D {\n in d: REAL\n in x: REAL\n out y = 100.0 / d\n out z = x / d\n}";

fn test(steps: &str) -> Ran {
    Folder::with(&[("d.fbd", &format!("{RATIO}\ntest \"t\" {{\n{steps}\n}}"))]).run_line("test d.fbd")
}

#[test]
fn a_trace_shows_a_bad_value_as_missing_and_a_change_of_quality_as_a_change() {
    let folder = Folder::with(&[("d.fbd", RATIO), ("in.csv", "scan,d,x\n1,,1\n2,1,0\n4,0,\n6,,2\n")]);
    let trace = folder.run_line("run d.fbd --inputs in.csv --rows changes --watch z,z+x,IS_BAD(z)").ok();
    assert_eq!(trace, "scan,z,z+x,IS_BAD(z)\n0,#N/A,#N/A,1\n2,0,0,0\n4,#N/A,#N/A,1\n");
    let trace = folder.run_line("run d.fbd --inputs in.csv --rows changes --watch z").ok();
    assert_eq!(trace, "scan,z\n0,#N/A\n2,0\n4,#N/A\n");
}

#[test]
fn a_step_that_rests_on_a_bad_value_fails() {
    for (steps, scan) in [
        ("expect y = 0.0", 0),
        ("expect 0.0 = y", 0),
        ("expect never y > 80.0", 0),
        ("expect x = y +- 1.0", 0),
        ("expect y < 1.0 within 3 scans", 3),
        ("set d = 2.0\nexpect always y < 80.0\nset d = 0.0\nwait 5 scans", 1),
        ("set d = 2.0\nexpect never y = 0.0 +- 0.1\nset d = 0.0", 1),
        ("if y > 1.0 { expect FALSE }", 0),
        ("wait 1 scan\nset x = y", 0),
    ] {
        let ran = test(steps);
        ran.fails_with("bad quality");
        ran.fails_with(&format!("scan {scan} ("));
    }
}

#[test]
fn a_test_passes_if_it_knows_of_the_bad_value_or_does_not_rest_on_it() {
    for steps in [
        "expect y = 0.0\nexpect IS_BAD(y)",
        "expect SUBSTITUTE(y, 7.0) = 7.0",
        "mark x bad\nexpect x = 0.0",
        "expect d = 0.0 or y > 80.0",
        "wait 2 scans\nset d = 2.0\nexpect y = 50.0 within 1 scan",
    ] {
        assert!(test(steps).ok().ends_with("1 passed, 0 failed\n"));
    }
}
