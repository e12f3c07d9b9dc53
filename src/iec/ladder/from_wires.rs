//! The rungs of a sheet whose elements are wired to one another.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reduction::{LEFT_RAIL, Point, RIGHT_RAIL, Wires};
use crate::iec::comments;
use crate::iec::dialect::Rules;
use crate::iec::order::{self, has_positions};
use crate::iec::places::Places;
use crate::iec::project::{DrawnElement, ElementKind, Notation, Source, Terminal};
use crate::iec::tree::Destination;
use crate::model::network::{Element, Item, Modifiers, PinWire, Rung, RungBox, RungPin, Series, Symbol, elements_of};
use crate::value::Name;

/// A line on a pin whose box lies deeper than this, on the pins of other boxes, is drawn apart.
const MOST_BOXES_AROUND: usize = 6;

/// An element and one of its outputs. That of anything but a block is 0.
type Output = (usize, usize);

/// How rungs say when each of their coils runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ordering {
    /// From the top down, which is nearly always how they do.
    #[default]
    AsWritten,
    Numbered,
}

/// `sheet` is a range of `elements`. None if a rung has branches too deep in one another.
pub fn rungs_of_sheet(
    elements: &[DrawnElement],
    sheet: Range<usize>,
    places: &Places,
    rules: &Rules,
    ordering: Ordering,
) -> Option<Vec<Rung>> {
    let action = elements[sheet.clone()].first().and_then(|first| Some(first.action.as_ref()?.0.clone()));
    let mut members = BTreeMap::<usize, Vec<usize>>::new();
    for at in sheet.clone().filter(|at| elements[*at].is_logic() || matches!(elements[*at].kind, ElementKind::Title(_)))
    {
        members.entry(places.number_on_sheet(at)).or_default().extend(elements[at].is_logic().then_some(at));
    }
    let mut comments = FxHashMap::<usize, String>::default();
    for (text, subject) in comments::subjects(elements, sheet.clone(), |_| true) {
        let number = subject.map_or(1, |at| places.number_on_sheet(at));
        if !text.trim().is_empty() {
            members.entry(number).or_default();
            comments::append(comments.entry(number).or_default(), text);
        }
    }
    let (wiring, mut connectors) = (Sheet::new(elements, sheet, places, rules, ordering), 0);
    let rung = |(number, members): (usize, Vec<usize>)| {
        let label =
            |at: &usize| if let ElementKind::Label(name) = &elements[*at].kind { Some(name.clone()) } else { None };
        Some(Rung {
            number,
            action: action.clone(),
            comment: comments.remove(&number).unwrap_or_default(),
            label: members.iter().find_map(label),
            series: RungReader::new(&wiring, &mut connectors).read(&members)?,
            span: members.first().map(|first| elements[*first].span).unwrap_or_default(),
        })
    };
    members.into_iter().map(rung).collect()
}

struct Sheet<'a> {
    elements: &'a [DrawnElement],
    /// The elements that read each output.
    readers: FxHashMap<Output, Vec<usize>>,
    /// The blocks that run after a coil below them.
    late: FxHashSet<usize>,
    /// It is empty unless the rungs are to be numbered.
    turns: FxHashMap<usize, u32>,
}

impl<'a> Sheet<'a> {
    fn new(
        elements: &'a [DrawnElement],
        range: Range<usize>,
        places: &Places,
        rules: &Rules,
        ordering: Ordering,
    ) -> Self {
        let (readers, late, turns) = Default::default();
        let mut sheet = Self { elements, readers, late, turns };
        for reader in range.clone() {
            for source in elements[reader].sources() {
                sheet.readers.entry(sheet.output(source)).or_default().push(reader);
            }
        }
        let has_jumps = elements[range.clone()].iter().any(DrawnElement::is_jump_or_label);
        if ordering == Ordering::Numbered {
            let turns = order::turns(elements, range, Notation::Ladder, rules, |at| places.number(at)).into_iter();
            let has_own_turn = |at: &usize| !elements[*at].is_block() || elements[*at].order > 0;
            sheet.turns = turns.map(|turn| turn.element).filter(has_own_turn).zip(1..).collect();
        } else if !has_jumps && (!rules.runs_in_file_order || has_positions(&elements[range.clone()])) {
            let has_turn = |at: &usize| elements[*at].target().is_some() || elements[*at].order > 0;
            let mut due: Vec<_> = range.clone().filter(has_turn).collect();
            let (last, mut needed) = (due.iter().map(|at| places.number(*at)).max(), FxHashSet::default());
            while let Some(at) = due.pop() {
                let is_new = needed.insert(at);
                due.extend(elements[at].sources().map(|source| source.element).filter(|_| is_new));
            }
            let is_late = |at: &usize| !needed.contains(at) && Some(places.number(*at)) <= last;
            sheet.late = range.filter(|at| elements[*at].is_block()).filter(is_late).collect();
        }
        sheet
    }

    fn output(&self, source: &Source) -> Output {
        let pins = || self.elements[source.element].outputs.iter();
        let named = pins().position(|pin| Some(&pin.name) == source.pin.as_ref());
        (source.element, named.or_else(|| pins().position(|pin| !pin.name.is("ENO"))).unwrap_or(0))
    }

    fn readers_of(&self, output: Output) -> &[usize] {
        self.readers.get(&output).map_or(&[], Vec::as_slice)
    }

    /// The text of a variable box that is only read, and only by pins that have no other wire.
    fn value_on_pins(&self, at: usize) -> Option<&'a str> {
        let element = &self.elements[at];
        let ElementKind::Variable(text) = &element.kind else { return None };
        let is_alone = |pin: &Terminal| pin.sources.len() == 1 || pin.sources.iter().all(|it| it.element != at);
        let is_pin =
            |reader: &usize| self.elements[*reader].is_block() && self.elements[*reader].inputs.iter().all(is_alone);
        let (readers, is_plain) =
            (self.readers_of((at, 0)), element.outputs.iter().all(|it| it.modifiers == Modifiers::default()));
        (element.target().is_none()
            && is_plain
            && (text.is_empty() || !readers.is_empty())
            && readers.iter().all(is_pin))
        .then_some(text)
    }

    /// The text of a variable box that only receives one output of a block, which goes nowhere else.
    fn target_on_pin(&self, at: usize) -> Option<&'a str> {
        let element = &self.elements[at];
        let (ElementKind::Variable(text), [pin]) = (&element.kind, &element.inputs[..]) else { return None };
        let ([source], false) = (&pin.sources[..], self.turns.contains_key(&at)) else { return None };
        let is_alone = self.readers_of(self.output(source)) == [at] && self.readers_of((at, 0)).is_empty();
        (is_alone && pin.modifiers == Modifiers::default() && self.elements[source.element].is_block()).then_some(text)
    }

    fn text_on_input(&self, pin: &'a Terminal) -> Option<&'a str> {
        match &pin.sources[..] {
            [] => Some(pin.expression.as_deref().unwrap_or("")),
            [source] => self.value_on_pins(source.element),
            _ => None,
        }
    }

    fn text_on_output(&self, output: Output) -> Option<&'a str> {
        match self.readers_of(output) {
            [] => Some(self.elements[output.0].outputs[output.1].expression.as_deref().unwrap_or("")),
            [reader] => self.target_on_pin(*reader),
            _ => None,
        }
    }
}

struct RungReader<'a> {
    sheet: &'a Sheet<'a>,
    wires: Wires<'a>,
    outputs: FxHashMap<Output, Point>,
    /// Where the wires from several points meet.
    joins: Vec<(Vec<Point>, Point)>,
    /// For each box, the ends of the line on each pin that has one of its own, in the order of the pins.
    lines: FxHashMap<usize, Vec<(Point, Point)>>,
}

impl<'a> RungReader<'a> {
    fn new(sheet: &'a Sheet, connectors: &'a mut usize) -> Self {
        let (outputs, joins, lines) = Default::default();
        Self { sheet, wires: Wires::new(connectors), outputs, joins, lines }
    }

    fn read(mut self, members: &[usize]) -> Option<Series> {
        let sheet = self.sheet;
        let is_on_pin = |at: &usize| sheet.value_on_pins(*at).or(sheet.target_on_pin(*at)).is_some();
        let mut members: Vec<_> = members.iter().copied().filter(|at| !is_on_pin(at)).collect();
        members.sort_by_key(|at| (sheet.elements[*at].position.x, *at));
        let symbols: Vec<_> = members.into_iter().filter_map(|at| Some((at, self.symbol(at)?))).collect();
        let mut inputs: Vec<_> = symbols.iter().flat_map(|(at, _)| &sheet.elements[*at].inputs).collect();
        // Small joins first, so that a larger one can build on them.
        inputs.sort_by_key(|pin| pin.sources.len());
        inputs.iter().filter(|pin| pin.sources.len() > 1).for_each(|pin| _ = self.point_of(&pin.sources));
        symbols.into_iter().for_each(|(at, symbol)| self.place(at, symbol));

        let mut lines = self.wires.reduce()?;
        let mut apart = self.set_deep_lines_apart(&mut lines);
        apart.splice(..0, lines.remove(&(LEFT_RAIL, RIGHT_RAIL)));
        let mut series = if apart.len() > 1 { vec![Item::Parallel(apart)] } else { apart.pop().unwrap_or_default() };
        self.put_on_pins(&mut series, &mut lines);
        Some(series)
    }

    /// Also makes the points of its outputs. The lines on a box's pins are still empty.
    fn symbol(&mut self, at: usize) -> Option<Symbol> {
        let element = &self.sheet.elements[at];
        let modifiers = |pins: &[Terminal]| pins.first().map(|pin| pin.modifiers).unwrap_or_default();
        let symbol = match &element.kind {
            ElementKind::Block { callee, instance } => return Some(self.box_symbol(at, callee, instance)),
            ElementKind::Contact(text, modifiers) => Symbol::Contact(text.clone(), *modifiers),
            ElementKind::Coil(text) => Symbol::Coil(text.clone(), modifiers(&element.inputs)),
            ElementKind::Variable(text) if element.target().is_some() => {
                Symbol::Write(text.clone(), modifiers(&element.inputs))
            }
            ElementKind::Variable(text) => Symbol::Read(text.clone(), modifiers(&element.outputs)),
            ElementKind::Junction(name) if self.is_continuation(element) => Symbol::Continuation(name.clone()),
            ElementKind::Junction(name) => Symbol::Connector(name.clone()),
            ElementKind::Jump(Destination::Label(name)) => Symbol::Jump(name.clone()),
            ElementKind::Jump(_) => Symbol::Return,
            ElementKind::Faulty(_) => Symbol::Read("?".to_owned(), Modifiers::default()),
            _ => return None,
        };
        self.outputs.insert((at, 0), self.wires.add_point(false));
        Some(symbol)
    }

    fn is_continuation(&self, element: &DrawnElement) -> bool {
        let named =
            |it: &DrawnElement| if let ElementKind::Junction(name) = &it.kind { Some(name.clone()) } else { None };
        element.sources().any(|source| named(&self.sheet.elements[source.element]) == named(element))
    }

    /// The power runs through the first pin on each side that has a wire to more than a variable.
    fn box_symbol(&mut self, at: usize, callee: &Name, instance: &Option<Name>) -> Symbol {
        let (sheet, element) = (self.sheet, &self.sheet.elements[at]);
        let pins = |terminals: &[Terminal], texts: Vec<Option<&str>>| -> Vec<RungPin> {
            let is_enable = |pin: &Terminal| pin.name.is("EN") || pin.name.is("ENO");
            let power = (0..texts.len()).filter(|at| texts[*at].is_none()).min_by_key(|at| !is_enable(&terminals[*at]));
            let pin = |(at, (terminal, text)): (usize, (&Terminal, Option<&str>))| RungPin {
                name: terminal.name.clone(),
                modifiers: terminal.modifiers,
                wire: match text {
                    Some("") => PinWire::Open,
                    Some(text) => PinWire::Text(text.to_owned()),
                    None if Some(at) == power => PinWire::Power,
                    None => PinWire::Series(Series::new()),
                },
            };
            terminals.iter().zip(texts).enumerate().map(pin).collect()
        };
        let inputs = pins(&element.inputs, element.inputs.iter().map(|pin| sheet.text_on_input(pin)).collect());
        let outputs =
            pins(&element.outputs, (0..element.outputs.len()).map(|pin| sheet.text_on_output((at, pin))).collect());
        for (position, pin) in outputs.iter().enumerate() {
            if let PinWire::Power | PinWire::Series(_) = pin.wire {
                self.outputs.insert((at, position), self.wires.add_point(pin.wire != PinWire::Power));
            }
        }
        let statements = element.statements.as_ref().map(|body| body.written.text.trim().to_owned());
        let (callee, instance, runs_last) = (callee.clone(), instance.clone(), sheet.late.contains(&at));
        Symbol::Box(Box::new(RungBox { callee, instance, inputs, outputs, statements, runs_last }))
    }

    fn place(&mut self, at: usize, symbol: Symbol) {
        let drawn = &self.sheet.elements[at];
        let (input, output) = match &symbol {
            Symbol::Box(call) => {
                self.place_lines(at, call);
                let power = |pins: &[RungPin]| pins.iter().position(|pin| pin.wire == PinWire::Power);
                (power(&call.inputs).map(|pin| &drawn.inputs[pin]), power(&call.outputs))
            }
            Symbol::Read(..) | Symbol::Continuation(_) => (None, Some(0)),
            _ => (drawn.inputs.first(), Some(0)),
        };
        let from = input.map_or(Some(LEFT_RAIL), |pin| self.point_of(&pin.sources));
        let to = output.and_then(|pin| self.outputs.get(&(at, pin)).copied()).unwrap_or(RIGHT_RAIL);
        let own = Item::Element(Element {
            id: Some(at),
            turn: self.sheet.turns.get(&at).copied(),
            span: drawn.span,
            ..Element::new(symbol)
        });
        let series = from.is_none().then(|| Symbol::Gap.into()).into_iter().chain([own]).collect();
        self.wires.add(from.unwrap_or(LEFT_RAIL), to, series, Some((drawn.position.y, at)));
    }

    fn place_lines(&mut self, at: usize, call: &RungBox) {
        let (has_line, mut lines) = (|pin: &RungPin| matches!(pin.wire, PinWire::Series(_)), Vec::new());
        for (_, pin) in call.inputs.iter().zip(&self.sheet.elements[at].inputs).filter(|(pin, _)| has_line(pin)) {
            let (from, end) = (self.point_of(&pin.sources), self.wires.add_point(true));
            let series = Vec::from_iter(from.is_none().then(|| Symbol::Gap.into()));
            self.wires.add(from.unwrap_or(LEFT_RAIL), end, series, None);
            lines.push((LEFT_RAIL, end));
        }
        let outputs = (0..call.outputs.len()).filter(|pin| has_line(&call.outputs[*pin]));
        lines.extend(outputs.map(|pin| (self.outputs[&(at, pin)], RIGHT_RAIL)));
        self.lines.insert(at, lines);
    }

    /// Where the wires from these sources meet. None if none of them is in this rung.
    fn point_of(&mut self, sources: &[Source]) -> Option<Point> {
        let point = |source: &Source| match self.sheet.elements[source.element].kind {
            ElementKind::PowerRail => Some(LEFT_RAIL),
            _ => self.outputs.get(&self.sheet.output(source)).copied(),
        };
        let mut points: Vec<_> = sources.iter().filter_map(point).collect();
        points.sort_unstable();
        points.dedup();
        if points.len() < 2 {
            return points.pop();
        }
        if let Some((_, known)) = self.joins.iter().find(|(joined, _)| *joined == points) {
            return Some(*known);
        }
        let (join, mut rest) = (self.wires.add_point(false), points.clone());
        for (smaller, point) in self.joins.iter().rev() {
            if smaller.iter().all(|each| rest.binary_search(each).is_ok()) {
                rest.retain(|each| smaller.binary_search(each).is_err());
                self.wires.add(*point, join, Series::new(), None);
            }
        }
        rest.into_iter().for_each(|point| self.wires.add(point, join, Series::new(), None));
        self.joins.push((points, join));
        Some(join)
    }

    /// A line holds boxes, whose pins have lines. Where that goes round in a circle or too deep, one is taken off its pin.
    fn set_deep_lines_apart(&mut self, lines: &mut BTreeMap<(Point, Point), Series>) -> Vec<Series> {
        let mut holders = FxHashMap::default();
        for (ends, series) in &*lines {
            let own = elements_of(series).into_iter().filter_map(|element| self.lines.get(&element.id?));
            holders.extend(own.flatten().map(|inner| (*inner, *ends)));
        }
        let (mut apart, mut freed) = (Vec::new(), FxHashSet::default());
        for (ends, series) in lines {
            let around =
                std::iter::successors(Some(*ends), |it| holders.get(it).copied().filter(|_| !freed.contains(it)));
            if around.take(MOST_BOXES_AROUND + 1).count() > MOST_BOXES_AROUND {
                let name = self.wires.new_connector();
                let [start, end] =
                    [Symbol::Continuation(name.clone()), Symbol::Connector(name)].map(|it| vec![it.into()]);
                apart.push(match ends.0 {
                    LEFT_RAIL => [std::mem::replace(series, start), end].concat(),
                    _ => [start, std::mem::replace(series, end)].concat(),
                });
                freed.insert(*ends);
            }
        }
        apart
    }

    fn put_on_pins(&self, series: &mut Series, lines: &mut BTreeMap<(Point, Point), Series>) {
        for item in series {
            let own =
                if let Item::Element(element) = item { element.id.and_then(|id| self.lines.get(&id)) } else { None };
            for (position, inner) in item.inner_mut().into_iter().enumerate() {
                if let Some(line) = own.and_then(|own| lines.remove(&own[position])) {
                    *inner = line;
                }
                self.put_on_pins(inner, lines);
            }
        }
    }
}
