//! A text body with its live values.

use eframe::egui::{Color32, Role, Shape};

use super::*;

const SUM: &str =
    "FUNCTION_BLOCK Sum VAR_INPUT step : INT; END_VAR VAR_OUTPUT total : INT; END_VAR VAR i : INT; END_VAR
total := 0;
FOR i := 1 TO 3 DO
    total := total + step * i;
END_FOR;
END_FUNCTION_BLOCK
PROGRAM Main VAR go : BOOL; adder : Sum; result : INT; END_VAR
IF go THEN
    adder(step := 100, total => result);
END_IF;
END_PROGRAM";

impl Window {
    fn on_text() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("sum.st");
        std::fs::write(&file, SUM).unwrap();
        Self::open(&file, folder, false)
    }

    fn switch_on(&mut self) {
        self.harness.get_by_role(Role::Switch).click();
        self.frames(3);
    }

    fn colour_of(&self, piece: &str) -> Color32 {
        let colour = |shape: &Shape| match shape {
            Shape::Text(it) if it.galley.text() == piece => Some(it.galley.job.sections[0].format.color),
            _ => None,
        };
        self.shapes().find_map(colour).unwrap()
    }
}

#[test]
fn a_statement_that_did_not_run_is_dimmed_and_has_no_values() {
    let mut window = Window::on_text();
    assert!(!window.colour_of("100").is_opaque() && window.shows(" FALSE ") && !window.shows(" 600 "));
    window.switch_on();
    assert!(window.colour_of("100").is_opaque() && window.shows(" TRUE ") && window.shows(" 600 "));
    window.click("Boxes");
    assert!(window.shows("box adder") && !window.shows(" 600 "));
}

#[test]
fn a_double_click_enters_a_call_where_a_loop_shows_its_last_pass() {
    let mut window = Window::on_text();
    window.switch_on();
    let call = window.harness.get_by_label("adder").rect().center();
    window.point_at(call);
    window.frames(30);
    window.queue_click(call, PointerButton::Primary);
    window.press(call, PointerButton::Primary);
    assert_eq!(window.instance(), "adder");
    assert!(window.shows(" 300 ") && window.shows(" 600 "));

    window.press(window.harness.get_by_label(" 300 ").rect().center(), PointerButton::Secondary);
    window.harness.get_all_by_label("Why?").last().unwrap().click();
    window.frames(4);
    assert!(window.shows("adder.total_2") && window.shows("in pass 3 of scan"));
}
