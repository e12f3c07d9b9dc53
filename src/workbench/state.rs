//! The workbench's state, what a window reads of it, and what goes on in it as time passes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Waker;

use super::buttons::Buttons;
use super::command::FileCommand;
use super::question::Question;
use super::retaining::Retainer;
use super::runner::{ReplayedTest, Runner};
use super::test_list::TestList;
use super::unsaved::UnsavedWork;
use crate::compile::Engine;
use crate::compile::Program;
use crate::editing::{Compiled, Document};
use crate::fbd::Top;
use crate::host::{FileWatch, Host, Job};
use crate::link::Server;
use crate::simulator::Session;
use crate::source::Report;
use crate::value::Name;

const SAVE_RETAINED_SECONDS: f64 = 1.0;

pub struct Workbench {
    /// It is replaced whenever another document is opened.
    pub runner: Runner,
    pub tests: TestList,
    pub(super) document: Document,
    pub(super) setup: Setup,
    pub(super) unsaved: UnsavedWork,
    pub(super) waker: Waker,
    /// None until the document has a file to follow.
    pub(super) watch: Option<Box<dyn FileWatch>>,
    pub(super) replay: Job<Result<Session, Report>>,
    pub(super) test_replay: Job<Result<(Session, ReplayedTest), Report>>,
    /// Gives the notice that the file has been saved, and any warnings about it.
    pub(super) export: Job<Result<(String, Option<String>), Report>>,
    /// When the text that has been typed is to be compiled.
    pub(super) compile_at: Option<f64>,
    pub(super) compilation: Job<Compiled>,

    pub(super) question: Option<Question>,
    /// The command that waits for the answer to "Save first?".
    pub(super) interrupted: Option<FileCommand>,
    /// The document's errors, or why the last command failed.
    pub(super) problem: Option<Report>,
    /// The file whose errors are the problem, if it is not the one that is open.
    pub(super) refused: Option<PathBuf>,
    pub(super) notice: Option<String>,
    pub(super) updates: Vec<Update>,
    retained_saved_at: f64,
}

/// The settings that outlast any one document.
#[derive(Clone)]
pub struct Setup {
    pub host: &'static dyn Host,
    /// Where retained values and copies of unsaved work are kept. With none, they are not.
    pub data_folder: Option<PathBuf>,
    /// The seed that every start takes, if the user chose one.
    pub seed: Option<u64>,
}

/// Something has happened that a window's own state has to follow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Update {
    /// Another document has taken the place of the last.
    Opened {
        is_for_editing: bool,
    },
    /// The document's text, its name or its program may be different.
    DocumentChanged,
    /// The user has changed the document, and should see it in the editor.
    Edited,
    /// The files were read again, and the diagram has errors.
    ReloadedWithErrors,
    Saved(PathBuf),
    /// An export for a controller has been saved, with these warnings.
    Exported(String),
    /// A replay has taken the place of the run.
    Replayed,
    /// A test's run is shown, and the user's own waits.
    TestReplayed,
    /// A command or a job has failed, and [`Workbench::problems`] says why.
    Failed,
    /// Nothing stands in the way of closing.
    Quit,
}

impl Setup {
    pub(super) fn runner(&self) -> Runner {
        let retainer = Retainer::new(self.host, self.data_folder.clone());
        let buttons = Buttons::new(self.host, self.data_folder.clone());
        Runner::new(Document::empty_program(self.host), retainer, buttons, self.seed)
    }
}

impl Workbench {
    pub fn new(setup: Setup, document: Document, is_for_editing: bool) -> Self {
        let unsaved = UnsavedWork::new(setup.host, setup.data_folder.as_deref());
        let mut workbench = Self {
            runner: setup.runner(),
            question: unsaved.found().map(|found| Question::Recover(found.main().name.clone())),
            document,
            setup,
            unsaved,
            waker: Waker::noop().clone(),
            watch: None,
            tests: TestList::default(),
            replay: Job::default(),
            test_replay: Job::default(),
            export: Job::default(),
            compile_at: None,
            compilation: Job::default(),
            interrupted: None,
            problem: None,
            refused: None,
            notice: None,
            updates: vec![Update::Opened { is_for_editing }],
            retained_saved_at: 0.0,
        };
        workbench.start_document();
        workbench
    }

    /// From now on `waker` is woken when a job ends or a file changes, so that [`Self::advance`] can be called.
    pub fn wake_with(&mut self, waker: Waker) {
        (self.waker, self.watch) = (waker, None);
        self.watch_files();
    }

    /// Does all that is due at `now`, which is in seconds. Each scan is shown to `observe`.
    pub fn advance(&mut self, now: f64, observe: impl FnMut(&Engine)) {
        self.runner.advance(self.setup.host, now, observe);
        self.collect_replay();
        self.collect_export();
        self.reload_if_changed();
        self.compile_if_due(now);
        self.advance_tests();
        self.runner.publish();
        if self.compile_at.is_none() {
            self.keep_copy();
        }
        if now - self.retained_saved_at >= SAVE_RETAINED_SECONDS {
            self.retained_saved_at = now;
            self.runner.save_retained();
        }
    }

    /// After a replay it goes back to the document's own program and retained values, and after a test to the user's
    /// run as it was left.
    pub fn restart(&mut self) {
        if !self.leave_test() {
            self.runner.restart(self.own_program());
        }
    }

    pub fn start_job<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Job<T> {
        Job::start(self.setup.host, self.waker.clone(), work)
    }

    pub fn waker(&self) -> Waker {
        self.waker.clone()
    }

    pub fn fail(&mut self, report: Report) {
        (self.problem, self.notice) = (Some(report), None);
        self.updates.push(Update::Failed);
    }

    /// Everything that has happened since this was last called, oldest first.
    pub fn take_updates(&mut self) -> Vec<Update> {
        std::mem::take(&mut self.updates)
    }

    pub fn host(&self) -> &'static dyn Host {
        self.setup.host
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn session(&self) -> &Session {
        &self.runner.session
    }

    /// The engine as of the scan in view.
    pub fn engine(&self) -> &Engine {
        self.session().engine()
    }

    /// All that is wrong now, the most pressing first.
    pub fn problems(&self) -> Vec<Report> {
        let store = self.runner.retainer.fault().map(Report::message);
        let buttons = self.runner.buttons.fault().map(Report::message);
        [self.problem.clone(), self.server().and_then(Server::refusal), store, buttons].into_iter().flatten().collect()
    }

    /// The name of a project that has had errors ever since it was opened. An empty diagram runs in its place.
    pub fn unstarted_project(&self) -> Option<Name> {
        let is_stand_in = self.engine().program().workspace.sources.main().language.is_diagram();
        match self.document().draft().top() {
            Some(Top::Network(network)) if is_stand_in && self.document().is_drawn_project() => {
                Some(network.name.clone())
            }
            _ => None,
        }
    }

    /// That of the diagram or the project that is open.
    pub fn name(&self) -> Name {
        self.unstarted_project().unwrap_or_else(|| self.engine().program().name().clone())
    }

    /// The file that was not opened because of its errors, which are the first problem.
    pub fn refused(&self) -> Option<&Path> {
        self.refused.as_deref()
    }

    /// A line about the last thing that was done, for the status bar.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    /// The question that waits for an answer. It goes with the next [`FileCommand`], or when it is dismissed.
    pub fn question(&self) -> Option<Question> {
        let offer = || Some(Question::TakeOrphan(self.runner.retainer.orphan()?.description.clone()));
        self.question.clone().or_else(offer)
    }

    /// Drops the question unanswered, and with it any command that it held up.
    pub fn dismiss_question(&mut self) {
        self.interrupted = None;
        if self.question.take().is_none() {
            self.apply(FileCommand::SettleOrphan { takes_values: false });
        }
    }

    /// The document's program, which is not the one that runs if a recording brought its own.
    pub fn own_program(&self) -> Arc<Program> {
        let running = |_| self.session().present_engine().program().clone();
        self.document.draft().outcome.clone().unwrap_or_else(running)
    }
}
