//! What can be taken hold of on a sheet.

use eframe::egui::{Pos2, Rect};

use super::Place;
use crate::drawing::TextSize::Small;
use crate::drawing::marks::Spot;
use crate::drawing::{Part, PartKind, Point, Sheet};
use crate::editing::Pin;
use crate::ui::canvas::{Hit, Surface, hit};

/// How near the pointer has to come to a pin, in grid units.
const REACH: f32 = 0.75;
/// A pin is taken by its stub, which lies outside its box.
const STUB: f32 = 0.3;

/// A pin that a wire can be drawn from or to.
#[derive(Clone, Debug, PartialEq)]
pub struct Handle {
    pub pin: Pin,
    pub is_output: bool,
    pub part: usize,
    pub at: Point,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Paper,
    Handle(Handle),
    Part(usize),
    /// A wire, named by the pin that it feeds.
    Wire(Pin),
    Note(usize),
}

impl Handle {
    fn distance(&self, spot: Spot) -> f32 {
        Pos2::from(self.at.spot(if self.is_output { STUB } else { -STUB }, 0.0)).distance(spot.into())
    }

    /// As it is read in the macro, such as `timer.Q`.
    pub fn path(&self) -> String {
        self.pin.name.iter().fold(self.pin.statement.to_string(), |path, pin| format!("{path}.{pin}"))
    }
}

/// The pins of an expression are only the names in its text, so they are changed by typing.
pub fn handles(sheet: &Sheet) -> impl Iterator<Item = Handle> {
    sheet.parts.iter().enumerate().filter(|(_, part)| part.feeds.is_none()).flat_map(|(number, part)| {
        let handle = move |is_output, at, name| Handle {
            pin: Pin { statement: part.owner.clone(), name },
            is_output,
            part: number,
            at,
        };
        let inputs = (0..part.inputs.len())
            .filter_map(move |pin| Some(handle(false, part.input_point(pin), fed_pin(part, pin)?.name)));
        let outputs = (0..part.outputs.len().max(usize::from(part.is_terminal()))).map(move |pin| {
            handle(true, part.output_point(pin), part.outputs.get(pin).and_then(|outlet| outlet.name.clone()))
        });
        inputs.chain(outputs)
    })
}

fn fed_pin(part: &Part, input: usize) -> Option<Pin> {
    let (statement, inlet) = (part.owner.clone(), &part.inputs[input]);
    match part.kind {
        PartKind::Box => Some(Pin { statement, name: Some(inlet.name.clone()) }),
        PartKind::Output => inlet.span.map(|_| Pin { statement, name: None }),
        PartKind::Input | PartKind::Expression => None,
    }
}

pub fn target_at(sheet: &Sheet, spot: Spot) -> Target {
    let on_note = || {
        (0..sheet.notes.len()).find(|note| Rect::from(note_frame(sheet, *note).map(Pos2::from)).contains(spot.into()))
    };
    match (nearest(handles(sheet).filter(|handle| handle.distance(spot) <= REACH), spot), hit(sheet, spot)) {
        (Some(handle), _) => Target::Handle(handle),
        (_, Some(Hit::Wire(to))) => match &sheet.parts[to.part] {
            part if part.kind == PartKind::Expression => Target::Part(to.part),
            part => fed_pin(part, to.pin).map_or(Target::Part(to.part), Target::Wire),
        },
        (_, Some(Hit::Input(pin) | Hit::Output(pin))) => Target::Part(pin.part),
        (_, Some(Hit::Part(part))) => Target::Part(part),
        (_, None) => on_note().map_or(Target::Paper, Target::Note),
    }
}

/// The input pin whose name, or whose constant, is written here. Dragging by these would move the box.
pub fn input_written_at(sheet: &Sheet, [x, y]: Spot) -> Option<Handle> {
    handles(sheet).filter(|handle| !handle.is_output).find(|handle| {
        let part = &sheet.parts[handle.part];
        let inlet = &part.inputs[(handle.at.y - part.input_point(0).y) as usize];
        let words = -Small.width(&inlet.label()) - REACH..Small.width(inlet.name.as_str()) + REACH;
        part.kind == PartKind::Box && (y - handle.at.y as f32).abs() < 0.5 && words.contains(&(x - handle.at.x as f32))
    })
}

/// Where a wire that is let go would end. Anywhere on a box means its nearest pin of the other direction.
pub fn end_for(sheet: &Sheet, start: &Handle, spot: Spot) -> Option<Handle> {
    let part = match target_at(sheet, spot) {
        Target::Handle(handle) => return Some(handle).filter(|handle| handle != start),
        Target::Part(part) if part != start.part => part,
        _ => return None,
    };
    nearest(handles(sheet).filter(|handle| handle.part == part && handle.is_output != start.is_output), spot)
}

fn nearest(handles: impl Iterator<Item = Handle>, spot: Spot) -> Option<Handle> {
    handles.min_by(|a, b| a.distance(spot).total_cmp(&b.distance(spot)))
}

pub fn note_frame(sheet: &Sheet, note: usize) -> [Spot; 2] {
    let area = sheet.notes[note].area();
    [area.min.spot(-0.2, -0.6), area.max.spot(0.2, 0.6)]
}

pub fn snapped([x, y]: Spot) -> Point {
    Point::within_reach(x.round() as i32, y.round() as i32)
}

pub fn place_at(surface: &Surface, pos: Pos2) -> Place {
    Place { pos, at: snapped(surface.spot(pos)) }
}
