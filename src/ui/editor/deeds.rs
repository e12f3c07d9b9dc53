//! What keys, the context menu and the tool bar can ask for on a sheet.

use eframe::egui::{Button, Event, Key, Popup, Ui, ViewportCommand};

use super::gestures::place_at;
use super::handles::{Handle, Target, snapped};
use super::palette::Palette;
use super::prompt::{Prompt, Question};
use super::{Editor, Pane, Place, Selection, Work};
use crate::drawing::{Area, Point};
use crate::editing::{Edit, Pin, Refusal};
use crate::ui::canvas::Surface;
use crate::ui::command::Command;
use crate::ui::settings::Tab;

/// The room that is looked for when a box is added with the pointer elsewhere, in grid units.
const ROOM: Point = Point { x: 9, y: 6 };

/// Unlike an [`Edit`], it may depend on the selection or need an answer first.
pub enum Deed {
    Edit(Edit),
    /// With the first letters of a name.
    Add(String),
    /// A new one, or the one at this position.
    Comment(Option<usize>),
    Feed(Pin),
    Rename,
    MakeMacro,
    Nudge(Point),
    SelectAll,
    Delete,
    Copy,
    Cut,
    Paste(String),
}

impl Editor {
    /// Whether the pointer is on the operator panel, whose own keys then apply.
    pub fn leaves_keys_to_panel(&self, ui: &Ui) -> bool {
        self.pane == Pane::Operate
            && ui.input(|input| input.pointer.latest_pos()).is_some_and(|pos| self.arranger.holds(pos))
    }

    pub(super) fn typed(&self, ui: &Ui) -> Option<Deed> {
        let is_covered = Popup::is_any_open(ui.ctx()) || ui.memory(|memory| memory.top_modal_layer().is_some());
        let is_asking = self.prompt.is_some() || self.palette.is_some();
        if is_covered || is_asking || ui.ctx().text_edit_focused() || self.leaves_keys_to_panel(ui) {
            return None;
        }
        let events = ui.input(|input| input.events.clone());
        let letters =
            events.iter().filter_map(|event| if let Event::Text(text) = event { Some(text.as_str()) } else { None });
        let letters: String = letters.collect();
        let nudge = |x, y| Deed::Nudge(Point { x, y });
        let deed = |event: Event| match event {
            Event::Text(_) if !letters.trim().is_empty() => Some(Deed::Add(letters.clone())),
            Event::Copy => Some(Deed::Copy),
            Event::Cut => Some(Deed::Cut),
            Event::Paste(text) => Some(Deed::Paste(text)),
            Event::Key { key, pressed: true, modifiers, .. } => match key {
                Key::A if modifiers.command => Some(Deed::SelectAll),
                Key::Delete | Key::Backspace => Some(Deed::Delete),
                Key::F2 => Some(Deed::Rename),
                Key::ArrowLeft => Some(nudge(-1, 0)),
                Key::ArrowRight => Some(nudge(1, 0)),
                Key::ArrowUp => Some(nudge(0, -1)),
                Key::ArrowDown => Some(nudge(0, 1)),
                _ => None,
            },
            _ => None,
        };
        events.into_iter().find_map(deed)
    }

    pub(super) fn context_menu(&self, surface: &Surface, work: &Work, commands: &mut Vec<Command>) -> Option<Deed> {
        let ((target, place), mut chosen) = (self.menu.as_ref()?, None);
        surface.response.context_menu(|ui| {
            for (label, keys, deed) in offered(target, surface, work) {
                if ui.add(Button::new(label).shortcut_text(keys)).clicked() {
                    chosen = Some(deed);
                }
            }
            match target {
                Target::Paper if ui.add(Button::new("Paste").shortcut_text("Ctrl+V")).clicked() => {
                    ui.ctx().send_viewport_cmd(ViewportCommand::RequestPaste);
                }
                Target::Part(_) if ui.button("Properties...").clicked() => {
                    commands.push(Command::ShowTab(Tab::Properties))
                }
                _ => {}
            }
            let pos = if let Target::Handle(pin) = target { surface.pen.pos(pin.at.spot(0.0, 0.0)) } else { place.pos };
            if let Some(hit) = surface.hit(pos).filter(|hit| !surface.paths(*hit).is_empty()) {
                ui.separator();
                commands.extend(surface.menu(ui, hit).into_iter().map(Command::from));
            }
        });
        chosen
    }

    /// `place` is where the pointer is, if that is on the sheet.
    pub(super) fn perform(
        &mut self,
        deed: Deed,
        place: Option<Place>,
        surface: &Surface,
        work: &Work,
        commands: &mut Vec<Command>,
    ) {
        let Some(subject) = work.subject() else {
            return self.refusal = Some(Refusal::DoesNotParse);
        };
        let (sheet, names) = (surface.sheet(), self.selection.statements().to_vec());
        let beside = self.selected_frames(surface).next().map(|frame| place_at(surface, frame.left_bottom()));
        let place = place.unwrap_or_else(|| free_place(surface));
        let mut ask = |question, text: &str, place| self.prompt = Some(Prompt::new(question, text, place));
        let mut edit = |edit| commands.push(Command::Edit(edit));
        match (deed, &self.selection) {
            (Deed::Edit(it), _) => edit(it),
            (Deed::Add(query), _) => self.palette = Some(Palette::new(subject, query, place)),
            (Deed::Comment(position), _) => match position.and_then(|position| sheet.notes.get(position)) {
                Some(note) => ask(Question::Comment(position), &note.text, Place { at: note.at, ..place }),
                None => ask(Question::Comment(None), "", place),
            },
            (Deed::Feed(pin), _) => {
                let written = subject.written(&pin).ok().flatten().filter(|written| !written.is_open());
                ask(Question::Feed(pin), written.map_or("", |written| subject.text(written.span)), place);
            }
            (Deed::Rename, Selection::Statements(names)) if names.len() == 1 => {
                ask(Question::Rename(names[0].clone()), names[0].as_str(), beside.unwrap_or(place));
            }
            (Deed::MakeMacro, _) => ask(Question::MacroName(names), "", beside.unwrap_or(place)),
            (Deed::Nudge(by), _) => self.moved(surface, by).into_iter().for_each(edit),
            (Deed::SelectAll, _) => {
                self.selection =
                    Selection::of(subject.block.statements.iter().map(|it| it.name.name.clone()).collect());
            }
            (deed @ (Deed::Copy | Deed::Cut), Selection::Statements(_)) => {
                surface.response.ctx.copy_text(subject.copy(&names));
                matches!(deed, Deed::Cut).then(|| edit(Edit::Delete(names)));
            }
            (Deed::Paste(text), _) => edit(Edit::Paste { text, at: place.at }),
            (Deed::Delete, Selection::Statements(_)) => edit(Edit::Delete(names)),
            (Deed::Delete, Selection::Wire(pin)) => edit(Edit::Feed { to: pin.clone(), text: String::new() }),
            (Deed::Delete, Selection::Note(note)) => {
                edit(Edit::Note { position: Some(*note), text: String::new(), at: place.at })
            }
            (Deed::Delete, Selection::Widget(path)) if work.is_live() => {
                commands.push(Command::EditPanel(Edit::DeleteWidget(path.clone())));
            }
            (Deed::Rename | Deed::Copy | Deed::Cut | Deed::Delete, _) => {}
        }
    }
}

fn offered(target: &Target, surface: &Surface, work: &Work) -> Vec<(&'static str, &'static str, Deed)> {
    let delete = ("Delete", "Del", Deed::Delete);
    match target {
        Target::Paper => {
            vec![("Add a block...", "", Deed::Add(String::new())), ("Add a comment...", "", Deed::Comment(None))]
        }
        Target::Note(note) => vec![("Change the text...", "", Deed::Comment(Some(*note))), delete],
        Target::Wire(pin) | Target::Handle(Handle { pin, is_output: false, .. }) => vec![
            ("Invert", "", Deed::Edit(Edit::Invert(pin.clone()))),
            ("Type a value...", "", Deed::Feed(pin.clone())),
            ("Disconnect", "Del", Deed::Delete),
        ],
        Target::Part(part) | Target::Handle(Handle { part, .. }) => {
            let Some(name) = surface.sheet().parts.get(*part).map(|part| &part.owner) else { return Vec::new() };
            let pins = work.subject().and_then(|subject| subject.pins(subject.block.statement(name)?));
            let add_input = ("Add an input", "", Deed::Edit(Edit::AddInput(name.clone())));
            let mut deeds = Vec::from_iter(pins.filter(|pins| pins.callee.is_extensible()).map(|_| add_input));
            deeds.extend([
                ("Rename...", "F2", Deed::Rename),
                ("Copy", "Ctrl+C", Deed::Copy),
                ("Cut", "Ctrl+X", Deed::Cut),
                delete,
            ]);
            deeds
        }
    }
}

/// The first empty place in sight, in reading order.
fn free_place(surface: &Surface) -> Place {
    let [min, max] = [surface.response.rect.min, surface.response.rect.max].map(|pos| snapped(surface.spot(pos)));
    let is_free = |at: &Point| {
        let room = Area { min: at.moved(-2, -1), max: at.moved(ROOM.x - 3, ROOM.y - 2) };
        !surface.sheet().parts.iter().any(|part| part.footprint().overlaps(room))
    };
    let rows = (min.y + 2..max.y - 3).step_by(ROOM.y as usize);
    let mut places = rows.flat_map(|y| (min.x + 3..max.x - 5).step_by(ROOM.x as usize).map(move |x| Point { x, y }));
    let at = places.find(is_free).unwrap_or(Point { x: min.x.midpoint(max.x), y: min.y.midpoint(max.y) });
    Place { pos: surface.pen.pos(at.spot(0.0, 0.0)), at }
}
