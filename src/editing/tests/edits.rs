use super::*;

const PLANT: &str = "block Hold {
    in  set: BOOL
    in  reset: BOOL
    out on = RS(S: set, R1: reset)
}

diagram Plant {
    in  go: BOOL    // the switch
    in  halt: BOOL
    in  level: REAL
    out lamp = held.on

    /// Both have to agree.
    gate = AND(go,   not halt)
    held = Hold(gate, reset: halt)

    panel {
        lamp(\"Lamp\", lamp)
        switch(\"Go\", go)
    }
    test \"it holds\" { set go = TRUE  expect held.on }
}
";

#[test]
fn a_wire_replaces_only_what_was_at_the_pin_and_keeps_its_inversion() {
    assert_eq!(Desk::of(PLANT).apply(connect("go", "gate.IN2")), PLANT.replace("not halt", "not go"));
}

#[test]
fn a_wire_that_closes_a_loop_becomes_feedback() {
    assert_eq!(Desk::of(PLANT).apply(connect("held.on", "gate.IN1")), PLANT.replace("AND(go,", "AND(prev held,"));
}

#[test]
fn a_wire_of_another_type_is_refused_with_the_reason() {
    let mut desk = Desk::of(PLANT);
    let refusal = desk.try_apply(connect("level", "held.reset")).unwrap_err().to_string();
    assert!(refusal.contains("REAL") && refusal.contains("BOOL"), "{refusal}");
    assert!(desk.text() == PLANT && !desk.document.can_undo());
}

#[test]
fn a_choice_with_no_wires_yet_can_feed_a_sum() {
    let mut desk = Desk::of("diagram D {\n    out y = 1\n}\n");
    desk.replace("test.fbd", "out y = 1", "choice = SEL(?, ?, ?)\n    sum = ADD(?, ?)");
    assert!(desk.apply(connect("choice.OUT", "sum.IN1")).contains("ADD(choice, ?)"));
    assert!(desk.document.draft().is_only_incomplete());
}

#[test]
fn a_gate_gets_an_open_input_and_loses_it_again() {
    let mut desk = Desk::of(PLANT);
    assert_eq!(desk.apply(Edit::AddInput(Name::new("gate"))), PLANT.replace("not halt)", "not halt, ?)"));
    assert!(desk.document.draft().is_only_incomplete());
    assert_eq!(desk.apply(Edit::Feed { to: pin("gate.IN3"), text: String::new() }), PLANT);
}

#[test]
fn inverting_twice_changes_nothing() {
    let mut desk = Desk::of(PLANT);
    assert!(desk.apply(Edit::Invert(pin("held.set"))).contains("Hold(not gate,"));
    assert_eq!(desk.apply(Edit::Invert(pin("held.set"))), PLANT);
}

#[test]
fn a_new_name_reaches_wires_widgets_and_tests() {
    let renamed = PLANT.replace(" go", " start").replace("(go", "(start");
    assert_eq!(Desk::of(PLANT).apply(rename("go", "start")), renamed);
    assert_eq!(
        Desk::of(PLANT).try_apply(rename("go", "HALT")).unwrap_err().to_string(),
        "there is a `HALT` here already"
    );
}

#[test]
fn the_uses_of_a_macro_follow_its_pins() {
    let inside = || Desk::of(PLANT).inside("held");
    assert_eq!(inside().apply(rename("reset", "clear")), PLANT.replace("reset", "clear"));
    assert_eq!(inside().apply(rename("on", "lit")), PLANT.replace(".on", ".lit").replace("out on", "out lit"));
    let text = inside().apply(Edit::Delete(names("reset"))).to_owned();
    assert!(text.contains("Hold(gate)") && text.contains("R1: ?"), "{text}");
}

#[test]
fn a_second_output_makes_the_readers_of_the_first_name_it() {
    let mut desk = Desk::of(&PLANT.replace("lamp = held.on", "lamp = held")).inside("held");
    desk.apply(Edit::AddTerminal { terminal: Terminal::Output, at: Point { x: 20, y: 9 } });
    assert!(desk.apply(connect("set", "output1")).contains("out lamp = held.on"));
    assert!(desk.compiles());
}

#[test]
fn a_selection_becomes_a_macro_with_a_pin_for_each_crossing() {
    let mut desk = Desk::of(PLANT);
    let text = desk.apply(Edit::MakeMacro { statements: names("gate"), name: "Permit".into() });
    assert!(text.contains("permit = Permit(go: go, halt: halt)") && text.contains("Hold(permit.gate,"), "{text}");
    assert!(text.contains("/// Both have to agree.\n    out gate = AND(go,   not halt)"), "{text}");
    assert!(desk.compiles());
}

#[test]
fn a_pasted_copy_is_wired_among_itself() {
    let mut desk = Desk::of(PLANT);
    let text = desk.document.draft().edited_block(&desk.view).unwrap().copy(&names("gate held"));
    assert_eq!(desk.try_apply(Edit::Paste { text, at: Point { x: 9, y: 30 } }).unwrap(), names("gate1 held1"));
    assert!(desk.text().contains("held1 = Hold(gate1, reset: halt)") && desk.compiles());
}

#[test]
fn moving_a_box_changes_only_its_layout_line() {
    let mut desk = Desk::of(PLANT);
    let nudge = || Edit::Move { statements: names("gate"), by: Point { x: 0, y: 20 } };
    let before = desk.apply(nudge()).to_owned();
    let changed: Vec<_> = desk.apply(nudge()).lines().filter(|line| !before.lines().any(|old| old == *line)).collect();
    assert!(matches!(changed[..], [line] if line.trim().starts_with("gate ")), "{changed:?}");
    assert_eq!(desk.apply(Edit::Tidy), PLANT);
}

#[test]
fn an_instance_becomes_an_array() {
    let mut desk = Desk::of(PLANT);
    let text = desk.apply(Edit::Set { statement: Name::new("held"), field: Field::Repeats, text: "3".into() });
    assert_eq!(text, PLANT.replace("held = ", "held[n < 3] = "));
    assert!(desk.apply(connect("held.on", "lamp")).contains("out lamp = held["));
}

#[test]
fn a_library_block_brings_its_use_line() {
    let mut desk = Desk::of(PLANT);
    let offers = offers(desk.document.draft().edited_block(&desk.view).unwrap());
    let edit = offers.iter().find(|offer| offer.rank("motor") == Some(0)).unwrap().edit(Point::default()).unwrap();
    assert!(desk.apply(edit).starts_with("use \"process/equipment\"\n") && desk.compiles(), "{}", desk.text());
}

#[test]
fn a_widget_s_properties_are_set_by_name() {
    let mut desk = Desk::of(PLANT);
    let set = |name: &str, text: &str| Edit::SetProperties {
        widget: WidgetPath::default().child(0),
        values: vec![(name.into(), text.into())],
    };
    desk.apply(set("on", "halt"));
    assert_eq!(desk.apply(set("x", "5")), PLANT.replace("\"Lamp\", lamp", "\"Lamp\", halt, x: 5"));
    assert!(desk.try_apply(set("on", "nothing")).unwrap_err().to_string().contains("nothing"));
}

#[test]
fn new_lines_end_as_the_file_s_do() {
    let mut desk = Desk::of(&PLANT.replace('\n', "\r\n"));
    let text = desk.apply(Edit::AddBox { block: Name::new("TON"), library: None, at: Point::default() });
    assert!(text.contains("ton1 = TON(") && !text.replace("\r\n", "").contains('\n'));
}

#[test]
fn a_question_mark_is_an_open_pin_only_where_a_wire_can_stand() {
    let mut desk = Desk::of(PLANT);
    let edit = Edit::Set { statement: Name::new("gate"), field: Field::Keywords, text: "?".into() };
    assert!(desk.try_apply(edit).is_err() && desk.text() == PLANT);
}
