//! Tests, uses, search, shared plots, the timeline's marks, and the lists that are remembered.

use std::collections::HashMap;

use eframe::{App as _, Storage};

use super::*;
use crate::ui::settings::Tab;
use crate::workbench::FileCommand;

const OVEN: &str = r#"
diagram Oven {
    command start
    in  setpoint: REAL = 50.0
    in  measured: REAL = 20.0
    out heating = RS(S: start, R1: measured > 90.0)
    out power = PID(SP: setpoint, PV: measured)

    energy = INTEGRATOR(power)

    panel {
        button("Start", start)
        entry("Measured", measured)
        pages {
            page("Plain") { text("Nothing here") }
            page("Lamps") { lamp("Heater", heating) }
        }
    }

    test "starts" { send start  expect heating }
    test "stops by itself" { send start  wait 20 scans  expect not heating }
    test "only presses" { send start }
}
"#;

fn trended(window: &Window) -> Vec<&str> {
    window.app().workbench.session().trends().iter().map(|trend| trend.text()).collect()
}

#[test]
fn the_tests_are_run_and_a_click_replays_a_failure() {
    let mut window = Window::of(OVEN);
    window.click("Tests");
    assert!(window.shows("starts: not run"));
    window.click("Run the tests");
    window.until(|window| window.shows("1 failed, 1 expects nothing, 1 passed"));
    assert!(window.shows("starts: passed") && window.shows("only presses: expects nothing"));

    window.click("stops by itself: failed");
    window.until(|window| window.shows("line 21: expect not heating"));
    assert_eq!((window.app().settings.tab, trended(&window)), (Tab::Trends, vec!["heating", "start"]));
    assert_eq!(window.value("heating"), "TRUE");

    window.click("Back to my run");
    assert_eq!((window.value("heating").as_str(), trended(&window)), ("FALSE", vec![]));
}

#[test]
fn the_uses_of_a_signal_lead_to_its_widget_and_its_test() {
    let mut window = Window::of(OVEN);
    window.click("Uses heating");
    window.until(|window| window.shows("is written in 1 place and read in 3 places"));
    assert!(!window.shows("Heater: off"));
    window.click("lamp \"Heater\"");
    assert!(window.shows("Heater: off"), "the panel turns to the lamp's page");
    window.click("test \"starts\"");
    assert!(window.shows("Run the tests"));
}

#[test]
fn search_finds_a_box_by_its_type() {
    let mut window = Window::of(OVEN);
    window.harness.get_by_role_and_label(Role::TextInput, "Search").focus();
    window.frames(1);
    window.harness.get_by_role_and_label(Role::TextInput, "Search").type_text("integrator");
    window.frames(3);
    window.click("energy INTEGRATOR");
    assert!(window.app().views.navigator.instance().is_top(), "a library box is shown where it is placed");
}

#[test]
fn why_opens_a_library_box_and_closes_it_again() {
    let mut window = Window::of(OVEN);
    window.enter("Measured", "30");
    window.click("Why? power");
    window.until(|window| window.shows("because"));
    assert!(!window.shows("power.proportional"));
    window.click("Show the steps inside power");
    window.until(|window| window.shows("power.proportional"));
    window.click("Show power as one step");
    window.until(|window| !window.shows("power.proportional"));
}

#[test]
fn a_click_on_a_mark_of_the_timeline_goes_to_its_very_scan() {
    let mut window = Window::of(OVEN);
    window.click("Start");
    window.click("Pause");
    let (pressed_in, _) = window.app().workbench.session().actions().next().unwrap();
    window.harness.state_mut().workbench.runner.session.run_to(5000);
    window.frames(2);
    let timeline = window.harness.get_by_role_and_label(Role::Slider, "Timeline").rect();
    let beside_the_mark = timeline.left_center() + eframe::egui::vec2(timeline.height() / 2.5 + 2.0, 0.0);
    window.harness.drag_at(beside_the_mark);
    window.harness.drop_at(beside_the_mark);
    window.frames(3);
    assert_eq!(window.scan(), pressed_in);
}

#[derive(Default)]
struct Stored(HashMap<String, String>);

impl Storage for Stored {
    fn get_string(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }

    fn set_string(&mut self, key: &str, value: String) {
        self.0.insert(key.to_owned(), value);
    }

    fn remove_string(&mut self, key: &str) {
        self.0.remove(key);
    }

    fn flush(&mut self) {}
}

#[test]
fn each_file_gets_its_own_watches_plots_and_breakpoints_back() {
    let mut window = Window::of(OVEN);
    window.enter("Signal", "energy.OUT");
    window.click("Breakpoints");
    window.enter("Signal", "measured > 80.0");
    window.click("Trends");
    window.enter("Signal", "measured");
    window.enter("Signal", "setpoint");
    window.click("Plot of setpoint");
    window.click("Plot with measured");
    window.click("Plot of setpoint");
    window.click("Fixed range");
    let mut stored = Stored::default();
    window.harness.state_mut().save(&mut stored);

    let (file, other) = (window.path("main.fbd"), window.path("other.fbd"));
    std::fs::write(&other, OVEN).unwrap();
    let setup = Setup { host: &Desktop, data_folder: None, seed: Some(1) };
    let workbench = Workbench::open(setup, &other, Options::default()).unwrap();
    let context = eframe::egui::Context::default();
    let mut app = App::new(&context, Some(&stored), Launch { workbench, inputs: None, is_panel_only: false });
    let watched = |app: &App| app.views.inspector.watched(app.workbench.session()).unwrap();
    assert!(!watched(&app).contains("energy") && app.workbench.runner.breakpoints().is_empty());

    app.apply(&context, crate::ui::command::Command::File(FileCommand::Open(file)));
    app.follow_workbench(&context);
    assert!(["energy", "measured", "setpoint"].iter().all(|signal| watched(&app).contains(signal)));
    assert_eq!(app.workbench.runner.breakpoints()[0].text(), "measured > 80.0");
    let plot = &app.views.inspector.trends.plots.0[0];
    assert_eq!((plot.signals.join(" ").as_str(), plot.range), ("measured setpoint", Some([20.0, 50.0])));
}
