use std::fs;

use eframe::egui::{Event, vec2};

use super::operating::{squares, start_game};
use super::*;
use crate::ui::editor::Pane;

impl Window {
    pub(super) fn editing(text: &str) -> Self {
        let mut window = Self::of(text);
        window.shortcut(Key::E);
        window
    }

    pub(super) fn text(&self) -> &str {
        &self.app().workbench.document().main().text
    }

    #[track_caller]
    pub(super) fn centre(&self, label: &str) -> Pos2 {
        self.harness.get_by_label(label).rect().center()
    }

    pub(super) fn point_at(&mut self, pos: Pos2) {
        self.harness.hover_at(pos);
        self.frames(2);
    }

    pub(super) fn press(&mut self, pos: Pos2, button: PointerButton) {
        self.point_at(pos);
        self.queue_click(pos, button);
        self.frames(3);
    }

    pub(super) fn drag(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moves = [Event::PointerMoved(from.lerp(to, 0.5)), Event::PointerMoved(to)];
        for event in [Event::PointerMoved(from), button(from, true)].into_iter().chain(moves).chain([button(to, false)])
        {
            self.harness.event(event);
            self.frames(1);
        }
        self.frames(3);
    }

    #[track_caller]
    pub(super) fn wire(&mut self, from: &str, to: &str) {
        self.drag(self.centre(&format!("from {from}")), self.centre(&format!("into {to}")));
    }

    /// Into whatever has the keys, and then Enter.
    pub(super) fn type_line(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.frames(4);
        self.key(Key::Enter);
        self.frames(3);
    }

    #[track_caller]
    pub(super) fn choose(&mut self, label: &str, entry: &str) {
        self.press(self.centre(label), PointerButton::Secondary);
        self.harness.get_by_label_contains(entry).click();
        self.frames(4);
    }
}

#[test]
fn the_name_of_a_pin_stands_for_the_pin() {
    let mut window = Window::editing("diagram D {\n in a: BOOL\n late = TON(a, T#1s)\n out on = late.Q\n}");
    let (pin, below) = (window.centre("into late.IN"), window.centre("into late.PT"));
    window.press(pin + vec2(1.2 * (below.y - pin.y), 0.0), PointerButton::Secondary);
    window.harness.get_by_label_contains("Invert").click();
    window.frames(4);
    assert!(window.text().contains("TON(not a, T#1s)"), "{}", window.text());
}

#[test]
fn typing_replaces_the_file_name_that_is_offered() {
    let mut window = Window::built_in("traffic_light", false);
    window.shortcut(Key::S);
    window.frames(3);
    window.harness.event(Event::Text("mine.fbd".into()));
    window.frames(3);
    let typed = window.harness.get_by_label("Path").value().unwrap();
    assert_eq!(typed, std::env::current_dir().unwrap().join("mine.fbd").to_str().unwrap());
}

#[test]
fn the_last_good_version_runs_until_the_diagram_is_complete_and_keeps_its_state() {
    let mut window = Window::editing(PUMP);
    window.click("Start");
    window.choose("box counter", "Rename");
    window.type_line("tally");
    window.choose("into running", "Disconnect");
    assert!(window.shows("Incomplete") && window.shows("Motor: on"));
    window.click("Jog");
    window.wire("tally.Q", "running");
    assert!(window.shows("Changes are live") && window.shows("Motor: off") && window.shows("Starts: 2"));

    (0..3).for_each(|_| window.shortcut(Key::Z));
    assert!(window.text() == PUMP && window.shows("Motor: on") && window.shows("Starts: 2"));
}

#[test]
fn the_past_is_drawn_as_it_was_before_an_edit() {
    let mut window = Window::editing(PUMP);
    let before = window.scan();
    window.choose("box counter", "Rename");
    window.type_line("tally");
    let context = window.harness.ctx.clone();
    window.harness.state_mut().apply(&context, crate::ui::command::Command::Seek(before));
    window.frames(2);
    assert!(window.shows("box counter") && !window.shows("box tally") && !window.shows("Tidy"));
}

#[test]
fn rewiring_one_cell_in_mid_game_changes_them_all() {
    let mut window = Window::built_in("minesweeper", false);
    start_game(&mut window);
    let (mines, closed) = (squares(&window, "mine@"), squares(&window, "status@ = -1"));
    window.shortcut(Key::E);
    window.press(window.harness.get_by_label("Map of the sheet").rect().center(), PointerButton::Primary);
    window.choose("into shows_flag.IN2", "Invert");
    assert!(closed.len() > 60 && closed.len() < 400);
    assert_eq!((squares(&window, "mine@"), squares(&window, "status@ = 10")), (mines, closed));
}

#[test]
fn pins_that_do_not_fit_are_refused_with_the_reason() {
    let mut window = Window::editing(PUMP);
    window.wire("limit", "starter.stop");
    assert!(window.shows("Not done") && window.shows("INT"));
    window.drag(window.centre("from limit"), window.centre("from stop"));
    assert!(window.shows("are both outputs") && window.text() == PUMP);
}

#[test]
fn several_boxes_are_selected_moved_and_made_a_macro() {
    let mut window = Window::editing(PUMP);
    window.press(window.centre("box starter"), PointerButton::Primary);
    window.harness.get_by_label("box counter").click_modifiers(Modifiers::SHIFT);
    window.frames(20);
    let before = window.centre("box counter");
    window.drag(window.centre("box starter"), window.centre("box starter") + vec2(0.0, 100.0));
    assert!(window.centre("box counter").y > before.y + 80.0);
    window.click("Make macro...");
    window.type_line("Drive");
    window.click("Start");
    assert!(window.shows("box drive") && !window.shows("box counter") && window.shows("Motor: on"));
}

#[test]
fn a_widget_is_moved_resized_bound_and_deleted() {
    let mut window = Window::editing(PUMP);
    window.click("Arrange");
    window.drag(window.centre("Motor: off"), window.centre("Motor: off") + vec2(44.0, 0.0));
    assert!(window.text().contains("lamp(\"Motor\", running, x: "), "{}", window.text());
    let corner = window.harness.get_by_label("Motor: off").rect().max;
    window.drag(corner, corner + vec2(0.0, 30.0));
    assert!(window.text().contains(", width: "), "{}", window.text());
    window.enter("on", "not running");
    assert!(window.shows("Motor: on"));
    window.key(Key::Delete);
    assert_eq!(window.text(), PUMP.replace("        lamp(\"Motor\", running)\n", ""));
}

#[test]
fn the_source_and_the_sheet_keep_in_step() {
    let mut window = Window::editing(&PUMP.replace('\n', "\r\n"));
    window.click("Source");
    window.harness.get_by_label("Source text").focus();
    window.frames(2);
    window.shortcut(Key::A);
    window.key(Key::ArrowLeft);
    (0..4).for_each(|_| window.key(Key::ArrowDown));
    window.key(Key::End);
    assert!(window.shows("box on") && window.shows("The statement on"));

    window.key(Key::Enter);
    window.harness.event(Event::Paste("out off = NOT(on)".into()));
    window.frames(40);
    assert!(window.shows("box off"));
    assert_eq!(window.text(), PUMP.replace("R1: stop)", "R1: stop)\n    out off = NOT(on)").replace('\n', "\r\n"));
}

#[test]
fn unsaved_work_is_dropped_only_when_the_user_says_so() {
    let mut window = Window::editing(PUMP);
    window.choose("box counter", "Delete");
    window.shortcut(Key::N);
    window.click("Cancel");
    assert!(window.shows("box starter"));
    window.shortcut(Key::N);
    window.click("Save the changes");
    assert!(!window.shows("box starter") && !fs::read_to_string(window.path("main.fbd")).unwrap().contains("CTU"));
}

#[test]
fn a_change_on_both_sides_is_a_choice() {
    let mut window = Window::editing(PUMP);
    window.choose("box counter", "Delete");
    fs::write(window.path("main.fbd"), PUMP.replace("\"Motor\"", "\"Drive\"")).unwrap();
    window.until(|window| window.shows("Two versions"));
    window.frames(3);
    window.click("Take the disk's");
    assert!(window.shows("Drive: off") && window.shows("box counter"));
}

#[test]
fn work_is_recovered_after_a_kill() {
    let mut window = Window::editing(PUMP);
    window.choose("box counter", "Rename");
    window.type_line("tally");
    let Window { harness, folder } = window;
    drop(harness);
    let mut window = Window::open(Path::new("traffic_light"), folder, false);
    window.click("Recover them");
    window.shortcut(Key::S);
    assert_eq!(fs::read_to_string(window.path("main.fbd")).unwrap(), PUMP.replace("counter", "tally"));
    assert_eq!(fs::read_dir(window.path("unsaved")).unwrap().count(), 0);
}

#[test]
fn a_broken_file_can_be_opened_to_mend_it() {
    let mut window = Window::of(PUMP);
    fs::write(window.path("broken.fbd"), "diagram Broken { out x = }").unwrap();
    window.shortcut(Key::O);
    window.enter("Path", window.path("broken.fbd").to_str().unwrap());
    window.click("Open it to edit");
    assert_eq!((window.text(), window.app().views.editor.pane), ("diagram Broken { out x = }", Pane::Source));
}
