use super::*;
use crate::simulator::testing::Ending;
use crate::workbench::TestState;

const TESTED: &str = r#"
block Double {
    in  x: INT
    out y = x * 2

    test "triples" { set x = 2  expect y = 6 }
}

diagram Counter {
    command add
    retain out total: INT = prev total + SEL(add, 0, 1)
    out twice = Double(total)

    test "starts from nothing" { expect total = 0 }
    test "counts in tens" { retained "total" = 70  send add  expect total = 80 }
    test "only presses" { send add  wait 3 scans }
    test "never gets to expect" { if total > 0 { expect twice > 0 } }
    test "names what is not there" { expect sum = 0 }
}

test "slowly" period T#1s { wait 2 scans  expect CLOCK() = T#1s }
"#;

const COUNTS_IN_TENS: usize = 2;

fn tested(host: &'static MemoryHost) -> Workbench {
    host.put(FILE, TESTED);
    let mut workbench = open(host, FILE);
    workbench.settle();
    workbench.count_up(3);
    workbench.tests.run();
    workbench.settle();
    workbench
}

fn states(workbench: &Workbench) -> Vec<&'static str> {
    let word = |state: &TestState| match state {
        TestState::NotRun => "not run",
        TestState::Due => "due",
        TestState::Broken(_) => "broken",
        TestState::Outdated => "outdated",
        TestState::Ran(result) => match result.ending {
            Ending::Passed => "passed",
            Ending::ExpectedNothing => "empty",
            Ending::Proved => "proved",
            Ending::Unknown(_) => "unknown",
            Ending::Failed(_) => "failed",
        },
    };
    workbench.tests.rows().iter().map(|row| word(&row.state)).collect()
}

fn trended(workbench: &Workbench) -> Vec<&str> {
    workbench.session().trends().iter().map(|trend| trend.text()).collect()
}

#[test]
fn each_test_gets_its_own_result() {
    assert_eq!(states(&tested(host())), ["failed", "passed", "failed", "empty", "empty", "broken", "passed"]);
}

#[test]
fn an_edit_outdates_the_results_at_once_and_saving_does_not() {
    let mut workbench = tested(host());
    workbench.apply(FileCommand::Save);
    workbench.apply(FileCommand::Reload);
    workbench.settle();
    assert_eq!(states(&workbench)[..2], ["failed", "passed"]);

    let main = workbench.document().main().clone();
    workbench.type_text(&main, &main.text.replace("x * 2", "x * 3").replace("slowly", "at leisure"), 0.0);
    workbench.settle();
    assert_eq!((states(&workbench), workbench.tests.can_run()), (vec!["outdated"; 7], false));

    workbench.advance(1.0, |_| ());
    assert_eq!(states(&workbench)[5..], ["outdated", "not run"]);
    workbench.tests.run();
    workbench.advance(1.0, |_| ());
    assert_eq!(states(&workbench)[0], "passed");
}

#[test]
fn a_change_to_a_used_file_outdates_them_too() {
    let host = host();
    host.put("/work/gain.fbd", "const GAIN = 2");
    host.put(FILE, "use \"gain\"\ndiagram D {\n out y: INT = GAIN\n test \"two\" { expect y = 2 } }");
    let mut workbench = open(host, FILE);
    workbench.settle();
    workbench.tests.run();
    workbench.settle();
    assert_eq!(states(&workbench), ["passed"]);
    host.put("/work/gain.fbd", "const GAIN = 3");
    workbench.settle();
    assert_eq!(states(&workbench), ["outdated"]);
}

#[test]
fn a_replayed_test_leaves_the_retained_values_and_the_run_as_they_were() {
    let host = host();
    let mut workbench = tested(host);
    workbench.runner.session.add_trend("twice").unwrap();
    let scan = workbench.session().present();

    workbench.replay_test(COUNTS_IN_TENS);
    workbench.settle();
    assert_eq!((workbench.total(), trended(&workbench)), ("71".into(), vec!["total", "add"]));
    workbench.count_up(1);
    workbench.flush();
    assert_eq!(open(host, FILE).total(), "3");

    workbench.replay_test(0);
    workbench.settle();
    assert_eq!((workbench.engine().program().name().as_str(), trended(&workbench)), ("Double", vec!["y", "x"]));

    workbench.restart();
    assert_eq!(
        (workbench.total(), workbench.session().present(), trended(&workbench)),
        ("3".into(), scan, vec!["twice"])
    );
    workbench.count_up(1);
    drop(workbench);
    assert_eq!(open(host, FILE).total(), "4");
}

#[test]
fn an_edit_during_a_replayed_test_goes_to_the_user_s_run() {
    let host = host();
    let mut workbench = tested(host);
    workbench.replay_test(COUNTS_IN_TENS);
    workbench.settle();
    workbench.apply(FileCommand::Reload);
    assert_eq!(workbench.total(), "71", "nothing has changed");

    host.put(FILE, &TESTED.replace("0, 1)", "0, 10)"));
    workbench.settle();
    workbench.count_up(1);
    assert_eq!((workbench.total(), workbench.runner.replayed_test().is_none()), ("13".into(), true));
}
