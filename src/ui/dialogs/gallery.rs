//! Choosing a diagram: a built-in one, a recent one, or any file.

use eframe::egui::{Button, Grid, Label, RichText, ScrollArea, Ui, vec2};

use super::path::PathField;
use crate::compile::library;
use crate::fbd::syntax::parse_file;
use crate::source::{FileId, Source};
use crate::ui::command::Command;
use crate::ui::settings::Settings;
use crate::workbench::FileCommand;

pub struct Gallery {
    cards: Vec<Card>,
    path: PathField,
}

struct Card {
    name: String,
    title: String,
    summary: String,
}

impl Gallery {
    pub fn new() -> Self {
        Self { cards: library::diagrams().iter().filter_map(card).collect(), path: PathField::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, commands: &mut Vec<Command>) {
        ui.set_width(600.0);
        ui.heading("Open a diagram");
        ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 200.0).min_scrolled_height(400.0).show(
            ui,
            |ui| {
                Grid::new("built in").spacing([12.0, 6.0]).show(ui, |ui| {
                    for Card { name, title, summary } in &self.cards {
                        commands.extend(
                            ui.add(Button::new(title).min_size(vec2(130.0, 28.0)))
                                .clicked()
                                .then(|| Command::File(FileCommand::Open(name.into()))),
                        );
                        ui.vertical(|ui| {
                            ui.set_width(450.0);
                            ui.add(Label::new(RichText::new(summary).weak()).wrap());
                        });
                        ui.end_row();
                    }
                });
                if !settings.recent.is_empty() {
                    ui.separator();
                }
                for file in &settings.recent {
                    let button = Button::new(file.display().to_string()).frame_when_inactive(false).truncate();
                    commands.extend(ui.add(button).clicked().then(|| Command::File(FileCommand::Open(file.clone()))));
                }
            },
        );
        ui.separator();
        ui.weak(
            "Or any diagram, PLCopen project, level set, recording or stimulus. Dropping it on the window works too.",
        );
        commands.extend(
            self.path.show(ui, "Open file", |dialog| dialog.pick_file()).map(FileCommand::Open).map(Command::File),
        );
    }
}

fn card(source: &Source) -> Option<Card> {
    let name = library::diagram_name(source).to_owned();
    let (tree, _) = parse_file(FileId::MAIN, &source.text);
    let doc = tree.blocks.iter().rfind(|block| block.is_diagram)?.doc.replace('\n', " ");
    let title = name[..1].to_uppercase() + &name[1..].replace('_', " ");
    Some(Card { name, title, summary: doc.split_inclusive(". ").next().unwrap_or_default().to_owned() })
}
