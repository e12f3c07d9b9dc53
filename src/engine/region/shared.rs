//! A loop's program, with the count of passes that decides when it is compiled.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::machine_code::MachineCode;
use super::program::Program;

/// Interpreting this many passes takes about as long as compiling.
const PASSES_BEFORE_COMPILING: u64 = 2000;
/// A longer program would hold the scan up for over a second.
const MOST_INSTRUCTIONS: usize = 20_000;

/// It serves every instance of a block, in every engine of a plan.
pub struct SharedProgram {
    program: Program,
    size: usize,
    frame_size: usize,
    passes: AtomicU64,
    code: OnceLock<Option<MachineCode>>,
}

impl SharedProgram {
    pub fn new(program: Program) -> Self {
        let (size, frame_size) = (program.outermost.size(), MachineCode::frame_size(&program));
        Self { program, size, frame_size, passes: AtomicU64::new(0), code: OnceLock::new() }
    }

    pub fn frame_size(&self) -> usize {
        self.frame_size
    }

    /// About how many operations a pass takes.
    pub fn work_per_pass(&self) -> usize {
        self.size
    }

    /// How many passes are still to be interpreted, if any.
    pub fn passes_before_compiling(&self) -> Option<u64> {
        PASSES_BEFORE_COMPILING.checked_sub(self.passes.load(Ordering::Relaxed)).filter(|left| *left > 0)
    }

    pub fn count_passes(&self, passes: u64) {
        self.passes.fetch_add(passes, Ordering::Relaxed);
    }

    /// None for too long a program, on a processor that Cranelift lacks, or where the system forbids new code.
    pub fn machine_code(&self) -> Option<&MachineCode> {
        let is_short = self.size + self.program.start.len() <= MOST_INSTRUCTIONS;
        self.code.get_or_init(|| is_short.then(|| MachineCode::new(&self.program)).flatten()).as_ref()
    }
}

impl std::ops::Deref for SharedProgram {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

impl PartialEq for SharedProgram {
    fn eq(&self, other: &Self) -> bool {
        self.program == other.program
    }
}

impl Eq for SharedProgram {}

impl std::hash::Hash for SharedProgram {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.program.hash(state);
    }
}
