//! The entries of an input pin's menu that depend on what the pin takes and reads.

use eframe::egui::Ui;

use crate::editing::{Edge, Edit, EditedBlock, Pin};

const EDGES: [(Edge, &str); 3] = [(Edge::Off, "FALSE or 0"), (Edge::On, "TRUE"), (Edge::Wrap, "Wrap round")];

pub fn show(ui: &mut Ui, edited: EditedBlock, pin: &Pin) -> Option<Edit> {
    let mut chosen = None;
    if let Some(mut is_feedback) = edited.is_feedback(pin) {
        let choice = ui.checkbox(&mut is_feedback, "Feedback").on_hover_text("Carry the value of the scan before");
        chosen = choice.clicked().then(|| Edit::ToggleFeedback(pin.clone()));
    }
    if let Some(reach) = edited.reach(pin) {
        ui.menu_button("Neighbour", |ui| {
            for &(label, offset) in reach.neighbours() {
                if ui.radio(reach.offset == Some(offset), label).clicked() {
                    chosen = Some(Edit::Neighbour { to: pin.clone(), offset, edge: reach.edge });
                }
            }
        });
        if let Some(offset) = reach.offset.filter(|offset| *offset != [0, 0]) {
            ui.menu_button("At the edge", |ui| {
                for (edge, label) in EDGES {
                    if ui.radio(reach.edge == edge, label).clicked() {
                        chosen = Some(Edit::Neighbour { to: pin.clone(), offset, edge });
                    }
                }
            });
        }
    }
    let values = edited.enumeration_values(pin);
    if !values.is_empty() {
        ui.menu_button("Constant", |ui| {
            for (name, text) in values {
                if ui.button(name).clicked() {
                    chosen = Some(Edit::Feed { to: pin.clone(), text });
                }
            }
        });
    }
    chosen
}
