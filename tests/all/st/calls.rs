use super::{program, rows, trace};
use crate::support::Folder;

const TALLY: &str = "FUNCTION_BLOCK Tally VAR_INPUT by_how_much: INT := 1; END_VAR VAR_OUTPUT total: INT; END_VAR
    total := total + by_how_much; END_FUNCTION_BLOCK\n";

#[test]
fn each_call_of_an_instance_goes_on_from_the_one_before_and_keeps_its_inputs() {
    let body = "before := t.total; t(); between := t.total; IF more THEN t(by_how_much := 10); END_IF;";
    let text = TALLY.to_owned() + &program("t: Tally; more: BOOL; before, between: INT;", body);
    assert_eq!(trace(&text, ",more 1,1 2,0", "before,between,t.total", 3), "0,1,1 1,2,12 12,22,22");
}

#[test]
fn a_timer_that_is_reset_and_started_in_one_scan_starts_afresh() {
    let body = "t(IN := TRUE, PT := T#200ms); IF t.Q THEN n := n + 1; t(IN := FALSE); t(IN := TRUE); END_IF;";
    assert_eq!(trace(&program("t: TON; n: INT;", body), "", "n", 7), "0 0 1 1 2 2 3");
}

#[test]
fn an_instance_that_is_not_called_holds_its_pins() {
    let body = "IF go THEN t(by_how_much := n); END_IF; given := t.by_how_much;";
    let text = TALLY.to_owned() + &program("t: Tally; go: BOOL; n, given: INT;", body);
    assert_eq!(trace(&text, ",go,n 0,0,5 1,1,6 2,0,7", "given,t.total", 3), "1,0 6,6 6,6");
}

#[test]
fn an_array_of_instances_is_called_in_a_loop() {
    let body = "FOR i := 1 TO 3 DO t[i](i, total => totals[i]); END_FOR; middle := t[2].total;";
    let text =
        TALLY.to_owned() + &program("t: ARRAY[1..3] OF Tally; i, middle: INT; totals: ARRAY[1..3] OF INT;", body);
    assert_eq!(trace(&text, "", "totals,middle", 2), "1,2,3,2 2,4,6,4");
}

#[test]
fn a_function_has_defaults_outputs_in_outs_and_no_memory() {
    let split = "FUNCTION Split: INT VAR_INPUT n: INT; base: INT := 10; END_VAR VAR_OUTPUT rest: INT; END_VAR
        VAR_IN_OUT calls: INT; END_VAR VAR own: INT; END_VAR
        own := own + 1; calls := calls + own; rest := n MOD base; Split := n / base; END_FUNCTION\n";
    let body = "a := Split(n := 47, calls := calls, rest => b); IF go THEN c := Split(47, 2, calls); END_IF;";
    let text = split.to_owned() + &program("go: BOOL; a, b, c, calls: INT;", body);
    assert_eq!(trace(&text, ",go 1,1", "a,b,c,calls", 2), "4,7,0,1 4,7,23,3");
}

#[test]
fn en_and_eno_work_in_text() {
    let body = "sum := ADD(EN := go, IN1 := 2, IN2 := 3, ENO => ran); t(EN := go, NOT ENO => idle);";
    let text = TALLY.to_owned() + &program("t: Tally; go, ran, idle: BOOL; sum: INT;", body);
    assert_eq!(trace(&text, ",go 1,1", "sum,ran,idle,t.total", 2), "0,0,1,0 5,1,0,1");
}

#[test]
fn an_instance_with_several_calls_is_retained_whole() {
    let inner = "FUNCTION_BLOCK Twice VAR_OUTPUT n: INT; END_VAR VAR t: Tally; END_VAR t(); t(total => n); END_FUNCTION_BLOCK\n";
    let text =
        format!("{TALLY}{inner}{}", program("RETAIN own: Tally; outer: Twice;", "own(); own(); own(); outer();"));
    let folder = Folder::with(&[("p.st", &text)]);
    let run = || rows(&folder.run_line("run p.st --scans 2 --retained s.json --watch own.total,outer.n").ok());
    assert_eq!([run(), run()], ["3,2 6,4", "9,6 12,8"]);
}

#[test]
fn why_follows_a_timer_with_several_calls_back_to_the_action() {
    let folder = Folder::with(&[
        ("p.st", include_str!("../../st/sorter.st")),
        ("in.csv", "scan,present,weight\n0,,70\n4,1,\n5,0,\n"),
    ]);
    let run = folder.run_line("run p.st --inputs in.csv --scans 10 --watch pusher,largest_weight --rows changes");
    assert_eq!(run.ok(), "scan,pusher,largest_weight\n0,0,0\n5,1,70\n8,0,70\n");
    let why = folder.run_line("why p.st timer.Q --inputs in.csv --at 8").ok();
    assert!(why.contains("if_1 (line 21) = TRUE") && why.contains("present = TRUE, set in scan 4"), "{why}");
}
