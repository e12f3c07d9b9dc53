//! Adding, moving and resizing the widgets of the panel.

use eframe::egui::{CursorIcon, Id, Pos2, Rect, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo};

use super::{EditContext, Editor, Pane, Selection};
use crate::editing::{Edit, Refusal, WidgetPath, WidgetPlace, element_at, path_of, properties};
use crate::fbd::panel::automatic::fitting_widget;
use crate::fbd::syntax::ast::Element;
use crate::model::panel::WidgetKind;
use crate::ui::command::Command;
use crate::ui::panel::Placed;
use crate::ui::theme::Palette;
use crate::value::quote;

/// In panel units.
const SNAP: f32 = 5.0;
/// The side of the square that resizes, in points.
const CORNER: f32 = 10.0;

/// Where the panel and its widgets were last drawn.
#[derive(Default)]
pub struct Arranger {
    area: Option<Rect>,
    placed: Vec<Placed>,
    drag: Option<Drag>,
}

struct Drag {
    widget: Placed,
    from: Pos2,
    is_resizing: bool,
}

impl EditContext<'_> {
    /// The panel of the version that runs. The spans of drawn widgets point into it, and not into newer text.
    fn running_panel(&self) -> Option<&Element> {
        self.program.workspace.block_of(&self.program.top)?.panel.as_ref()
    }
}

impl Arranger {
    pub fn holds(&self, pos: Pos2) -> bool {
        self.area.is_some_and(|area| area.contains(pos))
    }

    /// Notes where the panel would be, while the source is shown in its place.
    pub fn cover(&mut self, area: Rect) {
        self.area = Some(area);
    }

    /// The topmost widget at `pos` that the panel itself declares. A part of a faceplate counts as the faceplate.
    fn widget_at(&self, editing: &EditContext, pos: Pos2) -> Option<(WidgetPath, &Placed)> {
        let (panel, under) =
            (editing.running_panel()?, self.placed.iter().rev().filter(|placed| placed.rect.contains(pos)));
        under.into_iter().find_map(|placed| Some((path_of(panel, placed.span)?, placed)))
    }

    pub fn widget_for(&self, editing: &EditContext, signal: &str, pos: Pos2) -> Result<Edit, Refusal> {
        if !editing.is_live() {
            return Err(Refusal::Incomplete);
        }
        let target = editing.program.target(signal).map_err(Refusal::NoSuchSignal)?;
        let words = signal.replace('`', "").replace(['_', '.'], " ");
        let (first, rest) = words.split_at(words.ceil_char_boundary(1));
        let kind = fitting_widget(target.access, target.probe().ty());
        Ok(self.added(editing, kind, &format!("{}, {signal}", quote(&(first.to_uppercase() + rest))), pos))
    }

    fn added(&self, editing: &EditContext, kind: &str, arguments: &str, pos: Pos2) -> Edit {
        let (path, under) = self.widget_at(editing, pos).unzip();
        let path = path.unwrap_or_default();
        let element = |depth: usize| element_at(editing.running_panel()?, &path[..depth]);
        let drawn = |depth| self.placed.iter().find(|placed| element(depth).is_some_and(|it| it.span == placed.span));
        let canvas = (0..=path.len())
            .rev()
            .take(2)
            .find_map(|depth| Some((depth, drawn(depth).filter(|it| it.kind == WidgetKind::Canvas)?)));
        let (place, position) = match canvas {
            Some((depth, canvas)) => {
                let at = snapped((pos - canvas.rect.min) / canvas.scale);
                (WidgetPlace::LastIn(path[..depth].to_vec()), format!(", x: {}, y: {}", at.x, at.y))
            }
            None if under.is_some_and(|under| !under.kind.has_children()) => (WidgetPlace::After(path), String::new()),
            None => (WidgetPlace::LastIn(path), String::new()),
        };
        Edit::AddWidget { text: format!("{kind}({arguments}{position})"), place }
    }
}

impl Editor {
    /// To be called once the panel has been drawn into `area`.
    pub fn arrange(
        &mut self,
        ui: &Ui,
        area: Rect,
        placed: Vec<Placed>,
        editing: &EditContext,
        commands: &mut Vec<Command>,
    ) {
        (self.arranger.area, self.arranger.placed) = (Some(area), placed);
        let (painter, palette) = (ui.painter_at(area), Palette::of(ui));
        let is_empty = |placed: &&Placed| {
            editing
                .running_panel()
                .and_then(|it| element_at(it, &path_of(it, placed.span)?))
                .is_some_and(|it| it.children.is_empty())
        };
        for canvas in self.arranger.placed.iter().filter(|placed| placed.kind == WidgetKind::Canvas) {
            if self.pane == Pane::Arrange || self.drag.is_some() || is_empty(&canvas) {
                painter.rect_stroke(canvas.rect, 2, Stroke::new(1.0, palette.outline), StrokeKind::Outside);
            }
        }
        if self.pane != Pane::Arrange {
            return;
        }
        let response = ui.interact(area, Id::unique("arranging"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "widgets"));
        let Some(panel) = editing.running_panel().filter(|_| editing.is_live()) else { return };
        let selected = if let Selection::Widget(path) = &self.selection { element_at(panel, path) } else { None };
        let selected: Vec<_> = self
            .arranger
            .placed
            .iter()
            .filter(|it| selected.is_some_and(|selected| selected.span == it.span))
            .copied()
            .collect();
        let corner = |placed: &Placed| Rect::from_center_size(placed.rect.max, Vec2::splat(CORNER));
        for placed in &selected {
            painter.rect_stroke(placed.rect, 0, Stroke::new(2.0, palette.accent), StrokeKind::Outside);
        }
        if let Some(placed) = selected.first() {
            painter.rect_filled(corner(placed), 1, palette.accent);
        }

        let Some(pos) = ui.input(|input| input.pointer.latest_pos()) else { return };
        let from = ui.input(|input| input.pointer.press_origin()).unwrap_or(pos);
        let resized = selected.first().filter(|placed| corner(placed).expand(2.0).contains(from)).copied();
        if resized.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeNwSe);
        }
        if response.clicked() || response.secondary_clicked() || response.drag_started() {
            let under = self.arranger.widget_at(editing, from).map(|(path, placed)| (path, *placed));
            if resized.is_none() {
                self.selection = under.as_ref().map_or(Selection::Nothing, |(path, _)| Selection::Widget(path.clone()));
            }
            let widget = resized.or(under.filter(|(path, _)| !path.is_empty()).map(|(_, placed)| placed));
            self.arranger.drag = widget.map(|widget| Drag { widget, from, is_resizing: resized.is_some() });
            self.refusal = None;
        }
        response.context_menu(|ui| {
            let pos = ui.min_rect().min;
            if ui.button("Add a text").clicked() {
                commands.push(Command::EditPanel(self.arranger.added(editing, "text", "\"Text\"", pos)));
            }
            if let Selection::Widget(path) = &self.selection
                && ui.button("Delete").clicked()
            {
                commands.push(Command::EditPanel(Edit::DeleteWidget(path.clone())));
            }
        });
        let (Some(drag), Selection::Widget(path)) = (&self.arranger.drag, &self.selection) else { return };
        if response.dragged() {
            painter.rect_stroke(drag.outline(pos), 0, Stroke::new(1.5, palette.accent), StrokeKind::Middle);
        } else if response.drag_stopped() {
            match drag.edit(editing, path, pos) {
                Ok(edit) => commands.push(Command::EditPanel(edit)),
                Err(refusal) => self.refusal = Some(refusal),
            }
        }
    }
}

impl Drag {
    /// In panel units.
    fn distance(&self, pos: Pos2) -> Vec2 {
        snapped((pos - self.from) / self.widget.scale)
    }

    fn size(&self, pos: Pos2) -> Vec2 {
        snapped(self.widget.rect.size() / self.widget.scale + self.distance(pos)).max(Vec2::splat(SNAP))
    }

    fn outline(&self, pos: Pos2) -> Rect {
        let Placed { rect, scale, .. } = self.widget;
        if self.is_resizing {
            Rect::from_min_size(rect.min, self.size(pos) * scale)
        } else {
            rect.translate(self.distance(pos) * scale)
        }
    }

    fn edit(&self, editing: &EditContext, path: &WidgetPath, pos: Pos2) -> Result<Edit, Refusal> {
        let edited = editing.document.draft().edited_block(&editing.top).ok_or(Refusal::DoesNotParse)?;
        let element =
            edited.block.panel.as_ref().and_then(|panel| element_at(panel, path)).ok_or(Refusal::WidgetGone)?;
        let settings = properties(edited, element);
        let value = |(axis, name): (usize, &str)| {
            let written = settings.iter().find(|setting| setting.name == name).and_then(|setting| setting.argument);
            let old = written.map_or(Ok(0.0), |argument| edited.text(argument.value.span).parse::<f32>());
            let old = old.map_err(|_| Refusal::ComputedProperty(name.to_owned()))?;
            let new = if self.is_resizing { self.size(pos)[axis] } else { old + self.distance(pos)[axis] };
            Ok((name.to_owned(), if written.is_none() && new == 0.0 { String::new() } else { new.to_string() }))
        };
        let names = if self.is_resizing { ["width", "height"] } else { ["x", "y"] };
        Ok(Edit::SetProperties {
            widget: path.clone(),
            values: names.into_iter().enumerate().map(value).collect::<Result<_, Refusal>>()?,
        })
    }
}

/// Adding zero turns -0 into 0.
fn snapped(units: Vec2) -> Vec2 {
    (units / SNAP).round() * SNAP + Vec2::ZERO
}
