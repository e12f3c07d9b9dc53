//! The flat storage of values and their quality.

use std::ops::Range;

use crate::circuit::Sample;
use crate::value::Repr;

/// The offset of a value's first byte. It is a multiple of the value's size.
pub type Slot = u32;

/// Bytes that are aligned for vector instructions.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Line([u8; 32]);

// SAFETY: it is bytes alone, and its size is its alignment, so it has no padding and any bits are valid.
unsafe impl bytemuck::Zeroable for Line {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Line {}

#[derive(Clone, Default)]
pub struct Memory {
    values: Vec<Line>,
    /// Laid out like the values, so that the same copy moves either. The first byte of a bad value is 1.
    quality: Vec<Line>,
    /// While this is not set every value is good, and a scan spends nothing on quality.
    may_have_bad: bool,
    used: usize,
}

impl Memory {
    /// Room for `count` values in a row.
    pub fn allocate(&mut self, repr: Repr, count: usize) -> Slot {
        let start = self.used.next_multiple_of(repr.bytes());
        self.extend_to(start + count * repr.bytes());
        start as Slot
    }

    /// Starts the next allocation where a vector is quickest to reach.
    pub fn align(&mut self) {
        self.extend_to(self.used.next_multiple_of(size_of::<Line>()));
    }

    /// Puts later allocations past `end`.
    pub fn extend_to(&mut self, end: usize) {
        self.used = self.used.max(end);
        self.values.resize(self.used.div_ceil(size_of::<Line>()), Line::default());
        self.quality.resize(self.values.len(), Line::default());
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.values)
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.values)
    }

    pub fn quality_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.quality)
    }

    fn quality(&self) -> &[u8] {
        bytemuck::cast_slice(&self.quality)
    }

    pub fn is_bad(&self, slot: Slot) -> bool {
        self.may_have_bad && self.quality()[slot as usize] != 0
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
        Sample { bits: repr.wrap(raw.into()), is_bad: self.is_bad(slot) }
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
            self.quality_mut()[slot as usize] = is_bad.into();
        }
    }

    pub fn copy(&mut self, from: Range<Slot>, to: Slot) {
        self.bytes_mut().copy_within(wide(&from), to as usize);
        if self.may_have_bad {
            self.quality_mut().copy_within(wide(&from), to as usize);
        }
    }

    pub fn may_have_bad(&self) -> bool {
        self.may_have_bad
    }

    pub fn has_bad(&self, slots: Range<Slot>) -> bool {
        // Without an early exit this compiles to vector instructions.
        self.quality()[wide(&slots)].iter().fold(0, |any, is_bad| any | is_bad) != 0
    }

    pub fn mark_good(&mut self, slots: Range<Slot>) {
        self.quality_mut()[wide(&slots)].fill(0);
    }

    /// Goes back to ignoring quality once nothing is bad.
    pub fn settle_quality(&mut self) {
        self.may_have_bad = self.may_have_bad && self.has_bad(0..self.used as Slot);
    }

    /// The bytes of some slots, and the offsets among them of the values that are bad.
    pub fn save(&self, slots: Range<Slot>) -> (Box<[u8]>, Box<[Slot]>) {
        let searched = if self.may_have_bad { slots.clone() } else { 0..0 };
        let bad = searched.filter(|slot| self.is_bad(*slot)).map(|slot| slot - slots.start).collect();
        (self.bytes()[wide(&slots)].into(), bad)
    }

    pub fn load(&mut self, start: Slot, bytes: &[u8], bad: &[Slot]) {
        self.bytes_mut()[start as usize..][..bytes.len()].copy_from_slice(bytes);
        self.mark_good(start..start + bytes.len() as Slot);
        bad.iter().for_each(|offset| self.quality_mut()[(start + offset) as usize] = 1);
        self.may_have_bad |= !bad.is_empty();
    }
}

fn wide(slots: &Range<Slot>) -> Range<usize> {
    slots.start as usize..slots.end as usize
}
