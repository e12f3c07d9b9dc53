//! An exercise's task and I/O list, and the buttons that start an answer and check it.

use eframe::egui::{Button, Grid, Label, RichText, ScrollArea, Ui};

use super::command::Command;
use super::inspector::test_summary;
use crate::formats::exercise::Exercise;
use crate::iec::BodyLanguage;
use crate::model::Role;
use crate::workbench::TestList;

const LANGUAGES: [(Option<BodyLanguage>, &str); 3] =
    [(None, "FBD"), (Some(BodyLanguage::Ladder), "Ladder"), (Some(BodyLanguage::Text), "ST")];

pub fn show(ui: &mut Ui, exercise: &Exercise, tests: &TestList, commands: &mut Vec<Command>) {
    ui.add_space(4.0);
    ui.horizontal_wrapped(|ui| {
        let check = Button::new(RichText::new("Check").strong());
        let check = ui.add_enabled(tests.can_run() && !tests.is_running(), check);
        commands.extend(check.on_hover_text("Run this exercise's tests").clicked().then_some(Command::RunTests));
        commands.extend(ui.button("My answer").clicked().then_some(Command::ShowAnswer));
        ui.separator();
        ui.label("Start again in");
        for (language, name) in LANGUAGES {
            let button = ui.button(name).on_hover_text("Replace the answer with an empty one. Undo brings it back.");
            commands.extend(button.clicked().then_some(Command::StartAnswer(language)));
        }
    });
    if let Some(summary) = test_summary(tests) {
        ui.add(Label::new(RichText::new(summary).strong()).wrap());
    }
    ui.separator();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.heading(&exercise.title);
        for paragraph in paragraphs(&exercise.task) {
            ui.add(Label::new(paragraph).wrap());
        }
        ui.add_space(4.0);
        Grid::new("inputs and outputs").num_columns(4).striped(true).show(ui, |ui| {
            for pin in &exercise.pins {
                ui.weak(pin.address.as_deref().unwrap_or(if pin.role == Role::Input { "in" } else { "out" }));
                ui.monospace(pin.name.as_str());
                ui.weak(pin.ty().to_string());
                ui.add(Label::new(&pin.help).wrap());
                ui.end_row();
            }
        });
    });
}

/// The lines of a comment are joined, except at an empty one and before an item of a list.
fn paragraphs(text: &str) -> Vec<String> {
    let (mut paragraphs, mut goes_on) = (Vec::<String>::new(), false);
    for line in text.lines().map(|line| line.trim().replace('`', "")) {
        let is_item = line.starts_with("- ") || line.split_once(". ").is_some_and(|(it, _)| it.parse::<u8>().is_ok());
        let follows_text = std::mem::replace(&mut goes_on, !line.is_empty());
        match paragraphs.last_mut() {
            _ if line.is_empty() => {}
            Some(last) if follows_text && !is_item => *last = format!("{last} {line}"),
            _ => paragraphs.push(line),
        }
    }
    paragraphs
}
