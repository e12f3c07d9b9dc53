//! What is typed into a field is kept, whatever the user does next.

use eframe::egui::Event;

use super::*;

const SIZES: &str = r#"
diagram Sizes {
    in  rows: INT = 1
    in  columns: INT = 2
    command take
    out taken: INT = SEL(take, prev taken, columns)

    panel {
        pages {
            page("Size") {
                entry("Rows", rows)
                entry("Columns", columns)
                button("Take", take)
            }
            page("Other") { text("Nothing") }
        }
    }
}
"#;

impl Window {
    fn field(&self, label: &str) -> Pos2 {
        self.harness.get_by_role_and_label(Role::TextInput, label).rect().center()
    }

    /// Replaces the text in a field, and leaves the cursor there. The letters arrive in the next frame.
    fn begin_typing(&mut self, label: &str, text: &str) {
        self.press(self.field(label), PointerButton::Primary);
        self.shortcut(Key::A);
        self.harness.input_mut().events.push(Event::Text(text.into()));
    }

    fn click_at(&mut self, pos: Pos2) {
        self.press(pos, PointerButton::Primary);
        self.frames(4);
    }
}

#[test]
fn an_entry_keeps_its_value_whatever_is_clicked_next() {
    for next in ["Rows", "Take", "Page 2: Other", "Source", "a shortcut"] {
        let mut window = Window::editing(SIZES);
        window.begin_typing("Columns", "12");
        if next == "a shortcut" {
            window.shortcut(Key::E);
            window.frames(4);
        } else {
            window.click_at(if next == "Rows" { window.field(next) } else { window.centre(next) });
        }
        let taken = if next == "Take" { "12" } else { "0" };
        assert_eq!(["rows", "columns", "taken"].map(|it| window.value(it)), ["1", "12", taken], "{next}");
    }
}

#[test]
fn letters_and_clicks_in_one_slow_frame_keep_their_order() {
    let mut window = Window::of(SIZES);
    window.begin_typing("Columns", "12");
    window.queue_click(window.field("Rows"), PointerButton::Primary);
    window.harness.input_mut().events.push(Event::Text("7".into()));
    window.queue_click(window.centre("Take"), PointerButton::Primary);
    window.frames(12);
    assert_eq!(["rows", "columns", "taken"].map(|it| window.value(it)), ["7", "12", "12"]);
}

#[test]
fn escape_takes_back_what_was_typed() {
    let mut window = Window::editing(PUMP);
    window.click_at(window.centre("box counter"));
    for field in ["Limit", "Name"] {
        window.begin_typing(field, "7");
        window.frames(2);
        window.key(Key::Escape);
        window.frames(4);
    }
    assert_eq!((window.value("limit"), window.text()), ("5".into(), PUMP));
}

#[test]
fn a_property_keeps_its_text_whatever_is_clicked_next() {
    for next in ["Name", "box starter", "Watch", "Source"] {
        let mut window = Window::editing(PUMP);
        window.click_at(window.centre("box counter"));
        window.begin_typing("Help", "Counts starts.");
        window.click_at(if next == "Name" { window.field(next) } else { window.centre(next) });
        assert!(window.text().contains("/// Counts starts.\n    counter ="), "{next}");
    }
}

#[test]
fn saving_takes_in_the_property_that_is_being_typed() {
    let mut window = Window::editing(PUMP);
    window.click_at(window.centre("box counter"));
    window.begin_typing("Name", "tally");
    window.shortcut(Key::S);
    assert_eq!(std::fs::read_to_string(window.path("main.fbd")).unwrap(), PUMP.replace("counter", "tally"));
}

#[test]
fn a_refused_property_stays_to_be_mended_while_another_is_changed() {
    let mut window = Window::editing(PUMP);
    window.click_at(window.centre("box counter"));
    window.begin_typing("Name", "starter");
    window.begin_typing("Help", "Counts.");
    window.key(Key::Enter);
    assert!(window.text().contains("/// Counts.\n    counter ="));
    assert_eq!(window.harness.get_by_role_and_label(Role::TextInput, "Name").value().unwrap(), "starter");
}

#[test]
fn a_click_beside_a_prompt_counts_as_enter() {
    for (name, is_refused) in [("tally", false), ("starter", true)] {
        let mut window = Window::editing(PUMP);
        window.choose("box counter", "Rename");
        window.harness.event(Event::Text(name.into()));
        window.frames(2);
        window.click_at(window.centre("Watch"));
        assert_eq!(window.shows("New name"), is_refused);
        assert_eq!(window.text(), PUMP.replace("counter", if is_refused { "counter" } else { name }));
    }
}
