//! The window. This is the only code that knows egui.

mod pace;
mod panel;
mod theme;

use std::sync::Arc;

use eframe::egui;

use crate::compile::Program;
use crate::engine::Engine;
use crate::simulator::{OperatorQueue, scan_with};
use pace::{Pace, Speed};
use panel::{OperatorPanel, PanelEvent, PanelView};

struct App {
    engine: Engine,
    queue: OperatorQueue,
    pace: Pace,
    panel: OperatorPanel,
}

pub fn open(program: Program, seed: u64) -> Result<(), String> {
    let title = format!("{} - fbdsim", program.name().as_str());
    let mut engine = Engine::new(Arc::new(program), seed);
    engine.scan();
    let app = App { engine, queue: OperatorQueue::default(), pace: Pace::default(), panel: OperatorPanel::default() };
    let viewport = egui::ViewportBuilder::default().with_title(title).with_inner_size([900.0, 720.0]);
    let create: eframe::AppCreator = Box::new(|creation| {
        theme::install(&creation.egui_ctx);
        Ok(Box::new(app))
    });
    eframe::run_native("fbdsim", eframe::NativeOptions { viewport, ..Default::default() }, create)
        .map_err(|error| error.to_string())
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let (now, period) = (ui.input(|input| input.time), self.engine.program().period.as_seconds());
        self.pace.catch_up(now, period, Speed::Times(1.0), !self.queue.is_empty(), || {
            scan_with(&mut self.engine, &self.queue.next_scan());
            true
        });
        let waiting: Vec<_> = self.queue.waiting().collect();
        for event in self.panel.show(ui, &PanelView { engine: &self.engine, waiting: &waiting, is_picking: false }) {
            if let PanelEvent::Act(action) = event {
                self.queue.push(action);
            }
        }
        ui.ctx().request_repaint_after_secs(if self.queue.is_empty() { 0.05 } else { 0.0 });
    }
}
