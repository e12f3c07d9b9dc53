//! Painting in panel units. Geometry is transformed before it is rasterised, so every scale is sharp.

use std::f32::consts::TAU;
use std::sync::Arc;

use eframe::egui::emath::Rot2;
use eframe::egui::epaint::RectShape;
use eframe::egui::{
    Align2, Color32, FontId, Galley, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, TextureId, Vec2, vec2,
};

/// Letters smaller than this many points cannot be read, and larger ones would flood the glyph atlas.
const FONT_POINTS: std::ops::RangeInclusive<f32> = 2.0..=300.0;

const SMALLEST_SPREAD: f32 = 12.5;

#[derive(Clone)]
pub struct Brush {
    painter: Painter,
    /// Where (0, 0) lies on the screen, and where a step along each axis leads.
    origin: Pos2,
    axes: [Vec2; 2],
}

#[derive(Clone, Copy)]
pub struct Lettering {
    pub size: f32,
    pub colour: Color32,
    pub is_bold: bool,
}

impl Lettering {
    pub fn plain(size: f32, colour: Color32) -> Self {
        Self { size, colour, is_bold: false }
    }
}

impl Brush {
    pub fn new(painter: Painter, origin: Pos2, scale: f32) -> Self {
        Self { painter, origin, axes: [Vec2::X * scale, Vec2::Y * scale] }
    }

    pub fn moved(&self, by: Vec2) -> Self {
        Self { origin: self.point(by.to_pos2()), ..self.clone() }
    }

    /// Stretched, and then turned clockwise, about `centre`.
    pub fn warped(&self, centre: Vec2, stretch: Vec2, radians: f32) -> Self {
        let turn = Rot2::from_angle(radians);
        let axes = [Vec2::X * stretch.x, Vec2::Y * stretch.y].map(|axis| self.vector(turn * axis));
        Self { origin: self.point(centre.to_pos2()), axes, ..self.clone() }.moved(-centre)
    }

    pub fn faded(mut self, opacity: f32) -> Self {
        self.painter.multiply_opacity(opacity.clamp(0.0, 1.0));
        self
    }

    fn vector(&self, vector: Vec2) -> Vec2 {
        self.axes[0] * vector.x + self.axes[1] * vector.y
    }

    fn point(&self, point: Pos2) -> Pos2 {
        self.origin + self.vector(point.to_vec2())
    }

    /// Points on the screen for each panel unit.
    pub fn scale(&self) -> f32 {
        (self.axes[0].length() + self.axes[1].length()) / 2.0
    }

    /// Whether it only moves and enlarges.
    fn is_upright(&self) -> bool {
        let [across, down] = self.axes;
        across.x > 0.0 && (across.y.abs() + down.x.abs() + (across.x - down.y).abs()) < 1e-3 * across.x
    }

    pub fn on_screen(&self, rect: Rect) -> Rect {
        Rect::from_points(
            &[rect.left_top(), rect.right_top(), rect.left_bottom(), rect.right_bottom()]
                .map(|corner| self.point(corner)),
        )
    }

    fn scaled(&self, stroke: Stroke) -> Stroke {
        Stroke::new(stroke.width.max(0.0) * self.scale(), stroke.color)
    }

    pub fn rect(&self, rect: Rect, radius: f32, fill: Color32, stroke: Stroke) {
        let radius = radius.min(rect.size().min_elem() / 2.0).max(0.0);
        if self.is_upright() {
            let shape = RectShape::new(
                self.on_screen(rect),
                radius * self.scale(),
                fill,
                self.scaled(stroke),
                StrokeKind::Middle,
            );
            // Small rounded shapes would come out uneven if each snapped to whole pixels.
            self.painter.add(shape.with_round_to_pixels(radius == 0.0 || !stroke.is_empty()));
            return;
        }
        let inner = rect.shrink(radius);
        let steps = if radius > 0.0 { 6 } else { 0 };
        let corners =
            [inner.right_bottom(), inner.left_bottom(), inner.left_top(), inner.right_top()].into_iter().zip(0..);
        let arcs = corners.flat_map(|(centre, quarter)| {
            (0..=steps).map(move |step| centre + radius * Vec2::angled((quarter * 6 + step) as f32 * TAU / 24.0))
        });
        self.polygon(&arcs.collect::<Vec<_>>(), fill, stroke);
    }

    pub fn ellipse(&self, rect: Rect, fill: Color32, stroke: Stroke) {
        let steps = ((rect.size().max_elem() * self.scale()).sqrt() * 5.0).clamp(12.0, 120.0) as usize;
        let rim =
            (0..steps).map(|step| rect.center() + rect.size() / 2.0 * Vec2::angled(step as f32 * TAU / steps as f32));
        self.polygon(&rim.collect::<Vec<_>>(), fill, stroke);
    }

    pub fn circle(&self, centre: Pos2, radius: f32, fill: Color32, stroke: Stroke) {
        self.ellipse(Rect::from_center_size(centre, Vec2::splat(2.0 * radius)), fill, stroke);
    }

    /// It is filled as if it were convex.
    pub fn polygon(&self, corners: &[Pos2], fill: Color32, stroke: Stroke) {
        let mut corners: Vec<_> = corners.iter().map(|corner| self.point(*corner)).collect();
        corners.dedup_by(|a, b| a.distance_sq(*b) < 1e-4);
        // A sliver's mitred corners would shoot far out.
        if corners.len() > 2 && Rect::from_points(&corners).size().min_elem() > 0.5 {
            self.painter.add(Shape::convex_polygon(corners, fill, self.scaled(stroke)));
        }
    }

    pub fn image(&self, rect: Rect, texture: TextureId) {
        let mut mesh = Mesh::with_texture(texture);
        mesh.add_rect_with_uv(rect, Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0)), Color32::WHITE);
        for vertex in &mut mesh.vertices {
            vertex.pos = self.point(vertex.pos);
        }
        self.painter.add(mesh);
    }

    /// With round ends.
    pub fn line(&self, points: &[Pos2], stroke: Stroke) {
        let (points, stroke): (Vec<_>, _) =
            (points.iter().map(|point| self.point(*point)).collect(), self.scaled(stroke));
        if stroke.color.is_opaque() && self.painter.opacity() == 1.0 && stroke.width > 2.0 {
            points
                .first()
                .into_iter()
                .chain(points.last())
                .for_each(|end| _ = self.painter.circle_filled(*end, stroke.width / 2.0, stroke.color));
        }
        self.painter.add(Shape::line(points, stroke));
    }

    pub fn text(&self, at: Pos2, anchor: Align2, text: &str, Lettering { size, colour, is_bold }: Lettering) {
        let scale = self.axes[0].length().max(self.axes[1].length());
        let points = (size * scale * 2.0).round() / 2.0;
        if !FONT_POINTS.contains(&points) {
            return;
        }
        let galley = self.painter.layout_no_wrap(text.to_owned(), FontId::proportional(points), colour);
        let corner = anchor.anchor_size(at, galley.size() / scale).min;
        // The built-in font has one light weight, so a heavy one is made by overprinting.
        let spread = size * 0.028;
        let strikes = [vec2(-spread, 0.0), vec2(spread, 0.0), vec2(0.0, -spread / 2.0), vec2(0.0, spread / 2.0)];
        match (self.is_upright(), is_bold) {
            (true, false) => self.painter.galley(self.point(corner), galley, colour),
            // Small letters would blur if they were spread, so they are only darkened.
            (true, true) if points < SMALLEST_SPREAD => {
                (0..2).for_each(|_| self.painter.galley(self.point(corner), galley.clone(), colour))
            }
            (_, false) => self.moved(corner.to_vec2()).warped_letters(&galley, scale, &[Vec2::ZERO], colour),
            (_, true) => self.moved(corner.to_vec2()).warped_letters(&galley, scale, &strikes, colour),
        }
    }

    /// egui can only move and turn text, and snaps it to pixels, so here its triangles are placed directly.
    fn warped_letters(&self, galley: &Galley, scale: f32, strikes: &[Vec2], colour: Color32) {
        let mut galley = galley.clone();
        for placed in &mut galley.rows {
            let (corner, visuals) = (std::mem::take(&mut placed.pos), &mut Arc::make_mut(&mut placed.row).visuals);
            let letters = std::mem::take(&mut visuals.mesh);
            for shift in strikes {
                let mut strike = letters.clone();
                strike
                    .vertices
                    .iter_mut()
                    .for_each(|vertex| vertex.pos = self.point((corner + vertex.pos.to_vec2()) / scale + *shift));
                visuals.mesh.append(strike);
            }
            visuals.mesh_bounds = visuals.mesh.calc_bounds();
        }
        self.painter.galley(Pos2::ZERO, Arc::new(galley), colour);
    }
}
