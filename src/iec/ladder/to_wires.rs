//! Rungs as wired elements, numbered to run just as they are written.

use rustc_hash::FxHashMap;

use crate::iec::problem::Problem;
use crate::iec::project::{DrawnElement, ElementKind, Notation, Source, Terminal};
use crate::iec::tree::{Destination, TextBody};
use crate::model::network::{Element, Item, Modifiers, PinWire, Rung, RungBox, Series, Symbol};
use crate::source::{Code, Span};
use crate::value::{Name, NameMap};

/// Gives each element of the rungs its id. `executed` has the statements of each EXECUTE box, by its span.
pub fn wire(rungs: &mut [Rung], executed: FxHashMap<Span, TextBody>) -> Vec<DrawnElement> {
    let (elements, connectors, continuations, action) = Default::default();
    let mut sheet = Sheet { elements, executed, connectors, continuations, action, rail: 0 };
    for rungs in rungs.chunk_by_mut(|one, other| one.action == other.action) {
        sheet.action = rungs[0].action.clone();
        sheet.rail = sheet.add(DrawnElement::new(ElementKind::PowerRail, rungs[0].span));
        for (number, rung) in (1..).zip(rungs.iter_mut()) {
            rung.number = number;
            sheet.add(DrawnElement::new(ElementKind::Title(rung.comment.clone()), rung.span));
            if let Some(label) = &rung.label {
                sheet.add(DrawnElement::new(ElementKind::Label(label.clone()), rung.span));
            }
            sheet.series(&mut rung.series, sheet.rail());
        }
        sheet.join_continuations();
        // Where any element has a number, the others run as unnumbered ones do in a project.
        let turns: Vec<_> = rungs.iter().flat_map(Rung::elements).filter_map(|it| it.id.zip(it.turn)).collect();
        sheet.elements[sheet.rail..].iter_mut().filter(|_| !turns.is_empty()).for_each(|element| element.order = 0);
        turns.into_iter().for_each(|(id, turn)| sheet.elements[id].order = turn.into());
    }
    sheet.elements
}

struct Sheet {
    elements: Vec<DrawnElement>,
    executed: FxHashMap<Span, TextBody>,
    connectors: NameMap<usize>,
    continuations: Vec<(usize, Name)>,
    action: Option<Name>,
    rail: usize,
}

/// The outputs whose wires meet at a point.
type Power = Vec<Source>;

impl Sheet {
    fn rail(&self) -> Power {
        vec![Source { element: self.rail, pin: None }]
    }

    fn add(&mut self, element: DrawnElement) -> usize {
        let action = self.action.clone().map(|name| (name, Notation::Ladder));
        self.elements.push(DrawnElement { order: self.elements.len() as u64 + 1, action, ..element });
        self.elements.len() - 1
    }

    fn series(&mut self, series: &mut Series, mut power: Power) -> Power {
        for item in series {
            power = match item {
                Item::Element(element) => self.element(element, power),
                Item::Parallel(branches) => {
                    let mut ends = Power::new();
                    for end in branches.iter_mut().flat_map(|branch| self.series(branch, power.clone())) {
                        // Only an empty branch ends where another does, and that is where they all start.
                        if !power.contains(&end) || !ends.contains(&end) {
                            ends.push(end);
                        }
                    }
                    ends
                }
            };
        }
        power
    }

    fn element(&mut self, element: &mut Element, power: Power) -> Power {
        let (plain, span) = (Modifiers::default(), element.span);
        let end = |modifiers, sources| vec![Terminal { sources, ..Terminal::new(Name::new(""), modifiers) }];
        let (kind, inputs, outputs) = match &mut element.symbol {
            Symbol::Box(call) => {
                let (id, power) = self.call(call, power, span);
                element.id = Some(id);
                return power;
            }
            Symbol::Gap => return Power::new(),
            Symbol::Contact(text, it) => (ElementKind::Contact(text.clone(), *it), end(plain, power), Vec::new()),
            Symbol::Coil(text, it) => (ElementKind::Coil(text.clone()), end(*it, power), Vec::new()),
            Symbol::Read(text, it) => (ElementKind::Variable(text.clone()), Vec::new(), end(*it, Power::new())),
            Symbol::Write(text, it) => (ElementKind::Variable(text.clone()), end(*it, power), end(plain, Power::new())),
            Symbol::Jump(label) => {
                (ElementKind::Jump(Destination::Label(label.clone())), end(plain, power), Vec::new())
            }
            Symbol::Return => (ElementKind::Jump(Destination::End), end(plain, power), Vec::new()),
            Symbol::Connector(name) if self.connectors.insert(name.clone(), self.elements.len()).is_some() => {
                let problem = Problem::new(Code::DeclaredTwice, format!("there is a connector `{name}` already"));
                (ElementKind::Faulty(problem), Vec::new(), Vec::new())
            }
            Symbol::Connector(name) => (ElementKind::Junction(name.clone()), end(plain, power), Vec::new()),
            Symbol::Continuation(name) => {
                self.continuations.push((self.elements.len(), name.clone()));
                (ElementKind::Junction(name.clone()), end(plain, Power::new()), Vec::new())
            }
        };
        let passed_on = matches!(kind, ElementKind::Jump(_)).then(|| inputs[0].sources.clone());
        let id = *element.id.insert(self.add(DrawnElement { inputs, outputs, ..DrawnElement::new(kind, span) }));
        passed_on.unwrap_or_else(|| vec![Source { element: id, pin: None }])
    }

    fn call(&mut self, call: &mut RungBox, power: Power, span: Span) -> (usize, Power) {
        let text = |wire: &PinWire| if let PinWire::Text(text) = wire { Some(text.clone()) } else { None };
        let mut block = DrawnElement::new(
            ElementKind::Block { callee: call.callee.clone(), instance: call.instance.clone() },
            span,
        );
        for pin in &mut call.inputs {
            let sources = match &mut pin.wire {
                PinWire::Power => power.clone(),
                PinWire::Series(series) => self.series(series, self.rail()),
                PinWire::Open | PinWire::Text(_) => Power::new(),
            };
            block.inputs.push(Terminal {
                sources,
                expression: text(&pin.wire),
                ..Terminal::new(pin.name.clone(), pin.modifiers)
            });
        }
        let outputs = call.outputs.iter();
        block.outputs.extend(
            outputs.map(|it| Terminal { expression: text(&it.wire), ..Terminal::new(it.name.clone(), it.modifiers) }),
        );
        block.statements = self.executed.remove(&span).map(Box::new);
        let id = self.add(block);
        if call.runs_last {
            self.elements[id].order = 0;
        }
        let from = |pin: &Name| vec![Source { element: id, pin: Some(pin.clone()) }];
        for pin in &mut call.outputs {
            if let PinWire::Series(series) = &mut pin.wire {
                self.series(series, from(&pin.name));
            }
        }
        (id, call.power_out().map(|pin| from(&pin.name)).unwrap_or_default())
    }

    fn join_continuations(&mut self) {
        let connectors = std::mem::take(&mut self.connectors);
        for (at, name) in std::mem::take(&mut self.continuations) {
            match connectors.get(&name) {
                Some(connector) => self.elements[at].inputs[0].sources.push(Source { element: *connector, pin: None }),
                None => {
                    let problem = Problem::new(Code::LooseWire, format!("the continuation `{name}` has no connector"));
                    let known = connectors.keys().map(Name::as_str);
                    self.elements[at].kind = ElementKind::Faulty(problem.suggest(name.as_str(), known));
                }
            }
        }
    }
}
