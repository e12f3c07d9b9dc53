//! The size of each widget and its place in its container, in panel units.

use eframe::egui::{Ui, Vec2, vec2};

use super::metrics::{ADDRESS_GAP, ADDRESS_SIZE, Arranged, GROUP_TITLE_HEIGHT, TEXT_SIZE, text_size};
use super::props::Props;
use super::{controls, displays, images, process, segments};
use crate::model::panel::{ProcessKind, Property, WidgetKind};

const COLUMN_GAP: f32 = 24.0;

/// `room` is the width that the widget may take. With none, it is as narrow as it can be. An invisible widget has no
/// arrangement.
pub fn arrange<'a>(ui: &Ui, props: Props<'a>, room: Option<f32>) -> Option<Arranged<'a>> {
    use WidgetKind::*;
    if props.flag(Property::Visible) == Some(false) {
        return None;
    }
    let (kind, stated) = (props.kind(), props.number(Property::Width));
    let grown = room.filter(|_| props.flag(Property::Grow) == Some(true));
    let width = grown.map(|room| room.max(stated.unwrap_or(0.0))).or(stated);
    let inner_room = room.map(|room| width.unwrap_or(room) - 2.0 * padding(props));
    let mut children = match kind {
        Row => share_row(ui, props, inner_room),
        Panel | Column | Group | Stack | Process(ProcessKind::Pages) if props.flag(Property::Wrap) != Some(true) => {
            arrange_children(ui, props, inner_room)
        }
        _ => arrange_children(ui, props, None),
    };
    let natural = match kind {
        Panel | Row | Column | Group | Grid | Stack => contain(ui, props, &mut children, width, inner_room),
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
    let address = props.widget.address.as_ref().filter(|_| stated.is_none());
    let address_width = address.map_or(0.0, |address| text_size(ui, address, ADDRESS_SIZE).x + ADDRESS_GAP);
    let size = vec2(
        stated.unwrap_or(natural.x + address_width).max(grown.unwrap_or(0.0)),
        props.number(Property::Height).unwrap_or(natural.y),
    );
    let size = size.max(Vec2::ZERO);
    Some(Arranged { widget: props.widget, position: 0, offset: Vec2::ZERO, size, address_width, children })
}

fn arrange_children<'a>(ui: &Ui, props: Props<'a>, room: Option<f32>) -> Vec<Arranged<'a>> {
    let child = |(position, widget)| Some(Arranged { position, ..arrange(ui, Props { widget, ..props }, room)? });
    props.widget.children.iter().enumerate().filter_map(child).collect()
}

/// Leaves out the optional children for which there is no room, and shares what is left among those that grow.
fn share_row<'a>(ui: &Ui, props: Props<'a>, room: Option<f32>) -> Vec<Arranged<'a>> {
    let mut children = arrange_children(ui, props, None);
    let has = |child: &Arranged, property| Props { widget: child.widget, ..props }.flag(property) == Some(true);
    let taken = |child: &Arranged| if child.size == Vec2::ZERO { 0.0 } else { child.size.x + gap(props) };
    let needed: f32 = children.iter().filter(|child| !has(child, Property::Optional)).map(taken).sum();
    let mut spare = room.map_or(0.0, |room| room + gap(props) - needed);
    children.retain(|child| {
        let (is_optional, fits) = (has(child, Property::Optional), taken(child) <= spare);
        spare -= if is_optional && fits { taken(child) } else { 0.0 };
        fits || !is_optional
    });
    let growing: Vec<_> = children.iter_mut().filter(|child| spare > 0.0 && has(child, Property::Grow)).collect();
    let share = spare / growing.len() as f32;
    for child in growing {
        if let Some(grown) = arrange(ui, Props { widget: child.widget, ..props }, Some(child.size.x + share)) {
            *child = Arranged { position: child.position, ..grown };
        }
    }
    children
}

fn padding(props: Props) -> f32 {
    let is_framed = matches!(props.widget.kind, WidgetKind::Panel | WidgetKind::Group);
    props.number(Property::Padding).unwrap_or(if is_framed { 12.0 } else { 0.0 })
}

fn gap(props: Props) -> f32 {
    props.number(Property::Gap).unwrap_or(if props.widget.kind == WidgetKind::Grid { 0.0 } else { 10.0 })
}

fn own_position(child: &Arranged, outer: Props) -> Vec2 {
    let props = Props { widget: child.widget, ..outer };
    vec2(props.number(Property::X).unwrap_or(0.0), props.number(Property::Y).unwrap_or(0.0))
}

/// Places a container's children in its `width`, if that is given, and gives the size that it needs.
fn contain(ui: &Ui, props: Props, children: &mut [Arranged], width: Option<f32>, room: Option<f32>) -> Vec2 {
    let (kind, padding, gap) = (props.widget.kind, Vec2::splat(padding(props)), gap(props));
    let title = props.text(Property::Label).filter(|_| kind == WidgetKind::Group);
    let title = title.map_or(Vec2::ZERO, |title| vec2(text_size(ui, &title, TEXT_SIZE).x, GROUP_TITLE_HEIGHT));
    let around = 2.0 * padding + vec2(0.0, title.y);
    let height = props.number(Property::Height);
    let least = vec2(width.map_or(title.x, |width| width - around.x), height.map_or(0.0, |height| height - around.y));

    let inner = match kind {
        WidgetKind::Row => in_line(children, 0, gap, props.alignment(), least.y),
        WidgetKind::Grid => in_cells(children, props.number(Property::Columns).unwrap_or(1.0) as usize, gap),
        WidgetKind::Stack => in_one_cell(children),
        _ => {
            even_out_controls(children);
            match props.flag(Property::Wrap) {
                Some(true) => in_columns(children, gap, props.alignment(), least.x, room.unwrap_or(0.0)),
                _ => in_line(children, 1, gap, props.alignment(), least.x),
            }
        }
    };
    let needed = inner.max(vec2(title.x, 0.0)) + around;
    let grows = props.widget.value(Property::Grow).is_some() && props.widget.value(Property::Width).is_none();
    let width = width.map_or(needed.x, |width| if grows { width.max(needed.x) } else { width });
    let size = vec2(width, height.unwrap_or(needed.y)).max(Vec2::ZERO);
    let corner = padding + vec2(0.0, title.y) + (size - around - inner) / 2.0;
    for child in children {
        child.offset += corner;
    }
    needed
}

/// Controls in one column take the width of the widest, so that their edges line up, and so do their addresses.
fn even_out_controls(children: &mut [Arranged]) {
    use WidgetKind::*;
    let stretches = |child: &&mut Arranged| {
        matches!(child.widget.kind, Button | Switch | Lamp | Entry | Readout)
            && child.widget.value(Property::Width).is_none()
    };
    let (mut width, mut address_width) = (0.0_f32, 0.0_f32);
    for child in children.iter_mut().filter(stretches) {
        width = width.max(child.size.x - child.address_width);
        address_width = address_width.max(child.address_width);
    }
    for child in children.iter_mut().filter(stretches) {
        (child.size.x, child.address_width) = (width + address_width, address_width);
    }
}

/// Fills one column after another, with as many columns as there is room for.
fn in_columns(children: &mut [Arranged], gap: f32, alignment: f32, least_width: f32, room: f32) -> Vec2 {
    let width = children.iter().fold(0.0, |width, child| child.size.x.max(width));
    let most_columns = ((room + COLUMN_GAP) / (width + COLUMN_GAP)) as usize;
    let rows = children.len().div_ceil(most_columns.max(1)).max(1);
    let columns = children.len().div_ceil(rows) as f32;
    let pitch = (width + COLUMN_GAP).max((least_width + COLUMN_GAP) / columns.max(1.0));
    let mut height = 0.0_f32;
    for (count, column) in children.chunks_mut(rows).enumerate() {
        height = height.max(in_line(column, 1, gap, alignment, pitch - COLUMN_GAP).y);
        for child in column {
            child.offset.x += pitch * count as f32;
        }
    }
    vec2((pitch * columns - COLUMN_GAP).max(0.0), height)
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
