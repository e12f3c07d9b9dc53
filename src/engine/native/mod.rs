//! Machine code for runs of small batches, where going from one kernel to the next would take most of the time.
//!
//! The code is straight loads, operations and stores at fixed offsets. It ignores quality and cannot fail. The kernels
//! do the same work wherever there is none: on other processors, and past the size limit.

mod x86_64;

use memmap2::{Mmap, MmapMut};

use super::batch::Batch;
use super::memory::Memory;
use super::operands::Operands;
use x86_64::Assembler;

/// A longer batch runs as fast in its kernel's loop, which takes up less of the cache.
const MOST_OPERANDS: usize = 2048;
/// The part of a function that follows a force runs twice, so none is very long.
const MOST_BATCHES: usize = 64;
/// About how many times faster than its kernel a batch runs as native code.
const SPEED_UP: usize = 8;
const MOST_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Native {
    code: Option<Mmap>,
    /// For each batch, the entry into the function that runs it and the batches after it.
    functions: Vec<Option<NativeFunction>>,
    /// The code touches nothing past this.
    memory_bytes: usize,
}

#[derive(Clone, Copy)]
struct NativeFunction {
    entry: u32,
    batches: u32,
}

#[cfg(test)]
thread_local! {
    /// How many batches this thread has run as native code.
    pub static BATCHES_RUN: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

impl Native {
    pub fn new(batches: &[Batch], memory_bytes: usize) -> Self {
        if !cfg!(target_arch = "x86_64") || i32::try_from(2 * memory_bytes).is_err() {
            return Self::default();
        }
        let (mut assembler, mut functions) = (Assembler::new(memory_bytes), Vec::with_capacity(batches.len()));
        for alike in batches.chunk_by(|a, b| suits(a) == suits(b)).flat_map(|alike| alike.chunks(MOST_BATCHES)) {
            if suits(&alike[0]) && assembler.code().len() < MOST_BYTES {
                let entries = assembler.function(alike).into_iter().zip((1..=alike.len() as u32).rev());
                functions.extend(entries.map(|(entry, batches)| Some(NativeFunction { entry: entry as u32, batches })));
            } else {
                functions.extend(alike.iter().map(|_| None));
            }
        }
        // A system may forbid new executable memory.
        Self { code: executable(assembler.code()).ok(), functions, memory_bytes }
    }

    /// Runs up to `most` batches from `first` on, if there is code for them, and says how many.
    ///
    /// The code cannot stop before the end of its function. What it writes past `most` does no harm, since those
    /// batches are run again before anything reads their results.
    pub fn run(&self, first: usize, most: usize, memory: &mut Memory) -> Option<usize> {
        let code = self.code.as_ref()?;
        let function = self.functions[first].filter(|function| function.batches as usize <= most * SPEED_UP)?;
        // SAFETY: `code` is the executable copy of what the assembler made for `memory_bytes`, and it gave this entry.
        unsafe { call(&code[function.entry as usize..], &mut memory.bytes_mut()[..self.memory_bytes]) };
        let count = most.min(function.batches as usize);
        #[cfg(test)]
        BATCHES_RUN.set(BATCHES_RUN.get() + count);
        Some(count)
    }
}

fn suits(batch: &Batch) -> bool {
    matches!(&batch.operands, Operands::Scattered(slots) if slots.len() <= MOST_OPERANDS) && x86_64::knows(batch.node)
}

fn executable(code: &[u8]) -> std::io::Result<Mmap> {
    let mut map = MmapMut::map_anon(code.len())?;
    map.copy_from_slice(code);
    map.make_exec()
}

/// # Safety
///
/// `function` must be executable, and start at an entry that [`Assembler::function`] gave. `memory` must be as long as
/// that assembler was told.
#[cfg(target_arch = "x86_64")]
unsafe fn call(function: &[u8], memory: &mut [u8]) {
    // SAFETY: an entry has this signature. The code changes only caller-saved registers, and the assembler has checked
    // that each of its accesses lies within `memory`.
    unsafe { std::mem::transmute::<*const u8, extern "sysv64" fn(*mut u8)>(function.as_ptr())(memory.as_mut_ptr()) }
}

#[cfg(not(target_arch = "x86_64"))]
unsafe fn call(_: &[u8], _: &mut [u8]) {
    unreachable!("there is no code for this processor");
}
