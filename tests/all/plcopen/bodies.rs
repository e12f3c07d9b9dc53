//! The order of evaluation, and what each kind of element does.

use super::xml::*;
use super::{refusal, trace};
use crate::support::Folder;

const CODESYS: &[&str] = &["--dialect", "codesys"];

#[test]
fn a_value_passes_through_one_variable_twice() {
    let body = fbd(&[
        read(1, "n") + &read(2, "100") + &block(3, "MOD", &[("IN1", "1"), ("IN2", "2")]) + &write(4, "digit", "3.OUT"),
        read(5, "digit")
            + &read(6, "10")
            + &block(7, "DIV", &[("IN1", "5"), ("IN2", "6")])
            + &write(8, "digit", "7.OUT"),
    ]);
    assert_eq!(trace(&program(&["n: INT", "digit: INT"], &body), &[], ",n 0,472 1,95", "digit", 2), "7 9");
}

#[test]
fn a_rung_that_resets_its_own_source_is_read_afresh_for_each_coil() {
    let (set, reset) = (r#"storage="set""#, r#"storage="reset""#);
    let coils = [with(set, coil(3, "a", "2")), with(reset, coil(4, "go", "3")), with(set, coil(5, "b", "4"))];
    let project =
        program(&["go: BOOL = TRUE", "a: BOOL", "b: BOOL"], &ladder(&[contact(2, "go", "1"), coils.concat()]));
    assert_eq!(trace(&project, &[], "", "a,go,b", 2), "1,0,0 1,0,0");
    let warnings = Folder::with(&[("p.xml", &project)]).run(&["check", "p.xml"]).err;
    assert!(warnings.contains("in `Main`, the position of boxes decides what is read from `go`"), "{warnings}");
}

#[test]
fn renumbering_changes_the_order_and_no_wire() {
    let numbered = |[first, second]: [u32; 2]| {
        let order = |id: u32| format!(r#"executionOrderId="{id}""#);
        let body = fbd(&[
            read(1, "n + 1") + &with(&order(first), write(2, "n", "1")),
            read(3, "n") + &read(4, "100") + &block(5, "SUB", &[("IN2", "3"), ("IN1", "4")]),
            with(&order(second), write(6, "left", "5.OUT")),
        ]);
        trace(&program(&["n: INT", "left: INT"], &body), &[], "", "n,left", 2)
    };
    assert_eq!([numbered([1, 2]), numbered([9, 4])], ["1,99 2,98", "1,100 2,99"]);
}

#[test]
fn a_variable_fed_by_a_disabled_block_holds() {
    let body = fbd(&[
        read(1, "on") + &read(2, "n") + &block(3, "ADD", &[("EN", "1"), ("IN1", "2"), ("IN2", "2"), ("IN3", "")]),
        write(4, "held", "3.OUT") + &block(5, "MOVE", &[("IN", "3.OUT")]) + &write(6, "passed", "5.OUT"),
    ]);
    let project = program(&["on: BOOL", "n: INT", "held: INT = 7", "passed: INT"], &body);
    assert_eq!(trace(&project, &[], ",on,n 0,0,1 1,1,2 2,0,3", "held,passed", 3), "7,0 4,4 4,0");
}

#[test]
fn ladder_branches_seal_in_and_find_edges() {
    let body = ladder(&[
        contact(2, "start", "1") + &contact(3, "motor", "1") + &with(r#"negated="true""#, contact(4, "stop", "2 3")),
        coil(5, "motor", "4") + &with(r#"edge="rising""#, contact(6, "motor", "1")) + &coil(7, "started", "6"),
    ]);
    let project = program(&["start: BOOL", "stop: BOOL", "motor: BOOL", "started: BOOL"], &body);
    assert_eq!(trace(&project, &[], ",start,stop 1,1,0 2,0,0 3,0,1", "motor,started", 4), "0,0 1,1 1,0 0,0");
}

#[test]
fn the_wire_that_closes_a_loop_reads_the_scan_before() {
    let connector = element("connector", 3, r#"name="sum""#, &wires("2.OUT"));
    let body = fbd(&[
        read(1, "2") + &block(2, "ADD", &[("IN1", "4"), ("IN2", "1")]) + &connector,
        element("continuation", 4, r#"name="SUM""#, "") + &write(5, "total", "4"),
    ]);
    assert_eq!(trace(&program(&["total: INT"], &body), &[], "", "total", 3), "2 4 6");
}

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
fn each_dialect_has_its_own_blocks() {
    let body = fbd(&[
        read(1, "tick") + &read(2, "1") + &block(3, "up: CTU", &[("CU", "1"), ("PV", "2")]) + &write(4, "n", "3.CV"),
        block(5, "fall: F_TRIG", &[("CLK", "1")]) + &write(6, "fell", "5.Q"),
        assign(7, "number", "TIME_TO_INT(T#2500ms)"),
    ]);
    let project = program(&["tick: BOOL", "up: CTU", "fall: F_TRIG", "n: INT", "fell: BOOL", "number: INT"], &body);
    let run = |flags| trace(&project, flags, ",tick 1,1 2,0 3,1", "n,fell,number", 4);
    assert_eq!(run(&[]), "0,1,2 1,0,2 1,1,2 1,0,2");
    assert_eq!(run(CODESYS), "0,0,2500 1,0,2500 1,1,2500 2,0,2500");
}

#[test]
fn expressions_mix_types_as_at_home() {
    let body = fbd(&[
        assign(1, "w", "w + 1") + &assign(3, "w.3", "NOT w.0") + &assign(5, "r", "-n * 1.5 + 2 ** n"),
        assign(7, "t", "T#1s * n") + &assign(9, "picked", "MUX(n + 5, 10, 20)") + &assign(11, "%QX0.1", "n > 2 & TRUE"),
    ]);
    let project = program(&["w: WORD = 16#10", "n: INT = 3", "r: REAL", "t: TIME", "picked: INT"], &body);
    assert_eq!(trace(&project, CODESYS, "", "w,r,t,picked,QX0_1", 2), "17,3.5,3000,20,1 26,3.5,3000,20,1");
}

#[test]
fn a_chain_of_any_length_is_followed() {
    let gates = (2..5000).map(|id| block(id, "NOT", &[("IN", &format!("{}.OUT", id - 1))])).collect();
    let chain = program(&["a: BOOL", "b: BOOL"], &fbd(&[read(1, "a"), gates, write(5000, "b", "4999.OUT")]));
    let contacts = (2..5000).map(|id| contact(id, "a", &(id - 1).to_string())).collect();
    let rung = program(&["a: BOOL", "b: BOOL"], &ladder(&[contacts, coil(5000, "b", "4999")]));
    assert_eq!([chain, rung].map(|project| trace(&project, &[], ",a 1,1", "b", 2)), ["0 1", "0 1"]);
}

#[test]
fn what_cannot_be_translated_faithfully_is_refused() {
    let twice = read(1, "a") + &block(2, "edge: R_TRIG", &[("CLK", "1")]) + &block(3, "edge: R_TRIG", &[("CLK", "1")]);
    for (elements, cause) in [
        (twice, "more than one call of the instance `edge`"),
        (write(1, "a", "9"), "localId \"9\", which no element has"),
        (assign(1, "a", "missing"), "`missing`, which is not a variable"),
        (assign(1, "a", "a AND"), "\"a AND\", which cannot be read"),
        (assign(1, "a", &"(".repeat(9999)), "nested too deeply"),
        (contact(1, "a", "2") + &contact(2, "a", "1") + &coil(3, "a", "2"), "a loop of wires"),
    ] {
        let message = refusal(&program(&["a: BOOL", "edge: R_TRIG"], &fbd(&[elements])));
        assert!(message.contains("`Main` has") && message.contains(cause), "{message}");
    }
}
