//! The work that a scan really has to do: the graph without its pins, and with its constants folded.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::circuit::{Node, NodeId, Op, Sample, System, step};
use crate::compile::{Dataflow, Family};
use crate::value::{Bits, Repr};

/// A position in [`Operations::values`].
pub type ValueId = u32;

pub struct Operations {
    /// The clock and the seed come first, and each value comes after its operands.
    pub values: Vec<Computation>,
    operands: Vec<ValueId>,
    /// The value that each node of the graph has.
    pub of_node: Vec<ValueId>,
}

pub struct Computation {
    pub node: Node,
    /// The node whose value this is, and no other's but those that it feeds.
    pub owner: Option<NodeId>,
    pub family: Family,
    operands: Range<u32>,
}

impl Operations {
    pub const CLOCK: ValueId = 0;
    pub const SEED: ValueId = 1;

    /// The nodes in `separate` get values of their own even if they are only pins or constants.
    pub fn new(flow: &Dataflow, families: &[Family], separate: &BTreeSet<NodeId>) -> Self {
        let mut all = Self { values: Vec::new(), operands: Vec::new(), of_node: vec![0; flow.len()] };
        all.add(Node { op: Op::System(System::Clock), repr: Repr::I64 }, None, 0, &[]);
        all.add(Node { op: Op::System(System::Seed), repr: Repr::U64 }, None, 0, &[]);
        let mut constants = FxHashMap::default();
        let mut operands = Vec::new();
        for id in flow.order().iter().copied() {
            let (mut node, family) = (flow.node(id), families[id as usize]);
            operands.clear();
            operands.extend(flow.operands(id).map(|operand| all.of_node[operand as usize]));
            let shared = match (node.op, all.folded(node, &operands)) {
                (Op::Copy, _) => Some(operands[0]),
                (Op::System(system), _) => Some(if system == System::Clock { Self::CLOCK } else { Self::SEED }),
                (_, Some(bits)) => {
                    let constant = Node { op: Op::Constant(bits), repr: node.repr };
                    Some(*constants.entry(constant).or_insert_with(|| all.add(constant, None, 0, &[])))
                }
                _ => None,
            };
            all.of_node[id as usize] = match shared {
                Some(shared) if !separate.contains(&id) => shared,
                Some(shared) => all.add(Node { op: Op::Copy, ..node }, Some(id), family, &[shared]),
                None => {
                    if node.op == Op::Gate {
                        node.op = Op::Select;
                    }
                    all.add(node, Some(id), family, &operands)
                }
            };
        }
        all
    }

    fn add(&mut self, node: Node, owner: Option<NodeId>, family: Family, operands: &[ValueId]) -> ValueId {
        let first = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.values.push(Computation { node, owner, family, operands: first..self.operands.len() as u32 });
        self.values.len() as ValueId - 1
    }

    fn folded(&self, node: Node, operands: &[ValueId]) -> Option<Bits> {
        let is_fixed = matches!(node.op, Op::Constant(_)) || (node.op != Op::Copy && !operands.is_empty());
        if !is_fixed || !operands.iter().all(|operand| self.constant(*operand).is_some()) {
            return None;
        }
        let result = step(node, operands.len(), |n| Sample::good(self.constant(operands[n]).unwrap_or_default()));
        (!result.is_bad).then_some(result.bits)
    }

    pub fn get(&self, value: ValueId) -> &Computation {
        &self.values[value as usize]
    }

    pub fn constant(&self, value: ValueId) -> Option<Bits> {
        if let Op::Constant(bits) = self.get(value).node.op { Some(bits) } else { None }
    }

    pub fn operands(&self, value: ValueId) -> &[ValueId] {
        let Range { start, end } = self.get(value).operands;
        &self.operands[start as usize..end as usize]
    }

    pub fn ids(&self) -> Range<ValueId> {
        0..self.values.len() as ValueId
    }
}
