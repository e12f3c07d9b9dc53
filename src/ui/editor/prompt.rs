//! One line of text that is asked for on the sheet: a name, a value or a comment.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::text_edit::TextEditState;
use eframe::egui::{Id, Key, Popup, PopupCloseBehavior, TextEdit, Ui};

use super::{Editor, Place};
use crate::editing::{Edit, Pin};
use crate::ui::command::Command;
use crate::value::Name;

pub enum Question {
    Rename(Name),
    Feed(Pin),
    Comment(Option<usize>),
    MacroName(Vec<Name>),
}

pub struct Prompt {
    question: Question,
    line: Line,
    place: Place,
}

/// A field that keeps the focus for as long as it is shown.
pub struct Line {
    pub text: String,
    /// Where the selection starts when it is first shown. It runs to the end.
    selected_from: Option<usize>,
}

impl Line {
    /// Typing goes on behind the text.
    pub fn begun(text: String) -> Self {
        Self { selected_from: Some(text.chars().count()), text }
    }

    /// Says whether Enter was pressed.
    pub fn show(&mut self, ui: &mut Ui, label: &str) -> bool {
        let id = Id::unique("line");
        let had_focus = ui.memory(|memory| memory.has_focus(id)) && !ui.is_sizing_pass();
        // A field with no focus drops its selection.
        if let Some(start) = self.selected_from.take_if(|_| had_focus) {
            let ([from, to], mut state) =
                ([start, self.text.chars().count()].map(CCursor::new), TextEditState::default());
            state.cursor.set_char_range(Some(CCursorRange::two(from, to)));
            state.store(ui.ctx(), id);
        }
        let field =
            ui.add(TextEdit::singleline(&mut self.text).id(id).hint_text(label).return_key(None).desired_width(250.0));
        ui.ctx().accesskit_node_builder(id, |node| node.set_label(label));
        if !field.has_focus() {
            field.request_focus();
        }
        had_focus && ui.input(|input| input.key_pressed(Key::Enter))
    }
}

impl Prompt {
    pub fn new(question: Question, text: &str, place: Place) -> Self {
        Self { question, line: Line { text: text.to_owned(), selected_from: Some(0) }, place }
    }

    fn show(&mut self, ui: &mut Ui) -> Option<Edit> {
        let label = match self.question {
            Question::Rename(_) => "New name",
            Question::Feed(_) => "A constant, a signal or an expression",
            Question::Comment(_) => "Comment",
            Question::MacroName(_) => "The macro's name",
        };
        ui.weak(format!("{label}:"));
        let text = self.line.show(ui, label).then(|| self.line.text.clone())?;
        Some(match &self.question {
            Question::Rename(from) => Edit::Rename { from: from.clone(), to: text },
            Question::Feed(pin) => Edit::Feed { to: pin.clone(), text },
            Question::Comment(position) => Edit::Note { position: *position, text, at: self.place.at },
            Question::MacroName(statements) => Edit::MakeMacro { statements: statements.clone(), name: text },
        })
    }
}

impl Editor {
    pub(super) fn show_popups(&mut self, ui: &Ui, commands: &mut Vec<Command>) {
        let popup = |name: &str, place: Place| {
            let popup = Popup::new(Id::unique(name), ui.ctx().clone(), place.pos, ui.layer_id());
            popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).gap(6.0)
        };
        let mut is_open = true;
        if let Some(prompt) = &mut self.prompt {
            let shown = popup("prompt", prompt.place).open_bool(&mut is_open).show(|ui| prompt.show(ui));
            commands.extend(shown.and_then(|shown| shown.inner).map(Command::Edit));
        } else if let Some(palette) = &mut self.palette {
            let place = palette.place;
            let shown =
                popup("palette", place).open_bool(&mut is_open).show(|ui| palette.show(ui).map(|it| it.edit(place.at)));
            match shown.and_then(|shown| shown.inner) {
                Some(Some(edit)) => commands.push(Command::Edit(edit)),
                Some(None) => {
                    (self.palette, self.prompt) = (None, Some(Prompt::new(Question::Comment(None), "", place)))
                }
                None => {}
            }
        }
        if !is_open {
            (self.palette, self.prompt, self.refusal) = (None, None, None);
        }
    }
}
