//! The form for what is selected: a statement, a widget, or else the macro itself.

use eframe::egui::{Context, Grid, Id, Key, ScrollArea, TextEdit, TextStyle, Ui};
use rustc_hash::FxHashMap;

use super::{EditContext, Editor, Selection};
use crate::editing::{Edit, EditedBlock, Field, WidgetPath, element_at, properties};
use crate::fbd::syntax::ast::Statement;
use crate::model::Role;
use crate::ui::command::Command;
use crate::ui::typing::OpenField;

/// The width of a label and its field together.
const COLUMN_WIDTH: f32 = 310.0;

#[derive(Default)]
pub struct Form {
    /// What has been typed into each row and not taken. After a refusal it stays, to be mended.
    texts: FxHashMap<Id, String>,
    typing: Option<Typing>,
    /// The row whose text is being carried out.
    submitted: Option<Id>,
}

struct Typing {
    field: OpenField,
    row: Id,
    command: Command,
}

struct Row<'a> {
    label: &'a str,
    hint: &'a str,
    text: &'a str,
    command: Box<dyn Fn(String) -> Command + 'a>,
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

    /// `owner` tells apart the things that can be selected.
    fn field(&mut self, ui: &mut Ui, owner: Id, row: &Row) {
        // The field stays the same when its owner is renamed, so that the click which ends the renaming reaches it.
        let (id, key) = (Id::unique(("property", row.label)), owner.with((row.label, row.text)));
        let mut text = self.texts.get(&key).map_or(row.text, String::as_str).to_owned();
        ui.label(format!("{}:", row.label)).on_hover_text(row.hint);
        // A field of one line would run the lines of a longer text together.
        let field = if row.text.contains('\n') {
            TextEdit::multiline(&mut text).desired_rows(2)
        } else {
            TextEdit::singleline(&mut text)
        };
        let field = ui
            .add_sized([COLUMN_WIDTH - 100.0, ui.spacing().interact_size.y], field.id(id).font(TextStyle::Monospace))
            .on_hover_text(row.hint);
        ui.ctx().accesskit_node_builder(id, |node| node.set_label(row.label));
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

impl Editor {
    pub fn properties(&mut self, ui: &mut Ui, editing: &EditContext) {
        let wired = if let Selection::Wire(pin) = &self.selection { Some(&pin.statement) } else { None };
        let (title, rows) = match (&self.selection, editing.edited_block()) {
            (_, None) => ("Mend the error in the source first.".into(), Vec::new()),
            (Selection::Widget(path), _) => widget_rows(editing, path).unwrap_or_default(),
            (Selection::Statements(names), _) if names.len() > 1 => {
                (format!("{} are selected.", names.len()), Vec::new())
            }
            (selection, Some(edited)) => {
                match selection.statements().first().or(wired).and_then(|name| edited.block.statement(name)) {
                    Some(statement) => {
                        (format!("The statement {}", statement.name.name), statement_rows(edited, statement))
                    }
                    None => {
                        ("Select a box or a widget, or rename all that is in view.".into(), vec![block_row(edited)])
                    }
                }
            }
        };
        let owner = Id::unique((&self.block, format!("{:?}", self.selection)));
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            ui.weak(&title);
            let columns = ((ui.available_width() / COLUMN_WIDTH) as usize).max(1);
            Grid::new("properties").spacing([8.0, 3.0]).show(ui, |ui| {
                for line in rows.chunks(columns) {
                    for row in line {
                        self.form.field(ui, owner, row);
                    }
                    ui.end_row();
                }
            });
        });
    }
}

fn block_row(edited: EditedBlock<'_>) -> Row<'_> {
    let command = Box::new(|text| Command::Edit(Edit::RenameBlock(text)));
    Row { label: "Name", hint: "Every use follows.", text: edited.block.name.name.as_str(), command }
}

fn statement_rows<'a>(edited: EditedBlock<'a>, statement: &'a Statement) -> Vec<Row<'a>> {
    let name = &statement.name.name;
    let value = if statement.role == Role::Input { "Default" } else { "Value" };
    let fields = [
        (Field::Keywords, "Declared as", "in, command, out, retain, or nothing for an inner wire or box."),
        (Field::Type, "Type", "Such as BOOL, INT, REAL or TIME."),
        (Field::Repeats, "Array", "A count such as 3, a range such as 1..4, or [r < 2][c < 2]."),
        (Field::Value, value, "A constant, a signal, an expression or a box."),
        (Field::Help, "Help", "Shown when the pointer rests on it."),
    ];
    let rows = fields.map(|(field, label, hint)| {
        let command = Box::new(move |text| Command::Edit(Edit::Set { statement: name.clone(), field, text }));
        Row { label, hint, text: field.text(edited, statement), command }
    });
    let rename = Box::new(|to| Command::Edit(Edit::Rename { from: name.clone(), to }));
    [Row { label: "Name", hint: "Every use follows.", text: name.as_str(), command: rename }]
        .into_iter()
        .chain(rows)
        .collect()
}

fn widget_rows<'a>(editing: &'a EditContext, path: &'a WidgetPath) -> Option<(String, Vec<Row<'a>>)> {
    let edited = editing.document.draft().edited_block(&editing.top)?;
    let element = element_at(edited.block.panel.as_ref()?, path)?;
    let rows = properties(edited, element).into_iter().map(|setting| Row {
        label: setting.name,
        hint: setting.help,
        text: setting.argument.map_or("", |argument| edited.text(argument.value.span)),
        command: Box::new(move |text| {
            Command::EditPanel(Edit::SetProperties {
                widget: path.clone(),
                values: vec![(setting.name.to_owned(), text)],
            })
        }),
    });
    Some((format!("A {}. A text goes in quotes; any property can be a signal.", element.kind.name), rows.collect()))
}
