// Tells whether the page still looks as it did, so that one screenshot can serve twice.

import { rootListeners, select } from "./tree.js";
import { version } from "./watch.js";

/** Each changes what is drawn, and not the document. */
const SIGNS = ["scroll", "resize", "load", "error", "focusin", "focusout", "toggle", "hashchange", "animationstart", "transitionrun"];
const SELF_DRAWN = "canvas,video,object,embed,marquee,animate,animateTransform,animateMotion";

let signs = 0;
const noteSign = () => void (signs += 1);

export function hearSigns() {
  /** @param {EventTarget} root */
  const hear = (root) => SIGNS.forEach((type) => root.addEventListener(type, noteSign, { capture: true, passive: true }));
  // An element's `load` does not reach the window.
  [window, document].forEach(hear);
  rootListeners.push(hear);
}

/** The same twice only if the page looks the same. `null` if it may change unseen. */
export function stillness() {
  const root = document.documentElement;
  const animations = document.getAnimations();
  const isAtRest = root && document.readyState === "complete" && document.fonts.status === "loaded" && animations.every(({ playState }) => playState !== "running");
  if (!isAtRest || select(root, SELF_DRAWN).length) return null;
  const fields = /** @type {HTMLInputElement[]} */ (select(root, "input,textarea,select"));
  const values = fields.map(({ value, checked, indeterminate }) => `${value}${Number(checked)}${Number(indeterminate)}`);
  return JSON.stringify([version(), signs, animations.length, scrollX, scrollY, values]);
}
