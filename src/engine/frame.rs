//! The registers of a loop.

use crate::circuit::Sample;
use crate::value::Bits;

/// A position in a [`Frame`].
pub type Register = u32;

/// One frame serves all the loops of a scan.
#[derive(Clone, Default)]
pub struct Frame {
    pub bits: Vec<Bits>,
    pub is_bad: Vec<bool>,
}

impl Frame {
    pub fn make_room(&mut self, registers: usize) {
        let count = registers.max(self.bits.len());
        self.bits.resize(count, 0);
        self.is_bad.resize(count, false);
    }

    #[inline]
    pub fn get(&self, register: Register) -> Sample {
        Sample { bits: self.bits[register as usize], is_bad: self.is_bad[register as usize] }
    }

    #[inline]
    pub fn set(&mut self, register: Register, sample: Sample) {
        (self.bits[register as usize], self.is_bad[register as usize]) = (sample.bits, sample.is_bad);
    }
}
