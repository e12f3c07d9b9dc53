//! The order of evaluation, and what each kind of element does.

use super::xml::*;
use super::{CODESYS, trace};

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
fn renumbering_changes_the_order_and_no_wire() {
    let run = |[first, second]: [u32; 2]| {
        let body = fbd(&[
            read(1, "n + 1") + &numbered(first, write(2, "n", "1")),
            read(3, "n") + &read(4, "100") + &block(5, "SUB", &[("IN2", "3"), ("IN1", "4")]),
            numbered(second, write(6, "left", "5.OUT")),
        ]);
        trace(&program(&["n: INT", "left: INT"], &body), &[], "", "n,left", 2)
    };
    assert_eq!([run([1, 2]), run([9, 4])], ["1,99 2,98", "1,100 2,99"]);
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
fn the_wire_that_closes_a_loop_reads_the_scan_before() {
    let connector = element("connector", 3, r#"name="sum""#, &wires("2.OUT"));
    let body = fbd(&[
        read(1, "2") + &block(2, "ADD", &[("IN1", "4"), ("IN2", "1")]) + &connector,
        element("continuation", 4, r#"name="SUM""#, "") + &write(5, "total", "4"),
    ]);
    assert_eq!(trace(&program(&["total: INT"], &body), &[], "", "total", 3), "2 4 6");
}

#[test]
fn a_loop_takes_its_type_from_whatever_it_leads_to() {
    let sum = read(1, "20000") + &block(2, "ADD", &[("IN1", "2.OUT"), ("IN2", "1")]);
    let run = |elements: String, watch| {
        let variables = ["n: INT", "x: REAL", "is_over: BOOL", "up: CTU"];
        trace(&program(&variables, &fbd(&[sum.clone(), elements])), &[], "", watch, 2)
    };
    assert_eq!(run(write(3, "n", "2.OUT"), "n"), "20000 -25536");
    assert_eq!(run(block(3, "NEG", &[("IN", "2.OUT")]) + &write(4, "x", "3.OUT"), "x = -40000.0"), "0 1");
    assert_eq!(run(block(3, "up: CTU", &[("PV", "2.OUT")]), "up.PV"), "20000 -25536");
    assert_eq!(
        run(block(3, "GT", &[("IN1", "2.OUT"), ("IN2", "1")]) + &write(4, "is_over", "3.OUT"), "is_over"),
        "0 1"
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
fn what_reads_a_block_with_a_later_number_gets_the_scan_before() {
    let run = |[not, ton, and]: [u32; 3]| {
        let body = fbd(&[
            read(1, "FALSE") + &numbered(not, block(2, "NOT", &[("IN", "1")])),
            numbered(ton, block(3, "edge: R_TRIG", &[("CLK", "2.OUT")])),
            numbered(and, block(4, "AND", &[("IN1", "2.OUT"), ("IN2", "3.Q")])) + &numbered(9, write(5, "q", "4.OUT")),
        ]);
        trace(&program(&["edge: R_TRIG", "q: BOOL"], &body), &[], "", "q", 4)
    };
    assert_eq!([[1, 2, 3], [1, 3, 2], [3, 2, 1]].map(run), ["1 0 0 0", "0 1 0 0", "0 0 1 0"]);
}

#[test]
fn a_variable_numbered_before_its_block_gets_the_scan_before() {
    let body = fbd(&[
        read(1, "n") + &read(2, "5") + &numbered(2, block(3, "ADD", &[("IN1", "1"), ("IN2", "2")])),
        numbered(1, write(4, "early", "3.OUT")) + &numbered(3, write(5, "n", "3.OUT")),
    ]);
    assert_eq!(trace(&program(&["n: INT", "early: INT"], &body), &[], "", "early,n", 3), "0,5 5,10 10,15");
}

#[test]
fn a_wire_from_an_id_that_nothing_has_leaves_its_pin_unwired() {
    let body = fbd(&[
        read(1, "part") + &read(2, "2") + &block(3, "up: CTU", &[("EN", "97"), ("CU", "1"), ("R", "98"), ("PV", "2")]),
        write(4, "full", "3.Q"),
        block(5, "MUL", &[("IN1", "2"), ("IN2", "99"), ("IN3", "2")]) + &write(6, "product", "5.OUT"),
    ]);
    let project = program(&["part: BOOL", "up: CTU", "full: BOOL", "product: INT"], &body);
    assert_eq!(trace(&project, &[], ",part 0,1 1,0 2,1", "full,product", 3), "0,4 0,4 1,4");
}
