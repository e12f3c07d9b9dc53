//! Operations on strings, whose bytes lie eight to a leaf, and on decimal digits.

use super::evaluate::Computed;
use crate::value::{Bits, Repr, Scalar, Style, from_string, to_string};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextOp {
    /// `[leaves...]`
    Length,
    /// `[at, from, count, leaves...]`, all counted from 0. It gives this leaf of a string of zeros in which `count`
    /// bytes of the operand, from `from` on, stand at `at`. An OR puts pieces together.
    Piece(u16),
    /// `[leaves..., leaves...]`, with so many in the first string. Where the second starts in it, from 1, or else 0.
    Find(u16),
    /// `[leaves..., leaves...]`, as many of each. Whether the first string comes before the second.
    Precedes,
    /// `[value]`. This leaf of its text.
    Write(Scalar, Style, u8),
    /// `[leaves...]`. The value that the text stands for.
    Read(Scalar, Style),
    /// `[number]`. Its last 16 decimal digits, with four bits for each.
    ToBcd,
    /// `[digits]`. A digit above 9 counts for what it is.
    FromBcd,
}

impl TextOp {
    pub fn operand_repr(self, position: usize) -> Repr {
        match self {
            Self::Piece(_) if position < 3 => Repr::I64,
            Self::Write(ty, ..) => ty.repr(),
            _ => Repr::U64,
        }
    }

    pub fn compute(self, _result: Repr, count: usize, operand: impl Fn(usize) -> Bits) -> Computed {
        let string = |leaves: std::ops::Range<usize>| Leaves { first: leaves.start, count: leaves.len(), of: &operand };
        Ok(match self {
            Self::Length => string(0..count).length() as Bits,
            Self::Piece(leaf) => {
                let [at, from, length] = [0, 1, 2].map(|position| i128::from(operand(position) as i64));
                let start = i128::from(leaf) * 8 - at;
                string(3..count).eight_from(from + start) & low_bytes(length - start) & !low_bytes(-start)
            }
            Self::Find(first) => string(0..first.into()).find(&string(first.into()..count)),
            Self::Precedes => {
                let in_order = |leaf: usize| operand(leaf).swap_bytes();
                (0..count / 2).map(in_order).lt((count / 2..count).map(in_order)).into()
            }
            Self::Write(ty, style, leaf) => {
                Bits::from_le_bytes(to_string(ty, operand(0), style).bytes.as_chunks().0[usize::from(leaf)])
            }
            Self::Read(ty, style) => from_string(
                (0..count).flat_map(|leaf| operand(leaf).to_le_bytes()).take_while(|it| *it != 0),
                ty,
                style,
            ),
            Self::ToBcd => (0..16).map(|place| (operand(0) / 10_u64.pow(place) % 10) << (4 * place)).sum(),
            Self::FromBcd => (0..16).map(|place| (operand(0) >> (4 * place) & 15) * 10_u64.pow(place)).sum(),
        })
    }
}

/// A string among the operands.
struct Leaves<'a, F> {
    first: usize,
    count: usize,
    of: &'a F,
}

impl<F: Fn(usize) -> Bits> Leaves<'_, F> {
    /// There are zeros beyond both ends.
    fn leaf(&self, at: i128) -> Bits {
        if (0..self.count as i128).contains(&at) { (self.of)(self.first + at as usize) } else { 0 }
    }

    fn eight_from(&self, byte: i128) -> Bits {
        let [low, high] = [0, 1].map(|next| u128::from(self.leaf((byte >> 3) + next)));
        ((high << 64 | low) >> ((byte & 7) * 8)) as Bits
    }

    fn length(&self) -> i128 {
        let used = |at: i128| 8 - i128::from(self.leaf(at).leading_zeros() / 8);
        (0..self.count as i128).map(used).take_while(|bytes| *bytes > 0).sum()
    }

    fn find(&self, wanted: &Self) -> Bits {
        let length = wanted.length();
        let is_at = |start: &i128| {
            let is_same =
                |done: i128| self.eight_from(start + done) & low_bytes(length - done) == wanted.eight_from(done);
            length > 0 && (0..length).step_by(8).all(is_same)
        };
        (0..=self.length() - length).find(is_at).map_or(0, |start| start as Bits + 1)
    }
}

/// A mask for the first bytes of a leaf.
fn low_bytes(count: i128) -> Bits {
    ((1_u128 << (count.clamp(0, 8) * 8)) - 1) as Bits
}
