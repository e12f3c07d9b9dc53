//! The size of each widget and its place in its container, in panel units.

use eframe::egui::{Color32, FontId, Ui, Vec2, vec2};

use super::props::Props;
use super::{controls, displays, images, process, segments};
use crate::model::panel::{Property, Widget, WidgetKind};

pub const TEXT_SIZE: f32 = 14.0;
pub const CONTROL_HEIGHT: f32 = 30.0;
pub const GROUP_TITLE_HEIGHT: f32 = 24.0;

pub struct Arranged<'a> {
    pub widget: &'a Widget,
    /// Among the children of its container, visible or not.
    pub position: usize,
    pub offset: Vec2,
    pub size: Vec2,
    pub children: Vec<Arranged<'a>>,
}

/// An invisible widget has no arrangement.
pub fn arrange<'a>(ui: &Ui, props: Props<'a>) -> Option<Arranged<'a>> {
    use WidgetKind::*;
    if props.flag(Property::Visible) == Some(false) {
        return None;
    }
    let child = |(position, widget)| Some(Arranged { position, ..arrange(ui, Props { widget, ..props })? });
    let mut children: Vec<_> = props.widget.children.iter().enumerate().filter_map(child).collect();
    let natural = match props.widget.kind {
        Panel | Row | Column | Group | Grid | Stack => contain(ui, props, &mut children),
        Canvas => children.iter().fold(Vec2::ZERO, |size, child| size.max(own_position(child, props) + child.size)),
        Key | FocusLost | Rect | Ellipse => Vec2::ZERO,
        Line | Polygon => props.points().iter().fold(Vec2::ZERO, |size, point| size.max(point.to_vec2())),
        Symbol => props.widget.picture.as_ref().map_or(Vec2::ZERO, |(picture, _)| picture.size.into()),
        Button | Switch | Entry => controls::size(ui, props),
        Lamp | Readout | Text => displays::size(ui, props),
        Image => images::size(props),
        Stopwatch | Digits => segments::size(ui, props),
        Process(kind) => process::size(ui, props, kind, &mut children),
    };
    Some(Arranged {
        widget: props.widget,
        position: 0,
        offset: Vec2::ZERO,
        size: stated_size(props, natural),
        children,
    })
}

pub fn text_size(ui: &Ui, text: &str, size: f32) -> Vec2 {
    let font = FontId::proportional(TEXT_SIZE);
    ui.painter().layout_no_wrap(text.to_owned(), font, Color32::PLACEHOLDER).size() * (size / TEXT_SIZE)
}

fn stated_size(props: Props, natural: Vec2) -> Vec2 {
    vec2(props.number(Property::Width).unwrap_or(natural.x), props.number(Property::Height).unwrap_or(natural.y))
        .max(Vec2::ZERO)
}

fn own_position(child: &Arranged, outer: Props) -> Vec2 {
    let props = Props { widget: child.widget, ..outer };
    vec2(props.number(Property::X).unwrap_or(0.0), props.number(Property::Y).unwrap_or(0.0))
}

/// Places a container's children, and gives its size.
fn contain(ui: &Ui, props: Props, children: &mut [Arranged]) -> Vec2 {
    let kind = props.widget.kind;
    let is_framed = matches!(kind, WidgetKind::Panel | WidgetKind::Group);
    let padding = Vec2::splat(props.number(Property::Padding).unwrap_or(if is_framed { 12.0 } else { 0.0 }));
    let title = props.text(Property::Label).filter(|_| kind == WidgetKind::Group);
    let title = title.map_or(Vec2::ZERO, |title| vec2(text_size(ui, &title, TEXT_SIZE).x, GROUP_TITLE_HEIGHT));
    let around = 2.0 * padding + vec2(0.0, title.y);
    let least = stated_size(props, around + vec2(title.x, 0.0)) - around;

    let gap = props.number(Property::Gap).unwrap_or(if kind == WidgetKind::Grid { 0.0 } else { 10.0 });
    let inner = match kind {
        WidgetKind::Row => in_line(children, 0, gap, props.alignment(), least.y),
        WidgetKind::Grid => in_cells(children, props.number(Property::Columns).unwrap_or(1.0) as usize, gap),
        WidgetKind::Stack => in_one_cell(children),
        _ => {
            even_out_controls(children);
            in_line(children, 1, gap, props.alignment(), least.x)
        }
    };
    let size = stated_size(props, inner.max(vec2(title.x, 0.0)) + around);
    let corner = padding + vec2(0.0, title.y) + (size - around - inner) / 2.0;
    children.iter_mut().for_each(|child| child.offset += corner);
    size
}

/// Controls in one column take the width of the widest, so that their edges line up.
fn even_out_controls(children: &mut [Arranged]) {
    use WidgetKind::*;
    let stretches = |child: &&mut Arranged| {
        matches!(child.widget.kind, Button | Switch | Lamp | Entry | Readout)
            && child.widget.value(Property::Width).is_none()
    };
    let width = children.iter_mut().filter(stretches).fold(0.0, |width, child| child.size.x.max(width));
    children.iter_mut().filter(stretches).for_each(|child| child.size.x = width);
}

fn in_line(children: &mut [Arranged], along: usize, gap: f32, alignment: f32, least_across: f32) -> Vec2 {
    let across = 1 - along;
    let mut size = Vec2::ZERO;
    size[across] = children.iter().fold(least_across, |most, child| child.size[across].max(most));
    for (count, child) in children.iter_mut().filter(|child| child.size != Vec2::ZERO).enumerate() {
        child.offset[along] = size[along] + if count == 0 { 0.0 } else { gap };
        child.offset[across] = (size[across] - child.size[across]) * alignment;
        size[along] = child.offset[along] + child.size[along];
    }
    size
}

fn in_cells(children: &mut [Arranged], columns: usize, gap: f32) -> Vec2 {
    let (cell, columns) = (in_one_cell(children), columns.max(1));
    let mut size = Vec2::ZERO;
    for (count, child) in children.iter_mut().filter(|child| child.size != Vec2::ZERO).enumerate() {
        let corner = vec2((count % columns) as f32, (count / columns) as f32) * (cell + Vec2::splat(gap));
        child.offset += corner;
        size = size.max(corner + cell);
    }
    size
}

fn in_one_cell(children: &mut [Arranged]) -> Vec2 {
    let cell = children.iter().fold(Vec2::ZERO, |cell, child| cell.max(child.size));
    children.iter_mut().for_each(|child| child.offset = (cell - child.size) / 2.0);
    cell
}
