//! Ladder: how power flows, and when a rung sees its own writes.

use super::xml::*;
use super::{CODESYS, OPENPLC, OPENPLC_4, trace};

#[test]
fn ladder_branches_seal_in_and_find_edges() {
    let body = ladder(&[
        contact(2, "start", "1") + &contact(3, "motor", "1") + &with(NEGATED, contact(4, "stop", "2 3")),
        coil(5, "motor", "4") + &with(r#"edge="rising""#, contact(6, "motor", "1")) + &coil(7, "started", "6"),
    ]);
    let project = program(&["start: BOOL", "stop: BOOL", "motor: BOOL", "started: BOOL"], &body);
    assert_eq!(trace(&project, &[], ",start,stop 1,1,0 2,0,0 3,0,1", "motor,started", 4), "0,0 1,1 1,0 0,0");
}

#[test]
fn coils_on_one_wire_share_its_power_except_in_openplc_3() {
    for [second, third] in [["2", "2"], ["3", "4"]] {
        let coils = [with(SET, coil(3, "a", "2")), with(RESET, coil(4, "go", second)), with(SET, coil(5, "b", third))];
        let body = ladder(&[contact(2, "go", "1"), coils.concat()]);
        let project = program(&["go: BOOL = TRUE", "a: BOOL", "b: BOOL"], &body);
        let run = |dialect| trace(&project, dialect, "", "a,go,b", 2);
        assert_eq!([OPENPLC, OPENPLC_4, CODESYS].map(run), ["1,0,0 1,0,0", "1,0,1 1,0,1", "1,0,1 1,0,1"]);
    }
}

#[test]
fn a_branch_and_a_box_after_a_coil_get_the_power_from_before_it() {
    let body = ladder(&[
        with(NEGATED, contact(2, "busy", "1")) + &with(SET, coil(3, "busy", "2")),
        contact(4, "ready", "2") + &coil(5, "belt", "4"),
        read(6, "n + 1") + &block(7, "MOVE", &[("EN", "2"), ("IN", "6")]) + &write(8, "n", "7.OUT"),
        contact(9, "busy", "1") + &coil(10, "lamp", "9"),
    ]);
    let project = program(&["busy: BOOL", "ready: BOOL = TRUE", "belt: BOOL", "n: INT", "lamp: BOOL"], &body);
    for dialect in [CODESYS, OPENPLC_4] {
        assert_eq!(trace(&project, dialect, "", "belt,n,lamp", 2), "1,1,1 0,1,1");
    }
    assert_eq!(trace(&project, OPENPLC, "", "belt,n,lamp", 1), "0,0,1");
}

#[test]
fn numbers_decide_the_order_of_the_blocks_in_a_rung_too() {
    let run = |[first, second]: [u32; 2]| {
        let body = ladder(&[
            numbered(first, block(2, "a: SR", &[("S1", "1")])) + &contact(3, "on", "2.Q1"),
            numbered(second, block(4, "b: SR", &[("S1", "3")])) + &coil(5, "q", "4.Q1"),
        ]);
        trace(&program(&["a: SR", "b: SR", "on: BOOL = TRUE", "q: BOOL"], &body), OPENPLC, "", "q", 2)
    };
    assert_eq!([[1, 2], [2, 1]].map(run), ["1 1", "0 1"]);
}

#[test]
fn an_edge_contact_gives_one_pulse_to_all_of_its_coils() {
    let body = ladder(&[with(r#"edge="rising""#, contact(2, "go", "1")), coil(3, "a", "2"), coil(4, "b", "2")]);
    let project = program(&["go: BOOL", "a: BOOL", "b: BOOL"], &body);
    for dialect in [OPENPLC_4, CODESYS] {
        assert_eq!(trace(&project, dialect, ",go 1,1", "a,b", 3), "0,0 1,1 0,0");
    }
}

#[test]
fn in_openplc_4_a_block_reads_what_the_one_before_it_has_stored() {
    // The coil stands highest, so it is what has both blocks run.
    let body = ladder(&[
        coil(2, "done", "8.ENO"),
        read(3, "seconds") + &read(4, "3600") + &block(5, "MOD", &[("EN", "1"), ("IN1", "3"), ("IN2", "4")]),
        read(6, "rest") + &read(7, "60") + &block(8, "DIV", &[("EN", "5.ENO"), ("IN1", "6"), ("IN2", "7")]),
        write(9, "rest", "5.OUT") + &write(10, "minutes", "8.OUT"),
    ]);
    let project = program(&["seconds: DINT = 4020", "rest: DINT", "minutes: DINT", "done: BOOL"], &body);
    assert_eq!(trace(&project, OPENPLC_4, "", "rest,minutes,done", 2), "420,7,1 420,7,1");
    assert_eq!(trace(&project, OPENPLC, "", "rest,minutes,done", 2), "420,0,1 420,7,1");
}

#[test]
fn in_openplc_4_a_contact_reads_what_a_counter_before_it_has_stored() {
    let body = ladder(&[
        coil(2, "lamp", "6") + &read(3, "1") + &block(4, "up: CTU", &[("CU", "1"), ("PV", "3")]),
        contact(6, "n = 1", "4.Q") + &write(7, "n", "4.CV"),
    ]);
    assert_eq!(trace(&program(&["up: CTU", "n: INT", "lamp: BOOL"], &body), OPENPLC_4, "", "lamp", 1), "1");
}

#[test]
fn a_box_is_not_called_while_a_short_circuit_branch_beside_it_conducts() {
    let run = |mode| {
        let body = ladder(&[
            contact(2, "on", "1") + &read(3, "T#20ms") + &block(4, "delay: TON", &[("IN", "2"), ("PT", "3")]),
            contact(5, "skip", "2") + &contact(6, "jog", "2") + &branches(7, mode, "2", &["4.Q", "5", "6"]),
            coil(8, "motor", "4.Q 5 6"),
        ]);
        let variables = ["on: BOOL = TRUE", "skip: BOOL", "jog: BOOL", "delay: TON", "motor: BOOL"];
        trace(&written_by("CODESYS", &program(&variables, &body)), &[], ",skip,jog 0,1,0 2,0,1 3,0,0", "motor", 6)
    };
    assert_eq!(["sce", "nosce"].map(run), ["1 1 1 0 0 1", "1 1 1 1 1 1"]);
}
