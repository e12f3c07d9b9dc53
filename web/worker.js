// Does one long job, in a copy of the tab's memory.

import { initSync, run_task } from "./fbdsim.js";

const PAGE_BYTES = 65536;

onmessage = ({ data: { id, module, copy } }) => {
  try {
    const { memory } = initSync({ module });
    memory.grow((copy.byteLength - memory.buffer.byteLength) / PAGE_BYTES);
    new Uint8Array(memory.buffer).set(new Uint8Array(copy));
    postMessage({ text: run_task(id) ?? "", isResult: true });
  } catch (cause) {
    postMessage({ text: String(cause), isResult: false });
  }
};
