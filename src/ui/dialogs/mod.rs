//! The few questions that stop the window: what to open, whether and where to save, and what to force.

mod export;
mod force;
mod gallery;
mod help;
mod link;
pub mod modal;
mod path;
mod question;

use eframe::egui::Context;
pub use export::export_title;
pub use path::PathField;
pub use question::QuestionBox;

use super::command::Command;
use super::settings::Settings;
use crate::compile::Engine;
use crate::source::DiagnosticResult;
use crate::workbench::{Export, Workbench};

pub enum Dialog {
    Gallery(gallery::Gallery),
    Export(export::ExportForm),
    /// The warnings of an export that has been saved.
    Exported(String),
    Force(force::ForceForm),
    Link,
    Help,
}

impl Dialog {
    pub fn gallery() -> Self {
        Self::Gallery(gallery::Gallery::new())
    }

    pub fn course() -> Self {
        Self::Gallery(gallery::Gallery::of_course())
    }

    pub fn export(export: Export, workbench: &Workbench) -> Self {
        Self::Export(export::ExportForm::new(export, workbench))
    }

    pub fn force(path: &str, engine: &Engine) -> DiagnosticResult<Self> {
        force::ForceForm::new(path, engine).map(Self::Force)
    }

    /// Says whether it stays open. It closes once it has given a command.
    pub fn show(
        &mut self,
        context: &Context,
        workbench: &Workbench,
        settings: &Settings,
        commands: &mut Vec<Command>,
    ) -> bool {
        let before = commands.len();
        let (kind, button) = (
            std::mem::discriminant(self),
            if matches!(self, Self::Help | Self::Link | Self::Exported(_)) { "Close" } else { "Cancel" },
        );
        let is_closed = modal::is_closed(context, kind, button, |ui| match self {
            Self::Gallery(gallery) => gallery.show(ui, workbench.host(), settings, commands),
            Self::Export(form) => form.show(ui, workbench, commands),
            Self::Exported(warnings) => export::show_warnings(ui, warnings),
            Self::Force(form) => form.show(ui, workbench.engine(), commands),
            Self::Link => link::show(ui, workbench, commands),
            Self::Help => help::show(ui),
        });
        !is_closed && commands.len() == before
    }
}
