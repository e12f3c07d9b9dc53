//! The elements of one drawn body, and what FBD, ladder and SFC have in common.

use super::tag::Tag;
use crate::export::st::comment_lines;

/// In pixels, as the editors of OpenPLC and Beremiz count them.
pub type Spot = [usize; 2];

pub const MARGIN: usize = 20;
/// The length of a wire between two neighbours.
pub const GAP: usize = 40;
/// The height of a variable's box, and the distance between two pins.
pub const BOX_HEIGHT: usize = 30;
pub const PIN_STEP: usize = 40;

/// Where a wire starts.
#[derive(Clone, PartialEq)]
pub struct Outlet {
    pub element: usize,
    pub pin: Option<String>,
    pub at: Spot,
}

/// A pin of a block, at its height on the page.
pub struct BlockPin {
    pub tag: Tag,
    pub y: usize,
    pub sources: Vec<Outlet>,
}

#[derive(Default)]
pub struct Page {
    pub elements: Vec<Tag>,
    /// Where the next network starts.
    pub bottom: usize,
    ids: usize,
    turns: usize,
}

pub fn width_of(text: &str) -> usize {
    (text.chars().count() * 8 + 20).next_multiple_of(10)
}

pub fn block_width<'a>(
    block: &str,
    inputs: impl Iterator<Item = &'a str>,
    outputs: impl Iterator<Item = &'a str>,
) -> usize {
    width_of(block).max(inputs.map(width_of).max().unwrap_or(0) + outputs.map(width_of).max().unwrap_or(0))
}

pub fn spot(name: &str, [x, y]: Spot) -> Tag {
    Tag::new(name).with("x", x).with("y", y)
}

pub fn point_out(offset: Spot) -> Tag {
    Tag::new("connectionPointOut").child(spot("relPosition", offset))
}

/// `corner` is that of the element. A wire turns just before it arrives.
pub fn point_in(corner: Spot, offset: Spot, sources: &[Outlet]) -> Tag {
    let end = [corner[0] + offset[0], corner[1] + offset[1]];
    let wire = |Outlet { element, pin, at }: &Outlet| {
        let [bend_x, bend_y] = end.map(|it| it.saturating_sub(GAP / 4));
        let turns = match (at[0] == end[0] || at[1] == end[1], offset[0]) {
            (true, _) => Vec::new(),
            (_, 0) => vec![[bend_x, end[1]], [bend_x, at[1]]],
            _ => vec![[end[0], bend_y], [at[0], bend_y]],
        };
        let points = [end].into_iter().chain(turns).chain([*at]).map(|point| spot("position", point));
        Tag::new("connection").with("refLocalId", element).with_any("formalParameter", pin.as_ref()).children(points)
    };
    Tag::new("connectionPointIn").child(spot("relPosition", offset)).children(sources.iter().map(wire))
}

impl Page {
    /// Gives an element with its id and its place. It is still to be added.
    pub fn element(&mut self, name: &str, corner: Spot, [width, height]: Spot) -> (Tag, usize) {
        self.ids += 1;
        (
            Tag::new(name)
                .with("localId", self.ids)
                .with("width", width)
                .with("height", height)
                .child(spot("position", corner)),
            self.ids,
        )
    }

    pub fn next_turn(&mut self) -> usize {
        self.turns += 1;
        self.turns
    }

    pub fn comment(&mut self, text: &str) {
        let lines = comment_lines(text);
        if let Some(width) = lines.iter().map(|line| width_of(line)).max() {
            let height = 20 * lines.len() + 10;
            let (tag, _) = self.element("comment", [MARGIN, self.bottom + MARGIN], [width, height]);
            self.elements.push(tag.child(Tag::formatted("content", &lines.join("\n"))));
            self.bottom += MARGIN + height;
        }
    }

    /// A box that gives a value at `end`.
    pub fn reader(&mut self, text: &str, end: Spot, modified: impl FnOnce(Tag) -> Tag) -> Outlet {
        let width = width_of(text);
        let (tag, element) = self.element("inVariable", [end[0] - width, end[1] - BOX_HEIGHT / 2], [width, BOX_HEIGHT]);
        self.elements
            .push(modified(tag).child(point_out([width, BOX_HEIGHT / 2])).child(Tag::text("expression", text)));
        Outlet { element, pin: None, at: end }
    }

    /// A box that takes a value at `start`.
    pub fn writer(&mut self, text: &str, start: Spot, sources: &[Outlet], turn: Option<usize>) {
        let corner = [start[0], start[1] - BOX_HEIGHT / 2];
        let tag =
            self.element("outVariable", corner, [width_of(text), BOX_HEIGHT]).0.with_any("executionOrderId", turn);
        self.elements
            .push(tag.child(point_in(corner, [0, BOX_HEIGHT / 2], sources)).child(Tag::text("expression", text)));
    }

    /// `named` adds its type, its instance and its turn. Gives its id.
    pub fn block(
        &mut self,
        left: usize,
        width: usize,
        inputs: Vec<BlockPin>,
        outputs: Vec<BlockPin>,
        named: impl FnOnce(Tag) -> Tag,
    ) -> usize {
        let heights = || inputs.iter().chain(&outputs).map(|pin| pin.y);
        let top = heights().min().unwrap_or(self.bottom + 2 * PIN_STEP) - BOX_HEIGHT;
        let (tag, id) =
            self.element("block", [left, top], [width, heights().max().unwrap_or(top + BOX_HEIGHT) + MARGIN - top]);
        let inputs = inputs.into_iter().map(|pin| pin.tag.child(point_in([left, top], [0, pin.y - top], &pin.sources)));
        let outputs = outputs.into_iter().map(|pin| pin.tag.child(point_out([width, pin.y - top])));
        let pins = [
            Tag::new("inputVariables").children(inputs),
            Tag::new("inOutVariables"),
            Tag::new("outputVariables").children(outputs),
        ];
        self.elements.push(named(tag).children(pins));
        id
    }
}

impl BlockPin {
    pub fn new(name: &str, y: usize, sources: Vec<Outlet>) -> Self {
        Self { tag: Tag::new("variable").with("formalParameter", name), y, sources }
    }
}
