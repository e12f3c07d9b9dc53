//! From clicks and keys to actions.
//!
//! egui reports at most one click in a frame, so the frame's raw events are read here instead. Each then gives its
//! action, in order, however slow the frame was.

use eframe::egui::{
    Align2, Color32, CursorIcon, Event, Id, Key, PointerButton, Popup, Pos2, Rect, Role, Sense, Stroke, WidgetInfo,
};

use super::brush::Lettering;
use super::props::Props;
use super::{Drawn, Frame, PanelEvent, node_behind, segments};
use crate::circuit::NodeId;
use crate::model::panel::{ProcessKind, Property, WidgetKind};
use crate::model::{Access, ActionKind};
use crate::simulator::Action;
use crate::value::Value;

#[derive(Clone, Copy, Default)]
pub struct Touch {
    pub is_hovered: bool,
    pub is_held: bool,
}

#[derive(Clone)]
pub enum Press {
    /// On letting go of a button, or on pressing a key.
    Once(Action),
    /// One action on pressing, and one on letting go.
    Momentary(Action, Box<Action>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Key(Key),
    Pointer(PointerButton, Id),
    FocusLost,
}

/// A button or a key that is down, and what letting go of it has to undo.
pub struct Held {
    trigger: Trigger,
    release: Option<Action>,
}

pub struct Hotspot {
    id: Id,
    rect: Rect,
    press: Option<Press>,
    right_press: Option<Press>,
    node: Option<NodeId>,
}

impl Hotspot {
    fn press_for(&self, button: PointerButton) -> Option<&Press> {
        match button {
            PointerButton::Primary => self.press.as_ref(),
            PointerButton::Secondary => self.right_press.as_ref(),
            _ => None,
        }
    }
}

impl Frame<'_> {
    /// Notes how a widget can be operated and inspected, and describes it to screen readers.
    pub(super) fn make_operable(&mut self, drawn: &Drawn) -> Touch {
        let (props, id, widget) = (drawn.props, drawn.context.id, drawn.props.widget);
        let [press, right_press] = [Property::Press, Property::RightPress]
            .map(|property| self.press(props, property).filter(|_| drawn.context.is_enabled));
        let key = props.text(Property::Key).and_then(|name| Key::from_name(&name)).map(Trigger::Key);
        self.triggers
            .extend(key.or((widget.kind == WidgetKind::FocusLost).then_some(Trigger::FocusLost)).zip(press.clone()));

        let is_operable = press.is_some() || right_press.is_some();
        let node = node_behind(widget).filter(|_| is_operable || widget.children.is_empty());
        let name = accessible_name(props);
        if drawn.size.min_elem() <= 0.0
            || (!is_operable && node.is_none() && name.is_none() && widget.value(Property::Hint).is_none())
        {
            return Touch::default();
        }
        let rect = drawn.brush.on_screen(drawn.rect());
        // A picture is left out of the tab order, or a grid would take hundreds of presses to get past.
        let sense = match widget.kind {
            _ if !is_operable => Sense::hover(),
            WidgetKind::Button | WidgetKind::Switch => Sense::click(),
            _ => Sense::CLICK,
        };
        let mut response = self.ui.interact(rect, id, sense);
        if let Some(name) = name.filter(|_| !names_itself(widget.kind)) {
            let role = if widget.target(Property::Press).is_some() { Role::Button } else { Role::Label };
            response.widget_info(|| match widget.target(Property::Input) {
                Some(input) => {
                    WidgetInfo::selected(Role::Switch, is_operable, self.latest_value(input).is_true(), &name)
                }
                None => WidgetInfo::labeled(role, drawn.context.is_enabled, &name),
            });
        }
        if let Some(hint) = props.text(Property::Hint) {
            response = response.on_hover_text(hint);
        }
        if response.has_focus() {
            drawn.brush.rect(
                drawn.rect().expand(2.0),
                7.0,
                Color32::TRANSPARENT,
                Stroke::new(1.2, self.palette.accent),
            );
        }
        // A screen reader's click, or Enter on the widget that has the focus.
        if let Some(press) =
            press.as_ref().filter(|_| response.clicked() && !response.clicked_by(PointerButton::Primary))
        {
            self.tap(press);
        }

        let is_held =
            |held: &Held| Some(held.trigger) == key || held.trigger == Trigger::Pointer(PointerButton::Primary, id);
        let touch =
            Touch { is_hovered: is_operable && response.hovered(), is_held: self.panel.held.iter().any(is_held) };
        self.hotspots.push(Hotspot { id, rect, press, right_press, node });
        touch
    }

    /// What is drawn over any widget: that the pointer is on it, and that what it shows is bad.
    pub(super) fn decorate(&self, drawn: &Drawn) {
        let Drawn { props, brush, touch, .. } = drawn;
        if touch.is_hovered && !matches!(props.widget.kind, WidgetKind::Button | WidgetKind::Switch) {
            let shade = if touch.is_held { Color32::from_black_alpha(40) } else { Color32::from_white_alpha(36) };
            brush.rect(drawn.rect(), drawn.size.min_elem() / 8.0, shade, Stroke::NONE);
        }
        let has_bad_input =
            || props.widget.target(Property::Input).is_some_and(|input| input.probe().read(props.wires).is_bad);
        let is_bad = props.widget.shown().any(|probe| probe.samples(props.wires).iter().any(|sample| sample.is_bad))
            || has_bad_input();
        if is_bad && drawn.size.min_elem() > 0.0 {
            let (frame, fault) = (drawn.rect().expand(2.0), self.palette.fault);
            brush.rect(frame, 3.0, Color32::TRANSPARENT, Stroke::new(1.5, fault));
            brush.circle(frame.right_top(), 6.5, fault, Stroke::NONE);
            brush.text(
                frame.right_top(),
                Align2::CENTER_CENTER,
                "?",
                Lettering { size: 10.0, colour: Color32::WHITE, is_bold: true },
            );
        }
    }

    fn press(&self, props: Props, property: Property) -> Option<Press> {
        let widget = props.widget;
        if let (WidgetKind::Switch, Property::Press, Some(input)) =
            (widget.kind, property, widget.target(Property::Input))
        {
            let flipped = Value::boolean(!self.latest_value(input).is_true());
            return Action::new(ActionKind::Set, input.clone(), Some(flipped)).ok().map(Press::Once);
        }
        let target = widget.target(property)?;
        let verb = if target.access == Access::Command { ActionKind::Send } else { ActionKind::Set };
        let act = |value| Action::new(verb, target.clone(), value).ok();
        match (target.operand_type(verb).ok()?, props.reading(Property::Value)) {
            (None, _) => act(None).map(Press::Once),
            (Some(_), Some(reading)) => act(Some(reading.value)).map(Press::Once),
            (Some(_), None) => {
                let (at_rest, set) = (widget.contact?.at_rest()?, |value| act(Some(Value::boolean(value))));
                Some(Press::Momentary(set(!at_rest)?, set(at_rest)?.into()))
            }
        }
    }

    fn tap(&mut self, press: &Press) {
        match press.clone() {
            Press::Once(action) => self.events.push(PanelEvent::Act(action)),
            Press::Momentary(down, up) => self.events.extend([down, *up].map(PanelEvent::Act)),
        }
    }

    pub(super) fn dispatch_input(&mut self) {
        let context = self.ui.ctx().clone();
        let is_covered = !self.view.takes_clicks
            || Popup::is_any_open(&context)
            || context.memory(|memory| memory.top_modal_layer().is_some());
        let takes_keys = self.view.takes_keys && !is_covered && context.memory(|memory| memory.focused().is_none());
        for event in self.ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button, pressed: true, modifiers } if !is_covered => {
                    self.pointer_down(pos, button, modifiers.command || self.view.is_picking);
                }
                Event::PointerButton { pos, button, pressed: false, .. } => self.pointer_up(pos, button),
                Event::Key { key, pressed: true, repeat, modifiers, .. }
                    if takes_keys && !modifiers.command && !modifiers.alt =>
                {
                    self.key_down(key, repeat);
                }
                Event::Key { key, pressed: false, .. } => _ = self.let_go(|trigger| trigger == Trigger::Key(key)),
                Event::WindowFocused(false) => {
                    self.let_go(|_| true);
                    self.presses_on(Trigger::FocusLost).iter().for_each(|press| self.tap(press));
                }
                _ => {}
            }
        }
        if !is_covered && (self.view.is_picking || self.ui.input(|input| input.modifiers.command)) {
            self.outline_pick();
        }
    }

    fn hotspot_at(&self, at: Pos2, suits: impl Fn(&Hotspot) -> bool) -> Option<&Hotspot> {
        let is_ours = self.ui.clip_rect().contains(at)
            && self.ui.ctx().layer_id_at(at).is_none_or(|layer| layer == self.ui.layer_id());
        self.hotspots.iter().rfind(|hotspot| is_ours && hotspot.rect.contains(at) && suits(hotspot))
    }

    fn outline_pick(&self) {
        let pointer = self.ui.input(|input| input.pointer.hover_pos());
        if let Some(hotspot) = pointer.and_then(|at| self.hotspot_at(at, |hotspot| hotspot.node.is_some())) {
            self.ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            self.ui.painter().rect_stroke(
                hotspot.rect,
                2.0,
                Stroke::new(2.0, self.palette.caution),
                eframe::egui::StrokeKind::Outside,
            );
        }
    }

    fn pointer_down(&mut self, at: Pos2, button: PointerButton, is_picking: bool) {
        if is_picking || button == PointerButton::Middle {
            let node = self.hotspot_at(at, |hotspot| hotspot.node.is_some()).and_then(|hotspot| hotspot.node);
            return self.events.extend(node.map(PanelEvent::Inspect));
        }
        let Some(hotspot) = self.hotspot_at(at, |hotspot| hotspot.press_for(button).is_some()) else { return };
        let (trigger, press) = (Trigger::Pointer(button, hotspot.id), hotspot.press_for(button).cloned());
        press.into_iter().for_each(|press| self.hold(trigger, press));
    }

    fn pointer_up(&mut self, at: Pos2, button: PointerButton) {
        let released = self.let_go(|trigger| matches!(trigger, Trigger::Pointer(held, _) if held == button));
        let Some(hotspot) = self.hotspot_at(at, |hotspot| released.contains(&Trigger::Pointer(button, hotspot.id)))
        else {
            return;
        };
        let (press, node) = (hotspot.press_for(button).cloned(), hotspot.node);
        if let Some(Press::Once(action)) = press {
            self.events.push(PanelEvent::Act(action));
        }
        self.events.extend(node.map(PanelEvent::Touched));
    }

    fn key_down(&mut self, key: Key, is_repeat: bool) {
        for press in self.presses_on(Trigger::Key(key)) {
            if let Press::Once(_) = press {
                self.tap(&press);
            }
            if !is_repeat {
                self.hold(Trigger::Key(key), press);
            }
        }
    }

    fn presses_on(&self, wanted: Trigger) -> Vec<Press> {
        self.triggers.iter().filter(|(trigger, _)| *trigger == wanted).map(|(_, press)| press.clone()).collect()
    }

    fn hold(&mut self, trigger: Trigger, press: Press) {
        let (down, release) =
            if let Press::Momentary(down, up) = press { (Some(down), Some(*up)) } else { (None, None) };
        self.events.extend(down.map(PanelEvent::Act));
        self.panel.held.push(Held { trigger, release });
    }

    /// Ends the chosen holds, and gives their triggers.
    fn let_go(&mut self, is_chosen: impl Fn(Trigger) -> bool) -> Vec<Trigger> {
        let ended = self.panel.held.extract_if(.., |held| is_chosen(held.trigger));
        let end = |held: Held| {
            self.events.extend(held.release.map(PanelEvent::Act));
            held.trigger
        };
        ended.map(end).collect()
    }
}

/// Whether its own parts are what screen readers are told of.
fn names_itself(kind: WidgetKind) -> bool {
    use ProcessKind::*;
    matches!(kind, WidgetKind::Entry | WidgetKind::Process(Slider | Selector | Latch | Confirm))
}

/// A widget with no label is called by the command that it sends.
fn accessible_name(props: Props) -> Option<String> {
    let label = props.text(Property::Label);
    let with = |value: String| Some(label.iter().cloned().chain([value]).collect::<Vec<_>>().join(": "));
    match props.widget.kind {
        WidgetKind::Lamp => with(if props.flag(Property::On) == Some(true) { "on" } else { "off" }.to_owned()),
        WidgetKind::Readout | WidgetKind::Text | WidgetKind::Process(ProcessKind::Bar | ProcessKind::Dial) => {
            with(props.value_text())
        }
        WidgetKind::Stopwatch | WidgetKind::Digits => with(segments::characters(props).trim().to_owned()),
        _ => label.or_else(|| Some(props.widget.target(Property::Press)?.path.to_string())),
    }
}
