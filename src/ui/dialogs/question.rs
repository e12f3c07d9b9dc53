//! Putting the workbench's question to the user.

use std::path::PathBuf;

use eframe::egui::{Context, Label, Ui};

use super::modal;
use super::path::PathField;
use crate::host::{Choice, Host};
use crate::ui::command::Command;
use crate::workbench::{FileCommand, Question, Workbench};

#[derive(Default)]
pub struct QuestionBox {
    /// It holds what has been typed, for as long as a file's name is being asked for.
    path: Option<PathField>,
}

impl QuestionBox {
    pub fn show(&mut self, context: &Context, workbench: &Workbench, commands: &mut Vec<Command>) {
        let (question, host) = (workbench.question(), workbench.host());
        if !matches!(question, Some(Question::FileName { .. })) {
            self.path = None;
        }
        let Some(question) = question else { return };
        let mut answer = None;
        let is_closed =
            modal::is_closed(context, question.title(), "Cancel", |ui| answer = self.ask(ui, host, &question));
        commands.extend(answer.map(Command::File).or(is_closed.then_some(Command::DismissQuestion)));
    }

    fn ask(&mut self, ui: &mut Ui, host: &'static dyn Host, question: &Question) -> Option<FileCommand> {
        ui.set_width(if matches!(question, Question::FileName { .. }) { 600.0 } else { 440.0 });
        ui.heading(question.title());
        if let Some(text) = question.text() {
            ui.add(Label::new(text).wrap());
        }
        if let Question::FileName { suggested, .. } = question {
            let field = self.path.get_or_insert_with(|| PathField::with(suggested.display().to_string()));
            let name = suggested.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let chosen = field.show(ui, host, "Save the file", Choice::Save(name));
            return chosen.map(with_extension).map(FileCommand::SaveAs);
        }
        let mut chosen = None;
        ui.horizontal(|ui| {
            for (label, command) in question.answers() {
                if ui.button(label).clicked() {
                    chosen = Some(command);
                }
            }
        });
        chosen
    }
}

fn with_extension(path: PathBuf) -> PathBuf {
    if path.extension().is_none() { path.with_extension("fbd") } else { path }
}
