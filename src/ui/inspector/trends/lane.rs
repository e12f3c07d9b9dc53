//! Painting the trends of one lane.

use eframe::egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rangef, Rect, pos2, vec2};

use super::axis::Axis;
use super::plots::Lane;
use crate::simulator::Trend;
use crate::ui::theme::Palette;
use crate::value::{Duration, Kind, Scalar, Value};

const LINE_WIDTH: f32 = 2.0;
/// Between the highest or lowest value and the edge of the lane.
const MARGIN: f32 = 3.0;

/// How one trend of a lane is drawn. Pens differ in their dashes as well as in colour, and one shows through another.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Color32,
    /// How many pixels are drawn, and how many are then left out.
    dashes: [usize; 2],
}

impl Pen {
    pub fn of(lane: &Lane, position: usize, palette: &Palette) -> Self {
        let first = if lane.is_digital() { palette.on } else { palette.accent };
        let pens = [(first, [1, 0]), (palette.caution, [8, 5]), (palette.on, [3, 3]), (palette.text, [14, 4])];
        let (colour, dashes) = pens[position % pens.len()];
        Self { colour, dashes }
    }

    fn is_down(self, column: usize) -> bool {
        column % (self.dashes[0] + self.dashes[1]) < self.dashes[0]
    }

    pub fn paint_sample(self, painter: &Painter, rect: Rect) {
        let mut mesh = Mesh::default();
        for column in (0..rect.width() as usize).filter(|column| self.is_down(*column)) {
            let corner = pos2(rect.left() + column as f32, rect.center().y - LINE_WIDTH / 2.0);
            mesh.add_colored_rect(Rect::from_min_size(corner, vec2(1.0, LINE_WIDTH)), self.colour);
        }
        painter.add(mesh);
    }
}

struct Scale {
    rect: Rect,
    range: [f64; 2],
}

impl Scale {
    /// A value outside a fixed range stays at the edge.
    fn y(&self, value: f64) -> f32 {
        let [low, high] = self.range;
        let share = if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) as f32 } else { 0.5 };
        self.rect.bottom() - MARGIN - (self.rect.height() - 2.0 * MARGIN) * share
    }
}

pub fn paint(painter: &Painter, rect: Rect, lane: &Lane, axis: &Axis, font: &FontId, palette: &Palette) {
    painter.rect_filled(rect, 2.0, palette.well);
    let Some(range) = lane.range(axis.scans.clone()) else { return };
    let scale = Scale { rect, range };
    if lane.is_analog() {
        for (value, corner) in [(range[1], Align2::LEFT_TOP), (range[0], Align2::LEFT_BOTTOM)] {
            let at = corner.pos_in_rect(&rect.shrink2(vec2(4.0, MARGIN + 1.0)));
            painter.text(at, corner, scale_label(lane, value), font.clone(), palette.faint_text);
        }
    }
    for (position, trend) in lane.trends.iter().enumerate() {
        painter.add(trace(trend, axis, &scale, Pen::of(lane, position, palette), lane.is_digital(), palette));
    }
    if lane.is_enumeration() {
        name_stretches(painter, lane.trends[0], axis, &scale, font, palette);
    }
}

/// Each column of pixels shows the least and the greatest value in it, so no pulse is lost however far out it is zoomed.
///
/// The columns go into a mesh as they are. Of a shape that narrow egui makes an upright line and rounds its ends to
/// pixels, and at some heights that leaves nothing of a level stretch.
fn trace(trend: &Trend, axis: &Axis, scale: &Scale, pen: Pen, is_filled: bool, palette: &Palette) -> Mesh {
    let (mut mesh, mut before) = (Mesh::default(), None);
    for (column, extent) in trend.columns(axis.scans.clone(), scale.rect.width() as usize).enumerate() {
        let Some(extent) = extent else {
            before = None;
            continue;
        };
        let left = scale.rect.left() + column as f32;
        let mut fill = |width: f32, heights: Rangef, colour| {
            mesh.add_colored_rect(Rect::from_x_y_ranges(left..=left + width, heights), colour);
        };
        if is_filled && extent.max > 0.0 {
            fill(1.0, Rangef::new(scale.y(1.0), scale.y(0.0)), pen.colour.gamma_multiply(0.25));
        }
        // Bad stretches are hatched, so that they show without colour.
        if extent.has_bad && column % 4 == 0 {
            fill(1.0, scale.rect.y_range(), palette.fault.gamma_multiply(0.5));
        }
        let from = before.replace(extent.last).unwrap_or(extent.last);
        let heights = Rangef::new(scale.y(extent.max.max(from)), scale.y(extent.min.min(from)));
        let is_steep = heights.span() > LINE_WIDTH;
        if is_steep || pen.is_down(column) {
            let colour = if extent.has_bad { palette.fault } else { pen.colour };
            fill(if is_steep { LINE_WIDTH } else { 1.0 }, heights.expand(LINE_WIDTH / 2.0), colour);
        }
    }
    mesh
}

/// Writes each value beside its stretch of the line, where there is room.
fn name_stretches(painter: &Painter, trend: &Trend, axis: &Axis, scale: &Scale, font: &FontId, palette: &Palette) {
    let Kind::Enum(enumeration) = trend.ty().kind() else { return };
    let columns = trend.columns(axis.scans.clone(), scale.rect.width() as usize);
    let levels: Vec<_> = columns.map(|extent| extent.filter(|it| it.min == it.max).map(|it| it.last)).collect();
    let mut left = scale.rect.left();
    for stretch in levels.chunk_by(|one, next| one == next) {
        let width = stretch.len() as f32;
        if let Some(value) = stretch[0].filter(|_| width > font.size)
            && let Some(name) = enumeration.variants.get(value as usize)
        {
            let label = painter.layout_no_wrap(name.as_str().to_owned(), font.clone(), palette.text);
            let y = scale.y(value);
            let top = if y > scale.rect.center().y { y - 2.0 - label.size().y } else { y + 2.0 };
            if label.size().x + 6.0 <= width {
                painter.galley(Pos2::new(left + 4.0, top), label, palette.text);
            }
        }
        left += width;
    }
}

/// With about four digits, which is as closely as a plot can be read.
fn scale_label(lane: &Lane, value: f64) -> String {
    if lane.trends.iter().all(|trend| trend.ty().temporal().is_some() && trend.ty() == lane.trends[0].ty()) {
        return as_value(lane.trends[0], value).to_string();
    }
    match value.abs() {
        size if size != 0.0 && !(1e-4..1e12).contains(&size) => format!("{value:.3e}"),
        _ if value.fract() == 0.0 => format!("{value}"),
        size => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
    }
}

/// A plotted number as the value that it stands for.
pub fn as_value(trend: &Trend, number: f64) -> Value {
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

#[cfg(test)]
mod tests {
    use eframe::egui::epaint::Primitive;
    use eframe::egui::{Context, RawInput};

    use super::*;
    use crate::simulator::tests::session;
    use crate::ui::inspector::trends::plots::Plots;

    /// The heights at which the lane has a pixel mostly of the first pen's colour, in one column.
    fn inked_rows(lane: &Lane, rect: Rect, x: f32) -> Vec<f32> {
        let (context, mut ink) = (Context::default(), Color32::BLACK);
        let mut output = context.run_ui(RawInput::default(), |ui| {
            let (axis, palette) = (Axis { scans: 0..100, pixels: rect.x_range() }, Palette::of(ui));
            ink = Pen::of(lane, 0, &palette).colour;
            paint(ui.painter(), rect, lane, &axis, &FontId::default(), &palette);
        });
        output.textures_delta.clear();
        let mut triangles = Vec::new();
        for clipped in context.tessellate(output.shapes, 1.0) {
            if let Primitive::Mesh(mesh) = clipped.primitive {
                triangles.extend(mesh.triangles().map(|corners| corners.map(|at| mesh.vertices[at as usize])));
            }
        }
        let is_inked = |at: Pos2| {
            triangles.iter().any(|corners| {
                let area = |a: Pos2, b: Pos2, c: Pos2| (b - a).x * (c - a).y - (b - a).y * (c - a).x;
                let [a, b, c] = corners.map(|corner| corner.pos);
                let weights = [area(at, b, c), area(a, at, c), area(a, b, at)].map(|part| part / area(a, b, c));
                let inked = weights.iter().zip(corners).filter(|(_, corner)| corner.color == ink);
                weights.iter().all(|weight| *weight >= 0.0) && inked.map(|(weight, _)| weight).sum::<f32>() > 0.5
            })
        };
        (0..100).map(|row| row as f32 + 0.5).filter(|y| is_inked(pos2(x, *y))).collect()
    }

    #[test]
    fn the_last_stretch_of_an_enumeration_is_drawn_at_any_height() {
        let mut session = session("type Phase = enum { A, B, C, D }\ndiagram D { in phase: Phase }");
        session.add_trend("phase").unwrap();
        session.act_in(20, "set phase = D");
        session.act_in(50, "set phase = B");
        session.run_to(99);
        let lanes = Plots::default().lanes(session.trends());
        for step in 0..30 {
            let rect = Rect::from_min_size(pos2(0.0, 10.0), vec2(100.0, 48.0 + 0.1 * step as f32));
            let (rows, wanted) = (inked_rows(&lanes[0], rect, 98.5), Scale { rect, range: [0.0, 3.0] }.y(1.0));
            assert!(!rows.is_empty() && rows.iter().all(|y| (y - wanted).abs() < 1.5), "{rows:?} in {rect:?}");
        }
    }

    #[test]
    fn a_fixed_range_places_the_line_and_holds_it_inside_the_lane() {
        let mut session = session("diagram D { in level: REAL = 25.0\n in setpoint: REAL = 90.0 }");
        ["level", "setpoint"].into_iter().for_each(|signal| session.add_trend(signal).unwrap());
        session.act_in(50, "set level = 500.0");
        session.run_to(99);
        let mut plots = Plots::default();
        plots.share("setpoint", "level");
        assert_eq!(plots.lanes(session.trends())[0].range(0..100), Some([25.0, 500.0]));

        plots.set_range("setpoint", Some([0.0, 100.0]));
        let (lanes, rect) = (plots.lanes(session.trends()), Rect::from_min_size(Pos2::ZERO, vec2(100.0, 86.0)));
        assert_eq!(lanes.len(), 1);
        assert_eq!([40.5, 90.5].map(|x| inked_rows(&lanes[0], rect, x)), [[62.5, 63.5], [2.5, 3.5]]);
    }
}
