//! Where a batch finds its operands.

use std::ops::Range;

use super::Slot;
use super::arrays::majority;
use crate::value::Repr;

/// How many operations a vector loop does at once. A batch is padded to a multiple, so the loop has no tail.
pub const LANES: usize = 32;

pub enum Operands {
    /// One run for each operand.
    Lanes(Box<[OperandRun]>),
    /// The operands of the first operation, then those of the second, and so on.
    Scattered(Box<[Slot]>),
    /// For a copy: one value for all.
    Same(Slot),
    /// For a copy: values that mostly lie in a row, as the left neighbours do in all of a grid but its edge.
    Patched(Box<Patched>),
}

/// An operand for each operation of a batch, side by side.
#[derive(Clone, Copy)]
pub struct OperandRun {
    pub start: Slot,
    /// No bits if all are the same value, of which only [`LANES`] copies are kept. Otherwise all bits.
    mask: u32,
}

pub struct Patched {
    /// These lanes are copied from the slots from `start` on.
    pub lanes: Range<usize>,
    pub start: Slot,
    /// Then each of these lanes is copied from its own slot. They are in order.
    pub patches: Box<[(u32, Slot)]>,
}

impl OperandRun {
    pub fn new(start: Slot, is_repeated: bool) -> Self {
        Self { start, mask: if is_repeated { 0 } else { u32::MAX } }
    }

    /// Where the operands are that a whole run would have `offset` bytes from its start.
    #[inline(always)]
    pub fn slot(self, offset: usize) -> usize {
        self.start as usize + (offset & self.mask as usize)
    }
}

impl Patched {
    pub fn slot(&self, lane: usize, repr: Repr) -> Slot {
        match self.patches.binary_search_by_key(&(lane as u32), |(lane, _)| *lane) {
            Ok(patch) => self.patches[patch].1,
            Err(_) => self.start + ((lane - self.lanes.start) * repr.bytes()) as Slot,
        }
    }
}

impl Operands {
    /// The cheapest way to copy `sources` into a row.
    pub fn of_copy(sources: &[Slot], repr: Repr) -> Self {
        if sources.len() > 1 && sources.iter().all(|slot| *slot == sources[0]) {
            return Self::Same(sources[0]);
        }
        let origin = |lane: usize| sources[lane].wrapping_sub((lane * repr.bytes()) as Slot);
        let common = majority((0..sources.len()).map(origin)).unwrap_or_default();
        let strays = || (0..sources.len()).filter(|lane| origin(*lane) != common);
        let mut fitting = (0..sources.len()).filter(|lane| origin(*lane) == common);
        match (fitting.next(), fitting.next_back()) {
            (Some(first), Some(last)) if sources.len() >= 16 && 2 * strays().count() < sources.len() => {
                let patches = strays().map(|lane| (lane as u32, sources[lane])).collect();
                Self::Patched(Box::new(Patched { lanes: first..last + 1, start: sources[first], patches }))
            }
            _ => Self::Scattered(sources.into()),
        }
    }

    /// How many values are fetched one at a time.
    pub fn fetches(&self) -> usize {
        match self {
            Self::Lanes(_) | Self::Same(_) => 0,
            Self::Scattered(slots) => slots.len(),
            Self::Patched(patched) => patched.patches.len(),
        }
    }
}
