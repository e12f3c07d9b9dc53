//! From terms to wires.

use crate::circuit::{Builder, Comparison, NodeId, Op, Purpose, Signal, Wire};
use crate::model::network::{Application, Network, NodeKind, Selector, SignalRead, Term};
use crate::model::{Instance, Members, Probe};
use crate::primitives::Inputs;
use crate::value::{Bounds, Duration, Repr, Type};

/// Each method gives none for a term that the network's members do not bear out.
pub struct Wiring<'a> {
    pub network: &'a Network,
    pub members: &'a Members,
    pub period: Duration,
    pub builder: &'a mut Builder,
    /// The finished instance that is looked into, whose registers are there already.
    pub observed: Option<&'a Instance>,
}

/// A step into an array or a structure.
enum Choice {
    Fixed(crate::value::Part),
    /// A position that counts from 0.
    Wired(Wire),
}

impl Network {
    /// Reads a term in an instance of this network, within a graph of `graph_size` nodes.
    pub fn probe(&self, term: &Term, instance: &Instance, graph_size: usize) -> Option<Probe> {
        let mut builder = Builder::starting_at(graph_size);
        let (members, period) = (&instance.unit.members, instance.unit.period);
        let mut wiring = Wiring { network: self, members, period, builder: &mut builder, observed: Some(instance) };
        let signal = wiring.term(term)?;
        Some(Probe::new(signal, builder.finish()))
    }
}

impl Wiring<'_> {
    pub fn term_as(&mut self, term: &Term, ty: &Type) -> Option<Signal> {
        let signal = self.term(term).filter(|signal| signal.ty.widens_to(ty))?;
        Some(self.builder.widen(&signal, ty))
    }

    pub fn term(&mut self, term: &Term) -> Option<Signal> {
        match term {
            Term::Open | Term::Formula(..) => None,
            Term::Literal(value) => Some(Signal::constant(value)),
            Term::Read(read) => self.read(read),
            Term::Apply(application) => self.apply(application),
            Term::With(whole, steps, part) => {
                let whole = self.term(whole)?;
                self.replace(whole, steps, part)
            }
        }
    }

    fn apply(&mut self, application: &Application) -> Option<Signal> {
        let Application { block, typing, arguments, .. } = application;
        let pins = arguments.iter().enumerate().map(|(at, term)| self.term_as(term, &typing.of(block.pin(at)?.ty)));
        let inputs = Inputs { signals: &pins.collect::<Option<Vec<_>>>()?, typing, period: self.period };
        Some(Signal::new(application.result_type(), (block.behaviour)(self.builder, &inputs)))
    }

    fn read(&mut self, read: &SignalRead) -> Option<Signal> {
        let (mut signal, steps) = self.start(read)?;
        let mut initial = match &read.initial {
            Some(initial) => self.term_as(initial, &signal.ty),
            None => None,
        };
        let mut is_prev = read.is_prev;
        for step in steps {
            signal = match self.choice(&signal.ty, step)? {
                Choice::Fixed(part) => {
                    initial = initial.map(|whole| whole.part(&part));
                    signal.part(&part)
                }
                Choice::Wired(position) => {
                    // It is the old array at the present index.
                    let array = if std::mem::take(&mut is_prev) { self.prev(&signal, initial.take())? } else { signal };
                    self.builder.pick(position, &elements(&array))
                }
            };
        }
        if is_prev { self.prev(&signal, initial) } else { Some(signal) }
    }

    /// The signal of the node or of one of its box's pins, and the steps that are left.
    fn start<'r>(&self, read: &'r SignalRead) -> Option<(Signal, &'r [Selector])> {
        let node = &self.network.nodes[read.node];
        if let NodeKind::Constant(value) = &node.kind {
            return Some((Signal::constant(value), &read.steps));
        }
        let (member, base) = (self.members.get(&node.name)?, self.observed.map_or(0, |instance| instance.offset));
        if let (Some(instance), [Selector::Field(pin), rest @ ..]) = (member.instances.first(), &read.steps[..]) {
            match instance.unit.members.get(pin) {
                Some(pin) => return Some((pin.signal.as_ref()?.shifted(base + instance.offset), rest)),
                None if pin.is("ENO") => return Some((Signal::new(Type::BOOL, [Wire::TRUE]), rest)),
                None => {}
            }
        }
        Some((member.signal.as_ref()?.shifted(base), &read.steps))
    }

    fn prev(&mut self, signal: &Signal, initial: Option<Signal>) -> Option<Signal> {
        let first = |leaf: usize| initial.as_ref().and_then(|initial| initial.wires[leaf].constant()).unwrap_or(0);
        let old = signal.wires.iter().enumerate().map(|(leaf, wire)| match self.observed {
            Some(instance) => Some(Wire::Node(wire.repr(), register_of(instance, *wire)?)),
            None => Some(self.builder.prev(*wire, first(leaf))),
        });
        Some(Signal::new(signal.ty.clone(), old.collect::<Option<Vec<_>>>()?))
    }

    fn choice(&mut self, whole: &Type, step: &Selector) -> Option<Choice> {
        match step {
            Selector::Field(name) => whole.field(name).map(Choice::Fixed),
            Selector::Index { index, wraps: false } => {
                let (Bounds { first, .. }, index) = (whole.element()?.0, self.term(index)?.wire());
                let wide = self.builder.convert(index, Repr::I64);
                let position = match first {
                    0 => wide,
                    _ => self.builder.op(Op::Sub, &[wide, Wire::integer(Repr::I64, first.into())]),
                };
                let fixed = position.constant().and_then(|at| whole.element_at(usize::try_from(at).ok()?));
                Some(fixed.map_or(Choice::Wired(position), Choice::Fixed))
            }
            Selector::Index { wraps: true, .. } | Selector::All => None,
        }
    }

    /// With an index out of range the whole is unchanged, and bad.
    fn replace(&mut self, mut whole: Signal, steps: &[Selector], part: &Term) -> Option<Signal> {
        let Some((step, rest)) = steps.split_first() else { return self.term_as(part, &whole.ty) };
        match self.choice(&whole.ty, step)? {
            Choice::Fixed(place) => {
                let new = self.replace(whole.part(&place), rest, part)?;
                whole.wires[place.leaves()].copy_from_slice(&new.wires);
            }
            Choice::Wired(position) => {
                let elements = elements(&whole);
                let old = if rest.is_empty() { elements[0].clone() } else { self.builder.pick(position, &elements) };
                let new = self.replace(old, rest, part)?;
                let b = &mut *self.builder;
                let fits = b.is_below(position, elements.len());
                let misses = b.not(fits);
                whole.wires.clear();
                for (at, element) in (0..).zip(&elements) {
                    let is_hit = b.compare(position, Comparison::Equal, Wire::integer(Repr::I64, at));
                    let chosen = b.select_signal(is_hit, element, &new);
                    whole.wires.extend(chosen.wires.iter().map(|wire| b.op(Op::MarkBad, &[*wire, misses])));
                }
            }
        }
        Some(whole)
    }
}

fn elements(array: &Signal) -> Vec<Signal> {
    let element = array.ty.element().map_or(&array.ty, |(_, element)| element);
    array.wires.chunks(element.leaf_count()).map(|wires| Signal::new(element.clone(), wires.iter().copied())).collect()
}

fn register_of(instance: &Instance, wire: Wire) -> Option<NodeId> {
    let mut registers = instance.unit.circuit.registers.iter();
    let found = registers.find(|(_, purpose)| purpose.shifted(instance.offset) == Purpose::Delays(wire));
    found.map(|(id, _)| instance.offset + id)
}
