//! Buttons, switches and entry fields.

use eframe::egui::{
    Align, Align2, Color32, Context, FontId, Id, Key, Popup, Rect, Role, Sense, Stroke, TextEdit, Tooltip, Ui,
    UiBuilder, Vec2, WidgetInfo, pos2, vec2,
};

use super::brush::Lettering;
use super::displays::{field_width, label_width, labelled_field};
use super::metrics::{CONTROL_HEIGHT, TEXT_SIZE, text_size};
use super::props::{Props, rounded};
use super::{Drawn, Frame, OperatorPanel, PanelEvent};
use crate::formats::typed::{ValueError, typed_value};
use crate::model::panel::{Contact, Property, WidgetKind};
use crate::model::{Access, ActionKind, Target};
use crate::simulator::Action;
use crate::ui::theme::Palette;
use crate::ui::typing::OpenField;
use crate::value::{Kind, Scalar, Type, Value};

const TRACK: Vec2 = vec2(36.0, 20.0);

/// The text in the entry field that has the focus.
pub struct Typing {
    field: OpenField,
    text: String,
    has_changed: bool,
    /// None until something has been typed, and while that is not a value that the entry takes.
    action: Option<Action>,
}

/// Why an entry does not take what has been typed.
#[derive(Debug, thiserror::Error)]
enum EntryError {
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error("The least is {0}.")]
    TooLow(f32),
    #[error("The most is {0}.")]
    TooHigh(f32),
    #[error("Enter a finite number.")]
    NotFinite,
}

impl OperatorPanel {
    /// What has been typed into an entry, once the user has left it.
    pub fn finish_typing(&mut self, context: &Context, is_interrupted: bool) -> Option<Action> {
        let typing = self.typing.take_if(|typing| is_interrupted || typing.field.is_left(context))?;
        context.memory_mut(|memory| memory.surrender_focus(typing.field.id));
        typing.action.filter(|_| !context.input(|input| input.key_pressed(Key::Escape)))
    }
}

pub fn size(ui: &Ui, props: Props) -> Vec2 {
    let unit = props.text(Property::Unit).map_or(0.0, |unit| text_size(ui, &unit, TEXT_SIZE).x);
    match (props.kind(), props.widget.target(Property::Input)) {
        (WidgetKind::Switch, _) => vec2(TRACK.x + label_width(ui, props), 26.0),
        (WidgetKind::Entry, Some(input)) => {
            vec2(label_width(ui, props) + field_width(entered_type(input).kind()) + unit, CONTROL_HEIGHT - 2.0)
        }
        // The same for either contact, so that choosing the other moves nothing.
        _ if props.widget.contact.is_some() => vec2(text_size(ui, &props.label(), TEXT_SIZE).x + 48.0, CONTROL_HEIGHT),
        _ => vec2((text_size(ui, &props.label(), TEXT_SIZE).x + 28.0).max(CONTROL_HEIGHT), CONTROL_HEIGHT),
    }
}

pub fn button(drawn: &Drawn, palette: &Palette) {
    let Drawn { props, brush, touch, .. } = drawn;
    let is_selected = props.flag(Property::Selected) == Some(true);
    let colour = props.colour(Property::Colour);
    let (base, ink) =
        colour.map_or((palette.control, palette.text), |colour| (colour, Palette::on_top_of(colour).text));
    let base = if is_selected { base.lerp_to_gamma(palette.accent, 0.45) } else { base };
    let fill = base.lerp_to_gamma(
        palette.text,
        if touch.is_held {
            0.2
        } else if touch.is_hovered {
            0.08
        } else {
            0.0
        },
    );
    brush.rect(
        drawn.rect(),
        6.0,
        fill,
        if is_selected { Stroke::new(1.0, palette.accent) } else { palette.control_outline() },
    );
    if props.contacts.of(props.widget).is_some_and(|(_, contact)| contact == Contact::NormallyClosed) {
        brush.text(
            drawn.rect().right_center() - vec2(5.0, 0.0),
            Align2::RIGHT_CENTER,
            "NC",
            Lettering::plain(11.0, ink),
        );
    }
    let centre = drawn.rect().center() + vec2(0.0, if touch.is_held { 0.7 } else { 0.0 });
    brush.text(centre, Align2::CENTER_CENTER, &props.label(), Lettering::plain(TEXT_SIZE, ink));
}

impl Frame<'_> {
    pub(super) fn switch(&mut self, drawn: &Drawn) {
        let (Drawn { props, brush, size, .. }, palette) = (drawn, self.palette);
        let is_on = props.contacts.of(props.widget).is_some_and(|(input, _)| self.latest_value(input).is_true());
        let track = Rect::from_min_size(pos2(0.0, (size.y - TRACK.y) / 2.0), TRACK);
        let fill = if is_on {
            props.colour(Property::Colour).unwrap_or(palette.accent)
        } else {
            palette.control_outline().color
        };
        brush.rect(track, TRACK.y / 2.0, fill, Stroke::NONE);
        let knob = pos2(if is_on { TRACK.x - TRACK.y / 2.0 } else { TRACK.y / 2.0 }, track.center().y);
        brush.circle(knob, TRACK.y / 2.0 - 2.5, Color32::WHITE, Stroke::NONE);
        let beside = track.right_center() + vec2(10.0, 0.0);
        brush.text(beside, Align2::LEFT_CENTER, &props.label(), Lettering::plain(TEXT_SIZE, palette.text));
    }

    pub(super) fn entry(&mut self, drawn: &Drawn) {
        let (Drawn { props, brush, .. }, palette) = (drawn, self.palette);
        let Some(input) = props.widget.target(Property::Input) else { return };
        let (ty, unit) = (entered_type(input), props.text(Property::Unit).unwrap_or_default());
        let unit_width = text_size(self.ui, &unit, TEXT_SIZE).x;
        let field = labelled_field(drawn, &palette, field_width(ty.kind()) + unit_width, palette.well);
        let inner = field.shrink2(vec2(8.0, 0.0));
        brush.text(inner.right_center(), Align2::RIGHT_CENTER, &unit, Lettering::plain(TEXT_SIZE, palette.faint_text));
        let inner = inner.with_max_x(inner.right() - if unit.is_empty() { 0.0 } else { unit_width + 4.0 });

        let value = match input.access {
            Access::Command => props.reading(Property::Value).map_or_else(|| Value::default_of(&ty), |it| it.value),
            _ => self.latest_value(input),
        };
        let shown = match props.number(Property::Decimals).zip(value.as_f64()) {
            _ if ty.temporal().is_some() => value.to_string().split('#').skip(1).collect(),
            Some((decimals, number)) if ty.is_real() => rounded(number, decimals.clamp(0.0, 15.0) as usize),
            _ => value.plain(),
        };
        let is_operable = drawn.context.is_enabled && !self.view.is_picking;
        if is_operable && !matches!(ty.kind(), Kind::Enum(_)) {
            return self.text_field(drawn, input, [field, inner], shown);
        }
        brush.text(inner.right_center(), Align2::RIGHT_CENTER, &shown, Lettering::plain(TEXT_SIZE, palette.text));
        if let (true, Kind::Enum(enumeration)) = (is_operable, ty.kind()) {
            let response = self.ui.interact(brush.on_screen(field), drawn.context.id.with("choices"), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, props.label()));
            Popup::menu(&response).show(|ui| {
                for (variant, bits) in enumeration.variants.iter().zip(0..) {
                    if ui.selectable_label(value.leaves[0] == bits, variant.as_str()).clicked() {
                        let chosen = set(input, Value { ty: ty.clone(), leaves: vec![bits] });
                        self.events.extend(chosen.map(PanelEvent::Act));
                    }
                }
            });
        }
    }

    fn text_field(&mut self, drawn: &Drawn, input: &Target, [field, inner]: [Rect; 2], shown: String) {
        let (id, brush) = (drawn.context.id.with("text"), drawn.brush);
        let typing = self.panel.typing.take_if(|typing| typing.field.id == id);
        let was_typing = typing.is_some();
        let (mut text, had_changed) = typing.map_or((shown, false), |typing| (typing.text, typing.has_changed));
        let across = if let Kind::String(_) = entered_type(input).kind() { Align::Min } else { Align::Max };
        let editor = TextEdit::singleline(&mut text)
            .id(id)
            .font(FontId::proportional((TEXT_SIZE * brush.scale()).round().clamp(2.0, 100.0)))
            .frame(Default::default())
            .margin(0.0)
            .text_color(self.palette.text)
            .align(Align2([across, Align::Center]));
        let area = brush.on_screen(inner);
        let mut inside = self.ui.new_child(UiBuilder::new().max_rect(area));
        // A small panel's field is lower than egui's least height, which would push the text down.
        inside.spacing_mut().interact_size.y = 0.0;
        let response = inside.put(area, editor);
        self.ui.ctx().accesskit_node_builder(id, |node| node.set_label(drawn.props.label()));
        if response.gained_focus() {
            select_all(self.ui, id, &text);
        }

        let has_changed = had_changed || response.changed();
        let entered = has_changed.then(|| self.entered_value(drawn.props, input, &text));
        if response.has_focus() {
            let is_refused = matches!(entered, Some(Err(_)));
            brush.rect(
                field,
                4.0,
                Color32::TRANSPARENT,
                Stroke::new(1.4, if is_refused { self.palette.fault } else { self.palette.accent }),
            );
        }
        let [is_entered, is_cancelled] =
            [Key::Enter, Key::Escape].map(|key| self.ui.input(|input| input.key_pressed(key)));
        match &entered {
            Some(Err(_)) if response.lost_focus() && is_entered => response.request_focus(),
            Some(Err(cause)) if response.has_focus() && !text.is_empty() => {
                _ = Tooltip::for_widget(&response).show(|ui| ui.label(cause.to_string()))
            }
            _ => {}
        }
        let action = entered.and_then(Result::ok).and_then(|value| set(input, value));
        if response.has_focus() {
            let field = OpenField { id, area: brush.on_screen(field) };
            // An entry that is drawn later may not have noticed yet that it has lost the focus to this one.
            let former = self.panel.typing.replace(Typing { field, text, has_changed, action });
            self.events.extend(former.and_then(|former| former.action).map(PanelEvent::Act));
        } else if (was_typing || response.changed()) && !is_cancelled {
            self.events.extend(action.map(PanelEvent::Act));
        }
    }

    fn entered_value(&self, props: Props, input: &Target, text: &str) -> Result<Value, EntryError> {
        let ty = entered_type(input);
        let text = if ty.is_real() { text.replace(',', ".") } else { text.to_owned() };
        let value = typed_value(&text, &ty, self.view.engine.program())?;
        // The limits are rounded as the value is, or a REAL typed as exactly its limit could be refused.
        let is_single = ty == Scalar::Real.into();
        let limit =
            |property| props.exact(property).map(|limit| if is_single { f64::from(limit as f32) } else { limit });
        match (value.as_f64(), limit(Property::Min), limit(Property::Max)) {
            (Some(number), Some(least), _) if number < least => Err(EntryError::TooLow(least as f32)),
            (Some(number), _, Some(most)) if number > most => Err(EntryError::TooHigh(most as f32)),
            (Some(number), ..) if !number.is_finite() => Err(EntryError::NotFinite),
            _ => Ok(value),
        }
    }
}

/// The input's own type, or the type that a command carries.
fn entered_type(input: &Target) -> Type {
    input.operand_type(ActionKind::Send).ok().flatten().unwrap_or_else(|| input.ty.clone())
}

fn set(input: &Target, value: Value) -> Option<Action> {
    Action::new(input.verb(), input.clone(), Some(value)).ok()
}

fn select_all(ui: &Ui, field: Id, text: &str) {
    use eframe::egui::text::{CCursor, CCursorRange};
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(ui.ctx(), field);
}
