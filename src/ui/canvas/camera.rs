//! Which piece of a sheet is on the screen. Geometry is scaled before it is drawn, so text stays crisp.

use eframe::egui::{PointerButton, Pos2, Rect, Response, Ui, Vec2, vec2};

use crate::drawing::Sheet;
use crate::drawing::marks::Spot;

/// In points to a grid unit, as are all scales here.
const CLOSEST: f32 = 64.0;
const CLOSEST_FIT: f32 = 24.0;
/// The smallest text is 13 points high at this scale, as large as that of the menus.
const READABLE: f32 = 16.7;
/// A sheet opens as small as this, with text of 12 points, if it is then all in sight.
const LEAST_OPENING: f32 = 15.5;
/// The zoom, as a power of e, for each point that the wheel scrolls.
const WHEEL_RATE: f32 = 0.004;
/// In points. The map has a strip of its own at the right, so that it hides nothing that cannot be reached.
pub const MAP_WIDTH: f32 = 64.0;

#[derive(Default)]
pub struct Camera {
    /// The place on the sheet that is in the middle of the screen.
    centre: Pos2,
    scale: f32,
    aim: Aim,
}

/// What it keeps in sight while the window and the sheet change.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Aim {
    /// All of the sheet if that can be read, or else its beginning.
    #[default]
    Opening,
    Whole,
    /// Whatever the user has moved it to.
    Nothing,
}

/// From the sheet to the screen, for one frame.
#[derive(Clone, Copy)]
pub struct Lens {
    origin: Pos2,
    pub scale: f32,
}

/// The sheet with its margins.
pub fn bounds(sheet: &Sheet) -> Rect {
    Rect::from_min_max(sheet.area.min.spot(-0.5, -1.0).into(), sheet.area.max.spot(0.7, 1.0).into())
}

impl Camera {
    /// While editing it stays where it is whatever becomes of the sheet, and the left button does not pan.
    pub fn steer(&mut self, ui: &Ui, response: &Response, sheet: &Sheet, is_editing: bool) {
        let (whole, screen) = (bounds(sheet), response.rect);
        // A small sheet that is being edited has room to grow.
        let fitted =
            (screen.size() / whole.size()).min_elem().clamp(1e-4, if is_editing { READABLE } else { CLOSEST_FIT });
        match self.aim {
            Aim::Opening if fitted < LEAST_OPENING => self.show_beginning(sheet, screen),
            Aim::Opening | Aim::Whole => (self.centre, self.scale) = (whole.center(), fitted),
            Aim::Nothing => {}
        }
        if is_editing {
            self.aim = Aim::Nothing;
        }
        let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y * WHEEL_RATE).exp());
        if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0) {
            let scale = (self.scale * zoom).clamp(fitted.min(READABLE) / 2.0, CLOSEST);
            self.centre += (pointer - screen.center()) * (self.scale.recip() - scale.recip());
            (self.scale, self.aim) = (scale, Aim::Nothing);
        }
        let (fingers, is_panning) = ui.input(|input| (input.multi_touch(), input.modifiers.command));
        let moved = match fingers.filter(|fingers| response.rect.contains(fingers.start_pos)) {
            Some(fingers) => fingers.translation_delta,
            None if is_editing && !is_panning && response.dragged_by(PointerButton::Primary) => Vec2::ZERO,
            None => response.drag_delta(),
        };
        if moved != Vec2::ZERO {
            self.centre -= moved / self.scale;
            self.aim = Aim::Nothing;
        }
        // The sheet cannot be lost off the edge.
        let slack = screen.size() / self.scale * if is_editing { 1.0 } else { 0.45 };
        self.centre = whole.expand2(slack).clamp(self.centre);
    }

    fn show_beginning(&mut self, sheet: &Sheet, screen: Rect) {
        let whole = bounds(sheet);
        let across = (screen.width() - MAP_WIDTH) / whole.width();
        self.scale = if across < LEAST_OPENING { READABLE } else { across.min(CLOSEST_FIT).min(1.2 * READABLE) };
        let seen = screen.size() / self.scale;
        // The top left corner of a sheet that was arranged by hand may be empty.
        let first = sheet.parts.iter().filter(|part| part.at.y as f32 <= whole.top() + seen.y);
        let lefts = first.map(|part| part.footprint().min.x).chain(sheet.comments.iter().map(|note| note.at.x));
        let left = lefts.min().map_or(whole.left(), |left| left as f32 - 0.5);
        self.centre = Pos2::new(left, whole.top()) + seen / 2.0;
    }

    /// Shows the whole sheet or, if it is doing that, the sheet as it opens.
    pub fn fit(&mut self) {
        self.aim = if self.aim == Aim::Whole { Aim::Opening } else { Aim::Whole };
    }

    /// Brings a place to the middle of `room`, which is a part of `screen`, but shows as little as it can beyond `whole`.
    pub fn look_at(&mut self, place: Pos2, whole: Rect, screen: Rect, room: Rect) {
        let half = room.size() / self.scale / 2.0;
        let middle = place.min(whole.max - half).max(whole.min + half);
        (self.centre, self.aim) = (middle + (screen.center() - room.center()) / self.scale, Aim::Nothing);
    }

    pub fn reveal(&mut self, frame: [Spot; 2], sheet: &Sheet, screen: Rect) {
        let (lens, room) = (self.lens(screen), screen.with_max_x(screen.right() - MAP_WIDTH));
        let is_whole = lens.seen_in(screen).expand2(vec2(0.1, 0.1)).contains_rect(bounds(sheet));
        if self.scale < LEAST_OPENING || !(is_whole || room.contains_rect(lens.rect(frame))) {
            self.scale = self.scale.max(READABLE);
            self.look_at(Pos2::from(frame[0]).lerp(frame[1].into(), 0.5), bounds(sheet), screen, room);
        }
    }

    pub fn lens(&self, screen: Rect) -> Lens {
        Lens { origin: screen.center() - self.centre.to_vec2() * self.scale, scale: self.scale }
    }
}

impl Lens {
    /// `origin` is where the place 0, 0 is on the screen.
    pub fn new(origin: Pos2, scale: f32) -> Self {
        Self { origin, scale }
    }

    pub fn pos(self, spot: Spot) -> Pos2 {
        self.origin + Vec2::from(spot) * self.scale
    }

    pub fn rect(self, [min, max]: [Spot; 2]) -> Rect {
        Rect::from_min_max(self.pos(min), self.pos(max))
    }

    pub fn spot(self, pos: Pos2) -> Spot {
        ((pos - self.origin) / self.scale).into()
    }

    /// The piece of the sheet that lies in a piece of the screen.
    pub fn seen_in(self, screen: Rect) -> Rect {
        Rect::from_min_max(self.spot(screen.min).into(), self.spot(screen.max).into())
    }
}
