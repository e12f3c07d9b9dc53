//! The form for what is selected: a statement, a widget, or else the macro itself.

mod drawn;
mod form;
mod picker;
mod statement;
mod widget;

use eframe::egui::{Grid, Id, ScrollArea, Ui};

pub use form::Form;
use picker::Pick;

use super::prompt::{Prompt, Question};
use super::{EditContext, Editor, PanelCommand, Place, Selection};
use crate::drawing::Point;
use crate::ui::command::Command;
use form::COLUMN_WIDTH;

impl Editor {
    pub fn properties(&mut self, ui: &mut Ui, editing: &EditContext, commands: &mut Vec<Command>) {
        let selection = self.selection.clone();
        let wired = if let Selection::Wire(pin) = &selection { Some(&pin.statement) } else { None };
        let (title, rows) = match (&selection, editing.edited_block()) {
            (Selection::Drawn { subject, .. }, _) if let Some(body) = editing.written_body() => {
                (String::new(), drawn::rows(*subject, &body, editing))
            }
            (_, None) if editing.is_text() => ("Structured Text is changed in the Source tab.".into(), Vec::new()),
            (_, None) => ("Mend the error in the source first.".into(), Vec::new()),
            (Selection::Widget(path), _) => (String::new(), widget::rows(editing, path).unwrap_or_default()),
            (Selection::Statements(names), _) if names.len() > 1 => {
                (format!("{} are selected.", names.len()), Vec::new())
            }
            (selection, Some(edited)) => {
                match selection.statements().first().or(wired).and_then(|name| edited.block.statement(name)) {
                    Some(it) => (format!("The statement {}", it.name.name), statement::rows(edited, it)),
                    None if editing.written_body().is_some() => (
                        "Select a part of the drawing, or rename all of it.".into(),
                        vec![statement::block_row(edited)],
                    ),
                    None => (
                        "Select a box or a widget, or rename all that is in view.".into(),
                        vec![statement::block_row(edited)],
                    ),
                }
            }
        };
        let owner = Id::unique((&self.block, format!("{selection:?}")));
        ScrollArea::both().id_salt(owner).auto_shrink(false).show(ui, |ui| {
            match selection.widget().zip(editing.top_block()) {
                Some((path, block)) => {
                    self.arranger.wanted = widget::heading(ui, block, path).or(self.arranger.wanted.take())
                }
                None if title.is_empty() => {}
                None => _ = ui.weak(&title),
            }
            let columns = ((ui.available_width() / COLUMN_WIDTH) as usize).max(1);
            Grid::new("properties").spacing([8.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
                for line in rows.chunks(columns) {
                    line.iter().for_each(|row| self.form.row(ui, owner, row));
                    ui.end_row();
                }
            });
        });
        match self.form.pick(ui, owner) {
            Some((Pick::Command(command), _)) => commands.push(command),
            Some((Pick::PictureFile(used), _)) => self.arranger.wanted = Some(PanelCommand::AskForPicture(used)),
            Some((Pick::NewEnumeration(statement), pos)) => {
                self.prompt =
                    Some(Prompt::new(Question::EnumerationName(statement), "", Place { pos, at: Point::default() }));
            }
            None => {}
        }
    }
}
