//! Clicking and dragging on the sheet.

use eframe::egui::{
    Align2, Area, CursorIcon, Frame, Id, Order, PointerButton, Pos2, Rect, Role, Sense, Stroke, StrokeKind, TextStyle,
    Ui, Vec2, WidgetInfo, vec2,
};

use super::commands::EditorCommand;
use super::handles::{Handle, Target, end_for, handles, input_written_at, note_frame, place_at, snapped, target_at};
use super::{EditContext, Editor, Pane, Place, Selection};
use crate::drawing::{PartKind, Point};
use crate::editing::{Edit, Pin, Refusal, Signal};
use crate::ui::canvas::{Hit, Surface};
use crate::ui::command::Command;
use crate::ui::theme::Palette;
use crate::value::Name;

pub struct Drag {
    held: Target,
    from: Pos2,
}

impl Editor {
    pub fn draw_on(&mut self, ui: &mut Ui, surface: &Surface, editing: &EditContext, commands: &mut Vec<Command>) {
        let pointer = ui.input(|input| input.pointer.latest_pos());
        let place = pointer.filter(|pos| surface.response.rect.contains(*pos)).map(|pos| place_at(surface, pos));
        let clicked = place.and_then(|place| self.click(ui, surface, place, commands));
        if let Some(pos) = pointer {
            self.drag(ui, surface, editing, pos, commands);
        }
        let (from_menu, menu_place) =
            (self.context_menu(surface, editing, commands), self.menu.as_ref().map(|menu| menu.1));
        let typed = self.typed(ui).and_then(|command| self.unless_for_panel(command, pointer));
        if self.arranger.wanted.is_some() {
            ui.ctx().request_repaint();
        }
        let requests = [(self.wanted.take(), None), (clicked, place), (from_menu, menu_place), (typed, place)];
        for (request, place) in requests {
            if let Some(request) = request {
                self.perform(request, place, surface, editing, commands);
            }
        }
        self.show_popups(ui, commands);
        self.mark_selection(surface);
        mark_handles(ui, surface);
        self.show_advice(ui, surface);
    }

    fn click(
        &mut self,
        ui: &Ui,
        surface: &Surface,
        place: Place,
        commands: &mut Vec<Command>,
    ) -> Option<EditorCommand> {
        let (response, sheet) = (&surface.response, surface.sheet());
        if !response.clicked() && !response.secondary_clicked() {
            return None;
        }
        let spot = surface.spot(place.pos);
        let pointed = target_at(sheet, spot);
        let is_about_pin = match pointed {
            Target::Part(part) if surface.macro_at(Hit::Part(part)).is_some() => response.secondary_clicked(),
            Target::Part(_) | Target::Paper => response.secondary_clicked() || response.double_clicked(),
            _ => false,
        };
        let pin = is_about_pin.then(|| input_written_at(sheet, spot)).flatten();
        let target = pin.map_or(pointed, Target::Handle);
        let keeps_others = response.secondary_clicked();
        self.select(surface, &target, ui.input(|input| input.modifiers.shift || input.modifiers.command), keeps_others);
        self.menu = response.secondary_clicked().then(|| (target.clone(), place));
        match target {
            _ if !response.double_clicked() => None,
            Target::Paper => Some(EditorCommand::Add(String::new())),
            Target::Note(note) => Some(EditorCommand::Comment(Some(note))),
            Target::Wire(pin) | Target::Handle(Handle { pin, is_output: false, .. }) => Some(EditorCommand::Feed(pin)),
            Target::Part(part) | Target::Handle(Handle { part, .. }) => {
                let (inside, part) = (surface.macro_at(Hit::Part(part)), &sheet.parts[part]);
                commands.extend(inside.map(|path| Command::Enter(path.to_owned())));
                match part.kind {
                    PartKind::Expression => {
                        Some(EditorCommand::Feed(Pin { statement: part.owner.clone(), name: part.feeds.clone() }))
                    }
                    _ => inside.is_none().then_some(EditorCommand::Rename),
                }
            }
        }
    }

    /// With `keeps_others`, taking hold of one of several selected boxes leaves them all selected.
    fn select(&mut self, surface: &Surface, target: &Target, is_toggle: bool, keeps_others: bool) {
        self.refusal = None;
        let name = match target {
            Target::Paper if is_toggle => return,
            Target::Paper => return self.selection = Selection::Nothing,
            Target::Note(note) => return self.selection = Selection::Note(*note),
            Target::Wire(pin) | Target::Handle(Handle { pin, is_output: false, .. }) => {
                return self.selection = Selection::Wire(pin.clone());
            }
            Target::Part(part) | Target::Handle(Handle { part, .. }) => &surface.sheet().parts[*part].owner,
        };
        let mut names = self.selection.statements().to_vec();
        match (names.contains(name), is_toggle) {
            (true, _) if keeps_others => {}
            (true, true) => names.retain(|each| each != name),
            (false, true) => names.push(name.clone()),
            (_, false) => names = vec![name.clone()],
        }
        self.selection = Selection::of(names);
    }

    fn drag(&mut self, ui: &Ui, surface: &Surface, editing: &EditContext, pos: Pos2, commands: &mut Vec<Command>) {
        let (response, is_adding) = (&surface.response, ui.input(|input| input.modifiers.shift));
        if response.drag_started_by(PointerButton::Primary) {
            let from = ui.input(|input| input.pointer.press_origin()).unwrap_or(pos);
            let held = target_at(surface.sheet(), surface.spot(from));
            self.select(surface, &held, is_adding, true);
            self.drag = Some(Drag { held, from });
        }
        let is_panning = ui.input(|input| input.modifiers.command || input.multi_touch().is_some());
        let Some(drag) = self.drag.take().filter(|_| !is_panning) else { return };
        let held = part_held(&drag.held).filter(|_| self.arranger.holds(pos)).map(|part| &surface.sheet().parts[part]);
        if held.is_some() {
            self.close_symbols(0);
            if self.pane == Pane::Source {
                self.pane = Pane::Operate;
            }
        }
        match (response.dragged(), held) {
            (true, Some(part)) => hint_at_pointer(ui, pos, &format!("Add a widget for {}", part.owner)),
            (true, None) => self.preview(surface, &drag, pos),
            _ if !response.drag_stopped() => {}
            (false, Some(_)) => match self.arranger.widget_for(editing, signal_held(surface, editing, &drag.held), pos)
            {
                Ok(edit) => commands.push(Command::EditPanel(edit)),
                Err(refusal) => self.refusal = Some(refusal),
            },
            (false, None) => commands.extend(self.let_go(surface, &drag, pos).map(Command::Edit)),
        }
        self.drag = response.dragged().then_some(drag);
    }

    fn preview(&self, surface: &Surface, drag: &Drag, pos: Pos2) {
        let (sheet, pen) = (surface.sheet(), &surface.pen);
        let (stroke, by) = (Stroke::new(1.5, pen.palette.selection), steps(surface, drag, pos));
        let outline = |rect: Rect| {
            pen.painter.rect(rect, 0, stroke.color.gamma_multiply(0.12), stroke, StrokeKind::Middle);
        };
        match &drag.held {
            Target::Paper => outline(Rect::from_two_pos(drag.from, pos)),
            Target::Wire(_) => {}
            Target::Handle(start) => {
                let end = end_for(sheet, start, surface.spot(pos)).map(|end| pen.pos(end.at.spot(0.0, 0.0)));
                let (from, to) = (pen.pos(start.at.spot(0.0, 0.0)), end.unwrap_or(pos));
                pen.painter.line_segment([from, to], stroke);
                if let Some(end) = end {
                    pen.painter.circle_filled(end, 5.0, stroke.color);
                }
            }
            Target::Part(_) | Target::Note(_) => {
                let shift = vec2(by.x as f32, by.y as f32) * pen.lens.scale;
                self.selected_frames(surface).for_each(|frame| outline(frame.translate(shift)));
            }
        }
    }

    fn let_go(&mut self, surface: &Surface, drag: &Drag, pos: Pos2) -> Option<Edit> {
        let sheet = surface.sheet();
        match &drag.held {
            Target::Paper => {
                let (band, mut names) = (Rect::from_two_pos(drag.from, pos), self.selection.statements().to_vec());
                for part in sheet.parts.iter().filter(|part| band.intersects(surface.pen.lens.rect(part.frame()))) {
                    names.extend(Some(part.owner.clone()).filter(|owner| !names.contains(owner)));
                }
                self.selection = Selection::of(names);
                None
            }
            Target::Handle(start) => {
                let end = end_for(sheet, start, surface.spot(pos))?;
                if start.is_output == end.is_output {
                    let both = if start.is_output { Refusal::BothOutputs } else { Refusal::BothInputs };
                    self.refusal = Some(both(start.path(), end.path()));
                    return None;
                }
                let (from, to) = if start.is_output { (start, &end) } else { (&end, start) };
                Some(Edit::Connect { from: from.pin.clone(), to: to.pin.clone() })
            }
            _ => self.moved(surface, steps(surface, drag, pos)).filter(|_| surface.response.rect.contains(pos)),
        }
    }

    pub(super) fn moved(&self, surface: &Surface, by: Point) -> Option<Edit> {
        match &self.selection {
            _ if by == Point::default() => None,
            Selection::Statements(names) => Some(Edit::Move { statements: names.clone(), by }),
            Selection::Note(position) => surface.sheet().notes.get(*position).map(|note| Edit::Note {
                position: Some(*position),
                text: note.text.clone(),
                at: note.at.moved(by.x, by.y),
            }),
            _ => None,
        }
    }

    pub(super) fn selected_frames(&self, surface: &Surface) -> impl Iterator<Item = Rect> {
        let (sheet, names): (_, &[Name]) = (surface.sheet(), self.selection.statements());
        let parts = sheet.parts.iter().filter(|part| names.contains(&part.owner)).map(|part| part.frame());
        let notes = (0..sheet.notes.len()).filter(|note| self.selection == Selection::Note(*note));
        parts.chain(notes.map(|note| note_frame(sheet, note))).map(|frame| surface.pen.lens.rect(frame))
    }

    fn mark_selection(&self, surface: &Surface) {
        let (sheet, pen) = (surface.sheet(), &surface.pen);
        let stroke = Stroke::new(2.0, pen.palette.selection);
        self.selected_frames(surface)
            .for_each(|frame| _ = pen.painter.rect_stroke(frame, 1, stroke, StrokeKind::Outside));
        let Selection::Wire(pin) = &self.selection else { return };
        for handle in handles(sheet).filter(|handle| !handle.is_output && handle.pin == *pin) {
            let wires =
                sheet.wires.iter().filter(|wire| sheet.parts[wire.to.part].input_point(wire.to.pin) == handle.at);
            wires.for_each(|wire| pen.line(&wire.points, Stroke { width: 3.0, ..stroke }, None));
            pen.painter.circle_filled(pen.pos(handle.at.spot(0.0, 0.0)), 4.0, stroke.color);
        }
    }

    /// How to begin on an empty sheet, and why the last edit was refused.
    fn show_advice(&self, ui: &Ui, surface: &Surface) {
        let (rect, pen) = (surface.response.rect, &surface.pen);
        if surface.sheet().parts.is_empty() && self.palette.is_none() {
            let advice = "Point here and type a name, such as Command, RS or Output.";
            let font = TextStyle::Body.resolve(ui.style());
            pen.painter.text(rect.center(), Align2::CENTER_CENTER, advice, font, pen.palette.faint);
        }
        self.show_refusal(ui, rect);
    }

    /// At the foot of `rect`.
    pub(super) fn show_refusal(&self, ui: &Ui, rect: Rect) {
        // A prompt shows the refusal of its own text.
        if let Some(refusal) = self.refusal.as_ref().filter(|_| self.prompt.is_none()) {
            let area =
                Area::new(Id::unique("refusal")).order(Order::Tooltip).interactable(false).pivot(Align2::CENTER_BOTTOM);
            area.fixed_pos(rect.center_bottom() - vec2(0.0, 8.0)).show(ui.ctx(), |ui| {
                Frame::popup(ui.style()).stroke((1.0, Palette::of(ui).fault)).show(ui, |ui| {
                    ui.set_max_width(rect.width() - 40.0);
                    ui.colored_label(Palette::of(ui).fault, format!("Not done: {refusal}"));
                });
            });
        }
    }
}

fn steps(surface: &Surface, drag: &Drag, pos: Pos2) -> Point {
    snapped(((pos - drag.from) / surface.pen.lens.scale).into())
}

fn part_held(held: &Target) -> Option<usize> {
    if let Target::Part(part) | Target::Handle(Handle { part, .. }) = held { Some(*part) } else { None }
}

/// What is being dragged. A box with no faceplate stands for its first output.
fn signal_held(surface: &Surface, editing: &EditContext, held: &Target) -> Option<Signal> {
    let part = part_held(held)?;
    let (hit, owner) = match held {
        Target::Handle(handle) => (surface.hit(surface.pen.pos(handle.at.spot(0.0, 0.0))), None),
        _ => (None, Some(&surface.sheet().parts[part].owner)),
    };
    Signal::dragged(
        editing.program,
        editing.instance,
        owner,
        surface.paths(hit.unwrap_or(Hit::Part(part))).first().copied(),
    )
}

fn hint_at_pointer(ui: &Ui, pos: Pos2, hint: &str) {
    ui.ctx().set_cursor_icon(CursorIcon::Copy);
    let area =
        Area::new(Id::unique("drop")).order(Order::Tooltip).interactable(false).fixed_pos(pos + vec2(12.0, 12.0));
    area.show(ui.ctx(), |ui| Frame::popup(ui.style()).show(ui, |ui| ui.add(eframe::egui::Label::new(hint).extend())));
}

/// Marks the pins, with squares since a ring means inversion, and names them for screen readers.
fn mark_handles(ui: &Ui, surface: &Surface) {
    let pen = &surface.pen;
    for (number, handle) in handles(surface.sheet()).enumerate().filter(|_| pen.is_detailed()) {
        let rect = Rect::from_center_size(pen.pos(handle.at.spot(0.0, 0.0)), Vec2::splat(0.8 * pen.lens.scale));
        if !surface.response.rect.contains_rect(rect) {
            continue;
        }
        let label = || format!("{} {}", if handle.is_output { "from" } else { "into" }, handle.path());
        let response = ui.interact(rect, ui.scope_id().with(("pin", number)), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, label()));
        let side = pen.lens.scale * if response.contains_pointer() { 0.55 } else { 0.25 };
        pen.block(Rect::from_center_size(rect.center(), Vec2::splat(side)), pen.palette.selection);
    }
}
