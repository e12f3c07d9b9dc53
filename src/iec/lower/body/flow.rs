//! Following the wires. A body may be one chain of any length, so nothing here calls itself.

use super::wiring_state::{CallResults, Power};
use super::{Label, PouLowering};
use crate::iec::lower::operand::{Firmness, Operand, all, negated, select, zero};
use crate::iec::problem::{Checked, Problem};
use crate::iec::project::{DrawnElement, Edge, ElementKind, Modifiers, Notation, Source, Terminal};
use crate::limits;
use crate::model::network::{BlockCall, Connection, MappedElement, NodeKind, Term};
use crate::source::Code;
use crate::value::{Name, Type};

/// The most contacts in series that one gate takes, and the most parts of a term that is passed on unnamed.
const WIDEST: usize = 16;

impl PouLowering<'_, '_> {
    /// Runs the blocks that an element needs and that have not run, depth first, and then the element.
    pub(super) fn run(&mut self, root: usize) {
        let (elements, is_cfc) = (self.elements, self.pou.notation() == Notation::Cfc);
        let mut stack = vec![(root, false)];
        while let Some((at, is_ready)) = stack.pop() {
            if is_ready && elements[at].is_block() {
                self.run_block(at);
            } else if !is_ready && !std::mem::replace(&mut self.wiring.elements[at].is_reached, true) {
                // A block with a number waits for its turn, and until then its wires carry the scan before.
                let is_pulled = |it: &DrawnElement| it.is_relay() || (it.is_block() && it.order == 0 && !is_cfc);
                let sources = elements[at].sources().chain(&elements[at].bypasses).rev();
                stack.push((at, true));
                stack.extend(
                    sources.filter(|source| is_pulled(&elements[source.element])).map(|it| (it.element, false)),
                );
            }
        }
        self.run_sink(root);
    }

    fn run_block(&mut self, at: usize) {
        let (element, first_new) = (&self.elements[at], self.nodes.len());
        let called = self.call(at);
        self.current = Some(at);
        let mut results = self.note(called).unwrap_or_else(CallResults::faulty);
        results.node = results.node.or((first_new..self.nodes.len()).rfind(|node| self.nodes[*node].kind.is_some()));
        let (node, ran) = (results.node, results.is_guarded.then(|| results.succeeded.clone()));
        let value = results.pins.first().map(|pin| pin.value.term.clone());
        self.wiring.elements[at].results = Some(results);
        if let Some(early) = self.wiring.elements[at].early.clone() {
            let result = self.block_output(&Source { element: at, pin: None }, true).fitted(&early.ty, || self.who());
            let node = early.term.as_read().map_or(0, |read| read.node);
            self.nodes[node].kind = Some(NodeKind::Wire(self.note(result).unwrap_or(Term::Open)));
            self.wiring.forget();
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
            self.note(written);
        }
        if self.pou.notation() == Notation::Ladder {
            self.store_results(at);
        }
    }

    /// Writes the variable boxes on a block's outputs, if the dialect does that before it goes on along the rung.
    fn store_results(&mut self, block: usize) {
        for reader in self.wiring.elements[block].readers.clone() {
            let ElementKind::Variable(target) = &self.elements[reader.element].kind else { continue };
            if self.project.rules.stores_after_each_block {
                self.run_sink(reader.element);
            } else if !self.wiring.elements[reader.element].has_written {
                self.wiring.unstored.insert(Name::new(target), ());
            }
        }
    }

    fn run_sink(&mut self, at: usize) {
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
            None => (self.joined(&pin.sources), pin.modifiers),
        };
        self.current = Some(at);
        let value = self.modified(value, modifiers);
        let written =
            self.parse(target).and_then(|target| self.assign(&target, value, modifiers.latching, guard.clone()));
        self.wiring.unstored = unstored;
        self.wiring.unstored.remove(&Name::new(target));
        let node = self.note(written).unwrap_or_else(|| {
            self.add_node(
                Label::Stem(target.chars().take(40).collect()),
                Some(Type::BOOL),
                Some(NodeKind::Wire(Term::Open)),
            )
        });
        self.map_to(node, at, Term::node(node), guard);
    }

    /// Enters an element in the source map. The contacts that were read for it go to the same node.
    fn map_to(&mut self, node: usize, element: usize, value: Term, ran: Option<Term>) {
        self.nodes[node].doc += &std::mem::take(&mut self.wiring.elements[element].comment);
        self.map(element, value, ran);
        self.source_map.iter_mut().rev().take_while(|it| it.node == usize::MAX).for_each(|it| it.node = node);
    }

    fn map(&mut self, element: usize, value: Term, ran: Option<Term>) {
        let title = format!("{}: {}", self.places.of(element), self.places.name(element));
        self.source_map.push(MappedElement { title, span: self.elements[element].span, node: usize::MAX, value, ran });
    }

    pub(super) fn is_at_coil(&self) -> bool {
        self.current.is_some_and(|at| matches!(self.elements[at].kind, ElementKind::Coil(_)))
    }

    /// What has to be TRUE for a variable box at the end of this wire to be written.
    fn guard(&self, source: &Source) -> Option<Term> {
        let is_eno = source.pin.as_ref().is_some_and(|pin| pin.is("ENO"));
        let results = self.wiring.elements[source.element].results.as_ref().filter(|results| results.is_guarded)?;
        (!is_eno || self.project.rules.guards_eno).then(|| results.succeeded.clone())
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
            (sources, _) => self.joined(sources),
        };
        self.current = block;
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
        let (stem, block) = if let Edge::Rising = edge { ("rising", "R_TRIG") } else { ("falling", "F_TRIG") };
        let (clock, Some(detector)) = (self.as_boolean(value), self.project.standard_block(&Name::new(block))) else {
            return Operand::faulty();
        };
        let call = |_: &mut Self, clock| {
            let inputs = vec![Connection::new(Name::new("CLK"), Some(clock))];
            NodeKind::Box(BlockCall { outputs: detector.outputs(), block: detector.block, inputs, every: None })
        };
        Operand::boolean(Term::node(self.gate(stem, clock, &Type::BOOL, call)))
    }

    pub(super) fn as_boolean(&mut self, value: Operand) -> Term {
        let fitted = value.fitted(&Type::BOOL, || self.who());
        self.note(fitted).unwrap_or(Term::Open)
    }

    /// What the wires that meet at one point give together.
    pub(super) fn joined(&mut self, sources: &[Source]) -> Operand {
        let reader = self.current;
        self.wiring.is_relaying = true;
        let refreshed = sources.iter().try_for_each(|source| self.refresh(source.element));
        (self.wiring.is_relaying, self.current) = (false, reader);
        match self.note(refreshed) {
            Some(()) => {
                let power = self.parallel(sources);
                self.series(power)
            }
            None => Operand::faulty(),
        }
    }

    /// Works out what each relay up to this element passes on now.
    fn refresh(&mut self, last: usize) -> Checked<()> {
        let (elements, mut stack) = (self.elements, Vec::new());
        stack.extend(elements[last].is_relay().then_some((last, false)));
        while let Some((at, is_ready)) = stack.pop() {
            self.wiring.work += 1;
            if self.wiring.work > limits::ELEMENTS {
                return Err(Problem::too_large(format!(
                    "its rungs take more than {} steps to follow",
                    limits::ELEMENTS
                )));
            } else if is_ready {
                let power = self.relay(at);
                let state = &mut self.wiring.elements[at];
                (state.power, state.is_open) = (Some((self.wiring.generation, power)), false);
            } else if !self.wiring.has_power(at) {
                if std::mem::replace(&mut self.wiring.elements[at].is_open, true) {
                    let message =
                        format!("{} is in a loop of wires with no block or variable in it", self.places.name(at));
                    return Err(Problem::new(Code::Loop, message));
                }
                let sources = elements[at].sources().rev().filter(|source| elements[source.element].is_relay());
                stack.push((at, true));
                stack.extend(sources.map(|source| (source.element, false)));
            }
        }
        Ok(())
    }

    fn relay(&mut self, at: usize) -> Power {
        let element = &self.elements[at];
        self.current = Some(at);
        let mut power = self.parallel(&element.inputs[0].sources);
        let ElementKind::Contact(variable, modifiers) = &element.kind else { return power };
        let reading = self.value_of(variable);
        let reading = self.as_boolean(reading);
        let before = self.wiring.elements[at].reading.replace(reading.clone());
        if before.as_ref().is_some_and(|before| *before != reading) {
            self.doubt_dialect(|| {
                format!("the contact `{variable}` is read again after a coil of its rung has changed it")
            });
        }
        if power.len() >= WIDEST {
            power = vec![self.series(power)];
        }
        let power_in: Vec<_> = power.into_iter().map(|each| self.as_boolean(each)).collect();
        let closed = self.modified(Operand::boolean(reading), *modifiers).term;
        let power_out = power_in.iter().cloned().chain([closed]);
        if before.is_none() {
            self.map(at, all(power_out.clone()), (!power_in.is_empty()).then(|| all(power_in.iter().cloned())));
        }
        power_out.map(Operand::boolean).collect()
    }

    /// Branches that meet. What they all start with is kept out of the OR.
    fn parallel(&mut self, sources: &[Source]) -> Power {
        let mut branches: Vec<_> = sources.iter().map(|source| self.power_from(source)).collect();
        let [first, others @ ..] = &branches[..] else { return vec![Operand::boolean(Term::boolean(false))] };
        if others.is_empty() {
            return branches.remove(0);
        }
        let is_common = |at: &usize| others.iter().all(|it| it.get(*at).is_some_and(|it| it.term == first[*at].term));
        let mut common = first[..(0..first.len()).take_while(is_common).count()].to_vec();
        if branches.iter().all(|branch| branch.len() > common.len()) {
            let rests: Vec<_> = branches.iter_mut().map(|branch| self.series(branch.split_off(common.len()))).collect();
            common.push(self.logic("OR", "or", rests));
        }
        common
    }

    fn series(&mut self, mut power: Power) -> Operand {
        if power.len() > 1 {
            self.logic("AND", "and", power)
        } else {
            power.pop().unwrap_or(Operand::boolean(Term::boolean(true)))
        }
    }

    fn logic(&mut self, block: &str, stem: &'static str, inputs: Vec<Operand>) -> Operand {
        let inputs: Vec<_> = inputs.into_iter().map(|input| self.as_boolean(input)).collect();
        self.named(stem, Operand::boolean(Term::call(block, &Type::BOOL, inputs)))
    }

    fn power_from(&mut self, source: &Source) -> Power {
        let element = &self.elements[source.element];
        let value = match &element.kind {
            ElementKind::PowerRail => return Power::new(),
            ElementKind::Block { .. } => self.block_output(source, true),
            ElementKind::Variable(text) => {
                let reader = self.current.replace(source.element);
                let value = self.value_of(text);
                let value = self.modified(value, element.outputs.first().map(|pin| pin.modifiers).unwrap_or_default());
                self.current = reader;
                value
            }
            ElementKind::Faulty(_) => Operand::faulty(),
            _ => match &self.wiring.elements[source.element].power {
                Some((_, power)) => return power.clone(),
                None => {
                    let message = format!("the wire into {} comes from an element that has no output", self.who());
                    self.report_at(self.current, Problem::new(Code::LooseWire, message));
                    Operand::faulty()
                }
            },
        };
        if value.term == Term::boolean(true) { Power::new() } else { vec![value] }
    }

    /// Unless `is_exposed`, the reader ignores the value while the block is disabled.
    fn block_output(&mut self, source: &Source, is_exposed: bool) -> Operand {
        let element = &self.elements[source.element];
        let name = source.pin.as_ref().or(element.outputs.iter().map(|pin| &pin.name).find(|name| !name.is("ENO")));
        let value = match &self.wiring.elements[source.element].results {
            None => self.early_output(source.element, name),
            Some(results) => match results.pin(name) {
                Some(pin) => Ok(match pin.valid.filter(|_| is_exposed && !pin.value.is_faulty()) {
                    Some(valid) => {
                        let term = select(valid, &pin.value.ty, zero(&pin.value.ty), pin.value.term.clone());
                        let typing = if let Firmness::Number(_) = pin.value.typing {
                            Firmness::OfNumbers
                        } else {
                            pin.value.typing
                        };
                        Operand { term, typing, ..pin.value }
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
        let value = self.note(value).unwrap_or_else(Operand::faulty);
        let mut parts = 0;
        value.term.walk(&mut |_| parts += 1);
        let value = if parts > WIDEST { self.named("wire", value) } else { value };
        let pin = element.outputs.iter().find(|pin| Some(&pin.name) == name);
        self.modified(value, pin.map(|pin| pin.modifiers).unwrap_or_default())
    }

    /// The wire that closes a loop, or that comes from a block with a later number.
    fn early_output(&mut self, block: usize, pin: Option<&Name>) -> Checked<Operand> {
        let element = &self.elements[block];
        let ElementKind::Block { callee, instance } = &element.kind else { return Ok(Operand::faulty()) };
        if let (Some(instance), Some(pin)) = (self.instance_name(callee, instance.as_ref()), pin) {
            return self.read_pin(&instance, &self.instance_type(&instance).unwrap_or(callee.clone()), pin);
        }
        if pin.is_some_and(|pin| pin.is("ENO")) || element.outputs.iter().filter(|it| !it.name.is("ENO")).count() > 1 {
            return Err(Problem::unsupported(format_args!(
                "a loop through one of several outputs of the function `{callee}`"
            )));
        }
        if self.wiring.elements[block].early.is_none() {
            let ty = self.result_type(block, callee).ok_or_else(|| {
                let message = format!("nothing says what type the loop through {} carries", self.places.name(block));
                Problem::new(Code::TypeMismatch, message).hint("pass it through a variable")
            })?;
            let ty = ty.clone().with_default(&vec![0; ty.leaf_count()]);
            let node = self.add_node(Label::Stem("feedback".into()), Some(ty.clone()), None);
            self.wiring.elements[block].early = Some(Operand::new(Term::node(node), ty).previous());
        }
        Ok(self.wiring.elements[block].early.clone().unwrap_or_else(Operand::faulty))
    }
}
