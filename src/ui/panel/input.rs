//! From clicks and keys to actions.
//!
//! egui reports at most one click in a frame, so the frame's raw events are read here instead. Each then gives its
//! action, in order, however slow the frame was.

use eframe::egui::{
    Align2, Color32, CursorIcon, Event, Id, Key, PointerButton, Popup, Pos2, Rect, Response, Role, Sense, Stroke,
    WidgetInfo,
};

use super::brush::Lettering;
use super::holding::{Press, Trigger};
use super::props::{Props, node_behind};
use super::squares::{self, Click};
use super::{Drawn, Frame, PanelEvent, segments};
use crate::circuit::NodeId;
use crate::model::ActionKind;
use crate::model::panel::{Contact, Contacts, ProcessKind, Property, Widget, WidgetKind};
use crate::simulator::Action;
use crate::value::{Type, Value};
use crate::workbench::ContactChoice;

const CONTACTS: [(Contact, &str); 3] = [
    (Contact::Switch, "Switch"),
    (Contact::NormallyOpen, "Push button, normally open"),
    (Contact::NormallyClosed, "Push button, normally closed"),
];

const LONG_PRESS_SECONDS: f64 = 0.4;

/// They press the widget that has the focus.
const FOCUS_KEYS: [Key; 2] = [Key::Space, Key::Enter];

#[derive(Clone, Copy, Default)]
pub struct Touch {
    pub is_hovered: bool,
    pub is_held: bool,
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
        let (kind, contact) = (props.kind(), props.contacts.of(widget));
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
        let sense = match kind {
            _ if !is_operable => Sense::hover(),
            WidgetKind::Button | WidgetKind::Switch | WidgetKind::Process(ProcessKind::Latch) => Sense::click(),
            _ => Sense::CLICK,
        };
        let mut response = self.ui.interact(rect, id, sense);
        if let Some(name) = name.filter(|_| !names_itself(widget.kind)) {
            let role = if widget.target(Property::Press).or(contact.map(|it| it.0)).is_some() {
                Role::Button
            } else {
                Role::Label
            };
            response.widget_info(|| match contact {
                Some((input, Contact::Switch)) => {
                    WidgetInfo::selected(Role::Switch, is_operable, self.latest_value(input).is_true(), &name)
                }
                _ => WidgetInfo::labeled(role, drawn.context.is_enabled, &name),
            });
        }
        if Contacts::can_change(widget) && right_press.is_none() && self.view.takes_clicks {
            self.offer_contacts(&response, widget);
        }
        // A stated width leaves no room for the address beside the widget.
        let address = || widget.address.clone().filter(|_| widget.value(Property::Width).is_some());
        if let Some(hint) = props.text(Property::Hint).or_else(address) {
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
        if response.has_focus() && matches!(press, Some(Press::Momentary(_))) {
            self.focused.clone_from(&press);
        }
        // A screen reader's click, or Enter on a widget that has the focus and cannot be held.
        let is_keyed =
            || self.focused.is_some() && self.ui.input(|input| FOCUS_KEYS.iter().any(|key| input.key_pressed(*key)));
        if let Some(press) = &press
            && response.clicked()
            && !response.clicked_by(PointerButton::Primary)
            && !is_keyed()
        {
            self.tap(press);
        }

        let holds = &self.panel.holds;
        let is_held = holds
            .has(|trigger| Some(trigger) == key || trigger == Trigger::Pointer(PointerButton::Primary, id))
            || contact.is_some_and(|(input, _)| holds.has_input(&input.path));
        let touch = Touch { is_hovered: is_operable && response.hovered(), is_held };
        self.hotspots.push(Hotspot { id, rect, press, right_press, node });
        touch
    }

    /// What is drawn over any widget: that the pointer is on it, and that what it shows is bad.
    pub(super) fn decorate(&self, drawn: &Drawn) {
        let Drawn { props, brush, touch, .. } = drawn;
        if touch.is_hovered && !matches!(props.kind(), WidgetKind::Button | WidgetKind::Switch) {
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
        if let (Property::Press, Some((input, contact))) = (property, props.contacts.of(widget)) {
            let set = |from: bool| Action::new(ActionKind::Set, input.clone(), Some(Value::boolean(!from))).ok();
            return match contact.at_rest() {
                Some(at_rest) => set(at_rest).map(Press::Momentary),
                None => set(self.latest_value(input).is_true()).map(Press::Once),
            };
        }
        let target = widget.target(property)?;
        let verb = target.verb();
        let value = target.operand_type(verb).ok()?.and_then(|_| props.reading(Property::Value));
        Action::new(verb, target.clone(), value.map(|reading| reading.value)).ok().map(Press::Once)
    }

    /// Presses and lets go at once. The queue gives each of the two a scan of its own.
    fn tap(&mut self, press: &Press) {
        match press.clone() {
            Press::Once(action) => self.send(action),
            momentary => {
                self.hold(Trigger::Tap, momentary);
                self.let_go(|trigger| trigger == Trigger::Tap);
            }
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
                Event::Key { key, pressed: true, repeat: false, .. } if !is_covered && FOCUS_KEYS.contains(&key) => {
                    if let Some(press) = self.focused.clone() {
                        self.hold(Trigger::Key(key), press);
                    }
                }
                Event::Key { key, pressed: false, .. } => self.let_go(|trigger| trigger == Trigger::Key(key)),
                Event::WindowFocused(false) => {
                    self.let_go(|_| true);
                    self.presses_on(Trigger::FocusLost).iter().for_each(|press| self.tap(press));
                }
                _ => {}
            }
        }
        if !is_covered {
            self.notice_long_press();
        }
        if !is_covered && (self.view.is_picking || self.ui.input(|input| input.modifiers.command)) {
            self.outline_pick();
        }
    }

    /// A finger that stays on a widget stands for the right button.
    fn notice_long_press(&mut self) {
        let (pointer, is_finger, now) = self.ui.input(|input| (input.pointer.clone(), input.any_touches(), input.time));
        let since = pointer.press_start_time().filter(|since| is_finger && self.panel.long_press != Some(*since));
        let Some((since, (from, at))) = since.zip(pointer.press_origin().zip(pointer.latest_pos())) else { return };
        let hotspot = self.hotspot_at(from, |it| it.right_press.is_some() && it.rect.contains(at));
        let Some(press) = hotspot.and_then(|hotspot| hotspot.right_press.clone()) else { return };
        if now - since < LONG_PRESS_SECONDS {
            return self.ui.ctx().request_repaint();
        }
        self.panel.long_press = Some(since);
        self.let_go(|trigger| matches!(trigger, Trigger::Pointer(..)));
        self.tap(&press);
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
        let node = hotspot.node;
        if let Some(down) = press.and_then(|press| self.panel.holds.hold(trigger, press)) {
            self.send_for_click(down, node);
        }
    }

    fn pointer_up(&mut self, at: Pos2, button: PointerButton) {
        let clicked =
            self.hotspot_at(at, |hotspot| self.panel.holds.has(|it| it == Trigger::Pointer(button, hotspot.id)));
        let clicked = clicked.map(|hotspot| (hotspot.press_for(button).cloned(), hotspot.node));
        self.let_go(|trigger| matches!(trigger, Trigger::Pointer(held, _) if held == button));
        if let Some((Some(Press::Once(action)), node)) = clicked {
            let node = node.filter(|_| button == PointerButton::Primary);
            self.send_for_click(action, node);
        }
    }

    /// `node` is the one that the widget shows, if the sheet may follow it.
    fn send_for_click(&mut self, action: Action, node: Option<NodeId>) {
        let has_acted = self.events.iter().any(|event| matches!(event, PanelEvent::Act(_)));
        self.send(action);
        let Some(node) = node else { return };
        match Click::on(node, self.view.engine) {
            None => self.events.push(PanelEvent::Touched(node)),
            // An earlier action that is still on its way might be what changes the square.
            Some(_) if has_acted || !self.view.waiting.is_empty() => {}
            click => self.panel.click = click,
        }
    }

    /// Whatever changes after this may be its doing, and no longer that of the last click.
    fn send(&mut self, action: Action) {
        self.panel.click = None;
        self.events.push(PanelEvent::Act(action));
    }

    pub(super) fn follow_click(&mut self) {
        let (engine, Some(click)) = (self.view.engine, self.panel.click.take()) else { return };
        if click.has_changed_square(engine) {
            self.events.push(PanelEvent::Touched(click.node));
        } else if click.is_recent(engine) {
            self.panel.click = Some(click);
        }
    }

    pub(super) fn mark_square(&self) {
        if let Some(square) = self.hotspots.iter().find(|it| it.node.is_some() && it.node == self.view.marked) {
            squares::mark(self.ui, square.rect);
        }
    }

    fn key_down(&mut self, key: Key, is_repeat: bool) {
        for press in self.presses_on(Trigger::Key(key)) {
            // A command repeats while its key is down, but a switch would flicker.
            if matches!(&press, Press::Once(action) if !is_repeat || !is_flip(action)) {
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
        if let Some(down) = self.panel.holds.hold(trigger, press) {
            self.send(down);
        }
    }

    fn let_go(&mut self, is_chosen: impl Fn(Trigger) -> bool) {
        let actions = self.panel.holds.let_go(self.view.engine.program(), is_chosen);
        self.events.extend(actions.into_iter().map(PanelEvent::Act));
    }

    /// The menu that makes a BOOL input a switch or a push button.
    fn offer_contacts(&mut self, response: &Response, widget: &Widget) {
        let Some((input, present)) = self.view.contacts.of(widget) else { return };
        response.context_menu(|ui| {
            ui.weak(input.path.to_string());
            for (contact, name) in CONTACTS {
                if ui.radio(contact == present, name).clicked() && contact != present {
                    let choice = ContactChoice { widget: widget.span, input: input.path.clone(), contact };
                    self.events.push(PanelEvent::ChooseContact(choice));
                }
            }
        });
    }
}

fn is_flip(action: &Action) -> bool {
    action.verb() == ActionKind::Set && action.target().ty == Type::BOOL
}

/// Whether its own parts are what screen readers are told of.
fn names_itself(kind: WidgetKind) -> bool {
    use ProcessKind::*;
    matches!(kind, WidgetKind::Entry | WidgetKind::Process(Slider | Selector | Confirm))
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
