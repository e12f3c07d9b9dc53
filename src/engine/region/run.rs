//! A loop as a batch of the scan: its values go from the memory to a frame, and back.

use std::ops::Range;
use std::sync::Arc;

use super::compiler::CompiledLoop;
use super::interpreter::{Interpreter, wide};
use super::program::Register;
use super::shared::SharedProgram;
use super::trace::Trace;
use crate::circuit::{LoopEnding, NodeId, Sample};
use crate::engine::Slot;
use crate::engine::frame::Frame;
use crate::engine::memory::Memory;
use crate::engine::values::ValueId;
use crate::limits;
use crate::value::Repr;

pub struct PlacedLoop {
    program: Arc<SharedProgram>,
    pub node: NodeId,
    inputs: Vec<Transfer>,
    outputs: Vec<Transfer>,
}

/// Values of one representation that lie in a row, in the memory and in the frame.
struct Transfer {
    slot: Slot,
    repr: Repr,
    registers: Range<Register>,
}

impl PlacedLoop {
    /// `slots` has that of each value.
    pub fn new(CompiledLoop { program, inputs, outputs }: &CompiledLoop, node: NodeId, slots: &[Slot]) -> Self {
        let transfers = |values: &[(ValueId, Register)]| {
            let place =
                |(value, register): &(ValueId, Register)| (slots[*value as usize], program.reprs[*register as usize]);
            let is_next = |one: &_, other: &_| {
                let (slot, repr) = place(one);
                place(other) == (slot + repr.bytes() as Slot, repr) && other.1 == one.1 + 1
            };
            let transfer = |row: &[(ValueId, Register)]| {
                let (slot, repr) = place(&row[0]);
                Transfer { slot, repr, registers: row[0].1..row[0].1 + row.len() as Register }
            };
            values.chunk_by(is_next).map(transfer).collect()
        };
        Self { program: program.clone(), node, inputs: transfers(inputs), outputs: transfers(outputs) }
    }

    pub fn frame_size(&self) -> usize {
        self.program.frame_size()
    }

    pub fn run(&self, memory: &mut Memory) -> LoopEnding {
        let mut frame = std::mem::take(&mut memory.frame);
        let (ending, passes, has_quality) = self.run_in(&mut frame, memory);
        memory.loop_work += passes as usize * self.program.work_per_pass();
        let is_spoilt = matches!(ending, LoopEnding::Watchdog(_));
        if is_spoilt {
            self.read_inputs(memory, &mut frame, true);
            Interpreter::start(&self.program, &mut frame, ());
        }
        for Transfer { slot, repr, registers } in &self.outputs {
            memory.write_row(*slot, *repr, &frame.bits[wide(registers)]);
            if has_quality || is_spoilt || memory.quality.has_bad() {
                for (slot, register) in (*slot..).step_by(repr.bytes()).zip(registers.clone()) {
                    memory.quality.set(slot, is_spoilt || (has_quality && frame.get(register).is_bad));
                }
            }
        }
        memory.frame = frame;
        ending
    }

    /// Gives the number of passes too, and whether the frame has qualities. If not, all is good.
    fn run_in(&self, frame: &mut Frame, memory: &Memory) -> (LoopEnding, u64, bool) {
        let is_bad = |it: &Transfer| memory.quality.has_bad_in(it.slot, it.registers.len() * it.repr.bytes());
        let is_good = !memory.quality.has_bad() || !self.inputs.iter().any(is_bad);
        if let Some(passes_left) = self.program.passes_before_compiling().filter(|_| is_good) {
            let (ending, passes) = self.interpret(frame, memory, passes_left);
            self.program.count_passes(passes);
            if !matches!(ending, LoopEnding::Watchdog(_)) {
                return (ending, passes, true);
            }
        }
        if let Some(code) = is_good.then(|| self.program.machine_code()).flatten() {
            self.read_inputs(memory, frame, false);
            if let Some((ending, passes)) = code.run(frame, self.node) {
                #[cfg(test)]
                super::RUNS_AS_MACHINE_CODE.set(super::RUNS_AS_MACHINE_CODE.get() + 1);
                return (ending, passes, false);
            }
        }
        let (ending, passes) = self.interpret(frame, memory, limits::PASSES);
        (ending, passes, true)
    }

    fn interpret(&self, frame: &mut Frame, memory: &Memory, most_passes: u64) -> (LoopEnding, u64) {
        self.read_inputs(memory, frame, true);
        let mut run = Interpreter::start(&self.program, frame, ());
        (run.run(&self.program, self.node, most_passes), run.passes)
    }

    /// Runs it again as in the last scan, whose values the memory still holds.
    pub fn trace(&self, memory: &Memory) -> Trace {
        let mut frame = Frame::default();
        frame.make_room(self.frame_size());
        self.read_inputs(memory, &mut frame, true);
        Trace::record(&self.program, self.node, frame)
    }

    fn read_inputs(&self, memory: &Memory, frame: &mut Frame, with_quality: bool) {
        for Transfer { slot, repr, registers } in &self.inputs {
            memory.read_row(*slot, *repr, &mut frame.bits[wide(registers)]);
            for (slot, register) in (*slot..).step_by(repr.bytes()).zip(registers.clone()).take_while(|_| with_quality)
            {
                frame.set(register, Sample { is_bad: memory.quality.is_bad(slot), ..frame.get(register) });
            }
        }
    }
}
