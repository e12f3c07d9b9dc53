//! Operations on strings, whose bytes lie eight to a leaf.

use super::evaluate::Computed;
use crate::value::{Bits, Repr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextOp {
    /// `[leaves...]`
    Length,
}

impl TextOp {
    pub fn operand_repr(self, _position: usize) -> Repr {
        Repr::U64
    }

    pub fn compute(self, _result: Repr, count: usize, operand: impl Fn(usize) -> Bits) -> Computed {
        let bytes = (0..count).flat_map(|leaf| operand(leaf).to_le_bytes());
        Ok(bytes.take_while(|byte| *byte != 0).count() as Bits)
    }
}
