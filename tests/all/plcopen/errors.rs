//! An error names the file, the POU, the rung or network and the element, in the author's words.

use super::refusal;
use super::xml::*;
use crate::support::Folder;

const VARIABLES: [&str; 7] =
    ["Start: BOOL", "Stop: INT", "Overload: BOOL", "Motor: BOOL", "level: REAL", "delay: TON", "edge: R_TRIG"];

#[track_caller]
fn assert_refused(body: &str, parts: &[&str]) {
    let told = refusal(&program(&VARIABLES, body));
    assert!(parts.iter().all(|part| told.contains(part)), "{parts:?}: {told}");
    assert!(told.contains("p.xml:") && told.matches("error[").count() == 1, "{told}");
    assert!(!told.contains("as imported") && !told.contains("cannot run"), "{told}");
}

/// Two sound rungs, and this as the third.
fn third_rung(elements: String) -> String {
    let sound = [contact(2, "Start", "1"), with(SET, coil(3, "Motor", "2")), contact(4, "Overload", "1")];
    ladder(&[sound.concat(), with(RESET, coil(5, "Motor", "4")), elements])
}

#[test]
fn an_error_in_ladder_names_its_rung() {
    let rung = |variable, target| third_rung(contact(6, variable, "1") + &with(SET, coil(7, target, "6")));
    let mismatch = "in `Main`, rung 3: the contact `Stop` needs BOOL, but `Stop` is INT";
    assert_refused(&rung("Stop", "Motor"), &[mismatch, "compare it"]);
    assert_refused(&rung("Start", "level"), &["rung 3: the coil `level` needs BOOL, but `level` is REAL"]);
    assert_refused(&rung("Overlaod", "Motor"), &["rung 3: `Overlaod` is not declared", "did you mean `Overload`?"]);
    assert_refused(&rung("Start", "Moter"), &["rung 3: `Moter` is not declared", "did you mean `Motor`?"]);
    assert_refused(&rung("delay", "Motor"), &["rung 3: `delay` is an instance of TON", "`delay.Q`"]);
    assert_refused(&rung("", "Motor"), &["rung 3: a contact with no name has no variable"]);
}

#[test]
fn a_preset_that_is_no_time_gets_the_right_spelling() {
    let timer = |preset| third_rung(read(6, preset) + &block(7, "delay: TON", &[("IN", "1"), ("PT", "6")]));
    assert_refused(&timer("5s"), &["in `Main`, rung 3: `5s`", "`T#5s`"]);
    assert_refused(&timer("#500ms"), &["`T#500ms`"]);
    assert_refused(&timer("5"), &["rung 3: the input PT of the TON `delay` needs TIME, but `5` is a number", "`T#5s`"]);
    assert_refused(&timer("Stop"), &["the TON `delay` needs TIME, but `Stop` is INT", "INT_TO_TIME"]);
}

#[test]
fn an_error_in_fbd_names_its_network() {
    let (start, edge) = (read(3, "Start"), |id| block(id, "edge: R_TRIG", &[("CLK", "3")]));
    for (elements, parts) in [
        (assign(3, "Stop", "level"), &["the variable box `Stop` needs INT, but `level` is REAL", "REAL_TO_INT"][..]),
        (assign(3, "Stop", "40000"), &["INT holds -32768 to 32767"]),
        (assign(3, "Motor", "Start AND"), &["`Start AND` is not a variable, a value or an expression"]),
        (assign(3, "Motor", &"(".repeat(9999)), &["nested or chained more than 100 deep"]),
        (start.clone() + &block(4, "TNO", &[("IN", "3")]), &["the block `TNO`", "did you mean `TON`?"]),
        (start.clone() + &block(4, "ADN", &[("IN", "3")]), &["the block `ADN`", "did you mean `A"]),
        (
            start.clone() + &block(4, "edge: R_TRIG", &[("CKL", "3")]),
            &["the R_TRIG `edge` has no input `CKL`", "`CLK`"],
        ),
        (start.clone() + &edge(4) + &write(5, "Motor", "4.QQ"), &["the R_TRIG `edge` has no output `QQ`"]),
        (start.clone() + &block(4, "ADD", &[("IN1", "3"), ("IN2", "3")]), &["the ADD block needs", "`Start` is BOOL"]),
        (
            start.clone() + &block(4, "delay: R_TRIG", &[("CLK", "3")]),
            &["`delay` is declared as TON, but drawn as R_TRIG"],
        ),
        (contact(3, "Start", "4") + &contact(4, "Start", "3") + &coil(5, "Overload", "4"), &["a loop of wires"]),
    ] {
        let body = fbd(&[assign(1, "Motor", "Start"), elements]);
        assert_refused(&body, &[&["in `Main`, network 2: "], parts].concat());
    }
}

#[test]
fn an_error_names_the_pou_that_has_it_and_each_error_is_told() {
    let body = fbd(&[assign(1, "q", "levle > 5.0"), assign(3, "q", "level")]);
    let guard = function_block("Guard", &["level: REAL"], &["q: BOOL"], &[], &body);
    let main = pou("program", "Main", &[("localVars", &["guard: Guard"])], &fbd(&[block(1, "guard: Guard", &[])]));
    let told = refusal(&project(&(guard + &main), ""));
    assert!(told.contains("in `Guard`, network 1: `levle` is not declared"), "{told}");
    assert!(told.contains("in `Guard`, network 2: the variable box `q` needs BOOL"), "{told}");
}

#[test]
fn an_error_in_a_declaration_names_the_variable() {
    for (declaration, message) in [
        ("n: ITN", "the variable `n`: the type `ITN` is neither built in nor a data type of this file"),
        ("n: INT = TRUE AND", "the variable `n`: `TRUE AND` is not"),
        ("n: INT = 70000", "the variable `n`: `70000` is not a constant of type INT"),
        ("n: WSTRING", "the variable `n`: fbdsim does not support the type WSTRING"),
    ] {
        let told = refusal(&program(&[declaration], &fbd(&[assign(1, "n", "n")])));
        assert!(told.contains("in `Main`") && told.contains(message), "{told}");
    }
}

#[test]
fn a_project_with_a_wrong_name_is_imported_with_that_pin_open() {
    let folder = Folder::with(&[("p.xml", &program(&VARIABLES, &fbd(&[assign(1, "Motor", "Start AND Overlaod")])))]);
    let ran = folder.run_line("import p.xml");
    ran.fails_with("`Overlaod` is not declared");
    assert!(ran.out.contains("out Motor: BOOL = ?"), "{ran:?}");
}
