//! Taking a run, or a picture of a macro, out of the window.

use std::path::{Path, PathBuf};

use eframe::egui::Ui;

use super::path::PathField;
use crate::drawing::{Sheet, svg};
use crate::formats::kind::Kind;
use crate::formats::outputs::{OutputError, Outputs};
use crate::formats::trace::{self, Columns};
use crate::formats::{alarms, as_test, recording, vcd};
use crate::source::SignalPath;
use crate::ui::command::Command;
use crate::ui::run::Run;
use crate::ui::theme::Palette;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Recording,
    Test,
    Csv,
    Vcd,
    Svg,
    Alarms,
}

impl Export {
    /// Its title, how its file's name ends, and what it holds.
    fn facts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Recording => {
                ("Save recording", ".jsonl", "The whole run. The window and `fbdsim run --inputs` replay it exactly.")
            }
            Self::Test => (
                "Save run as a test",
                "_test.fbd",
                "The run's actions and outputs, as a test to paste into the diagram.",
            ),
            Self::Csv => ("Export trace as CSV", ".csv", "All that is watched or trended, in every scan."),
            Self::Vcd => ("Export trace as VCD", ".vcd", "All that is watched or trended, for a waveform viewer."),
            Self::Alarms => ("Export alarm history", "_alarms.csv", "Each change of an alarm's state, as CSV."),
            Self::Svg => ("Export drawing as SVG", ".svg", "The macro that is in view."),
        }
    }

    pub fn title(self) -> &'static str {
        self.facts().0
    }

    fn kind(self) -> Kind {
        match self {
            Self::Recording => Kind::Recording,
            Self::Test => Kind::Diagram,
            Self::Csv => Kind::Trace,
            Self::Vcd => Kind::Vcd,
            Self::Svg => Kind::Picture,
            Self::Alarms => Kind::Alarms,
        }
    }

    /// The work of making and saving the file, which can go to another thread. It gives a notice for the user.
    pub fn saving(
        self,
        path: PathBuf,
        run: &Run,
        watched: Option<String>,
        instance: &SignalPath,
    ) -> Result<impl FnOnce() -> Result<String, String> + Send + use<>, OutputError> {
        let outputs = Outputs::default().reading_sources(&run.engine().program().workspace.sources);
        let output = outputs.reading(&run.document.main().path).claim(&path, self.kind())?;
        let contents = self.contents(run, watched, instance);
        let embeds_sources = self == Self::Recording && recording::embeds_sources(run.session.history());
        let caution = if embeds_sources { ", with the diagram's sources in it, since the run has edits" } else { "" };
        Ok(move || {
            let kept = output
                .write(contents()?)
                .map_err(|it| it.to_string())?
                .map(|backup| format!("; what it held is kept as {}", backup.display()));
            Ok(format!("Saved {}{caution}{}", path.display(), kept.unwrap_or_default()))
        })
    }

    fn contents(
        self,
        run: &Run,
        watched: Option<String>,
        instance: &SignalPath,
    ) -> impl FnOnce() -> Result<Vec<u8>, String> + Send + use<> {
        let (history, program, instance) =
            (run.session.history().clone(), run.engine().program().clone(), instance.to_owned());
        let alarms: Vec<_> = run.session.alarms().events().filter(|_| self == Self::Alarms).cloned().collect();
        move || {
            let columns = || Columns::new(&program, watched.as_deref()).map_err(|error| error.to_string());
            let mut bytes = Vec::new();
            match self {
                Self::Recording => bytes = recording::write(&history).map_err(|it| it.to_string())?.into(),
                Self::Test => bytes = as_test::write(&history, "a recorded run").map_err(|it| it.to_string())?.into(),
                Self::Csv => trace::write(&history, columns()?, &mut bytes).map_err(|error| error.to_string())?,
                Self::Vcd => vcd::write(&history, columns()?, &mut bytes).map_err(|error| error.to_string())?,
                Self::Alarms => alarms::write(&alarms, &mut bytes).map_err(|error| error.to_string())?,
                Self::Svg => {
                    let unit =
                        program.instance(&instance).map_or_else(|| program.top.clone(), |instance| instance.unit);
                    bytes = svg::picture(&Sheet::of(&unit, &program.workspace)).map_err(|error| error.to_string())?;
                }
            }
            Ok(bytes)
        }
    }
}

pub struct Form {
    export: Export,
    path: PathField,
}

impl Form {
    pub fn new(export: Export, run: &Run) -> Self {
        let name = run.engine().program().name().as_str().to_lowercase().replace(['/', '\\'], "_") + export.facts().1;
        Self {
            export,
            path: PathField::with(std::env::current_dir().unwrap_or_default().join(name).display().to_string()),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let (title, _, contents) = self.export.facts();
        ui.heading(title);
        ui.weak(contents);
        let typed = Path::new(self.path.text.trim());
        let (exists, name) = (typed.exists(), typed.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let chosen = self
            .path
            .show(ui, if exists { "Replace" } else { "Save" }, move |dialog| dialog.set_file_name(name).save_file());
        if exists {
            ui.colored_label(Palette::of(ui).caution, "There is a file of this name already.");
        }
        commands.extend(chosen.map(|path| Command::Export(self.export, path)));
    }
}
