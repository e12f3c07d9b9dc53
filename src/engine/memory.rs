//! The flat storage of values and their quality.

use std::ops::Range;

use crate::circuit::Sample;
use crate::value::Repr;

/// The offset of a value's first byte. It is a multiple of the value's size.
pub type Slot = u32;

#[derive(Clone, Default)]
pub struct Memory {
    /// Words, so that the bytes are aligned for every representation.
    words: Vec<u64>,
    /// One for each byte; only that of a value's first byte is used.
    bad: Vec<bool>,
    /// While this is not set every value is good, and a scan spends nothing on quality.
    may_have_bad: bool,
    used: usize,
}

impl Memory {
    /// Room for `count` values in a row.
    pub fn allocate(&mut self, repr: Repr, count: usize) -> Slot {
        let start = self.used.next_multiple_of(repr.bytes());
        self.used = start + count * repr.bytes();
        self.words.resize(self.used.div_ceil(8), 0);
        self.bad.resize(self.words.len() * 8, false);
        start as Slot
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.words)
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    pub fn read(&self, slot: Slot, repr: Repr) -> Sample {
        fn at<const N: usize>(bytes: &[u8]) -> [u8; N] {
            std::array::from_fn(|n| bytes[..N][n])
        }
        let bytes = &self.bytes()[slot as usize..];
        let raw = match repr.bytes() {
            1 => bytes[0].into(),
            2 => u16::from_ne_bytes(at(bytes)).into(),
            4 => u32::from_ne_bytes(at(bytes)).into(),
            _ => u64::from_ne_bytes(at(bytes)),
        };
        Sample { bits: repr.wrap(raw.into()), is_bad: self.may_have_bad && self.bad[slot as usize] }
    }

    pub fn write(&mut self, slot: Slot, repr: Repr, Sample { bits, is_bad }: Sample) {
        let bytes = &mut self.bytes_mut()[slot as usize..];
        match repr.bytes() {
            1 => bytes[0] = bits as u8,
            2 => bytes[..2].copy_from_slice(&(bits as u16).to_ne_bytes()),
            4 => bytes[..4].copy_from_slice(&(bits as u32).to_ne_bytes()),
            _ => bytes[..8].copy_from_slice(&bits.to_ne_bytes()),
        }
        self.may_have_bad |= is_bad;
        if self.may_have_bad {
            self.bad[slot as usize] = is_bad;
        }
    }

    pub fn copy(&mut self, from: Range<Slot>, to: Slot) {
        self.bytes_mut().copy_within(wide(&from), to as usize);
        if self.may_have_bad {
            self.bad.copy_within(wide(&from), to as usize);
        }
    }

    pub fn may_have_bad(&self) -> bool {
        self.may_have_bad
    }

    pub fn has_bad(&self, slots: Range<Slot>) -> bool {
        // Without an early exit this compiles to vector instructions.
        self.bad[wide(&slots)].iter().fold(false, |any, is_bad| any | is_bad)
    }

    pub fn mark_good(&mut self, slots: Range<Slot>) {
        self.bad[wide(&slots)].fill(false);
    }

    /// Goes back to ignoring quality once nothing is bad.
    pub fn settle_quality(&mut self) {
        self.may_have_bad = self.may_have_bad && self.has_bad(0..self.bad.len() as Slot);
    }

    /// The bytes of some slots, and the offsets among them of the values that are bad.
    pub fn save(&self, slots: Range<Slot>) -> (Box<[u8]>, Box<[Slot]>) {
        let searched = if self.may_have_bad { slots.clone() } else { 0..0 };
        let bad = searched.filter(|slot| self.bad[*slot as usize]).map(|slot| slot - slots.start).collect();
        (self.bytes()[wide(&slots)].into(), bad)
    }

    pub fn load(&mut self, start: Slot, bytes: &[u8], bad: &[Slot]) {
        self.bytes_mut()[start as usize..][..bytes.len()].copy_from_slice(bytes);
        self.mark_good(start..start + bytes.len() as Slot);
        bad.iter().for_each(|offset| self.bad[(start + offset) as usize] = true);
        self.may_have_bad |= !bad.is_empty();
    }
}

fn wide(slots: &Range<Slot>) -> Range<usize> {
    slots.start as usize..slots.end as usize
}
