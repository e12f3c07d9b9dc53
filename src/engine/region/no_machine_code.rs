//! Stands for `machine_code` in a web page, which may make none.

use super::program::Program;
use crate::circuit::{LoopEnding, NodeId};
use crate::engine::frame::Frame;

pub enum MachineCode {}

impl MachineCode {
    pub fn frame_size(program: &Program) -> usize {
        program.reprs.len()
    }

    pub fn new(_: &Program) -> Option<Self> {
        None
    }

    pub fn run(&self, _: &mut Frame, _: NodeId) -> Option<(LoopEnding, u64)> {
        match *self {}
    }
}
