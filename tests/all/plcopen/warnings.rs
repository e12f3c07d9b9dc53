//! The mistakes that still let a project run. Each gets a warning, and a sound project gets none.

use super::xml::*;
use super::{OPENPLC, trace};
use crate::support::Folder;

const VARIABLES: [&str; 6] =
    ["start: BOOL @%IX0.0", "stop: BOOL @%IX0.1", "motor: BOOL @%QX0.0", "lamp: BOOL @%QX0.1", "n: INT", "delay: TON"];

/// The first line of each, after `warning`.
#[track_caller]
fn warnings(project: &str, flags: &[&str]) -> Vec<String> {
    let ran = Folder::with(&[("p.xml", project)]).run(&[&["check", "p.xml"], flags].concat());
    assert!(ran.code == 0 && (ran.err.is_empty() || ran.err.contains("p.xml:")), "{ran:?}");
    ran.err.lines().filter_map(|line| line.strip_prefix("warning")).map(str::to_owned).collect()
}

fn after_one_rung(elements: String) -> String {
    program(&VARIABLES, &ladder(&[contact(2, "start", "1"), coil(3, "motor", "2"), elements]))
}

#[track_caller]
fn assert_warns(elements: String, expected: &[&str]) {
    assert_eq!(warnings(&after_one_rung(elements), &[]), expected);
}

fn timer(pins: &[(&str, &str)]) -> String {
    block(7, "delay: TON", pins) + &coil(8, "lamp", "7.Q")
}

#[test]
fn a_sound_project_gets_none() {
    assert_warns(contact(4, "motor", "1") + &read(6, "T#1s") + &timer(&[("IN", "4"), ("PT", "6")]), &[]);
    let latch = [contact(4, "start", "1"), with(SET, coil(5, "lamp", "4")), contact(6, "stop", "1")];
    assert_warns(latch.concat() + &with(RESET, coil(7, "lamp", "6")), &[]);
    assert_warns(assign(4, "delay.PT", "T#1s") + &timer(&[("IN", "1")]), &[]);
}

#[test]
fn a_loose_wire_is_named_by_its_element() {
    for (elements, message) in [
        (
            contact(4, "stop", "") + &coil(5, "lamp", "4"),
            "the contact `stop` has no wire into it, so it passes on nothing",
        ),
        (contact(4, "stop", "1"), "no wire leads on from the contact `stop`"),
        (contact(4, "stop", "1") + &coil(5, "lamp", "4 99"), "a wire into the coil `lamp` leads nowhere"),
        (read(6, "T#1s") + &timer(&[("IN", ""), ("PT", "6")]), "the input IN of the TON `delay` has no wire"),
        (
            read(6, "T#1s") + &timer(&[("IN", "99"), ("PT", "6")]),
            "the wire on the pin IN of the TON `delay` leads nowhere",
        ),
        (
            read(4, "1") + &block(5, "SUB", &[("IN1", "4"), ("IN2", "")]) + &write(6, "n", "5.OUT"),
            "the input IN2 of the SUB block has no wire",
        ),
    ] {
        assert_warns(elements, &[&format!("[loose-wire]: in `Main`, rung 2: {message}")]);
    }
}

#[test]
fn an_output_with_a_loose_coil_stays_an_output() {
    for source in ["", "99"] {
        let project = after_one_rung(contact(4, "stop", "1") + &coil(5, "lamp", source));
        let told = "[loose-wire]: in `Main`, rung 2: the coil `lamp` has no wire, so it writes nothing";
        assert!(warnings(&project, &[]).iter().any(|it| it == told), "{:?}", warnings(&project, &[]));
        assert_eq!(
            Folder::with(&[("p.xml", &project)]).run_line("run p.xml --scans 1").ok(),
            "scan,motor,lamp\n0,0,0\n"
        );
        assert_eq!(trace(&project, &[], ",stop 0,1", "lamp", 2), "0 0");
    }
}

#[test]
fn two_coils_on_one_variable() {
    let told = "[double-coil]: in `Main`, rung 2: the coil `MOTOR` writes the same variable as a coil in rung 1";
    assert_warns(contact(4, "stop", "1") + &coil(5, "MOTOR", "4"), &[told]);
    assert_warns(contact(4, "stop", "1") + &with(RESET, coil(5, "MOTOR", "4")), &[told]);
}

#[test]
fn a_timer_with_no_preset() {
    let told = "[no-preset]: in `Main`, rung 2: the TON `delay` has no PT, so its time is 0";
    assert_warns(timer(&[("IN", "1")]), &[told]);
    assert_warns(timer(&[("IN", "1"), ("PT", "")]), &[told]);
    assert_warns(read(6, "") + &timer(&[("IN", "1"), ("PT", "6")]), &[told]);
}

#[test]
fn a_box_that_is_drawn_as_another_block_than_it_is_declared() {
    let told = "[bad-declaration]: in `Main`, rung 2: `delay` is declared as TON, but drawn as TOF";
    assert_warns(read(6, "T#1s") + &timer(&[("IN", "1"), ("PT", "6")]).replace("TON", "TOF"), &[told]);
}

#[test]
fn a_coil_on_an_input() {
    for input in ["stop", "%IX0.7"] {
        let told = format!("[coil-on-input]: in `Main`, rung 2: the coil `{input}` writes to an input");
        assert_warns(contact(4, "motor", "1") + &coil(5, input, "4"), &[&told]);
    }
}

#[test]
fn two_variables_at_one_address() {
    let body = ladder(&[contact(2, "start", "1"), coil(3, "motor", "2")]);
    let variables = ["start: BOOL @%IX0.0", "motor: BOOL @%QX0.0", "lamp: BOOL @%qx0.0"];
    let told = "[shared-address]: `lamp` in `Main` and `motor` in `Main` are both at %QX0.0";
    assert_eq!(warnings(&program(&variables, &body), &[]), [told]);
    assert_eq!(trace(&program(&variables, &body), &[], ",start 1,1", "lamp", 2), "0 1");

    let main = pou("program", "Main", &[("localVars", &variables[..2])], &body);
    let told = "[shared-address]: `start` in `Main` and `stop` in the globals are both at %IX0.0";
    assert_eq!(warnings(&project(&main, &section("globalVars", &["stop: BOOL @%IX0.0"])), &[]), [told]);
}

#[test]
fn the_position_of_boxes_is_mentioned_only_where_it_changes_a_result() {
    let run = |elements: [&String; 2]| {
        warnings(&program(&["a: INT", "b: INT", "c: INT"], &fbd(&elements.map(String::clone))), &[])
    };
    let (upper, reader, apart) = (assign(1, "b", "a + 1"), assign(3, "c", "b"), assign(3, "c", "a"));
    assert_eq!([run([&upper, &reader]), run([&apart, &upper])], [[""; 0]; 2]);
    let told = "[box-order]: in `Main`, network 2: the variable box `c` stands below a box that comes after it in the \
                file, and both use `b`";
    assert_eq!(run([&reader, &upper]), [told]);
    let in_order = [numbered(2, write(4, "c", "3")) + &read(3, "b"), numbered(1, write(2, "b", "1")) + &read(1, "a")];
    assert_eq!(run([&in_order[0], &in_order[1]]), [""; 0]);
}

#[test]
fn the_dialect_is_mentioned_only_where_openplc_3_and_4_differ() {
    let project = after_one_rung(assign(4, "n", "TIME_TO_INT(T#5s)"));
    let found = warnings(&project, &[]);
    assert!(found.len() == 1 && found[0].contains("[dialect-guess]") && found[0].contains("seconds"), "{found:?}");
    assert_eq!([warnings(&project, OPENPLC), warnings(&written_by("CODESYS", &project), &[])], [[""; 0]; 2]);

    let one_shot = contact(4, "lamp", "1") + &with(RESET, coil(5, "lamp", "4")) + &coil(6, "%QX0.2", "4");
    let found = warnings(&after_one_rung(one_shot), &[]);
    assert!(found.len() == 1 && found[0].contains("rung 2: the contact `lamp` is read again"), "{found:?}");
}
