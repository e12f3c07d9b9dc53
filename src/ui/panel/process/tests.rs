//! Operating the built-in plants through their panels.

use std::path::Path;
use std::sync::Arc;

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::compile::Options;
use crate::formats::open;
use crate::simulator::{Retained, Session};
use crate::ui::panel::{OperatorPanel, PanelEvent, PanelView};

struct Desk(Harness<'static, (OperatorPanel, Session)>);

impl Desk {
    fn of(plant: &str) -> Self {
        let program = Arc::new(open::program(&crate::host::Desktop, Path::new(plant), &Options::default()).unwrap());
        let state = (OperatorPanel::default(), Session::new(program, 0, Retained::default()));
        let show = |ui: &mut eframe::egui::Ui, (panel, session): &mut (OperatorPanel, Session)| {
            let view = PanelView {
                symbol: None,
                engine: session.engine(),
                session,
                waiting: &[],
                contacts: &Default::default(),
                marked: None,
                is_picking: false,
                takes_clicks: true,
                takes_keys: true,
            };
            for event in panel.show(ui, &view) {
                if let PanelEvent::Act(action) = event {
                    session.push(action);
                }
            }
        };
        Self(Harness::builder().with_size([1200.0, 700.0]).build_ui_state(show, state))
    }

    fn click(&mut self, labels: &[&str]) {
        for label in labels {
            self.0.get_by_label(label).click();
            self.0.run_steps(2);
            (0..4).for_each(|_| self.0.state_mut().1.scan());
            self.0.run_steps(2);
        }
    }

    fn actions(&self) -> Vec<String> {
        self.0.state().1.actions().map(|(_, action)| action.to_string()).collect()
    }
}

#[test]
fn a_faceplate_operates_its_own_instance_or_the_command_that_is_wired_to_it() {
    let mut desk = Desk::of("tank");
    desk.click(&["Open P-101B", "Mode: Manual", "Start", "Open P-102", "Start"]);
    assert_eq!(desk.actions(), ["set feed[1].mode = Mode#Manual", "send feed[1].start", "send start_transfer"]);
}

#[test]
fn a_trip_by_hand_needs_its_confirmation_and_is_then_acknowledged_and_shelved() {
    let mut desk = Desk::of("boiler");
    desk.click(&["Trip the boiler", "Cancel", "Trip the boiler"]);
    assert!(desk.actions().is_empty());
    desk.click(&[
        "Confirm: Trip the boiler",
        "Acknowledge tripped.cause[4]",
        "Page 2: Alarms",
        "Shelve 10m tripped.cause[4]",
    ]);
    assert_eq!(
        desk.actions(),
        ["send tripped.trip_by_hand", "send tripped.cause[4].acknowledge", "send tripped.cause[4].shelve = T#10m"]
    );
    assert_eq!(
        desk.0.query_all_by_label("B-201 Trip: by the operator: Shelved").count(),
        2,
        "the list and the history"
    );
}

#[test]
fn a_trend_goes_on_while_another_page_is_shown() {
    let mut desk = Desk::of("tank");
    desk.click(&["Page 3: Instructor", "LT-101: Broken", "LT-101: Healthy"]);
    let level = desk.0.state().1.pen(&desk.0.state().1.engine().program().target("level").unwrap().path).unwrap();
    assert_eq!([4, 5, 8, 9].map(|scan| level.at(scan).unwrap().is_bad), [false, true, true, false]);
}
