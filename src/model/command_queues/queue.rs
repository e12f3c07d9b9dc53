//! The circuit of one slow box's queue. It keeps to the operator's rules: commands stay in order, each has a run of its
//! own, and two at one pin have an idle run between them, so that they make two edges.

use super::sources::Arrival;
use crate::circuit::{Builder, Comparison, Op, Purpose, Shift, Signal, Wire};
use crate::limits::WAITING_COMMANDS;
use crate::value::{Repr, Type};

const REGISTER: Purpose = Purpose::Memory("queue");

/// One wire on its way into the box.
pub struct Line {
    pub wire: Wire,
    pub arrival: Arrival,
}

/// The places of a ring buffer, all I64.
struct Ring {
    front: Wire,
    back: Wire,
    /// Whether something goes in at the back in this scan.
    is_filled: Wire,
}

/// For each line: what the box sees, and whether that is a command from the queue.
pub fn build(b: &mut Builder, is_run: Wire, lines: &[Line]) -> Vec<(Wire, Wire)> {
    let (resting, arriving): (Vec<_>, Vec<_>) = lines.iter().map(|line| line.split(b)).unzip();
    let (front, count) = (b.register(REGISTER, Repr::I64, 0), b.register(REGISTER, Repr::I64, 0));
    let has_room = b.is_below(count.old, WAITING_COMMANDS);
    let arrives = b.or(&arriving);
    let ring = Ring { front: front.old, back: after(b, front.old, count.old), is_filled: b.and(&[arrives, has_room]) };

    let is_next: Vec<_> = arriving.iter().map(|arrives| ring.of_bits(b, *arrives)).collect();
    let had_last: Vec<_> = lines.iter().map(|_| b.register(REGISTER, Repr::Bool, 0)).collect();
    let pulses = (0..lines.len()).filter(|n| lines[*n].is_pulse());
    let repeats: Vec<_> = pulses.map(|n| b.and(&[is_next[n], had_last[n].old])).chain([Wire::FALSE]).collect();
    let needs_idle_run = b.or(&repeats);
    let one_more = b.convert(ring.is_filled, Repr::I64);
    let waiting = b.op(Op::Add, &[count.old, one_more]);
    let has_any = b.compare(waiting, Comparison::Unequal, waiting.zero());
    let is_ready = b.and_not(has_any, needs_idle_run);
    let delivers = b.and(&[is_run, is_ready]);

    let one_less = b.convert(delivers, Repr::I64);
    let (next_front, left) = (after(b, front.old, one_less), b.op(Op::Sub, &[waiting, one_less]));
    b.store(front, next_front);
    b.store(count, left);
    let overflows = b.and_not(arrives, has_room);
    let has_lost_one = until(b, overflows, delivers);

    let mut seen = Vec::new();
    for (n, (line, had_last)) in lines.iter().zip(had_last).enumerate() {
        let is_due = b.and(&[delivers, is_next[n]]);
        let has_it = b.select(is_run, had_last.old, is_due);
        b.store(had_last, has_it);
        let waited = if line.is_pulse() {
            let level = b.and(&[line.wire, arriving[n]]);
            ring.of_bits(b, level)
        } else {
            ring.of_values(b, line.wire)
        };
        let waited = b.op(Op::MarkBad, &[waited, has_lost_one]);
        seen.push((b.select(is_due, resting[n], waited), is_due));
    }
    seen
}

impl Line {
    fn is_pulse(&self) -> bool {
        self.wire.repr() == Repr::Bool && !self.arrival.carries_value
    }

    /// The wire without the effect of commands, and whether it has such an effect now.
    fn split(&self, b: &mut Builder) -> (Wire, Wire) {
        let register = b.register(REGISTER, self.wire.repr(), 0);
        let (before, mut arrives) = (register.old, self.arrival.is_now);
        if self.is_pulse() {
            let differs = b.op(Op::Xor, &[self.wire, before]);
            let differs = b.is_surely(differs);
            arrives = b.and(&[arrives, differs]);
        }
        let resting = b.select(arrives, self.wire, before);
        (b.store(register, resting), arrives)
    }
}

impl Ring {
    /// Puts a BOOL in at the back, and gives the one at the front.
    fn of_bits(&self, b: &mut Builder, bit: Wire) -> Wire {
        let (register, one) = (b.register(REGISTER, Repr::U64, 0), Wire::integer(Repr::U64, 1));
        let [front, back] = [self.front, self.back].map(|place| b.op(Op::Shift(Shift::Left), &[one, place]));
        let (cleared, set) = (b.and_not(register.old, back), b.or(&[register.old, back]));
        let written = b.select(bit, cleared, set);
        let bits = b.select(self.is_filled, register.old, written);
        b.store(register, bits);
        let first = b.and(&[bits, front]);
        b.convert(first, Repr::Bool)
    }

    fn of_values(&self, b: &mut Builder, value: Wire) -> Wire {
        let place = |n: usize| {
            let register = b.register(REGISTER, value.repr(), 0);
            let is_back = b.compare(self.back, Comparison::Equal, Wire::integer(Repr::I64, n as i128));
            let is_written = b.and(&[self.is_filled, is_back]);
            let held = b.select(is_written, register.old, value);
            Signal::new(Type::BOOL, [b.store(register, held)])
        };
        let places: Vec<_> = (0..WAITING_COMMANDS).map(place).collect();
        b.pick(self.front, &places).wire()
    }
}

/// The place in the ring that lies `steps` after `place`.
fn after(b: &mut Builder, place: Wire, steps: Wire) -> Wire {
    const { assert!(WAITING_COMMANDS.is_power_of_two() && WAITING_COMMANDS <= u64::BITS as usize) };
    let sum = b.op(Op::Add, &[place, steps]);
    b.and(&[sum, Wire::integer(Repr::I64, WAITING_COMMANDS as i128 - 1)])
}

/// TRUE from `set`, up to and including the next scan with `end`.
fn until(b: &mut Builder, set: Wire, end: Wire) -> Wire {
    let register = b.register(REGISTER, Repr::Bool, 0);
    let is_set = b.or(&[set, register.old]);
    let lasts = b.and_not(is_set, end);
    b.store(register, lasts);
    is_set
}
