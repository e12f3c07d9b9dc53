//! Opening a document, and keeping the run and the views in step with it as it changes.

use std::path::Path;

use eframe::egui::Context;

use super::app::{App, Views};
use super::apply::Done;
use super::command::Command;
use super::dialogs::{Dialog, Question};
use super::editor::{Pane, Work};
use super::job::Job;
use super::panel::first_grid_cell;
use super::reload::FileWatch;
use super::run::Run;
use super::settings::Tab;
use crate::compile::{Options, library};
use crate::editing::{Document, Edit};
use crate::fbd::syntax::parse_file;
use crate::formats::recording::{self, Replay};
use crate::formats::{files, open, stimulus};
use crate::simulator::Scenario;
use crate::source::{FileId, Report, SignalPath};

impl App {
    /// Sets the views up for a diagram that has just been opened.
    pub(super) fn greet_diagram(&mut self, context: &Context, is_editing: bool) {
        let program = self.run.engine().program().clone();
        (self.views, self.files, self.problem, self.notice) = (Views::default(), FileWatch::new(context), None, None);
        self.views.inspector.watch.add_outputs(&program);
        first_grid_cell(&program.panel).into_iter().for_each(|cell| self.inspect(cell));
        program.workspace.sources.main().path.iter().for_each(|path| self.settings.remember(path));
        self.keeper.start_over();
        if let Some(orphan) = &self.run.orphan {
            self.dialog.get_or_insert_with(|| Dialog::Question(Question::orphan(orphan)));
        }
        let draft = self.run.document.draft();
        self.views.editor.is_on = is_editing || draft.outcome.is_err();
        if draft.workspace.is_none() {
            self.views.editor.pane = Pane::Source;
        }
        if self.views.editor.is_on {
            self.settings.tab = Tab::Properties;
        }
        self.follow_document(context);
    }

    /// Brings the run, the messages and the title into step with the document. Says whether the program changed.
    pub(super) fn follow_document(&mut self, context: &Context) -> bool {
        let has_changed = self.run.follow_document();
        let draft = self.run.document.draft();
        (self.problem, self.refused) = (draft.outcome.as_ref().err().cloned(), None);
        if let Err(cause) = self.files.follow(draft.sources(), self.problem.is_some()) {
            self.notice = Some(format!("Changes on disk will not be noticed: {cause}"));
        }
        self.views.navigator.keep_valid(self.run.engine().program());
        self.show_title(context);
        has_changed
    }

    /// Changes the document in a way that the user should see, so in the present and with the editor open.
    pub(super) fn change<T>(&mut self, context: &Context, change: impl FnOnce(&mut Document) -> T) -> T {
        let outcome = change(&mut self.run.document);
        (self.views.editor.is_on, self.is_panel_only, self.notice) = (true, false, None);
        self.run.session.return_to_present();
        self.follow_document(context);
        outcome
    }

    pub(super) fn edit(&mut self, context: &Context, edit: &Edit, instance: SignalPath) {
        let view = Work::new(&self.run, &instance).view;
        let outcome = self.change(context, |document| document.apply(&view, edit));
        if *edit == Edit::Tidy {
            self.views.canvas.fit();
        }
        self.views.editor.conclude(edit, outcome);
    }

    pub(super) fn open(&mut self, context: &Context, file: &Path) -> Done {
        // The same diagram may be opened again, and should then find its latest values.
        self.run.save_retained();
        let opened = Run::open(file, Options::default(), self.run.fixed_seed, self.run.keeps_values);
        self.refused = opened.as_ref().err().and_then(|report| report.sources.iter().next()).map(|_| file.to_owned());
        self.replace_run(context, opened?, false);
        Ok(())
    }

    pub(super) fn edit_document(&mut self, context: &Context, document: Document) {
        self.run.save_retained();
        self.is_panel_only = false;
        self.replace_run(context, Run::of(document, self.run.fixed_seed, self.run.keeps_values), true);
    }

    fn replace_run(&mut self, context: &Context, mut run: Run, is_editing: bool) {
        run.server = self.run.server.take();
        (self.run, self.replay) = (run, Job::default());
        self.greet_diagram(context, is_editing);
    }

    pub(super) fn replay(&mut self, context: &Context, file: &Path, choice: Option<Replay>) -> Done {
        let (name, text) = (file.display().to_string(), files::read_text(file).map_err(Report::message)?);
        let scenario = if recording::is_recording(&text) {
            let recording = recording::read(&name, &text).map_err(Report::message)?;
            let is_other = !self.run.engine().program().name().as_str().eq_ignore_ascii_case(recording.diagram());
            if let Some(built_in) = is_other.then(|| built_in_called(recording.diagram())).flatten() {
                if self.asks_first(&Command::Open(file.to_owned())) {
                    return Ok(());
                }
                self.open(context, Path::new(&built_in))?;
            }
            let workspace = &self.run.own_program().workspace;
            if choice.is_none() && recording.differs_from(workspace) {
                self.dialog = Some(Dialog::Question(Question::replay(file, &self.run.document)));
                return Ok(());
            }
            recording.scenario(workspace, &self.run.document.options, choice)?
        } else {
            let program = self.run.own_program();
            let actions = stimulus::read(&name, &text, &program).map_err(Report::message)?;
            Scenario { seed: self.run.fixed_seed.unwrap_or(0), ..Scenario::of_actions(program, actions) }
        };
        self.run.pause();
        self.replay = Job::start(context, move || scenario.session());
        Ok(())
    }

    pub(super) fn reload(&mut self, context: &Context) -> Done {
        if let Some(file) = self.run.document.refresh() {
            self.dialog.get_or_insert_with(|| Dialog::Question(Question::conflict(&file)));
        }
        if self.follow_document(context) {
            self.notice = Some(format!("Reloaded in scan {}", self.run.session.present()));
        }
        // The editor shows errors where they are.
        let errors = || self.problem.clone().filter(|_| !self.views.editor.is_on);
        self.run.document.disk_fault().or_else(errors).map_or(Ok(()), Err)
    }
}

pub fn is_replayed(file: &Path) -> bool {
    open::has_extension(file, "jsonl") || open::has_extension(file, "csv")
}

/// The name of the built-in file that holds a diagram.
fn built_in_called(diagram: &str) -> Option<String> {
    let holds_it = |text: &str| parse_file(FileId::MAIN, text).0.blocks.iter().any(|block| block.name.name.is(diagram));
    library::diagrams()
        .iter()
        .find(|source| holds_it(&source.text))
        .map(|source| library::diagram_name(source).to_owned())
}
