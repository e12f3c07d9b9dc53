//! Rows of a label, a field to type into, and a button that offers what the field could hold.

use eframe::egui::{
    Button, Color32, Context, Id, Key, Pos2, Role, Shape, Stroke, TextEdit, TextStyle, Ui, WidgetInfo, vec2,
};
use rustc_hash::FxHashMap;

use super::picker::{OpenPicker, Pick, Picker};
use crate::ui::command::Command;
use crate::ui::typing::OpenField;

/// The width of a label, its field and its button together.
pub const COLUMN_WIDTH: f32 = 315.0;
const FIELD_WIDTH: f32 = 185.0;
const BUTTON_WIDTH: f32 = 24.0;

#[derive(Default)]
pub struct Form {
    /// What has been typed into each row and not taken. After a refusal it stays, to be mended.
    texts: FxHashMap<Id, String>,
    typing: Option<Typing>,
    /// The row whose text is being carried out.
    submitted: Option<Id>,
    picker: Option<OpenPicker>,
}

struct Typing {
    field: OpenField,
    row: Id,
    command: Command,
}

pub struct Row<'a> {
    pub label: String,
    pub hint: String,
    pub text: String,
    /// What typing a text does.
    pub command: Box<dyn Fn(String) -> Command + 'a>,
    /// Makes the picker, once its button is pressed.
    pub picker: Option<Box<dyn Fn() -> Picker + 'a>>,
    /// Shown on the button.
    pub colour: Option<Color32>,
}

impl<'a> Row<'a> {
    pub fn new(label: &str, hint: &str, text: &str, command: impl Fn(String) -> Command + 'a) -> Self {
        let [label, hint, text] = [label, hint, text].map(str::to_owned);
        Self { label, hint, text, command: Box::new(command), picker: None, colour: None }
    }

    pub fn with_picker(self, picker: impl Fn() -> Picker + 'a) -> Self {
        Self { picker: Some(Box::new(picker)), ..self }
    }
}

impl Form {
    /// The edit that has been typed, once the user has left its field. Escape takes it back.
    pub fn finish_typing(&mut self, context: &Context, is_interrupted: bool) -> Option<Command> {
        let Typing { row, command, .. } = self.typing.take_if(|it| is_interrupted || it.field.is_left(context))?;
        if context.input(|input| input.key_pressed(Key::Escape)) {
            self.texts.remove(&row);
            return None;
        }
        self.submitted = Some(row);
        Some(command)
    }

    /// Forgets the text that was submitted, once the edit has been accepted.
    pub fn conclude(&mut self, is_accepted: bool) {
        if let Some(row) = self.submitted.take().filter(|_| is_accepted) {
            self.texts.remove(&row);
        }
    }

    pub fn is_picking(&self) -> bool {
        self.picker.is_some()
    }

    /// Shows the picker that is open. Gives what is picked in this frame, and where the picker was.
    pub(super) fn pick(&mut self, ui: &Ui, owner: Id) -> Option<(Pick, Pos2)> {
        let mut picker = self.picker.take().filter(|picker| picker.owner == owner)?;
        let (pick, is_open) = picker.show(ui);
        let pick = pick.map(|pick| (pick, picker.button.left_top()));
        self.picker = is_open.then_some(picker);
        pick
    }

    /// `owner` tells apart the things that can be selected.
    pub(super) fn row(&mut self, ui: &mut Ui, owner: Id, row: &Row) {
        ui.label(format!("{}:", row.label)).on_hover_text(&row.hint);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            self.field(ui, owner, row);
            let Some(picker) = &row.picker else { return };
            let button = Button::new("").min_size(vec2(BUTTON_WIDTH, ui.spacing().interact_size.y));
            let button = ui.add(if let Some(colour) = row.colour { button.fill(colour) } else { button });
            button.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Choose {}", row.label)));
            let ink = row.colour.map_or(ui.visuals().text_color(), |it| {
                if it.intensity() < 0.5 { Color32::WHITE } else { Color32::BLACK }
            });
            let arrow = [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)].map(|corner| button.rect.center() + corner);
            ui.painter().add(Shape::convex_polygon(arrow.to_vec(), ink, Stroke::NONE));
            if button.clicked() && self.picker.take().is_none_or(|open| open.button != button.rect) {
                self.picker = Some(OpenPicker::new(owner, &row.label, button.rect, picker()));
            }
        });
    }

    fn field(&mut self, ui: &mut Ui, owner: Id, row: &Row) {
        // The field stays the same when its owner is renamed, so that the click which ends the renaming reaches it.
        let (id, key) = (Id::unique(("property", &row.label)), owner.with((&row.label, &row.text)));
        let mut text = self.texts.get(&key).unwrap_or(&row.text).clone();
        // A field of one line would run the lines of a longer text together.
        let field = if row.text.contains('\n') {
            TextEdit::multiline(&mut text).desired_rows(2)
        } else {
            TextEdit::singleline(&mut text)
        };
        let width = if row.picker.is_some() { FIELD_WIDTH } else { FIELD_WIDTH + BUTTON_WIDTH + 2.0 };
        let field = ui
            .add_sized([width, ui.spacing().interact_size.y], field.id(id).font(TextStyle::Monospace))
            .on_hover_text(&row.hint);
        ui.ctx().accesskit_node_builder(id, |node| node.set_label(&*row.label));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if !field.changed() && !is_entered {
            return;
        }
        if text == row.text {
            self.texts.remove(&key);
            self.typing = None;
        } else {
            self.texts.insert(key, text.clone());
            self.typing = Some(Typing { field: OpenField::of(&field), row: key, command: (row.command)(text) });
            ui.ctx().request_repaint();
        }
    }
}
