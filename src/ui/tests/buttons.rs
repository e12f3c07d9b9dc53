//! Push buttons, held by the pointer and by keys.

use eframe::egui::Event;

use super::*;

impl Window {
    fn pointer(&mut self, pos: Pos2, pressed: bool) {
        let event = Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        self.harness.input_mut().events.push(event);
        self.frames(5);
    }

    fn place(&self, button: &str) -> Pos2 {
        self.harness.get_by_role_and_label(Role::Button, button).rect().center()
    }

    fn actions(&self) -> Vec<(u64, String)> {
        self.app().workbench.session().actions().map(|(scan, action)| (scan, action.to_string())).collect()
    }
}

#[test]
fn the_starter_does_not_start_while_its_stop_button_is_held() {
    let mut window = Window::built_in("motor_starter", true);
    window.key(Key::S);
    window.frames(3);
    assert_eq!(window.value("contactor and not start_button"), "TRUE");

    window.pointer(window.place("Stop"), true);
    window.harness.key_down(Key::S);
    window.frames(10);
    assert_eq!(window.value("start_button and not stop_button and not contactor"), "TRUE");

    window.harness.key_up(Key::S);
    window.frames(3);
    // Away from the button, as a finger slips off.
    window.pointer(Pos2::ZERO, false);
    assert_eq!(window.value("stop_button and not contactor"), "TRUE");
}

#[test]
fn a_press_within_one_frame_gets_a_scan_of_its_own() {
    let mut window = Window::built_in("motor_starter", true);
    window.queue_click(window.place("Stop"), PointerButton::Primary);
    window.frames(5);
    let [(pressed, down), (released, up)] = &window.actions()[..] else { panic!("{:?}", window.actions()) };
    assert_eq!([down, up], ["set stop_button = FALSE", "set stop_button = TRUE"]);
    assert!(pressed < released);
}

#[test]
fn a_button_stays_down_until_both_its_key_and_the_pointer_let_go() {
    let mut window = Window::built_in("motor_starter", true);
    window.harness.key_down(Key::X);
    window.pointer(window.place("Stop"), true);
    window.pointer(window.place("Stop"), false);
    assert_eq!(window.value("stop_button"), "FALSE");
    window.harness.key_up(Key::X);
    window.frames(3);
    assert_eq!((window.value("stop_button"), window.actions().len()), ("TRUE".into(), 2));
}

#[test]
fn a_button_is_let_go_when_the_window_loses_the_focus() {
    let mut window = Window::built_in("motor_starter", true);
    window.pointer(window.place("Start"), true);
    assert_eq!(window.value("start_button"), "TRUE");
    window.harness.input_mut().events.push(Event::WindowFocused(false));
    window.frames(3);
    assert_eq!(window.value("start_button"), "FALSE");
}

#[test]
fn a_right_click_makes_a_switch_a_push_button_for_good() {
    let mut window = Window::of("diagram D { in halt: BOOL\n out q = NOT(halt) }");
    window.harness.get_by_role_and_label(Role::Switch, "halt").click_secondary();
    window.frames(3);
    window.click("Push button, normally closed");
    assert_eq!(window.value("halt"), "TRUE");
    window.pointer(window.place("halt"), true);
    assert_eq!(window.value("halt"), "FALSE");

    let mut window = Window::open(&window.path("main.fbd"), window.folder, false);
    assert_eq!(window.value("halt"), "TRUE");
    window.pointer(window.place("halt"), true);
    assert_eq!(window.value("halt"), "FALSE");
}
