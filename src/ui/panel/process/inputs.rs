//! Sliders, selectors, and buttons that latch or ask first.

use eframe::egui::{Align2, EventFilter, Key, Rect, Sense, Stroke, Ui, Vec2, WidgetInfo, pos2, vec2};

use super::{ProcessKind, ROW_TEXT, Scale, figure, value_colour};
use crate::model::ActionKind;
use crate::model::panel::Property;
use crate::ui::panel::brush::Lettering;
use crate::ui::panel::displays::label_width;
use crate::ui::panel::metrics::{CONTROL_HEIGHT, TEXT_SIZE, text_size};
use crate::ui::panel::props::Props;
use crate::ui::panel::{Drawn, Frame};
use crate::value::{Kind, Name, Number, Value};

const SLIDER_TRACK: f32 = 200.0;
const SLIDER_VALUE: f32 = 84.0;

pub fn size(ui: &Ui, props: Props, kind: ProcessKind) -> Vec2 {
    let own = match kind {
        ProcessKind::Slider => SLIDER_TRACK + SLIDER_VALUE,
        _ => choice_width(ui, props) * choices(props).len() as f32,
    };
    vec2(label_width(ui, props) + own, CONTROL_HEIGHT - 2.0)
}

fn choices<'a>(props: Props<'a>) -> &'a [Name] {
    match props.widget.target(Property::Input).map(|input| input.ty.kind()) {
        Some(Kind::Enum(enumeration)) => &enumeration.variants,
        _ => &[],
    }
}

fn choice_width(ui: &Ui, props: Props) -> f32 {
    choices(props).iter().fold(76.0, |width, choice| (text_size(ui, choice.as_str(), ROW_TEXT).x + 20.0).max(width))
}

impl Frame<'_> {
    fn caption(&self, drawn: &Drawn) {
        let lettering = Lettering::plain(TEXT_SIZE, self.palette.text);
        drawn.brush.text(drawn.rect().left_center(), Align2::LEFT_CENTER, &drawn.props.label(), lettering);
    }

    pub(super) fn selector(&mut self, drawn: &Drawn) {
        let Some(input) = drawn.props.widget.target(Property::Input) else { return };
        let (choices, width, chosen) =
            (choices(drawn.props), choice_width(self.ui, drawn.props), self.latest_value(input));
        self.caption(drawn);
        for (choice, bits) in choices.iter().zip(0_u64..) {
            let left = drawn.size.x - width * (choices.len() as f32 - bits as f32);
            let rect = Rect::from_min_size(pos2(left + 2.0, 0.0), vec2(width - 2.0, drawn.size.y));
            let name = format!("{}: {choice}", drawn.props.label());
            if self.key(drawn, rect, [choice.as_str(), &name], chosen.leaves[0] == bits) {
                self.act(ActionKind::Set, input, Some(Value { ty: input.ty.clone(), leaves: vec![bits] }));
            }
        }
    }

    pub(super) fn latch(&mut self, drawn: &Drawn) {
        let Some(input) = drawn.props.widget.target(Property::Input) else { return };
        self.key_cap(drawn, drawn.rect(), &drawn.props.label(), self.latest_value(input).is_true(), false);
    }

    pub(super) fn confirm(&mut self, drawn: &Drawn) {
        let Some(command) = drawn.props.widget.target(Property::Command) else { return };
        let (label, id) = (drawn.props.label(), drawn.context.id);
        if self.panel.process.asking.take_if(|asking| *asking == id).is_none() || !drawn.context.is_enabled {
            if self.key(drawn, drawn.rect(), [&format!("{label}..."), &label], false) {
                self.panel.process.asking = Some(id);
            }
            return;
        }
        // Cancel covers the middle, where the second half of a double click would land.
        let (left, right) = drawn.rect().split_left_right_at_fraction(0.4);
        let is_confirmed =
            self.key(drawn, left.with_max_x(left.right() - 4.0), ["Confirm", &format!("Confirm: {label}")], true);
        let is_cancelled = self.key(drawn, right, ["Cancel", "Cancel"], false);
        if is_confirmed {
            self.act(ActionKind::Send, command, drawn.props.reading(Property::Value).map(|reading| reading.value));
        } else if !is_cancelled && !self.ui.input(|input| input.pointer.any_click() || input.key_pressed(Key::Escape)) {
            self.panel.process.asking = Some(id);
        }
    }

    /// It acts when it is let go, so the plant never sees the values on the way.
    pub(super) fn slider(&mut self, drawn: &Drawn) {
        let (Drawn { props, brush, size, .. }, palette) = (drawn, self.palette);
        let Some((input, scalar)) = props.widget.target(Property::Input).and_then(|it| Some((it, it.ty.as_scalar()?)))
        else {
            return;
        };
        let (scale, held) = (Scale::of(*props), self.latest_value(input).as_f64().unwrap_or(0.0));
        let track = Rect::from_x_y_ranges(label_width(self.ui, *props) + 8.0..=size.x - SLIDER_VALUE, 0.0..=size.y);
        let response = self.sense(drawn, track.expand2(vec2(8.0, 0.0)), "track", Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::slider(drawn.context.is_enabled, held, props.label()));

        let (least, most) = (f64::from(scale.min.min(scale.max)), f64::from(scale.min.max(scale.max)));
        let step = 10_f64.powf((most - least).log10().round() - 2.0).max(if scalar.is_real() { 1e-30 } else { 1.0 });
        let on_screen = brush.on_screen(track);
        let dragged = response
            .interact_pointer_pos()
            .map(|at| f64::from(scale.at((at.x - on_screen.left()) / on_screen.width())));
        let mut stepped = None;
        if response.has_focus() {
            let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
            self.ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
            let [left, right] =
                [Key::ArrowLeft, Key::ArrowRight].map(|key| self.ui.input(|input| input.num_presses(key)) as f64);
            stepped = (left != right).then_some(held + step * (right - left));
        }
        let wanted = dragged.or(stepped).map(|wanted| ((wanted / step).round() * step).max(least).min(most));
        if let Some(wanted) = wanted.filter(|_| response.drag_stopped() || response.clicked() || stepped.is_some()) {
            let number = if scalar.is_real() { Number::Real(wanted) } else { Number::Integer(wanted as i128) };
            self.act(ActionKind::Set, input, scalar.accept(number).map(|bits| Value::scalar(scalar, bits)));
        }

        let shown = wanted.unwrap_or(held);
        let knob = track.left_center() + vec2(track.width() * scale.share(shown as f32), 0.0);
        let outline = if response.has_focus() { palette.accent } else { palette.faint_text };
        self.caption(drawn);
        brush.line(&[track.left_center(), track.right_center()], Stroke::new(4.0, palette.outline));
        brush.line(&[track.left_center(), knob], Stroke::new(4.0, palette.faint_text));
        brush.rect(Rect::from_center_size(knob, vec2(12.0, 22.0)), 3.0, palette.well, Stroke::new(1.2, outline));
        let lettering = Lettering { size: TEXT_SIZE, colour: value_colour(&palette), is_bold: true };
        brush.text(drawn.rect().right_center(), Align2::RIGHT_CENTER, &figure(*props, shown), lettering);
    }
}
