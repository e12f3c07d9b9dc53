//! Running a loop's program one instruction at a time, with the quality of each value.

use std::ops::Range;

use super::program::{Instruction, Loop, Program, Register, RelativeNode};
use crate::circuit::{LoopEnding, NodeId, Sample, step};
use crate::engine::frame::Frame;
use crate::limits;
use crate::value::Bits;

/// Is told what happens in a run.
pub trait Observer {
    fn enter(&mut self, _loop: RelativeNode) {}
    fn begin_pass(&mut self) {}
    fn leave(&mut self) {}
    fn written(&mut self, _registers: Range<Register>, _frame: &Frame) {}
}

impl Observer for () {}

pub struct Interpreter<'a, O> {
    frame: &'a mut Frame,
    observer: O,
    pub passes: u64,
    most_passes: u64,
    first_failed: Option<RelativeNode>,
}

/// There was no pass left. It names the loop that has had most of them, once that is known.
struct OutOfPasses(Option<RelativeNode>);

impl<'a, O: Observer> Interpreter<'a, O> {
    /// Gives the outermost loop its first values. The frame has to hold the inputs.
    pub fn start(program: &Program, frame: &'a mut Frame, observer: O) -> Self {
        program.constants.iter().for_each(|(register, bits)| frame.set(*register, Sample::good(*bits)));
        let mut run = Self { frame, observer, passes: 0, most_passes: 0, first_failed: None };
        _ = run.run_all(&program.start);
        run
    }

    /// With fewer than [`limits::PASSES`], it may not be right about which loop is to blame.
    pub fn run(&mut self, program: &Program, outermost: NodeId, most_passes: u64) -> LoopEnding {
        self.most_passes = most_passes;
        match (self.run_loop(&program.outermost), self.first_failed) {
            (Err(OutOfPasses(endless)), _) => {
                LoopEnding::Watchdog(endless.map_or(outermost, |it| it.within(outermost)))
            }
            (_, Some(check)) => LoopEnding::FailedCheck(check.within(outermost)),
            _ => LoopEnding::Done,
        }
    }

    pub fn into_observer(self) -> O {
        self.observer
    }

    fn run_loop(&mut self, Loop { node, running, body }: &Loop) -> Result<(), OutOfPasses> {
        let could_be_blamed = Some(*node).filter(|_| self.passes < limits::PASSES / 2);
        self.observer.enter(*node);
        while self.frame.get(*running).bits != 0 {
            if self.passes == self.most_passes {
                return Err(OutOfPasses(could_be_blamed));
            }
            self.passes += 1;
            self.observer.begin_pass();
            self.run_all(body).map_err(|OutOfPasses(inner)| OutOfPasses(inner.or(could_be_blamed)))?;
        }
        self.observer.leave();
        Ok(())
    }

    fn run_all(&mut self, instructions: &[Instruction]) -> Result<(), OutOfPasses> {
        for instruction in instructions {
            let frame = &mut *self.frame;
            match instruction {
                Instruction::Compute { node, operands, result } => {
                    frame.set(*result, step(*node, operands.len(), |position| frame.get(operands[position])));
                }
                Instruction::Load { array, position, result } => {
                    let position = frame.get(*position);
                    let found = element(array, position).map_or(Sample { bits: 0, is_bad: true }, |it| frame.get(it));
                    frame.set(*result, Sample { is_bad: found.is_bad || position.is_bad, ..found });
                }
                Instruction::Store { array, position, value } => {
                    let position = frame.get(*position);
                    if let Some(register) = element(array, position) {
                        frame.set(register, frame.get(*value));
                        self.observer.written(register..register + 1, frame);
                    }
                    if position.is_bad {
                        frame.is_bad[wide(array)].fill(true);
                        self.observer.written(array.clone(), frame);
                    }
                }
                Instruction::Move { from, to } => {
                    if from.len() == 1 {
                        frame.set(*to, frame.get(from.start));
                    } else {
                        frame.bits.copy_within(wide(from), *to as usize);
                        frame.is_bad.copy_within(wide(from), *to as usize);
                    }
                    self.observer.written(*to..*to + from.len() as Register, frame);
                }
                Instruction::Check { failed, node } if frame.get(*failed).bits != 0 => {
                    self.first_failed = Some(self.first_failed.map_or(*node, |other| other.min(*node)));
                }
                Instruction::Check { .. } => {}
                Instruction::Loop(inner) => self.run_loop(inner)?,
            }
        }
        Ok(())
    }
}

fn element(array: &Range<Register>, position: Sample) -> Option<Register> {
    (position.bits < array.len() as Bits).then(|| array.start + position.bits as Register)
}

pub fn wide(registers: &Range<Register>) -> Range<usize> {
    registers.start as usize..registers.end as usize
}
