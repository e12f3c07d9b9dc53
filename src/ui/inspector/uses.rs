//! The cross-reference of one signal, each line of which leads to its place.

use std::sync::{Arc, Weak};

use eframe::egui::{Align, Layout, RichText, ScrollArea, TextStyle, TextWrapMode, Ui, vec2};

use super::link;
use crate::compile::Program;
use crate::compile::cross_reference::{CrossReference, Direction, Location, Reference};
use crate::host::{Job, JobFailure};
use crate::model::OpenBoxes;
use crate::source::SignalPath;
use crate::ui::command::Command;
use crate::ui::theme::Palette;
use crate::workbench::Workbench;

#[derive(Default)]
pub struct UsesView {
    question: Option<Question>,
    job: Job<Option<Vec<Reference>>>,
    /// There are no references if the program does not have the signal.
    answer: Option<Result<Option<Vec<Reference>>, JobFailure>>,
}

struct Question {
    signal: SignalPath,
    open: OpenBoxes,
    /// What the answer is about. It is asked again of any other.
    program: Weak<Program>,
}

impl UsesView {
    pub fn ask(&mut self, signal: SignalPath, open: OpenBoxes) {
        self.question = Some(Question { signal, open, program: Weak::new() });
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, commands: &mut Vec<Command>) {
        let note = |ui: &mut Ui, text: RichText| _ = super::scrolling().show(ui, |ui| ui.label(text));
        let Some(question) = &mut self.question else {
            return note(ui, RichText::new("Find where a signal is written, and everywhere that it is read.").weak());
        };
        let program = workbench.engine().program();
        if question.program.as_ptr() != Arc::as_ptr(program) {
            (question.program, self.answer) = (Arc::downgrade(program), None);
            let (program, signal, open) = (program.clone(), question.signal.clone(), question.open.clone());
            self.job = workbench
                .start_job(move || program.target_at(&signal).map(|it| CrossReference::new(&program).of(&it, open)));
        }
        if let Some(answer) = self.job.finished() {
            self.answer = Some(answer);
        }
        match &self.answer {
            None => note(ui, RichText::new("Looking...").weak()),
            Some(Ok(None)) => note(ui, RichText::new(format!("{} is not in the diagram now.", question.signal)).weak()),
            Some(Ok(Some(references))) => rows(ui, &question.signal, references, commands),
            Some(Err(failure)) => note(ui, RichText::new(failure.to_string()).color(Palette::of(ui).fault)),
        }
    }
}

fn rows(ui: &mut Ui, signal: &SignalPath, references: &[Reference], commands: &mut Vec<Command>) {
    let places = |direction: Direction| match references
        .iter()
        .filter(|it| it.direction == direction)
        .map(|it| it.count)
        .sum()
    {
        0_usize => "nowhere".to_owned(),
        1 => "in 1 place".to_owned(),
        count => format!("in {count} places"),
    };
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.horizontal(|ui| {
        ui.monospace(signal.to_string());
        ui.label(format!("is written {} and read {}", places(Direction::Write), places(Direction::Read)));
    });
    let height = ui.spacing().interact_size.y.max(ui.text_style_height(&TextStyle::Body));
    let area = ScrollArea::both().id_salt(signal).auto_shrink(false).min_scrolled_height(0.0);
    area.show_rows(ui, height, references.len(), |ui, shown| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        for reference in &references[shown] {
            ui.horizontal(|ui| {
                let size = vec2(5.5 * TextStyle::Body.resolve(ui.style()).size, height);
                ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                    ui.set_min_size(size);
                    match reference.direction {
                        Direction::Write => ui.label("Written by"),
                        Direction::Read => ui.weak("Read by"),
                    };
                });
                if link(ui, RichText::new(reference.title.replace('`', "")).monospace())
                    .on_hover_text("Show it")
                    .clicked()
                {
                    commands.push(match reference.location.clone() {
                        Location::Sheet { instance, member } => Command::ShowMember(instance, member),
                        Location::Widget(position) => Command::ShowWidget(position),
                        Location::Test(test) => Command::ShowTest(test),
                    });
                }
                ui.label(&reference.detail);
                if reference.count > 1 {
                    ui.weak(format!("and {} more", reference.count - 1));
                }
            });
        }
    });
}
