//! The steps of `docs/tutorial.md`, and what a new user meets on the way.

use std::fs;
use std::sync::Arc;

use eframe::egui::{Event, vec2};

use super::*;
use crate::formats::open;
use crate::simulator::testing;
use crate::source::FileId;

const TIMER: &str =
    "diagram D {\n    in  go: BOOL\n    late = TON(go, T#1s)\n\n    panel {\n        switch(\"Go\", go)\n    }\n}";

impl Window {
    fn place_the_boxes() -> Self {
        let mut window = Window::built_in("traffic_light", false);
        window.shortcut(Key::N);
        let sheet = window.harness.get_by_label("diagram").rect().min;
        let parts: [(_, _, &[&str]); 5] = [
            (40.0, 100.0, &["input", "start"]),
            (40.0, 240.0, &["input", "stop"]),
            (210.0, 70.0, &["or"]),
            (370.0, 160.0, &["and"]),
            (540.0, 190.0, &["output", "motor"]),
        ];
        for (x, y, lines) in parts {
            window.point_at(sheet + vec2(x, y));
            lines.iter().for_each(|line| window.type_line(line));
        }
        window
    }
}

#[test]
fn boxes_that_are_not_wired_yet_are_no_fault() {
    let window = Window::place_the_boxes();
    assert!(window.shows("5 pins need a wire") && window.app().workbench.problems().is_empty());
}

#[test]
fn the_motor_starter_is_drawn_operated_tested_and_saved_as_the_tutorial_says() {
    let mut window = Window::place_the_boxes();
    for (from, to) in [
        ("start", "or1.IN1"),
        ("or1.OUT", "and1.IN1"),
        ("stop", "and1.IN2"),
        ("and1.OUT", "motor"),
        ("and1.OUT", "or1.IN2"),
    ] {
        window.wire(from, to);
    }
    window.click("Arrange");
    for lines in [["button", "start"], ["normally closed", "stop"], ["lamp", "motor"]] {
        window.click("Add widget...");
        lines.iter().for_each(|line| window.type_line(line));
    }
    window.click("Operate");
    window.press(window.centre("Start"), PointerButton::Primary);
    window.frames(10);
    assert!(window.shows("Motor: on"), "{}", window.text());
    window.press(window.centre("Stop"), PointerButton::Primary);
    assert!(window.shows("Motor: off"));

    window.shortcut(Key::S);
    let file = window.path("starter.fbd");
    window.enter("Path", file.to_str().unwrap());
    let listing = include_str!("../../../docs/tutorial.md").split("```").nth(1).unwrap().trim_start_matches("fbd");
    let (logic, test) = listing.split_at(listing.find("    test ").unwrap());
    let saved = fs::read_to_string(&file).unwrap();
    assert!(saved.split_whitespace().zip(logic.split_whitespace()).all(|(saved, listed)| saved == listed), "{saved}");

    fs::write(&file, format!("{}{test}", saved.trim_end().trim_end_matches('}'))).unwrap();
    let program = Arc::new(open::program(&crate::host::Desktop, &file, &Options::default()).unwrap());
    let test = &program.workspace.tree(FileId::MAIN).blocks[0].tests[0];
    let script = program.script(test, &program.workspace.sources).unwrap();
    assert_eq!(testing::run(&program, &script, 0).ending, testing::Ending::Passed);
}

#[test]
fn a_refusal_is_shown_in_its_prompt_which_then_takes_a_plain_time() {
    let mut window = Window::editing(TIMER);
    window.choose("into late.PT", "Type a value");
    window.type_line("soon");
    let field = window.harness.get_by_role_and_label(Role::TextInput, "A constant, a signal or an expression").rect();
    let refusal = window.harness.get_by_label_contains("Not done").rect();
    assert!((0.0..20.0).contains(&(refusal.top() - field.bottom())), "{field:?} {refusal:?}");
    window.shortcut(Key::A);
    window.type_line("2s");
    assert!(window.text().contains("TON(go, T#2s)") && !window.shows("Not done"));
}

#[test]
fn the_source_gives_way_to_the_panel_when_a_pin_is_dragged_there() {
    let mut window = Window::editing(TIMER);
    window.click("Source");
    window.drag(window.centre("from late.Q"), Pos2::new(200.0, 600.0));
    assert!(window.shows("Late Q: off"), "{}", window.text());
}

#[test]
fn the_source_indents_as_it_is_typed() {
    let mut window = Window::editing(TIMER);
    window.click("Source");
    window.harness.get_by_label("Source text").focus();
    window.frames(2);
    window.shortcut(Key::A);
    window.harness.event(Event::Paste("diagram D {".into()));
    window.frames(2);
    window.key(Key::Enter);
    ["test \"t\" {", "wait T#1s", "}", "}"].iter().for_each(|line| window.type_line(line));
    assert_eq!(window.text(), "diagram D {\n    test \"t\" {\n        wait T#1s\n    }\n}\n");
}
