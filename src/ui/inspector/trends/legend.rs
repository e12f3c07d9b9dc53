//! The names and values beside a lane, and the menu that sets up its plot.

use eframe::egui::{
    Align, DragValue, Label, Layout, Popup, PopupCloseBehavior, RichText, Sense, TextWrapMode, Ui, vec2,
};

use super::axis::Axis;
use super::lane::{Pen, as_value};
use super::plots::{Lane, Plots};
use crate::simulator::Trend;
use crate::ui::command::Command;
use crate::ui::icons::{self, Icon};
use crate::ui::inspector::value_text;
use crate::ui::theme::Palette;

pub struct Legend<'a> {
    pub lanes: &'a [Lane<'a>],
    pub axis: &'a Axis,
    /// The scan whose values are shown.
    pub cursor: u64,
    pub plots: &'a mut Plots,
    pub commands: &'a mut Vec<Command>,
}

impl Legend<'_> {
    pub fn show(&mut self, ui: &mut Ui, lane: &Lane) {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (vec2(3.0, 0.0), Self::row_height(ui));
        for (position, trend) in lane.trends.iter().enumerate() {
            ui.push_id(trend.text(), |ui| ui.horizontal(|ui| self.row(ui, lane, trend, position)));
        }
    }

    pub fn row_height(ui: &Ui) -> f32 {
        ui.text_style_height(&eframe::egui::TextStyle::Monospace) + 5.0
    }

    fn row(&mut self, ui: &mut Ui, lane: &Lane, trend: &Trend, position: usize) {
        let text = trend.text();
        if icons::button(ui, Icon::Remove, &format!("Stop trending {text}")).clicked() {
            self.plots.separate(text);
            self.commands.push(Command::Untrend(text.to_owned()));
        }
        if lane.trends.len() > 1 {
            let (sample, _) = ui.allocate_exact_size(vec2(21.0, 10.0), Sense::hover());
            Pen::of(lane, position, &Palette::of(ui)).paint_sample(ui.painter(), sample);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if lane.is_analog() {
                let button = icons::button(ui, Icon::Menu, &format!("Plot of {text}"));
                let button = button.on_hover_text("Share a plot, or fix its range");
                Popup::menu(&button)
                    .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
                    .show(|ui| self.menu(ui, lane, text));
            }
            match trend.at(self.cursor) {
                Some(point) if point.is_absent => _ = ui.weak("is not there"),
                Some(point) => _ = ui.label(value_text(ui, &as_value(trend, point.value), point.is_bad)),
                None => {}
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(text).monospace()).truncate())
            });
        });
    }

    fn menu(&mut self, ui: &mut Ui, lane: &Lane, signal: &str) {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        let others = self.lanes.iter().filter(|other| other.is_analog() && !std::ptr::eq(*other, lane));
        for other in others.map(|other| other.trends[0].text()) {
            if ui.button(format!("Plot with {other}")).clicked() {
                self.plots.share(signal, other);
                ui.close();
            }
        }
        if lane.trends.len() > 1 && ui.button("Plot alone").clicked() {
            self.plots.separate(signal);
            ui.close();
        }

        let mut is_fixed = lane.fixed_range.is_some();
        let mut range =
            lane.fixed_range.or_else(|| lane.range(self.axis.scans.clone()).map(rounded)).unwrap_or([0.0, 100.0]);
        let mut has_changed = ui.checkbox(&mut is_fixed, "Fixed range").changed();
        let speed = ((range[1] - range[0]).abs() / 200.0).clamp(1e-3, 1e12);
        ui.horizontal(|ui| {
            for (word, end) in ["From", "to"].into_iter().zip(&mut range) {
                let label = ui.label(word);
                let field = DragValue::new(end).speed(speed).range(-1e30..=1e30).clamp_existing_to_range(false);
                if ui.add(field.update_while_editing(false)).labelled_by(label.id).changed() {
                    (is_fixed, has_changed) = (true, true);
                }
            }
        });
        if has_changed && range.iter().all(|end| end.is_finite()) {
            self.plots.set_range(signal, is_fixed.then_some(range));
        }
    }
}

/// A range with round ends that holds this one, and is not empty.
fn rounded([low, high]: [f64; 2]) -> [f64; 2] {
    let size = if high > low { high - low } else { high.abs().max(1.0) };
    let step = 10_f64.powf(size.log10().floor());
    let bottom = (low / step).floor() * step;
    [bottom, ((high / step).ceil() * step).max(bottom + step)]
}
