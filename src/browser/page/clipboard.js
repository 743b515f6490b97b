// Copies to and pastes from the clipboard of the session, which the program keeps. The browser's own events carry its
// one clipboard, so each is stopped, and the page gets a twin of it that carries ours.

import { focused } from "./tree.js";

/** By media type; what is not text is in base64. @type {Record<string, string>} */
let handedOver = {};

/** @param {{contents: Record<string, string>}} question */
export function handOverClipboard({ contents }) {
  handedOver = contents;
  dispatchEvent(new CustomEvent("proofwalk-clipboard", { detail: JSON.stringify(contents) }));
}

/** @param {Record<string, string>} contents */
const keepCopy = (contents) => proofwalkClipboard(JSON.stringify({ write: contents }));

/** False if the page dealt with the twin itself. @param {Event} event @param {DataTransfer} clipboardData */
function sendTwin(event, clipboardData) {
  event.stopImmediatePropagation();
  const [outer] = event.composedPath();
  // The path stops at a closed root.
  const target = outer === document.activeElement ? (focused() ?? outer) : outer;
  return target.dispatchEvent(new ClipboardEvent(event.type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

/** @returns {Record<string, string>} */
function selectedContents() {
  const [field, selection] = [focused(), getSelection()];
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const text = field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0);
    if (text) return { "text/plain": text };
  }
  if (!selection?.toString()) return {};
  const holder = document.createElement("template");
  if (selection.rangeCount) holder.content.append(selection.getRangeAt(0).cloneContents());
  return { "text/plain": selection.toString(), ...(holder.innerHTML ? { "text/html": holder.innerHTML } : {}) };
}

/** @param {Event} event */
function copyOut(event) {
  if (!event.isTrusted) return;
  const written = new DataTransfer();
  const isLeftToUs = sendTwin(event, written);
  const contents = isLeftToUs ? selectedContents() : Object.fromEntries(written.types.map((type) => [type, written.getData(type)]));
  if (Object.keys(contents).length) keepCopy(contents);
  // A cut is left to the browser, which removes the text.
  if (!isLeftToUs || event.type === "copy") event.preventDefault();
}

/** @param {Event} event */
function pasteIn(event) {
  if (!event.isTrusted) return;
  event.preventDefault();
  const pasted = new DataTransfer();
  for (const [type, held] of Object.entries(handedOver)) {
    if (!type.startsWith("image/")) pasted.setData(type, held);
    else pasted.items.add(new File([Uint8Array.from(atob(held), (char) => char.charCodeAt(0))], type.replace("/", "."), { type }));
  }
  if (!sendTwin(event, pasted)) return;
  const { "text/plain": text, "text/html": html } = handedOver;
  if (html && /** @type {HTMLElement | null} */ (focused())?.isContentEditable) document.execCommand("insertHTML", false, html);
  else if (text) document.execCommand("insertText", false, text);
}

/** @param {Event} event */
const passOnWrite = (event) => keepCopy(JSON.parse(/** @type {CustomEvent} */ (event).detail));
const passOnRead = () => proofwalkClipboard(JSON.stringify("read"));

export function hearClipboard() {
  addEventListener("copy", copyOut, true);
  addEventListener("cut", copyOut, true);
  addEventListener("paste", pasteIn, true);
  addEventListener("proofwalk-copy", passOnWrite);
  addEventListener("proofwalk-read-clipboard", passOnRead);
}
