//! Seeing to it that what is typed into a field takes effect, and before whatever the user does next.
//!
//! A field cannot do this when it is drawn, since the click that ends the typing may be what takes it off the screen.
//! So each leaves word of what its text would do, and the window looks at that before it draws anything.

use eframe::egui::{Context, Event, Id, Key, Plugin, RawInput, Rect, Response};

/// A field that is being typed into.
#[derive(Clone, Copy)]
pub struct OpenField {
    pub id: Id,
    pub area: Rect,
}

impl OpenField {
    pub fn of(response: &Response) -> Self {
        Self { id: response.id, area: response.rect }
    }

    pub fn is_left(self, context: &Context) -> bool {
        !context.memory(|memory| memory.has_focus(self.id)) || is_pressed_outside(context, self.area)
    }
}

pub fn is_pressed_outside(context: &Context, area: Rect) -> bool {
    let is_outside =
        |event: &Event| matches!(event, Event::PointerButton { pos, pressed: true, .. } if !area.contains(*pos));
    context.input(|input| input.events.iter().any(is_outside))
}

/// Keeps letters and what moves the focus in frames of their own. egui moves the focus before it hands out a frame's
/// letters, so in a slow frame they would be dropped or go to the wrong field.
#[derive(Default)]
pub struct LettersInOrder {
    waiting: Vec<Event>,
}

impl Plugin for LettersInOrder {
    fn debug_name(&self) -> &'static str {
        "letters in order"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        input.events.splice(..0, self.waiting.drain(..));
        let first_letter = input.events.iter().position(changes_text);
        let first_move = input.events.iter().position(moves_focus);
        if let Some((letter, focus)) = first_letter.zip(first_move) {
            self.waiting = input.events.split_off(letter.max(focus));
        }
    }

    fn on_end_pass(&mut self, ui: &mut eframe::egui::Ui) {
        if !self.waiting.is_empty() {
            ui.ctx().request_repaint();
        }
    }
}

fn changes_text(event: &Event) -> bool {
    matches!(
        event,
        Event::Text(_) | Event::Paste(_) | Event::Key { key: Key::Backspace | Key::Delete, pressed: true, .. }
    )
}

fn moves_focus(event: &Event) -> bool {
    match event {
        Event::PointerButton { .. } => true,
        Event::Key { key, pressed: true, modifiers, .. } => {
            !changes_text(event) && (*key == Key::Tab || modifiers.command)
        }
        _ => false,
    }
}
