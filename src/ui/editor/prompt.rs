//! One line of text that is asked for on the sheet: a name, a value or a comment.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::text_edit::TextEditState;
use eframe::egui::{Context, Id, Key, Label, Popup, PopupCloseBehavior, Rect, RichText, TextEdit, Ui};

use super::{Editor, Place};
use crate::editing::{BodyEdit, Edit, Pin, Refusal};
use crate::iec::BodyLanguage;
use crate::ui::command::Command;
use crate::ui::theme::Palette;
use crate::ui::typing::is_pressed_outside;
use crate::value::Name;

const REFUSAL_WIDTH: f32 = 360.0;
const MOST_CHOICES: usize = 12;

pub enum Question {
    Rename(Name),
    Feed(Pin),
    Comment(Option<usize>),
    MacroName(Vec<Name>),
    TextMacroName(BodyLanguage),
    Body(BodyQuestion),
    /// The first of the two questions for a new enumeration, which is to be this statement's type.
    EnumerationName(Name),
    EnumerationValues {
        name: String,
        statement: Name,
    },
}

/// A text for a part of a rung or a chart.
pub struct BodyQuestion {
    pub label: &'static str,
    /// What it is likely to be. Any other text will do too.
    pub choices: Vec<String>,
    pub edit: Box<dyn Fn(String) -> BodyEdit>,
}

pub struct Prompt {
    question: Question,
    line: Line,
    place: Place,
    /// Where it was last drawn.
    area: Rect,
    /// The text that it began with, or that was last refused.
    tried: String,
    /// Whether the click that is under way has submitted its text. If it is still open then, that was refused.
    outlasts_click: bool,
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
        let id = Id::unique(("line", ui.layer_id()));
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
        let line = Line { text: text.to_owned(), selected_from: Some(0) };
        Self { question, line, place, area: Rect::NOTHING, tried: text.to_owned(), outlasts_click: false }
    }

    /// A click elsewhere counts as Enter, if something new has been typed.
    pub fn finish_typing(&mut self, context: &Context, is_interrupted: bool) -> Option<Edit> {
        let is_clicked_away = is_pressed_outside(context, self.area);
        let is_finished = (is_interrupted || is_clicked_away) && self.line.text != self.tried;
        if is_clicked_away {
            self.outlasts_click = is_finished;
        }
        is_finished.then(|| self.submit())?
    }

    fn show(&mut self, ui: &mut Ui, refusal: Option<&Refusal>) -> Option<Edit> {
        let label = match self.question {
            Question::Rename(_) => "New name",
            Question::Feed(_) => "A constant, a signal or an expression",
            Question::Comment(_) => "Comment",
            Question::MacroName(_) | Question::TextMacroName(_) => "The macro's name",
            Question::Body(ref question) => question.label,
            Question::EnumerationName(_) => "The enumeration's name",
            Question::EnumerationValues { .. } => "Its values, such as Hand, Off, Auto",
        };
        ui.weak(format!("{label}:"));
        let is_entered = self.line.show(ui, label) | self.offer_choices(ui);
        if let Some(refusal) = refusal {
            ui.set_max_width(REFUSAL_WIDTH);
            ui.add(Label::new(RichText::new(format!("Not done: {refusal}")).color(Palette::of(ui).fault)).wrap());
        }
        self.area = ui.min_rect();
        is_entered.then(|| self.submit())?
    }

    /// Says whether one was clicked.
    fn offer_choices(&mut self, ui: &mut Ui) -> bool {
        let Question::Body(question) = &self.question else { return false };
        let typed = if self.line.text == self.tried { String::new() } else { self.line.text.to_lowercase() };
        let mut fitting = question.choices.iter().filter(|it| it.to_lowercase().starts_with(&typed)).take(MOST_CHOICES);
        ui.set_max_width(REFUSAL_WIDTH);
        let chosen = ui.horizontal_wrapped(|ui| fitting.by_ref().filter(|it| ui.button(*it).clicked()).last()).inner;
        chosen.map(|chosen| self.line.text.clone_from(chosen)).is_some()
    }

    /// None if the answer leads to another question.
    fn submit(&mut self) -> Option<Edit> {
        let text = self.line.text.clone();
        self.tried.clone_from(&text);
        Some(match &self.question {
            Question::Rename(from) => Edit::Rename { from: from.clone(), to: text },
            Question::Feed(pin) => Edit::Feed { to: pin.clone(), text },
            Question::Comment(position) => Edit::Note { position: *position, text, at: self.place.at },
            Question::MacroName(statements) => Edit::MakeMacro { statements: statements.clone(), name: text },
            Question::TextMacroName(language) => {
                Edit::AddTextMacro { name: text, language: *language, at: self.place.at }
            }
            Question::Body(question) => Edit::Body((question.edit)(text)),
            Question::EnumerationName(statement) => {
                *self =
                    Self::new(Question::EnumerationValues { name: text, statement: statement.clone() }, "", self.place);
                return None;
            }
            Question::EnumerationValues { name, statement } => {
                Edit::AddEnumeration { name: name.clone(), values: text, statement: statement.clone() }
            }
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
            let shown =
                popup("prompt", prompt.place).open_bool(&mut is_open).show(|ui| prompt.show(ui, self.refusal.as_ref()));
            commands.extend(shown.and_then(|shown| shown.inner).map(Command::Edit));
            is_open |= prompt.outlasts_click && !ui.input(|input| input.key_pressed(Key::Escape));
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
