//! Drawing in a sheet's own units.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind};

use super::camera::Lens;
use super::palette::Palette;
use crate::drawing::marks::{Anchor, Mark, Spot};
use crate::drawing::{Area, Part, PinId, Point, TextSize, Wire};

/// In points to a grid unit. Below it text is a blur, so only frames, wires and names are drawn.
const DETAILED: f32 = 9.0;

pub struct Pen {
    pub painter: Painter,
    pub lens: Lens,
    pub palette: &'static Palette,
    /// Pixels to a point.
    density: f32,
    in_sight: Area,
}

impl Pen {
    pub fn new(painter: Painter, lens: Lens, palette: &'static Palette) -> Self {
        let [min, max] = [painter.clip_rect().min, painter.clip_rect().max].map(|pos| {
            let [x, y] = lens.spot(pos).map(|length| length.clamp(-1e9, 1e9) as i32);
            Point { x, y }
        });
        Self { density: painter.pixels_per_point(), painter, lens, palette, in_sight: Area { min, max }.grown(2, 2) }
    }

    pub fn is_detailed(&self) -> bool {
        self.lens.scale >= DETAILED
    }

    /// The parts that are in sight, with their positions.
    pub fn parts<'a>(&self, parts: &'a [Part]) -> impl Iterator<Item = (usize, &'a Part)> {
        /// The farthest that a label reaches from its part.
        const REACH: i32 = 24;
        parts.iter().enumerate().filter(|(_, part)| part.body().grown(REACH, 0).overlaps(self.in_sight))
    }

    /// The pins in sight that have a connector.
    pub fn connectors(&self, parts: &[Part]) -> impl Iterator<Item = PinId> {
        self.parts(parts).flat_map(|(part, each)| {
            let pins = each.inputs.iter().enumerate().filter(|(_, it)| it.link().is_some_and(|link| link.is_connector));
            pins.map(move |(pin, _)| PinId { part, pin })
        })
    }

    pub fn sees(&self, wire: &Wire) -> bool {
        wire.points.array_windows().any(|[a, b]| Area::at(*a).union(Area::at(*b)).overlaps(self.in_sight))
    }

    /// A line's width: so many grid units, in whole pixels.
    pub fn width(&self, units: f32) -> f32 {
        (units * self.lens.scale * self.density).round().max(1.0) / self.density
    }

    /// In the middle of a pixel, so that thin lines are sharp.
    pub fn pos(&self, spot: Spot) -> Pos2 {
        self.lens.pos(spot).round_to_pixel_center(self.density)
    }

    /// A line along the grid. With `stripes` of some length, only every other one is drawn.
    pub fn line(&self, points: &[Point], stroke: Stroke, stripes: Option<f32>) {
        for ends in points.array_windows::<2>() {
            let [from, to] = ends.map(|point| self.pos(point.spot(0.0, 0.0)));
            let whole = Rect::from_two_pos(from, to).expand(stroke.width / 2.0);
            let seen = whole.intersect(self.painter.clip_rect());
            let Some(length) = stripes.map(|units| (units * self.lens.scale).max(3.0)) else {
                self.block(seen, stroke.color);
                continue;
            };
            let along = usize::from(from.x == to.x);
            let first = ((seen.min[along] - whole.min[along]) / (2.0 * length)).floor();
            let starts = (0..).map(|stripe| whole.min[along] + (2.0 * (first + stripe as f32) + 1.0) * length);
            for start in starts.take_while(|start| seen.is_positive() && *start < seen.max[along]) {
                let mut stripe = seen;
                (stripe.min[along], stripe.max[along]) = (start, (start + length).min(seen.max[along]));
                self.block(stripe, stroke.color);
            }
        }
    }

    pub fn polyline(&self, points: &[Spot], stroke: Stroke) {
        if points.array_windows().all(|[from, to]| from[0] == to[0] || from[1] == to[1]) {
            for ends in points.array_windows::<2>() {
                let [from, to] = ends.map(|spot| self.pos(spot));
                self.block(Rect::from_two_pos(from, to).expand(stroke.width / 2.0), stroke.color);
            }
        } else {
            self.painter.line(points.iter().map(|spot| self.lens.pos(*spot)).collect(), stroke);
        }
    }

    /// Two triangles on whole pixels, which is both sharper and cheaper than a stroke.
    pub fn block(&self, rect: Rect, colour: Color32) {
        if rect.is_positive() {
            let mut mesh = eframe::egui::Mesh::default();
            let size = rect.size().round_to_pixels(self.density).max([self.density.recip(); 2].into());
            mesh.add_colored_rect(Rect::from_min_size(rect.min.round_to_pixels(self.density), size), colour);
            self.painter.add(mesh);
        }
    }

    pub fn text(&self, at: Spot, text: String, size: TextSize, anchor: Anchor, colour: Color32) {
        if !(self.in_sight.min.y as f32..=self.in_sight.max.y as f32).contains(&at[1]) {
            return;
        }
        let align = match anchor {
            Anchor::Start => Align2::LEFT_CENTER,
            Anchor::Middle => Align2::CENTER_CENTER,
            Anchor::End => Align2::RIGHT_CENTER,
        };
        // Few sizes keep the font atlas small while zooming.
        let exact = size.height() * self.lens.scale;
        let step = if exact < 12.0 { 0.5 } else { 1.0 };
        self.painter.text(self.lens.pos(at), align, text, FontId::monospace((exact / step).floor() * step), colour);
    }

    /// `tint` replaces the fill of a frame or a tag.
    pub fn mark(&self, mark: Mark, tint: Option<Color32>) {
        let outline = Stroke::new(self.width(0.05), self.palette.outline);
        let colour = |fill| tint.unwrap_or_else(|| self.palette.fill(fill));
        match mark {
            Mark::Frame { min, max, fill } => {
                let rect = Rect::from_min_max(self.pos(min), self.pos(max));
                self.painter.rect(rect, 0, colour(fill), outline, StrokeKind::Middle);
            }
            Mark::Tag { corners, fill } => {
                let corners = corners.into_iter().map(|spot| self.pos(spot)).collect();
                self.painter.add(Shape::convex_polygon(corners, colour(fill), outline));
            }
            Mark::Line(ends) => _ = self.painter.line_segment(ends.map(|spot| self.pos(spot)), outline),
            Mark::Stroke(ends) => self.polyline(&ends, Stroke::new(self.width(0.13), self.palette.text)),
            Mark::Gap(corners) => self.block(self.lens.rect(corners), self.palette.paper),
            Mark::Divider(ends) => {
                self.painter.line_segment(ends.map(|spot| self.pos(spot)), Stroke::new(1.0, self.palette.margin));
            }
            Mark::Ring { centre, radius } => {
                let stroke = Stroke { color: self.palette.text, ..outline };
                self.painter.circle(self.pos(centre), radius * self.lens.scale, self.palette.paper, stroke);
            }
            Mark::Text { at, text, size, anchor, ink } => self.text(at, text, size, anchor, self.palette.ink(ink)),
        }
    }
}
