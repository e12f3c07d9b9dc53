//! Following a value through the passes of a loop, which is run again for that.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::frontier::{NodeAtScan, deciders_among, frontier, has_own_line};
use super::past::Past;
use crate::circuit::{Dataflow, NodeId, Op};
use crate::compile::Engine;
use crate::engine::{PassId, PassValues, Trace};
use crate::model::NodeValues;

/// The nodes that are looked at in the search for what a loop's result rests on.
const MOST_VISITS: usize = 200_000;

/// An outermost loop in one scan.
pub struct TracedLoop {
    engine: Rc<Engine>,
    trace: Rc<Trace>,
}

/// What decides a value, up to the nearest lines.
#[derive(Default)]
pub struct Leads {
    /// The assignments and conditions in loops that it comes from.
    pub inside: Vec<NodeAtScan>,
    /// What only helps to understand it: a variable at the start of a pass, and why a loop left one alone.
    pub beside: Vec<NodeAtScan>,
    pub outside: Vec<NodeAtScan>,
}

impl Leads {
    /// Goes on from each of `leads` that is in a loop.
    pub fn through_loops(past: &mut Past, leads: Vec<NodeAtScan>) -> Self {
        let (mut found, mut due, mut seen) = (Self::default(), leads, FxHashSet::default());
        due.reverse();
        while let Some(lead) = due.pop() {
            let engine = past.at(lead.scan);
            if !seen.insert((lead.node, lead.pass)) {
                continue;
            }
            match past.loop_around(lead.node, lead.scan) {
                Some(traced) => due.extend(traced.step(lead, &mut found).into_iter().rev()),
                None if lead.pass.is_none() && is_nearest(&engine, lead.node) => found.outside.push(lead),
                None => {
                    due.extend(frontier(&engine, [NodeAtScan { pass: None, ..lead }].into_iter()).into_iter().rev())
                }
            }
        }
        found
    }
}

impl Past<'_> {
    /// The outermost loop around a node, if there is one.
    pub fn loop_around(&mut self, node: NodeId, scan: u64) -> Option<TracedLoop> {
        self.trace_around(node, scan).map(|trace| TracedLoop::new(self.at(scan), trace))
    }
}

fn is_nearest(engine: &Engine, node: NodeId) -> bool {
    engine.program().dataflow.operands(node).len() == 0 || has_own_line(engine, node)
}

impl TracedLoop {
    pub fn new(engine: Rc<Engine>, trace: Rc<Trace>) -> Self {
        Self { engine, trace }
    }

    fn flow(&self) -> &Dataflow {
        &self.engine.program().dataflow
    }

    pub fn values(&self, pass: PassId) -> PassValues<'_> {
        PassValues::new(self.flow(), &*self.engine, &self.trace, pass)
    }

    /// The number of a pass, after those of the passes around it.
    pub fn numbers(&self, pass: PassId) -> Vec<u32> {
        self.trace.numbers(pass)
    }

    /// The last pass of the loop around a node whose numbers start like these.
    pub fn pass_of(&self, node: NodeId, numbers: &[u32]) -> Option<PassId> {
        let fits = |pass: &PassId| self.numbers(*pass).iter().zip(numbers).all(|(own, wanted)| own == wanted);
        self.trace.passes_of(self.flow().scope(node)?).find(fits)
    }

    /// Files a node of the loop if it is worth a line, or else gives what lies behind it.
    fn step(&self, lead: NodeAtScan, found: &mut Leads) -> Vec<NodeAtScan> {
        let flow = self.flow();
        let is_carried = |node: NodeId| matches!(flow.node(node).op, Op::Carried { .. });
        let lead = NodeAtScan { pass: self.pass_for(lead.node, lead.pass), ..lead };
        let is_variable = flow.node(lead.node).op == Op::Copy && is_carried(flow.operand(lead.node, 0));
        let is_own_pass = lead.pass.is_some_and(|pass| Some(self.trace.loop_of(pass)) == flow.scope(lead.node));
        if !is_own_pass || !has_own_line(&self.engine, lead.node) {
            return self.behind(&lead, found);
        }
        if is_variable { &mut found.beside } else { &mut found.inside }.push(lead);
        Vec::new()
    }

    /// The pass that a node has its value in, as it is seen from `pass`. After its loop that is the pass around the loop.
    fn pass_for(&self, node: NodeId, pass: Option<PassId>) -> Option<PassId> {
        let loops: Vec<_> = self.flow().loops_around(node).collect();
        std::iter::successors(pass, |inner| self.trace.outer(*inner))
            .find(|it| loops.contains(&self.trace.loop_of(*it)))
    }

    /// The operands that decide a node of the loop.
    pub fn behind(&self, lead: &NodeAtScan, found: &mut Leads) -> Vec<NodeAtScan> {
        let flow = self.flow();
        let on_to = |(node, pass), bits| NodeAtScan { pass, ..lead.on_to(node, bits) };
        if let Op::Carried { next } = flow.node(lead.node).op {
            let last = self.pass_before(lead.node, lead.pass);
            let mut earlier = std::iter::successors(last, |pass| self.trace.before(*pass));
            if let Some(pass) = earlier.find(|pass| !self.keeps(lead.node, *pass)).filter(|_| self.trace.is_complete) {
                return vec![on_to((next, Some(pass)), lead.bits)];
            }
            let conditions = self.reasons_for_keeping(lead.node, last, lead.pass).into_iter();
            found.beside.extend(conditions.map(|condition| on_to(condition, !0)));
            return vec![on_to((flow.operand(lead.node, 1), lead.pass), lead.bits)];
        }
        let operands = match lead.pass {
            Some(pass) => deciders_among(flow, &self.values(pass), lead.node, lead.bits),
            None => deciders_among(flow, &*self.engine, lead.node, lead.bits),
        };
        operands.into_iter().map(|(node, bits)| on_to((node, lead.pass), bits)).collect()
    }

    /// The last pass that can have given a carried node the value that it has in `pass`.
    fn pass_before(&self, carried: NodeId, pass: Option<PassId>) -> Option<PassId> {
        let carrier = self.flow().scope(carried)?;
        match self.pass_for(carried, pass) {
            Some(own) if self.trace.loop_of(own) == carrier => self.trace.before(own),
            outer => self.trace.last_pass(carrier, outer),
        }
    }

    /// Whether a pass hands a carried value on untouched.
    fn keeps(&self, carried: NodeId, pass: PassId) -> bool {
        self.choices(carried, pass).is_some()
    }

    /// The conditions by which a pass hands a carried value on untouched, if it does.
    fn choices(&self, carried: NodeId, pass: PassId) -> Option<Vec<NodeId>> {
        let (flow, values, mut conditions) = (self.flow(), self.values(pass), Vec::new());
        let Op::Carried { next: mut node } = flow.node(carried).op else { return None };
        while node != carried {
            node = match flow.node(node).op {
                _ if flow.loops_around(node).all(|around| Some(around) != flow.scope(carried)) => return None,
                Op::Copy => flow.operand(node, 0),
                Op::Select | Op::Gate => {
                    conditions.push(flow.operand(node, 0));
                    flow.operand(node, 1 + values.sample(flow.operand(node, 0)).bits as usize)
                }
                Op::Carried { .. } if flow.scope(node) != flow.scope(carried) => {
                    let mut inner =
                        std::iter::successors(self.pass_before(node, Some(pass)), |it| self.trace.before(*it));
                    inner.all(|inner| self.keeps(node, inner)).then(|| flow.operand(node, 1))?
                }
                _ => return None,
            };
        }
        Some(conditions)
    }

    /// The named conditions of the last pass or, with no pass, those on which the loop would have started.
    fn reasons_for_keeping(
        &self,
        carried: NodeId,
        last: Option<PassId>,
        from: Option<PassId>,
    ) -> Vec<(NodeId, Option<PassId>)> {
        let flow = self.flow();
        let (mut due, pass) = match (last, flow.scope(carried).map(|it| flow.node(it).op)) {
            (Some(last), _) => (self.choices(carried, last).unwrap_or_default(), Some(last)),
            (_, Some(Op::Loop { running }))
                if self.pass_for(carried, from) == self.pass_for(flow.operand(running, 1), from) =>
            {
                (vec![flow.operand(running, 1)], from)
            }
            _ => return Vec::new(),
        };
        let (values, mut found) = (pass.map(|pass| self.values(pass)), Vec::new());
        while let Some(node) = due.pop().filter(|_| found.len() < 4) {
            if has_own_line(&self.engine, node) {
                found.push((node, self.pass_for(node, pass)));
            } else if !matches!(flow.node(node).op, Op::Carried { .. }) {
                let values: &dyn NodeValues = values.as_ref().map_or(&*self.engine, |values| values);
                due.extend(deciders_among(flow, values, node, !0).into_iter().map(|(operand, _)| operand));
            }
        }
        found
    }

    /// The first node outside the loop that one of its results rests on, and that `is_wanted`.
    pub fn source(&self, result: &NodeAtScan, is_wanted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let (mut due, mut seen) = (vec![NodeAtScan::new(result.node, result.scan)], FxHashSet::default());
        while let Some(lead) = due.pop().filter(|_| seen.len() < MOST_VISITS) {
            if self.flow().loops_around(lead.node).last() != self.flow().loops_around(result.node).last() {
                if is_wanted(lead.node) {
                    return Some(lead.node);
                }
            } else if seen.insert((lead.node, self.pass_for(lead.node, lead.pass))) {
                let lead = NodeAtScan { route: Vec::new(), pass: self.pass_for(lead.node, lead.pass), ..lead };
                due.extend(self.behind(&lead, &mut Leads::default()).into_iter().rev());
            }
        }
        None
    }
}
