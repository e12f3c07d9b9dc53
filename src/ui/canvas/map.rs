//! A small map of the whole sheet, to move by while only a piece of it is in sight.

use eframe::egui::emath::RectTransform;
use eframe::egui::{CursorIcon, Pos2, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};

use super::camera::{Camera, MAP_WIDTH, bounds};
use super::palette::Palette;
use crate::drawing::Sheet;

/// In points.
const MARGIN: f32 = 5.0;

/// Draws the map if one is needed, and gives what is left of `screen`.
pub fn show(ui: &Ui, screen: Rect, sheet: &Sheet, camera: &mut Camera, palette: &Palette) -> Rect {
    let all = Rect::from([sheet.area.min, sheet.area.max].map(|corner| Pos2::from(corner.spot(0.0, 0.0))));
    if sheet.parts.is_empty() || camera.lens(screen).seen_in(screen).contains_rect(all) {
        return screen;
    }
    let (room, strip) = screen.split_left_right_at_x(screen.right() - MAP_WIDTH);
    let (whole, inside) = (bounds(sheet), strip.shrink(MARGIN));
    // A long sheet is squashed rather than made too narrow to show anything.
    let height = inside.height().min(inside.width() / whole.aspect_ratio());
    let to_map = RectTransform::from_to(whole, inside.with_max_y(inside.top() + height));

    let response = ui.interact(strip, ui.scope_id().with("map"), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "Map of the sheet"));
    if let Some(pointer) = response.interact_pointer_pos() {
        camera.look_at(to_map.inverse().transform_pos_clamped(pointer), whole, screen, room);
    }
    let scroll = ui.input(|input| input.smooth_scroll_delta());
    if response.hovered() && scroll.y != 0.0 {
        let lens = camera.lens(screen);
        camera.look_at(lens.spot(room.center() - vec2(0.0, scroll.y)).into(), whole, screen, room);
    }
    response.on_hover_cursor(CursorIcon::Grab).on_hover_text("Click, drag or turn the wheel here to move about.");

    let painter = ui.painter_at(strip);
    painter.rect_filled(strip, 0, palette.margin);
    let mut mesh = eframe::egui::Mesh::default();
    mesh.add_colored_rect(*to_map.to(), palette.paper);
    for part in &sheet.parts {
        let rect = to_map.transform_rect(Rect::from(part.frame().map(Pos2::from)));
        mesh.add_colored_rect(Rect::from_min_size(rect.min, rect.size().max(vec2(1.0, 1.0))), palette.wire);
    }
    painter.add(mesh);
    let seen = to_map.transform_rect(camera.lens(screen).seen_in(room)).intersect(*to_map.to()).expand(1.0);
    let (tint, edge) = (palette.selection.gamma_multiply(0.2), Stroke::new(1.5, palette.selection));
    painter.rect(seen, 1, tint, edge, StrokeKind::Middle);
    room
}
