//! Handing each command to the view or the part of the workbench that it is for.

use std::path::PathBuf;

use eframe::egui::Context;

use super::app::App;
use super::command::Command;
use super::dialogs::Dialog;
use super::editor::{EditContext, Pane, is_picture};
use super::navigator::place_behind;
use super::panel::Pointing;
use super::panes::Panes;
use super::settings::Tab;
use crate::editing::{Edit, PictureSource, PictureUse};
use crate::source::{DiagnosticResult, Report, SignalPath};
use crate::workbench::FileCommand;

impl App {
    pub(super) fn apply(&mut self, context: &Context, command: Command) {
        if let Err(error) = self.try_apply(context, command) {
            self.workbench.fail(Report::message(error));
        }
        self.follow_workbench(context);
        self.views.navigator.keep_valid(self.workbench.engine().program());
    }

    pub(super) fn show_tab(&mut self, tab: Tab) {
        (self.settings.tab, self.settings.shows_inspector) = (tab, true);
        if self.panes == Panes::DiagramOnly {
            self.panes = Panes::All;
        }
    }

    /// It fails if the command names a signal that the diagram does not have.
    fn try_apply(&mut self, context: &Context, command: Command) -> DiagnosticResult<()> {
        let (workbench, views) = (&mut self.workbench, &mut self.views);
        let runner = &mut workbench.runner;
        match command {
            Command::ShowGallery => self.dialog = Some(Dialog::gallery()),
            Command::ShowCourse => self.dialog = Some(Dialog::course()),
            Command::Drop(files) => {
                let (pictures, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_picture(file));
                let opening = others.into_iter().map(FileCommand::Open).map(Command::File);
                let placing = (!pictures.is_empty()).then_some(Command::DropPictures(pictures));
                opening.chain(placing).for_each(|command| self.apply(context, command));
            }
            Command::CopyLink { is_panel_only } => {
                workbench.share(is_panel_only).into_iter().for_each(|link| context.copy_text(link))
            }
            Command::ShowHelp => self.dialog = Some(Dialog::Help),
            Command::AskExport(export) => self.dialog = Some(Dialog::export(export, workbench)),
            Command::AskForce(path) => self.dialog = Some(Dialog::force(&path, workbench.engine())?),
            Command::File(command) => {
                self.dialog = None;
                workbench.apply(command);
            }
            Command::DismissQuestion => workbench.dismiss_question(),
            Command::Export(export, path) => {
                let watched = views.inspector.watched(&runner.session);
                workbench.export(export, &path, watched, views.navigator.instance());
            }

            Command::ToggleEditing if views.editor.is_on && !runner.session.is_rewound() => views.editor.is_on = false,
            Command::ToggleEditing => {
                workbench.start_editing();
                self.settings.tab = Tab::Properties;
                let editing = EditContext::new(workbench, views.navigator.instance());
                if editing.is_text() && editing.written_body().is_none() {
                    views.editor.pane = Pane::Source;
                }
            }
            Command::Edit(edit) => _ = self.edit(&edit, self.views.navigator.instance().to_owned()),
            Command::EditPanel(edit) => _ = self.edit(&edit, SignalPath::TOP),
            Command::DropPictures(files) => {
                workbench.start_editing();
                views.editor.drop_pictures(files);
                self.settings.tab = Tab::Properties;
            }
            Command::ShowPictures(files, used) => self.show_pictures(&files, used),
            Command::SetText(source, text) => workbench.type_text(&source, &text, context.input(|input| input.time)),
            Command::ShowAnswer => {
                workbench.start_editing();
                self.show_answer();
            }
            Command::StartAnswer(language) => {
                views.exercise.iter().for_each(|exercise| workbench.start_answer(exercise, language));
                self.show_answer();
            }
            Command::Undo => workbench.undo(),
            Command::Redo => workbench.redo(),

            Command::RunOrPause if runner.is_running() => runner.pause(),
            Command::RunOrPause => {
                views.inspector.why.forget_after(runner.session.viewed());
                runner.resume();
            }
            Command::Step => runner.step(),
            Command::StepBack => runner.seek(runner.session.viewed().saturating_sub(1)),
            Command::Seek(scan) => runner.seek(scan),
            Command::ReturnToPresent => runner.session.return_to_present(),
            Command::Restart => {
                workbench.restart();
                views.inspector.why = Default::default();
            }
            Command::SetSpeed(speed) => runner.speed = speed,
            Command::Act(action) => runner.session.push(action),
            Command::ChooseContact(choice) => workbench.choose_contact(&choice),
            Command::ReleaseAll => runner.session.release_all(),

            Command::ShowLink => self.dialog = Some(Dialog::Link),
            Command::Connect(permission) => workbench.connect(permission),
            Command::Disconnect => workbench.disconnect(),

            Command::Enter(path) => views.navigator.enter(path),
            Command::GoUp => {
                if let Some(left) = views.navigator.go_up() {
                    views.canvas.select(&left);
                }
            }
            Command::Inspect(node) => {
                (self.is_picking, self.panes) = (false, Panes::All);
                if let Some((instance, member)) = place_behind(workbench.engine().program(), node) {
                    // The whole macro is of interest, so a box is selected only if it needs picking from an array.
                    if member.indices().next().is_some() || instance.is_top() {
                        views.canvas.select(&member);
                    }
                    views.navigator.enter(instance);
                }
            }
            Command::Reveal(node) => {
                if let Some(member) = views.navigator.reveal(workbench.engine().program(), node) {
                    views.canvas.select(&member);
                }
            }
            Command::Spot(member) => views.canvas.select(&member),
            Command::ShowMember(instance, member) => {
                views.navigator.enter(instance);
                views.canvas.select(&member);
            }
            Command::ShowWidget(position) => {
                (views.editor.is_on, self.panes) = (false, Panes::All);
                views.panel.pointing = Pointing::at(workbench.engine().program(), &position);
            }
            Command::ShowTest(test) => {
                views.inspector.tests.mark(test);
                self.show_tab(Tab::Tests);
            }
            Command::Select(path) => views.inspector.offer(path),
            Command::Search => {
                self.panes.show_diagram();
                views.navigator.search.focus();
            }
            Command::Pick => {
                self.is_picking ^= true;
                if self.panes == Panes::DiagramOnly {
                    self.panes = Panes::All;
                }
            }
            Command::Fit => views.canvas.fit(),

            Command::Watch(text) => {
                views.inspector.watch.add(&text, workbench.engine().program())?;
                self.show_tab(Tab::Watch);
            }
            Command::Unwatch(text) => views.inspector.watch.remove(&text),
            Command::Trend(text) => {
                runner.session.add_trend(&text)?;
                self.show_tab(Tab::Trends);
            }
            Command::Untrend(text) => runner.session.remove_trend(&text),
            Command::Why(text) => {
                self.try_apply(context, Command::WhyInScan(text, self.workbench.session().viewed()))?
            }
            Command::WhyInScan(text, scan) => {
                runner.pause();
                views.inspector.why.ask(workbench, text, scan, views.navigator.open_boxes());
                self.panes.show_diagram();
                self.show_tab(Tab::Why);
            }
            Command::Break(text, on) => {
                runner.add_breakpoint(&text, on)?;
                self.show_tab(Tab::Breakpoints);
            }
            Command::Unbreak(position) => runner.remove_breakpoint(position),

            Command::FindUses(text) => {
                let signal = workbench.engine().program().target(&text)?.path;
                views.inspector.uses.ask(signal, views.navigator.open_boxes());
                self.show_tab(Tab::Uses);
            }
            Command::RunTests => {
                workbench.tests.run();
                self.panes.show_diagram();
                self.show_tab(Tab::Tests);
            }
            Command::StopTests => workbench.tests.stop(),
            Command::ReplayTest(row) => workbench.replay_test(row),
            Command::ShowTab(tab) => {
                self.panes.show_diagram();
                self.show_tab(tab);
            }
            Command::ToggleTree => self.settings.shows_tree ^= true,
            Command::ToggleInspector if self.panes == Panes::DiagramOnly => self.show_tab(self.settings.tab),
            Command::ToggleInspector => self.settings.shows_inspector ^= true,
            Command::ToggleOnly(pane) => self.panes.toggle(pane),
        }
        Ok(())
    }

    fn show_pictures(&mut self, files: &[PathBuf], mut used: PictureUse) {
        for file in files {
            let source = match PictureSource::read(self.workbench.host(), file) {
                Ok(source) => source,
                Err(cause) => return self.workbench.fail(Report::message(cause)),
            };
            let is_made = self.edit(&Edit::ShowPicture { source, used }, SignalPath::TOP);
            let Some(image) = self.views.editor.selected_widget().filter(|_| is_made) else { return };
            used = PictureUse::In(image.clone(), usize::MAX);
        }
    }

    /// Says whether the edit was made.
    fn edit(&mut self, edit: &Edit, instance: SignalPath) -> bool {
        let view = EditContext::new(&self.workbench, &instance).view;
        let outcome = match edit {
            Edit::Body(edit) => self
                .workbench
                .edit_body(&view, edit)
                .map(|made| self.views.editor.select_subject(made))
                .map(|()| Vec::new()),
            _ => self.workbench.edit(&view, edit),
        };
        if *edit == Edit::Tidy {
            self.views.canvas.reopen();
        }
        let is_made = outcome.is_ok();
        self.views.editor.conclude(edit, outcome);
        is_made
    }
}
