//! Asking where to save a run, a picture, an export or a report.

use std::path::Path;

use eframe::egui::{ScrollArea, Ui};

use super::path::PathField;
use crate::export::Format;
use crate::host::Choice;
use crate::source::Dialect;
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
        if let Export::Controller(format, target) = &mut self.export {
            *format = Format::of_file(Path::new(self.path.text.trim())).unwrap_or(*format);
            ui.horizontal(|ui| {
                for (each, label, extension) in
                    [(Format::Text, "Structured Text", "st"), (Format::Xml, "PLCopen XML", "xml")]
                {
                    if ui.radio_value(format, each, label).clicked() {
                        self.path.text =
                            Path::new(self.path.text.trim()).with_extension(extension).display().to_string();
                    }
                }
            });
            ui.horizontal(|ui| {
                for each in [Dialect::Openplc, Dialect::Openplc4, Dialect::Codesys] {
                    ui.radio_value(target, each, each.to_string());
                }
            });
        }
        let typed = Path::new(self.path.text.trim());
        let exists = workbench.host().page().is_none() && workbench.host().exists(typed);
        let name = typed.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let verb = if exists { "Replace" } else { "Save" };
        let chosen = self.path.show(ui, workbench.host(), verb, Choice::Save(name));
        if exists {
            ui.colored_label(Palette::of(ui).caution, "There is a file of this name already.");
        }
        if let (Export::Controller(format, _), Some(path)) = (&mut self.export, &chosen) {
            *format = Format::of_file(path).unwrap_or(*format);
        }
        commands.extend(chosen.map(|path| Command::Export(self.export, path)));
    }
}

pub fn show_warnings(ui: &mut Ui, warnings: &str) {
    ui.heading("The export is saved");
    ScrollArea::vertical().max_height(360.0).show(ui, |ui| ui.monospace(warnings.trim_end()));
}

pub fn export_title(export: Export) -> &'static str {
    match export {
        Export::Recording => "Save recording",
        Export::Test => "Save run as a test",
        Export::Csv => "Export trace as CSV",
        Export::Vcd => "Export trace as VCD",
        Export::Alarms => "Export alarm history",
        Export::Svg => "Export drawing as SVG",
        Export::Controller(..) => "Export for a controller",
        Export::HandOver => "Write a report",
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
        Export::Controller(..) => "The logic that is running, as plain IEC 61131-3.",
        Export::HandOver => {
            "The I/O list, the alarms, the tests, the cross-reference and every sheet, as one HTML file."
        }
    }
}
