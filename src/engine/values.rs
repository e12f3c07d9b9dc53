//! The table of values that a scan could work out, each from its operands.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::circuit::{Node, NodeId, Op, System};
use crate::value::{Bits, Repr};

/// A position in [`Values`].
pub type ValueId = u32;

pub struct Values {
    /// The clock and the seed come first. Each value but a loop comes after its operands.
    list: Vec<Computation>,
    operands: Vec<ValueId>,
    constants: FxHashMap<(Repr, Bits), ValueId>,
    /// The value that each node of the graph has.
    pub of_node: Vec<ValueId>,
}

pub struct Computation {
    op: Op,
    repr: Repr,
    /// The first node that has this value, or the one that it is a step towards.
    pub node_id: NodeId,
    /// Whether all the others that have it are fed by that node, so that a force on it may reach them.
    pub is_owned: bool,
    /// Whether it has to stay as it is, because it may be forced.
    pub is_separate: bool,
    /// Whether it is a part of an array whose readers go by its writes instead.
    pub is_bypassed: bool,
    pub is_on_demand: bool,
    operands: Range<u32>,
}

impl Computation {
    pub fn node(&self) -> Node {
        Node { op: self.op, repr: self.repr }
    }
}

impl Values {
    pub const CLOCK: ValueId = 0;
    pub const SEED: ValueId = 1;

    pub fn new(node_count: usize) -> Self {
        let (list, operands, constants) = Default::default();
        let mut values = Self { list, operands, constants, of_node: vec![0; node_count] };
        values.add(Node { op: Op::System(System::Clock), repr: Repr::I64 }, 0, &[]);
        values.add(Node { op: Op::System(System::Seed), repr: Repr::U64 }, 0, &[]);
        values
    }

    pub fn add(&mut self, Node { op, repr }: Node, node_id: NodeId, operands: &[ValueId]) -> ValueId {
        let ([is_owned, is_separate, is_bypassed, is_on_demand], value) = ([false; 4], self.list.len() as ValueId);
        let it = Computation { op, repr, node_id, is_owned, is_separate, is_bypassed, is_on_demand, operands: 0..0 };
        self.list.push(it);
        self.set_operands(value, operands);
        value
    }

    pub fn set_operands(&mut self, value: ValueId, operands: &[ValueId]) {
        let first = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.list[value as usize].operands = first..self.operands.len() as u32;
    }

    pub fn constant_of(&mut self, repr: Repr, bits: Bits) -> ValueId {
        self.constants.get(&(repr, bits)).copied().unwrap_or_else(|| {
            let value = self.add(Node { op: Op::Constant(bits), repr }, 0, &[]);
            self.constants.insert((repr, bits), value);
            value
        })
    }

    /// A force on it would no longer reach its readers.
    pub fn bypass(&mut self, value: ValueId) {
        let it = self.get_mut(value);
        (it.is_bypassed, it.is_owned) = (true, false);
    }

    pub fn get(&self, value: ValueId) -> &Computation {
        &self.list[value as usize]
    }

    pub fn get_mut(&mut self, value: ValueId) -> &mut Computation {
        &mut self.list[value as usize]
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
        0..self.list.len() as ValueId
    }
}
