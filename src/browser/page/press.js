// Sees a press through from the button going down to its release, and says whether the click reached its element.

import { faceOf, isControl, isDisabled, kindOf, labelsOf } from "./kinds.js";
import { FRAMES } from "./text.js";
import { elementAt, focused, forget, holds, lineage, rootOf, styleOf } from "./tree.js";

/** @typedef {import("./reach.js").Point} Point */
/** @typedef {"landed" | "missed" | "undone"} Landing */
/**
 * @typedef {object} Press
 * @property {Element} element
 * @property {Point} point
 * @property {DOMRect} box where the element was when the pointer was last on it
 * @property {Landing} landing
 * @property {boolean} wasDrawn before the pointer came
 * @property {boolean} [hasBegun]
 * @property {boolean} [isReleased]
 * @property {boolean} [leavesAField]
 * @property {boolean} [awaitsClick] the button going down has done nothing to it, so a second press repeats nothing
 */

/** @type {Press | null} */
let press = null;

/** @param {Element} element @param {Element | null} hit */
export function lands(element, hit) {
  if (!hit) return false;
  if (element instanceof HTMLAreaElement) return hit === element;
  const face = faceOf(element) ?? element;
  if ([element, face, ...labelsOf(element)].some((part) => holds(part, hit))) return true;
  // Words inside a control often let the pointer through to it.
  return styleOf(face).pointerEvents === "none" && !isControl(element) && holds(hit, face) && hit !== document.body && hit !== document.documentElement;
}

/** @param {Element} element */
const boxOfFace = (element) => (faceOf(element) ?? element).getBoundingClientRect();

/** @param {Element} element @param {Point} point */
const isUsableAt = (element, { x, y }) => element.isConnected && !isDisabled(element) && lands(element, elementAt(x, y));

/** @param {Press} press @returns {Point} */
function shiftOf({ element, box }) {
  const now = boxOfFace(element);
  return { x: now.left - box.left, y: now.top - box.top };
}

/** Suggestions and menus often act when the button goes down, to be ahead of the field's blur. @param {Element} element */
function actsOnlyOnClick(element) {
  const line = lineage(element).slice(0, 4).filter((each) => each !== document.body);
  const isQuickToAct = (/** @type {Element} */ each) => !dispatchEvent(new MouseEvent("proofwalk-quick-to-act", { relatedTarget: each, cancelable: true }));
  return line.some((each) => /^(button|link|checkbox|radio|tab)$/.test(kindOf(each) ?? "")) && !line.some(isQuickToAct);
}

/** The next press must land on the element. @param {Element} element @param {Point} point */
export function expectPress(element, point) {
  press = { element, point, box: boxOfFace(element), landing: "landed", wasDrawn: !!faceOf(element) };
}

/** The event's own target, since a hover style may since have moved things back. It stops at a closed root. @param {MouseEvent} event */
function hitOf(event) {
  const [target] = event.composedPath();
  return target instanceof Element && !rootOf(target) ? target : elementAt(event.clientX, event.clientY);
}

/** Stops a press or release that would land on something that moved in since we looked. @param {Event} event */
export function guardPress(event) {
  if (!press || !event.isTrusted || !(event instanceof MouseEvent)) return;
  const { element } = press;
  if (!press.hasBegun) {
    forget();
    const active = focused();
    Object.assign(press, { hasBegun: true, box: boxOfFace(element), leavesAField: !!active && !holds(active, element) });
    // The release would miss what the hover has hidden.
    const isHidden = press.wasDrawn && !faceOf(element);
    if (isHidden || !lands(element, hitOf(event)) || isDisabled(element)) press.landing = "missed";
  } else if (event.type === "pointerup" && !press.isReleased) {
    forget();
    press.isReleased = true;
    const { x, y } = shiftOf(press);
    const hasSlipped = press.awaitsClick && element.isConnected && !!faceOf(element) && Math.hypot(x, y) > 1 && !lands(element, hitOf(event));
    if (hasSlipped && press.landing === "landed") press.landing = "missed";
  }
  if (press.landing === "landed") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Runs after the page's own handlers, and before the focus moves. @param {MouseEvent} event */
export function noteButtonDown(event) {
  if (!press || press.isReleased || !event.isTrusted || event.button || event.defaultPrevented) return;
  forget();
  press.awaitsClick = isUsableAt(press.element, press.point) && actsOnlyOnClick(press.element);
}

/** While the button is down: how far the release must move to stay on the element, as when leaving a field takes its hint away. */
export function followPress() {
  const still = { x: 0, y: 0 };
  if (!press?.hasBegun || press.landing !== "landed" || isUsableAt(press.element, press.point)) return still;
  const shift = shiftOf(press);
  if (isUsableAt(press.element, { x: press.point.x + shift.x, y: press.point.y + shift.y })) {
    press.box = boxOfFace(press.element);
    return shift;
  }
  if (press.awaitsClick && press.leavesAField) press.landing = "undone";
  return still;
}

/** @returns {Landing} */
export function endPress() {
  const ended = press;
  press = null;
  if (!ended || ended.hasBegun) return ended?.landing ?? "landed";
  // A frame that has moved in keeps the events to itself.
  const hit = elementAt(ended.point.x, ended.point.y);
  return hit?.matches(FRAMES) && !lands(ended.element, hit) ? "missed" : "landed";
}
