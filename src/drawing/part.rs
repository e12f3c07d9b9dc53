//! The boxes and terminals of a sheet, and the room that each takes.
//!
//! A box has its name in the first row, above its frame. Inside come its heading, its pins and its footer, a row each.

use super::TextSize::{Normal, Small};
use super::{Area, Point, elide};
use crate::source::Span;
use crate::value::{Bounds, Kind, Name, Scalar, Type};

/// The most letters in a label beside a pin.
pub(super) const LABEL_LETTERS: usize = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Input,
    Output,
    Box,
    Expression,
}

#[derive(Debug)]
pub struct Part {
    pub kind: PartKind,
    /// The position of the statement that it stands for, or belongs to.
    pub member: usize,
    /// That statement's name.
    pub owner: Name,
    /// For an expression that is written on a pin of the member's box, that pin.
    pub feeds: Option<Name>,
    /// Of the statement, or of the expression on a pin.
    pub span: Span,
    pub name: String,
    /// The block's name, or the lines of an expression.
    pub heading: Vec<String>,
    /// Whether it is a gate with a circle at its output.
    pub is_inverting: bool,
    /// Its place on the field bus, if it is a terminal. A box has that among its notes.
    pub address: Option<String>,
    /// What the author wrote before the statement. Only the statement's own part has it.
    pub comment: String,
    pub inputs: Vec<Inlet>,
    pub outputs: Vec<Outlet>,
    /// The member's dimensions. An array is drawn once, as a stack.
    pub indices: Vec<Index>,
    /// Such as `retain`.
    pub notes: Vec<String>,
    /// The top left corner.
    pub at: Point,
    pub width: i32,
}

/// An input or an output of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PinId {
    pub part: usize,
    pub pin: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub name: Option<Name>,
    pub bounds: Bounds,
}

/// An input pin or a parameter.
#[derive(Debug)]
pub struct Inlet {
    /// That of a box's pin. An expression's pin is named after what it reads.
    pub name: Name,
    pub feed: Feed,
    pub is_inverted: bool,
    /// Of what is written at the pin.
    pub span: Option<Span>,
}

#[derive(Debug)]
pub enum Feed {
    /// Nothing is written at the pin. It may have a default to show.
    Open(Option<String>),
    Literal(String),
    Link(Link),
}

#[derive(Debug)]
pub struct Link {
    pub from: PinId,
    pub is_feedback: bool,
    /// What it reads, as source text without `prev`.
    pub path: String,
    /// The indices and fields that it picks from the output, such as `[r - 1] else 0`.
    pub selection: String,
    /// Whether its path is written at the pin in place of a wire.
    pub is_connector: bool,
    /// The room for its live value, if [that is shown](Inlet::shows_value) at the pin.
    pub value_letters: usize,
}

#[derive(Debug)]
pub struct Outlet {
    /// Only a box's pins have names.
    pub name: Option<Name>,
    pub ty: Type,
}

impl Part {
    pub fn is_terminal(&self) -> bool {
        matches!(self.kind, PartKind::Input | PartKind::Output)
    }

    /// The indices that have a row of their own in the footer.
    pub fn listed_indices(&self) -> &[Index] {
        if self.is_terminal() || self.feeds.is_some() { &[] } else { &self.indices }
    }

    /// The row of the first line inside the frame, counted from the part's top as all rows are.
    pub fn heading_row(&self) -> i32 {
        i32::from(!self.is_terminal() && !self.name.is_empty())
    }

    pub fn pin_row(&self, pin: usize) -> i32 {
        self.heading_row() + (self.heading.len() + pin) as i32
    }

    pub fn footer_row(&self) -> i32 {
        self.pin_row(self.inputs.len().max(self.outputs.len()))
    }

    pub fn height(&self) -> i32 {
        self.footer_row() + (self.listed_indices().len() + self.notes.len()) as i32
    }

    pub fn input_point(&self, pin: usize) -> Point {
        self.at.moved(0, self.pin_row(pin))
    }

    pub fn output_point(&self, pin: usize) -> Point {
        self.at.moved(self.width, self.pin_row(pin))
    }

    /// The grid points that its frame and its name cover.
    pub fn body(&self) -> Area {
        Area { min: self.at, max: self.at.moved(self.width, self.height() - 1) }
    }

    /// The room that its pins' labels take on the left.
    pub fn lead(&self) -> i32 {
        self.inputs.iter().map(Inlet::lead).max().unwrap_or(0)
    }

    /// The room that its live values take on the right.
    pub fn trail(&self) -> i32 {
        self.outputs.iter().map(Outlet::trail).max().unwrap_or(0)
    }

    pub fn footprint(&self) -> Area {
        let Area { min, max } = self.body();
        Area { min: min.moved(-self.lead(), 0), max: max.moved(self.trail(), 0) }
    }

    /// Sets the width that its text needs.
    pub(super) fn measure(&mut self) {
        let pins = (0..self.inputs.len().max(self.outputs.len())).filter(|_| !self.is_terminal()).map(|pin| {
            let left = self.inputs.get(pin).map_or(0.0, |inlet| Small.width(&inlet.caption()));
            left + 0.5 + self.outputs.get(pin).map_or(0.0, |outlet| Small.width(&outlet.caption()))
        });
        let heading = self.heading.iter().map(|line| Normal.width(line));
        let notes = self.notes.iter().map(|note| Small.width(note));
        // An index has room for an arrow on each side.
        let indices = self.listed_indices().iter().map(|index| Small.width(&index.range_caption()) + 1.0);
        let inside = pins.chain(heading).chain(notes).chain(indices).fold(1.0, f32::max) + 0.4;
        let address = self.address.as_ref().map_or(0.0, |address| Small.width(address) + 0.4);
        let name = Normal.width(&self.name) + address + if self.is_terminal() { 0.8 } else { -0.6 };
        self.width = inside.max(name).ceil() as i32;
    }
}

impl Index {
    /// `r: 0..19`
    pub fn range_caption(&self) -> String {
        self.caption(&format!("{}..{}", self.bounds.first, self.bounds.last()))
    }

    pub fn caption(&self, value: &str) -> String {
        self.name.as_ref().map_or_else(|| value.to_owned(), |name| format!("{}: {value}", elide(name.as_str(), 12)))
    }
}

impl Inlet {
    pub fn link(&self) -> Option<&Link> {
        if let Feed::Link(link) = &self.feed { Some(link) } else { None }
    }

    pub fn caption(&self) -> String {
        elide(self.name.as_str(), LABEL_LETTERS)
    }

    /// What is written outside the box, at the pin.
    pub fn label(&self) -> String {
        let text = match &self.feed {
            Feed::Open(default) => default.as_deref().unwrap_or(""),
            Feed::Literal(text) => text,
            Feed::Link(link) if link.is_connector => return link.connector_label(),
            Feed::Link(link) => &link.selection,
        };
        elide(text, LABEL_LETTERS)
    }

    /// How far to the left of the pin its label reaches, which is where a wire may first bend.
    pub fn lead(&self) -> i32 {
        let value = match self.link() {
            Some(link) if link.is_connector => return link.connector_lead(),
            Some(link) if self.shows_value() => 0.3 + Small.width_of_letters(link.value_letters),
            _ => 0.0,
        };
        (self.label_indent() + Small.width(&self.label()) + value).ceil() as i32
    }

    /// How far to the left of the pin its label ends.
    pub fn label_indent(&self) -> f32 {
        if self.is_inverted || self.link().is_some_and(|link| link.is_connector) { 0.9 } else { 0.6 }
    }

    /// What a connector brings, or a selection picks, is shown at no output nearby, so it is shown where it arrives.
    pub fn shows_value(&self) -> bool {
        let is_apart = |link: &Link| link.is_connector || !link.selection.is_empty();
        !self.is_inverted && self.link().is_some_and(|link| link.value_letters > 0 && is_apart(link))
    }

    pub(super) fn relink(&mut self, from: PinId) {
        if let Feed::Link(link) = &mut self.feed {
            link.from = from;
        }
    }

    pub(super) fn use_connector(&mut self) {
        if let Feed::Link(link) = &mut self.feed {
            link.is_connector = true;
        }
    }
}

impl Link {
    fn connector_label(&self) -> String {
        elide(&if self.is_feedback { format!("prev {}", self.path) } else { self.path.clone() }, LABEL_LETTERS)
    }

    /// How far to the left of the pin a connector for it reaches, with its live value.
    pub(super) fn connector_lead(&self) -> i32 {
        (Small.width(&self.connector_label()) + 1.4 + Small.width_of_letters(self.value_letters)).ceil() as i32
    }
}

impl Outlet {
    pub fn caption(&self) -> String {
        self.name.as_ref().map_or_else(String::new, |name| elide(name.as_str(), LABEL_LETTERS))
    }

    /// How far to the right of the pin its live value reaches, which is where a wire may first bend.
    pub fn trail(&self) -> i32 {
        (Small.width_of_letters(value_letters(&self.ty)) + 0.3).ceil() as i32
    }
}

/// The room for a live value. A BOOL needs none, since its wire shows it.
pub(super) fn value_letters(ty: &Type) -> usize {
    match ty.kind() {
        Kind::Scalar(Scalar::Bool) | Kind::Array(..) | Kind::Struct(..) => 0,
        Kind::Scalar(scalar) if scalar.is_bit_string() => 3 + scalar.repr().bytes() * 2,
        Kind::Scalar(Scalar::Time) => 9,
        Kind::Scalar(Scalar::Dt | Scalar::Ldt) => 19,
        Kind::Scalar(Scalar::Char) => 8,
        Kind::Scalar(scalar) if scalar.is_real() => 7,
        Kind::Scalar(scalar) => [4, 4, 9, 12][scalar.repr().bytes().ilog2() as usize],
        Kind::Enum(names) => names.variants.iter().map(|name| name.as_str().len()).max().unwrap_or(0).min(17),
        Kind::String(_) => 12,
        Kind::Command(value) => value_letters(value),
    }
}
