//! Carrying out commands.

use eframe::egui::{Context, ViewportCommand};

use super::app::{App, TYPING_SECONDS};
use super::command::Command;
use super::dialogs::{Dialog, Question, SaveAs};
use super::job::Job;
use super::navigator::logic_behind;
use super::opening::is_replayed;
use super::settings::Tab;
use crate::circuit::NodeId;
use crate::compile::Options;
use crate::editing::Document;
use crate::simulator::Breakpoint;
use crate::source::{Report, SignalPath};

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
            Command::Open(file) if is_replayed(&file) => self.replay(context, &file, None)?,
            Command::Replay(file, choice) => self.replay(context, &file, Some(choice))?,
            Command::SettleOrphan { takes_values } => run.settle_orphan(takes_values).map_err(Report::message)?,
            Command::Open(file) => self.open(context, &file)?,
            Command::OpenToEdit(file) => self.edit_document(context, Document::open(&file, Options::default())?),
            Command::New => self.edit_document(context, Document::new()),
            Command::Reload => self.reload(context)?,
            Command::Export(export, path) => {
                let work = export.saving(path, run, views.inspector.watched(run), views.navigator.instance());
                self.export = Job::start(context, work.map_err(Report::message)?);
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
            Command::EditPanel(edit) => self.edit(context, &edit, SignalPath::TOP),
            Command::SetText(source, text) => {
                run.document.set_typed_text(&source, &text).map_err(Report::message)?;
                self.compile_at = Some(context.input(|input| input.time) + TYPING_SECONDS);
            }
            Command::Undo => self.change(context, Document::undo),
            Command::Redo => self.change(context, Document::redo),

            Command::RunOrPause if run.is_running() => run.pause(),
            Command::RunOrPause => {
                views.inspector.why.forget_after(run.session.viewed());
                run.resume();
            }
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

    pub(super) fn inspect(&mut self, node: NodeId) {
        let program = self.run.engine().program();
        let member = self.views.navigator.reveal(program, logic_behind(program, node));
        // The whole macro is of interest, so the box is selected only if it is in an array and so needs picking.
        member
            .filter(|member| member.indices().next().is_some() || self.views.navigator.instance().is_top())
            .inspect(|it| self.views.canvas.select(it));
    }
}
