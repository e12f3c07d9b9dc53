//! The instructions of a loop.

use std::ops::Range;

use smallvec::SmallVec;

use crate::circuit::{Node, NodeId};
pub use crate::engine::frame::Register;
use crate::value::{Bits, Repr};

/// A node, counted from that of the outermost loop, so that all instances of a block have the same program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RelativeNode(NodeId);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// That of each register.
    pub reprs: Vec<Repr>,
    /// Whether each is a part of an array, and so may be reached by its position.
    pub is_element: Vec<bool>,
    pub constants: Vec<(Register, Bits)>,
    /// The register of each value that any of its loops carries.
    pub carried: Vec<(RelativeNode, Register)>,
    /// They give the outermost loop its first values.
    pub start: Vec<Instruction>,
    pub outermost: Loop,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub node: RelativeNode,
    pub running: Register,
    pub body: Vec<Instruction>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Compute {
        node: Node,
        operands: SmallVec<[Register; 4]>,
        result: Register,
    },
    /// As a `Pick` from these registers.
    Load {
        array: Range<Register>,
        position: Register,
        result: Register,
    },
    /// As a [`Write`](crate::engine::arrays::Write).
    Store {
        array: Range<Register>,
        position: Register,
        value: Register,
    },
    /// The two do not overlap.
    Move {
        from: Range<Register>,
        to: Register,
    },
    Check {
        failed: Register,
        node: RelativeNode,
    },
    Loop(Loop),
}

impl RelativeNode {
    pub fn new(node: NodeId, outermost: NodeId) -> Self {
        Self(node.wrapping_sub(outermost))
    }

    pub fn within(self, outermost: NodeId) -> NodeId {
        outermost.wrapping_add(self.0)
    }
}

impl Loop {
    /// How many instructions it has, at any depth.
    pub fn size(&self) -> usize {
        let size = |instruction: &Instruction| match instruction {
            Instruction::Loop(inner) => inner.size(),
            Instruction::Compute { operands, .. } => operands.len().div_ceil(4),
            _ => 1,
        };
        self.body.iter().map(size).sum()
    }
}

impl Instruction {
    /// Whether it reads or writes any of these registers.
    pub fn touches(&self, registers: &Range<Register>) -> bool {
        let overlaps = |other: &Range<Register>| other.start < registers.end && registers.start < other.end;
        let is_any = |each: &[Register]| each.iter().any(|register| registers.contains(register));
        match self {
            Self::Compute { operands, .. } => is_any(operands),
            Self::Load { array, position, .. } => overlaps(array) || is_any(&[*position]),
            Self::Store { array, position, value } => overlaps(array) || is_any(&[*position, *value]),
            Self::Move { from, to } => overlaps(from) || overlaps(&(*to..*to + from.len() as Register)),
            Self::Check { failed, .. } => is_any(&[*failed]),
            Self::Loop(inner) => inner.body.iter().any(|instruction| instruction.touches(registers)),
        }
    }

    /// Has it use the registers from `to` on, in place of `from`, which is a whole array.
    pub fn rename(&mut self, from: &Range<Register>, to: Register) {
        let one = |register: &mut Register| *register = renamed(*register, from, to);
        let many = |all: &mut Range<Register>| {
            let start = renamed(all.start, from, to);
            *all = start..start + all.len() as Register;
        };
        match self {
            Self::Compute { operands, .. } => operands.iter_mut().for_each(one),
            Self::Load { array, position, .. } => _ = (many(array), one(position)),
            Self::Store { array, position, value } => _ = (many(array), one(position), one(value)),
            Self::Move { from, to } => _ = (many(from), one(to)),
            Self::Check { failed, .. } => one(failed),
            Self::Loop(inner) => inner.body.iter_mut().for_each(|instruction| instruction.rename(from, to)),
        }
    }
}

pub fn renamed(register: Register, from: &Range<Register>, to: Register) -> Register {
    if from.contains(&register) { register - from.start + to } else { register }
}
