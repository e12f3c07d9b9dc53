//! The signal at each pin of a sheet, for one instance and one choice of elements.

use rustc_hash::FxHashMap;

use super::picker::Picks;
use crate::circuit::{NodeId, Signal};
use crate::compile::{Engine, Program};
use crate::drawing::{Inlet, Outlet, Part, PartKind, PinId, Sheet};
use crate::fbd::syntax::ast::ExprKind;
use crate::fbd::syntax::parse_expression;
use crate::model::{Instance, Member, Probe, Target};
use crate::source::SignalPath;
use crate::value::{Kind, Name, Scalar};

pub struct Taps {
    instance: Instance,
    picks: Picks,
    pub parts: Vec<PartTaps>,
}

pub struct PartTaps {
    /// The full path of the member's element that is in view.
    pub path: SignalPath,
    /// That element's box, with its offset in the whole graph.
    pub instance: Option<Instance>,
    pub inputs: Vec<Option<Tap>>,
    pub outputs: Vec<Option<Tap>>,
}

pub struct Tap {
    /// What lies out of range, or at a wired index, has no path.
    pub path: Option<String>,
    pub probe: Probe,
    pub nodes: Vec<NodeId>,
}

/// What a wire carries, and whether its tap lies behind an inverted pin.
#[derive(Clone, Copy)]
pub struct Carried<'a> {
    pub tap: &'a Tap,
    pub is_inverted: bool,
}

impl Taps {
    pub fn new(program: &Program, instance: Instance, path: &SignalPath, sheet: &Sheet, picks: &Picks) -> Self {
        let finder = Finder { program, delayed: instance.delayed_nodes(), instance: &instance, path, picks };
        let parts = sheet.parts.iter().map(|part| finder.part(part)).collect();
        Self { instance, picks: picks.clone(), parts }
    }

    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    pub fn picks(&self) -> &Picks {
        &self.picks
    }

    pub fn input(&self, pin: PinId) -> Option<&Tap> {
        self.parts[pin.part].inputs[pin.pin].as_ref()
    }

    pub fn output(&self, pin: PinId) -> Option<&Tap> {
        self.parts[pin.part].outputs[pin.pin].as_ref()
    }

    /// What is on the wire to an input pin. That is the source's own value, unless the wire picks from it or delays it.
    pub fn carried(&self, sheet: &Sheet, to: PinId) -> Option<Carried<'_>> {
        let (reader, inlet) = (&sheet.parts[to.part], &sheet.parts[to.part].inputs[to.pin]);
        let link = inlet.link()?;
        let (source, pin) = (&sheet.parts[link.from.part], self.input(to));
        let is_whole = link.selection.is_empty() && !link.is_feedback && reader.kind != PartKind::Expression;
        let is_same_element = source.indices.is_empty() || source.indices == reader.indices;
        match self.output(link.from).filter(|_| is_whole && is_same_element) {
            Some(tap) if pin.is_none_or(|pin| pin.nodes.len() == tap.nodes.len()) => {
                Some(Carried { tap, is_inverted: false })
            }
            _ => pin.map(|tap| Carried { tap, is_inverted: inlet.is_inverted }),
        }
    }
}

impl Tap {
    fn of(path: &SignalPath, signal: Signal) -> Self {
        let nodes = signal.wires.iter().filter_map(|wire| wire.node()).collect();
        Self { path: Some(path.to_string()), probe: Probe::of_signal(signal), nodes }
    }

    /// Whether it is a BOOL, an array of them or a command, and so lights up.
    pub fn is_logical(&self) -> bool {
        let ty = self.probe.ty();
        matches!(ty.kind(), Kind::Command(_)) || ty.innermost().as_scalar() == Some(Scalar::Bool)
    }

    pub fn is_forced(&self, engine: &Engine) -> bool {
        let overrides = engine.overrides();
        !overrides.is_empty() && self.nodes.iter().any(|node| overrides.get(node).is_some_and(|it| it.forced.is_some()))
    }

    pub fn is_bad(&self, engine: &Engine) -> bool {
        self.probe.samples(engine).iter().any(|sample| sample.is_bad)
    }
}

impl Carried<'_> {
    /// The nodes whose being TRUE lights the wire: all those of an array, and the first of a command.
    pub fn deciding_nodes(&self) -> &[NodeId] {
        match self.tap.probe.ty().kind() {
            _ if !self.tap.is_logical() => &[],
            Kind::Command(_) => &self.tap.nodes[..self.tap.nodes.len().min(1)],
            _ => &self.tap.nodes,
        }
    }

    pub fn is_lit(self, engine: &Engine) -> bool {
        let leaves = if self.tap.probe.ty().element().is_some() { usize::MAX } else { 1 };
        self.tap.is_logical()
            && self.tap.probe.samples(engine).iter().take(leaves).any(|it| (it.bits != 0) != self.is_inverted)
    }
}

struct Finder<'a> {
    program: &'a Program,
    instance: &'a Instance,
    delayed: FxHashMap<NodeId, NodeId>,
    /// That of the instance.
    path: &'a SignalPath,
    picks: &'a Picks,
}

impl Finder<'_> {
    fn part(&self, part: &Part) -> PartTaps {
        let Some(member) = self.instance.unit.members.get(&part.owner) else {
            let none = |count| std::iter::repeat_with(|| None).take(count).collect();
            return PartTaps {
                path: SignalPath::TOP,
                instance: None,
                inputs: none(part.inputs.len()),
                outputs: none(part.outputs.len()),
            };
        };
        let element = self.picks.element(part);
        let path = member.element_path(self.path, element);
        let instance = member.instances.get(element);
        let instance = instance.map(|it| Instance { unit: it.unit.clone(), offset: self.instance.offset + it.offset });
        let pin = |name: &Name| {
            let instance = instance.as_ref()?;
            let pin = instance.unit.members.get(name)?;
            Some(Tap::of(&path.child(&pin.name), pin.signal.as_ref()?.shifted(instance.offset)))
        };
        let value = || self.value(part, member, &path);
        let input = |inlet: &Inlet| match part.kind {
            PartKind::Box => pin(&inlet.name),
            PartKind::Expression => self.read(part, inlet),
            PartKind::Input | PartKind::Output => value(),
        };
        let output = |outlet: &Outlet| match outlet.name.as_ref().or(part.feeds.as_ref()) {
            // A box's only output goes by the box's own name.
            Some(name) => match (pin(name)?, value()) {
                (pin, Some(value)) if pin.nodes == value.nodes => Some(value),
                (pin, _) => Some(pin),
            },
            None => value(),
        };
        let (inputs, outputs) = (part.inputs.iter().map(input).collect(), part.outputs.iter().map(output).collect());
        PartTaps { path, instance, inputs, outputs }
    }

    /// The member's own signal: the element in view, or all of a terminal that has no index to choose by.
    fn value(&self, part: &Part, member: &Member, element_path: &SignalPath) -> Option<Tap> {
        let whole = member.signal.as_ref()?;
        if part.is_terminal() && part.indices.iter().any(|index| index.name.is_none()) {
            return Some(Tap::of(&self.path.child(&member.name), whole.shifted(self.instance.offset)));
        }
        let ty = part.indices.iter().try_fold(&whole.ty, |ty, _| Some(ty.element()?.1))?;
        let wires = whole.wires.chunks(ty.leaf_count()).nth(self.picks.element(part))?;
        let signal = Signal::new(ty.clone(), wires.iter().map(|wire| wire.shifted(self.instance.offset)));
        Some(Tap::of(element_path, signal))
    }

    /// What a pin of an expression reads.
    fn read(&self, part: &Part, inlet: &Inlet) -> Option<Tap> {
        let (link, indices) = (inlet.link()?, self.picks.values(part));
        let mut expr = parse_expression(&link.path).ok()?;
        let probe = self.program.observer().probe_inside(self.instance, &indices, &expr)?;
        if let ExprKind::Read(read) = &mut expr.kind {
            read.fallback = None;
        }
        let target = self.program.observer().target_inside(self.instance, &indices, &expr);
        let path = target.as_ref().map(|target| self.path.join(&target.path).to_string());
        if !link.is_feedback || probe.sources().next().is_none() {
            return Some(Tap { path, nodes: probe.sources().collect(), probe });
        }
        let target = target?;
        let nodes = target.nodes.iter().map(|node| self.delayed.get(node).copied()).collect::<Option<_>>()?;
        let old = Target { nodes, ..target };
        Some(Tap { path, probe: old.probe(), nodes: old.nodes })
    }
}
