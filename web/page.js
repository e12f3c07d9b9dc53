// Loads the program and starts it.

import init, * as program from "./fbdsim.js";
import { connect, showNotice } from "./host.js";

/** It is packed in advance, since many web servers do not compress WebAssembly. */
async function download() {
  const response = await fetch("fbdsim.wasm.packed");
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  const bar = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));
  const size = Number(response.headers.get("Content-Length"));
  let loaded = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      loaded += chunk.length;
      if (size) bar.value = loaded / size;
      stream.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(unpacked, { headers: { "Content-Type": "application/wasm" } }));
}

async function main() {
  if (!["webgl2", "webgl"].some((kind) => document.createElement("canvas").getContext(kind))) {
    return showNotice("fbdsim needs WebGL, which this browser lacks or has turned off. Turn on graphics acceleration in its settings, or try another browser.");
  }
  const module = await download();
  const { memory } = await init({ module_or_path: module });
  await connect(program, module, memory);
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  await program.start(canvas, location.hash, crypto.getRandomValues(new Uint32Array(1))[0]);
  showNotice(null);
  canvas.focus();
  addEventListener("hashchange", () => location.reload());
}

main().catch((cause) => showNotice(`fbdsim could not start: ${cause}`));
