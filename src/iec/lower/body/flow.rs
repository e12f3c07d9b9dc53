//! Running the blocks of a body, and writing its coils and variable boxes.
//! A body may be one chain of any length, so nothing here calls itself.

use std::rc::Rc;

use super::wiring_state::CallResults;
use super::{Label, PouLowering};
use crate::iec::dialect::ChartRules;
use crate::iec::lower::blocks;
use crate::iec::lower::operand::{Operand, TypeOrigin, negated, select, zero};
use crate::iec::lower::signature::Signature;
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{DrawnElement, Edge, ElementKind, Modifiers, Notation, Source, Terminal};
use crate::model::network::{BlockCall, Connection, MappedElement, NodeKind, Term};
use crate::source::Code;
use crate::value::{Name, Type};

/// The most parts of a term that is passed on unnamed.
const MOST_PARTS: usize = 16;

/// In the source map, for a contact whose coil or block has not run yet.
const NODE_TO_COME: usize = usize::MAX;

impl PouLowering<'_, '_> {
    /// Runs the blocks that an element needs and that have not run, depth first, and then the element.
    pub(super) fn run(&mut self, root: usize) {
        let (elements, is_cfc) = (self.elements, self.notation == Notation::Cfc);
        let mut stack = vec![(root, false)];
        while let Some((at, is_ready)) = stack.pop() {
            if is_ready && elements[at].is_block() {
                self.run_block(at);
            } else if !is_ready && !std::mem::replace(&mut self.wiring.elements[at].is_reached, true) {
                // A block with a number waits for its turn, and until then its wires carry the scan before.
                let is_pulled = |it: &DrawnElement| it.passes_power() || (it.is_block() && it.order == 0 && !is_cfc);
                let sources = elements[at].sources().chain(&elements[at].bypasses).rev();
                stack.push((at, true));
                stack.extend(
                    sources.filter(|source| is_pulled(&elements[source.element])).map(|it| (it.element, false)),
                );
            }
        }
        self.write_target(root);
    }

    fn run_block(&mut self, at: usize) {
        let (element, first_new) = (&self.elements[at], self.nodes.len());
        let called = self.call(at);
        self.current = Some(at);
        let mut results = self.or_report(called).unwrap_or_else(CallResults::faulty);
        results.node = results.node.or((first_new..self.nodes.len()).rfind(|node| self.nodes[*node].kind.is_some()));
        let (node, ran) = (results.node, results.is_guarded.then(|| results.succeeded.clone()));
        let value = results.pins.first().map(|pin| pin.value.term.clone());
        let outputs = element.outputs.iter().filter_map(|pin| Some((pin.name.clone(), results.pin(Some(&pin.name))?)));
        let outputs: Vec<_> = outputs.map(|(name, pin)| (name, pin.exposed())).collect();
        self.show(at, |wires| (wires.operand, wires.outputs) = (node.map(Term::node), outputs));
        self.wiring.elements[at].results = Some(results);
        if let Some(early) = self.wiring.elements[at].early.clone() {
            let result =
                self.block_output(&Source { element: at, pin: None }, true).fitted(&early.ty, || self.current_name());
            let node = early.term.as_read().map_or(0, |read| read.node);
            self.nodes[node].kind = Some(NodeKind::Wire(self.or_report(result).unwrap_or(Term::Open)));
            self.wiring.forget_power();
        }
        if let Some(node) = node {
            self.map_to(node, at, value.unwrap_or(Term::Open), ran);
        }
        for pin in &element.outputs {
            let Some(target) = &pin.expression else { continue };
            let source = Source { element: at, pin: Some(pin.name.clone()) };
            let (value, guard) = (self.block_output(&source, false), self.guard(&source));
            let written =
                self.parse(target).and_then(|target| self.assign(&target, value, pin.modifiers.latching, guard));
            self.or_report(written);
        }
        if self.notation == Notation::Ladder {
            self.store_results(at);
        }
    }

    /// Writes the variable boxes on a block's outputs, if the dialect does that before it goes on along the rung.
    fn store_results(&mut self, block: usize) {
        for reader in self.wiring.elements[block].readers.clone() {
            let ElementKind::Variable(target) = &self.elements[reader.element].kind else { continue };
            if self.lowering.rules.stores_after_each_block {
                self.write_target(reader.element);
            } else if !self.wiring.elements[reader.element].has_written {
                self.wiring.unstored.insert(Name::new(target), ());
            }
        }
    }

    fn write_target(&mut self, at: usize) {
        let element = &self.elements[at];
        // CODESYS writes an empty box for a pin that has no wire.
        let is_blank = |target: &&str| target.is_empty() && matches!(element.kind, ElementKind::Variable(_));
        let Some(target) = element.target().filter(|target| !is_blank(target)) else { return };
        if std::mem::replace(&mut self.wiring.elements[at].has_written, true) {
            return;
        }
        let (pin, unstored) = (&element.inputs[0], std::mem::take(&mut self.wiring.unstored));
        self.current = Some(at);
        let guard = match (&pin.sources[..], &element.kind) {
            ([source], ElementKind::Variable(_)) => self.guard(source),
            _ => None,
        };
        let (value, modifiers) = match &guard {
            // With no wire it writes nothing, and its variable is still the body's own.
            _ if pin.sources.is_empty() => (self.value_of(target), Modifiers::default()),
            Some(_) => (self.block_output(&pin.sources[0], false), pin.modifiers),
            None => (self.power_at(&pin.sources), pin.modifiers),
        };
        self.current = Some(at);
        let value = self.modified(value, modifiers);
        let written =
            self.parse(target).and_then(|target| self.assign(&target, value, modifiers.latching, guard.clone()));
        self.wiring.unstored = unstored;
        self.wiring.unstored.remove(&Name::new(target));
        let node = self.or_report(written).unwrap_or_else(|| {
            self.add_node(
                Label::Stem(target.chars().take(40).collect()),
                Some(Type::BOOL),
                Some(NodeKind::Wire(Term::Open)),
            )
        });
        let assigned = std::mem::replace(&mut self.assigned, Term::Open);
        self.show(at, |wires| wires.operand = Some(assigned));
        self.map_to(node, at, Term::node(node), guard);
    }

    /// Enters an element in the source map. The contacts that were read for it go to the same node.
    pub(super) fn map_to(&mut self, node: usize, element: usize, value: Term, ran: Option<Term>) {
        self.wiring.elements[element].node = Some(node);
        self.map(element, value, ran);
        self.source_map.iter_mut().rev().take_while(|it| it.node == NODE_TO_COME).for_each(|it| it.node = node);
        self.place_uses(node);
    }

    pub(super) fn map(&mut self, element: usize, value: Term, ran: Option<Term>) {
        let title = format!("{}: {}", self.places.of(element), self.places.name(element));
        self.source_map.push(MappedElement {
            title,
            span: self.elements[element].span,
            node: NODE_TO_COME,
            value,
            ran,
        });
    }

    pub(super) fn is_at_coil(&self) -> bool {
        self.current.is_some_and(|at| matches!(self.elements[at].kind, ElementKind::Coil(_)))
    }

    /// What has to be TRUE for a variable box at the end of this wire to be written.
    fn guard(&self, source: &Source) -> Option<Term> {
        let is_eno = source.pin.as_ref().is_some_and(|pin| pin.is("ENO"));
        let results = self.wiring.elements[source.element].results.as_ref().filter(|results| results.is_guarded)?;
        (!is_eno || self.lowering.rules.guards_eno).then(|| results.succeeded.clone())
    }

    /// What arrives at a pin of the running block, if it has a wire.
    pub(super) fn input(&mut self, pin: &Terminal) -> Checked<Option<Operand>> {
        let (block, is_blank) = (
            self.current,
            |it: &Source| matches!(&self.elements[it.element].kind, ElementKind::Variable(text) if text.is_empty()),
        );
        let value = match (&pin.sources[..], &pin.expression) {
            ([], None) => return Ok(None),
            _ if pin.modifiers.latching.is_some() => {
                return Err(Problem::unsupported(format_args!("a set or a reset on the input {}", pin.name)));
            }
            ([], Some(expression)) => self.value_of(expression),
            ([source], _) if is_blank(source) => return Ok(None),
            (sources, _) => self.power_at(sources),
        };
        self.current = block;
        if let Some(block) = block {
            self.show(block, |wires| {
                wires.inputs.retain(|(name, _)| *name != pin.name);
                wires.inputs.push((pin.name.clone(), value.term.clone()));
            });
        }
        Ok(Some(self.modified(value, pin.modifiers)))
    }

    pub(super) fn modified(&mut self, mut value: Operand, modifiers: Modifiers) -> Operand {
        if modifiers.is_negated {
            value = match value.nominal().as_scalar().filter(|scalar| scalar.is_bit_string() && value.is_typed()) {
                Some(bits) => Operand::new(Term::operator("NOT", &bits.into(), [value.narrowed().term]), bits.into()),
                None => Operand::boolean(negated(self.as_boolean(value))),
            };
        }
        let Some(edge) = modifiers.edge else { return value };
        let rules = self.lowering.rules;
        let (stem, block) = match edge {
            Edge::Rising => ("rising", "R_TRIG"),
            Edge::Falling => ("falling", if rules.falls_at_the_start { "F_TRIG" } else { "FALLING_EDGE" }),
        };
        let (clock, Some(detector)) =
            (self.as_boolean(value), blocks::standard(block, rules, self.lowering.find_variant))
        else {
            return Operand::faulty();
        };
        if self.control.is_reached() != Term::boolean(true) || !self.open_loops.is_empty() || self.text.is_in_action() {
            return self.conditional_edge(stem, clock, detector);
        }
        let call = |_: &mut Self, clock| {
            let inputs = vec![Connection::new(Name::new("CLK"), Some(clock))];
            NodeKind::Box(BlockCall { outputs: detector.outputs(), block: detector.block, inputs, every: None })
        };
        let edge = Operand::boolean(Term::node(self.gate(stem, clock, &Type::BOOL, call)));
        // Beremiz looks for an edge in a chart's condition after it has tested that.
        if self.elapsed.is_some() && self.lowering.rules.chart == ChartRules::Matiec { edge.previous() } else { edge }
    }

    /// An edge detector that may be passed over, or run several times, is an instance like any other.
    fn conditional_edge(&mut self, stem: &str, clock: Term, detector: Signature) -> Operand {
        let Some(element) = self.current else { return Operand::faulty() };
        let (count, detector) = (&mut self.wiring.elements[element].edges, Rc::new(detector));
        *count += 1;
        let name = Name::new(&format!("{stem}_{element}_{count}"));
        let inputs = [("EN", self.control.is_reached()), ("CLK", clock)];
        let inputs = inputs.map(|(pin, term)| Connection::new(Name::new(pin), Some(term))).into();
        let call = BlockCall { outputs: detector.outputs(), block: detector.block.clone(), inputs, every: None };
        let placed = self.place_call(Some(&name), &detector, call);
        self.or_report(placed).map_or_else(Operand::faulty, |node| Operand::pin(node, &Name::new("Q"), Type::BOOL))
    }

    pub(super) fn as_boolean(&mut self, value: Operand) -> Term {
        let fitted = value.fitted(&Type::BOOL, || self.current_name());
        self.or_report(fitted).unwrap_or(Term::Open)
    }

    /// Unless `is_exposed`, the reader ignores the value while the block is disabled.
    pub(super) fn block_output(&mut self, source: &Source, is_exposed: bool) -> Operand {
        let element = &self.elements[source.element];
        let name = source.pin.as_ref().or(element.outputs.iter().map(|pin| &pin.name).find(|name| !name.is("ENO")));
        let value = match &self.wiring.elements[source.element].results {
            None => self.early_output(source.element, name),
            Some(results) => match results.pin(name) {
                Some(pin) => Ok(match pin.valid.filter(|_| is_exposed && !pin.value.is_faulty()) {
                    Some(valid) => {
                        let term = select(valid, &pin.value.ty, zero(&pin.value.ty), pin.value.term.clone());
                        let type_origin = if let TypeOrigin::Number(_) = pin.value.type_origin {
                            TypeOrigin::OfNumbers
                        } else {
                            pin.value.type_origin
                        };
                        Operand { term, type_origin, ..pin.value }
                    }
                    None => pin.value,
                }),
                None => {
                    let (block, pin) = (self.places.name(source.element), name.map_or("", Name::as_str));
                    let known = results.pins.iter().map(|pin| pin.name.as_str());
                    Err(Problem::new(Code::UnknownName, format!("{block} has no output `{pin}`")).suggest(pin, known))
                }
            },
        };
        let value = self.or_report(value).unwrap_or_else(Operand::faulty);
        let mut parts = 0;
        value.term.walk(&mut |_| parts += 1);
        let value = if parts > MOST_PARTS { self.named("wire", value) } else { value };
        let pin = element.outputs.iter().find(|pin| Some(&pin.name) == name);
        self.modified(value, pin.map(|pin| pin.modifiers).unwrap_or_default())
    }
}
