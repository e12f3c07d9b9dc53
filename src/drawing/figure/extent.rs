//! How much room each part of a rung takes.

use super::LINE_HEIGHT;
use crate::drawing::TextSize::{Normal, Small};
use crate::drawing::elide;
use crate::model::network::{Element, Item, Modifiers, PinWire, RungBox, RungPin, Symbol};

/// Between the upright of a branch and what is in it.
pub const BRANCH_LEAD: f32 = 0.5;
pub const NAME_LETTERS: usize = 48;
pub const VALUE_LETTERS: usize = 9;
pub const HALF_ROW: f32 = 0.65;
/// The short line at a pin.
pub const STUB: f32 = 0.6;
const TEXT_LETTERS: usize = 40;
const MOST_STATEMENT_LINES: usize = 12;
/// Outputs that are BOOL in every standard block, so that no room is kept for a value beside them.
const TRUTHS: [&str; 5] = ["ENO", "Q", "Q1", "QU", "QD"];

/// The room that something takes, around the wire that runs through it.
#[derive(Clone, Copy)]
pub struct Extent {
    pub width: f32,
    pub above: f32,
    pub below: f32,
}

impl Extent {
    pub fn of_series(series: &[Item]) -> Self {
        let least = Self { width: if series.is_empty() { 2.0 } else { 0.0 }, above: 0.6, below: 0.6 };
        series.iter().map(Self::of_item).fold(least, |all, it| Self {
            width: all.width + it.width,
            above: all.above.max(it.above),
            below: all.below.max(it.below),
        })
    }

    pub fn of_item(item: &Item) -> Self {
        let element = match item {
            Item::Element(element) => element,
            Item::Parallel(branches) => {
                let below = |all: Self, it: Self| Self {
                    width: all.width.max(it.width),
                    below: all.below + it.above + it.below,
                    ..all
                };
                let all =
                    branches.iter().map(|branch| Self::of_series(branch)).reduce(below).unwrap_or(Self::of_series(&[]));
                return Self { width: all.width + 4.0 * BRANCH_LEAD, ..all };
            }
        };
        let name = Normal.width(&caption(element));
        match &element.symbol {
            Symbol::Box(call) => BoxLayout::of(call).extent(),
            Symbol::Gap => Self { width: 2.0, above: 0.6, below: 0.6 },
            Symbol::Read(..) | Symbol::Write(..) => {
                Self { width: name.max(Small.width_of_letters(VALUE_LETTERS)) + 2.0, above: 0.9, below: 1.8 }
            }
            Symbol::Connector(_) | Symbol::Continuation(_) => Self { width: name + 2.0, above: 0.9, below: 0.9 },
            _ => {
                let address = element.address.as_deref().map(|address| Small.width(&elide(address, NAME_LETTERS)));
                Self {
                    width: (name.max(address.unwrap_or(0.0)) + 1.0).max(4.0),
                    above: 1.9,
                    below: if address.is_some() { 1.8 } else { 0.9 },
                }
            }
        }
    }
}

pub fn caption(element: &Element) -> String {
    let modified =
        |text: &str, modifiers: &Modifiers| modifiers.letters().flat_map(|it| [it, ' ']).chain(text.chars()).collect();
    let whole: String = match &element.symbol {
        Symbol::Contact(text, _) | Symbol::Coil(text, _) if text.is_empty() => "?".to_owned(),
        Symbol::Contact(text, _) | Symbol::Coil(text, _) => text.clone(),
        Symbol::Read(text, modifiers) | Symbol::Write(text, modifiers) => modified(text, modifiers),
        Symbol::Jump(label) => label.as_str().to_owned(),
        Symbol::Return => "RETURN".to_owned(),
        Symbol::Connector(name) => format!(">{}", name.as_str()),
        Symbol::Continuation(name) => format!("{}>", name.as_str()),
        Symbol::Box(_) | Symbol::Gap => String::new(),
    };
    elide(&whole, NAME_LETTERS) + &element.turn.map(|turn| format!(" @{turn}")).unwrap_or_default()
}

pub struct BoxLayout {
    pub inputs: Side,
    pub outputs: Side,
    pub width: f32,
    /// Above the frame.
    pub name: String,
    pub heading: String,
    pub statements: Vec<String>,
}

pub struct Side {
    /// For each pin, how far it lies below the rung.
    pub rows: Vec<f32>,
    /// The room outside the frame, and that of the widest name inside.
    pub margin: f32,
    pub names: f32,
    pub bottom: f32,
}

impl Side {
    fn of(pins: &[RungPin], is_input: bool) -> Self {
        let has_power = pins.iter().any(|pin| pin.wire == PinWire::Power);
        let mut side =
            Self { rows: Vec::new(), margin: 1.0, names: 0.0, bottom: if has_power { HALF_ROW } else { -HALF_ROW } };
        for pin in pins {
            let extent = match &pin.wire {
                PinWire::Series(series) => Extent::of_series(series),
                _ => Extent {
                    width: Small.width(&text_of(pin)) + room_for_value(pin, is_input),
                    above: HALF_ROW,
                    below: HALF_ROW,
                },
            };
            side.rows.push(if pin.wire == PinWire::Power { 0.0 } else { side.bottom + extent.above });
            side.bottom += if pin.wire == PinWire::Power { 0.0 } else { extent.above + extent.below };
            side.margin = side.margin.max(extent.width + STUB + 0.8);
            side.names = side.names.max(Small.width(&name_of(pin)));
        }
        side
    }
}

pub fn name_of(pin: &RungPin) -> String {
    pin.modifiers.letters().flat_map(|it| [it, ' ']).chain(elide(pin.name.as_str(), TEXT_LETTERS).chars()).collect()
}

pub fn text_of(pin: &RungPin) -> String {
    if let PinWire::Text(text) = &pin.wire { elide(text, TEXT_LETTERS) } else { String::new() }
}

pub fn room_for_value(pin: &RungPin, is_input: bool) -> f32 {
    let has_value = match &pin.wire {
        PinWire::Text(text) if is_input => {
            !text.contains('#') && text.starts_with(|it: char| it.is_alphabetic() || "_%(".contains(it))
        }
        _ => !is_input && !TRUTHS.iter().any(|name| pin.name.is(name)),
    };
    if has_value { Small.width_of_letters(VALUE_LETTERS) } else { 0.0 }
}

impl BoxLayout {
    pub fn of(call: &RungBox) -> Self {
        let (inputs, outputs) = (Side::of(&call.inputs, true), Side::of(&call.outputs, false));
        let lines = call.statements.iter().flat_map(|text| text.lines()).take(MOST_STATEMENT_LINES);
        let statements: Vec<_> = lines.map(|line| elide(line.trim(), TEXT_LETTERS)).collect();
        let instance = call.instance.as_ref().map_or(String::new(), |name| elide(name.as_str(), TEXT_LETTERS));
        let name = if call.runs_last { format!("{instance} (runs last)").trim().to_owned() } else { instance };
        let heading = elide(call.callee.as_str(), TEXT_LETTERS);
        let widest = [&name, &heading].into_iter().chain(&statements).map(|text| Normal.width(text) + 1.0);
        let width = widest.fold((inputs.names + outputs.names + 1.8).max(4.0), f32::max);
        Self { inputs, outputs, width, name, heading, statements }
    }

    pub fn pins_bottom(&self) -> f32 {
        let last_row = |side: &Side| side.rows.iter().copied().fold(0.0, f32::max);
        last_row(&self.inputs).max(last_row(&self.outputs)) + HALF_ROW
    }

    pub fn frame_bottom(&self) -> f32 {
        self.pins_bottom() + self.statements.len() as f32 * LINE_HEIGHT + 0.1
    }

    pub fn extent(&self) -> Extent {
        Extent {
            width: self.inputs.margin + self.width + self.outputs.margin,
            above: if self.name.is_empty() { 2.2 } else { 3.2 },
            below: self.frame_bottom().max(self.inputs.bottom).max(self.outputs.bottom) + 0.3,
        }
    }
}
