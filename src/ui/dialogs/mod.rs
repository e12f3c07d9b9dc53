//! The few questions that stop the window: what to open, whether and where to save, and what to force.

mod export;
mod force;
mod gallery;
mod help;
mod path;
mod question;

use eframe::egui::{Context, Id, Modal};
pub use export::Export;
pub use question::{Question, SaveAs};

use super::command::Command;
use super::run::Run;
use super::settings::Settings;
use crate::compile::Engine;
use crate::source::DiagnosticResult;

pub enum Dialog {
    Gallery(gallery::Gallery),
    Export(export::Form),
    Force(force::Form),
    Help,
    Question(Question),
    SaveAs(SaveAs),
}

impl Dialog {
    pub fn gallery() -> Self {
        Self::Gallery(gallery::Gallery::new())
    }

    pub fn export(export: Export, run: &Run) -> Self {
        Self::Export(export::Form::new(export, run))
    }

    pub fn force(path: &str, engine: &Engine) -> DiagnosticResult<Self> {
        force::Form::new(path, engine).map(Self::Force)
    }

    /// Says whether it stays open. It closes once it has given a command.
    pub fn show(&mut self, context: &Context, run: &Run, settings: &Settings, commands: &mut Vec<Command>) -> bool {
        let before = commands.len();
        let frame = eframe::egui::Frame::popup(&context.global_style()).inner_margin(16.0);
        let modal = Modal::new(Id::unique(("dialog", std::mem::discriminant(self)))).frame(frame).show(context, |ui| {
            match self {
                Self::Gallery(gallery) => gallery.show(ui, settings, commands),
                Self::Export(form) => form.show(ui, commands),
                Self::Force(form) => form.show(ui, run.engine(), commands),
                Self::Help => help::show(ui),
                Self::Question(question) => question.show(ui, commands),
                Self::SaveAs(form) => form.show(ui, commands),
            }
            ui.add_space(4.0);
            if ui.button(if matches!(self, Self::Help) { "Close" } else { "Cancel" }).clicked() {
                ui.close();
            }
        });
        !modal.should_close() && commands.len() == before
    }
}
