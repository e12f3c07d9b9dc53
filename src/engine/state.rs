//! Handing the state from each scan to the next.
//!
//! It lies in memory twice: as latched for this scan, and as stored for the next. A large array that only some writes
//! change is kept in step by those, and is not copied.

use std::ops::Range;

use super::Slot;
use super::memory::Memory;
use crate::circuit::Sample;
use crate::value::{Bits, Repr};

pub struct State {
    /// The state for the next scan. It is latched from slot 0 on. Its layout depends on the program alone, so a snapshot
    /// suits every plan of that program.
    pub stored: Range<Slot>,
    /// The parts of that which each scan copies.
    copied: Vec<Range<Slot>>,
    writes: Vec<ArrayWrite>,
}

pub struct ArrayWrite {
    /// Where the array is stored.
    pub array: Range<Slot>,
    pub repr: Repr,
    pub position: Slot,
    pub value: Slot,
}

impl State {
    /// `arrays` are the parts that only `writes` change.
    pub fn new(stored: Range<Slot>, mut arrays: Vec<Range<Slot>>, writes: Vec<ArrayWrite>) -> Self {
        arrays.sort_by_key(|array| array.start);
        let starts = [stored.start].into_iter().chain(arrays.iter().map(|array| array.end));
        let ends = arrays.iter().map(|array| array.start).chain([stored.end]);
        let copied = starts.zip(ends).map(|(start, end)| start..end).filter(|part| !part.is_empty()).collect();
        Self { stored, copied, writes }
    }

    #[cfg(test)]
    pub fn copied_bytes(&self) -> usize {
        self.copied.iter().map(Range::len).sum()
    }

    pub fn latch(&self, memory: &mut Memory) {
        self.copied.iter().for_each(|part| memory.copy(part.clone(), part.start - self.stored.start));
        while let Some(part) = memory.changed_state.pop() {
            memory.copy(part.clone(), part.start - self.stored.start);
        }
    }

    pub fn write_arrays(&self, memory: &mut Memory) {
        for ArrayWrite { array, repr, position, value } in &self.writes {
            let (position, bytes) = (memory.read(*position, Repr::I64), repr.bytes());
            if position.bits < (array.len() / bytes) as Bits {
                let slot = array.start + (position.bits as usize * bytes) as Slot;
                memory.write(slot, *repr, memory.read(*value, *repr));
                memory.changed_state.push(slot..slot + bytes as Slot);
            }
            if position.is_bad {
                array.clone().step_by(bytes).for_each(|slot| memory.quality.overrule(slot, true));
                memory.changed_state.push(array.clone());
            }
        }
    }

    /// From outside, between two scans.
    pub fn store(&self, memory: &mut Memory, slot: Slot, repr: Repr, sample: Sample) {
        memory.write(slot, repr, sample);
        if !self.copied.get(self.copied.partition_point(|part| part.end <= slot)).is_some_and(|it| it.contains(&slot)) {
            memory.changed_state.push(slot..slot + repr.bytes() as Slot);
        }
    }

    pub fn restore(&self, memory: &mut Memory, bytes: &[u8], bad: &[Slot]) {
        memory.load(self.stored.start, bytes, bad);
        memory.changed_state.clear();
        memory.changed_state.push(self.stored.clone());
    }
}
