// Runs in the page's own world, and turns `navigator.clipboard` to the clipboard of the session. See `clipboard.js`.

/** @param {Record<string, string>} contents */
const writeClipboard = (contents) => void dispatchEvent(new CustomEvent("proofwalk-copy", { detail: JSON.stringify(contents) }));

/** @returns {Promise<Record<string, string>>} */
const readClipboard = () =>
  new Promise((resolve) => {
    addEventListener("proofwalk-clipboard", (event) => resolve(JSON.parse(/** @type {CustomEvent} */ (event).detail)), { once: true });
    dispatchEvent(new Event("proofwalk-read-clipboard"));
  });

/** @param {string} type @param {Blob} blob */
const encodeCopy = async (type, blob) =>
  type.startsWith("text/") ? blob.text() : btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));

/** @param {string} type @param {string} held */
const decodeCopy = (type, held) => new Blob([type.startsWith("text/") ? held : Uint8Array.from(atob(held), (char) => char.charCodeAt(0))], { type });

// A page that is not secure has no `navigator.clipboard`, here as anywhere.
if (navigator.clipboard) {
  Object.assign(Clipboard.prototype, {
    writeText: async (/** @type {unknown} */ text) => writeClipboard({ "text/plain": String(text) }),
    readText: async () => (await readClipboard())["text/plain"] ?? "",
    write: async (/** @type {ClipboardItem[]} */ [item]) =>
      writeClipboard(Object.fromEntries(await Promise.all(item.types.map(async (type) => [type, await encodeCopy(type, await item.getType(type))])))),
    async read() {
      const parts = Object.entries(await readClipboard()).map(([type, held]) => [type, decodeCopy(type, held)]);
      return parts.length ? [new ClipboardItem(Object.fromEntries(parts))] : [];
    },
  });
}
