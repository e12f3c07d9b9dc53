//! A scan allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use fbdsim::internals::{Desktop, Engine, Options, Source, compile, open};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn a_scan_allocates_nothing_whether_values_are_good_or_bad() {
    let failing = "diagram D { out n[i < 40]: INT = prev n[i] + 100 / (prev n[wrap i + 1] - i) }";
    let failing = compile(Source::new("d.fbd", failing), &|_, _| Ok(None), &Options::default());
    let text = "diagram D {\ns = CONCAT(TEXT_OpenPLC(TIME_TO_REAL(CLOCK())), DT_TO_STRING(TIME_TO_DT(CLOCK())))\n\
        out r: REAL = prev r + STRING_TO_REAL(MID(s, 3, FIND(s, \"0\")))\n\
        out t: TIME = prev t + STRING_TO_TIME(TIME_TO_STRING(CLOCK()))\n}";
    let text = compile(Source::new("d.fbd", text), &|_, _| Ok(None), &Options::default());
    for program in [open::program(&Desktop, Path::new("minesweeper"), &Options::default()), failing, text] {
        let mut engine = Engine::new(Arc::new(program.unwrap()), 0);
        let before = ALLOCATIONS.get();
        (0..50).for_each(|_| engine.scan());
        assert!(before > 0 && ALLOCATIONS.get() == before);
    }
}
