//! The window's state, and how its panes are laid out.

use std::path::PathBuf;

use eframe::Storage;
use eframe::egui::{CentralPanel, Context, Frame, Panel, Rangef, Ui, ViewportCommand};

use super::canvas::{Canvas, CanvasView, Editable};
use super::command::{Command, ENTRIES};
use super::dialogs::{Dialog, QuestionBox};
use super::editor::{EditContext, Editor, Pane};
use super::inspector::Inspector;
use super::navigator::Navigator;
use super::panel::{OperatorPanel, PanelEvent, PanelSize, PanelView};
use super::panes::Panes;
use super::remembered::InspectorLists;
use super::settings::{Settings, Tab};
use super::square::SquareInView;
use super::typing::LettersInOrder;
use super::waking::repainter;
use super::{bars, task, theme};
use crate::formats::exercise::Exercise;
use crate::formats::page_link::PageLink;
use crate::source::SignalPath;
use crate::workbench::{Export, FileCommand, Speed, Workbench};

/// Input repaints at once, so this only paces what moves by itself.
const FRAME_SECONDS: f32 = 1.0 / 30.0;
/// Stretches of history that are replayed in a frame to fill in the past of new trends.
const TREND_SLICES: usize = 2;
/// The part of the side pane that an exercise's task has at first.
const TASK_SHARE: f32 = 0.5;

/// What the command line asks of the window.
pub struct Launch {
    pub workbench: Workbench,
    /// A recording or a stimulus to replay.
    pub inputs: Option<PathBuf>,
    pub is_panel_only: bool,
}

pub struct App {
    pub(super) workbench: Workbench,
    pub(super) views: Views,
    pub(super) settings: Settings,
    /// While one is open, the workbench's question waits behind it.
    pub(super) dialog: Option<Dialog>,
    question: QuestionBox,
    pub(super) panes: Panes,
    pub(super) is_picking: bool,
    /// What the page's address opens.
    pub(super) link: Option<PageLink>,
}

/// What belongs to one open diagram, and goes with it.
#[derive(Default)]
pub struct Views {
    pub panel: OperatorPanel,
    /// As it was opened, so that the diagram stays where it is when a widget appears.
    panel_size: Option<PanelSize>,
    pub canvas: Canvas,
    pub navigator: Navigator,
    pub square: SquareInView,
    pub inspector: Inspector,
    pub editor: Editor,
    pub exercise: Option<Exercise>,
    /// The inspector's lists as they were set up for a file of which none are remembered.
    pub first_lists: InspectorLists,
}

impl App {
    pub fn new(context: &Context, storage: Option<&dyn Storage>, launch: Launch) -> Self {
        theme::install(context);
        context.add_plugin(LettersInOrder::default());
        let mut app = Self {
            workbench: launch.workbench,
            views: Views::default(),
            settings: storage.and_then(|storage| eframe::get_value(storage, eframe::APP_KEY)).unwrap_or_default(),
            dialog: None,
            question: QuestionBox::default(),
            panes: if launch.is_panel_only { Panes::PanelOnly } else { Panes::All },
            is_picking: false,
            link: None,
        };
        app.workbench.wake_with(repainter(context));
        app.follow_workbench(context);
        if let Some(inputs) = launch.inputs {
            app.apply(context, Command::File(FileCommand::Open(inputs)));
        }
        app
    }

    /// Does all that goes on whether or not the window can be seen.
    pub fn advance(&mut self, context: &Context) {
        let now = context.input(|input| input.time);
        self.workbench.advance(now, |engine| self.views.canvas.observe(engine));
        self.follow_workbench(context);
        if let Some(at) = self.workbench.compile_at() {
            context.request_repaint_after_secs((at - now) as f32);
        }
        if context.input(|input| input.viewport().close_requested()) {
            self.finish_typing(context, true);
            if !self.workbench.may_close() {
                self.dialog = None;
                context.send_viewport_cmd(ViewportCommand::CancelClose);
            }
        }
        let runner = &mut self.workbench.runner;
        if runner.session.fill_trends(TREND_SLICES) {
            context.request_repaint();
        }
        if runner.is_running() {
            let is_urgent = runner.speed == Speed::FlatOut || runner.session.waiting().next().is_some();
            // egui takes the time that it expects a frame to need off every delay.
            context.request_repaint_after_secs(if is_urgent {
                0.0
            } else {
                FRAME_SECONDS + context.input(|input| input.predicted_dt)
            });
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let mut commands = self.typed_and_dropped(ui);
        self.finish_typing(ui.ctx(), !commands.is_empty());
        let workbench = &self.workbench;
        if self.panes != Panes::PanelOnly {
            Panel::top("menus").show(ui, |ui| bars::top(ui, workbench, &self.settings, &mut commands));
        }
        let status = bars::Status::of(workbench);
        if self.panes == Panes::All || status.needs_attention() {
            Panel::bottom("status").show(ui, |ui| status.show(ui, &mut commands));
        }
        if self.panes == Panes::All {
            self.side_pane(ui, &mut commands);
        }
        if self.panes == Panes::PanelOnly {
            CentralPanel::no_frame().show(ui, |ui| self.operator_panel(ui, &mut commands));
            if self.workbench.host().page().is_some() {
                bars::way_out_of_panel(ui, &mut commands);
            }
        } else {
            self.engineering_views(ui, &mut commands);
        }
        commands.splice(..0, self.views.panel.let_go_if_hidden(self.workbench.engine()).into_iter().map(Command::Act));
        self.show_dialog(ui.ctx(), &mut commands);
        for command in commands {
            self.apply(ui.ctx(), command);
            ui.ctx().request_repaint();
        }
        self.remember_lists();
    }

    /// Carries out what was typed into a field that the user has left or, with `is_interrupted`, into any.
    fn finish_typing(&mut self, context: &Context, is_interrupted: bool) {
        let entered = self.views.panel.finish_typing(context, is_interrupted).map(Command::Act);
        for command in entered.into_iter().chain(self.views.editor.finish_typing(context, is_interrupted)) {
            self.apply(context, command);
            context.request_repaint();
        }
    }

    fn show_dialog(&mut self, context: &Context, commands: &mut Vec<Command>) {
        if let Some(dialog) = &mut self.dialog {
            if !dialog.show(context, &self.workbench, &self.settings, commands) {
                self.dialog = None;
            }
        } else {
            self.question.show(context, &self.workbench, commands);
        }
    }

    /// The past cannot be edited, and is drawn as it was.
    fn is_editing(&self) -> bool {
        self.views.editor.is_on && self.panes != Panes::PanelOnly && !self.workbench.session().is_rewound()
    }

    fn typed_and_dropped(&mut self, ui: &Ui) -> Vec<Command> {
        let takes_keys = self.dialog.is_none() && self.workbench.question().is_none();
        let (is_page, given) = (self.workbench.host().page().is_some(), self.workbench.take_dropped());
        ui.input_mut(|input| {
            let entries = ENTRIES.iter().filter(|entry| takes_keys && !(is_page && entry.is_kept_by_browsers()));
            let typed = entries.filter(|entry| input.consume_shortcut(&entry.shortcut));
            let mut commands: Vec<_> = typed.map(|entry| entry.command.clone()).collect();
            let dropped: Vec<_> = input.raw.dropped_files.iter().map(|it| it.path().to_owned()).chain(given).collect();
            commands.extend((!dropped.is_empty()).then_some(Command::Drop(dropped)));
            commands
        })
    }

    /// A small panel leaves the rest to the diagram. The editor has use for all the room that it can get.
    fn useful_panel_width(&mut self, ui: &Ui) -> f32 {
        if self.views.editor.is_on || self.views.exercise.is_some() {
            self.views.panel_size = None;
            return f32::INFINITY;
        }
        let measure = || PanelSize::of(ui, self.workbench.engine(), self.workbench.contacts());
        self.views.panel_size.get_or_insert_with(measure).useful_width(ui.available_height())
    }

    /// On an upright screen it is above the diagram, since half the width would be too little for either.
    fn side_pane(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let is_upright = ui.available_height() > ui.available_width();
        let (pane, room, useful) = if is_upright {
            (Panel::top("operator above"), ui.available_height(), f32::INFINITY)
        } else {
            (Panel::left("operator"), ui.available_width(), self.useful_panel_width(ui))
        };
        let sizes = self.settings.panel_share.sizes(room, useful, Rangef::new(160.0, (room - 320.0).max(160.0)));
        let shown = pane.frame(Frame::NONE).resizable(true).size_range(sizes).show(ui, |ui| {
            self.task_pane(ui, is_upright, commands);
            self.panel_or_its_editor(ui, commands);
        });
        let size = if is_upright { shown.response.rect.height() } else { shown.response.rect.width() };
        self.settings.panel_share.note(size, ui.input(|it| it.pointer.any_down()));
    }

    fn task_pane(&self, ui: &mut Ui, is_upright: bool, commands: &mut Vec<Command>) {
        let Some(exercise) = &self.views.exercise else { return };
        let (pane, room) = if is_upright {
            (Panel::right("task beside"), ui.available_width())
        } else {
            (Panel::bottom("task"), ui.available_height())
        };
        let pane = pane.resizable(true).default_size(room * TASK_SHARE);
        pane.show(ui, |ui| task::show(ui, exercise, &self.workbench.tests, commands));
    }

    fn panel_or_its_editor(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if !self.is_editing() {
            return self.operator_panel(ui, commands);
        }
        let (editor, editing) =
            (&mut self.views.editor, EditContext::new(&self.workbench, self.views.navigator.instance()));
        editor.keep_valid(&editing);
        Panel::top("panes").show(ui, |ui| editor.pane_tabs(ui, &editing, commands));
        if editor.pane == Pane::Source {
            return editor.source(ui, &editing, commands);
        }
        editor.outline(ui, &editing);
        let area = ui.available_rect_before_wrap();
        self.operator_panel(ui, commands);
        let placed = std::mem::take(&mut self.views.panel.placed);
        self.views.editor.arrange(ui, area, placed, &EditContext::new(&self.workbench, &SignalPath::TOP), commands);
    }

    fn operator_panel(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let square = self.views.square.find(self.workbench.engine().program(), self.views.navigator.instance());
        let waiting: Vec<_> = self.workbench.session().waiting().collect();
        let (engine, editor) = (self.workbench.engine(), self.is_editing().then_some(&self.views.editor));
        let symbol = editor.and_then(|it| it.open_symbol(&EditContext::new(&self.workbench, &SignalPath::TOP)));
        let view = PanelView {
            engine,
            symbol: symbol.as_ref(),
            session: self.workbench.session(),
            waiting: &waiting,
            contacts: self.workbench.contacts(),
            marked: square.filter(|_| self.panes == Panes::All && symbol.is_none()),
            is_picking: self.is_picking,
            takes_clicks: editor.is_none_or(|editor| editor.pane == Pane::Operate),
            takes_keys: editor.is_none_or(|editor| editor.leaves_keys_to_panel(ui)),
        };
        for event in self.views.panel.show(ui, &view) {
            commands.extend(match event {
                PanelEvent::Act(action) => Some(Command::Act(action)),
                PanelEvent::ChooseContact(choice) => Some(Command::ChooseContact(choice)),
                PanelEvent::Inspect(node) => Some(Command::Inspect(node)),
                PanelEvent::Explain(path, scan) => Some(Command::WhyInScan(path, scan)),
                PanelEvent::ExportAlarms => Some(Command::AskExport(Export::Alarms)),
                PanelEvent::Touched(node) => self.views.navigator.follow(engine.program(), node),
            });
        }
    }

    fn engineering_views(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let in_view = self.views.navigator.instance().clone();
        let editing = self.is_editing().then(|| EditContext::new(&self.workbench, &in_view));
        let Views { canvas, navigator, inspector, editor, .. } = &mut self.views;
        let engine = self.workbench.engine();
        let tab =
            Some(self.settings.tab).filter(|tab| editing.is_some() || *tab != Tab::Properties).unwrap_or(Tab::Watch);
        if self.settings.shows_inspector && self.panes == Panes::All {
            let height = ui.available_height();
            let heights = Inspector::heights(&self.workbench, height);
            let heights = self.settings.inspector_share.sizes(height, f32::INFINITY, heights);
            let shown = Panel::bottom("inspector").resizable(true).size_range(heights).show(ui, |ui| {
                inspector.show(ui, &self.workbench, tab, editing.is_some(), commands);
                if let Some(editing) = editing.as_ref().filter(|_| tab == Tab::Properties) {
                    editor.properties(ui, editing, commands);
                }
            });
            self.settings.inspector_share.note(shown.response.rect.height(), ui.input(|it| it.pointer.any_down()));
        }
        Panel::top("location").show(ui, |ui| {
            navigator.bar(ui, &self.workbench, self.is_picking, self.settings.shows_tree, editing.is_some(), commands);
            if let Some(editing) = &editing {
                editor.tool_bar(ui, editing, commands);
            }
        });
        if self.settings.shows_tree {
            Panel::left("tree")
                .resizable(true)
                .default_size(170.0)
                .show(ui, |ui| navigator.tree(ui, engine.program(), commands));
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let (instance, highlighted) = (navigator.instance(), inspector.highlighted(tab, engine));
            let (document, is_editing) = (self.workbench.document(), editing.is_some());
            let draft = (is_editing || document.is_drawn_project()).then(|| document.draft());
            let explained = inspector.why.explained(engine).filter(|_| tab == Tab::Why).unwrap_or_default();
            let has_run = self.workbench.session().present_engine().program().top.members.iter().next().is_some();
            let is_behind = (is_editing || !has_run) && (document.is_stale() || document.draft().outcome.is_err());
            let written = is_behind.then(|| EditContext::new(&self.workbench, instance).written_body()).flatten();
            let (written, selected) = (written.as_ref(), &editor.selected_subjects());
            let is_running = self.workbench.runner.is_running();
            let view = CanvasView {
                engine,
                instance,
                highlighted,
                explained,
                written,
                selected,
                draft,
                is_editing,
                is_running,
            };
            let (events, surface) = canvas.show(ui, &view);
            commands.extend(events.into_iter().map(Command::from));
            match surface.zip(editing) {
                Some((Editable::Sheet(surface), editing)) => editor.draw_on(ui, &surface, &editing, commands),
                Some((Editable::Figure(surface), editing)) => {
                    editor.draw_on_figure(ui, &surface, &editing, engine, commands)
                }
                None => {}
            }
        });
    }
}

impl eframe::App for App {
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.advance(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn save(&mut self, storage: &mut dyn Storage) {
        eframe::set_value(storage, eframe::APP_KEY, &self.settings);
        self.workbench.flush();
    }
}
