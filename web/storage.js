// The files that outlast a visit, and what the tabs of one page tell each other of them.

/** Pages in other folders of the same server keep to themselves. */
const NAME = `fbdsim ${new URL(".", import.meta.url).pathname}`;
const WAIT_FOR_OTHER_TABS_MS = 150;

/** @type {IDBDatabase | undefined} */
let database;
/** @type {BroadcastChannel} */
let otherTabs;
/** @type {string | undefined} */
let fault;
/** @type {Set<string>} */
const ownLocks = new Set();
/** @type {Set<string>} */
const otherLocks = new Set();

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {(path: string, contents?: Uint8Array) => void} restore */
export async function openStorage(restore) {
  // The browser's own locks are missing from pages without HTTPS, so each tab says which it holds.
  otherTabs = new BroadcastChannel(NAME);
  otherTabs.onmessage = ({ data }) => {
    if (data.isNew) ownLocks.forEach((locked) => otherTabs.postMessage({ locked }));
    else if (data.locked) otherLocks.add(data.locked);
    else if (data.unlocked) otherLocks.delete(data.unlocked);
    else restore(data.path, data.contents);
  };
  otherTabs.postMessage({ isNew: true });
  addEventListener("pagehide", () => ownLocks.forEach((unlocked) => otherTabs.postMessage({ unlocked })));
  const answers = new Promise((resolve) => setTimeout(resolve, WAIT_FOR_OTHER_TABS_MS));
  try {
    const opening = indexedDB.open(NAME, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "path" });
    database = await resultOf(opening);
    const files = await resultOf(database.transaction("files").objectStore("files").getAll());
    files.forEach(({ path, contents }) => restore(path, contents));
  } catch (cause) {
    fault = `this browser stores nothing for the page (${cause})`;
  }
  await answers;
}

/**
 * @param {string} path
 * @param {Uint8Array} [contents] With none, the file is removed.
 */
function write(path, contents) {
  otherTabs.postMessage({ path, contents });
  if (!database) return;
  const transaction = database.transaction("files", "readwrite");
  const files = transaction.objectStore("files");
  if (contents) files.put({ path, contents });
  else files.delete(path);
  transaction.oncomplete = () => (fault = undefined);
  transaction.onabort = () => (fault = `the browser's storage refused it (${transaction.error})`);
  transaction.commit();
}

/**
 * @param {string} path
 * @param {Uint8Array} contents A view of the program's memory, all of which would be stored if it were not copied.
 */
export const store = (path, contents) => write(path, contents.slice());
/** @param {string} path */
export const erase = (path) => write(path);
export const storageFault = () => fault;

/** @param {string} locked */
export function lock(locked) {
  if (ownLocks.has(locked) || otherLocks.has(locked)) return false;
  ownLocks.add(locked);
  otherTabs.postMessage({ locked });
  return true;
}

/** @param {string} unlocked */
export function unlock(unlocked) {
  ownLocks.delete(unlocked);
  otherTabs.postMessage({ unlocked });
}
