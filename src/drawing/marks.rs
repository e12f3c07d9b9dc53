//! A part as the few kinds of mark that both the window and SVG can draw.

use super::TextSize::{self, Normal, Small};
use super::{Feed, Inlet, Part, PartKind, Point};

/// In grid units, as are all lengths here.
pub type Spot = [f32; 2];

pub const JUNCTION_RADIUS: f32 = 0.19;
const INVERSION_RADIUS: f32 = 0.22;
const PIN_LENGTH: f32 = 0.45;
/// How far each of the boxes behind a stack's front one sticks out.
const STACK_STEP: f32 = 0.15;
/// How far above a wire the middle of its label is.
pub const LABEL_RISE: f32 = 0.42;

#[derive(Clone, Debug)]
pub enum Mark {
    Frame {
        min: Spot,
        max: Spot,
        fill: Fill,
    },
    /// A convex outline.
    Tag {
        corners: Vec<Spot>,
        fill: Fill,
    },
    Line([Spot; 2]),
    /// An open circle.
    Ring {
        centre: Spot,
        radius: f32,
    },
    /// `at` is halfway up the text.
    Text {
        at: Spot,
        text: String,
        size: TextSize,
        anchor: Anchor,
        ink: Ink,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Box,
    Heading,
    Expression,
    Terminal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Heading,
    Faint,
    Literal,
    /// The range of an index, which the window replaces with a picker.
    Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Point {
    pub fn spot(self, right: f32, down: f32) -> Spot {
        [self.x as f32 + right, self.y as f32 + down]
    }
}

impl Part {
    /// The corners of its outline.
    pub fn frame(&self) -> [Spot; 2] {
        let margin = if self.is_terminal() { 0.44 } else { 0.5 };
        [self.at.spot(0.0, self.heading_row() as f32 - margin), self.body().max.spot(0.0, margin)]
    }

    /// From the back to the front.
    pub fn marks(&self) -> Vec<Mark> {
        let mut marks = if self.is_terminal() { self.terminal_marks() } else { self.box_marks() };
        for (pin, inlet) in self.inputs.iter().enumerate() {
            inlet_marks(inlet, self.input_point(pin), &mut marks);
        }
        marks
    }

    /// The short lines at its pins. They go beneath the wires.
    pub fn pin_marks(&self) -> impl Iterator<Item = Mark> {
        let line = |at: Point, right| Mark::Line([at.spot(0.0, 0.0), at.spot(right, 0.0)]);
        let inputs = (0..self.inputs.len()).map(move |pin| line(self.input_point(pin), -PIN_LENGTH));
        inputs.chain((0..self.outputs.len()).map(move |pin| line(self.output_point(pin), PIN_LENGTH + STACK_STEP)))
    }

    fn terminal_marks(&self) -> Vec<Mark> {
        let name = text(self.at.spot(0.25, 0.0), self.name.clone(), Normal, Anchor::Start, Ink::Plain);
        vec![tag(self.frame(), Fill::Terminal), name]
    }

    fn box_marks(&self) -> Vec<Mark> {
        let [min, max] = self.frame();
        let is_box = self.kind == PartKind::Box;
        let fill = if is_box { Fill::Box } else { Fill::Expression };
        let layers: &[f32] = if self.indices.is_empty() { &[0.0] } else { &[2.0 * STACK_STEP, STACK_STEP, 0.0] };
        let layer = |by: &f32| Mark::Frame { min: min.map(|it| it + by), max: max.map(|it| it + by), fill };
        let mut marks: Vec<_> = layers.iter().map(layer).collect();
        if is_box {
            marks.push(Mark::Frame { min, max: [max[0], min[1] + 1.0], fill: Fill::Heading });
        }

        let mut centred = |row: i32, line: String, size, ink| {
            marks.push(text(self.at.spot(self.width as f32 / 2.0, row as f32), line, size, Anchor::Middle, ink));
        };
        centred(0, self.name.clone(), Normal, Ink::Plain);
        for (row, line) in (self.heading_row()..).zip(&self.heading) {
            centred(row, line.clone(), Normal, if is_box { Ink::Heading } else { Ink::Plain });
        }
        let ranges = self.listed_indices().iter().map(|index| (index.range_caption(), Ink::Range));
        let footer = ranges.chain(self.notes.iter().map(|note| (note.clone(), Ink::Literal)));
        (self.footer_row()..).zip(footer).for_each(|(row, (line, ink))| centred(row, line, Small, ink));

        marks.extend(self.inputs.iter().enumerate().map(|(pin, inlet)| {
            text(self.input_point(pin).spot(0.2, 0.0), inlet.caption(), Small, Anchor::Start, Ink::Faint)
        }));
        marks.extend(self.outputs.iter().enumerate().map(|(pin, outlet)| {
            text(self.output_point(pin).spot(-0.2, 0.0), outlet.caption(), Small, Anchor::End, Ink::Faint)
        }));
        marks.retain(|mark| !matches!(mark, Mark::Text { text, .. } if text.is_empty()));
        marks
    }
}

fn inlet_marks(inlet: &Inlet, at: Point, marks: &mut Vec<Mark>) {
    let label = inlet.label();
    let (spot, ink) = match &inlet.feed {
        Feed::Open(_) => (at.spot(-0.6, 0.0), Ink::Faint),
        Feed::Literal(_) => (at.spot(-0.6, 0.0), Ink::Literal),
        Feed::Link(link) if link.is_connector => {
            let left = -1.15 - Small.width(&label);
            marks.push(tag([at.spot(left, -0.38), at.spot(-PIN_LENGTH, 0.38)], Fill::Box));
            (at.spot(-0.9, 0.0), Ink::Plain)
        }
        Feed::Link(_) => (at.spot(if inlet.is_inverted { -0.5 } else { -0.25 }, -LABEL_RISE), Ink::Literal),
    };
    if !label.is_empty() {
        marks.push(text(spot, label, Small, Anchor::End, ink));
    }
    if inlet.is_inverted {
        marks.push(Mark::Ring { centre: at.spot(-INVERSION_RADIUS, 0.0), radius: INVERSION_RADIUS });
    }
}

/// A label that points to the right.
fn tag([[left, top], [right, bottom]]: [Spot; 2], fill: Fill) -> Mark {
    let (shoulder, middle) = (right - 0.4, f32::midpoint(top, bottom));
    Mark::Tag { corners: vec![[left, top], [shoulder, top], [right, middle], [shoulder, bottom], [left, bottom]], fill }
}

fn text(at: Spot, text: String, size: TextSize, anchor: Anchor, ink: Ink) -> Mark {
    Mark::Text { at, text, size, anchor, ink }
}
