//! The work that a scan really has to do: the graph without its pins, with its constants folded, and without the
//! values that are only there to be looked at.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::circuit::{Dataflow, Node, NodeId, Op, Sample, System, step};
use crate::value::{Bits, Repr};

/// A position in [`Operations::values`].
pub type ValueId = u32;

/// A value that no state depends on, such as a timer's unwired ET, is worked out when it is read. That has to be quick,
/// so it takes at most this many levels of operations, with at most this many operands each.
const ON_DEMAND: usize = 3;

pub struct Operations {
    /// The clock and the seed come first, and each value comes after its operands.
    values: Vec<Computation>,
    operands: Vec<ValueId>,
    /// The value that each node of the graph has.
    pub of_node: Vec<ValueId>,
}

pub struct Computation {
    op: Op,
    repr: Repr,
    /// The first node that has this value.
    pub node_id: NodeId,
    /// Whether all the others that have it are fed by that node, so that a force on it may reach them.
    pub is_owned: bool,
    pub is_on_demand: bool,
    operands: Range<u32>,
}

/// Values that stand for more than one node.
#[derive(Default)]
struct Shared {
    constants: FxHashMap<(Repr, Bits), ValueId>,
    /// The inverse of each value, or 0 if none has been made.
    inverses: Vec<ValueId>,
}

impl Computation {
    pub fn node(&self) -> Node {
        Node { op: self.op, repr: self.repr }
    }
}

impl Operations {
    pub const CLOCK: ValueId = 0;
    pub const SEED: ValueId = 1;

    /// The nodes in `separate` get values of their own even if they are only pins or constants.
    pub fn new(flow: &Dataflow, separate: &BTreeSet<NodeId>) -> Self {
        let mut all = Self { values: Vec::new(), operands: Vec::new(), of_node: vec![0; flow.len()] };
        all.add(Node { op: Op::System(System::Clock), repr: Repr::I64 }, 0, &[]);
        all.add(Node { op: Op::System(System::Seed), repr: Repr::U64 }, 0, &[]);
        let mut shared = Shared { inverses: vec![0; 2 * flow.len() + 2], ..Shared::default() };
        let mut operands = Vec::new();
        for id in flow.order().iter().copied() {
            let mut node = flow.node(id);
            let is_separate = !separate.is_empty() && separate.contains(&id);
            match node.op {
                // Most nodes are pins, so they take the shortest way.
                Op::Copy if !is_separate => {
                    all.of_node[id as usize] = all.of_node[flow.operand(id, 0) as usize];
                    continue;
                }
                Op::Gate => node.op = Op::Select,
                _ => {}
            }
            operands.clear();
            operands.extend(flow.operands(id).map(|operand| all.of_node[operand as usize]));
            all.of_node[id as usize] = match all.existing(node, &operands, &mut shared, is_separate) {
                Some(value) if !is_separate => value,
                Some(value) => all.add_owned(Node { op: Op::Copy, ..node }, id, &[value]),
                None => all.add_owned(node, id, &operands),
            };
        }
        all.mark_on_demand(separate);
        all
    }

    /// A value that saves computing `node`, which is otherwise the next to be added.
    fn existing(
        &mut self,
        node: Node,
        operands: &[ValueId],
        shared: &mut Shared,
        is_separate: bool,
    ) -> Option<ValueId> {
        match node.op {
            Op::Copy => return Some(operands[0]),
            Op::System(system) => return Some(if system == System::Clock { Self::CLOCK } else { Self::SEED }),
            Op::Select => return self.constant(operands[0]).map(|condition| operands[1 + condition as usize]),
            _ => {}
        }
        if let Some(bits) = self.folded(node, operands) {
            let constant = Node { op: Op::Constant(bits), repr: node.repr };
            return Some(*shared.constants.entry((node.repr, bits)).or_insert_with(|| self.add(constant, 0, &[])));
        }
        if node.op == Op::Not && !is_separate {
            let inverse = &mut shared.inverses[operands[0] as usize];
            if *inverse != 0 {
                self.values[*inverse as usize].is_owned = false;
                return Some(*inverse);
            }
            *inverse = self.values.len() as ValueId;
        }
        None
    }

    fn add(&mut self, Node { op, repr }: Node, node_id: NodeId, operands: &[ValueId]) -> ValueId {
        let first = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        let operands = first..self.operands.len() as u32;
        self.values.push(Computation { op, repr, node_id, is_owned: false, is_on_demand: false, operands });
        self.values.len() as ValueId - 1
    }

    fn add_owned(&mut self, node: Node, node_id: NodeId, operands: &[ValueId]) -> ValueId {
        let value = self.add(node, node_id, operands);
        self.values[value as usize].is_owned = true;
        value
    }

    fn folded(&self, node: Node, operands: &[ValueId]) -> Option<Bits> {
        let is_fixed = matches!(node.op, Op::Constant(_)) || !operands.is_empty();
        if !is_fixed || !operands.iter().all(|operand| self.constant(*operand).is_some()) {
            return None;
        }
        let result = step(node, operands.len(), |n| Sample::good(self.constant(operands[n]).unwrap_or_default()));
        (!result.is_bad).then_some(result.bits)
    }

    fn mark_on_demand(&mut self, separate: &BTreeSet<NodeId>) {
        let needed = ON_DEMAND as u8;
        let mut levels_above = vec![0; self.values.len()];
        let sources = self.values.iter().filter_map(|value| match value.op {
            Op::Prev { source, .. } => Some(source),
            _ => None,
        });
        sources
            .chain(separate.iter().copied())
            .for_each(|id| levels_above[self.of_node[id as usize] as usize] = needed);
        for value in self.ids().rev() {
            let (above, operands) = (levels_above[value as usize], self.operands(value));
            let is_on_demand = above < needed && (1..=ON_DEMAND).contains(&operands.len());
            for operand in operands {
                let level = &mut levels_above[*operand as usize];
                *level = (*level).max(if is_on_demand { above + 1 } else { needed });
            }
            self.values[value as usize].is_on_demand = is_on_demand;
        }
    }

    pub fn get(&self, value: ValueId) -> &Computation {
        &self.values[value as usize]
    }

    pub fn constant(&self, value: ValueId) -> Option<Bits> {
        if let Op::Constant(bits) = self.get(value).op { Some(bits) } else { None }
    }

    pub fn operands(&self, value: ValueId) -> &[ValueId] {
        let Range { start, end } = self.get(value).operands;
        &self.operands[start as usize..end as usize]
    }

    /// Whether a scan has to work the value out.
    pub fn is_computed(&self, value: ValueId) -> bool {
        !self.get(value).operands.is_empty() && !self.get(value).is_on_demand
    }

    pub fn ids(&self) -> Range<ValueId> {
        0..self.values.len() as ValueId
    }
}
