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
    /// The room and the pane's size in the last frame.
    #[serde(skip)]
    last: (f32, f32),
}

impl Share {
    pub fn new(part: f32) -> Self {
        Self { part, last: (0.0, 0.0) }
    }

    /// Any of `sizes`, or just the pane's part if the room has changed.
    pub fn sizes(&self, room: f32, sizes: Rangef) -> Rangef {
        if room == self.last.0 { sizes } else { Rangef::point(sizes.clamp(self.part * room)) }
    }

    /// Takes over a size to which the user has dragged the pane.
    pub fn note(&mut self, room: f32, size: f32) {
        if room == self.last.0 && size != self.last.1 {
            self.part = size / room;
        }
        self.last = (room, size);
    }
}
