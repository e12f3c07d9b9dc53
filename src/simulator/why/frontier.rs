//! Within one scan: from a signal to the nearest ones that decide it and are worth a line of their own.

use rustc_hash::FxHashSet;

use serde::{Deserialize, Serialize};

use crate::circuit::{Dataflow, Deciding, NodeId, Op, Shift, deciding};
use crate::compile::{Engine, Program};
use crate::engine::PassId;
use crate::model::{NodeValues, Role};
use crate::value::{Bits, Repr};

/// A node in a scan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeAtScan {
    pub node: NodeId,
    pub scan: u64,
    /// The value is known to last to this scan.
    pub until: u64,
    /// Those of its bits that matter, so that one bit can be followed through a vector.
    pub bits: Bits,
    /// The pins and operations that were passed on the way to it.
    pub route: Vec<NodeId>,
    /// For a node in a loop, the pass. With none it is as the loop has left it.
    pub pass: Option<PassId>,
}

impl NodeAtScan {
    pub fn new(node: NodeId, scan: u64) -> Self {
        Self { node, scan, until: scan, bits: !0, route: Vec::new(), pass: None }
    }

    pub fn on_to(&self, node: NodeId, bits: Bits) -> Self {
        Self { bits, route: self.route.iter().copied().chain([self.node]).collect(), ..Self::new(node, self.scan) }
    }

    pub fn in_scan(self, scan: u64) -> Self {
        Self { scan, until: scan, ..self }
    }
}

/// The operands that decide some bits of a node, each with its own bits that matter. Bad quality comes first.
pub fn deciders(engine: &Engine, id: NodeId, bits: Bits) -> Vec<(NodeId, Bits)> {
    deciders_among(&engine.program().dataflow, engine, id, bits)
}

/// The same by the values of one pass of a loop.
pub fn deciders_among(flow: &Dataflow, engine: &dyn NodeValues, id: NodeId, bits: Bits) -> Vec<(NodeId, Bits)> {
    let (node, operands) = (flow.node(id), flow.operands(id).collect::<Vec<_>>());
    let value = |position: usize| engine.sample(operands[position]).bits;
    let all = 0..operands.len();
    let mut found: Vec<_> = match (deciding(node, operands.len(), value), node.op) {
        (Deciding::AnyWith(decisive), _) => all.filter(|n| value(*n) == decisive).map(|n| (n, !0)).collect(),
        (Deciding::Chosen(0), _) => vec![(0, !0)],
        (Deciding::Chosen(position), _) => vec![(position, bits), (0, !0)],
        (Deciding::All, Op::MarkBad) if !engine.sample(id).is_bad => vec![(0, bits)],
        (Deciding::All, _) if node.repr == Repr::Bool || engine.sample(id).is_bad => all.map(|n| (n, !0)).collect(),
        (Deciding::All, Op::Min | Op::Max) if operands.iter().any(|it| engine.sample(*it) == engine.sample(id)) => {
            all.filter(|n| value(*n) == engine.sample(id).bits).map(|n| (n, !0)).collect()
        }
        (Deciding::All, op) => {
            let ones = engine.sample(id).bits & bits;
            let values: Vec<_> = all.clone().map(value).collect();
            all.map(|n| (n, bits_that_matter(op, n, bits, ones, &values))).filter(|(_, bits)| *bits != 0).collect()
        }
    };
    let is_bad = |(position, _): &(usize, Bits)| engine.sample(operands[*position]).is_bad;
    if engine.sample(id).is_bad && found.iter().any(is_bad) {
        found.retain(is_bad);
    }
    found.into_iter().map(|(position, bits)| (operands[position], bits)).collect()
}

/// `ones` are those of `bits` that are set in the result.
fn bits_that_matter(op: Op, position: usize, bits: Bits, ones: Bits, values: &[Bits]) -> Bits {
    let distance = || u32::try_from(values[1]).unwrap_or(u32::MAX);
    match op {
        Op::And if ones != 0 => ones,
        Op::And => {
            // What the other of two operands masks off anyway is of no interest, unless that leaves nothing.
            let zeros = bits & !values[position];
            let unmasked = if let [one, other] = values { zeros & (one | other) } else { 0 };
            if unmasked == 0 { zeros } else { unmasked }
        }
        Op::Or if ones != 0 => ones & values[position],
        Op::Or | Op::Xor | Op::Not | Op::Copy => bits,
        Op::Shift(Shift::Left) if position == 0 => bits.unbounded_shr(distance()),
        Op::Shift(Shift::Right) if position == 0 => bits.unbounded_shl(distance()),
        _ => !0,
    }
}

/// The signals, the feedback wires, the results of loops and the sources that lie nearest behind `starts`, which are included.
pub fn frontier(engine: &Engine, starts: impl DoubleEndedIterator<Item = NodeAtScan>) -> Vec<NodeAtScan> {
    let flow = &engine.program().dataflow;
    let (mut stack, mut seen, mut found) = (starts.rev().collect::<Vec<_>>(), FxHashSet::default(), Vec::new());
    while let Some(lead) = stack.pop() {
        if !seen.insert(lead.node) {
            continue;
        }
        if flow.operands(lead.node).len() == 0 || flow.scope(lead.node).is_some() || has_own_line(engine, lead.node) {
            found.push(lead);
        } else {
            stack.extend(behind(engine, &lead).rev());
        }
    }
    found
}

pub fn behind(engine: &Engine, lead: &NodeAtScan) -> impl DoubleEndedIterator<Item = NodeAtScan> {
    deciders(engine, lead.node, lead.bits).into_iter().map(|(node, bits)| lead.on_to(node, bits))
}

/// A pin or a second name only passes a value on, unless it is forced or is where a constant comes in.
pub fn has_own_line(engine: &Engine, node: NodeId) -> bool {
    let (program, flow) = (engine.program(), &engine.program().dataflow);
    let Some(role) = role_of(program, node, engine.overrides().contains_key(&node)) else { return false };
    if engine.overrides().contains_key(&node) || flow.node(node).op != Op::Copy {
        return true;
    }
    let fed_by = flow.operand(node, 0);
    matches!(flow.node(fed_by).op, Op::Constant(_))
        || (role != Role::Input && role_of(program, fed_by, false).is_none())
}

/// None for a node with no name, or with one that is hidden unless it `is_forced`.
fn role_of(program: &Program, node: NodeId, is_forced: bool) -> Option<Role> {
    let site = program.top.site(node);
    let member = site.places[site.signal()?.2].member;
    (is_forced || member.declaration.as_ref().is_none_or(|it| !it.is_hidden)).then_some(member.role)
}
