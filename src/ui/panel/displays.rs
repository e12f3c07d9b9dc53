//! Lamps, read-outs and text.

use eframe::egui::{Align, Align2, Color32, Rect, Stroke, Ui, Vec2, pos2, vec2};

use super::Drawn;
use super::brush::Lettering;
use super::metrics::{ADDRESS_GAP, ADDRESS_SIZE, CONTROL_HEIGHT, TEXT_SIZE, text_size};
use super::props::Props;
use crate::model::panel::{Property, WidgetKind};
use crate::ui::theme::Palette;
use crate::value::{Kind, Scalar};

const LAMP_RADIUS: f32 = 8.0;
const FIELD_WIDTH: f32 = 84.0;
const LABEL_GAP: f32 = 10.0;

pub fn size(ui: &Ui, props: Props) -> Vec2 {
    match props.widget.kind {
        WidgetKind::Lamp => vec2(2.0 * LAMP_RADIUS + label_width(ui, props), 24.0),
        WidgetKind::Readout => {
            let needed = text_size(ui, &props.value_text(), TEXT_SIZE).x + 16.0;
            // In coarse steps, so that the panel does not jitter as the value changes.
            vec2(
                label_width(ui, props) + (needed / (FIELD_WIDTH / 2.0)).ceil().max(2.0) * FIELD_WIDTH / 2.0,
                CONTROL_HEIGHT - 4.0,
            )
        }
        _ => text_size(ui, &props.value_text(), props.number(Property::Size).unwrap_or(TEXT_SIZE)),
    }
}

/// With the gap after it.
pub fn label_width(ui: &Ui, props: Props) -> f32 {
    Some(props.label())
        .filter(|label| !label.is_empty())
        .map_or(0.0, |label| text_size(ui, &label, TEXT_SIZE).x + LABEL_GAP)
}

pub fn field_width(kind: &Kind) -> f32 {
    match kind {
        Kind::String(_) | Kind::Scalar(Scalar::Dt | Scalar::Ldt) => 1.6 * FIELD_WIDTH,
        _ => FIELD_WIDTH,
    }
}

/// Draws the label on the left and a field of `width` on the right, and gives the field.
pub fn labelled_field(drawn: &Drawn, palette: &Palette, width: f32, fill: Color32) -> Rect {
    let whole = drawn.rect();
    let label = drawn.props.label();
    let field = whole.with_min_x(if label.is_empty() { 0.0 } else { (whole.right() - width).max(0.0) });
    drawn.brush.text(whole.left_center(), Align2::LEFT_CENTER, &label, Lettering::plain(TEXT_SIZE, palette.text));
    drawn.brush.rect(field, 4.0, fill, palette.control_outline());
    field
}

/// To the right of the widget.
pub fn address(drawn: &Drawn, palette: &Palette) {
    if let Some(address) = &drawn.props.widget.address {
        let at = drawn.rect().right_center() + vec2(ADDRESS_GAP, 0.0);
        drawn.brush.text(at, Align2::LEFT_CENTER, address, Lettering::plain(ADDRESS_SIZE, palette.faint_text));
    }
}

pub fn lamp(drawn: &Drawn, palette: &Palette) {
    let Drawn { props, brush, size, .. } = drawn;
    let (centre, colour) = (pos2(LAMP_RADIUS, size.y / 2.0), props.colour(Property::Colour).unwrap_or(palette.on));
    if props.flag(Property::On) == Some(true) {
        brush.circle(centre, LAMP_RADIUS + 3.0, colour.gamma_multiply(0.25), Stroke::NONE);
        brush.circle(centre, LAMP_RADIUS, colour, Stroke::NONE);
        brush.circle(centre - Vec2::splat(2.5), 2.2, Color32::from_white_alpha(150), Stroke::NONE);
    } else {
        brush.circle(centre, LAMP_RADIUS - 0.6, palette.well, palette.control_outline());
    }
    let beside = centre + vec2(LAMP_RADIUS + LABEL_GAP, 0.0);
    brush.text(beside, Align2::LEFT_CENTER, &props.label(), Lettering::plain(TEXT_SIZE, palette.text));
}

pub fn readout(ui: &Ui, drawn: &Drawn, palette: &Palette) {
    let width = size(ui, drawn.props).x - label_width(ui, drawn.props);
    let field = labelled_field(drawn, palette, width, palette.background);
    let lettering = Lettering::plain(TEXT_SIZE, palette.text);
    drawn.brush.text(field.right_center() - vec2(8.0, 0.0), Align2::RIGHT_CENTER, &drawn.props.value_text(), lettering);
}

pub fn text(drawn: &Drawn, palette: &Palette) {
    let Drawn { props, brush, size, .. } = drawn;
    let lettering = Lettering {
        size: props.number(Property::Size).unwrap_or(TEXT_SIZE),
        colour: props.colour(Property::Colour).unwrap_or(palette.text),
        is_bold: props.flag(Property::Bold) == Some(true),
    };
    let alignment = props.alignment();
    let across = [Align::Min, Align::Center, Align::Max][(alignment * 2.0) as usize];
    brush.text(pos2(size.x * alignment, size.y / 2.0), Align2([across, Align::Center]), &props.value_text(), lettering);
}
