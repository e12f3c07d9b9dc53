//! Buttons with painted icons, since the built-in font has none of these signs.

use eframe::egui::{Button, Color32, Painter, Pos2, Response, Role, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};

#[derive(Clone, Copy)]
pub enum Icon {
    Run,
    Pause,
    Step,
    StepBack,
    Restart,
    Remove,
    Menu,
    Tick,
    Cross,
    Dash,
}

pub fn button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    let response = match icon {
        Icon::Remove | Icon::Menu => {
            ui.add(Button::new("").small().frame_when_inactive(false).min_size(vec2(18.0, 16.0)))
        }
        _ => ui.add(Button::new("").min_size(vec2(28.0, 22.0))),
    };
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), label));
    paint(ui.painter(), icon, response.rect.center(), Stroke::new(1.6, ui.style().interact(&response).text_color()));
    response
}

/// An icon that is no button.
pub fn paint_sign(painter: &Painter, icon: Icon, centre: Pos2, colour: Color32) {
    paint(painter, icon, centre, Stroke::new(2.4, colour));
}

fn paint(painter: &Painter, icon: Icon, centre: Pos2, stroke: Stroke) {
    let at = |x: f32, y: f32| centre + vec2(x, y);
    let triangle =
        |corners: [Pos2; 3]| _ = painter.add(Shape::convex_polygon(corners.to_vec(), stroke.color, Stroke::NONE));
    let bar = |x: f32, width: f32| _ = painter.line_segment([at(x, -5.0), at(x, 5.0)], Stroke { width, ..stroke });
    match icon {
        Icon::Run => triangle([at(-4.0, -6.0), at(6.0, 0.0), at(-4.0, 6.0)]),
        Icon::Pause => [-3.0, 3.0].into_iter().for_each(|x| bar(x, 3.0)),
        Icon::Step | Icon::StepBack => {
            let forward = if let Icon::Step = icon { 1.0 } else { -1.0 };
            triangle([at(-5.0 * forward, -5.0), at(3.0 * forward, 0.0), at(-5.0 * forward, 5.0)]);
            bar(4.0 * forward, 2.0);
        }
        Icon::Restart => {
            painter.add(Shape::line(
                (0..=20).map(|step| centre + 5.0 * Vec2::angled(0.25 * step as f32 - 1.7)).collect(),
                stroke,
            ));
            triangle([at(0.5, -8.0), at(0.5, -2.0), at(-4.0, -5.0)]);
        }
        Icon::Menu => triangle([at(-5.0, -2.5), at(5.0, -2.5), at(0.0, 3.5)]),
        Icon::Tick => _ = painter.add(Shape::line(vec![at(-5.5, 0.0), at(-1.5, 4.5), at(5.5, -5.0)], stroke)),
        Icon::Cross => {
            [-4.5, 4.5].into_iter().for_each(|y| _ = painter.line_segment([at(-4.5, y), at(4.5, -y)], stroke))
        }
        Icon::Dash => _ = painter.line_segment([at(-5.0, 0.0), at(5.0, 0.0)], stroke),
        Icon::Remove => [-3.5, 3.5]
            .into_iter()
            .for_each(|y| _ = painter.line_segment([at(-3.5, y), at(3.5, -y)], Stroke { width: 1.2, ..stroke })),
    }
}
