//! Replaying a recording or a stimulus, as a job.

use std::path::Path;

use super::command::FileCommand;
use super::question::Question;
use super::state::{Update, Workbench};
use crate::compile::library;
use crate::fbd::syntax::parse_file;
use crate::formats::recording::{self, Recording, Replay};
use crate::formats::{files, stimulus};
use crate::host::Job;
use crate::simulator::Scenario;
use crate::source::{FileId, Report};

impl Workbench {
    pub fn is_replaying(&self) -> bool {
        self.replay.is_busy() || self.test_replay.is_busy()
    }

    pub(super) fn replay(&mut self, file: &Path, choice: Option<Replay>) -> Result<(), Report> {
        let (name, text) =
            (file.display().to_string(), files::read_text(self.setup.host, file).map_err(Report::message)?);
        self.leave_test();
        let scenario = if recording::is_recording(&text) {
            self.recorded_scenario(file, &recording::read(&name, &text).map_err(Report::message)?, choice)?
        } else {
            let program = self.own_program();
            let events = stimulus::read(&name, &text, &program).map_err(Report::message)?;
            Some(Scenario { seed: self.setup.seed.unwrap_or(0), ..Scenario::new(program, events) })
        };
        if let Some(scenario) = scenario {
            self.runner.pause();
            let mut session = None;
            self.replay = Job::start_in_slices(self.setup.host, self.waker(), move || scenario.replay_on(&mut session));
        }
        Ok(())
    }

    /// Opens the built-in diagram that was recorded, if it is not open. None if a question has to be answered first.
    fn recorded_scenario(
        &mut self,
        file: &Path,
        recording: &Recording,
        choice: Option<Replay>,
    ) -> Result<Option<Scenario>, Report> {
        let is_open = self.engine().program().name().as_str().eq_ignore_ascii_case(recording.diagram());
        if !is_open && let Some(built_in) = built_in_called(recording.diagram()) {
            if self.asks_first(&FileCommand::Open(file.to_owned())) {
                return Ok(None);
            }
            self.open_diagram(Path::new(&built_in))?;
        }
        let workspace = &self.own_program().workspace;
        if choice.is_none() && recording.differs_from(workspace) {
            let diagram = self.document.main().name.clone();
            self.question = Some(Question::WhichSources { recording: file.to_owned(), diagram });
            return Ok(None);
        }
        recording.scenario(workspace, &self.document.options, choice).map(Some)
    }

    pub(super) fn collect_replay(&mut self) {
        let Some(outcome) = self.replay.finished() else { return };
        match outcome.map_err(Report::message).flatten() {
            Ok(session) => {
                self.runner.adopt(session);
                (self.problem, self.notice) = (None, Some(format!("Replayed {} scans", self.session().present() + 1)));
                self.updates.push(Update::Replayed);
            }
            Err(report) => self.fail(report),
        }
    }
}

pub fn is_replayed(file: &Path) -> bool {
    files::has_extension(file, "jsonl") || files::has_extension(file, "csv")
}

/// The name of the built-in file that holds a diagram.
fn built_in_called(diagram: &str) -> Option<String> {
    let holds_it = |text: &str| parse_file(FileId::MAIN, text).0.blocks.iter().any(|block| block.name.name.is(diagram));
    library::diagrams()
        .iter()
        .chain(&library::exercises())
        .find(|source| holds_it(&source.text))
        .map(|source| library::diagram_name(source).to_owned())
}
