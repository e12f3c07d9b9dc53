//! From terms to wires.

use rustc_hash::{FxHashMap, FxHashSet};

use super::elements::{Access, note_arrays};
use crate::circuit::{Builder, NodeId, Purpose, Signal, Wire};
use crate::model::network::{Application, Network, NodeKind, Selector, SignalRead, Term};
use crate::model::{Instance, Members, Probe};
use crate::primitives::Inputs;
use crate::value::{Duration, Type};

/// Each method gives none for a term that the network's members do not bear out.
pub struct Wiring<'a> {
    pub network: &'a Network,
    pub members: &'a Members,
    pub period: Duration,
    pub builder: &'a mut Builder,
    /// The finished instance that is looked into, whose registers are there already.
    pub observed: Option<&'a Instance>,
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
                let mut whole = self.term(whole)?;
                let access = self.access(&whole.ty, steps)?;
                let new = self.term_as(part, &access.ty)?;
                access.replace(self.builder, &mut whole, &new);
                Some(whole)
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
        let (signal, steps) = self.start(read)?;
        let access = self.access(&signal.ty, steps)?;
        if !read.is_prev {
            return Some(access.read(self.builder, &signal));
        }
        let initial = read.initial.as_ref().and_then(|initial| self.term_as(initial, &signal.ty));
        if access.fixed().is_some() {
            let [part, initial] = [Some(signal), initial].map(|whole| Some(access.read(self.builder, &whole?)));
            return self.prev(&part?, initial);
        }
        // It is the old array at the present index.
        let old = self.prev(&signal, initial)?;
        Some(access.read(self.builder, &old))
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
        let registers = self.observed.map(|instance| delays_of(instance, &signal.wires));
        let old = signal.wires.iter().enumerate().map(|(leaf, wire)| match &registers {
            Some(registers) => Some(Wire::Node(wire.repr(), *registers.get(&Purpose::Delays(*wire))?)),
            None => Some(self.builder.prev(*wire, first(leaf))),
        });
        let old = Signal::new(signal.ty.clone(), old.collect::<Option<Vec<_>>>()?);
        note_arrays(self.builder, &old);
        Some(old)
    }

    fn access(&mut self, whole: &Type, steps: &[Selector]) -> Option<Access> {
        steps.iter().try_fold(Access::whole(whole), |access, step| match step {
            Selector::Field(name) => access.field(name),
            Selector::Index { index, wraps: false } => {
                let index = self.term(index)?.wire();
                access.element(self.builder, index)
            }
            Selector::Index { wraps: true, .. } | Selector::All => None,
        })
    }
}

/// The registers of an instance that remember these wires.
fn delays_of(instance: &Instance, wires: &[Wire]) -> FxHashMap<Purpose, NodeId> {
    let wanted: FxHashSet<_> = wires.iter().copied().map(Purpose::Delays).collect();
    let registers = instance.unit.circuit.registers.iter();
    let registers = registers.map(|(id, purpose)| (purpose.shifted(instance.offset), instance.offset + id));
    registers.filter(|(purpose, _)| wanted.contains(purpose)).collect()
}
