//! What keys, the context menu and the tool bar can ask for on a sheet.

use eframe::egui::{Button, Event, Key, Popup, Pos2, Ui, ViewportCommand, vec2};

use super::handles::{Handle, Target, place_at, snapped};
use super::palette::Palette;
use super::prompt::{Prompt, Question};
use super::{EditContext, Editor, Pane, PanelCommand, Place, Selection, pin_menu};
use crate::drawing::{Area, Point};
use crate::editing::{Edit, Pin, Refusal, is_widget};
use crate::iec::BodyLanguage;
use crate::ui::canvas::Surface;
use crate::ui::command::Command;
use crate::ui::settings::Tab;

/// The room that is looked for when a box is added with the pointer elsewhere, in grid units.
const ROOM: Point = Point { x: 9, y: 6 };

/// Unlike an [`Edit`], it may depend on the selection or need an answer first.
pub enum EditorCommand {
    Edit(Edit),
    /// Opens the palette, with the letters that have been typed so far.
    Add(String),
    /// Asks for the text of a new comment, or of the comment at this position.
    Comment(Option<usize>),
    Feed(Pin),
    Rename,
    MakeMacro,
    AddTextMacro(BodyLanguage),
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

    /// Whether the keys are for what is drawn, and not for a field, a menu or the panel.
    pub(super) fn takes_keys(&self, ui: &Ui) -> bool {
        let is_covered = Popup::is_any_open(ui.ctx()) || ui.memory(|memory| memory.top_modal_layer().is_some());
        let is_asking =
            self.prompt.is_some() || self.palette.is_some() || self.arranger.is_asking() || self.form.is_picking();
        !(is_covered
            || is_asking
            || self.box_list.is_some()
            || ui.ctx().text_edit_focused()
            || self.leaves_keys_to_panel(ui))
    }

    pub(super) fn typed(&self, ui: &Ui) -> Option<EditorCommand> {
        if !self.takes_keys(ui) {
            return None;
        }
        let events = ui.input(|input| input.events.clone());
        let letters =
            events.iter().filter_map(|event| if let Event::Text(text) = event { Some(text.as_str()) } else { None });
        let letters: String = letters.collect();
        let nudge = |x, y| EditorCommand::Nudge(Point { x, y });
        let request = |event: Event| match event {
            Event::Text(_) if !letters.trim().is_empty() => Some(EditorCommand::Add(letters.clone())),
            Event::Copy => Some(EditorCommand::Copy),
            Event::Cut => Some(EditorCommand::Cut),
            Event::Paste(text) => Some(EditorCommand::Paste(text)),
            Event::Key { key, pressed: true, modifiers, .. } => match key {
                Key::A if modifiers.command => Some(EditorCommand::SelectAll),
                Key::Delete | Key::Backspace => Some(EditorCommand::Delete),
                Key::F2 => Some(EditorCommand::Rename),
                Key::ArrowLeft => Some(nudge(-1, 0)),
                Key::ArrowRight => Some(nudge(1, 0)),
                Key::ArrowUp => Some(nudge(0, -1)),
                Key::ArrowDown => Some(nudge(0, 1)),
                _ => None,
            },
            _ => None,
        };
        events.into_iter().find_map(request)
    }

    /// Hands a key's command to the panel if it is meant for that, and otherwise gives it back.
    pub(super) fn unless_for_panel(&mut self, command: EditorCommand, pointer: Option<Pos2>) -> Option<EditorCommand> {
        let pos = pointer.filter(|pos| self.arranger.holds(*pos));
        let has_widget = self.selection.widget().is_some();
        self.arranger.wanted = Some(match command {
            _ if self.pane == Pane::Source => return Some(command),
            EditorCommand::Add(query) if pos.is_some() => PanelCommand::Add(query, pos),
            EditorCommand::Paste(text) if is_widget(&text) => PanelCommand::Paste(text, pos),
            EditorCommand::Copy if has_widget => PanelCommand::Copy,
            EditorCommand::Cut if has_widget => PanelCommand::Cut,
            EditorCommand::Delete if has_widget => PanelCommand::Delete,
            EditorCommand::Nudge(by) if has_widget => PanelCommand::Nudge(vec2(by.x as f32, by.y as f32)),
            command => return Some(command),
        });
        None
    }

    pub(super) fn context_menu(
        &self,
        surface: &Surface,
        editing: &EditContext,
        commands: &mut Vec<Command>,
    ) -> Option<EditorCommand> {
        let ((target, place), mut chosen) = (self.menu.as_ref()?, None);
        surface.response.context_menu(|ui| {
            for (label, keys, request) in offered(target, surface, editing) {
                if ui.add(Button::new(label).shortcut_text(keys)).clicked() {
                    chosen = Some(request);
                }
            }
            match target {
                Target::Wire(pin) | Target::Handle(Handle { pin, is_output: false, .. }) => {
                    if let Some(edit) = editing.edited_block().and_then(|edited| pin_menu::show(ui, edited, pin)) {
                        chosen = Some(EditorCommand::Edit(edit));
                    }
                }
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
        request: EditorCommand,
        place: Option<Place>,
        surface: &Surface,
        editing: &EditContext,
        commands: &mut Vec<Command>,
    ) {
        let Some(edited) = editing.edited_block() else {
            return self.refusal = Some(Refusal::DoesNotParse);
        };
        let (sheet, names) = (surface.sheet(), self.selection.statements().to_vec());
        let beside = self.selected_frames(surface).next().map(|frame| place_at(surface, frame.left_bottom()));
        let place = place.unwrap_or_else(|| free_place(surface));
        let mut ask = |question, text: &str, place| self.prompt = Some(Prompt::new(question, text, place));
        let mut edit = |edit| commands.push(Command::Edit(edit));
        match (request, &self.selection) {
            (EditorCommand::Edit(it), _) => edit(it),
            (EditorCommand::Add(query), _) => self.palette = Some(Palette::new(edited, query, place)),
            (EditorCommand::Comment(position), _) => match position.and_then(|position| sheet.notes.get(position)) {
                Some(note) => ask(Question::Comment(position), &note.text, Place { at: note.at, ..place }),
                None => ask(Question::Comment(None), "", place),
            },
            (EditorCommand::Feed(pin), _) => {
                let written = edited.written(&pin).ok().flatten().filter(|written| !written.is_open());
                ask(Question::Feed(pin), written.map_or("", |written| edited.text(written.span)), place);
            }
            (EditorCommand::Rename, Selection::Statements(names)) if names.len() == 1 => {
                ask(Question::Rename(names[0].clone()), names[0].as_str(), beside.unwrap_or(place));
            }
            (EditorCommand::MakeMacro, _) => ask(Question::MacroName(names), "", beside.unwrap_or(place)),
            (EditorCommand::AddTextMacro(language), _) => ask(Question::TextMacroName(language), "", place),
            (EditorCommand::Nudge(by), _) => {
                if let Some(moved) = self.moved(surface, by) {
                    edit(moved);
                }
            }
            (EditorCommand::SelectAll, _) => {
                self.selection = Selection::of(edited.block.statements.iter().map(|it| it.name.name.clone()).collect());
            }
            (request @ (EditorCommand::Copy | EditorCommand::Cut), Selection::Statements(_)) => {
                surface.response.ctx.copy_text(edited.copy(&names));
                if matches!(request, EditorCommand::Cut) {
                    edit(Edit::Delete(names));
                }
            }
            (EditorCommand::Paste(text), _) => edit(Edit::Paste { text, at: place.at }),
            (EditorCommand::Delete, Selection::Statements(_)) => edit(Edit::Delete(names)),
            (EditorCommand::Delete, Selection::Wire(pin)) => edit(Edit::Feed { to: pin.clone(), text: String::new() }),
            (EditorCommand::Delete, Selection::Note(note)) => {
                edit(Edit::Note { position: Some(*note), text: String::new(), at: place.at })
            }

            (EditorCommand::Rename | EditorCommand::Copy | EditorCommand::Cut | EditorCommand::Delete, _) => {}
        }
    }
}

fn offered(
    target: &Target,
    surface: &Surface,
    editing: &EditContext,
) -> Vec<(&'static str, &'static str, EditorCommand)> {
    let delete = ("Delete", "Del", EditorCommand::Delete);
    match target {
        Target::Paper => {
            vec![
                ("Add a block...", "", EditorCommand::Add(String::new())),
                ("Add an ST macro...", "", EditorCommand::AddTextMacro(BodyLanguage::Text)),
                ("Add a ladder macro...", "", EditorCommand::AddTextMacro(BodyLanguage::Ladder)),
                ("Add an SFC macro...", "", EditorCommand::AddTextMacro(BodyLanguage::Chart)),
                ("Add a comment...", "", EditorCommand::Comment(None)),
            ]
        }
        Target::Note(note) => vec![("Change the text...", "", EditorCommand::Comment(Some(*note))), delete],
        Target::Wire(pin) | Target::Handle(Handle { pin, is_output: false, .. }) => vec![
            ("Invert", "", EditorCommand::Edit(Edit::Invert(pin.clone()))),
            ("Type a value...", "", EditorCommand::Feed(pin.clone())),
            ("Disconnect", "Del", EditorCommand::Delete),
        ],
        Target::Part(part) | Target::Handle(Handle { part, .. }) => {
            let Some(name) = surface.sheet().parts.get(*part).map(|part| &part.owner) else { return Vec::new() };
            let pins = editing.edited_block().and_then(|edited| edited.pins(edited.block.statement(name)?));
            let add_input = ("Add an input", "", EditorCommand::Edit(Edit::AddInput(name.clone())));
            let mut requests = Vec::from_iter(pins.filter(|pins| pins.callee.is_extensible()).map(|_| add_input));
            requests.extend([
                ("Rename...", "F2", EditorCommand::Rename),
                ("Copy", "Ctrl+C", EditorCommand::Copy),
                ("Cut", "Ctrl+X", EditorCommand::Cut),
                delete,
            ]);
            requests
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
