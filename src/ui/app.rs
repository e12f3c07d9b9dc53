//! The window's state, and how its panes are laid out.

use std::path::PathBuf;

use eframe::Storage;
use eframe::egui::{CentralPanel, Context, Frame, Panel, Ui, ViewportCommand};

use super::canvas::{Canvas, CanvasEvent, CanvasView};
use super::command::{Command, ENTRIES};
use super::dialogs::{Dialog, Export};
use super::inspector::Inspector;
use super::job::Job;
use super::navigator::Navigator;
use super::pace::Speed;
use super::panel::{OperatorPanel, PanelEvent, PanelView};
use super::reload::FileWatch;
use super::run::Run;
use super::settings::Settings;
use super::{bars, theme};
use crate::simulator::{BreakOn, Session};
use crate::syntax::Report;

/// Input repaints at once, so this only paces what moves by itself.
const FRAME_SECONDS: f32 = 1.0 / 30.0;
const SAVE_RETAINED_SECONDS: f64 = 1.0;
/// Stretches of history that are replayed in a frame to fill in the past of new trends.
const TREND_SLICES: usize = 2;

/// What the command line asks of the window.
pub struct Launch {
    pub run: Run,
    /// A recording or a stimulus to replay.
    pub inputs: Option<PathBuf>,
    pub is_panel_only: bool,
}

pub struct App {
    pub(super) run: Run,
    pub(super) views: Views,
    pub(super) settings: Settings,
    pub(super) files: FileWatch,
    pub(super) dialog: Option<Dialog>,
    /// Why the last thing that was asked for failed.
    pub(super) problem: Option<Report>,
    /// What has just been done, for the status bar.
    pub(super) notice: Option<String>,
    pub(super) replay: Job<Result<Session, Report>>,
    pub(super) export: Job<Result<String, String>>,
    pub(super) is_panel_only: bool,
    pub(super) is_picking: bool,
    retained_saved_at: f64,
}

/// What belongs to one open diagram, and goes with it.
#[derive(Default)]
pub struct Views {
    pub panel: OperatorPanel,
    pub canvas: Canvas,
    pub navigator: Navigator,
    pub inspector: Inspector,
}

impl App {
    pub fn new(context: &Context, storage: Option<&dyn Storage>, launch: Launch) -> Self {
        theme::install(context);
        let mut app = Self {
            run: launch.run,
            views: Views::default(),
            settings: storage.and_then(|storage| eframe::get_value(storage, eframe::APP_KEY)).unwrap_or_default(),
            files: FileWatch::new(context),
            dialog: None,
            problem: None,
            notice: None,
            replay: Job::default(),
            export: Job::default(),
            is_panel_only: launch.is_panel_only,
            is_picking: false,
            retained_saved_at: 0.0,
        };
        app.greet_diagram(context);
        launch.inputs.into_iter().for_each(|inputs| app.apply(context, Command::Open(inputs)));
        app
    }

    pub(super) fn show_title(&self, context: &Context) {
        let listeners = self.run.server.iter().flat_map(|server| server.addresses());
        let listeners: String = listeners.map(|(side, address)| format!(" - {} on {address}", side.name())).collect();
        let title = format!("{}{listeners} - fbdsim", self.run.engine().program().name().as_str());
        context.send_viewport_cmd(ViewportCommand::Title(title));
    }

    /// All that goes on whether or not the window can be seen.
    pub fn advance(&mut self, context: &Context) {
        let now = context.input(|input| input.time);
        self.run.advance(now, |engine| self.views.canvas.observe(engine));
        self.run.publish();
        self.collect_jobs();
        if self.files.is_reload_due(context) {
            self.apply(context, Command::Reload);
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
        let run = &self.run;
        if !self.is_panel_only {
            Panel::top("menus").show(ui, |ui| bars::top(ui, run, &self.settings, &mut commands));
        }
        let status = bars::Status {
            run,
            problem: self.problem.as_ref(),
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
            side.show(ui, |ui| self.operator_panel(ui, &mut commands));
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
    }

    fn typed_and_dropped(&self, ui: &Ui) -> Vec<Command> {
        ui.input_mut(|input| {
            let typed = ENTRIES.iter().filter(|entry| self.dialog.is_none() && input.consume_shortcut(&entry.shortcut));
            let mut commands: Vec<_> = typed.map(|entry| entry.command.clone()).collect();
            commands.extend(input.raw.dropped_files.iter().map(|file| Command::Open(file.path().to_owned())));
            commands
        })
    }

    fn operator_panel(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let waiting: Vec<_> = self.run.session.waiting().collect();
        let engine = self.run.engine();
        let view = PanelView { engine, session: &self.run.session, waiting: &waiting, is_picking: self.is_picking };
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
        let Views { canvas, navigator, inspector, .. } = &mut self.views;
        let engine = self.run.engine();
        if self.settings.shows_inspector {
            let pane = Panel::bottom("inspector")
                .resizable(true)
                .default_size(190.0)
                .size_range(90.0..=ui.available_height() - 120.0);
            pane.show(ui, |ui| inspector.show(ui, &self.run, self.settings.tab, self.problem.as_ref(), commands));
        }
        Panel::top("location")
            .show(ui, |ui| navigator.bar(ui, engine.program(), self.is_picking, self.settings.shows_tree, commands));
        if self.settings.shows_tree {
            Panel::left("tree")
                .resizable(true)
                .default_size(170.0)
                .show(ui, |ui| navigator.tree(ui, engine.program(), commands));
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let view = CanvasView {
                engine,
                instance: navigator.instance(),
                highlighted: inspector.highlighted(self.settings.tab, engine),
            };
            commands.extend(canvas.show(ui, &view).into_iter().map(|event| match event {
                CanvasEvent::Enter(path) => Command::Enter(path),
                CanvasEvent::Selected(path) => Command::Select(path),
                CanvasEvent::Watch(path) => Command::Watch(path),
                CanvasEvent::Trend(path) => Command::Trend(path),
                CanvasEvent::Why(path) => Command::Why(path),
                CanvasEvent::Force(path) => Command::AskForce(path),
                CanvasEvent::BreakOn(path) => Command::Break(path, BreakOn::Change),
            }));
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
    }
}
