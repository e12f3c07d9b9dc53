//! `fbdsim prove`, as a user sees it.

use crate::support::Folder;

const STARTER: &str = "diagram Starter {
    in  start: BOOL
    in  stop: BOOL
    out motor: BOOL = start or (prev motor and not stop)

    claim \"stop wins\" { never motor and stop }
    claim \"stop wins alone\" {
        assume not (start and stop)
        never motor and stop
    }
}";

#[test]
fn a_files_claims_are_answered_worst_first_with_what_they_assume() {
    let ran = Folder::with(&[("s.fbd", STARTER)]).run_line("prove s.fbd");
    assert!(ran.code == 1 && ran.out.starts_with("fails: stop wins:"), "{ran:?}");
    assert!(
        ran.out.contains("proved: stop wins alone") && ran.out.contains("assuming not (start and stop)"),
        "{ran:?}"
    );
}

#[test]
fn a_counterexample_replays_and_is_a_test_that_fails_until_the_fault_is_mended() {
    let mended = STARTER.replace("start or (prev motor and not stop)", "(start or prev motor) and not stop");
    let folder = Folder::with(&[("s.fbd", STARTER), ("mended.fbd", &mended)]);
    let ran = folder.run(&[
        "prove",
        "s.fbd",
        "--always",
        "not (motor and stop)",
        "--recordings",
        "runs",
        "--save-test",
        "t.fbd",
    ]);
    let recording = ran.out.split_once("recorded in ").unwrap().1.trim();
    let replay = folder.run(&["run", "s.fbd", "--inputs", recording, "--watch", "motor,stop", "--rows", "last"]);
    assert!(replay.ok().ends_with(",1,1\n"));
    assert_eq!(folder.run_line("test --tests t.fbd s.fbd").code, 1);
    folder.run_line("test --tests t.fbd mended.fbd").ok();
}

#[test]
fn a_goal_is_reached_or_not_and_a_mistake_in_it_gets_a_diagnostic() {
    let folder = Folder::with(&[("s.fbd", STARTER)]);
    assert!(folder.run(&["prove", "s.fbd", "--reach", "motor and not start"]).ok().starts_with("reached"));
    assert_eq!(folder.run(&["prove", "s.fbd", "--reach", "start and not motor"]).code, 1);
    folder.run_line("prove s.fbd --always moter").fails_with("motor");
}

#[test]
fn the_many_checks_that_there_was_no_time_for_are_only_counted() {
    let ran = Folder::with(&[]).run_line("prove minesweeper --time 1ms");
    assert!(ran.code == 3 && ran.out.lines().count() == 12 && ran.out.contains(" more; `--time`"), "{ran:?}");
}
