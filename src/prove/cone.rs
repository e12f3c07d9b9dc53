//! The part of a diagram that a problem depends on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::problem::{Problem, Subject};
use crate::circuit::{Dataflow, NodeId, Op, Sample, System, step};
use crate::model::{Probe, VariableKind};
use crate::value::{Bits, Repr};

pub struct Cone<'a> {
    pub subject: &'a Subject,
    pub flow: &'a Dataflow,
    /// Each after its operands. Pins, named wires and constants are left out.
    pub nodes: Vec<NodeId>,
    /// Positions among the subject's controls.
    pub controls: Vec<usize>,
    pub reads_seed: bool,
    /// Whether a restart could make a difference, as it can only with retained values.
    pub has_retained: bool,
    pub reads_failing_wire: bool,
    /// What the problem's own expressions read.
    pub roots: FxHashSet<NodeId>,
    /// The nodes that are good and have one value in every run.
    constants: FxHashMap<NodeId, Bits>,
}

impl<'a> Cone<'a> {
    /// Nobody touches the controls that are `idle`.
    pub fn new(subject: &'a Subject, problem: &Problem, idle: &[usize]) -> Self {
        let flow = &subject.program.dataflow;
        let roots = problem.probes().flat_map(Probe::sources).map(|node| flow.driver(node)).collect();
        let (nodes, controls, constants, reads_seed, has_retained, reads_failing_wire) = Default::default();
        let mut cone =
            Self { subject, flow, nodes, controls, reads_seed, has_retained, reads_failing_wire, roots, constants };
        cone.gather();
        cone.reads_failing_wire = cone.nodes.iter().any(|node| subject.failing_wires.contains(node));
        cone.find_constants(idle);
        cone.gather();

        let controls = cone.nodes.iter().filter_map(|node| subject.control_of.get(node).copied());
        cone.controls = controls.filter(|control| !idle.contains(control)).collect();
        cone.controls.sort_unstable();
        cone.controls.dedup();
        let mut all = cone.nodes.iter().map(|id| flow.node(*id)).chain(problem.probes().flat_map(Probe::operations));
        cone.reads_seed = all.any(|node| node.op == Op::System(System::Seed));
        drop(all);
        cone.has_retained = cone.nodes.iter().any(|node| subject.restorer(*node).is_some());
        cone
    }

    pub fn constant(&self, node: NodeId) -> Option<Bits> {
        self.constants.get(&node).copied()
    }

    pub fn constants(&self) -> impl Iterator<Item = (Repr, Bits)> {
        let read = self.nodes.iter().flat_map(|node| self.operands(*node));
        read.filter_map(|node| Some((self.flow.node(node).repr, self.constant(node)?)))
    }

    pub fn operands(&self, node: NodeId) -> impl ExactSizeIterator<Item = NodeId> {
        self.flow.operands(node).map(|operand| self.flow.driver(operand))
    }

    pub fn operand(&self, node: NodeId, position: usize) -> NodeId {
        self.flow.driver(self.flow.operand(node, position))
    }

    pub fn state(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().copied().filter(|node| self.flow.node(*node).op.is_state())
    }

    /// The operand that a choice always makes.
    pub fn fixed_choice(&self, node: NodeId) -> Option<NodeId> {
        let is_choice = matches!(self.flow.node(node).op, Op::Select | Op::Gate | Op::Pick);
        let position = is_choice.then(|| self.constant(self.operand(node, 0)))??;
        (position < self.operands(node).len() as u64 - 1).then(|| self.operand(node, 1 + position as usize))
    }

    /// The wire whose value a retained register has after a restart.
    pub fn restored_from(&self, register: NodeId) -> Option<NodeId> {
        let (variable, leaf) = self.subject.restorer(register)?;
        Some(self.flow.driver(match self.flow.node(variable.nodes[leaf]).op {
            Op::Prev { source, .. } if variable.kind != VariableKind::Wire => source,
            _ => variable.nodes[leaf],
        }))
    }

    /// All that a node's value rests on directly, in this scan or the last.
    pub fn reads(&self, node: NodeId) -> Vec<NodeId> {
        let driver = |node: NodeId| self.flow.driver(node);
        match self.flow.node(node).op {
            Op::Prev { source, .. } => [driver(source)].into_iter().chain(self.restored_from(node)).collect(),
            Op::Input { .. } => self.restored_from(node).into_iter().collect(),
            Op::Carried { next } => self.operands(node).chain([driver(next)]).collect(),
            Op::Loop { running } => {
                let checks = self.flow.loop_at(node).checks.iter().filter(|_| self.wants_checks(node));
                // The watchdog ends this loop if any one inside it does not end.
                checks.copied().chain([running]).map(driver).chain(self.flow.loops_in(node)).collect()
            }
            _ => self.fixed_choice(node).map_or_else(|| self.operands(node).collect(), |chosen| vec![chosen]),
        }
    }

    /// Whether the problem asks how the outermost loop around this one ended.
    pub fn wants_checks(&self, node: NodeId) -> bool {
        self.roots.contains(&self.flow.loops_around(node).last().unwrap_or(node))
    }

    fn gather(&mut self) {
        let (mut met, mut due) = (FxHashSet::default(), Vec::from_iter(self.roots.iter().copied()));
        while let Some(node) = due.pop() {
            if self.constant(node).is_none() && met.insert(node) {
                due.extend(self.reads(node));
            }
        }
        self.nodes = self.flow.order().iter().copied().filter(|node| met.contains(node)).collect();
    }

    /// It starts from the hope that no register ever changes, and gives up what that does not bear out.
    fn find_constants(&mut self, idle: &[usize]) {
        let mut readers = FxHashMap::<NodeId, Vec<NodeId>>::default();
        for node in self.nodes.clone() {
            // Every operand counts, since a choice may not stay fixed.
            let reads = self.reads(node).into_iter().chain(self.operands(node));
            reads.collect::<Vec<_>>().into_iter().for_each(|read| readers.entry(read).or_default().push(node));
            let hope = match self.flow.node(node).op {
                Op::Prev { initial, .. } => Some(initial),
                _ => self.worked_out(node, idle),
            };
            self.constants.extend(hope.map(|bits| (node, bits)));
        }
        let mut due: Vec<_> = self.state().collect();
        while let Some(node) = due.pop() {
            if self.constant(node).is_some() && self.constant(node) != self.worked_out(node, idle) {
                self.constants.remove(&node);
                due.extend(readers.get(&node).into_iter().flatten());
            }
        }
    }

    fn worked_out(&self, id: NodeId, idle: &[usize]) -> Option<Bits> {
        let (node, control) = (self.flow.node(id), self.subject.control_of.get(&id));
        let is_idle = control.is_some_and(|control| idle.contains(control));
        let any_is = |bits| node.repr == Repr::Bool && self.operands(id).any(|it| self.constant(it) == Some(bits));
        match node.op {
            Op::Input { initial } => is_idle.then_some(initial),
            Op::Prev { initial, .. } => {
                let stays = self.reads(id).into_iter().all(|read| self.constant(read) == Some(initial));
                let is_shifted = self.subject.restorer(id).is_some_and(|(it, _)| it.kind == VariableKind::Moment);
                (stays && !is_shifted && (is_idle || control.is_none())).then_some(initial)
            }
            Op::System(_) | Op::Loop { .. } | Op::Carried { .. } => None,
            Op::And if any_is(0) => Some(0),
            Op::Or if any_is(1) => Some(1),
            _ if let Some(chosen) = self.fixed_choice(id) => self.constant(chosen),
            _ => {
                let operands: Vec<_> = self.operands(id).map(|it| self.constant(it)).collect::<Option<_>>()?;
                let result = step(node, operands.len(), |position| Sample::good(operands[position]));
                (!result.is_bad).then_some(result.bits)
            }
        }
    }
}
