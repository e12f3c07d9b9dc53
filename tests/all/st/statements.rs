use super::{program, trace};
use crate::support::Folder;

#[test]
fn the_first_branch_that_fits_runs() {
    let body = "IF n < 0 THEN y := 1; ELSIF n < 10 THEN y := 2; ELSIF n < 5 THEN y := 3; END_IF
        CASE n OF -5..-1, 20: z := 1; 16#3: z := 2; 3..10: z := 3; ELSE z := 4; END_CASE";
    assert_eq!(trace(&program("n, y, z: INT;", body), ",n 0,-1 1,3 2,10 3,20 4,11", "y,z", 5), "1,1 2,2 2,3 2,1 2,4");
}

#[test]
fn a_for_leaves_its_counter_at_the_first_value_past_the_end() {
    let body = "FOR a := 1 TO 3 DO n := n + 1; END_FOR; FOR b := 10 TO 1 BY -4 DO ; END_FOR;
        FOR c := 5 TO 1 DO n := 99; END_FOR;";
    assert_eq!(trace(&program("a, b, c, n: INT;", body), "", "a,b,c,n", 2), "4,-2,5,3 4,-2,5,6");
}

#[test]
fn exit_and_continue_act_on_the_innermost_loop() {
    let body = "sum := 0;
        FOR i := 1 TO 3 DO
            FOR j := 1 TO 4 DO
                IF j = skipped THEN CONTINUE; END_IF;
                IF j = last THEN EXIT; END_IF;
                sum := sum + 10 * i + j;
            END_FOR;
        END_FOR;";
    let text = program("i, j, sum, skipped, last: INT;", body);
    assert_eq!(trace(&text, ",skipped,last 1,1,3 2,3,3", "sum,i,j", 3), "270,4,5 66,4,3 201,4,5");
}

#[test]
fn a_while_and_a_repeat_may_stop_early_on_data() {
    let body = "i := 0; WHILE i < 4 AND sizes[i] < limit DO i := i + 1; END_WHILE;
        j := 0; REPEAT j := j + 2; UNTIL j >= 6 OR j > limit END_REPEAT;";
    let text = program("i, j, limit: INT; sizes: ARRAY[0..3] OF INT := [1, 3, 2(5)];", body);
    assert_eq!(trace(&text, ",limit 1,3 2,9", "i,j", 3), "0,2 1,4 4,6");
}

#[test]
fn a_force_on_a_variable_reaches_into_a_loop() {
    let body = "gain := 2; sum := 0; FOR i := 1 TO 3 DO sum := sum + gain * i; END_FOR;";
    let exam = "test \"forced\" { expect sum = 12 \n force gain = 5 \n expect sum = 30 }";
    let folder = Folder::with(&[("p.st", &program("i, gain, sum: INT;", body)), ("exam.fbd", exam)]);
    assert!(folder.run_line("test --tests exam.fbd p.st").ok().contains("1 passed"));
}

#[test]
fn return_skips_the_rest_of_a_body_or_of_an_action() {
    let body = "Count(); a := a + 1; IF stop THEN RETURN; END_IF; b := b + 1;
        ACTION Count: IF stop THEN RETURN; END_IF; c := c + 1; END_ACTION";
    assert_eq!(trace(&program("stop: BOOL; a, b, c: INT;", body), ",stop 1,1 2,0", "a,b,c", 3), "1,1,1 2,1,1 3,2,2");
}

#[test]
fn a_branch_that_is_not_taken_turns_nothing_bad() {
    let body = "IF d <> 0 THEN q := 100 / d; END_IF; IF d >= 1 AND d <= 2 THEN a[d] := q; END_IF;";
    let text = program("d, q: INT; a: ARRAY[1..2] OF INT;", body);
    assert_eq!(trace(&text, ",d 1,2 2,5 3,0", "q,a", 4), "0,0,0 50,0,50 20,0,50 20,0,50");
}

#[test]
fn it_reads_as_people_write_it() {
    let text = "\u{feff}{attribute 'hide'}\r\nprogram main // The loop.\r\nvar constant N: int := 2; end_var
        var a: array[1..N + 1] of word; w: word; low: bool; mode: (Off, On) := On; s: string(8) := 'it$'s'; end_var
        (* One (* inside *) another. *) /* And this. */
        a[N].3 := true; w := a[N] + 1; low := W.0 and_then MODE = on;
        if low then mode := off; end_if";
    assert_eq!(trace(text, "", "w,low,s", 2), "9,1,it's 9,0,it's");
}

#[test]
fn il_has_brackets_jumps_and_calls_by_an_input() {
    let text = include_str!("../../st/instructions.st");
    assert_eq!(
        trace(text, ",open,shut,n 0,,,3 1,1,,-4 2,0,,20 5,,1,", "is_open,late,size", 6),
        "0,0,12 1,0,1004 1,0,1100 1,1,1100 1,1,1100 0,0,100"
    );
}
