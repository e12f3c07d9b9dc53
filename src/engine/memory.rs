//! The flat storage of values and their quality.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::Slot;
use super::frame::Frame;
use super::quality::Quality;
use crate::circuit::{Sample, with_standard_nan};
use crate::value::{Bits, Repr};

/// Bytes that are aligned for vector instructions.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct AlignedBytes([u8; 32]);

// SAFETY: it is bytes alone, and its size is its alignment, so it has no padding and any bits are valid.
unsafe impl bytemuck::Zeroable for AlignedBytes {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for AlignedBytes {}

#[derive(Clone, Default)]
pub struct Memory {
    values: Vec<AlignedBytes>,
    pub quality: Quality,
    used: usize,
    /// The parts of the stored state that the next scan has to latch, beside those that each does.
    pub changed_state: Vec<Range<Slot>>,
    pub frame: Frame,
    /// About how many operations the loops have taken in this scan.
    pub loop_work: usize,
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
        self.extend_to(self.used.next_multiple_of(size_of::<AlignedBytes>()));
    }

    /// Puts later allocations past `end`.
    pub fn extend_to(&mut self, end: usize) {
        self.used = self.used.max(end);
        self.values.resize(self.used.div_ceil(size_of::<AlignedBytes>()), AlignedBytes::default());
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        cast_slice_mut(&mut self.values)
    }

    fn bytes(&self) -> &[u8] {
        cast_slice(&self.values)
    }

    pub fn bytes_and_quality(&mut self) -> (&mut [u8], &mut Quality) {
        (cast_slice_mut(&mut self.values), &mut self.quality)
    }

    /// The slot has to hold a BOOL.
    pub fn is_true(&self, slot: Slot) -> bool {
        self.bytes()[slot as usize] != 0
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
        Sample { bits: with_standard_nan(repr, repr.wrap(raw.into())), is_bad: self.quality.is_bad(slot) }
    }

    /// Writes a slot from outside, as a force does. The operation that computes the slot does not use this.
    pub fn write(&mut self, slot: Slot, repr: Repr, Sample { bits, is_bad }: Sample) {
        self.write_bits(slot, repr, bits);
        self.quality.overrule(slot, is_bad);
    }

    pub fn write_bits(&mut self, slot: Slot, repr: Repr, bits: Bits) {
        let bytes = &mut self.bytes_mut()[slot as usize..];
        match repr.bytes() {
            1 => bytes[0] = bits as u8,
            2 => bytes[..2].copy_from_slice(&(bits as u16).to_ne_bytes()),
            4 => bytes[..4].copy_from_slice(&(bits as u32).to_ne_bytes()),
            _ => bytes[..8].copy_from_slice(&bits.to_ne_bytes()),
        }
    }

    /// Values that lie in a row, whatever their quality.
    pub fn read_row(&self, start: Slot, repr: Repr, row: &mut [Bits]) {
        fn widen<T: Pod + Into<i128>>(bytes: &[u8], row: &mut [Bits]) {
            row.iter_mut().zip(cast_slice::<_, T>(bytes)).for_each(|(bits, value)| *bits = (*value).into() as Bits);
        }
        let bytes = &self.bytes()[start as usize..][..row.len() * repr.bytes()];
        match (repr.bytes(), repr.is_signed()) {
            (1, true) => widen::<i8>(bytes, row),
            (2, true) => widen::<i16>(bytes, row),
            (4, true) => widen::<i32>(bytes, row),
            (1, _) => widen::<u8>(bytes, row),
            (2, _) => widen::<u16>(bytes, row),
            (4, _) => widen::<u32>(bytes, row),
            _ => widen::<u64>(bytes, row),
        }
    }

    pub fn write_row(&mut self, start: Slot, repr: Repr, row: &[Bits]) {
        fn narrow<T: Pod>(bytes: &mut [u8], row: &[Bits], low: impl Fn(Bits) -> T) {
            cast_slice_mut(bytes).iter_mut().zip(row).for_each(|(value, bits)| *value = low(*bits));
        }
        let bytes = &mut self.bytes_mut()[start as usize..][..row.len() * repr.bytes()];
        match repr.bytes() {
            1 => narrow(bytes, row, |bits| bits as u8),
            2 => narrow(bytes, row, |bits| bits as u16),
            4 => narrow(bytes, row, |bits| bits as u32),
            _ => narrow(bytes, row, |bits| bits),
        }
    }

    pub fn copy(&mut self, from: Range<Slot>, to: Slot) {
        self.bytes_mut().copy_within(wide(&from), to as usize);
        self.quality.copy(from, to);
    }

    /// The bytes of some slots, and the offsets among them of the values that are bad.
    pub fn save(&self, slots: Range<Slot>) -> (Box<[u8]>, Box<[Slot]>) {
        let searched = if self.quality.has_bad() { slots.clone() } else { 0..0 };
        let bad = searched.filter(|slot| self.quality.is_bad(*slot)).map(|slot| slot - slots.start).collect();
        (self.bytes()[wide(&slots)].into(), bad)
    }

    pub fn load(&mut self, start: Slot, bytes: &[u8], bad: &[Slot]) {
        self.bytes_mut()[start as usize..][..bytes.len()].copy_from_slice(bytes);
        if self.quality.has_bad() {
            (start..start + bytes.len() as Slot).for_each(|slot| self.quality.overrule(slot, false));
        }
        bad.iter().for_each(|offset| self.quality.overrule(start + offset, true));
    }
}

fn wide(slots: &Range<Slot>) -> Range<usize> {
    slots.start as usize..slots.end as usize
}
