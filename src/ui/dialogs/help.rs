//! What the mouse and the keys do.

use eframe::egui::{Align, Grid, Layout, Ui};

use crate::ui::command::ENTRIES;

const GESTURES: [(&str, &str); 24] = [
    ("A long press", "On a touch screen, the right button"),
    ("Ctrl+click a widget", "See the logic behind it"),
    ("Double-click a box", "Go into that macro"),
    ("Right-click a wire or a pin", "Watch, trend, force, break, why, uses"),
    ("Rest on a box or a pin", "Its help and its value"),
    ("Drag, wheel", "Pan and zoom the diagram"),
    ("Drag the timeline", "Rewind"),
    ("Click a trend", "Rewind to that scan"),
    ("Drag, Ctrl+wheel on a trend", "Pan and zoom its time axis"),
    ("", ""),
    ("While editing:", ""),
    ("Point at the sheet and type", "Add a block"),
    ("Drag from pin to pin", "Wire them"),
    ("Double-click an input pin", "Type a constant"),
    ("Right-click a pin or a box", "Invert, add an input, rename"),
    ("Drag on empty paper, Shift+click", "Select several"),
    ("Ctrl+drag, right drag, two fingers", "Pan"),
    ("Drag a box onto the panel", "Give it a widget"),
    ("Arrange: right-click the panel", "Add any widget, or a picture"),
    ("Arrange: double-click a symbol", "Open it"),
    ("F2, Delete", "Rename, delete"),
    ("Ctrl+C, Ctrl+X, Ctrl+V", "Copy, cut, paste"),
    ("Ctrl+A", "Select all"),
    ("Arrow keys", "Move"),
];

/// The width that the two tables need.
const SIDE_BY_SIDE: f32 = 730.0;

pub fn show(ui: &mut Ui) {
    ui.heading(concat!("fbdsim ", env!("CARGO_PKG_VERSION")));
    let keys: Vec<_> = ENTRIES
        .iter()
        .map(|entry| (ui.ctx().format_shortcut(&entry.shortcut), entry.label.trim_end_matches('.')))
        .collect();
    let is_narrow = ui.ctx().content_rect().width() < SIDE_BY_SIDE;
    let layout = if is_narrow { Layout::top_down(Align::Min) } else { Layout::left_to_right(Align::Min) };
    ui.with_layout(layout, |ui| {
        table(ui, "keys", keys.iter().map(|(keys, effect)| (keys.as_str(), *effect)));
        ui.add_space(24.0);
        table(ui, "mouse", GESTURES.into_iter());
    });
}

fn table<'a>(ui: &mut Ui, name: &str, rows: impl Iterator<Item = (&'a str, &'a str)>) {
    Grid::new(name).spacing([14.0, 2.0]).show(ui, |ui| {
        for (gesture, effect) in rows {
            ui.weak(gesture);
            ui.label(effect);
            ui.end_row();
        }
    });
}
