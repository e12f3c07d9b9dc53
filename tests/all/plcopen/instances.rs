//! Instances of function blocks: what they start with, and what they keep.

use super::xml::*;
use super::{OPENPLC, refusal, trace};

#[test]
fn an_instances_pins_can_be_assigned_and_read_by_name() {
    let body = fbd(&[
        assign(1, "timer.PT", "T# 20ms") + &assign(3, "early", "timer.Q"),
        read(5, "1") + &block(6, "timer: TON", &[("IN", "5")]) + &write(7, "late", "6.Q"),
    ]);
    assert_eq!(
        trace(&program(&["timer: TON", "early: BOOL", "late: BOOL"], &body), &[], "", "early,late", 4),
        "0,0 0,0 0,1 1,1"
    );
}

#[test]
fn an_instance_takes_the_initial_values_of_its_declaration_wherever_that_stands() {
    let body = fbd(&[read(1, "TRUE") + &block(2, "delay: TON", &[("IN", "1")]) + &write(3, "q", "2.Q")]);
    let declaration = ["delay: TON = (PT := T#20ms)"];
    let globals = section("globalVars", &declaration);
    let main = |tag, declared: &[&str]| pou("program", "Main", &[(tag, declared), ("outputVars", &["q: BOOL"])], &body);
    for project in [
        project(&main("localVars", &declaration), ""),
        project(&main("externalVars", &["delay: TON"]), &globals),
        project(&main("localVars", &[]), &globals),
    ] {
        assert_eq!(trace(&project, &[], "", "q", 3), "0 0 1");
    }
}

fn stepper() -> String {
    let body = fbd(&[assign(1, "n", "n + step * gain")]);
    function_block("Stepper", &["step: INT = 1"], &["n: INT = 50"], &["gain: INT = 1"], &body)
}

fn with_main(pous: &str, locals: &[&str], body: &str) -> String {
    project(&(pous.to_owned() + &pou("program", "Main", &[("localVars", locals)], body)), "")
}

#[test]
fn initial_values_reach_inputs_outputs_locals_and_inner_instances() {
    let body = fbd(&[block(1, "inner: Stepper", &[]) + &write(2, "n", "1.n")]);
    let outer = function_block("Outer", &[], &["n: INT"], &["inner: Stepper = (step := 2)"], &body);
    let locals = [
        "a: Stepper",
        "b: Stepper = (step := 3, n := 0)",
        "c: Stepper = (gain := 10)",
        "d: Outer = (inner := (gain := 100))",
    ];
    let body = fbd(&[
        block(1, "a: Stepper", &[]),
        block(2, "b: Stepper", &[]),
        block(3, "c: Stepper", &[]),
        block(4, "d: Outer", &[]),
    ]);
    let project = with_main(&(stepper() + &outer), &locals, &body);
    assert_eq!(trace(&project, &[], "", "a.n,b.n,c.n,d.n", 2), "51,3,60,250 52,6,70,450");
}

#[test]
fn the_pins_of_an_instance_have_their_initial_values_until_it_first_runs() {
    let body = fbd(&[
        assign(1, "before", "a.n + a.step") + &assign(3, "idle", "b.n + b.step") + &assign(5, "preset", "t.PT"),
        read(7, "on") + &block(8, "a: Stepper", &[("EN", "7")]) + &assign(9, "after", "a.n"),
        block(11, "ADD", &[("IN1", "8.n"), ("IN2", "8.n")]) + &write(12, "wired", "11.OUT"),
    ]);
    let instances = ["a: Stepper = (step := 2)", "b: Stepper = (step := 7)", "t: TON = (PT := T#3s)"];
    let results = ["on: BOOL", "before: INT", "idle: INT", "preset: TIME", "after: INT", "wired: INT"];
    let project =
        with_main(&stepper(), &[&instances[..], &results].concat(), &body.replace(r#"y="100""#, r#"y="200""#));
    assert_eq!(
        trace(&project, &[], ",on 2,1", "before,idle,preset,after,wired", 3),
        "52,57,3000,50,100 52,57,3000,50,100 52,57,3000,52,104"
    );
}

#[test]
fn an_input_that_its_block_overwrites_keeps_that_value_unless_it_is_wired() {
    let countdown = function_block(
        "Countdown",
        &["left: INT = 3"],
        &["q: INT"],
        &[],
        &fbd(&[assign(1, "left", "left - 1"), assign(3, "q", "left")]),
    );
    let body = fbd(&[
        block(1, "open: Countdown", &[]) + &read(2, "10") + &block(3, "wired: Countdown", &[("left", "2")]),
        read(4, "on") + &block(5, "late: Countdown", &[("EN", "4")]),
        read(6, "NOT on") + &read(7, "20") + &block(8, "MOVE", &[("EN", "6"), ("IN", "7")]),
        write(9, "loaded.left", "8.OUT") + &block(10, "loaded: Countdown", &[]),
    ]);
    let locals =
        ["open: Countdown", "wired: Countdown", "late: Countdown = (left := 8)", "loaded: Countdown", "on: BOOL"];
    assert_eq!(
        trace(&with_main(&countdown, &locals, &body), &[], ",on 1,1", "open.q,wired.q,late.q,loaded.q", 3),
        "2,9,0,19 1,9,7,18 0,9,6,17"
    );
}

#[test]
fn an_initial_value_that_cannot_be_given_is_an_error() {
    let body = fbd(&[read(1, "TRUE") + &block(2, "up: CTU", &[("CU", "1")])]);
    let told = refusal(&program(&["up: CTU = (VP := 5)"], &body));
    assert!(told.contains("`up` has an initial value for `VP`") && told.contains("did you mean `PV`?"), "{told}");
    let told = refusal(&program(&["up: CTU = (CV := 5)"], &body));
    assert!(told.contains("does not support an initial value for the output `CV` of `up`"), "{told}");
    assert_eq!(trace(&program(&["up: CTU = (PV := 1, CV := 0)"], &body), &[], "", "up.Q", 1), "1");
}

#[test]
fn openplc_timers_follow_a_preset_that_changes_and_never_start_again_for_it() {
    let run = |timer: &str, stimulus| {
        let body = fbd(&[read(1, "go") + &read(2, "preset") + &block(3, timer, &[("IN", "1"), ("PT", "2")])]);
        trace(&program(&["go: BOOL", "preset: TIME", timer], &body), OPENPLC, stimulus, "t.Q,t.ET", 6)
    };
    assert_eq!(run("t: TP", ",go,preset 0,1,0 1,,30"), "1,0 1,10 1,20 0,30 0,30 0,30");
    assert_eq!(run("t: TP", ",go,preset 0,1,90 2,,10 4,,90"), "1,0 1,10 0,10 0,10 0,10 0,10");
    assert_eq!(run("t: TOF", ",go,preset 0,1,0 1,0, 2,,30"), "1,0 1,0 1,10 1,20 0,30 0,30");
    assert_eq!(run("t: TOF", ",go,preset 0,1,90 1,0, 3,,10 4,,90"), "1,0 1,0 1,10 0,10 0,10 0,10");
    assert_eq!(run("t: TON", ",go,preset 0,1,90 2,,10 4,,90"), "0,0 0,10 1,10 1,10 1,10 1,10");
}
