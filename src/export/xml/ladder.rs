//! Rungs as an LD body, each between rails of its own.

use super::page::{BlockPin, GAP, MARGIN, Outlet, PIN_STEP, Page, Spot, block_width, point_in, point_out, width_of};
use super::tag::Tag;
use crate::model::network::{Edge, Element, Item, Latching, Modifiers, PinWire, Rung, RungBox, RungPin, Symbol};

/// The height of a line of contacts, with their names.
const ROW: usize = 60;
const CONTACT: Spot = [30, 20];

struct Ladder {
    page: Page,
    /// Whether its author has given some elements their turns, and left the others to the rules for none.
    has_turns: bool,
    /// The heights at which wires leave the left rail of the rung.
    taps: Vec<usize>,
    rail: usize,
}

pub fn body(rungs: &[Rung]) -> Tag {
    let has_turns = rungs.iter().flat_map(Rung::elements).any(|element| element.turn.is_some());
    let mut ladder = Ladder { page: Page::default(), has_turns, taps: Vec::new(), rail: 0 };
    rungs.iter().for_each(|rung| ladder.rung(rung));
    Tag::new("LD").children(ladder.page.elements)
}

/// The width and the height that it takes.
fn size(series: &[Item]) -> Spot {
    let of_item = |item: &Item| match item {
        Item::Parallel(branches) => {
            branches.iter().map(|it| size(it)).fold([0, 0], |all, it| [all[0].max(it[0] + GAP), all[1] + it[1]])
        }
        Item::Element(Element { symbol: Symbol::Box(call), .. }) => {
            let [before, after] = [&call.inputs, &call.outputs].map(|pins| side(pins));
            [before[0] + width_of_box(call) + after[0], before[1].max(after[1]) + ROW / 2]
        }
        Item::Element(Element { symbol, .. }) => [width_of(text_on(symbol)).max(CONTACT[0]) + GAP, ROW],
    };
    series.iter().map(of_item).fold([0, ROW], |all, it| [all[0] + it[0], all[1].max(it[1])])
}

fn text_on(symbol: &Symbol) -> &str {
    match symbol {
        Symbol::Jump(name) | Symbol::Connector(name) | Symbol::Continuation(name) => name.as_str(),
        other => other.operand().unwrap_or("RETURN"),
    }
}

fn size_of_pin(pin: &RungPin) -> Spot {
    match &pin.wire {
        PinWire::Series(series) => size(series),
        PinWire::Text(text) => [width_of(text), PIN_STEP],
        PinWire::Open | PinWire::Power => [0, PIN_STEP],
    }
}

fn side(pins: &[RungPin]) -> Spot {
    pins.iter().map(size_of_pin).fold([GAP, PIN_STEP], |all, it| [all[0].max(it[0] + 2 * GAP), all[1] + it[1]])
}

/// The rung runs through the first row of a box, and each other pin has a row of its own below.
fn rows(pins: &[RungPin], y: usize) -> Vec<usize> {
    let row = |next: &mut usize, pin: &RungPin| {
        let below = *next + size_of_pin(pin)[1];
        Some(if pin.wire == PinWire::Power { y } else { std::mem::replace(next, below) })
    };
    pins.iter().scan(y + ROW, row).collect()
}

fn width_of_box(call: &RungBox) -> usize {
    block_width(
        call.callee.as_str(),
        call.inputs.iter().map(|it| it.name.as_str()),
        call.outputs.iter().map(|it| it.name.as_str()),
    )
}

fn modified(tag: Tag, modifiers: Modifiers) -> Tag {
    let edge = modifiers.edge.map(|edge| if edge == Edge::Rising { "rising" } else { "falling" });
    let storage = modifiers.latching.map(|latching| if latching == Latching::Set { "set" } else { "reset" });
    tag.flag("negated", modifiers.is_negated).with_any("edge", edge).with_any("storage", storage)
}

impl Ladder {
    fn rung(&mut self, rung: &Rung) {
        self.page.comment(&rung.comment);
        if let Some(label) = &rung.label {
            let (tag, _) =
                self.page.element("label", [MARGIN, self.page.bottom + MARGIN], [width_of(label.as_str()), CONTACT[1]]);
            let turn = self.turn(None);
            self.page.elements.push(tag.with("label", label.as_str()).with_any("executionOrderId", turn));
            self.page.bottom += PIN_STEP;
        }
        let ([width, height], top) = (size(&rung.series), self.page.bottom + MARGIN);
        let (rail, id) = self.page.element("leftPowerRail", [MARGIN, top], [10, height + ROW / 2]);
        (self.rail, self.taps) = (id, Vec::new());
        let (y, position) = (top + ROW, self.page.elements.len());
        let power = self.tap(y);
        let ends = self.series(&rung.series, [MARGIN + GAP, y], power);
        let taps = self.taps.iter().map(|y| point_out([10, y - top]).with("formalParameter", ""));
        self.page.elements.insert(position, rail.children(taps));
        if rung.series.last().is_some_and(Item::is_output) {
            let corner = [MARGIN + 2 * GAP + width, top];
            let points = ends.iter().map(|end| point_in(corner, [0, end.at[1] - top], std::slice::from_ref(end)));
            let rail = self.page.element("rightPowerRail", corner, [10, height + ROW / 2]).0.children(points);
            self.page.elements.push(rail);
        }
        self.page.bottom = top + height + ROW / 2;
    }

    fn tap(&mut self, y: usize) -> Vec<Outlet> {
        self.taps.push(y);
        vec![Outlet { element: self.rail, pin: None, at: [MARGIN + 10, y] }]
    }

    fn turn(&mut self, stated: Option<u32>) -> Option<usize> {
        if self.has_turns { stated.map(|turn| turn as usize) } else { Some(self.page.next_turn()) }
    }

    fn series(&mut self, series: &[Item], [mut x, y]: Spot, mut power: Vec<Outlet>) -> Vec<Outlet> {
        for item in series {
            power = match item {
                Item::Element(element) => self.element(element, [x, y], power),
                Item::Parallel(branches) => {
                    let (mut ends, mut y) = (Vec::new(), y);
                    for branch in branches {
                        let own = self.series(branch, [x, y], power.clone());
                        ends.extend(own.into_iter().filter(|end| !ends.contains(end)).collect::<Vec<_>>());
                        y += size(branch)[1];
                    }
                    ends
                }
            };
            x += size(std::slice::from_ref(item))[0];
        }
        power
    }

    fn element(&mut self, element: &Element, [x, y]: Spot, power: Vec<Outlet>) -> Vec<Outlet> {
        let (text, symbol) = (text_on(&element.symbol), &element.symbol);
        let (name, is_small) = match symbol {
            Symbol::Box(call) => return self.call(call, element.turn, [x, y], power),
            Symbol::Read(_, modifiers) => {
                return vec![self.page.reader(text, [x + width_of(text), y], |tag| modified(tag, *modifiers))];
            }
            Symbol::Gap => return Vec::new(),
            Symbol::Contact(..) => ("contact", true),
            Symbol::Coil(..) => ("coil", true),
            Symbol::Write(..) => ("inOutVariable", false),
            Symbol::Jump(_) => ("jump", false),
            Symbol::Return => ("return", false),
            Symbol::Connector(_) => ("connector", false),
            Symbol::Continuation(_) => ("continuation", false),
        };
        let width = if is_small { CONTACT[0] } else { width_of(text) };
        let corner = [x + width_of(text).saturating_sub(width) / 2, y - CONTACT[1] / 2];
        let (tag, id) = self.page.element(name, corner, [width, CONTACT[1]]);
        let (inlet, outlet) = (point_in(corner, [0, CONTACT[1] / 2], &power), point_out([width, CONTACT[1] / 2]));
        let turn = matches!(symbol, Symbol::Coil(..) | Symbol::Write(..) | Symbol::Jump(_) | Symbol::Return)
            .then(|| self.turn(element.turn));
        let tag = tag.with_any("executionOrderId", turn.flatten());
        self.page.elements.push(match symbol {
            Symbol::Contact(_, it) | Symbol::Coil(_, it) => {
                modified(tag, *it).children([inlet, outlet, Tag::text("variable", text)])
            }
            Symbol::Write(_, it) => {
                tag.flag("negatedIn", it.is_negated).children([inlet, outlet, Tag::text("expression", text)])
            }
            Symbol::Jump(_) => tag.with("label", text).child(inlet),
            Symbol::Connector(_) => tag.with("name", text).child(inlet),
            Symbol::Continuation(_) => tag.with("name", text).child(outlet),
            _ => tag.child(inlet),
        });
        let passes_own = !matches!(symbol, Symbol::Jump(_) | Symbol::Return | Symbol::Connector(_));
        if passes_own { vec![Outlet { element: id, pin: None, at: [corner[0] + width, y] }] } else { power }
    }

    fn call(&mut self, call: &RungBox, turn: Option<u32>, [x, y]: Spot, power: Vec<Outlet>) -> Vec<Outlet> {
        let (left, width) = (x + side(&call.inputs)[0] - GAP, width_of_box(call));
        let pin = |pin: &RungPin, y, sources| {
            let plain = BlockPin::new(pin.name.as_str(), y, sources);
            BlockPin { tag: modified(plain.tag, pin.modifiers), ..plain }
        };
        let mut inputs = Vec::new();
        for (input, y) in call.inputs.iter().zip(rows(&call.inputs, y)) {
            let sources = match &input.wire {
                PinWire::Power => power.clone(),
                PinWire::Open => Vec::new(),
                PinWire::Text(text) => vec![self.page.reader(text, [left - GAP, y], |tag| tag)],
                PinWire::Series(series) => {
                    let rail = self.tap(y);
                    self.series(series, [x, y], rail)
                }
            };
            inputs.push(pin(input, y, sources));
        }
        let (heights, own_turn) = (rows(&call.outputs, y), self.turn(turn).filter(|_| !call.runs_last));
        let outputs = call.outputs.iter().zip(&heights).map(|(output, y)| pin(output, *y, Vec::new())).collect();
        let instance = call.instance.as_ref().map(|name| name.as_str());
        let named = |tag: Tag| {
            tag.with("typeName", call.callee.as_str())
                .with_any("instanceName", instance)
                .with_any("executionOrderId", own_turn)
        };
        let (element, mut passed) = (self.page.block(left, width, inputs, outputs, named), Vec::new());
        for (output, y) in call.outputs.iter().zip(heights) {
            let outlet = vec![Outlet { element, pin: Some(output.name.as_str().to_owned()), at: [left + width, y] }];
            match &output.wire {
                PinWire::Power => passed = outlet,
                PinWire::Open => {}
                PinWire::Text(text) => {
                    let turn = self.turn(None).filter(|_| !call.runs_last);
                    self.page.writer(text, [left + width + GAP, y], &outlet, turn);
                }
                PinWire::Series(series) => _ = self.series(series, [left + width + GAP, y], outlet),
            }
        }
        passed
    }
}
