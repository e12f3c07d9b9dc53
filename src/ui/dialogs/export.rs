//! Asking where to save a run, or a picture of a macro.

use std::path::Path;

use eframe::egui::Ui;

use super::path::PathField;
use crate::ui::command::Command;
use crate::ui::theme::Palette;
use crate::workbench::{Export, Workbench};

pub struct ExportForm {
    export: Export,
    path: PathField,
}

impl ExportForm {
    pub fn new(export: Export, workbench: &Workbench) -> Self {
        Self { export, path: PathField::with(workbench.suggested_file(export).display().to_string()) }
    }

    pub fn show(&mut self, ui: &mut Ui, workbench: &Workbench, commands: &mut Vec<Command>) {
        ui.heading(export_title(self.export));
        ui.weak(description(self.export));
        let typed = Path::new(self.path.text.trim());
        let exists = workbench.host().exists(typed);
        let name = typed.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let verb = if exists { "Replace" } else { "Save" };
        let chosen = self.path.show(ui, verb, move |dialog| dialog.set_file_name(name).save_file());
        if exists {
            ui.colored_label(Palette::of(ui).caution, "There is a file of this name already.");
        }
        commands.extend(chosen.map(|path| Command::Export(self.export, path)));
    }
}

pub fn export_title(export: Export) -> &'static str {
    match export {
        Export::Recording => "Save recording",
        Export::Test => "Save run as a test",
        Export::Csv => "Export trace as CSV",
        Export::Vcd => "Export trace as VCD",
        Export::Alarms => "Export alarm history",
        Export::Svg => "Export drawing as SVG",
    }
}

fn description(export: Export) -> &'static str {
    match export {
        Export::Recording => "The whole run. The window and `fbdsim run --inputs` replay it exactly.",
        Export::Test => "The run's actions and outputs, as a test to paste into the diagram.",
        Export::Csv => "All that is watched or trended, in every scan.",
        Export::Vcd => "All that is watched or trended, for a waveform viewer.",
        Export::Alarms => "Each change of an alarm's state, as CSV.",
        Export::Svg => "The macro that is in view.",
    }
}
