//! The time axis that all lanes share.

use std::ops::Range;

use eframe::egui::{Align2, FontId, Painter, Rangef, Rect, Stroke, pos2};

use crate::ui::theme::Palette;
use crate::value::Duration;

pub struct Axis {
    pub scans: Range<u64>,
    pub pixels: Rangef,
}

impl Axis {
    pub fn x(&self, scan: f64) -> f32 {
        let share = (scan - self.scans.start as f64) / (self.scans.end - self.scans.start) as f64;
        self.pixels.min + self.pixels.span() * share as f32
    }

    pub fn scan(&self, x: f32) -> u64 {
        let share = f64::from((x - self.pixels.min) / self.pixels.span()).clamp(0.0, 1.0);
        (self.scans.start + (share * (self.scans.end - self.scans.start) as f64) as u64).min(self.scans.end - 1)
    }

    /// Lines across the lanes at round times, and those times below them.
    pub fn paint(&self, painter: &Painter, lanes: Rect, period: Duration, font: &FontId, palette: &Palette) {
        let seconds = |scan: u64| scan as f64 * period.as_seconds();
        let rough = seconds(self.scans.end - self.scans.start) * f64::from(5.5 * font.size / lanes.width());
        let decade = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0].map(|it| it * decade).into_iter().find(|step| *step >= rough).unwrap_or(rough);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        for mark in (seconds(self.scans.start) / step).ceil() as u64..=(seconds(self.scans.end) / step) as u64 {
            let (time, faint) = (mark as f64 * step, palette.faint_text);
            let x = self.x(time / period.as_seconds());
            painter.vline(x, lanes.y_range(), Stroke::new(1.0, faint.gamma_multiply(0.15)));
            let label = painter.layout_no_wrap(format!("{time:.decimals$} s"), font.clone(), faint);
            let place = Align2::CENTER_TOP.anchor_size(pos2(x, lanes.bottom() + 2.0), label.size());
            if painter.clip_rect().x_range().contains(place.left()) && place.right() <= painter.clip_rect().right() {
                painter.galley(place.min, label, faint);
            }
        }
    }
}
