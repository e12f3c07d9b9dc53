//! Pipes, bars and dials.

use std::f32::consts::PI;

use eframe::egui::{Align2, Color32, Pos2, Rect, Stroke, Vec2, pos2, vec2};

use super::{ROW_TEXT, Scale, figure, small, value_colour};
use crate::model::panel::Property;
use crate::ui::panel::Drawn;
use crate::ui::panel::brush::Lettering;
use crate::ui::panel::props::Props;
use crate::ui::theme::Palette;

/// What a bar or a dial shows, as shares of its scale.
struct Gauge {
    scale: Scale,
    /// None if it cannot be trusted.
    value: Option<f32>,
    setpoint: Option<f32>,
    limits: [Option<f32>; 2],
    text: String,
    colour: Color32,
}

impl Gauge {
    fn of(props: Props, palette: &Palette) -> Self {
        let scale = Scale::of(props);
        let good = props.reading(Property::Value).filter(|reading| !reading.is_bad);
        let number = good.and_then(|reading| reading.value.as_f64()).filter(|number| number.is_finite());
        let [low, high, setpoint] = [Property::Low, Property::High, Property::Setpoint].map(|each| props.exact(each));
        let (text, colour) = match number {
            None => ("BAD".to_owned(), palette.fault),
            Some(number) if low.is_some_and(|low| number < low) => {
                (format!("LO {}", figure(props, number)), palette.caution)
            }
            Some(number) if high.is_some_and(|high| number > high) => {
                (format!("HI {}", figure(props, number)), palette.caution)
            }
            Some(number) => (figure(props, number), value_colour(palette)),
        };
        let share = |number: Option<f64>| number.map(|number| scale.share(number as f32));
        Self { scale, value: share(number), setpoint: share(setpoint), limits: [low, high].map(share), text, colour }
    }

    /// The stretch between its limits, if it has any.
    fn normal(&self) -> Option<[f32; 2]> {
        let [low, high] = self.limits;
        low.or(high).map(|_| [low.unwrap_or(0.0), high.unwrap_or(1.0)])
    }

    fn caption(&self, drawn: &Drawn, palette: &Palette) {
        let bold = |size, colour| Lettering { size, colour, is_bold: true };
        drawn.brush.text(
            drawn.rect().center_top(),
            Align2::CENTER_TOP,
            &drawn.props.label(),
            bold(ROW_TEXT, palette.text),
        );
        drawn.brush.text(drawn.rect().center_bottom(), Align2::CENTER_BOTTOM, &self.text, bold(16.0, self.colour));
    }
}

fn normal_colour(palette: &Palette) -> Color32 {
    palette.well.lerp_to_gamma(palette.accent, 0.2).lerp_to_gamma(palette.outline, 0.3)
}

/// Solid while something flows, and hollow while nothing does.
pub fn pipe(drawn: &Drawn, palette: &Palette) {
    let points = drawn.props.points();
    drawn.brush.line(&points, Stroke::new(6.0, value_colour(palette)));
    if drawn.props.flag(Property::Flowing) == Some(false) {
        drawn.brush.line(&points, Stroke::new(4.0, palette.well));
    }
}

pub fn bar(drawn: &Drawn, palette: &Palette) {
    let (gauge, brush, middle) = (Gauge::of(drawn.props, palette), drawn.brush, drawn.size.x / 2.0);
    let track = Rect::from_min_max(pos2(middle - 9.0, 26.0), pos2(middle + 13.0, (drawn.size.y - 30.0).max(26.0)));
    let level = |share: f32| track.bottom() - share * track.height();
    let between = |from, to| track.with_min_y(level(to)).with_max_y(level(from));
    brush.rect(track, 0.0, palette.well, Stroke::NONE);
    if let Some([low, high]) = gauge.normal() {
        brush.rect(between(low, high), 0.0, normal_colour(palette), Stroke::NONE);
    }
    if let Some(share) = gauge.value {
        brush.rect(between(0.0, share).shrink2(vec2(5.0, 0.0)), 0.0, gauge.colour, Stroke::NONE);
    }
    brush.rect(track, 0.0, Color32::TRANSPARENT, Stroke::new(1.0, palette.faint_text));
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let tick = pos2(track.left() - 4.0, level(share));
        brush.line(&[tick, tick + vec2(4.0, 0.0)], Stroke::new(1.0, palette.faint_text));
        small(drawn, tick - vec2(2.0, 0.0), Align2::RIGHT_CENTER, &gauge.scale.text_at(share), palette.faint_text);
    }
    for y in gauge.limits.into_iter().flatten().map(level) {
        brush.line(&[pos2(track.left(), y), pos2(track.right() + 4.0, y)], Stroke::new(1.5, palette.text));
    }
    if let Some(share) = gauge.setpoint {
        pointer(drawn, pos2(track.right() + 1.0, level(share)), Vec2::X, palette.text);
    }
    gauge.caption(drawn, palette);
}

pub fn dial(drawn: &Drawn, palette: &Palette) {
    let (gauge, brush) = (Gauge::of(drawn.props, palette), drawn.brush);
    let radius = (drawn.size.x / 2.0 - 14.0).min((drawn.size.y - 68.0) / 1.5).max(1.0);
    let centre = pos2(drawn.size.x / 2.0, 30.0 + radius);
    let direction = |share: f32| Vec2::angled(PI * (5.0 + 8.0 * share) / 6.0);
    let arc = |[from, to]: [f32; 2], radius: f32, stroke: Stroke| {
        let points: Vec<_> =
            (0..=48).map(|step| centre + radius * direction(from + (to - from) * step as f32 / 48.0)).collect();
        brush.line(&points, stroke);
    };
    let ray = |share: f32, [from, to]: [f32; 2], stroke| {
        brush.line(&[from, to].map(|at| centre + at * direction(share)), stroke)
    };
    if let Some(normal) = gauge.normal() {
        // Not quite opaque, which gives it square ends.
        arc(normal, radius - 5.0, Stroke::new(10.0, normal_colour(palette).gamma_multiply(0.99)));
    }
    arc([0.0, 1.0], radius, Stroke::new(1.2, palette.faint_text));
    (0..=8).for_each(|tick| ray(tick as f32 / 8.0, [radius - 5.0, radius], Stroke::new(1.0, palette.faint_text)));
    gauge
        .limits
        .into_iter()
        .flatten()
        .for_each(|limit| ray(limit, [radius - 11.0, radius + 4.0], Stroke::new(1.8, palette.text)));
    for share in [0.0, 1.0] {
        let at = centre + radius * direction(share) + vec2(0.0, 3.0);
        small(drawn, at, Align2::CENTER_TOP, &gauge.scale.text_at(share), palette.faint_text);
    }
    if let Some(share) = gauge.setpoint {
        pointer(drawn, centre + (radius + 1.0) * direction(share), direction(share), palette.text);
    }
    if let Some(share) = gauge.value {
        ray(share, [-6.0, radius - 7.0], Stroke::new(2.5, gauge.colour));
    }
    brush.circle(centre, 4.0, gauge.colour, Stroke::NONE);
    gauge.caption(drawn, palette);
}

/// The mark of a setpoint.
fn pointer(drawn: &Drawn, tip: Pos2, outwards: Vec2, colour: Color32) {
    let (base, across) = (tip + 9.0 * outwards, 5.0 * outwards.rot90());
    drawn.brush.polygon(&[tip, base + across, base - across], colour, Stroke::NONE);
}
