//! The choices that stand between unsaved work and its loss.

use std::path::Path;

use eframe::egui::{Label, Ui};

use super::path::PathField;
use crate::editing::Document;
use crate::formats::recording::Replay;
use crate::formats::retained::Orphan;
use crate::ui::command::Command;

pub struct Question {
    title: &'static str,
    text: String,
    answers: Vec<(&'static str, Command)>,
}

impl Question {
    pub fn unsaved(document: &Document) -> Self {
        let text = format!("{} has changes that are not saved.", document.main().name);
        Self {
            title: "Save first?",
            text,
            answers: vec![("Save the changes", Command::Save), ("Discard them", Command::Discard)],
        }
    }

    pub fn conflict(file: &str) -> Self {
        let text = format!(
            "{file} has changed on disk, and here too. If you take the disk's version, Undo brings yours back."
        );
        let answers = vec![
            ("Keep mine", Command::Resolve { takes_disk: false }),
            ("Take the disk's", Command::Resolve { takes_disk: true }),
            ("Save mine as...", Command::AskSaveAs),
        ];
        Self { title: "Two versions", text, answers }
    }

    pub fn replace(file: &Path) -> Self {
        let answers =
            vec![("Replace it", Command::SaveOver(file.to_owned())), ("Choose another name", Command::AskSaveAs)];
        Self { title: "Replace the file?", text: format!("{} is there already.", file.display()), answers }
    }

    pub fn recover(document: &Document) -> Self {
        let text = format!("fbdsim was stopped while {} had changes that were not saved.", document.main().name);
        Self {
            title: "Unsaved work",
            text,
            answers: vec![("Recover them", Command::Recover), ("Discard them", Command::DiscardFound)],
        }
    }

    pub fn orphan(orphan: &Orphan) -> Self {
        let text = format!("This diagram has no retained values yet, and those of {} fit it.", orphan.description);
        let answers = vec![
            ("Use those values", Command::SettleOrphan { takes_values: true }),
            ("Start afresh", Command::SettleOrphan { takes_values: false }),
        ];
        Self { title: "Moved or renamed?", text, answers }
    }

    pub fn replay(recording: &Path, document: &Document) -> Self {
        let text = format!("{} holds sources that differ from {}.", recording.display(), document.main().name);
        let answers = vec![
            ("Replay it as recorded", Command::Replay(recording.to_owned(), Replay::Recorded)),
            ("Try its actions on my diagram", Command::Replay(recording.to_owned(), Replay::File)),
        ];
        Self { title: "Which diagram?", text, answers }
    }

    pub fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.set_width(440.0);
        ui.heading(self.title);
        ui.add(Label::new(&self.text).wrap());
        ui.horizontal(|ui| {
            commands
                .extend(self.answers.iter().filter(|(label, _)| ui.button(*label).clicked()).map(|(_, it)| it.clone()));
        });
    }
}

pub struct SaveAs {
    /// The files that come with fbdsim or are translations.
    copies: Vec<String>,
    path: PathField,
}

impl SaveAs {
    pub fn new(document: &Document) -> Self {
        let main = document.main();
        let folder = main.path.as_deref().and_then(Path::parent).map(Path::to_owned).or(std::env::current_dir().ok());
        let path = folder
            .unwrap_or_default()
            .join(Path::new(&main.name).file_name().unwrap_or_default())
            .with_extension("fbd");
        Self {
            copies: document.copies().map(|source| source.title()).collect(),
            path: PathField::with(path.display().to_string()),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.set_width(600.0);
        ui.heading("Save the diagram");
        if !self.copies.is_empty() {
            let copies = self.copies.join(" and ");
            ui.add(
                Label::new(format!(
                    "The original of {copies} stays as it is. Your changes go into the file that you name."
                ))
                .wrap(),
            );
        }
        let chosen = self.path.show(ui, "Save the file", |dialog| dialog.add_filter("Diagram", &["fbd"]).save_file());
        let with_extension =
            |path: std::path::PathBuf| if path.extension().is_none() { path.with_extension("fbd") } else { path };
        commands.extend(chosen.map(with_extension).map(Command::SaveAs));
    }
}
