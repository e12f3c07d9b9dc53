//! Following the wires. A body may be one chain of any length, so nothing here calls itself.

use rustc_hash::FxHashSet;

use super::calls::Outputs;
use super::paths::Writing;
use super::{Label, Translator, layout};
use crate::compile::library::Dialect;
use crate::formats::plcopen::Outcome;
use crate::formats::plcopen::expression::parse;
use crate::formats::plcopen::model::{Edge, Element, ElementKind, Language, Link, Modifiers, Pin};
use crate::formats::plcopen::term::{Piece, Term};
use crate::limits;
use crate::value::{Name, Type};

/// The most contacts in series that one gate takes, and the most pieces in a term that is passed on unnamed.
const WIDEST: usize = 16;

/// Terms in series. With none, it is the power rail.
type Power = Vec<Term>;

pub struct Flow {
    states: Vec<State>,
    /// Moves on whenever a remembered power may have changed.
    generation: usize,
    /// The variables and instances that the powers of this generation were read from.
    sources: FxHashSet<Name>,
    is_relaying: bool,
    work: usize,
}

#[derive(Default)]
struct State {
    is_reached: bool,
    /// What a block gave when it ran.
    outputs: Option<Outputs>,
    /// The node that stands for a function which was read before it ran.
    early: Option<usize>,
    /// What a relay passed on, and in which generation.
    power: Option<(usize, Power)>,
    is_open: bool,
    /// What a contact read last.
    reading: Option<Vec<Piece>>,
    comment: String,
}

impl Flow {
    pub fn new(elements: &[Element]) -> Self {
        let mut states: Vec<_> = elements.iter().map(|_| State::default()).collect();
        for (element, comment) in layout::comments(elements) {
            states[element].comment.extend([comment, "\n"]);
        }
        Self { states, generation: 0, sources: FxHashSet::default(), is_relaying: false, work: 0 }
    }

    pub fn note_read(&mut self, name: &Name) {
        if self.is_relaying {
            self.sources.insert(name.clone());
        }
    }

    pub fn note_write(&mut self, name: &Name) {
        if self.sources.contains(name) {
            self.forget();
        }
    }

    fn forget(&mut self) {
        (self.generation, self.sources) = (self.generation + 1, FxHashSet::default());
    }

    fn power(&self, relay: usize) -> Option<&Power> {
        self.states[relay].power.as_ref().filter(|(made, _)| *made == self.generation).map(|(_, power)| power)
    }

    pub fn outputs(&self, block: usize) -> Option<&Outputs> {
        self.states[block].outputs.as_ref()
    }

    /// The comments that found no statement to stand above.
    pub fn spare_comments(&self) -> String {
        self.states.iter().map(|state| state.comment.as_str()).collect()
    }
}

impl Translator<'_, '_> {
    /// Runs the blocks that an element needs and that have not run, depth first, and then the element.
    pub(super) fn run(&mut self, root: usize) -> Outcome<()> {
        let elements = self.elements;
        let mut stack = vec![(root, false)];
        while let Some((at, is_ready)) = stack.pop() {
            if is_ready && elements[at].is_block() {
                self.run_block(at)?;
            } else if !is_ready && !std::mem::replace(&mut self.flow.states[at].is_reached, true) {
                // In a CFC a block waits for its number, and until then its wires carry the scan before.
                let is_pulled = |it: &Element| it.is_relay() || (it.is_block() && self.language != Language::Cfc);
                let sources = elements[at].links().rev().filter(|link| is_pulled(&elements[link.source]));
                stack.push((at, true));
                stack.extend(sources.map(|link| (link.source, false)));
            }
        }
        if elements[root].is_sink() { self.run_sink(root) } else { Ok(()) }
    }

    fn run_block(&mut self, at: usize) -> Outcome<()> {
        let (element, first_new) = (&self.elements[at], self.nodes.len());
        let mut outputs = self.call(element)?;
        if let Some(node) = self.flow.states[at].early {
            let result = outputs.pin(None, element)?;
            self.nodes[node].value = Some(result.value(true));
            self.flow.forget();
        }
        outputs.node = outputs.node.or((first_new..self.nodes.len()).last());
        outputs.node.iter().for_each(|node| self.explain(*node, at));
        self.flow.states[at].outputs = Some(outputs);

        for pin in &element.outputs {
            let Some(target) = &pin.expression else { continue };
            let link = Link { source: at, pin: Some(pin.name.clone()) };
            let (value, guard) = (self.block_output(&link, false)?, self.guard(&link));
            self.assign(&parse(target)?, value, Writing { storage: pin.modifiers.storage, guard })?;
        }
        Ok(())
    }

    fn run_sink(&mut self, at: usize) -> Outcome<()> {
        let element = &self.elements[at];
        let (ElementKind::Variable(target) | ElementKind::Coil(target)) = &element.kind else { return Ok(()) };
        if target.is_empty() && self.importer.dialect == Dialect::Codesys {
            return Ok(());
        }
        let (pin, mut writing) = (&element.inputs[0], Writing::default());
        writing.storage = pin.modifiers.storage;
        if let ([link], ElementKind::Variable(_)) = (&pin.links[..], &element.kind) {
            writing.guard = self.guard(link);
        }
        let value = match &writing.guard {
            Some(_) => self.block_output(&pin.links[0], false)?,
            None => self.joined(&pin.links)?,
        };
        self.position = Some(element.position);
        let value = self.modified(value, pin.modifiers)?;
        let node = self.assign(&parse(target)?, value, writing)?;
        self.explain(node, at);
        Ok(())
    }

    fn explain(&mut self, node: usize, element: usize) {
        self.nodes[node].doc += &std::mem::take(&mut self.flow.states[element].comment);
    }

    /// What has to be TRUE for a variable box at the end of this wire to be written.
    fn guard(&self, link: &Link) -> Option<Term> {
        let is_eno = link.pin.as_ref().is_some_and(|pin| pin.is("ENO"));
        let outputs = self.flow.outputs(link.source).filter(|outputs| outputs.is_guarded)?;
        (!is_eno || self.importer.dialect == Dialect::Openplc).then(|| outputs.succeeded.clone())
    }

    /// What arrives at a pin of a block, if it has a wire.
    pub(super) fn input(&mut self, pin: &Pin) -> Outcome<Option<Term>> {
        let value = match (&pin.links[..], &pin.expression) {
            ([], None) => return Ok(None),
            _ if pin.modifiers.storage.is_some() => return Err(format!("a set or reset on the input {}", pin.name)),
            ([], Some(expression)) => self.evaluate(&parse(expression)?)?,
            ([link], _) if self.is_blank(link) => return Ok(None),
            (links, _) => self.joined(links)?,
        };
        self.modified(value, pin.modifiers).map(Some)
    }

    /// CODESYS writes an empty box for a pin that has no wire.
    fn is_blank(&self, link: &Link) -> bool {
        matches!(&self.elements[link.source].kind, ElementKind::Variable(text) if text.is_empty())
    }

    pub(super) fn modified(&mut self, value: Term, modifiers: Modifiers) -> Outcome<Term> {
        let value = if modifiers.is_negated { value.negated() } else { value };
        let Some(edge) = modifiers.edge else { return Ok(value) };
        let (stem, block) = if let Edge::Rising = edge { ("rising", "R_TRIG") } else { ("falling", "F_TRIG") };
        let detector = self.importer.signature(&Name::new(block))?;
        self.importer.uses_variants |= detector.is_variant;
        Ok(self.named(stem, Term::apply(detector.name.as_str(), [value.fitted(&Type::BOOL)], Some(Type::BOOL))))
    }

    fn joined(&mut self, links: &[Link]) -> Outcome<Term> {
        self.flow.is_relaying = true;
        for link in links {
            self.refresh(link.source)?;
        }
        self.flow.is_relaying = false;
        let power = self.parallel(links)?;
        Ok(self.series(power))
    }

    /// Works out what each relay up to this element passes on now.
    fn refresh(&mut self, last: usize) -> Outcome<()> {
        let (elements, mut stack) = (self.elements, Vec::new());
        stack.extend(elements[last].is_relay().then_some((last, false)));
        while let Some((at, is_ready)) = stack.pop() {
            self.flow.work += 1;
            if self.flow.work > limits::ELEMENTS {
                return Err(format!("rungs that take more than {} steps to follow", limits::ELEMENTS));
            } else if is_ready {
                let power = self.relay(at)?;
                let state = &mut self.flow.states[at];
                (state.power, state.is_open) = (Some((self.flow.generation, power)), false);
            } else if self.flow.power(at).is_none() {
                if std::mem::replace(&mut self.flow.states[at].is_open, true) {
                    return Err("a loop of wires with no block or variable in it".into());
                }
                let sources = elements[at].links().rev().filter(|link| elements[link.source].is_relay());
                stack.push((at, true));
                stack.extend(sources.map(|link| (link.source, false)));
            }
        }
        Ok(())
    }

    fn relay(&mut self, at: usize) -> Outcome<Power> {
        let element = &self.elements[at];
        self.position = Some(element.position);
        let mut power = self.parallel(&element.inputs[0].links)?;
        if let ElementKind::Contact(variable, modifiers) = &element.kind {
            let reading = self.evaluate(&parse(variable)?)?.fitted(&Type::BOOL);
            if self.flow.states[at].reading.replace(reading.pieces.clone()).is_some_and(|it| it != reading.pieces) {
                self.races.add(&Name::new(variable));
            }
            if power.len() >= WIDEST {
                power = vec![self.series(power)];
            }
            power.push(self.modified(reading, *modifiers)?);
        }
        Ok(power)
    }

    /// Branches that meet. What they all start with is kept out of the OR.
    fn parallel(&mut self, links: &[Link]) -> Outcome<Power> {
        let mut branches = links.iter().map(|link| self.source(link)).collect::<Outcome<Vec<_>>>()?;
        let [first, others @ ..] = &branches[..] else {
            self.note("a contact, a coil or a connector has no wire into it, and passes on FALSE");
            return Ok(vec![Term::boolean(false)]);
        };
        if others.is_empty() {
            return Ok(branches.remove(0));
        }
        let is_common =
            |at: &usize| others.iter().all(|it| it.get(*at).is_some_and(|it| it.pieces == first[*at].pieces));
        let mut common = first[..(0..first.len()).take_while(is_common).count()].to_vec();
        if branches.iter().all(|branch| branch.len() > common.len()) {
            let rests: Vec<_> = branches.iter_mut().map(|branch| self.series(branch.split_off(common.len()))).collect();
            common.push(self.gate("OR", rests));
        }
        Ok(common)
    }

    fn series(&mut self, mut power: Power) -> Term {
        if power.len() > 1 { self.gate("AND", power) } else { power.pop().unwrap_or_else(|| Term::boolean(true)) }
    }

    fn gate(&mut self, block: &str, inputs: Vec<Term>) -> Term {
        let inputs = inputs.into_iter().map(|input| input.fitted(&Type::BOOL));
        self.named(&block.to_lowercase(), Term::apply(block, inputs, Some(Type::BOOL)))
    }

    fn source(&mut self, link: &Link) -> Outcome<Power> {
        let element = &self.elements[link.source];
        let value = match &element.kind {
            ElementKind::PowerRail => return Ok(Power::new()),
            ElementKind::Block { .. } => self.block_output(link, true)?,
            ElementKind::Variable(text) => {
                let reader = self.position.replace(element.position);
                let value = self.evaluate(&parse(text)?)?;
                let value = self.modified(value, element.outputs.first().map(|pin| pin.modifiers).unwrap_or_default());
                self.position = reader;
                value?
            }
            _ => {
                let power = self.flow.states[link.source].power.as_ref().map(|(_, power)| power.clone());
                return power.ok_or_else(|| "a wire from an element that has no output".into());
            }
        };
        Ok(if value.is_true() { Power::new() } else { vec![value] })
    }

    /// Unless `is_exposed`, the reader ignores the value while the block is disabled.
    fn block_output(&mut self, link: &Link, is_exposed: bool) -> Outcome<Term> {
        let element = &self.elements[link.source];
        let name = link.pin.as_ref().or(element.outputs.iter().map(|pin| &pin.name).find(|name| !name.is("ENO")));
        let value = match self.flow.outputs(link.source) {
            Some(outputs) => outputs.pin(name, element)?.value(is_exposed),
            None => self.early_output(link.source, name)?,
        };
        let value = if value.pieces.len() > WIDEST { self.named("wire", value) } else { value };
        let pin = element.outputs.iter().find(|pin| Some(&pin.name) == name);
        self.modified(value, pin.map(|pin| pin.modifiers).unwrap_or_default())
    }

    /// The wire that closes a loop.
    fn early_output(&mut self, block: usize, pin: Option<&Name>) -> Outcome<Term> {
        let element = &self.elements[block];
        let ElementKind::Block { callee, instance } = &element.kind else { return Err("a wire from nowhere".into()) };
        if let (Some(instance), Some(pin)) = (self.instance_name(callee, instance.as_ref()), pin) {
            self.races.add(&instance);
            return self.read_pin(&instance, callee, pin);
        }
        if pin.is_some_and(|pin| pin.is("ENO")) || element.outputs.iter().filter(|it| !it.name.is("ENO")).count() > 1 {
            return Err(format!("a loop through one of several outputs of the function `{callee}`"));
        }
        self.races.add(callee);
        let node = self.flow.states[block].early.unwrap_or_else(|| self.add_node(Label::Stem("feedback".into()), None));
        self.flow.states[block].early = Some(node);
        Ok(Term::of(Piece::Node(node), None).previous(None))
    }
}
