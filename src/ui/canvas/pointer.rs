//! What pointing at a sheet and clicking on it do.

use eframe::egui::{Response, Role, Sense, Ui, WidgetInfo};

use super::hit::{Hit, hit};
use super::pen::Pen;
use super::taps::Tap;
use super::{CanvasEvent, Page, help};
use crate::compile::Engine;
use crate::drawing::{Part, PartKind, PinId, Sheet};
use crate::source::SignalPath;

pub fn explain(ui: &Ui, response: &Response, pen: &Pen, page: &Page, engine: &Engine) {
    label_parts(ui, pen, &page.sheet);
    let pointed = response.hover_pos().and_then(|at| hit(&page.sheet, pen.lens.spot(at)));
    let is_busy = response.context_menu_opened() || response.dragged() || ui.ctx().text_edit_focused();
    if let Some(hit) = pointed.filter(|_| !is_busy) {
        response.clone().on_hover_ui_at_pointer(|ui| help::show(ui, page, hit, engine));
    }
}

pub fn interact(response: &Response, pen: &Pen, page: &mut Page) -> Vec<CanvasEvent> {
    let at = response.interact_pointer_pos().or(response.hover_pos());
    let pointed = at.and_then(|at| hit(&page.sheet, pen.lens.spot(at)));
    let mut events = Vec::new();
    if response.clicked() || response.secondary_clicked() {
        (page.selected, page.menu) = (pointed, pointed);
        let path = pointed.and_then(|hit| page.paths(hit).into_iter().next());
        events.extend(path.filter(|_| response.clicked()).map(|path| CanvasEvent::Selected(path.to_owned())));
    }
    if response.double_clicked() {
        events.extend(pointed.and_then(|hit| page.macro_at(hit)).map(|path| CanvasEvent::Enter(path.to_owned())));
    }
    if let Some(hit) = page.menu.filter(|hit| !page.paths(*hit).is_empty() || page.macro_at(*hit).is_some()) {
        response.context_menu(|ui| menu(ui, page, hit, &mut events));
    }
    events
}

/// Names the parts for screen readers. They take no clicks, which go to the canvas beneath.
fn label_parts(ui: &Ui, pen: &Pen, sheet: &Sheet) {
    for (number, part) in pen.parts(&sheet.parts).filter(|_| pen.is_detailed()) {
        let rect = pen.lens.rect(part.frame()).intersect(pen.painter.clip_rect());
        if rect.is_positive() {
            let response = ui.interact(rect, ui.scope_id().with(("part", number)), Sense::hover());
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, label(part)));
        }
    }
}

fn label(part: &Part) -> String {
    let name = part.name.split('[').next().unwrap_or_default();
    match part.kind {
        PartKind::Input => format!("input {name}"),
        PartKind::Output => format!("output {name}"),
        _ if part.feeds.is_some() => format!("expression {}", part.heading.join(" ")),
        PartKind::Box | PartKind::Expression => format!("box {name}"),
    }
}

pub fn menu(ui: &mut Ui, page: &Page, hit: Hit, events: &mut Vec<CanvasEvent>) {
    if let Some(path) = page.macro_at(hit) {
        events.extend(ui.button("Look inside").clicked().then(|| CanvasEvent::Enter(path.to_owned())));
        ui.separator();
    }
    match page.paths(hit)[..] {
        [path] => signal_menu(ui, path, events),
        ref paths => {
            for path in paths {
                ui.menu_button(path.rsplit('.').next().unwrap_or(path), |ui| signal_menu(ui, path, events));
            }
        }
    }
}

pub fn signal_menu(ui: &mut Ui, path: &str, events: &mut Vec<CanvasEvent>) {
    ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Extend);
    ui.weak(path);
    let mut item = |label: &str, event: fn(String) -> CanvasEvent| {
        events.extend(ui.button(label).clicked().then(|| event(path.to_owned())));
    };
    item("Watch", CanvasEvent::Watch);
    item("Trend", CanvasEvent::Trend);
    item("Why?", CanvasEvent::Why);
    item("Where used", CanvasEvent::Uses);
    item("Force…", CanvasEvent::Force);
    item("Break on change", CanvasEvent::BreakOn);
}

impl Page {
    /// The signals that something stands for. A box stands for its outputs.
    pub(super) fn taps_at(&self, hit: Hit) -> Vec<&Tap> {
        match hit {
            Hit::Part(part) if self.sheet.parts[part].kind == PartKind::Output => {
                self.taps.parts[part].inputs.iter().flatten().collect()
            }
            Hit::Part(part) => self.taps.parts[part].outputs.iter().flatten().collect(),
            Hit::Input(pin) => self.taps.input(pin).into_iter().collect(),
            Hit::Output(pin) => self.taps.output(pin).into_iter().collect(),
            Hit::Wire(to) => self.taps.carried(&self.sheet, to).map(|carried| carried.tap).into_iter().collect(),
        }
    }

    pub(super) fn paths(&self, hit: Hit) -> Vec<&str> {
        self.taps_at(hit).into_iter().filter_map(|tap| tap.path.as_deref()).collect()
    }

    /// The part that a connector comes from, if one was hit.
    pub(super) fn source_at(&self, hit: Hit) -> Option<usize> {
        let Hit::Wire(to) = hit else { return None };
        self.sheet.parts[to.part].inputs[to.pin].link().filter(|link| link.is_connector).map(|link| link.from.part)
    }

    /// The path of the instance, if a macro's box was hit.
    pub(super) fn macro_at(&self, hit: Hit) -> Option<&SignalPath> {
        let (Hit::Part(part) | Hit::Input(PinId { part, .. }) | Hit::Output(PinId { part, .. })) = hit else {
            return None;
        };
        let taps = &self.taps.parts[part];
        let is_macro = self.sheet.parts[part].kind == PartKind::Box && taps.instance.as_ref()?.unit.is_macro();
        is_macro.then_some(&taps.path)
    }
}
