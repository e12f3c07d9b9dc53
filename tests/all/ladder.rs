//! Ladder that is written as text.

use crate::support::{Folder, project, run_in};

fn body(rungs: &str) -> String {
    let variables =
        "VAR_INPUT start, stop, ok : BOOL; END_VAR VAR_OUTPUT motor, lamp : BOOL; END_VAR VAR t : TON; END_VAR";
    format!("diagram Main {{\nperiod T#100ms\nladder {{\n{variables}\n{rungs}\n}}\n}}\n")
}

fn why(rungs: &str, stimulus: &str, question: &str) -> String {
    let folder = Folder::with(&[("p.fbd", &body(rungs)), ("in.csv", &stimulus.replace(' ', "\n"))]);
    folder.run_line(&format!("why p.fbd {question} --inputs in.csv")).ok()
}

#[test]
fn every_element_runs_and_gives_no_warning() {
    let ran = run_in(project(), &["test", "tests/ladder", "tests/sfc"]);
    assert_eq!(ran.err, "");
    assert!(ran.ok().contains("9 passed, 0 failed"));
}

#[test]
fn why_names_the_contact_its_rung_and_the_time() {
    let seal_in = "RUNG [ok] (lamp); RUNG <[start] | [motor]> [/stop] [ok] (motor);";
    let stimulus = "scan,start,stop,ok 0,0,0,1 3,1,, 4,0,, 12,,,0 14,,,1";
    let first_line = |question| why(seal_in, stimulus, question).lines().next().unwrap().to_owned();
    assert_eq!(first_line("motor --at 1"), "`motor` is off because `start` and `motor` in rung 2 are open.");
    assert_eq!(first_line("motor --at 9"), "`motor` is on because `start` in rung 2 closed at 0.3 s.");
    assert_eq!(first_line("motor --at 20"), "`motor` is off because `ok` in rung 2 opened at 1.2 s.");
    let whole = why(seal_in, stimulus, "motor --at 20");
    assert!(whole.contains("motor (rung 2) = FALSE") && !whole.contains("or_1"), "{whole}");
}

#[test]
fn why_finds_the_coil_that_counts_among_several() {
    let (rungs, stimulus) = (
        "RUNG [start] TON t(-IN, PT := T#1s, Q-) (S motor); RUNG [stop] (R motor);",
        "scan,start,stop 0,1,0 15,0, 20,,1 21,,0",
    );
    assert!(why(rungs, stimulus, "motor --at 5").starts_with("`motor` is off because `t` in rung 1 is off."));
    assert!(why(rungs, stimulus, "motor --at 18").starts_with("`motor` is on because `t` in rung 1 turned on at 1 s."));
    assert!(
        why(rungs, stimulus, "motor --at 30").starts_with("`motor` is off because `stop` in rung 2 closed at 2 s.")
    );
}

#[test]
fn a_mistake_is_named_at_its_place() {
    let deep = format!("RUNG {}[start]{};", "<[ok] | ".repeat(60), ">".repeat(60));
    for (rungs, message) in [
        ("RUNG [start] (motor)\nRUNG [stop] (lamp);", "expected a contact, a coil, a box or `;`, found `RUNG`"),
        ("RUNG <[start] | [stop] (motor);", "expected `|` or `>`"),
        ("RUNG [start] (motor); RUNG [strat] (lamp);", "rung 2: `strat` is not declared"),
        ("RUNG [start] TON t(IN, Q-);", "`-IN` takes the power"),
        ("RUNG [start] TON t(-IN, -PT);", "the power runs through `IN` already"),
        ("RUNG [>far] (motor);", "the continuation `far` has no connector"),
        ("RUNG [start] (JMP away);", "there is no label `away`"),
        ("motor := start;", "the body of `Main` is not ladder"),
        (&deep, "more than 40 deep"),
    ] {
        Folder::with(&[("p.fbd", &body(rungs))]).run_line("check p.fbd").fails_with(message);
    }
}

#[test]
fn ladder_and_rung_are_still_names() {
    let symbol =
        "symbol ladder {\nsize 9, 9\n}\ndiagram Main {\nin  rung: BOOL\nout sfc = rung\npanel {\nladder {\n}\n}\n}\n";
    let text = "PROGRAM Main VAR rung : ARRAY[0..1] OF BOOL; END_VAR rung[0] := TRUE; END_PROGRAM";
    Folder::with(&[("a.fbd", symbol), ("b.st", text)]).run_line("check a.fbd b.st").ok();
}

#[test]
fn render_draws_rungs_and_charts_and_no_gates() {
    let picture = run_in(project(), &["render", "star_delta"]).ok();
    assert!(picture.contains(">overload_ok<") && picture.contains(">%QX0.2<") && picture.contains("seals itself in"));
    assert!(!picture.contains("or_1"));
    let picture = run_in(project(), &["render", "batch"]).ok();
    assert!(picture.contains(">Drain<") && picture.contains(">L T#6s<") && picture.contains(">AND empty<"));
}
