//! The functions of `web/host.js`.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    pub fn store(path: &str, contents: &[u8]);
    pub fn erase(path: &str);
    /// Why the last write to the browser's storage failed, if it did.
    #[wasm_bindgen(js_name = storageFault)]
    pub fn storage_fault() -> Option<String>;
    /// False if this tab or another has the lock.
    pub fn lock(path: &str) -> bool;
    pub fn unlock(path: &str);

    pub fn download(name: &str, contents: &[u8]);
    #[wasm_bindgen(js_name = pickFiles)]
    pub fn pick_files();

    pub fn address() -> String;
    #[wasm_bindgen(js_name = setFragment)]
    pub fn set_fragment(fragment: &str);
    #[wasm_bindgen(js_name = setTitle)]
    pub fn set_title(title: &str);
    #[wasm_bindgen(js_name = showFault)]
    pub fn show_fault(message: &str);

    pub fn milliseconds() -> f64;
    /// Has `run_slice` called when the tab has nothing else to do.
    #[wasm_bindgen(js_name = askForSlice)]
    pub fn ask_for_slice();
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker(id: u32);
    #[wasm_bindgen(js_name = endWorker)]
    pub fn end_worker(id: u32);
}
