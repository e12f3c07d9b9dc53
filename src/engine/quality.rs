//! Which values are bad, and which operations have to work out their quality again.
//!
//! Quality stays as it is from scan to scan until something changes it, so a scan spends time only on the operations
//! that are *stale*: an operand has turned good or bad, the operation has failed, or its quality hangs on values.

use std::ops::Range;
use std::sync::Arc;

use super::Slot;

/// An operation's position among all those of a scan, in the order in which they run.
pub type OperationId = u32;

#[derive(Clone, Default)]
pub struct Quality {
    /// A flag for each byte of the memory. Only the flag of a value's first byte is used.
    is_bad: Vec<bool>,
    bad_count: usize,
    /// One bit for each operation.
    stale: Vec<u64>,
    stale_count: usize,
    dependencies: Arc<Dependencies>,
}

/// The operations that read and write each slot.
#[derive(Default)]
pub struct Dependencies {
    /// For each slot, where its readers start. They end where those of the next slot start.
    starts: Vec<u32>,
    readers: Vec<OperationId>,
    /// In the order of their slots, and of their operations.
    results: Vec<Results>,
}

/// Where a row of operations writes.
pub struct Results {
    pub slots: Range<Slot>,
    pub bytes_each: u32,
    pub first: OperationId,
}

impl Dependencies {
    /// `reads` has to give the same each time.
    pub fn new<I>(memory_bytes: usize, results: Vec<Results>, reads: impl Fn() -> I) -> Self
    where
        I: Iterator<Item = (OperationId, Slot)>,
    {
        let mut starts = vec![0; memory_bytes + 1];
        reads().for_each(|(_, slot)| starts[slot as usize] += 1);
        (1..starts.len()).for_each(|slot| starts[slot] += starts[slot - 1]);
        let mut readers = vec![0; starts[memory_bytes] as usize];
        reads().for_each(|(reader, slot)| {
            starts[slot as usize] -= 1;
            readers[starts[slot as usize] as usize] = reader;
        });
        Self { starts, readers, results }
    }

    fn readers_of(&self, slot: Slot) -> &[OperationId] {
        &self.readers[self.starts[slot as usize] as usize..self.starts[slot as usize + 1] as usize]
    }

    fn writer_of(&self, slot: Slot) -> Option<OperationId> {
        let results = self.results.get(self.results.partition_point(|results| results.slots.end <= slot))?;
        Some(results.first + slot.checked_sub(results.slots.start)? / results.bytes_each)
    }
}

impl Quality {
    /// Every value starts good.
    pub fn new(dependencies: Dependencies, operations: usize) -> Self {
        let (is_bad, stale) = (vec![false; dependencies.starts.len()], vec![0; operations.div_ceil(64)]);
        Self { is_bad, bad_count: 0, stale, stale_count: 0, dependencies: Arc::new(dependencies) }
    }

    pub fn has_bad(&self) -> bool {
        self.bad_count != 0
    }

    pub fn has_bad_in(&self, start: Slot, bytes: usize) -> bool {
        self.is_bad[start as usize..][..bytes].contains(&true)
    }

    pub fn has_stale(&self) -> bool {
        self.stale_count != 0
    }

    #[inline]
    pub fn is_bad(&self, slot: Slot) -> bool {
        self.has_bad() && self.is_bad[slot as usize]
    }

    /// Only the operation that computes the slot may call this.
    #[inline]
    pub fn set(&mut self, slot: Slot, is_bad: bool) {
        if self.is_bad(slot) != is_bad {
            self.flip(slot);
        }
    }

    /// For anything else, such as a force. It lasts only until the slot's own operation next runs.
    pub fn overrule(&mut self, slot: Slot, is_bad: bool) {
        if self.is_bad(slot) != is_bad {
            self.flip(slot);
            if let Some(writer) = self.dependencies.writer_of(slot) {
                self.mark_stale(writer);
            }
        }
    }

    fn flip(&mut self, slot: Slot) {
        let is_bad = &mut self.is_bad[slot as usize];
        *is_bad ^= true;
        self.bad_count = if *is_bad { self.bad_count + 1 } else { self.bad_count - 1 };
        for reader in self.dependencies.readers_of(slot) {
            self.stale_count += usize::from(insert(&mut self.stale, *reader));
        }
    }

    /// To slots that no operation writes.
    pub fn copy(&mut self, from: Range<Slot>, to: Slot) {
        // Few change in any one scan, and comparing many at a time is far quicker.
        const STRIDE: usize = 64;
        if !self.has_bad() {
            return;
        }
        let (start, to) = (from.start as usize, to as usize);
        for offset in (0..from.len()).step_by(STRIDE) {
            let length = STRIDE.min(from.len() - offset);
            if self.is_bad[start + offset..][..length] != self.is_bad[to + offset..][..length] {
                (offset..offset + length).for_each(|n| self.set((to + n) as Slot, self.is_bad[start + n]));
            }
        }
    }

    pub fn mark_stale(&mut self, operation: OperationId) {
        self.stale_count += usize::from(insert(&mut self.stale, operation));
    }

    /// The operation has to be stale.
    pub fn mark_settled(&mut self, operation: OperationId) {
        self.stale[operation as usize / 64] &= !(1 << (operation % 64));
        self.stale_count -= 1;
    }

    #[inline]
    pub fn first_stale(&self, Range { start, end }: Range<OperationId>) -> Option<OperationId> {
        let mut word = start as usize / 64;
        let mut bits = self.stale.get(word)? & (u64::MAX << (start % 64));
        while bits == 0 {
            word += 1;
            bits = *self.stale.get(word).filter(|_| word * 64 < end as usize)?;
        }
        Some(word as u32 * 64 + bits.trailing_zeros()).filter(|found| *found < end)
    }
}

/// Says whether it is new.
fn insert(set: &mut [u64], operation: OperationId) -> bool {
    let (word, bit) = (&mut set[operation as usize / 64], 1 << (operation % 64));
    let is_new = *word & bit == 0;
    *word |= bit;
    is_new
}
