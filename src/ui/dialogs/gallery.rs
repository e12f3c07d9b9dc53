//! Choosing a diagram: a built-in one, a recent one, or any file.

use eframe::egui::{Button, Grid, Label, RichText, ScrollArea, Ui, vec2};

use super::path::PathField;
use crate::compile::library;
use crate::fbd::syntax::parse_file;
use crate::host::{Choice, Host};
use crate::source::{FileId, Source};
use crate::ui::command::Command;
use crate::ui::settings::Settings;
use crate::workbench::FileCommand;

pub struct Gallery {
    is_of_course: bool,
    diagrams: Vec<Card>,
    exercises: Vec<Card>,
    path: PathField,
}

struct Card {
    name: String,
    title: String,
    summary: String,
}

impl Gallery {
    pub fn new() -> Self {
        let cards = |sources: Vec<Source>, card: fn(&Source) -> Option<Card>| sources.iter().filter_map(card).collect();
        let (diagrams, exercises) = (cards(library::diagrams(), card), cards(library::exercises(), exercise_card));
        Self { is_of_course: false, diagrams, exercises, path: PathField::default() }
    }

    pub fn of_course() -> Self {
        Self { is_of_course: true, ..Self::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, host: &'static dyn Host, settings: &Settings, commands: &mut Vec<Command>) {
        ui.set_width(600.0);
        ui.horizontal(|ui| {
            ui.heading("Open a diagram");
            ui.add_space(20.0);
            ui.selectable_value(&mut self.is_of_course, false, "Examples");
            ui.selectable_value(&mut self.is_of_course, true, "Exercises");
        });
        ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 200.0).min_scrolled_height(400.0).show(
            ui,
            |ui| {
                Grid::new(("built in", self.is_of_course)).spacing([12.0, 6.0]).show(ui, |ui| {
                    for Card { name, title, summary } in
                        if self.is_of_course { &self.exercises } else { &self.diagrams }
                    {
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
        commands.extend(self.path.show(ui, host, "Open file", Choice::Open).map(FileCommand::Open).map(Command::File));
    }
}

fn help_of(source: &Source) -> Option<String> {
    let (tree, _) = parse_file(FileId::MAIN, &source.text);
    Some(tree.diagram()?.doc.clone())
}

/// Its file is named like `02_seal_in`, and its help starts with a line like "2. A motor that seals itself in".
fn exercise_card(source: &Source) -> Option<Card> {
    let (name, help) = (library::diagram_name(source).to_owned(), help_of(source)?);
    let (number, summary) = help.lines().next()?.split_once(". ")?;
    Some(Card { name, title: format!("Exercise {number}"), summary: summary.to_owned() })
}

fn card(source: &Source) -> Option<Card> {
    let (name, doc) = (library::diagram_name(source).to_owned(), help_of(source)?.replace('\n', " "));
    let title = name[..1].to_uppercase() + &name[1..].replace('_', " ");
    Some(Card { name, title, summary: doc.split_inclusive(". ").next().unwrap_or_default().to_owned() })
}
