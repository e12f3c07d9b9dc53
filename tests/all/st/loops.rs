//! Loops whose passes depend on data, the watchdog, and indices out of range.

use super::{program, rows, trace};
use crate::support::Folder;

#[test]
fn the_bounds_and_the_step_of_a_for_may_be_data() {
    let body = "sum := 0; FOR i := first TO last BY step DO sum := sum + i; END_FOR;";
    let text = program("i, first, last, sum: INT; step: INT := 1;", body);
    assert_eq!(trace(&text, ",first,last,step 0,1,4,1 1,5,1,1 2,10,1,-4", "sum,i", 3), "10,5 0,5 18,-2");
}

#[test]
fn a_while_and_a_repeat_run_for_as_long_as_their_data_says() {
    let body = "a := x; b := y; WHILE b > 0 DO rest := a MOD b; a := b; b := rest; END_WHILE;
        n := x; digits := 0; REPEAT n := n / 10; digits := digits + 1; UNTIL n = 0 END_REPEAT;";
    let text = program("x, y, a, b, rest, n, digits: DINT;", body);
    assert_eq!(trace(&text, ",x,y 1,1071,462 2,17,0", "a,digits", 3), "0,1 21,4 17,2");
}

#[test]
fn only_openplc_reads_the_end_of_a_for_again_and_skips_a_call_after_and() {
    let next = "FUNCTION Next: BOOL VAR_IN_OUT n: INT; END_VAR n := n + 1; END_FUNCTION\n";
    let body = "last := 4; FOR i := 1 TO last DO last := 2; END_FOR; b := no AND Next(p); b := no AND_THEN Next(q);";
    let folder = Folder::with(&[("p.st", &(next.to_owned() + &program("i, last, p, q: INT; b, no: BOOL;", body)))]);
    let run = |dialect: &str| folder.run_line(&format!("run p.st --scans 1 --watch i,p,q {dialect}"));
    assert_eq!(run("").err.matches("warning[dialect-guess]").count(), 2);
    assert_eq!([rows(&run("").ok()), rows(&run("--dialect codesys").ok())], ["3,0,0", "5,1,0"]);
}

#[test]
fn return_leaves_every_loop_around_it() {
    let find = "FUNCTION Find: INT VAR_INPUT product: INT; END_VAR VAR i, j: INT; END_VAR
        FOR i := 2 TO product DO FOR j := i TO product DO
            IF i * j = product THEN Find := i; RETURN; END_IF;
        END_FOR; END_FOR;
        Find := -1; END_FUNCTION\n";
    let text = find.to_owned() + &program("n, y: INT;", "y := Find(n);");
    assert_eq!(trace(&text, ",n 0,35 1,13 2,49", "y", 3), "5 -1 7");
}

#[test]
fn jumps_backwards_may_overlap_and_be_entered_in_the_middle() {
    let body = "LD 0\nST steps\nLD start\nST n\nGT 5\nJMPC halve
        up: LD n\nADD 3\nST n
        halve: LD steps\nADD 1\nST steps\nLD n\nLT 8\nJMPC up
        LD n\nDIV 2\nST n\nGT 20\nJMPC halve";
    let text = program("start, n, steps: INT;", body);
    assert_eq!(trace(&text, ",start 0,0 1,6 2,100", "n,steps", 3), "4,3 4,2 12,3");
}

#[test]
fn an_instance_in_a_loop_keeps_its_state_from_pass_to_pass_and_scan_to_scan() {
    let body = "FOR i := 1 TO edges * 2 DO before := c.CV; c(CU := i MOD 2 = 1, PV := 5); END_FOR; after := c.CV;";
    let text = program("i, edges, before, after: INT; c: CTU;", body);
    assert_eq!(trace(&text, ",edges 0,2 1,0 2,3", "before,after,c.Q", 3), "2,2,0 2,2,0 5,5,1");
}

#[test]
fn a_variable_chooses_among_an_array_of_instances() {
    let body = "i := 1; WHILE i <= n DO t[i].PT := T#100ms; t[i](IN := TRUE); i := i + 1; END_WHILE; done := t[k].Q;";
    let text = program("i, n: INT; k: INT := 2; done: BOOL; t: ARRAY[1..3] OF TON;", body);
    assert_eq!(trace(&text, ",n,k 0,1,2 2,2,2 4,2,3", "done", 5), "0 0 0 1 0");
}

#[test]
fn a_loop_that_is_not_reached_does_not_run_even_in_a_function() {
    let endless = "FUNCTION Halvings: INT VAR_INPUT n: INT; END_VAR
        WHILE n <> 1 DO n := n / 2; Halvings := Halvings + 1; END_WHILE; END_FUNCTION\n";
    let body = "IF n > 0 THEN y := Halvings(n); END_IF; big := n > 0 AND Halvings(n) > 2;";
    assert_eq!(trace(&(endless.to_owned() + &program("n, y: INT; big: BOOL;", body)), ",n 1,8", "y,big", 2), "0,0 3,1");
}

#[test]
fn the_watchdog_names_the_loop_that_does_not_end() {
    let body = "FOR k := 1 TO 2 DO\nFOR i := 0 TO last DO\nFOR j := 1 TO 2 DO n := n + 1; END_FOR;\nEND_FOR;\nEND_FOR;";
    let text = program("i, last: SINT; j, k: INT; n: DINT;", body);
    let exam = "test \"far\" { set last = 127 \n expect k = 3 }";
    let folder = Folder::with(&[("p.st", &text), ("in.csv", "scan,last\n2,127\n"), ("exam.fbd", exam)]);
    let ran = folder.run_line("run p.st --inputs in.csv --scans 9 --watch n");
    ran.fails_with("error[watchdog]: scan 2, `Main`, line 4: this loop did not end");
    assert_eq!(rows(&ran.out), "4 8");
    folder.run_line("why p.st n --inputs in.csv --at 8").fails_with("error[watchdog]");
    let tested = folder.run_line("test --tests exam.fbd p.st");
    assert!(tested.code == 1 && (tested.out + &tested.err).contains("line 4: this loop did not end"));
}

#[test]
fn an_index_out_of_range_is_reported_once_and_only_where_it_counts() {
    let body = "i := 1; WHILE i <= 4 AND a[i] = 0 DO i := i + 1; END_WHILE;
        IF k <= 4 THEN x := a[k]; END_IF;
        sum := 0; FOR j := 1 TO k DO sum := sum + a[j]; END_FOR;";
    let text = program("i, j, x, sum: INT; k: INT := 4; a: ARRAY[1..4] OF INT;", body);
    let folder = Folder::with(&[("p.st", &text), ("in.csv", "scan,k\n2,6\n")]);
    let ran = folder.run_line("run p.st --inputs in.csv --scans 4 --watch i,IS_BAD(sum)");
    assert_eq!(ran.err.matches("bad-index").count(), 1, "{}", ran.err);
    assert!(ran.err.contains("scan 2, `Main`, line 5: the index 5 is outside `a[1..4]`"), "{}", ran.err);
    assert_eq!(rows(&ran.ok()), "5,0 5,0 5,1 5,1");
}

#[test]
fn a_bad_condition_does_not_leave_a_state_machine_bad() {
    let body = "CASE state OF 0: IF 10 / d > 1 THEN state := 1; END_IF; 1: state := 2; END_CASE;";
    assert_eq!(trace(&program("state, d: INT;", body), ",d 1,2", "state", 3), "0 1 2");
}

#[test]
fn why_names_the_assignment_its_pass_and_its_condition() {
    let body = "best := 0;\nFOR i := 1 TO 4 DO\nIF a[i] > best THEN\nbest := a[i] + 0;\nEND_IF;\nEND_FOR;";
    let text = program("i, best: INT; a: ARRAY[1..4] OF INT := [3, 5, 4, 1];", body);
    let folder = Folder::with(&[("p.st", &text), ("in.csv", "scan,a[2]\n3,9\n")]);
    let answer = folder.run_line("why p.st best --inputs in.csv --at 5").ok();
    for part in ["(line 6) = 9 in pass 2 of scan", "(line 5) = TRUE in pass 2", "a[2] = 9, set in scan 3"] {
        assert!(answer.contains(part), "{answer}");
    }
    std::fs::write(folder.path("exam.fbd"), "test \"t\" {\nforce if_2 = TRUE\nexpect best = 5\n}").unwrap();
    let refused = folder.run_line("test p.st --tests exam.fbd");
    assert!(format!("{refused:?}").contains("`if_2` is inside a loop"), "{refused:?}");
    let answer = folder.run(&["why", "p.st", "if_2 in pass 3", "--at", "0"]).ok();
    assert!(answer.contains("= FALSE in pass 3") && answer.contains("a[3] = 4"), "{answer}");
}
