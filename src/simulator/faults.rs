//! What goes wrong while Structured Text runs: a loop that does not end, and an index out of range.

use rustc_hash::FxHashSet;

use crate::circuit::{LoopEnding, NodeId, Op};
use crate::compile::Engine;
use crate::engine::PassValues;
use crate::limits;
use crate::model::{NodeValues, Unit};
use crate::source::{Code, Diagnostic, SignalPath};

#[derive(Clone, Debug)]
pub struct Fault {
    pub scan: u64,
    /// That of the block in which it is.
    pub instance: SignalPath,
    /// It is an error if the watchdog has ended a loop, and otherwise a warning.
    pub diagnostic: Diagnostic,
    node: NodeId,
}

/// The first fault at each place, since the program last changed.
#[derive(Clone, Default)]
pub struct FaultLog {
    faults: Vec<Fault>,
    /// The checks and loops that have been looked into.
    seen: FxHashSet<NodeId>,
}

impl FaultLog {
    pub fn all(&self) -> &[Fault] {
        &self.faults
    }

    /// Adds those of the scan that the engine has just run, and gives the ones that are new.
    pub fn extend(&mut self, engine: &Engine) -> &[Fault] {
        let known = self.faults.len();
        for (check, node) in engine.failed_checks().map(|check| (check, at_fault(engine, check))) {
            if self.seen.insert(node)
                && let Some(fault) = Fault::new(engine, check, node)
                && self.faults.iter().all(|other| other.diagnostic.span != fault.diagnostic.span)
            {
                self.faults.push(fault);
            }
        }
        &self.faults[known..]
    }

    pub fn discard_after(&mut self, scan: u64) {
        self.faults.retain(|fault| fault.scan <= scan);
        self.seen = self.faults.iter().map(|fault| fault.node).collect();
    }
}

/// The loop that the watchdog has ended in the last scan, if any.
pub fn watchdog(engine: &Engine) -> Option<Fault> {
    let is_loop = |node: NodeId| matches!(engine.program().dataflow.node(node).op, Op::Loop { .. });
    let mut nodes = engine.failed_checks().map(|check| (check, at_fault(engine, check)));
    nodes.find(|(_, node)| is_loop(*node)).and_then(|(check, node)| Fault::new(engine, check, node))
}

/// The check or the endless loop behind one of the engine's failed checks.
fn at_fault(engine: &Engine, check: NodeId) -> NodeId {
    let Op::Loop { .. } = engine.program().dataflow.node(check).op else { return check };
    match LoopEnding::from_bits(engine.sample(check).bits, check) {
        LoopEnding::FailedCheck(node) | LoopEnding::Watchdog(node) => node,
        LoopEnding::Done => check,
    }
}

impl Fault {
    fn new(engine: &Engine, check: NodeId, node: NodeId) -> Option<Self> {
        let (program, scan) = (engine.program(), engine.scans() - 1);
        let site = program.top.site(node);
        let boxes =
            site.places.iter().filter_map(|place| place.instance().map(|it| (&*it.unit, place.base + it.offset)));
        let (depth, (unit, base)): (_, (&Unit, _)) =
            [(&*program.top, 0)].into_iter().chain(boxes).enumerate().last()?;
        let (network, circuit) = (unit.network()?, &unit.circuit);
        let line = |span: crate::source::Span| Some(program.workspace.sources.get(span.file)?.line_of(span.start));
        let place = |span| format!("scan {scan}, `{}`, line {}", unit.name.as_str(), line(span).unwrap_or(0));
        let diagnostic = match circuit.loops.iter().position(|each| base + each == node) {
            Some(position) => {
                let span = network.loops[position].span;
                let message = format!("{}: this loop did not end within {} passes", place(span), limits::PASSES);
                Diagnostic::error(Code::Watchdog, span, message)
                    .hint("no input or timer changes within a scan, and a counter wraps at the end of its type")
            }
            None => {
                let position = circuit.checks.iter().position(|each| base + each.failed == node)?;
                let (declared, index) = (&network.checks[position], base + circuit.checks[position].subject);
                let number =
                    first_bits(engine, check, node, index).map(|bits| program.dataflow.node(index).repr.number(bits));
                let index = number.map_or_else(|| "an index".to_owned(), |number| format!("the index {number}"));
                let (array, first, last) = (declared.array.as_str(), declared.bounds.first, declared.bounds.last());
                let message = format!("{}: {index} is outside `{array}[{first}..{last}]`", place(declared.span));
                Diagnostic::warning(Code::BadIndex, declared.span, message)
                    .hint("a read gives a bad 0, and a write turns the array bad; a controller may stop, or overwrite other data")
            }
        };
        let instance = site.instance_path(depth);
        let named = Some(instance.to_string()).filter(|_| !instance.is_top());
        Some(Self { scan, instance, diagnostic: Diagnostic { instance: named, ..diagnostic }, node })
    }
}

/// The value of `subject` when the node `failed` was first TRUE. `check` is that itself, or the outermost loop around it.
fn first_bits(engine: &Engine, check: NodeId, failed: NodeId, subject: NodeId) -> Option<u64> {
    let flow = &engine.program().dataflow;
    let Some(around) = flow.scope(failed) else { return Some(engine.sample(subject).bits) };
    let trace = engine.trace(check);
    let mut passes = trace.passes_of(around).rev().map(|pass| PassValues::new(flow, engine, &trace, pass));
    passes.find(|values| values.sample(failed).bits != 0).map(|values| values.sample(subject).bits)
}
