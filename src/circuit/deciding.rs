//! Which operands decide a result. Quality and "why" both follow this one rule.

use super::evaluate::compute;
use super::{Node, Op};
use crate::value::{Bits, Repr};

/// A leaf's value and its quality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    pub bits: Bits,
    pub is_bad: bool,
}

impl Sample {
    pub fn good(bits: Bits) -> Self {
        Self { bits, is_bad: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deciding {
    All,
    /// Each operand with this value would decide alone, as a FALSE does for an AND.
    AnyWith(Bits),
    /// The selector, which is operand 0, and the operand at this position.
    Chosen(usize),
}

pub fn deciding(node: Node, count: usize, operand: impl Fn(usize) -> Bits) -> Deciding {
    let any_with = |bits| if (0..count).any(|n| operand(n) == bits) { Deciding::AnyWith(bits) } else { Deciding::All };
    match node.op {
        Op::And if node.repr == Repr::Bool => any_with(0),
        Op::Or if node.repr == Repr::Bool => any_with(1),
        Op::Select | Op::Gate | Op::Pick if operand(0) < count as u64 - 1 => Deciding::Chosen(1 + operand(0) as usize),
        Op::Pick => Deciding::Chosen(0),
        _ => Deciding::All,
    }
}

/// The value and quality of a node with `count` operands.
pub fn step(node: Node, count: usize, operand: impl Fn(usize) -> Sample) -> Sample {
    match node.op {
        Op::IsBad(_) => return Sample::good(operand(0).is_bad.into()),
        Op::MarkGood => return Sample::good(operand(0).bits),
        // Whoever runs a loop knows better. This is one that has had no pass.
        Op::Loop { .. } => return Sample::good(0),
        Op::Carried { .. } => return operand(1),
        _ => {}
    }
    let bits = match compute(node, count, |n| operand(n).bits) {
        Ok(bits) => bits,
        Err(bits) => return Sample { bits, is_bad: true },
    };
    let mut operands = (0..count).map(&operand);
    let is_bad = match deciding(node, count, |n| operand(n).bits) {
        _ if node.op == Op::MarkBad && operand(1).bits != 0 => true,
        Deciding::All => operands.any(|each| each.is_bad),
        Deciding::AnyWith(bits) => !operands.any(|each| each == Sample::good(bits)),
        Deciding::Chosen(position) => operand(0).is_bad || operand(position).is_bad,
    };
    Sample { bits, is_bad }
}
