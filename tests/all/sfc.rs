//! Charts in `.st` files, which run by matiec's rules unless a dialect is given.

use crate::st::trace;
use crate::support::Folder;

fn chart(parts: &str) -> String {
    format!("PROGRAM Main VAR go, hot, lamp : BOOL; n : INT; END_VAR\n{}\nEND_PROGRAM\n", spelled_out(parts))
}

/// `A > B ? go` stands for a transition.
fn spelled_out(parts: &str) -> String {
    let part = |part: &str| match part.split_once(" > ").and_then(|(from, rest)| Some((from, rest.split_once(" ? ")?)))
    {
        Some((from, (to, test))) => format!("TRANSITION FROM {from} TO {to} := {test}; END_TRANSITION"),
        None => part.to_owned(),
    };
    parts.split(" | ").map(part).collect::<Vec<_>>().join("\n")
}

fn messages(parts: &str) -> String {
    Folder::with(&[("p.st", &chart(parts))]).run_line("check p.st --dialect openplc").err
}

const COUNT: &str = "ACTION Count: n := n + 1; END_ACTION";

#[test]
fn the_initial_step_can_be_left_before_it_runs_and_every_true_alternative_fires() {
    let text = chart(&format!(
        "INITIAL_STEP A: Count(N); END_STEP STEP B: END_STEP STEP C: END_STEP | A > B ? TRUE | A > C ? TRUE | {COUNT}"
    ));
    assert_eq!(trace(&text, "", "A.X,B.X,C.X,n", 1), "0,1,1,0");
    assert_eq!(
        trace(
            &text
                .replace("TRANSITION FROM A TO C", "TRANSITION (PRIORITY := 0) FROM A TO C")
                .replace("TRANSITION FROM A TO B", "TRANSITION (PRIORITY := 1) FROM A TO B"),
            "",
            "B.X,C.X",
            1
        ),
        "0,1"
    );
}

#[test]
fn a_variable_is_written_step_by_step() {
    let text = chart("INITIAL_STEP A: lamp(N); END_STEP STEP B: lamp(N); END_STEP | A > B ? go | B > A ? NOT go");
    assert_eq!(trace(&text, ",go 1,1 3,0", "lamp", 5), "1 1 1 0 1");
}

#[test]
fn a_time_of_whole_seconds_is_reached_one_scan_late() {
    let left_in = |time: &str| {
        let text = chart(&format!("INITIAL_STEP A: END_STEP STEP B: END_STEP | A > B ? A.T >= {time}"));
        trace(&text, "", "B.X", 14).split(' ').position(|active| active == "1")
    };
    assert_eq!(["T#900ms", "T#1s", "T#1200ms"].map(left_in), [Some(9), Some(11), Some(12)]);
}

#[test]
fn codesys_tests_after_the_actions_and_gives_each_a_final_scan() {
    let text = chart(&format!("INITIAL_STEP A: Count(N); END_STEP STEP B: END_STEP | A > B ? n >= 2 | {COUNT}"));
    let rows = Folder::with(&[("p.st", &text)]).run_line("run p.st --dialect codesys --watch B.X,n --scans 4").ok();
    assert_eq!(rows.lines().skip(1).collect::<Vec<_>>(), ["0,0,1", "1,0,2", "2,1,3", "3,1,3"]);
}

#[test]
fn an_import_keeps_the_rules_of_the_file() {
    let text =
        chart("INITIAL_STEP A: END_STEP STEP B: END_STEP STEP C: lamp(N); END_STEP | A > B ? TRUE | A > C ? TRUE");
    let folder = Folder::with(&[("p.st", &text)]);
    folder.run_line("import p.st -o p.fbd").ok();
    assert!(folder.read("p.fbd").contains("sfc {"));
    assert!(folder.run_line("run p.fbd --watch lamp --scans 1").ok().ends_with("0,1\n"));
}

#[test]
fn why_names_the_missing_term_and_the_branch_that_is_late() {
    let steps = "INITIAL_STEP A: END_STEP STEP B: END_STEP STEP C: END_STEP STEP D: END_STEP";
    let folder = Folder::with(&[(
        "p.st",
        &chart(&format!("{steps} | A > (B, C) ? TRUE | C > D ? NOT hot AND (go OR n > 3) | (B, D) > A ? go")),
    )]);
    let said = |step: &str| folder.run_line(&format!("why p.st {step}.X --at 5 --dialect openplc")).ok();
    assert!(said("C").starts_with("`C` has not moved on to `D` because `(go OR n > 3)` is FALSE."), "{}", said("C"));
    assert!(said("B").starts_with("`B` has not moved on to `A` because `D` is not active and `go` is FALSE."));
}

#[test]
fn a_chart_of_the_wrong_shape_is_warned_of() {
    let steps = "INITIAL_STEP A: END_STEP STEP B: END_STEP STEP C: END_STEP";
    assert_eq!(messages(&format!("{steps} | A > (B, C) ? go | (B, C) > A ? hot")), "");
    assert!(messages(&format!("{steps} | A > B ? go | C > A ? hot")).contains("the step `C` cannot be reached"));
    assert!(
        messages(&format!("{steps} | A > B ? go | A > C ? hot | (B, C) > A ? go")).contains("`B` and `C` cannot join")
    );
    assert!(
        messages(&format!("{steps} | A > (B, C) ? go | B > A ? hot | C > A ? hot"))
            .contains("parallel branches never join")
    );
}

#[test]
fn a_mistake_is_named_in_the_terms_of_the_chart() {
    for (parts, message) in [
        ("STEP A: END_STEP", "the chart has no initial step"),
        ("INITIAL_STEP A: END_STEP | A > Bee ? go", "there is no step `Bee`"),
        ("INITIAL_STEP A: END_STEP STEP a: END_STEP", "there is a step `a` already"),
        ("INITIAL_STEP lamp: END_STEP", "`lamp` is both a variable and a step"),
        ("INITIAL_STEP A: lamp(L); END_STEP", "the qualifier L of `lamp` needs a time"),
        ("INITIAL_STEP A: lamp(X); END_STEP", "expected a qualifier"),
        ("INITIAL_STEP A: lmap(N); END_STEP", "`lmap` is neither an action nor a variable"),
        ("INITIAL_STEP A: n(N); END_STEP", "the action `n` needs BOOL"),
        ("INITIAL_STEP A: n := 1; END_STEP", "statements go into `ACTION"),
        ("INITIAL_STEP A: STEP B: END_STEP", "the step `A` has no `END_STEP`"),
        ("INITIAL_STEP A: END_STEP | A > A ? n", "the transition from `A` to `A` needs BOOL"),
    ] {
        assert!(messages(parts).contains(message), "{parts}: {}", messages(parts));
    }
}
