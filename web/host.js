// What the program asks of the browser. `src/host/browser` is the other side.

import { openStorage } from "./storage.js";
export { erase, lock, storageFault, store, unlock } from "./storage.js";

/** These are the limits of a zip file, and of the largest file that fbdsim reads. */
const MOST_FILES = 5000;
const MOST_BYTES = 128 << 20;

/** @type {typeof import("./fbdsim.js")} */
let program;
/** @type {WebAssembly.Module} */
let module;
/** @type {WebAssembly.Memory} */
let memory;
/** @type {Map<number, Worker>} */
const workers = new Map();

/**
 * @param {typeof program} exports
 * @param {WebAssembly.Module} itsModule
 * @param {WebAssembly.Memory} itsMemory
 */
export async function connect(exports, itsModule, itsMemory) {
  [program, module, memory] = [exports, itsModule, itsMemory];
  await openStorage(program.restore_file);
  // These come before eframe's own, which knows nothing of folders.
  addEventListener("drop", onDrop, true);
  addEventListener("dragover", (event) => event.preventDefault(), true);
  addEventListener("keydown", (event) => isOurs(event) && event.preventDefault(), true);
}

/** @param {KeyboardEvent} event */
const isOurs = (event) => (event.ctrlKey || event.metaKey ? /^[efijlu]$/i : /^F([6-9]|10)$/).test(event.key);

/** @param {string | null} text With none, the program is seen. */
export function showNotice(text) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
  notice.hidden = text === null;
  notice.querySelector("progress")?.remove();
  /** @type {HTMLElement} */ (notice.querySelector("p")).textContent = text;
}

/** @param {string} message */
export function showFault(message) {
  if (!globalThis.document) throw new Error(message);
  showNotice(`fbdsim has stopped because of a fault of its own. Reload the page to get your work back.\n\n${message}`);
}

/** @param {DragEvent} event */
async function onDrop(event) {
  event.preventDefault();
  event.stopPropagation();
  /** @type {[string, File][]} */
  const files = [];
  /** @param {FileSystemEntry} entry */
  async function add(entry) {
    if (entry.name.startsWith(".") || files.length > MOST_FILES) return;
    if (entry.isFile) {
      const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
      return void files.push([entry.fullPath.slice(1), file]);
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
      for (const inner of some) await add(inner);
    }
  }
  const items = [...(event.dataTransfer?.items ?? [])].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await add(entry);
    else if (file) files.push([file.name, file]);
  }
  await give(files, true);
}

export function pickFiles() {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => give([...(input.files ?? [])].map((file) => [file.name, file]), false);
  input.click();
}

/**
 * @param {[string, File][]} files
 * @param {boolean} isDrop
 */
async function give(files, isDrop) {
  if (files.length > MOST_FILES || files.reduce((sum, [, file]) => sum + file.size, 0) > MOST_BYTES) {
    return alert(`fbdsim takes at most ${MOST_FILES} files and ${MOST_BYTES >> 20} MiB at a time.`);
  }
  try {
    const contents = await Promise.all(files.map(([, file]) => file.arrayBuffer()));
    files.forEach(([path], position) => program.give_file(path, new Uint8Array(contents[position])));
    program.end_giving(isDrop);
  } catch (cause) {
    alert(`The browser could not read that: ${cause}`);
  }
}

/**
 * @param {string} name
 * @param {Uint8Array} contents
 */
export function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents.slice()], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const address = () => location.href.split("#")[0];
/** @param {string} fragment */
export const setFragment = (fragment) => history.replaceState(null, "", address() + fragment);
/** @param {string} title */
export const setTitle = (title) => void (document.title = title);

export const milliseconds = () => performance.now();
export const askForSlice = () => void setTimeout(() => program.run_slice());

/** @param {number} id */
export function startWorker(id) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  workers.set(id, worker);
  worker.onmessage = ({ data }) => program.end_task(id, data.text, data.isResult);
  worker.onerror = (error) => program.end_task(id, error.message ?? "a worker could not be started", false);
  // The program has to be at rest when its memory is copied.
  setTimeout(() => {
    if (!workers.has(id)) return;
    try {
      const copy = memory.buffer.slice(0);
      worker.postMessage({ id, module, copy }, [copy]);
    } catch (cause) {
      program.end_task(id, String(cause), false);
    }
  });
}

/** @param {number} id */
export function endWorker(id) {
  workers.get(id)?.terminate();
  workers.delete(id);
}
