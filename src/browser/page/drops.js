// Files that are dropped on the page.

import { elementAt } from "./tree.js";
import { nextFrame } from "./watch.js";

/** @type {Event | null} */
let lastDragOver = null;

/** @param {Event} event */
export const noteDragOver = (event) => void (lastDragOver = event);

/** Whether the page welcomed what was last carried over it. */
export function welcomesDrop() {
  const isWelcome = !!lastDragOver?.defaultPrevented;
  lastDragOver = null;
  // The browser would open a file that the page then leaves alone.
  if (isWelcome) addEventListener("drop", (event) => event.preventDefault(), { once: true });
  return isWelcome;
}

/** Many pages welcome a drop anywhere, only to throw it away. */
export const hasReadDrop = () => !dispatchEvent(new Event("proofwalk-drop-read", { cancelable: true }));

/**
 * For a browser on another machine, which cannot be given our paths.
 * @param {{point: import("./reach.js").Point, files: {name: string, type: string, base64: string}[]}} question
 */
export async function dropCopies({ point, files }) {
  const dataTransfer = new DataTransfer();
  for (const { name, type, base64 } of files) dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))], name, { type }));
  const details = { dataTransfer, clientX: point.x, clientY: point.y, bubbles: true, cancelable: true, composed: true };
  const isTaken = (/** @type {string} */ type) => elementAt(point.x, point.y)?.dispatchEvent(new DragEvent(type, details)) === false;
  isTaken("dragenter");
  await nextFrame();
  isTaken(isTaken("dragover") ? "drop" : "dragleave");
}
