//! A loop's program as machine code, which Cranelift makes once the loop has proved busy.
//!
//! The code takes good values only, and gives up if it would have to keep a bad one or report a check. The interpreter
//! then runs that scan's loop from its start.

use std::sync::Mutex;

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::program::Program;
use super::translation::{self, GAVE_UP, Scratch};
use crate::circuit::{LoopEnding, NodeId};
use crate::engine::frame::Frame;
use crate::value::Bits;

pub struct MachineCode {
    function: unsafe extern "C" fn(frame: *mut Bits) -> Bits,
    /// It owns the memory of the function.
    module: Mutex<Option<JITModule>>,
    frame_size: usize,
    passes_at: usize,
}

impl MachineCode {
    /// The number of registers that it needs.
    pub fn frame_size(program: &Program) -> usize {
        Scratch::of(program).end
    }

    /// The code points into the program, which has to outlive it.
    pub fn new(program: &Program) -> Option<Self> {
        if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")) {
            return None;
        }
        let verifies = if cfg!(test) { "true" } else { "false" };
        let flags = [("opt_level", "speed"), ("enable_verifier", verifies)];
        let mut module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).ok()?);
        let mut context = module.make_context();
        translation::translate(program, &mut context.func, module.target_config());
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        module.define_function(id, &mut context).inspect_err(|error| debug_assert!(false, "{error:?}")).ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: `translate` has given the function this signature, in the system's own calling convention.
        let function = unsafe {
            std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut Bits) -> Bits>(module.get_finalized_function(id))
        };
        let Scratch { passes, end, .. } = Scratch::of(program);
        Some(Self { function, module: Mutex::new(Some(module)), frame_size: end, passes_at: passes })
    }

    /// Gives the number of passes too, or none if it gave up. The frame has to hold the inputs.
    pub fn run(&self, frame: &mut Frame, outermost: NodeId) -> Option<(LoopEnding, u64)> {
        let registers = &mut frame.bits[..self.frame_size];
        // SAFETY: the code touches only that many registers, as it tests each position against its array's length.
        let ending = unsafe { (self.function)(registers.as_mut_ptr()) };
        (ending != GAVE_UP).then(|| (LoopEnding::from_bits(ending, outermost), registers[self.passes_at]))
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: the function is called only through `self`, which nothing borrows now.
            unsafe { module.free_memory() };
        }
    }
}
