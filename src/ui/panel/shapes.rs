//! Plain shapes, and the backgrounds of containers.

use eframe::egui::{Align2, Color32, Stroke, pos2};

use super::Drawn;
use super::brush::Lettering;
use super::metrics::TEXT_SIZE;
use crate::model::panel::{Property, WidgetKind};
use crate::ui::theme::Palette;

pub fn shape(drawn: &Drawn, palette: &Palette) {
    let Drawn { props, brush, .. } = drawn;
    let fill = props.colour(Property::Fill);
    // A shape with no colour at all would be invisible.
    let outline = props.colour(Property::Stroke).or(fill.is_none().then_some(palette.text));
    let stroke =
        outline.map_or(Stroke::NONE, |colour| Stroke::new(props.number(Property::StrokeWidth).unwrap_or(1.0), colour));
    let fill = fill.unwrap_or(Color32::TRANSPARENT);
    match props.widget.kind {
        WidgetKind::Ellipse => brush.ellipse(drawn.rect(), fill, stroke),
        WidgetKind::Line => brush.line(&props.points(), stroke),
        WidgetKind::Polygon => brush.polygon(&props.points(), fill, stroke),
        _ => brush.rect(drawn.rect(), props.number(Property::Radius).unwrap_or(0.0), fill, stroke),
    }
}

pub fn container(drawn: &Drawn, palette: &Palette) {
    let Drawn { props, brush, .. } = drawn;
    let (fill, radius) = (props.colour(Property::Fill), props.number(Property::Radius));
    if props.widget.kind == WidgetKind::Group {
        brush.rect(
            drawn.rect(),
            radius.unwrap_or(8.0),
            fill.unwrap_or(palette.surface),
            Stroke::new(0.7, palette.outline),
        );
        let corner = pos2(props.number(Property::Padding).unwrap_or(12.0), 10.0);
        brush.text(corner, Align2::LEFT_TOP, &props.label(), Lettering::plain(TEXT_SIZE, palette.faint_text));
    } else if let Some(fill) = fill {
        brush.rect(drawn.rect(), radius.unwrap_or(0.0), fill, Stroke::NONE);
    }
}
