//! Grouping a device's places into as few requests as the protocol allows.

use std::ops::Range;

use crate::model::device::{Registers, Table};

/// The places that one request reads or writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    pub table: Table,
    pub places: Range<usize>,
}

impl Extent {
    /// One for each value.
    pub fn all_of(registers: &Registers) -> impl Iterator<Item = Self> {
        let width = registers.width();
        registers
            .places()
            .step_by(width)
            .map(move |first| Self { table: registers.table, places: first..first + width })
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.table == other.table && self.places.start <= other.places.start && other.places.end <= self.places.end
    }

    /// Takes in a value that starts no earlier, unless it is too far away.
    fn grow(&mut self, value: &Self, gap: usize, [most_bits, most_registers]: [usize; 2]) -> bool {
        let (end, most) =
            (self.places.end.max(value.places.end), if self.table.has_bits() { most_bits } else { most_registers });
        let fits =
            self.table == value.table && value.places.start <= self.places.end + gap && end - self.places.start <= most;
        if fits {
            self.places.end = end;
        }
        fits
    }
}

/// No value is split between two requests, which could read its halves from different scans of the device.
pub fn reads(mut values: Vec<Extent>, gap: usize) -> Vec<Extent> {
    values.sort_by_key(|value| (value.table, value.places.start));
    values.dedup_by(|value, request| request.grow(value, gap, [2000, 125]));
    values
}

/// A write passes over nothing, since it would change that.
pub fn writes(mut values: Vec<(Extent, Vec<u16>)>) -> Vec<(Extent, Vec<u16>)> {
    values.sort_by_key(|(value, _)| (value.table, value.places.start));
    values.dedup_by(|(value, words), (request, all)| {
        let is_joined = request.grow(value, 0, [1968, 123]);
        if is_joined {
            all.append(words);
        }
        is_joined
    });
    values
}
