//! Keeping the views, the settings and the title in step with the workbench.

use eframe::egui::{Context, ViewportCommand};

use super::app::{App, Views};
use super::editor::{EditContext, Pane};
use super::navigator::place_behind;
use super::panel::first_grid_cell;
use super::panes::Panes;
use super::settings::Tab;
use crate::compile::Program;
use crate::formats::exercise::Exercise;
use crate::source::SignalPath;
use crate::workbench::Update;

impl App {
    pub(super) fn follow_workbench(&mut self, context: &Context) {
        for update in self.workbench.take_updates() {
            match update {
                Update::Opened { is_for_editing } => self.set_up_views(is_for_editing),
                Update::DocumentChanged => {
                    self.views.exercise = Exercise::of(&self.workbench.own_program());
                    self.show_title(context);
                }
                Update::Edited => {
                    self.views.editor.is_on = true;
                    self.panes.show_diagram();
                }
                Update::Saved(file) => self.settings.remember(&file),
                Update::Exported(warnings) => self.dialog = Some(super::dialogs::Dialog::Exported(warnings)),
                Update::Replayed => self.views.inspector.why = Default::default(),
                Update::TestReplayed => {
                    self.views.inspector.follow_test(self.workbench.session());
                    self.views
                        .navigator
                        .enter(self.views.exercise.as_ref().map_or(SignalPath::TOP, |it| it.instance.clone()));
                    self.views.editor.is_on = false;
                    self.show_tab(Tab::Trends);
                }
                // The editor shows errors where they are.
                Update::ReloadedWithErrors if self.views.editor.is_on => {}
                Update::ReloadedWithErrors | Update::Failed => self.show_tab(Tab::Messages),
                Update::Quit => context.send_viewport_cmd(ViewportCommand::Close),
            }
            self.views.navigator.keep_valid(self.workbench.engine().program());
        }
        self.follow_in_address();
    }

    /// A reload then opens the same document. The link that the page was opened with stays until there is another.
    fn follow_in_address(&mut self) {
        let Some(page) = self.workbench.host().page() else { return };
        let link = self.workbench.own_link();
        if self.link.as_ref().is_some_and(|shown| *shown != link) {
            page.set_fragment(&link.fragment().unwrap_or_default());
        }
        self.link = Some(link);
    }

    pub(super) fn show_answer(&mut self) {
        let Some(instance) = self.views.exercise.as_ref().map(|exercise| exercise.instance.clone()) else { return };
        let editing = EditContext::new(&self.workbench, &instance);
        let is_typed = editing.is_text() && editing.written_body().is_none();
        self.views.editor.pane = if is_typed { Pane::Source } else { Pane::Operate };
        (self.views.editor.is_on, self.settings.tab) = (true, Tab::Properties);
        self.views.navigator.enter(instance);
    }

    fn set_up_views(&mut self, is_for_editing: bool) {
        let program = self.workbench.engine().program().clone();
        self.views = Views::default();
        self.restore_lists();
        self.views.navigator.enter(first_sheet(&program).unwrap_or(SignalPath::TOP));
        if let Some(file) = &program.workspace.sources.main().path {
            self.settings.remember(file);
        }
        let draft = self.workbench.document().draft();
        if is_for_editing {
            self.panes = Panes::All;
        }
        // A project is likely to be mended in the tool that wrote it, so its errors are shown and the editor stays shut.
        let is_project = self.workbench.document().is_drawn_project();
        self.views.editor.is_on = is_for_editing || (draft.outcome.is_err() && !is_project);
        if draft.workspace.is_none() || EditContext::new(&self.workbench, &SignalPath::TOP).is_text() {
            self.views.editor.pane = Pane::Source;
        }
        if self.views.editor.is_on {
            self.settings.tab = Tab::Properties;
        } else if draft.outcome.is_err() {
            self.show_tab(Tab::Messages);
        }
        self.views.exercise = Exercise::of(&program);
        if self.panes != Panes::PanelOnly {
            self.show_answer();
        }
    }

    fn show_title(&self, context: &Context) {
        let listeners = self.workbench.server().into_iter().flat_map(|server| server.addresses());
        let listeners: String = listeners.map(|(side, address)| format!(" - {} on {address}", side.name())).collect();
        let unsaved = if self.workbench.document().has_changes() { " (not saved)" } else { "" };
        let title = format!("{}{unsaved}{listeners} - fbdsim", self.workbench.name().as_str());
        match self.workbench.host().page() {
            Some(page) => page.set_title(&title),
            None => context.send_viewport_cmd(ViewportCommand::Title(title)),
        }
    }
}

/// The logic of the first square of a grid, unless that would open a user's file on a sheet that is built in.
fn first_sheet(program: &Program) -> Option<SignalPath> {
    let (instance, _) = place_behind(program, first_grid_cell(&program.panel)?)?;
    let sources = &program.workspace.sources;
    let source = sources.get(program.instance(&instance)?.unit.as_macro()?.span.file)?;
    (source.path.is_some() || sources.main().path.is_none()).then_some(instance)
}
