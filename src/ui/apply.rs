//! Carrying out commands.

use std::path::Path;
use std::sync::Arc;

use eframe::egui::{Context, ViewportCommand};

use super::app::{App, Views};
use super::command::Command;
use super::dialogs::Dialog;
use super::job::Job;
use super::navigator::logic_behind;
use super::panel::first_grid_cell;
use super::reload::FileWatch;
use super::run::Run;
use super::settings::Tab;
use crate::circuit::NodeId;
use crate::compile::{Options, library};
use crate::exchange::{files, recording, stimulus};
use crate::simulator::{Breakpoint, Scenario};
use crate::syntax::{FileId, Report, parse_file};

type Done = Result<(), Report>;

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

    fn try_apply(&mut self, context: &Context, command: Command) -> Done {
        let (run, views) = (&mut self.run, &mut self.views);
        match command {
            Command::ShowGallery => self.dialog = Some(Dialog::gallery()),
            Command::ShowHelp => self.dialog = Some(Dialog::Help),
            Command::AskExport(export) => self.dialog = Some(Dialog::export(export, run)),
            Command::AskForce(path) => self.dialog = Some(Dialog::force(&path, run.engine()).map_err(Report::message)?),
            Command::Open(file) => self.open(context, &file)?,
            Command::Reload => self.reload(context)?,
            Command::Export(export, path) => {
                let work = export.prepare(run, views.inspector.watched(run), views.navigator.instance());
                let write = move || files::write(&path, work()?).map(|()| format!("Saved {}", path.display()));
                self.export = Job::start(context, write);
            }
            Command::Quit => context.send_viewport_cmd(ViewportCommand::Close),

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
    pub(super) fn greet_diagram(&mut self, context: &Context) {
        let program = self.run.engine().program().clone();
        (self.views, self.files, self.problem, self.notice) = (Views::default(), FileWatch::new(context), None, None);
        self.views.inspector.watch.add_outputs(&program);
        first_grid_cell(&program.panel).into_iter().for_each(|cell| self.inspect(cell));
        program.workspace.sources.main().path.iter().for_each(|path| self.settings.remember(path));
        self.follow_files(None);
        self.show_title(context);
    }

    fn follow_files(&mut self, broken: Option<&Report>) {
        let sources =
            broken.map_or(&self.run.session.present_engine().program().workspace.sources, |report| &report.sources);
        if let Err(cause) = self.files.follow(sources, broken.is_some()) {
            self.notice = Some(format!("Changes on disk will not be noticed: {cause}"));
        }
    }

    fn open(&mut self, context: &Context, file: &Path) -> Done {
        let has_extension =
            |wanted: &str| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        if has_extension("jsonl") || has_extension("csv") {
            return self.replay(context, file);
        }
        // The same diagram may be opened again, and should then find its latest values.
        self.run.save_retained();
        let mut opened = Run::open(file, Options::default(), self.run.fixed_seed, self.run.keeps_values)?;
        opened.server = self.run.server.take();
        self.run = opened;
        self.replay = Job::default();
        self.greet_diagram(context);
        Ok(())
    }

    fn replay(&mut self, context: &Context, file: &Path) -> Done {
        let (name, text) = (file.display().to_string(), files::read_text(file).map_err(Report::message)?);
        let scenario = if recording::is_recording(&text) {
            let recording = recording::read(&name, &text).map_err(Report::message)?;
            let is_other = !self.run.engine().program().name().as_str().eq_ignore_ascii_case(recording.diagram());
            if let Some(built_in) = is_other.then(|| built_in_called(recording.diagram())).flatten() {
                self.open(context, Path::new(&built_in))?;
            }
            recording.scenario(&self.run.session.present_engine().program().workspace, &self.run.options)?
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
        let reloaded = self.run.reload();
        self.follow_files(reloaded.as_ref().err());
        if reloaded? {
            self.notice = Some(format!("Reloaded in scan {}", self.run.session.present()));
            self.show_title(context);
        }
        self.problem = None;
        Ok(())
    }
}

/// The name of the built-in file that holds a diagram.
fn built_in_called(diagram: &str) -> Option<String> {
    let holds_it = |text: &str| parse_file(FileId::MAIN, text).0.blocks.iter().any(|block| block.name.name.is(diagram));
    library::diagrams()
        .iter()
        .find(|source| holds_it(&source.text))
        .map(|source| library::diagram_name(source).to_owned())
}
