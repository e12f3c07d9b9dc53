//! Marking the selected widget, and dragging it, its size or its corners.

use eframe::egui::{CursorIcon, Painter, Pos2, Rect, Response, Stroke, StrokeKind, Ui, Vec2};

use super::stage::Stage;
use crate::editing::{Edit, Refusal, WidgetPath};
use crate::model::panel::Property;
use crate::ui::command::Command;
use crate::ui::editor::{EditContext, Editor, Selection};
use crate::ui::panel::Placed;
use crate::ui::theme::Palette;

/// The side of a handle, in points.
const HANDLE: f32 = 10.0;

pub struct Drag {
    widget: WidgetPath,
    placed: Placed,
    from: Pos2,
    grip: Grip,
}

#[derive(Clone, Copy)]
enum Grip {
    Body,
    Size,
    Corner(usize),
    /// The middle of the stretch before this corner. Dragging it makes a new corner.
    Before(usize),
}

impl Editor {
    pub(super) fn drag_widget(
        &mut self,
        ui: &Ui,
        response: &Response,
        editing: &EditContext,
        commands: &mut Vec<Command>,
    ) {
        let held = self.arranger.drag.take();
        let Some(stage) = self.arranger.stage(editing) else { return };
        let (painter, stroke) = (ui.painter_at(response.rect), Stroke::new(2.0, Palette::of(ui).accent));
        let selected = self.selection.widget().filter(|path| !path.is_root());
        let handles = selected.map(|path| mark(&painter, stroke, &stage, path)).unwrap_or_default();
        let Some(pos) = ui.input(|input| input.pointer.latest_pos()) else { return };
        let from = ui.input(|input| input.pointer.press_origin()).unwrap_or(pos);
        let grip = handles.iter().find(|(at, _)| at.distance(from) <= HANDLE * 0.8).map(|(_, grip)| *grip);
        if let Some(grip) = grip {
            ui.ctx().set_cursor_icon(if let Grip::Size = grip {
                CursorIcon::ResizeNwSe
            } else {
                CursorIcon::Crosshair
            });
        }
        let drag = if response.drag_started() {
            let widget = grip.and(selected.cloned()).or_else(|| stage.widget_at(from).map(|under| stage.mover(&under)));
            (self.selection, self.refusal) = (widget.clone().map_or(Selection::Nothing, Selection::Widget), None);
            let drawn =
                widget.filter(|path| !path.is_root()).and_then(|path| Some((*stage.drawn(&path).next()?, path)));
            drawn.map(|(placed, widget)| Drag { widget, placed, from, grip: grip.unwrap_or(Grip::Body) })
        } else {
            held
        };
        let Some(drag) = drag else { return };
        if response.dragged() {
            drag.preview(&painter, Stroke { width: 1.5, ..stroke }, &stage, pos);
            self.arranger.drag = Some(drag);
        } else if response.drag_stopped() {
            match drag.edit(&stage, pos) {
                Ok(edit) => commands.push(Command::EditPanel(edit)),
                Err(refusal) => self.refusal = Some(refusal),
            }
        }
    }
}

/// Draws the frame around a widget, and gives its handles.
fn mark(painter: &Painter, stroke: Stroke, stage: &Stage, path: &WidgetPath) -> Vec<(Pos2, Grip)> {
    for placed in stage.drawn(path) {
        painter.rect_stroke(stage.outline(path, placed), 0, stroke, StrokeKind::Outside);
    }
    let Some(first) = stage.drawn(path).next() else { return Vec::new() };
    let handles = stage.corners(path, first).map_or(vec![(first.rect.max, Grip::Size)], |corners| {
        let middles = (1..corners.len()).map(|next| (corners[next - 1].lerp(corners[next], 0.5), Grip::Before(next)));
        corners.iter().enumerate().map(|(position, at)| (*at, Grip::Corner(position))).chain(middles).collect()
    });
    for (at, grip) in &handles {
        match grip {
            Grip::Before(_) => painter.circle_stroke(*at, HANDLE * 0.35, stroke),
            _ => painter.rect_filled(Rect::from_center_size(*at, Vec2::splat(HANDLE)), 1, stroke.color),
        };
    }
    handles
}

impl Drag {
    /// In panel units.
    fn distance(&self, stage: &Stage, pos: Pos2) -> Vec2 {
        stage.snapped((pos - self.from) / self.placed.scale)
    }

    fn size(&self, stage: &Stage, pos: Pos2) -> Vec2 {
        stage.snapped(self.placed.rect.size() / self.placed.scale + self.distance(stage, pos)).max(Vec2::splat(1.0))
    }

    /// In panel units. A corner that is let go on its neighbour is gone.
    fn corners(&self, stage: &Stage, pos: Pos2) -> Vec<[f32; 2]> {
        let written = stage.block.setting_of(&self.widget, Property::Points).and_then(|setting| setting.points());
        let (mut corners, at) =
            (written.unwrap_or_default(), stage.snapped((pos - self.placed.rect.min) / self.placed.scale));
        match self.grip {
            Grip::Corner(position) if position < corners.len() => corners[position] = at.into(),
            Grip::Before(position) if position < corners.len() => corners.insert(position, at.into()),
            _ => {}
        }
        if corners.len() > 2 {
            corners.dedup();
        }
        corners
    }

    fn preview(&self, painter: &Painter, stroke: Stroke, stage: &Stage, pos: Pos2) {
        let Placed { rect, scale, .. } = self.placed;
        let outline = match self.grip {
            Grip::Body => stage.outline(&self.widget, &self.placed).translate(self.distance(stage, pos) * scale),
            Grip::Size => Rect::from_min_size(rect.min, self.size(stage, pos) * scale),
            Grip::Corner(_) | Grip::Before(_) => {
                painter.line(
                    self.corners(stage, pos).into_iter().map(|at| rect.min + Vec2::from(at) * scale).collect(),
                    stroke,
                );
                return;
            }
        };
        painter.rect_stroke(outline, 0, stroke, StrokeKind::Middle);
    }

    fn edit(&self, stage: &Stage, pos: Pos2) -> Result<Edit, Refusal> {
        let values = match self.grip {
            Grip::Body => return stage.moved(&self.widget, self.distance(stage, pos)),
            Grip::Size => {
                let sides =
                    [Property::Width, Property::Height].into_iter().zip(<[f32; 2]>::from(self.size(stage, pos)));
                let side = |(property, length): (_, f32)| {
                    stage.number(&self.widget, property).map(|_| (property, length.to_string()))
                };
                sides.map(side).collect::<Result<_, _>>()?
            }
            Grip::Corner(_) | Grip::Before(_) => {
                let corners: Vec<_> = self.corners(stage, pos).iter().map(|[x, y]| format!("[{x}, {y}]")).collect();
                vec![(Property::Points, format!("[{}]", corners.join(", ")))]
            }
        };
        let values = values.into_iter().map(|(property, text)| (property.name().to_owned(), text)).collect();
        Ok(Edit::SetProperties { widget: self.widget.clone(), values })
    }
}
