//! Carrying out commands.

use std::path::Path;
use std::sync::Arc;

use eframe::egui::{Context, ViewportCommand};

use super::app::{App, TYPING_SECONDS, Views};
use super::command::Command;
use super::dialogs::{Dialog, Question, SaveAs};
use super::editor::{Pane, Work};
use super::job::Job;
use super::navigator::logic_behind;
use super::panel::first_grid_cell;
use super::reload::FileWatch;
use super::run::Run;
use super::settings::Tab;
use crate::circuit::NodeId;
use crate::compile::{Options, library};
use crate::editing::{Document, Edit};
use crate::exchange::{files, open, recording, stimulus};
use crate::simulator::{Breakpoint, Scenario};
use crate::syntax::{FileId, Report, parse_file};

pub type Done = Result<(), Report>;

impl App {
    pub(super) fn apply(&mut self, context: &Context, command: Command) {
        if let Err(report) = self.try_apply(context, command) {
            self.fail(report);
        }
    }

    fn fail(&mut self, report: Report) {
        (self.problem, self.notice) = (Some(report), None);
        self.show_tab(Tab::Messages);
    }

    fn show_tab(&mut self, tab: Tab) {
        (self.settings.tab, self.settings.shows_inspector) = (tab, true);
    }

    pub(super) fn try_apply(&mut self, context: &Context, command: Command) -> Done {
        let drops_document = match &command {
            Command::Open(file) => !is_replayed(file),
            Command::New | Command::OpenToEdit(_) | Command::Recover | Command::Quit => true,
            _ => false,
        };
        if drops_document && self.asks_first(&command) {
            return Ok(());
        }
        let (run, views) = (&mut self.run, &mut self.views);
        match command {
            Command::ShowGallery => self.dialog = Some(Dialog::gallery()),
            Command::ShowHelp => self.dialog = Some(Dialog::Help),
            Command::AskExport(export) => self.dialog = Some(Dialog::export(export, run)),
            Command::AskForce(path) => self.dialog = Some(Dialog::force(&path, run.engine()).map_err(Report::message)?),
            Command::Open(file) if is_replayed(&file) => self.replay(context, &file)?,
            Command::Open(file) => self.open(context, &file)?,
            Command::OpenToEdit(file) => self.edit_document(context, Document::open(&file, Options::default())?),
            Command::New => self.edit_document(context, Document::new()),
            Command::Reload => self.reload(context)?,
            Command::Export(export, path) => {
                let work = export.prepare(run, views.inspector.watched(run), views.navigator.instance());
                let write = move || files::write(&path, work()?).map(|()| format!("Saved {}", path.display()));
                self.export = Job::start(context, write);
            }
            Command::Quit => context.send_viewport_cmd(ViewportCommand::Close),

            Command::Save => self.save(context, None)?,
            Command::AskSaveAs => self.dialog = Some(Dialog::SaveAs(SaveAs::new(&run.document))),
            Command::SaveAs(path) if path.exists() => self.dialog = Some(Dialog::Question(Question::replace(&path))),
            Command::SaveAs(path) | Command::SaveOver(path) => self.save(context, Some(&path))?,
            Command::Discard => self.discard(context)?,
            Command::Resolve { takes_disk } => self.change(context, |document| document.resolve(takes_disk)),
            Command::Recover => self.keeper.recover().into_iter().for_each(|found| self.edit_document(context, found)),
            Command::DiscardFound => self.keeper.discard_found(),

            Command::ToggleEditing if views.editor.is_on && !run.session.is_rewound() => views.editor.is_on = false,
            Command::ToggleEditing => {
                self.change(context, |_| ());
                self.settings.tab = Tab::Properties;
            }
            Command::Edit(edit) => self.edit(context, &edit, self.views.navigator.instance().to_owned()),
            Command::EditPanel(edit) => self.edit(context, &edit, String::new()),
            Command::SetText(source, text) => {
                run.document.set_typed_text(&source, &text).map_err(Report::message)?;
                self.compile_at = Some(context.input(|input| input.time) + TYPING_SECONDS);
            }
            Command::Undo => self.change(context, Document::undo),
            Command::Redo => self.change(context, Document::redo),

            Command::RunOrPause if run.is_running() => run.pause(),
            Command::RunOrPause => run.resume(),
            Command::Step => {
                run.step();
                views.canvas.observe(run.engine());
            }
            Command::StepBack => run.seek(run.session.viewed().saturating_sub(1)),
            Command::Seek(scan) => run.seek(scan),
            Command::ReturnToPresent => run.session.return_to_present(),
            Command::Restart => {
                run.restart();
                views.inspector.why = Default::default();
            }
            Command::SetSpeed(speed) => run.speed = speed,
            Command::Act(action) => run.session.push(action),
            Command::ReleaseAll => run.session.release_all(),

            Command::Enter(path) => views.navigator.enter(path),
            Command::GoUp => views.navigator.go_up().into_iter().for_each(|left| views.canvas.select(&left)),
            Command::Inspect(node) => {
                (self.is_picking, self.is_panel_only) = (false, false);
                self.inspect(node);
            }
            Command::Reveal(node) => {
                views.navigator.reveal(run.engine().program(), node).into_iter().for_each(|it| views.canvas.select(&it))
            }
            Command::Spot(member) => views.canvas.select(&member),
            Command::Select(path) => views.inspector.offer(path),
            Command::Search => {
                self.is_panel_only = false;
                views.navigator.focus_search();
            }
            Command::Pick => self.is_picking ^= true,
            Command::Fit => views.canvas.fit(),

            Command::Watch(text) => {
                views.inspector.watch.add(&text, run.engine().program()).map_err(Report::message)?;
                self.show_tab(Tab::Watch);
            }
            Command::Unwatch(text) => views.inspector.watch.remove(&text),
            Command::Trend(text) => {
                run.session.add_trend(&text).map_err(Report::message)?;
                self.show_tab(Tab::Trends);
            }
            Command::Untrend(text) => run.session.remove_trend(&text),
            Command::Why(text) => self.try_apply(context, Command::WhyInScan(text, self.run.session.viewed()))?,
            Command::WhyInScan(text, scan) => {
                run.pause();
                views.inspector.why.ask(context, &run.session, text, scan);
                self.is_panel_only = false;
                self.show_tab(Tab::Why);
            }
            Command::Break(text, on) => {
                let breakpoint = Breakpoint::new(&text, on, run.engine()).map_err(Report::message)?;
                run.breakpoints.retain(|old| (old.text(), old.on()) != (breakpoint.text(), on));
                run.breakpoints.push(breakpoint);
                self.show_tab(Tab::Breakpoints);
            }
            Command::Unbreak(position) => _ = run.breakpoints.remove(position),

            Command::ShowTab(tab) => {
                self.is_panel_only = false;
                self.show_tab(tab);
            }
            Command::ToggleTree => self.settings.shows_tree ^= true,
            Command::ToggleInspector => self.settings.shows_inspector ^= true,
            Command::TogglePanelOnly => self.is_panel_only ^= true,
        }
        self.views.navigator.keep_valid(self.run.engine().program());
        Ok(())
    }

    pub(super) fn collect_jobs(&mut self) {
        match self.replay.finished() {
            Some(Ok(session)) => {
                self.run.adopt(session);
                self.views.inspector.why = Default::default();
                self.views.navigator.keep_valid(self.run.engine().program());
                (self.problem, self.notice) =
                    (None, Some(format!("Replayed {} scans", self.run.session.present() + 1)));
            }
            Some(Err(report)) => self.fail(report),
            None => {}
        }
        match self.export.finished() {
            Some(Ok(notice)) => self.notice = Some(notice),
            Some(Err(cause)) => self.fail(Report::message(cause)),
            None => {}
        }
    }

    fn inspect(&mut self, node: NodeId) {
        let program = self.run.engine().program();
        let member = self.views.navigator.reveal(program, logic_behind(program, node));
        // The whole macro is of interest, so the box is selected only if it is in an array and so needs picking.
        member
            .filter(|member| member.contains('[') || self.views.navigator.instance().is_empty())
            .inspect(|it| self.views.canvas.select(it));
    }

    /// Sets the views up for a diagram that has just been opened.
    pub(super) fn greet_diagram(&mut self, context: &Context, is_editing: bool) {
        let program = self.run.engine().program().clone();
        (self.views, self.files, self.problem, self.notice) = (Views::default(), FileWatch::new(context), None, None);
        self.views.inspector.watch.add_outputs(&program);
        first_grid_cell(&program.panel).into_iter().for_each(|cell| self.inspect(cell));
        program.workspace.sources.main().path.iter().for_each(|path| self.settings.remember(path));
        self.keeper.start_over();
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
    fn change<T>(&mut self, context: &Context, change: impl FnOnce(&mut Document) -> T) -> T {
        let outcome = change(&mut self.run.document);
        (self.views.editor.is_on, self.is_panel_only, self.notice) = (true, false, None);
        self.run.session.return_to_present();
        self.follow_document(context);
        outcome
    }

    fn edit(&mut self, context: &Context, edit: &Edit, instance: String) {
        let view = Work::new(&self.run, &instance).view;
        let outcome = self.change(context, |document| document.apply(&view, edit));
        if *edit == Edit::Tidy {
            self.views.canvas.fit();
        }
        self.views.editor.conclude(edit, outcome);
    }

    fn open(&mut self, context: &Context, file: &Path) -> Done {
        // The same diagram may be opened again, and should then find its latest values.
        self.run.save_retained();
        let opened = Run::open(file, Options::default(), self.run.fixed_seed, self.run.keeps_values);
        self.refused = opened.as_ref().err().and_then(|report| report.sources.iter().next()).map(|_| file.to_owned());
        self.replace_run(context, opened?, false);
        Ok(())
    }

    fn edit_document(&mut self, context: &Context, document: Document) {
        self.run.save_retained();
        self.is_panel_only = false;
        self.replace_run(context, Run::of(document, self.run.fixed_seed, self.run.keeps_values), true);
    }

    fn replace_run(&mut self, context: &Context, mut run: Run, is_editing: bool) {
        run.server = self.run.server.take();
        (self.run, self.replay) = (run, Job::default());
        self.greet_diagram(context, is_editing);
    }

    fn replay(&mut self, context: &Context, file: &Path) -> Done {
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
            recording.scenario(&self.run.session.present_engine().program().workspace, &self.run.document.options)?
        } else {
            let program = Arc::clone(self.run.session.present_engine().program());
            let actions =
                stimulus::read(&text, &program).map_err(|cause| Report::message(format!("{name}:{cause}")))?;
            Scenario { seed: self.run.fixed_seed.unwrap_or(0), ..Scenario::of_actions(program, actions) }
        };
        self.run.pause();
        self.replay = Job::start(context, move || scenario.session());
        Ok(())
    }

    fn reload(&mut self, context: &Context) -> Done {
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

fn is_replayed(file: &Path) -> bool {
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
