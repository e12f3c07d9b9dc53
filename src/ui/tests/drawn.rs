//! Rungs and charts in the window.

use eframe::egui::{Event, Shape};

use super::*;

impl Window {
    /// As the keys do when no field has them.
    fn type_keys(&mut self, text: &str) {
        self.harness.input_mut().events.push(Event::Text(text.into()));
        self.frames(4);
    }

    fn draw_with(&mut self, key: &str, answer: &str) {
        self.type_keys(key);
        self.type_keys(answer);
        self.key(Key::Enter);
        self.until(|window| !window.app().workbench.document().is_stale());
    }

    fn click_on(&mut self, label: &str, button: PointerButton) {
        let pos = self.harness.get_all_by_label(label).next().unwrap().rect().center();
        self.harness.hover_at(pos);
        self.frames(20);
        self.queue_click(pos, button);
        self.frames(4);
    }

    /// The colour that a contact is filled with, if it is.
    fn fill_of(&self, label: &str) -> Option<eframe::egui::Color32> {
        let area = self.harness.get_all_by_label(label).next().unwrap().rect();
        self.harness.output().shapes.iter().find_map(|it| match &it.shape {
            Shape::Rect(lamp) if area.shrink(4.0).contains_rect(lamp.rect) => Some(lamp.fill),
            _ => None,
        })
    }
}

#[test]
fn a_click_operates_a_contact_power_follows_rewind_and_why_speaks_of_rungs() {
    let mut window = Window::built_in("star_delta", false);
    let (closed, before) = (window.fill_of("contact stop"), window.scan());
    assert!(closed.is_some() && window.fill_of("contact start").is_none());
    window.click_on("contact start", PointerButton::Primary);
    assert_eq!(window.value("star"), "TRUE");
    assert!(window.fill_of("contact stop").is_some_and(|powered| Some(powered) != closed));

    window.click_on("contact overload_ok", PointerButton::Primary);
    window.click_on("coil main", PointerButton::Secondary);
    window.harness.get_all_by_label("Why?").last().unwrap().click();
    window.until(|window| window.shows("main is off because overload_ok in rung 1 opened at"));

    window.harness.state_mut().workbench.runner.seek(before);
    window.frames(2);
    assert!(window.fill_of("contact start").is_none() && window.fill_of("contact stop") == closed);
}

#[test]
fn one_click_says_why_a_chart_has_not_moved_on() {
    let mut window = Window::built_in("batch", false);
    window.click_on("why not from Idle to Fill", PointerButton::Primary);
    window.until(|window| window.shows("Idle has not moved on to Fill because start is FALSE."));
}

#[test]
fn a_seal_in_is_drawn_with_keys_and_keeps_running_through_a_change() {
    let mut window = Window::of("diagram Main {\n}\n");
    window.shortcut(Key::E);
    window.click("Ladder");
    window.draw_with("c", "start");
    window.draw_with("b", "motor");
    window.draw_with("o", "motor");
    for _ in 0..2 {
        window.click_on("contact start", PointerButton::Primary);
        window.key(Key::Space);
    }
    assert_eq!([window.value("start"), window.value("motor")], ["FALSE", "TRUE"]);

    window.key(Key::Escape);
    window.draw_with("n", "stop");
    assert!(window.app().workbench.document().main().text.contains("RUNG <[start] | [motor]> [/stop] (motor);"));
    assert_eq!(window.value("motor"), "TRUE");
    window.shortcut(Key::Z);
    assert!(!window.shows("contact stop"));
}
