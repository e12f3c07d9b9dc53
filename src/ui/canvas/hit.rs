//! What is under the pointer.

use eframe::egui::{Pos2, Rect};

use crate::drawing::marks::Spot;
use crate::drawing::{Part, PinId, Point, Sheet, links};

/// How near the pointer has to come to a wire or a pin, in grid units.
const REACH: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Part(usize),
    Input(PinId),
    Output(PinId),
    /// A wire or a connector, by the pin that it leads to.
    Wire(PinId),
}

pub fn hit(sheet: &Sheet, spot: Spot) -> Option<Hit> {
    let is_in = |min: Spot, max: Spot| Rect::from_two_pos(min.into(), max.into()).contains(Pos2::from(spot));
    let is_near = |a: Point, b: Point| {
        Rect::from_two_pos(a.spot(0.0, 0.0).into(), b.spot(0.0, 0.0).into()).expand(REACH).contains(spot.into())
    };
    let in_part = |(part, each): (usize, &Part)| {
        let is_at = |pin: Point| !each.is_terminal() && is_in(pin.spot(-0.7, -REACH), pin.spot(0.7, REACH));
        let input = (0..each.inputs.len()).find(|pin| is_at(each.input_point(*pin)));
        let output = (0..each.outputs.len()).find(|pin| is_at(each.output_point(*pin)));
        (input.map(|pin| Hit::Input(PinId { part, pin })))
            .or(output.map(|pin| Hit::Output(PinId { part, pin })))
            .or(is_in(each.at.spot(0.0, -0.5), each.frame()[1]).then_some(Hit::Part(part)))
    };
    let on_wire = || sheet.wires.iter().find(|wire| wire.branch().array_windows().any(|[a, b]| is_near(*a, *b)));
    let on_connector = |to: &PinId| {
        let part = &sheet.parts[to.part];
        (part.input_point(to.pin).y as f32 - spot[1]).abs() < 0.5
            && part.connector_frame(to.pin).is_some_and(|[min, max]| is_in(min, max))
    };
    let on_link = || on_wire().map(|wire| wire.to).or_else(|| links(&sheet.parts).map(|(to, _)| to).find(on_connector));
    sheet.parts.iter().enumerate().find_map(in_part).or_else(|| on_link().map(Hit::Wire))
}
