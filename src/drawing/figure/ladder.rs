//! Rungs between two rails, one below the other.

use super::extent::{BRANCH_LEAD, Extent, NAME_LETTERS, VALUE_LETTERS, caption};
use super::{Band, Figure, LINE_HEIGHT, Light, LightId, OFF, ON, Shape, Subject, Target, comment_lines};
use crate::drawing::TextSize::{Normal, Small};
use crate::drawing::elide;
use crate::drawing::marks::{Anchor, Fill, Ink, Mark, Spot};
use crate::model::network::{Element, ElementWires, Item, Modifiers, Network, Rung, Symbol, Term, start_of_outputs};

/// The numbers of the rungs stand to the left of it.
const LEFT_RAIL: f32 = 3.0;
const MARGIN: f32 = 0.6;
/// Half the width and half the height of a contact.
const CONTACT: Spot = [0.5, 0.55];
const COIL_RADIUS: f32 = 0.7;
const MOST_COMMENT_LINES: usize = 40;

/// Whether a series starts at the left rail, and whether it ends at the right one.
#[derive(Clone, Copy, Default)]
pub struct AtRails {
    pub left: bool,
    pub right: bool,
}

/// The power on a wire, or none where there is no wire.
pub type Wire = Option<LightId>;

pub struct RungPen<'a> {
    pub band: Band,
    pub network: Option<&'a Network>,
    pub rung: usize,
    /// How many of its elements have been drawn.
    pub drawn: usize,
}

impl Figure {
    /// `network` is the one that the rungs have become, if they are to be live. A rung that is wider than `width` sticks out.
    pub fn of_rungs(rungs: &[Rung], network: Option<&Network>, width: f32) -> Self {
        let (mut figure, mut action) = (Self { bands: Vec::new(), size: [width, MARGIN] }, None);
        for (position, rung) in rungs.iter().enumerate() {
            let mut pen = RungPen { band: Band::new(figure.size[1]), network, rung: position, drawn: 0 };
            if let Some(name) = rung.action.as_ref().filter(|name| action.replace(*name) != Some(*name)) {
                let at = [MARGIN, pen.band.top + 1.2];
                pen.band.text(
                    at,
                    format!("Action {}", elide(name.as_str(), NAME_LETTERS)),
                    Normal,
                    Anchor::Start,
                    Ink::Heading,
                );
                pen.band.bottom += 2.2;
            }
            let right = pen.rung(rung, width - MARGIN);
            figure.size = [figure.size[0].max(right + MARGIN), pen.band.bottom];
            figure.bands.push(pen.band);
        }
        figure.size[1] += MARGIN;
        figure
    }

    /// The width that the widest rung needs.
    pub fn width_of_rungs(rungs: &[Rung]) -> f32 {
        rungs.iter().map(|rung| Extent::of_series(&rung.series).width).fold(0.0, f32::max) + LEFT_RAIL + MARGIN
    }
}

impl<'a> RungPen<'a> {
    /// Gives the place of its right rail.
    fn rung(&mut self, rung: &Rung, right: f32) -> f32 {
        let (extent, top) = (Extent::of_series(&rung.series), self.band.bottom);
        let right = right.max(LEFT_RAIL + extent.width);
        if let Some(first) = rung.elements().into_iter().filter_map(|it| self.wires_of(it)).find(|it| it.ran.is_some())
        {
            (self.band.in_loop, self.band.ran) = (first.in_loop, first.ran.clone().unwrap_or(Term::Open));
        }
        let label = rung.label.iter().map(|label| (format!("{}:", elide(label.as_str(), NAME_LETTERS)), Ink::Literal));
        let letters = ((right - LEFT_RAIL - 1.0) / Normal.width_of_letters(1)) as usize;
        let mut y = top + 0.3;
        for (line, ink) in comment_lines(&rung.comment, letters, MOST_COMMENT_LINES)
            .into_iter()
            .map(|line| (line, Ink::Comment))
            .chain(label)
        {
            self.band.text([LEFT_RAIL + 0.6, y + LINE_HEIGHT / 2.0], line, Normal, Anchor::Start, ink);
            y += LINE_HEIGHT;
        }
        let (y, bottom) = (y + extent.above.max(1.0), y + extent.above.max(1.0) + extent.below.max(1.0) + 0.4);
        self.band.bottom = bottom;
        self.band.text([LEFT_RAIL - 0.5, y], rung.number.to_string(), Normal, Anchor::End, Ink::Faint);
        self.band.shapes.push(Shape::Mark(Mark::Divider([[MARGIN, bottom], [right, bottom]])));
        let rail = if self.network.is_some() { ON } else { OFF };
        self.band.heavy_line([[LEFT_RAIL, top], [LEFT_RAIL, bottom]], rail);
        self.band.heavy_line([[right, top], [right, bottom]], OFF);
        self.band.targets.push(Target::new(
            [[MARGIN, top], [right, bottom]],
            Subject::Rung(self.rung),
            rung.place(),
            rung.span,
        ));
        self.series(&rung.series, [LEFT_RAIL, y], right, Some(rail), AtRails { left: true, right: true });
        right
    }

    pub fn wires_of(&self, element: &Element) -> Option<&'a ElementWires> {
        self.network?.element_wires.get(element.id?)
    }

    pub fn wire(&mut self, [x, y]: Spot, to: f32, wire: Wire) {
        if let Some(light) = wire.filter(|_| to > x) {
            self.band.line([[x, y], [to, y]], light);
        }
    }

    /// Draws it from a spot to the x of `right`, and gives what it passes on. At the rail, the coils move over to that.
    pub fn series(&mut self, series: &[Item], [mut x, y]: Spot, right: f32, mut wire: Wire, rails: AtRails) -> Wire {
        let extents: Vec<_> = series.iter().map(Extent::of_item).collect();
        let spare = right - x - extents.iter().map(|it| it.width).sum::<f32>();
        let outputs = start_of_outputs(series);
        for (position, (item, extent)) in series.iter().zip(extents).enumerate() {
            let own = AtRails { left: rails.left && position == 0, right: rails.right && position + 1 == series.len() };
            let is_moved = rails.right && position == outputs;
            if is_moved {
                self.wire([x, y], x + spare, wire);
                x += spare;
            }
            let end = if own.right && matches!(item, Item::Parallel(_)) { right } else { x + extent.width };
            wire = match item {
                Item::Element(element) => self.element(element, [x, y], extent, wire),
                Item::Parallel(branches) => {
                    self.branches(branches, [x, y], end, wire, AtRails { left: own.left && !is_moved, ..own })
                }
            };
            x = end;
        }
        // A contact that leads to no coil ends in the air, and is no short circuit.
        let is_loose =
            rails.right && matches!(series.last(), Some(Item::Element(Element { symbol: Symbol::Contact(..), .. })));
        self.wire([x, y], right, wire.filter(|_| !is_loose));
        wire
    }

    fn branches(&mut self, branches: &[Vec<Item>], [x, top]: Spot, end: f32, wire: Wire, rails: AtRails) -> Wire {
        let (left, right) =
            (if rails.left { x } else { x + BRANCH_LEAD }, if rails.right { end } else { end - BRANCH_LEAD });
        let (mut y, mut below, mut ends) = (top, None, Vec::new());
        for branch in branches {
            let extent = Extent::of_series(branch);
            y += below.replace(extent.below).map_or(0.0, |below| below + extent.above);
            let lead = if rails.left { 0.0 } else { BRANCH_LEAD };
            self.wire([left, y], left + lead, wire);
            ends.extend(self.series(branch, [left + lead, y], right, wire, rails));
        }
        let joined = ends.into_iter().reduce(|one, other| self.band.light(Light::Either(one, other)));
        for (is_at_rail, upright, [from, to], wire) in
            [(rails.left, left, [x, left], wire), (rails.right, right, [right, end], joined)]
        {
            if let Some(light) = wire.filter(|_| !is_at_rail) {
                self.band.line([[upright, top], [upright, y]], light);
                self.wire([from, top], to, wire);
            }
        }
        joined
    }

    fn element(&mut self, element: &Element, [x, y]: Spot, extent: Extent, wire: Wire) -> Wire {
        let (ordinal, wires, symbol) = (self.drawn, self.wires_of(element), &element.symbol);
        self.drawn += 1;
        if let Symbol::Box(call) = symbol {
            return self.rung_box(element, call, ordinal, [x, y], wire);
        }
        let (operand, conducts) = (wires.and_then(|it| it.operand.as_ref()), wires.and_then(|it| it.conducts.as_ref()));
        let (power, middle, name) = (wire.unwrap_or(OFF), x + extent.width / 2.0, caption(element));
        let (word, half_width, passed) = match symbol {
            Symbol::Contact(_, modifiers) => {
                let is_closed = self.band.reading(conducts);
                let passed = self.band.light(Light::Both(power, is_closed));
                self.contact([middle, y], *modifiers, is_closed, [power, passed]);
                ("contact", CONTACT[0], Some(passed))
            }
            Symbol::Coil(_, modifiers) => {
                let is_on = self.band.reading(operand);
                self.coil([middle, y], modifiers.letters().collect(), is_on, power);
                ("coil", COIL_RADIUS, wire)
            }
            Symbol::Jump(_) | Symbol::Return => {
                self.coil([middle, y], ">>".to_owned(), power, power);
                ("jump", COIL_RADIUS, wire)
            }
            Symbol::Gap | Symbol::Box(_) => ("missing wire", extent.width / 2.0, None),
            _ => {
                let half = Normal.width(&name) / 2.0 + 0.35;
                let frame = Mark::Frame {
                    min: [middle - half, y - 0.65],
                    max: [middle + half, y + 0.65],
                    fill: Fill::Terminal,
                };
                self.band.shapes.push(Shape::Mark(frame));
                self.band.text([middle, y], name.clone(), Normal, Anchor::Middle, Ink::Plain);
                self.band.value([middle, y + 1.2], Anchor::Middle, operand, VALUE_LETTERS);
                let word = if symbol.operand().is_some() { "variable" } else { "connector" };
                (word, half, if symbol.is_output() { wire } else { Some(self.band.reading(conducts)) })
            }
        };
        if matches!(symbol, Symbol::Contact(..) | Symbol::Coil(..) | Symbol::Jump(_) | Symbol::Return) {
            self.band.text([middle, y - 1.25], name.clone(), Normal, Anchor::Middle, Ink::Plain);
            let address = element.address.as_deref().map(|address| elide(address, NAME_LETTERS));
            self.band.text([middle, y + 1.25], address.unwrap_or_default(), Small, Anchor::Middle, Ink::Literal);
        }
        self.wire(
            [x, y],
            middle - half_width,
            wire.filter(|_| !matches!(symbol, Symbol::Read(..) | Symbol::Continuation(_))),
        );
        self.wire([middle + half_width, y], x + extent.width, passed);
        let area = [[x + 0.15, y - extent.above + 0.05], [x + extent.width - 0.15, y + extent.below - 0.05]];
        self.band.targets.push(Target {
            doc: element.doc.clone(),
            signals: Vec::from_iter(symbol.operand().map(str::to_owned)),
            term: operand.cloned(),
            ..Target::new(area, Subject::Element(self.rung, ordinal), format!("{word} {name}"), element.span)
        });
        passed
    }

    /// `power` is that on its two sides.
    fn contact(&mut self, [x, y]: Spot, modifiers: Modifiers, is_closed: LightId, power: [LightId; 2]) {
        let [[left, top], [right, bottom]] = [[x - CONTACT[0], y - CONTACT[1]], [x + CONTACT[0], y + CONTACT[1]]];
        let area = [[left, top], [right, bottom]];
        self.band.shapes.push(Shape::Lamp { area, is_round: false, is_on: is_closed, has_power: power[1] });
        self.band.heavy_line([[left, top], [left, bottom]], power[0]);
        self.band.heavy_line([[right, top], [right, bottom]], power[1]);
        self.letters([x, y], modifiers.letters().collect());
    }

    fn coil(&mut self, [x, y]: Spot, letters: String, is_on: LightId, power: LightId) {
        let area = [[x - 0.52, y - 0.52], [x + 0.52, y + 0.52]];
        self.band.shapes.push(Shape::Lamp { area, is_round: true, is_on, has_power: is_on });
        for side in [-1.0, 1.0] {
            let on_arc = |step: i8| f32::from(step) * 0.24;
            let arc: Vec<_> = (-4..=4)
                .map(on_arc)
                .map(|it| [x + side * COIL_RADIUS * it.cos(), y + COIL_RADIUS * it.sin()])
                .collect();
            self.band.heavy_line(arc, power);
        }
        self.letters([x, y], letters);
    }

    fn letters(&mut self, [x, y]: Spot, letters: String) {
        match letters.as_str() {
            "/" => self.band.shapes.push(Shape::Mark(Mark::Stroke([[x - 0.3, y + 0.45], [x + 0.3, y - 0.45]]))),
            _ => self.band.text([x, y], letters, Small, Anchor::Middle, Ink::Heading),
        }
    }
}
