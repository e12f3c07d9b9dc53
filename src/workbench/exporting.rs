//! Saving a run, a picture of a macro, or the diagram for a controller or a hand-over, as a job.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::state::{Update, Workbench};
use crate::compile::Program;
use crate::drawing::svg;
use crate::export::{self, Format, Settings};
use crate::formats::kind::Kind;
use crate::formats::outputs::Outputs;
use crate::formats::trace::{self, Columns};
use crate::formats::{alarms, as_test, hand_over, recording, vcd};
use crate::host::Job;
use crate::simulator::{AlarmEvent, History};
use crate::source::{Diagnostic, Dialect, Report, SignalPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Recording,
    Test,
    Csv,
    Vcd,
    Svg,
    Alarms,
    Controller(Format, Dialect),
    HandOver,
}

impl Export {
    fn kind(self) -> Kind {
        match self {
            Self::Recording => Kind::Recording,
            Self::Test => Kind::Diagram,
            Self::Csv => Kind::Trace,
            Self::Vcd => Kind::Vcd,
            Self::Svg => Kind::Picture,
            Self::Alarms => Kind::Alarms,
            Self::Controller(..) => Kind::Export,
            Self::HandOver => Kind::HandOver,
        }
    }

    fn end_of_name(self) -> &'static str {
        match self {
            Self::Recording => ".jsonl",
            Self::Test => "_test.fbd",
            Self::Csv => ".csv",
            Self::Vcd => ".vcd",
            Self::Svg => ".svg",
            Self::Alarms => "_alarms.csv",
            Self::Controller(Format::Text, _) => "_export.st",
            Self::Controller(Format::Xml, _) => "_export.xml",
            Self::HandOver => ".html",
        }
    }
}

impl Workbench {
    pub fn suggested_file(&self, export: Export) -> PathBuf {
        let name = self.engine().program().name().as_str().to_lowercase().replace(['/', '\\'], "_");
        self.setup.host.working_folder().unwrap_or_default().join(name + export.end_of_name())
    }

    /// `watched` lists the columns of a trace, and `instance` is the path of the macro for a picture.
    pub fn export(&mut self, export: Export, path: &Path, watched: Option<String>, instance: &SignalPath) {
        let (session, program) = (self.session(), self.engine().program());
        let outputs = Outputs::on(self.setup.host).reading_sources(&program.workspace.sources);
        let output = match outputs.reading(&self.document.main().path).claim(path, export.kind()) {
            Ok(output) => output,
            Err(refusal) => return self.fail(Report::message(refusal)),
        };
        let mut notice = format!("Saved {}", path.display());
        if export == Export::Recording && recording::embeds_sources(session.history()) {
            notice += ", with the diagram's sources in it, since the run has edits";
        }
        let material = Material {
            history: session.history().clone(),
            program: program.clone(),
            alarms: session.alarms().events().filter(|_| export == Export::Alarms).cloned().collect(),
            watched,
            instance: instance.clone(),
            seed: self.setup.seed.unwrap_or(0),
        };
        let work = move |material: &mut Material, _: &dyn Fn() -> bool| material.text(export);
        self.export = Job::start_long(self.setup.host, self.waker(), material, work, move |material, text| {
            let (text, warnings) = text.map_err(|errors| material.program.workspace.report(errors))?;
            if let Some(backup) = output.write(text).map_err(Report::message)? {
                notice += &format!("; what it held is kept as {}", backup.display());
            }
            Ok((notice, warnings))
        });
    }

    pub(super) fn collect_export(&mut self) {
        let Some(outcome) = self.export.finished() else { return };
        match outcome.map_err(Report::message).flatten() {
            Ok((notice, warnings)) => {
                self.notice = Some(notice);
                self.updates.extend(warnings.map(Update::Exported));
            }
            Err(report) => self.fail(report),
        }
    }
}

/// The job's own copy of what it exports, so that the run can go on meanwhile.
struct Material {
    history: History,
    program: Arc<Program>,
    alarms: Vec<AlarmEvent>,
    watched: Option<String>,
    instance: SignalPath,
    seed: u64,
}

impl Material {
    /// With the warnings of an export for a controller.
    fn text(&self, export: Export) -> Result<(String, Option<String>), Vec<Diagnostic>> {
        let (contents, warnings) = self.contents(export).map_err(|report| report.diagnostics)?;
        let text = String::from_utf8(contents).map_err(|cause| Report::message(cause).diagnostics)?;
        Ok((text, warnings.filter(|it| !it.diagnostics.is_empty()).map(|it| it.to_string())))
    }

    fn contents(&self, export: Export) -> Result<(Vec<u8>, Option<Report>), Report> {
        let Self { history, program, .. } = self;
        let columns = || Columns::new(program, self.watched.as_deref()).map_err(Report::message);
        let mut bytes = Vec::new();
        match export {
            Export::Recording => bytes = recording::write(history).map_err(Report::message)?.into(),
            Export::Test => bytes = as_test::write(history, "a recorded run").map_err(Report::message)?.into(),
            Export::Csv => trace::write(history, columns()?, &mut bytes).map_err(Report::message)?,
            Export::Vcd => vcd::write(history, columns()?, &mut bytes).map_err(Report::message)?,
            Export::Alarms => alarms::write(&self.alarms, &mut bytes).map_err(Report::message)?,
            Export::HandOver => bytes = hand_over::write(program, self.seed).map_err(Report::message)?.into(),
            Export::Controller(format, target) => {
                let exported = export::export(program, Settings { format, target, seed: self.seed })?;
                return Ok((exported.text.into(), Some(exported.warnings)));
            }
            Export::Svg => {
                let unit = program.instance(&self.instance).map_or_else(|| program.top.clone(), |inner| inner.unit);
                bytes = svg::picture_of(&unit, &program.workspace).map_err(Report::message)?;
            }
        }
        Ok((bytes, None))
    }
}
