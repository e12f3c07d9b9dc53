//! Choosing which element of a stack is shown.

use eframe::egui::{CursorIcon, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo};
use rustc_hash::FxHashMap;

use super::pen::Pen;
use crate::drawing::marks::{Anchor, Spot};
use crate::drawing::{Index, Part, Sheet, TextSize};
use crate::value::Name;

/// In grid units.
const ARROW_WIDTH: f32 = 1.0;
/// How many points of dragging step an index by one.
const DRAG_STEP: f32 = 8.0;

/// Stacks whose indices have the same name and range show the same element, since that is how they are wired.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Picks(FxHashMap<Key, usize>);

/// An index with no name is told apart by its member and dimension.
type Key = (Index, Option<(usize, usize)>);

impl Picks {
    fn key(part: &Part, dimension: usize) -> Key {
        let index = part.indices[dimension].clone();
        let owner = index.name.is_none().then_some((part.member, dimension));
        (index, owner)
    }

    /// Counts from 0.
    fn position(&self, part: &Part, dimension: usize) -> usize {
        self.0.get(&Self::key(part, dimension)).copied().unwrap_or(0)
    }

    pub fn set(&mut self, part: &Part, dimension: usize, position: usize) {
        self.0.insert(Self::key(part, dimension), position);
    }

    /// Counts row by row, as a member's boxes lie.
    pub fn element(&self, part: &Part) -> usize {
        let dimensions = part.indices.iter().enumerate();
        dimensions.fold(0, |element, (dimension, index)| element * index.bounds.count + self.position(part, dimension))
    }

    /// The values of the part's named indices.
    pub fn values(&self, part: &Part) -> Vec<(Name, i64)> {
        let value = |(dimension, index): (usize, &Index)| {
            Some((index.name.clone()?, index.bounds.index(self.position(part, dimension))))
        };
        part.indices.iter().enumerate().filter_map(value).collect()
    }
}

/// The corners of a picker's row.
fn row(part: &Part, dimension: usize) -> [Spot; 2] {
    let left = part.at.moved(0, part.footer_row() + dimension as i32);
    [left.spot(0.0, -0.5), left.spot(part.width as f32, 0.5)]
}

/// A click on an arrow steps an index, and so does dragging across its row.
pub fn interact(ui: &Ui, pen: &Pen, sheet: &Sheet, picks: &mut Picks) {
    for (number, part) in pen.parts(&sheet.parts).filter(|_| pen.is_detailed()) {
        for (dimension, index) in part.listed_indices().iter().enumerate() {
            let (rect, id) = (pen.lens.rect(row(part, dimension)), ui.scope_id().with(("picker", number, dimension)));
            let sense = |rect: Rect, id, sense| ui.interact(rect.intersect(pen.painter.clip_rect()), id, sense);
            let name = index.name.as_ref().map_or("element", Name::as_str);
            let drag = sense(rect, id, Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
            let notches = |moved: f32| (moved / DRAG_STEP) as isize;
            let mut steps =
                drag.total_drag_delta().map_or(0, |all| notches(all.x) - notches(all.x - drag.drag_delta().x));
            drag.on_hover_text(format!(
                "The element in view, of {}. Drag sideways to change it.",
                index.range_caption()
            ));

            let reach = ARROW_WIDTH * pen.lens.scale;
            let arrows = [
                (-1, "previous", rect.with_max_x(rect.min.x + reach)),
                (1, "next", rect.with_min_x(rect.max.x - reach)),
            ];
            for (step, word, rect) in arrows {
                let arrow = sense(rect, id.with(word), Sense::CLICK).on_hover_cursor(CursorIcon::PointingHand);
                arrow
                    .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{word} {name} of {}", part.name)));
                steps += if arrow.clicked() { step } else { 0 };
            }
            if steps != 0 {
                let position = picks.position(part, dimension).saturating_add_signed(steps);
                picks.set(part, dimension, position.min(index.bounds.count - 1));
            }
        }
    }
}

pub fn paint(pen: &Pen, part: &Part, picks: &Picks) {
    for (dimension, index) in part.listed_indices().iter().enumerate() {
        let ([[left, top], [right, bottom]], position) = (row(part, dimension), picks.position(part, dimension));
        let (middle, caption) = (top.midpoint(bottom), index.caption(&index.bounds.index(position).to_string()));
        pen.text([left.midpoint(right), middle], caption, TextSize::Small, Anchor::Middle, pen.palette.literal);
        for (tip, back, can_step) in
            [(left + 0.3, 0.4, position > 0), (right - 0.3, -0.4, position + 1 < index.bounds.count)]
        {
            let corners = [[tip, middle], [tip + back, middle - 0.65 * back], [tip + back, middle + 0.65 * back]];
            let colour = pen.palette.literal.gamma_multiply(if can_step { 1.0 } else { 0.3 });
            pen.painter.add(Shape::convex_polygon(corners.map(|it| pen.lens.pos(it)).to_vec(), colour, Stroke::NONE));
        }
    }
}
