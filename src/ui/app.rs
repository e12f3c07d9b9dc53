//! The window's state, and how its panes are laid out.

use std::path::PathBuf;

use eframe::Storage;
use eframe::egui::{CentralPanel, Context, Frame, Panel, Ui, ViewportCommand};

use super::canvas::{Canvas, CanvasView};
use super::command::{Command, ENTRIES};
use super::dialogs::{Dialog, Export};
use super::editor::{Editor, Pane, Work};
use super::inspector::Inspector;
use super::job::Job;
use super::keeping::Keeper;
use super::navigator::Navigator;
use super::pace::Speed;
use super::panel::{OperatorPanel, PanelEvent, PanelView};
use super::reload::FileWatch;
use super::run::Run;
use super::settings::{Settings, Tab};
use super::typing::LettersInOrder;
use super::{bars, theme};
use crate::simulator::Session;
use crate::source::{Report, SignalPath};

/// Input repaints at once, so this only paces what moves by itself.
const FRAME_SECONDS: f32 = 1.0 / 30.0;
const SAVE_RETAINED_SECONDS: f64 = 1.0;
/// The pause in typing after which the source is compiled.
pub(super) const TYPING_SECONDS: f64 = 0.5;
/// Stretches of history that are replayed in a frame to fill in the past of new trends.
const TREND_SLICES: usize = 2;

/// What the command line asks of the window.
pub struct Launch {
    pub run: Run,
    /// A recording or a stimulus to replay.
    pub inputs: Option<PathBuf>,
    pub is_panel_only: bool,
    pub is_editing: bool,
    /// Where copies of unsaved work are kept.
    pub recovery: Option<PathBuf>,
}

#[cfg(feature = "internals")]
impl Launch {
    pub fn of(run: Run) -> Self {
        Self { run, inputs: None, is_panel_only: false, is_editing: false, recovery: None }
    }
}

pub struct App {
    pub(super) run: Run,
    pub(super) views: Views,
    pub(super) settings: Settings,
    pub(super) files: FileWatch,
    pub(super) dialog: Option<Dialog>,
    /// Why the last thing that was asked for failed.
    pub(super) problem: Option<Report>,
    /// The file whose errors are the problem, if it is not the one that is open.
    pub(super) refused: Option<PathBuf>,
    /// What has just been done, for the status bar.
    pub(super) notice: Option<String>,
    pub(super) replay: Job<Result<Session, Report>>,
    pub(super) export: Job<Result<String, String>>,
    pub(super) is_panel_only: bool,
    pub(super) is_picking: bool,
    pub(super) keeper: Keeper,
    /// When what has been typed in the source is to be compiled.
    pub(super) compile_at: Option<f64>,
    retained_saved_at: f64,
}

/// What belongs to one open diagram, and goes with it.
#[derive(Default)]
pub struct Views {
    pub panel: OperatorPanel,
    pub canvas: Canvas,
    pub navigator: Navigator,
    pub inspector: Inspector,
    pub editor: Editor,
}

impl App {
    pub fn new(context: &Context, storage: Option<&dyn Storage>, launch: Launch) -> Self {
        theme::install(context);
        context.add_plugin(LettersInOrder::default());
        let keeper = Keeper::new(launch.recovery);
        let mut app = Self {
            run: launch.run,
            views: Views::default(),
            settings: storage.and_then(|storage| eframe::get_value(storage, eframe::APP_KEY)).unwrap_or_default(),
            files: FileWatch::new(context),
            dialog: keeper.greeting(),
            problem: None,
            refused: None,
            notice: None,
            replay: Job::default(),
            export: Job::default(),
            is_panel_only: launch.is_panel_only,
            is_picking: false,
            keeper,
            compile_at: None,
            retained_saved_at: 0.0,
        };
        app.greet_diagram(context, launch.is_editing);
        launch.inputs.into_iter().for_each(|inputs| app.apply(context, Command::Open(inputs)));
        app
    }

    pub(super) fn show_title(&self, context: &Context) {
        let listeners = self.run.server.iter().flat_map(|server| server.addresses());
        let listeners: String = listeners.map(|(side, address)| format!(" - {} on {address}", side.name())).collect();
        let unsaved = if self.run.document.has_changes() { " (not saved)" } else { "" };
        let title = format!("{}{unsaved}{listeners} - fbdsim", self.run.engine().program().name().as_str());
        context.send_viewport_cmd(ViewportCommand::Title(title));
    }

    /// All that goes on whether or not the window can be seen.
    pub fn advance(&mut self, context: &Context) {
        let now = context.input(|input| input.time);
        self.run.advance(now, |engine| self.views.canvas.observe(engine));
        self.run.publish();
        self.collect_jobs();
        if self.files.is_reload_due() {
            self.apply(context, Command::Reload);
        }
        if self.compile_at.take_if(|at| *at <= now).is_some() && self.run.document.is_stale() {
            self.run.document.compile();
            self.follow_document(context);
        }
        match self.compile_at {
            Some(at) => context.request_repaint_after_secs((at - now) as f32),
            None => self.keep_copy(),
        }
        if context.input(|input| input.viewport().close_requested()) {
            self.finish_typing(context, true);
            if self.asks_first(&Command::Quit) {
                context.send_viewport_cmd(ViewportCommand::CancelClose);
            }
        }
        if now - self.retained_saved_at >= SAVE_RETAINED_SECONDS {
            self.retained_saved_at = now;
            self.run.save_retained();
        }
        if self.run.session.fill_trends(TREND_SLICES) {
            context.request_repaint();
        }
        if self.run.is_running() {
            let is_urgent = self.run.speed == Speed::FlatOut || self.run.session.waiting().next().is_some();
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
        let run = &self.run;
        if !self.is_panel_only {
            Panel::top("menus").show(ui, |ui| bars::top(ui, run, &self.settings, &mut commands));
        }
        let status = bars::Status {
            run,
            problem: self.problem.as_ref(),
            refused: self.refused.as_deref(),
            notice: self.notice.as_deref(),
            is_replaying: self.replay.is_busy(),
        };
        if !self.is_panel_only || status.needs_attention() {
            Panel::bottom("status").show(ui, |ui| status.show(ui, &mut commands));
        }
        if self.is_panel_only {
            CentralPanel::no_frame().show(ui, |ui| self.operator_panel(ui, &mut commands));
        } else {
            let width = ui.available_width();
            let side = Panel::left("operator")
                .frame(Frame::NONE)
                .resizable(true)
                .default_size(width * 0.47)
                .size_range(160.0..=width - 320.0);
            side.show(ui, |ui| self.side_pane(ui, &mut commands));
            self.engineering_views(ui, &mut commands);
        }
        if let Some(dialog) = &mut self.dialog
            && !dialog.show(ui.ctx(), &self.run, &self.settings, &mut commands)
        {
            self.dialog = None;
        }
        for command in commands {
            self.apply(ui.ctx(), command);
            ui.ctx().request_repaint();
        }
        self.keeper.interrupted.take_if(|_| self.dialog.is_none());
        self.run.orphan.take_if(|_| self.dialog.is_none());
    }

    /// The past cannot be edited, and is drawn as it was.
    fn is_editing(&self) -> bool {
        self.views.editor.is_on && !self.is_panel_only && !self.run.session.is_rewound()
    }

    fn typed_and_dropped(&self, ui: &Ui) -> Vec<Command> {
        ui.input_mut(|input| {
            let typed = ENTRIES.iter().filter(|entry| self.dialog.is_none() && input.consume_shortcut(&entry.shortcut));
            let mut commands: Vec<_> = typed.map(|entry| entry.command.clone()).collect();
            commands.extend(input.raw.dropped_files.iter().map(|file| Command::Open(file.path().to_owned())));
            commands
        })
    }

    fn side_pane(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if !self.is_editing() {
            return self.operator_panel(ui, commands);
        }
        let (editor, work) = (&mut self.views.editor, Work::new(&self.run, self.views.navigator.instance()));
        editor.keep_valid(&work);
        Panel::top("panes").show(ui, |ui| editor.pane_tabs(ui, &work, commands));
        if editor.pane == Pane::Source {
            return editor.source(ui, &work, commands);
        }
        let area = ui.available_rect_before_wrap();
        self.operator_panel(ui, commands);
        let placed = std::mem::take(&mut self.views.panel.placed);
        self.views.editor.arrange(ui, area, placed, &Work::new(&self.run, &SignalPath::TOP), commands);
    }

    fn operator_panel(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let waiting: Vec<_> = self.run.session.waiting().collect();
        let (engine, editor) = (self.run.engine(), self.is_editing().then_some(&self.views.editor));
        let view = PanelView {
            engine,
            session: &self.run.session,
            waiting: &waiting,
            is_picking: self.is_picking,
            takes_clicks: editor.is_none_or(|editor| editor.pane == Pane::Operate),
            takes_keys: editor.is_none_or(|editor| editor.leaves_keys_to_panel(ui)),
        };
        for event in self.views.panel.show(ui, &view) {
            commands.extend(match event {
                PanelEvent::Act(action) => Some(Command::Act(action)),
                PanelEvent::Inspect(node) => Some(Command::Inspect(node)),
                PanelEvent::Explain(path, scan) => Some(Command::WhyInScan(path, scan)),
                PanelEvent::ExportAlarms => Some(Command::AskExport(Export::Alarms)),
                PanelEvent::Touched(node) => self.views.navigator.follow(engine.program(), node),
            });
        }
    }

    fn engineering_views(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let work = self.is_editing().then(|| Work::new(&self.run, self.views.navigator.instance()));
        let Views { canvas, navigator, inspector, editor, .. } = &mut self.views;
        let engine = self.run.engine();
        let tab = Some(self.settings.tab).filter(|tab| work.is_some() || *tab != Tab::Properties).unwrap_or(Tab::Watch);
        if self.settings.shows_inspector {
            let pane = Panel::bottom("inspector")
                .resizable(true)
                .default_size(190.0)
                .size_range(90.0..=ui.available_height() - 120.0);
            pane.show(ui, |ui| {
                inspector.show(ui, &self.run, tab, work.is_some(), self.problem.as_ref(), commands);
                if let Some(work) = work.as_ref().filter(|_| tab == Tab::Properties) {
                    editor.properties(ui, work);
                }
            });
        }
        Panel::top("location").show(ui, |ui| {
            navigator.bar(ui, engine.program(), self.is_picking, self.settings.shows_tree, work.is_some(), commands);
            work.iter().for_each(|work| editor.tool_bar(ui, work, commands));
        });
        if self.settings.shows_tree {
            Panel::left("tree")
                .resizable(true)
                .default_size(170.0)
                .show(ui, |ui| navigator.tree(ui, engine.program(), commands));
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let (instance, highlighted) = (navigator.instance(), inspector.highlighted(tab, engine));
            let draft = work.as_ref().map(|_| self.run.document.draft());
            let (events, surface) = canvas.show(ui, &CanvasView { engine, instance, highlighted, draft });
            commands.extend(events.into_iter().map(Command::from));
            surface.zip(work).into_iter().for_each(|(surface, work)| editor.draw_on(ui, &surface, &work, commands));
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
        self.run.save_retained();
        self.keep_copy();
    }
}
