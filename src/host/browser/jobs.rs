//! Jobs in a tab, which has one thread.
//!
//! Threads that share memory would need headers that most web servers do not send. So a worker starts from a copy of
//! the tab's memory, finds its task there, and sends back a text.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};

use wasm_bindgen::prelude::wasm_bindgen;

use super::script;
use crate::host::interface::Slices;
use crate::host::page::{WorkerEnding, WorkerTask};

thread_local! {
    static SLICED: RefCell<VecDeque<Slices>> = RefCell::default();
    static IN_WORKERS: RefCell<BTreeMap<u32, (WorkerTask, WorkerEnding)>> = RefCell::default();
    static LAST_ID: Cell<u32> = Cell::default();
}

pub fn spawn(work: Slices) {
    SLICED.with_borrow_mut(|waiting| waiting.push_back(work));
    script::ask_for_slice();
}

#[wasm_bindgen]
pub fn run_slice() {
    if let Some(mut work) = SLICED.with_borrow_mut(VecDeque::pop_front)
        && work().is_continue()
    {
        spawn(work);
    }
}

pub struct Worker(u32);

impl Worker {
    pub fn start(work: WorkerTask, ended: WorkerEnding) -> Self {
        let id = LAST_ID.replace(LAST_ID.get() + 1);
        IN_WORKERS.with_borrow_mut(|tasks| tasks.insert(id, (work, ended)));
        script::start_worker(id);
        Self(id)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        script::end_worker(self.0);
        take(self.0);
    }
}

fn take(id: u32) -> Option<(WorkerTask, WorkerEnding)> {
    IN_WORKERS.with_borrow_mut(|tasks| tasks.remove(&id))
}

/// For the worker.
#[wasm_bindgen]
pub fn run_task(id: u32) -> Option<String> {
    let (work, ended) = take(id)?;
    // It holds parts of the window, which a worker must not touch even to drop them.
    std::mem::forget(ended);
    Some(work())
}

/// For the tab. `text` is the task's result, or else the reason why there is none.
#[wasm_bindgen]
pub fn end_task(id: u32, text: String, is_result: bool) {
    if let Some((_, ended)) = take(id) {
        ended(if is_result { Ok(text) } else { Err(text) });
    }
}
