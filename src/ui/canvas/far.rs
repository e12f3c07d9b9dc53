//! The names of the parts when the sheet is too far out for its own text.

use eframe::egui::{Align2, FontId, Rect, vec2};

use super::pen::Pen;
use crate::drawing::{Part, PartKind};

/// In points.
const SIZE: f32 = 11.0;

/// As many as have room, boxes before terminals.
pub fn names(pen: &Pen, parts: &[(usize, &Part)]) {
    let font = FontId::proportional(SIZE);
    let (terminals, boxes): (Vec<_>, Vec<_>) = parts.iter().map(|(_, part)| *part).partition(|it| it.is_terminal());
    let mut taken: Vec<Rect> = Vec::new();
    for part in boxes.into_iter().chain(terminals).filter(|part| !part.name.is_empty()) {
        let frame = pen.lens.rect(part.frame());
        // The name of a terminal grows away from its wire.
        let (align, at) = match part.kind {
            PartKind::Input => (Align2::RIGHT_CENTER, frame.right_center()),
            PartKind::Output => (Align2::LEFT_CENTER, frame.left_center()),
            PartKind::Box | PartKind::Expression => (Align2::CENTER_BOTTOM, frame.center_top()),
        };
        // Most are turned away before their text is laid out.
        let is_free = |rect: Rect| !taken.iter().any(|other| other.intersects(rect));
        if !is_free(align.anchor_size(at, vec2(SIZE, SIZE))) {
            continue;
        }
        let text = pen.painter.layout_no_wrap(part.name.clone(), font.clone(), pen.palette.text);
        let rect = align.anchor_size(at, text.size());
        if is_free(rect) {
            pen.painter.rect_filled(rect.shrink2(vec2(0.0, 1.0)), 0, pen.palette.paper.gamma_multiply(0.75));
            pen.painter.galley(rect.min, text, pen.palette.text);
            taken.push(rect.expand2(vec2(2.0, -1.0)));
        }
    }
}
