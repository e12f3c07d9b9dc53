//! Machine code for stretches of small batches, where going from one kernel to the next would take most of the time.
//!
//! The code is straight loads, operations and stores at fixed offsets. It ignores quality and cannot fail. The kernels
//! do the same work wherever there is none: on other processors, past the size limit, and while any value is bad.

mod x86_64;

use memmap2::{Mmap, MmapMut};

use super::batch::Batch;
use super::memory::Memory;
use super::operands::Operands;
use x86_64::Assembler;

/// A longer batch runs as fast in its kernel's loop, which takes up less of the cache.
const MOST_OPERANDS: usize = 2048;
/// A force inside a stretch leaves it to the kernels, so none is very long.
const MOST_BATCHES: usize = 128;
const MOST_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Native {
    code: Option<Mmap>,
    /// For each batch, the stretch that starts with it.
    stretches: Vec<Option<Stretch>>,
    /// The code touches nothing past this.
    memory_bytes: usize,
}

#[derive(Clone, Copy)]
struct Stretch {
    entry: u32,
    batches: u32,
}

impl Native {
    pub fn new(batches: &[Batch], memory_bytes: usize) -> Self {
        if !cfg!(target_arch = "x86_64") || i32::try_from(2 * memory_bytes).is_err() {
            return Self::default();
        }
        let (mut assembler, mut stretches) = (Assembler::new(memory_bytes), Vec::with_capacity(batches.len()));
        for alike in batches.chunk_by(|a, b| suits(a) == suits(b)).flat_map(|alike| alike.chunks(MOST_BATCHES)) {
            let entry = assembler.code().len();
            let is_compiled = suits(&alike[0]) && entry < MOST_BYTES;
            if is_compiled {
                assembler.function(alike);
            }
            stretches.push(is_compiled.then_some(Stretch { entry: entry as u32, batches: alike.len() as u32 }));
            stretches.extend(alike[1..].iter().map(|_| None));
        }
        // A system may forbid new executable memory.
        Self { code: executable(assembler.code()).ok(), stretches, memory_bytes }
    }

    /// Runs the stretch that starts with the batch `first`, if there is one of at most `most`, and gives its length.
    pub fn run(&self, first: usize, most: usize, memory: &mut Memory) -> Option<usize> {
        let code = self.code.as_ref().filter(|_| !memory.may_have_bad())?;
        let Stretch { entry, batches } = self.stretches[first].filter(|stretch| stretch.batches as usize <= most)?;
        call(&code[entry as usize..], &mut memory.bytes_mut()[..self.memory_bytes]);
        Some(batches as usize)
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

#[cfg(target_arch = "x86_64")]
fn call(function: &[u8], memory: &mut [u8]) {
    // SAFETY: `function` is executable, and starts where `Assembler::function` started one with this signature. It
    // changes only caller-saved registers, and the assembler has checked that each of its accesses lies within
    // `memory_bytes` of its argument, which is the length of `memory`.
    unsafe { std::mem::transmute::<*const u8, extern "sysv64" fn(*mut u8)>(function.as_ptr())(memory.as_mut_ptr()) }
}

#[cfg(not(target_arch = "x86_64"))]
fn call(_: &[u8], _: &mut [u8]) {
    unreachable!("there is no code for this processor");
}
