//! Timing lanes and analog plots on one time axis.

mod axis;
mod lane;
mod legend;
mod plots;

use eframe::egui::{
    Align2, Rangef, Rect, Role, ScrollArea, Sense, Stroke, TextStyle, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};

use crate::simulator::Session;
use crate::ui::command::Command;
use crate::ui::theme::Palette;
use axis::Axis;
use legend::Legend;
use plots::{Lane, Plots};

/// In multiples of the size of the text.
const LEGEND_WIDTH: f32 = 21.0;
const LANE_GAP: f32 = 2.0;
const TALLEST_PLOT: f32 = 320.0;
const SCANS_IN_VIEW: std::ops::RangeInclusive<f64> = 10.0..=1e9;

pub struct TrendView {
    pub plots: Plots,
    /// How many scans the axis spans.
    span: f64,
    /// The scan at its right end, unless that is the present.
    end: Option<f64>,
}

impl Default for TrendView {
    fn default() -> Self {
        Self::spanning(2000)
    }
}

impl TrendView {
    pub fn spanning(scans: u64) -> Self {
        let span = (scans as f64).clamp(*SCANS_IN_VIEW.start(), *SCANS_IN_VIEW.end());
        Self { plots: Plots::default(), span, end: None }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
        if session.trends().is_empty() {
            super::scrolling().show(ui, |ui| {
                ui.weak("Add a signal to see its whole past. Click to rewind, drag to pan, Ctrl+wheel to zoom.")
            });
            return;
        }
        let (whole, palette, font) =
            (ui.available_rect_before_wrap(), Palette::of(ui), TextStyle::Body.resolve(ui.style()));
        let legend_width = (LEGEND_WIDTH * font.size).min(whole.width() * 0.45).round();
        let plot = whole.with_min_x(whole.left() + legend_width).with_max_x(whole.right() - 12.0);
        let strips = plot.with_max_y(plot.bottom() - Legend::row_height(ui));
        let axis = self.axis(session, plot.x_range());
        let pointer = ui.input(|input| input.pointer.hover_pos()).filter(|_| ui.rect_contains_pointer(plot));
        let cursor = pointer.map_or(session.viewed(), |at| axis.scan(at.x).min(session.present()));

        let lanes = self.plots.lanes(session.trends());
        let heights = heights(&lanes, strips.height(), Legend::row_height(ui));
        let mut legend = Legend { lanes: &lanes, axis: &axis, cursor, plots: &mut self.plots, commands };
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).max_height(strips.height()).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = LANE_GAP;
            for (lane, height) in lanes.iter().zip(heights) {
                let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
                if ui.is_rect_visible(row) {
                    let beside =
                        UiBuilder::new().id_salt(lane.trends[0].text()).max_rect(row.with_max_x(plot.left() - 4.0));
                    legend.show(&mut ui.new_child(beside), lane);
                    let rect = Rect::from_x_y_ranges(axis.pixels, row.y_range());
                    lane::paint(ui.painter(), rect, lane, &axis, &font, &palette);
                }
            }
        });
        ui.allocate_rect(whole.with_min_y(strips.bottom()), Sense::hover());

        let painter = ui.painter_at(plot.expand2(vec2(12.0, 0.0)));
        axis.paint(&painter, strips, session.engine().program().period, &font, &palette);
        painter.vline(axis.x(session.viewed() as f64 + 0.5), strips.y_range(), Stroke::new(1.0, palette.caution));

        let response = ui.interact(plot, ui.scope_id().with("plot"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Trend plot"));
        if let Some(at) = pointer {
            painter.vline(axis.x(cursor as f64 + 0.5), strips.y_range(), Stroke::new(1.0, palette.faint_text));
            let label = painter.layout_no_wrap(format!(" scan {cursor} "), font, palette.well);
            let x = at.x.min(plot.right() - label.size().x / 2.0).max(plot.left() + label.size().x / 2.0);
            let place = Align2::CENTER_TOP.anchor_size(pos2(x, strips.bottom() + 2.0), label.size());
            painter.rect_filled(place, 2.0, palette.faint_text);
            painter.galley(place.min, label, palette.well);
            self.zoom(&axis, at.x, ui.input(|input| input.zoom_delta()));
        }
        if response.dragged() {
            let moved = f64::from(response.drag_delta().x / plot.width()) * self.span;
            self.end = Some(self.end.unwrap_or(axis.scans.end as f64) - moved);
        }
        commands.extend(response.clicked().then_some(Command::Seek(cursor)));
    }

    /// It follows the present, unless the user has panned away or the scan in view would be left out.
    fn axis(&mut self, session: &Session, pixels: Rangef) -> Axis {
        let (present, viewed) = (session.present() as f64 + 1.0, session.viewed() as f64);
        let end = self.end.unwrap_or(present);
        let is_left_out = session.is_rewound() && self.end.is_none() && viewed < end - self.span;
        self.end = self.end.filter(|end| *end < present);
        let end = if is_left_out { viewed + self.span / 2.0 } else { end }.min(present);
        // In whole scans, so that after zooming the axis does not end one short of the present.
        let (end, span) = (end as u64, self.span as u64);
        let start = end.saturating_sub(span).max(session.oldest());
        Axis { scans: start..start + span, pixels }
    }

    fn zoom(&mut self, axis: &Axis, x: f32, factor: f32) {
        if factor != 1.0 {
            let (fixed, before) = (axis.scan(x) as f64, self.span);
            self.span = (before / f64::from(factor)).clamp(*SCANS_IN_VIEW.start(), *SCANS_IN_VIEW.end());
            self.end = Some(fixed + (axis.scans.end as f64 - fixed) * self.span / before);
        }
    }
}

/// Each lane has room for its legend, and the plots share what is left.
fn heights(lanes: &[Lane], room: f32, row: f32) -> Vec<f32> {
    let least = |lane: &Lane| row * if lane.is_digital() { 1 } else { lane.trends.len().max(2) } as f32;
    let spare = room - lanes.iter().map(|lane| least(lane) + LANE_GAP).sum::<f32>();
    let share = spare.max(0.0) / lanes.iter().filter(|lane| !lane.is_digital()).count().max(1) as f32;
    let height =
        |lane: &Lane| if lane.is_digital() { row } else { (least(lane) + share).min(TALLEST_PLOT).max(least(lane)) };
    lanes.iter().map(|lane| height(lane).floor()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulator::tests::session;

    #[test]
    fn at_any_zoom_the_axis_reaches_the_present() {
        let mut session = session("diagram D { in a: BOOL }");
        session.run_to(99);
        for span in [10.0, 10.4, 33.9] {
            let mut view = TrendView { span, ..TrendView::default() };
            assert_eq!(view.axis(&session, Rangef::new(0.0, 100.0)).scans.end, 100, "{span}");
        }
    }
}
