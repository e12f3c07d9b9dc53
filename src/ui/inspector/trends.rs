//! Timing lanes and analog plots on one time axis.

use std::ops::Range;

use eframe::egui::{
    Align2, FontId, Painter, Rangef, Rect, Role, ScrollArea, Sense, Stroke, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};

use super::value_text;
use crate::simulator::{Session, Trend};
use crate::ui::command::Command;
use crate::ui::icons::{self, Icon};
use crate::ui::theme::Palette;
use crate::value::{Duration, Kind, Scalar, Type, Value};

const LEGEND_WIDTH: f32 = 220.0;
const DIGITAL_HEIGHT: f32 = 22.0;
const ANALOG_HEIGHT: Rangef = Rangef { min: 48.0, max: 220.0 };
const AXIS_HEIGHT: f32 = 18.0;
const SCANS_IN_VIEW: std::ops::RangeInclusive<f64> = 10.0..=1e9;

pub struct TrendView {
    /// How many scans the axis spans.
    span: f64,
    /// The scan at its right end, unless that is the present.
    end: Option<f64>,
}

impl Default for TrendView {
    fn default() -> Self {
        Self { span: 2000.0, end: None }
    }
}

struct Axis {
    scans: Range<u64>,
    pixels: Rangef,
}

impl Axis {
    fn x(&self, scan: f64) -> f32 {
        self.pixels.min
            + self.pixels.span()
                * ((scan - self.scans.start as f64) / (self.scans.end - self.scans.start) as f64) as f32
    }

    fn scan(&self, x: f32) -> u64 {
        let share = f64::from((x - self.pixels.min) / self.pixels.span()).clamp(0.0, 1.0);
        (self.scans.start + (share * (self.scans.end - self.scans.start) as f64) as u64).min(self.scans.end - 1)
    }
}

impl TrendView {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
        let (whole, palette, trends) = (ui.available_rect_before_wrap(), Palette::of(ui), session.trends());
        if trends.is_empty() {
            super::scrolling().show(ui, |ui| {
                ui.weak("Add a signal to see its whole past. Click to rewind, drag to pan, Ctrl+wheel to zoom.")
            });
            return;
        }
        let plot =
            whole.with_min_x((whole.left() + LEGEND_WIDTH).min(whole.right() - 40.0)).with_max_x(whole.right() - 10.0);
        let axis = self.axis(session, plot.x_range());
        let pointer = ui.input(|input| input.pointer.hover_pos()).filter(|_| ui.rect_contains_pointer(plot));
        let cursor = pointer.map_or(session.viewed(), |at| axis.scan(at.x).min(session.present()));

        let digital = trends.iter().filter(|trend| is_digital(trend)).count();
        let spare = whole.height() - AXIS_HEIGHT - 8.0 - digital as f32 * (DIGITAL_HEIGHT + 2.0);
        let analog_height = ANALOG_HEIGHT.clamp(spare / (trends.len() - digital).max(1) as f32 - 2.0);
        ScrollArea::vertical().auto_shrink(false).max_height(whole.height() - AXIS_HEIGHT).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for trend in trends {
                let height = if is_digital(trend) { DIGITAL_HEIGHT } else { analog_height };
                let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
                legend(
                    &mut ui.new_child(UiBuilder::new().max_rect(row.with_max_x(plot.left() - 6.0))),
                    trend,
                    cursor,
                    commands,
                );
                lane(ui.painter(), Rect::from_x_y_ranges(axis.pixels, row.y_range()), trend, &axis, &palette);
            }
        });
        ui.allocate_rect(whole, Sense::hover());

        let (painter, lanes) =
            (ui.painter_at(plot.expand2(vec2(10.0, 0.0))), plot.with_max_y(plot.bottom() - AXIS_HEIGHT));
        time_marks(&painter, lanes, &axis, session.engine().program().period, &palette);
        painter.vline(axis.x(session.viewed() as f64 + 0.5), lanes.y_range(), Stroke::new(1.0, palette.caution));
        let response = ui.interact(plot, ui.scope_id().with("plot"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Trend plot"));
        if let Some(at) = pointer {
            painter.vline(axis.x(cursor as f64 + 0.5), lanes.y_range(), Stroke::new(1.0, palette.faint_text));
            let label = painter.layout_no_wrap(format!(" scan {cursor} "), FontId::monospace(11.0), palette.well);
            let place = Align2::CENTER_BOTTOM
                .anchor_size(pos2(plot.shrink(36.0).x_range().clamp(at.x), plot.bottom() - 1.0), label.size());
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
        let start = (end - self.span).max(session.oldest() as f64) as u64;
        Axis { scans: start..start + self.span as u64, pixels }
    }

    fn zoom(&mut self, axis: &Axis, x: f32, factor: f32) {
        if factor != 1.0 {
            let (fixed, before) = (axis.scan(x) as f64, self.span);
            self.span = (before / f64::from(factor)).clamp(*SCANS_IN_VIEW.start(), *SCANS_IN_VIEW.end());
            self.end = Some(fixed + (axis.scans.end as f64 - fixed) * self.span / before);
        }
    }
}

fn is_digital(trend: &Trend) -> bool {
    trend.ty().widens_to(&Type::BOOL)
}

/// A plotted number as the value that it stands for.
fn as_value(trend: &Trend, number: f64) -> Value {
    match trend.ty().kind() {
        Kind::Scalar(Scalar::Time) => {
            Value::scalar(Scalar::Time, Duration::from_micros((number * 1000.0).round() as i64).bits())
        }
        Kind::Scalar(scalar) if scalar.is_real() => Value::scalar(*scalar, scalar.repr().real_bits(number)),
        Kind::Scalar(scalar) => Value::scalar(*scalar, scalar.repr().wrap(number as i128)),
        Kind::Enum(enumeration) if (number as usize) < enumeration.variants.len() => {
            Value { ty: trend.ty().clone(), leaves: vec![number as u64] }
        }
        _ => Value::boolean(number != 0.0),
    }
}

fn legend(ui: &mut Ui, trend: &Trend, cursor: u64, commands: &mut Vec<Command>) {
    use eframe::egui::{Align, Label, Layout, RichText};
    ui.horizontal(|ui| {
        let remove = icons::button(ui, Icon::Remove, &format!("Stop trending {}", trend.text()));
        commands.extend(remove.clicked().then(|| Command::Untrend(trend.text().to_owned())));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(point) = trend.at(cursor).filter(|point| !point.value.is_nan()) {
                ui.label(value_text(ui, &as_value(trend, point.value), point.is_bad));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(trend.text()).monospace()).truncate())
            });
        });
    });
}

/// Each column of pixels shows the least and the greatest value in it, so no pulse is lost however far out it is zoomed.
fn lane(painter: &Painter, rect: Rect, trend: &Trend, axis: &Axis, palette: &Palette) {
    painter.rect_filled(rect, 2.0, palette.well);
    let Some(extent) = trend.extent(axis.scans.clone()) else { return };
    let (low, high) = if is_digital(trend) { (0.0, 1.0) } else { (extent.min, extent.max) };
    let y = |value: f64| {
        rect.bottom()
            - 3.0
            - (rect.height() - 6.0) * if high > low { ((value - low) / (high - low)) as f32 } else { 0.5 }
    };
    let colour = if is_digital(trend) { palette.on } else { palette.accent };

    let mut before = None;
    for (column, extent) in trend.columns(axis.scans.clone(), rect.width() as usize).enumerate() {
        let Some(extent) = extent else {
            before = None;
            continue;
        };
        let across = Rangef::new(rect.left() + column as f32, rect.left() + column as f32 + 1.0);
        let from = before.replace(extent.last).unwrap_or(extent.last);
        if is_digital(trend) && extent.max > 0.0 {
            painter.rect_filled(Rect::from_x_y_ranges(across, y(1.0)..=y(0.0)), 0.0, colour.gamma_multiply(0.2));
        }
        // Bad stretches are hatched, so that they show without colour.
        if extent.has_bad && column % 4 == 0 {
            painter.vline(across.center(), rect.y_range(), Stroke::new(1.0, palette.fault.gamma_multiply(0.5)));
        }
        let trace = Rect::from_x_y_ranges(across, y(extent.max.max(from)) - 0.7..=y(extent.min.min(from)) + 0.7);
        painter.rect_filled(trace, 0.0, if extent.has_bad { palette.fault } else { colour });
    }
    if !is_digital(trend) {
        for (value, corner) in [(high, Align2::LEFT_TOP), (low, Align2::LEFT_BOTTOM)] {
            let text = as_value(trend, value).to_string();
            painter.text(
                corner.pos_in_rect(&rect.shrink2(vec2(4.0, 5.0))),
                corner,
                text,
                FontId::monospace(10.0),
                palette.faint_text,
            );
        }
    }
}

fn time_marks(painter: &Painter, lanes: Rect, axis: &Axis, period: Duration, palette: &Palette) {
    let seconds = |scan: u64| scan as f64 * period.as_seconds();
    let rough = seconds(axis.scans.end - axis.scans.start) * f64::from(70.0 / lanes.width());
    let decade = 10_f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0, 10.0].map(|factor| factor * decade).into_iter().find(|step| *step >= rough).unwrap_or(rough);
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    for mark in (seconds(axis.scans.start) / step).ceil() as u64..=(seconds(axis.scans.end) / step) as u64 {
        let (time, faint) = (mark as f64 * step, palette.faint_text);
        let x = axis.x(time / period.as_seconds());
        painter.vline(x, lanes.y_range(), Stroke::new(1.0, faint.gamma_multiply(0.15)));
        if x < lanes.right() - 12.0 {
            painter.text(
                pos2(x, lanes.bottom() + 3.0),
                Align2::CENTER_TOP,
                format!("{time:.decimals$} s"),
                FontId::proportional(11.0),
                faint,
            );
        }
    }
}
