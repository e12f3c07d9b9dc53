//! The few scalar operations that every block is made of.
//!
//! A block's behaviour is a small circuit of these. The engine and quality therefore have one rule for each
//! operation, and none for any block.

mod builder;
mod dataflow;
mod deciding;
mod evaluate;
mod loops;
pub mod text;

pub use builder::{Builder, Circuit, Purpose, Signal, Wire};
pub use dataflow::Dataflow;
pub use deciding::{Deciding, Sample, deciding, step};
pub use evaluate::with_standard_nan;
pub use loops::LoopEnding;

use crate::value::{Bits, Repr};

/// A node's position in its circuit or, after expansion, in the dataflow graph.
pub type NodeId = u32;

/// A loop, by its [`Op::Loop`] node, or none for what runs once in a scan.
pub type Scope = Option<NodeId>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    /// The representation of the result.
    pub repr: Repr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(Bits),
    /// A value from outside the circuit.
    Input {
        initial: Bits,
    },
    System(System),
    /// What `source` was at the end of the scan before. This is the only state that there is.
    Prev {
        source: NodeId,
        initial: Bits,
    },
    /// Repeats the nodes in its scope while the `Carried` node `running` is TRUE. Its operands are all that they read
    /// from outside, and its value is a [`LoopEnding`].
    Loop {
        running: NodeId,
    },
    /// `[loop, initial]`. In each pass but the first, and after the last, it is what `next` was in the pass before.
    Carried {
        next: NodeId,
    },
    /// A pin or a named wire, so that it has a place of its own to be watched and forced.
    Copy,
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Min,
    Max,
    Neg,
    Abs,
    Power,
    Math(Math),
    /// Compares two operands of this representation.
    Compare(Comparison, Repr),
    /// Shifts a bit string by an I64.
    Shift(Shift),
    /// `[condition, if_false, if_true]`
    Select,
    /// A `Select` on EN between the held value and the new one, told apart so that tools can see through it.
    Gate,
    /// `[position, items...]`, where the position is an I64 that counts from 0.
    Pick,
    /// Converts from this representation.
    Convert(Repr),
    /// Whether an operand of this representation is bad.
    IsBad(Repr),
    /// `[value, condition]`
    MarkBad,
    MarkGood,
    Text(text::TextOp),
}

/// What the engine itself supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    Clock,
    Seed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Left,
    Right,
    RotateLeft,
    RotateRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Sqrt,
    Ln,
    Log,
    Exp,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Trunc,
    Floor,
}

impl Op {
    /// Whether the value is carried from one scan to the next.
    pub fn is_state(self) -> bool {
        matches!(self, Self::Input { .. } | Self::Prev { .. })
    }
}

impl Node {
    pub fn operand_repr(self, position: usize) -> Repr {
        match (self.op, position) {
            (Op::Compare(_, repr) | Op::Convert(repr) | Op::IsBad(repr), _) => repr,
            (Op::Select | Op::Gate, 0) | (Op::MarkBad, 1) => Repr::Bool,
            (Op::Text(op), _) => op.operand_repr(position),
            (Op::Pick, 0) | (Op::Shift(_), 1) => Repr::I64,
            _ => self.repr,
        }
    }
}
