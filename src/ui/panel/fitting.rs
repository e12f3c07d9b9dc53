//! Choosing the scale at which a panel fills its pane.

use eframe::egui::{Ui, Vec2};

use super::arrange::arrange;
use super::metrics::Arranged;
use super::props::Props;
use crate::compile::Engine;
use crate::model::panel::{Contacts, Property, Widget};

/// Past this a lone button would dwarf the rest of the window.
const LARGEST_SCALE: f32 = 3.5;
const SMALLEST_SCALE: f32 = 0.01;
/// A panel that may scroll does so before its text is smaller than 16 points.
const SCROLLING_SCALE: f32 = 16.0 / 14.0;
/// To save scrolling sideways as well, it goes down to 13.
const SMALLEST_SCROLLING_SCALE: f32 = 13.0 / 14.0;
/// Points that are kept free for the scroll bar.
const SCROLL_BAR: f32 = 14.0;

/// Beside the diagram, a panel gains little from a larger scale than this for each point of the pane's height.
const USEFUL_SCALE: f32 = 1.35 / 660.0;

/// The least room that a panel takes, in its own units.
#[derive(Clone, Copy)]
pub struct PanelSize {
    least: Vec2,
    adapts_to_room: bool,
}

impl PanelSize {
    pub fn of(ui: &Ui, engine: &Engine, contacts: &Contacts) -> Self {
        let root = Props { widget: &engine.program().panel, wires: engine, contacts };
        let least = arrange(ui, root, None).map_or(Vec2::ZERO, |arranged| arranged.size);
        Self { least, adapts_to_room: root.widget.all().any(adapts_to_room) }
    }

    /// How wide a pane of this height is worth making.
    pub fn useful_width(self, height: f32) -> f32 {
        let (useful, highest) = ((USEFUL_SCALE * height).max(SCROLLING_SCALE), height / self.least.y);
        if highest < useful && self.adapts_to_room { f32::INFINITY } else { self.least.x * useful.min(highest) }
    }
}

pub struct Fitted<'a> {
    pub arranged: Arranged<'a>,
    pub scale: f32,
    pub scrolls: bool,
}

/// The search for a panel's width takes many arrangements, so its result is kept until the pane or the panel changes.
#[derive(Default)]
pub struct Fitter {
    pane: Vec2,
    room: f32,
    size: Vec2,
    least_size: Vec2,
}

impl Fitter {
    /// None if the whole panel is invisible.
    pub fn fit<'a>(&mut self, ui: &Ui, root: Props<'a>, pane: Vec2) -> Option<Fitted<'a>> {
        let may_scroll = root.flag(Property::Scroll) == Some(true);
        let mut arranged = arrange(ui, root, None)?;
        let least_size = arranged.size;
        if root.widget.all().any(adapts_to_room) {
            arranged = arrange(ui, root, Some(self.room))?;
            if (pane, arranged.size, least_size) != (self.pane, self.size, self.least_size) {
                let scale = largest_scale(ui, root, pane);
                let scrolls = may_scroll && scale < SCROLLING_SCALE;
                let room = if scrolls { (pane.x - SCROLL_BAR) / SCROLLING_SCALE } else { pane.x / scale };
                arranged = arrange(ui, root, Some(room))?;
                *self = Self { pane, room, size: arranged.size, least_size };
            }
        }
        let scale = (pane / arranged.size).min_elem().clamp(SMALLEST_SCALE, LARGEST_SCALE);
        let readable = ((pane.x - SCROLL_BAR) / arranged.size.x).clamp(SMALLEST_SCROLLING_SCALE, SCROLLING_SCALE);
        let scrolls = may_scroll && scale < readable;
        Some(Fitted { arranged, scale: if scrolls { readable } else { scale }, scrolls })
    }
}

fn adapts_to_room(widget: &Widget) -> bool {
    widget.values.iter().any(|(property, _)| matches!(property, Property::Grow | Property::Wrap | Property::Optional))
}

/// A smaller scale leaves more room across, in which a panel is never taller. So bisection finds the largest that fits.
fn largest_scale(ui: &Ui, root: Props, pane: Vec2) -> f32 {
    let (mut fitting, mut too_large) = (SMALLEST_SCALE, LARGEST_SCALE);
    for _ in 0..13 {
        let scale = (fitting * too_large).sqrt();
        let size = arrange(ui, root, Some(pane.x / scale)).map_or(Vec2::ZERO, |arranged| arranged.size);
        if (size * scale - pane).max_elem() <= 0.5 {
            fitting = scale;
        } else {
            too_large = scale;
        }
    }
    fitting
}
