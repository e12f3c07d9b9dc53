//! The widgets of a control room. After ISA-101 they keep red, orange and yellow for what is abnormal.

mod alarms;
mod gauges;
mod inputs;
mod pages;
#[cfg(test)]
mod tests;
mod trend;

use std::hash::Hash;

use eframe::egui::{Align2, Color32, Id, Pos2, Rect, Response, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};

use super::brush::Lettering;
use super::metrics::{Arranged, CONTROL_HEIGHT, text_size};
use super::props::{Props, rounded};
use super::{Drawn, Frame, PanelEvent};
use crate::model::panel::{ProcessKind, Property};
use crate::model::{ActionKind, Target};
use crate::simulator::Action;
use crate::ui::theme::Palette;
use crate::value::Value;

const SMALL_TEXT: f32 = 13.0;
const ROW_TEXT: f32 = 14.0;

/// Where the operator has got to. None of it reaches the diagram.
#[derive(Default)]
pub struct Memory {
    /// The labels of the pages that have been turned to, the latest last.
    visited: Vec<String>,
    /// The button that is waiting for its confirmation.
    asking: Option<Id>,
    alarms: alarms::Memory,
}

/// Also places the widget's children.
pub fn size(ui: &Ui, props: Props, kind: ProcessKind, children: &mut [Arranged]) -> Vec2 {
    use ProcessKind::*;
    match kind {
        Pipe => props.points().iter().fold(Vec2::ZERO, |size, point| size.max(point.to_vec2())),
        Bar => vec2(100.0, 180.0),
        Dial => vec2(140.0, 146.0),
        Slider | Selector => inputs::size(ui, props, kind),
        Latch => vec2(text_size(ui, &props.label(), ROW_TEXT).x + 56.0, CONTROL_HEIGHT),
        Confirm => vec2((text_size(ui, &props.label(), ROW_TEXT).x + 28.0).max(150.0), CONTROL_HEIGHT),
        Trend => vec2(480.0, 180.0),
        Pen => Vec2::ZERO,
        Pages => pages::size(ui, props, children),
        AlarmBanner => vec2(760.0, alarms::ROW_HEIGHT + 4.0),
        AlarmList | AlarmHistory => vec2(900.0, 220.0),
    }
}

impl Frame<'_> {
    pub(super) fn process(&mut self, drawn: &Drawn, kind: ProcessKind) {
        match kind {
            ProcessKind::Pipe => gauges::pipe(drawn, &self.palette),
            ProcessKind::Bar => gauges::bar(drawn, &self.palette),
            ProcessKind::Dial => gauges::dial(drawn, &self.palette),
            ProcessKind::Slider => self.slider(drawn),
            ProcessKind::Selector => self.selector(drawn),
            ProcessKind::Latch => self.latch(drawn),
            ProcessKind::Confirm => self.confirm(drawn),
            ProcessKind::Trend => self.trend(drawn),
            ProcessKind::AlarmBanner => self.alarm_banner(drawn),
            ProcessKind::AlarmList => self.alarm_list(drawn),
            ProcessKind::AlarmHistory => self.alarm_history(drawn),
            ProcessKind::Pen | ProcessKind::Pages => {}
        }
    }

    /// Makes a part of a widget answer the pointer, unless a click is meant to inspect it.
    fn sense(&self, drawn: &Drawn, rect: Rect, part: impl Hash + std::fmt::Debug, sense: Sense) -> Response {
        let is_inspecting = self.view.is_picking || self.ui.input(|input| input.modifiers.command);
        let is_live = drawn.context.is_enabled && !drawn.context.is_picture && !is_inspecting;
        self.ui.interact(
            drawn.brush.on_screen(rect),
            drawn.context.id.with(part),
            if is_live { sense } else { Sense::hover() },
        )
    }

    /// One of a widget's own buttons, and whether it was clicked. `name` is for screen readers, and tells it from the others.
    fn key(&self, drawn: &Drawn, rect: Rect, [label, name]: [&str; 2], is_down: bool) -> bool {
        let response = self.sense(drawn, rect, name, Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Button, drawn.context.is_enabled, is_down, name));
        self.key_cap(drawn, rect, label, is_down, response.hovered() && response.sense.senses_click());
        if response.has_focus() {
            drawn.brush.rect(rect, 4.0, Color32::TRANSPARENT, Stroke::new(1.4, self.palette.accent));
        }
        response.clicked()
    }

    fn key_cap(&self, drawn: &Drawn, rect: Rect, label: &str, is_down: bool, is_pointed_at: bool) {
        let palette = &self.palette;
        let (fill, ink) = if is_down { (value_colour(palette), palette.well) } else { (palette.control, palette.text) };
        let fill = fill.lerp_to_gamma(ink, if is_pointed_at { 0.1 } else { 0.0 });
        drawn.brush.rect(rect, 4.0, fill, palette.control_outline());
        drawn.brush.text(rect.center(), Align2::CENTER_CENTER, label, Lettering::plain(ROW_TEXT, ink));
    }

    fn act(&mut self, verb: ActionKind, target: &Target, value: Option<Value>) {
        self.events.extend(Action::new(verb, target.clone(), value).ok().map(PanelEvent::Act));
    }
}

/// The range of a gauge, a slider or a trend.
#[derive(Clone, Copy)]
struct Scale {
    min: f32,
    max: f32,
}

impl Scale {
    fn of(props: Props) -> Self {
        let bound = |property| props.exact(property).unwrap_or(0.0) as f32;
        Self { min: bound(Property::Min), max: bound(Property::Max) }
    }

    /// From 0 to 1, whatever the value and the range are.
    fn share(self, value: f32) -> f32 {
        Some((value - self.min) / (self.max - self.min)).filter(|share| !share.is_nan()).unwrap_or(0.0).clamp(0.0, 1.0)
    }

    fn at(self, share: f32) -> f32 {
        self.min + share * (self.max - self.min)
    }

    /// The label of a tick.
    fn text_at(self, share: f32) -> String {
        let steps = 10_f32.powf(2.0 - (self.max - self.min).abs().log10().floor());
        ((self.at(share) * steps).round() / steps + 0.0).to_string()
    }
}

/// A number with the widget's `decimals` and `unit`.
fn figure(props: Props, number: f64) -> String {
    let decimals = props.number(Property::Decimals).map_or(1, |decimals| decimals.clamp(0.0, 9.0) as usize);
    let digits = rounded(number, decimals);
    format!("{digits} {}", props.text(Property::Unit).unwrap_or_default()).trim_end().to_owned()
}

/// The colour of live values, and of what is chosen.
fn value_colour(palette: &Palette) -> Color32 {
    palette.accent.lerp_to_gamma(palette.text, 0.3)
}

fn small(drawn: &Drawn, at: Pos2, anchor: Align2, text: &str, colour: Color32) {
    drawn.brush.text(at, anchor, text, Lettering::plain(SMALL_TEXT, colour));
}
