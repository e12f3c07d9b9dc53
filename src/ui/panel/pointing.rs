//! Pointing out a widget: turning to its page, and drawing a ring around it for a moment.

use std::sync::{Arc, Weak};

use eframe::egui::{Rect, StrokeKind, Ui};

use crate::compile::Program;
use crate::model::panel::Widget;
use crate::ui::theme::Palette;

const SECONDS: f64 = 4.0;

#[derive(Default)]
pub struct Pointing {
    program: Weak<Program>,
    /// The addresses of the widget and of those around it, which hold for as long as the program is the same.
    way: Vec<usize>,
    /// None until the panel has been drawn once.
    since: Option<f64>,
    /// Where the innermost of them has been drawn in this frame, since the widget itself may be hidden.
    place: Option<Rect>,
}

impl Pointing {
    /// `positions` lead from the panel to the widget, child by child.
    pub fn at(program: &Arc<Program>, positions: &[usize]) -> Self {
        let way = positions.iter().scan(&program.panel, |widget, position| {
            *widget = widget.children.get(*position)?;
            Some(address(widget))
        });
        Self { program: Arc::downgrade(program), way: way.collect(), since: None, place: None }
    }

    /// Whether the panel is to turn to this page now.
    pub(super) fn wants(&self, page: &Widget) -> bool {
        self.since.is_none() && self.way.contains(&address(page))
    }

    /// Call it for each widget, before those inside it.
    pub(super) fn note(&mut self, widget: &Widget, place: Rect) {
        if self.way.contains(&address(widget)) {
            self.place = Some(place);
        }
    }

    /// Call it once the panel has been drawn.
    pub(super) fn paint(&mut self, ui: &Ui, program: &Arc<Program>) {
        let (Some(place), now) = (self.place.take(), ui.input(|input| input.time)) else { return };
        if self.since.is_none() {
            ui.scroll_to_rect(place, None);
        }
        let left = *self.since.get_or_insert(now) + SECONDS - now;
        if left <= 0.0 || self.program.as_ptr() != Arc::as_ptr(program) {
            *self = Self::default();
            return;
        }
        // Two rings, so that one shows on whatever colour the panel has.
        let palette = Palette::of(ui);
        ui.painter().rect_stroke(place.expand(2.0), 4.0, (7.0, palette.well), StrokeKind::Outside);
        ui.painter().rect_stroke(place.expand(3.5), 4.0, (4.0, palette.accent), StrokeKind::Outside);
        ui.ctx().request_repaint_after_secs(left as f32);
    }
}

fn address(widget: &Widget) -> usize {
    std::ptr::from_ref(widget).addr()
}
