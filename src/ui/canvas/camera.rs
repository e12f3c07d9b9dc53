//! Which piece of a sheet is on the screen. Geometry is scaled before it is drawn, so text stays crisp.

use eframe::egui::{PointerButton, Pos2, Rect, Response, Ui, Vec2};

use crate::drawing::Area;
use crate::drawing::marks::Spot;

/// In points to a grid unit, as are all scales here.
const CLOSEST: f32 = 64.0;
const CLOSEST_FIT: f32 = 24.0;
/// At this scale a small sheet has room to grow.
const ROOMY: f32 = 16.0;
/// Text can be read at this scale.
const READABLE: f32 = 14.0;
/// Below this, a part cannot be told from its neighbours.
const RECOGNISABLE: f32 = 6.0;
/// The zoom, as a power of e, for each point that the wheel scrolls.
const WHEEL_RATE: f32 = 0.004;

#[derive(Default)]
pub struct Camera {
    /// The place on the sheet that is in the middle of the screen.
    centre: Pos2,
    scale: f32,
    /// Until the user moves it, it keeps the whole sheet in sight.
    is_moved: bool,
}

/// From the sheet to the screen, for one frame.
#[derive(Clone, Copy)]
pub struct Lens {
    origin: Pos2,
    pub scale: f32,
}

impl Camera {
    /// While editing it stays where it is whatever becomes of the sheet, and the left button does not pan.
    pub fn steer(&mut self, ui: &Ui, response: &Response, area: Area, is_editing: bool) {
        let sheet = Rect::from_min_max(area.min.spot(-0.5, -1.5).into(), area.max.spot(1.0, 1.5).into());
        let fitted = (response.rect.size() / sheet.size()).min_elem().clamp(1e-4, CLOSEST_FIT);
        if !self.is_moved {
            (self.centre, self.scale) = (sheet.center(), if is_editing { fitted.min(ROOMY) } else { fitted });
            self.is_moved = is_editing;
        }
        let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y * WHEEL_RATE).exp());
        if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0) {
            let scale = (self.scale * zoom).clamp(fitted.min(READABLE) / 2.0, CLOSEST);
            self.centre += (pointer - response.rect.center()) * (self.scale.recip() - scale.recip());
            (self.scale, self.is_moved) = (scale, true);
        }
        if response.drag_delta() != Vec2::ZERO && !(is_editing && response.dragged_by(PointerButton::Primary)) {
            self.centre -= response.drag_delta() / self.scale;
            self.is_moved = true;
        }
        // The sheet cannot be lost off the edge.
        let slack = response.rect.size() / self.scale * if is_editing { 1.0 } else { 0.25 };
        self.centre = sheet.expand2(slack).clamp(self.centre);
    }

    pub fn reveal(&mut self, frame: [Spot; 2], screen: Rect) {
        let rect = self.lens(screen).rect(frame);
        if self.scale < RECOGNISABLE || !screen.contains_rect(rect) {
            let centre = Pos2::from(frame[0]).lerp(frame[1].into(), 0.5);
            *self = Self { centre, scale: self.scale.max(READABLE), is_moved: true };
        }
    }

    pub fn lens(&self, screen: Rect) -> Lens {
        Lens { origin: screen.center() - self.centre.to_vec2() * self.scale, scale: self.scale }
    }
}

impl Lens {
    pub fn pos(self, spot: Spot) -> Pos2 {
        self.origin + Vec2::from(spot) * self.scale
    }

    pub fn rect(self, [min, max]: [Spot; 2]) -> Rect {
        Rect::from_min_max(self.pos(min), self.pos(max))
    }

    pub fn spot(self, pos: Pos2) -> Spot {
        ((pos - self.origin) / self.scale).into()
    }
}
