//! A part as the few kinds of mark that both the window and SVG can draw.

use super::TextSize::{self, Normal, Small};
use super::{Feed, Note, Part, PartKind, Point, Sheet};

/// In grid units, as are all lengths here.
pub type Spot = [f32; 2];

pub const JUNCTION_RADIUS: f32 = 0.19;
pub const INVERSION_RADIUS: f32 = 0.22;
const PIN_LENGTH: f32 = 0.45;
/// How far each of the boxes behind a stack's front one sticks out.
const STACK_STEP: f32 = 0.15;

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
    /// A line as heavy and as dark as lettering, such as the bar of a transition.
    Stroke([Spot; 2]),
    /// Bare paper, which breaks a wire for the label that lies on it.
    Gap([Spot; 2]),
    /// The faint line between two networks.
    Divider([Spot; 2]),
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
    Comment,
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

impl Sheet {
    /// All that is neither a part nor a wire.
    pub fn annotations(&self) -> impl Iterator<Item = Mark> {
        let ends = |y: &i32| [self.area.min.x, self.area.max.x].map(|x| Point { x, y: *y }.spot(0.0, 0.5));
        let dividers = self.dividers.iter().map(ends).map(Mark::Divider);
        dividers.chain(self.notes.iter().chain(&self.comments).flat_map(Note::marks))
    }
}

impl Note {
    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        self.lines.iter().enumerate().map(|(row, line)| Mark::Text {
            at: self.at.spot(0.0, row as f32),
            text: line.clone(),
            size: Normal,
            anchor: Anchor::Start,
            ink: Ink::Comment,
        })
    }
}

impl Part {
    /// The corners of its outline.
    pub fn frame(&self) -> [Spot; 2] {
        [self.at.spot(0.0, self.heading_row() as f32 - 0.5), self.body().max.spot(0.0, 0.5)]
    }

    /// From the back to the front.
    pub fn marks(&self) -> Vec<Mark> {
        let inlets = (0..self.inputs.len()).flat_map(|pin| self.inlet_marks(pin));
        self.body_marks().into_iter().chain(inlets).collect()
    }

    pub fn body_marks(&self) -> Vec<Mark> {
        if self.is_terminal() { self.terminal_marks() } else { self.box_marks() }
    }

    /// The corners of the connector at an input pin, if it has one.
    pub fn connector_frame(&self, pin: usize) -> Option<[Spot; 2]> {
        let (inlet, at) = (&self.inputs[pin], self.input_point(pin));
        let is_connector = inlet.link().is_some_and(|link| link.is_connector);
        is_connector.then(|| [at.spot(-1.1 - Small.width(&inlet.label()), -0.5), at.spot(-PIN_LENGTH, 0.5)])
    }

    /// What is outside the frame at an input pin.
    pub fn inlet_marks(&self, pin: usize) -> Vec<Mark> {
        let (inlet, at) = (&self.inputs[pin], self.input_point(pin));
        let mut marks = Vec::from_iter(self.connector_frame(pin).map(|frame| tag(frame, Fill::Box)));
        let (label, end) = (inlet.label(), at.spot(-inlet.label_indent(), 0.0));
        let ink = match &inlet.feed {
            Feed::Open(_) => Ink::Faint,
            Feed::Link(link) if link.is_connector => Ink::Plain,
            Feed::Literal(_) | Feed::Link(_) => Ink::Literal,
        };
        if !label.is_empty() {
            if inlet.link().is_some_and(|link| !link.is_connector) {
                marks.push(gap_for(&label, end, Anchor::End));
            }
            marks.push(text(end, label, Small, Anchor::End, ink));
        }
        if inlet.is_inverted {
            marks.push(Mark::Ring { centre: at.spot(-INVERSION_RADIUS, 0.0), radius: INVERSION_RADIUS });
        }
        marks
    }

    /// Whether an output pin has the circle of an inverting gate.
    pub fn inverts(&self, pin: usize) -> bool {
        pin == 0 && !self.outputs.is_empty() && self.is_inverting
    }

    /// The short lines at its pins. They go beneath the wires.
    pub fn pin_marks(&self) -> impl Iterator<Item = Mark> {
        let line = |at: Point, right| Mark::Line([at.spot(0.0, 0.0), at.spot(right, 0.0)]);
        let inputs = (0..self.inputs.len()).map(move |pin| line(self.input_point(pin), -PIN_LENGTH));
        inputs.chain((0..self.outputs.len()).map(move |pin| line(self.output_point(pin), PIN_LENGTH + STACK_STEP)))
    }

    fn terminal_marks(&self) -> Vec<Mark> {
        let name = text(self.at.spot(0.25, 0.0), self.name.clone(), Normal, Anchor::Start, Ink::Plain);
        let end = self.at.spot(self.width as f32 - 0.5, 0.0);
        let address = self.address.clone().map(|address| text(end, address, Small, Anchor::End, Ink::Literal));
        [tag(self.frame(), Fill::Terminal), name].into_iter().chain(address).collect()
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
        if self.inverts(0) {
            marks.push(Mark::Ring {
                centre: self.output_point(0).spot(INVERSION_RADIUS, 0.0),
                radius: INVERSION_RADIUS,
            });
        }
        marks.retain(|mark| !matches!(mark, Mark::Text { text, .. } if text.is_empty()));
        marks
    }
}

/// For small text on a wire. Text lies on its wire, and not above it, so that it keeps to its own row.
pub fn gap_for(text: &str, [x, y]: Spot, anchor: Anchor) -> Mark {
    let width = Small.width(text);
    let left = match anchor {
        Anchor::Start => x,
        Anchor::Middle => x - width / 2.0,
        Anchor::End => x - width,
    };
    Mark::Gap([[left - 0.1, y - 0.3], [left + width + 0.1, y + 0.3]])
}

/// A label that points to the right.
fn tag([[left, top], [right, bottom]]: [Spot; 2], fill: Fill) -> Mark {
    let (shoulder, middle) = (right - 0.4, f32::midpoint(top, bottom));
    Mark::Tag { corners: vec![[left, top], [shoulder, top], [right, middle], [shoulder, bottom], [left, bottom]], fill }
}

fn text(at: Spot, text: String, size: TextSize, anchor: Anchor, ink: Ink) -> Mark {
    Mark::Text { at, text, size, anchor, ink }
}
