//! Which panes the window shows, and how they share its room.

use eframe::egui::Rangef;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panes {
    All,
    PanelOnly,
    DiagramOnly,
}

impl Panes {
    pub fn toggle(&mut self, only: Self) {
        *self = if *self == only { Self::All } else { only };
    }

    pub fn show_diagram(&mut self) {
        if *self == Self::PanelOnly {
            *self = Self::All;
        }
    }
}

/// A pane's part of the room. egui keeps a size in points, so a larger text would squeeze the diagram beside the pane.
#[derive(Debug, Serialize, Deserialize)]
pub struct Share {
    part: f32,
    /// Once the user has dragged the pane, it keeps its part whatever is in it.
    is_chosen: bool,
    /// The room and the useful size in the last frame.
    #[serde(skip)]
    offer: (f32, f32),
    /// The pane's size in the last frame, if the offer has not changed since.
    #[serde(skip)]
    size: Option<f32>,
}

impl Share {
    pub fn new(part: f32) -> Self {
        Self { part, is_chosen: false, offer: (0.0, 0.0), size: None }
    }

    /// Any of `sizes`, or just the pane's part if the room or the size that it has use for has changed.
    pub fn sizes(&mut self, room: f32, useful: f32, sizes: Rangef) -> Rangef {
        if std::mem::replace(&mut self.offer, (room, useful)) == (room, useful) {
            return sizes;
        }
        self.size = None;
        Rangef::point(sizes.clamp(if self.is_chosen { self.part * room } else { useful.min(self.part * room) }))
    }

    /// Takes over a size to which the user has dragged the pane.
    pub fn note(&mut self, size: f32, is_dragging: bool) {
        if self.size.replace(size).is_some_and(|last| last != size) && is_dragging {
            (self.part, self.is_chosen) = (size / self.offer.0, true);
        }
    }
}
