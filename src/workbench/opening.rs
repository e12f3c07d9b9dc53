//! Carrying out file commands, and putting another document in the place of the open one.

use std::path::Path;

use super::command::FileCommand;
use super::question::Question;
use super::replaying::is_replayed;
use super::state::{Setup, Update, Workbench};
use crate::compile::Options;
use crate::editing::Document;
use crate::host::{Host, Job};
use crate::source::Report;

impl Workbench {
    /// A diagram with errors is refused, unless they are only pins that have no wire yet. A project opens with its errors.
    pub fn open(setup: Setup, file: &Path, options: Options) -> Result<Self, Report> {
        let document = runnable(setup.host, file, options)?;
        Ok(Self::new(setup, document, false))
    }

    pub fn apply(&mut self, command: FileCommand) {
        self.question = None;
        if let Err(report) = self.try_apply(command) {
            self.fail(report);
        }
        if self.question.is_none() {
            self.interrupted = None;
        }
    }

    pub(super) fn try_apply(&mut self, command: FileCommand) -> Result<(), Report> {
        let drops_document = match &command {
            FileCommand::Open(file) => !is_replayed(file),
            FileCommand::New | FileCommand::OpenToEdit(_) | FileCommand::Recover | FileCommand::Quit => true,
            _ => false,
        };
        if drops_document && self.asks_first(&command) {
            return Ok(());
        }
        let host = self.setup.host;
        match command {
            FileCommand::New => self.replace_document(Document::new(host), true),
            FileCommand::Open(file) if is_replayed(&file) => self.replay(&file, None)?,
            FileCommand::Open(file) => self.open_diagram(&file)?,
            FileCommand::OpenToEdit(file) => {
                self.replace_document(Document::open_to_edit(host, &file, Options::default())?, true)
            }
            FileCommand::Reload => self.reload(),
            FileCommand::Quit => self.updates.push(Update::Quit),

            FileCommand::Save => self.save(None)?,
            FileCommand::AskSaveAs => self.ask_for_name(),
            FileCommand::SaveAs(path) if host.exists(&path) => self.question = Some(Question::Replace(path)),
            FileCommand::SaveAs(path) | FileCommand::SaveOver(path) => self.save(Some(&path))?,
            FileCommand::Discard => self.discard()?,
            FileCommand::Resolve { takes_disk } => self.change(|document| document.resolve(takes_disk)),
            FileCommand::Recover => {
                if let Some(found) = self.unsaved.recover() {
                    self.replace_document(found, true);
                }
            }
            FileCommand::DiscardFound => self.unsaved.discard_found(),

            FileCommand::Replay(file, choice) => self.replay(&file, Some(choice))?,
            FileCommand::SettleOrphan { takes_values } => {
                self.runner.settle_orphan(takes_values).map_err(Report::message)?
            }
        }
        Ok(())
    }

    pub(super) fn open_diagram(&mut self, file: &Path) -> Result<(), Report> {
        let opened = runnable(self.setup.host, file, Options::default());
        let has_text_to_mend = opened.as_ref().is_err_and(|report| report.sources.iter().next().is_some());
        self.refused = has_text_to_mend.then(|| file.to_owned());
        self.replace_document(opened?, false);
        Ok(())
    }

    fn replace_document(&mut self, document: Document, is_for_editing: bool) {
        let mut runner = self.setup.runner();
        runner.links.server = self.runner.links.server.take();
        // The old runner saves its retained values as it is dropped, before the new one reads any.
        (self.runner, self.document) = (runner, document);
        (self.replay, self.watch, self.notice) = (Job::default(), None, None);
        (self.tests, self.test_replay, self.compilation) = Default::default();
        self.unsaved.start_over();
        self.updates.push(Update::Opened { is_for_editing });
        self.start_document();
    }

    pub(super) fn start_document(&mut self) {
        if let Some(earlier) = self.document.earlier_program() {
            self.runner.follow(earlier, Vec::new());
        }
        self.follow_document();
    }
}

fn runnable(host: &'static dyn Host, file: &Path, options: Options) -> Result<Document, Report> {
    let document = Document::open(host, file, options)?;
    match &document.draft().outcome {
        Err(report) if !document.draft().is_only_incomplete() && !document.is_drawn_project() => Err(report.clone()),
        _ => Ok(document),
    }
}
