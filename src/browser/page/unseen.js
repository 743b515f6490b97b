// What a snapshot tells of things that a person cannot see as they are: hindered text, and controls that wait for a hover.

import { hidesWhatIsBelow, hindranceTo } from "./cover.js";
import { TOP_LAYER, effectsOf } from "./effects.js";
import { faceOf, isControl, kindOf } from "./kinds.js";
import { markupNames } from "./names.js";
import { changedByHover } from "./sheets.js";
import { boxOfText, hasRoom, inViewport, overlap } from "./sight.js";
import { spokenName } from "./spoken.js";
import { holderOf } from "./text.js";
import { holds, isBigPage, memoized, select, styleOf } from "./tree.js";
import { tidy } from "./words.js";

/** The search for a cover reads the whole page, so one snapshot makes only this many. */
const MOST_COVER_SEARCHES = 60;
const MOST_ON_HOVER = 8;
const USUAL_LETTER_SIZE = 16;

const searches = memoized(() => ({ left: MOST_COVER_SEARCHES }));

/** @param {Element} element */
function mayBeALid(element) {
  const style = styleOf(element);
  const hasSolidPart = () => ["::before", "::after"].some((side) => getComputedStyle(element, side).position === "absolute");
  if (style.position !== "static" && hasSolidPart()) return true;
  return hidesWhatIsBelow(style, effectsOf(element), USUAL_LETTER_SIZE, element instanceof HTMLImageElement);
}

const possibleLids = memoized((/** @type {Document} */ page) =>
  select(page.documentElement, "*").map((element) => ({ element, box: element.getBoundingClientRect() })).filter(({ element, box }) => hasRoom(box) && mayBeALid(element)));

/** @param {Element} owner @param {DOMRect} box */
function mayBeCovered(owner, box) {
  const isApart = (/** @type {Element} */ lid) => !holds(lid, owner) || (!lid.matches(TOP_LAYER) && getComputedStyle(lid, "::after").position === "absolute");
  const near = isBigPage()
    ? (inViewport(box) ? document.elementsFromPoint((box.left + box.right) / 2, (box.top + box.bottom) / 2) : []).filter(mayBeALid)
    : possibleLids(document).filter((lid) => hasRoom(overlap(lid.box, box))).map((lid) => lid.element);
  return near.some(isApart) && searches(document).left-- > 0;
}

/** What keeps a person from reading some of the texts, or from seeing any of the elements. @param {(Text | Element)[]} nodes @returns {string[]} */
export function hindranceStates(nodes) {
  for (const node of nodes) {
    const [owner, letters] = [holderOf(node), node instanceof Text ? new Range() : undefined];
    letters?.selectNodeContents(node);
    const found = hindranceTo({ owner, letters }, mayBeCovered(owner, node instanceof Text ? boxOfText(node) : node.getBoundingClientRect()));
    if (found) return [found.replace("_", " ")];
  }
  return [];
}

/** @param {Element} element */
function waitsForHover(element) {
  const { display, visibility, opacity } = styleOf(element);
  const hiddenBy = display === "none" ? "display" : visibility === "hidden" ? "visibility" : Number(opacity) < 0.1 ? "opacity" : null;
  return !!hiddenBy && element.matches(changedByHover(hiddenBy)) && !faceOf(element);
}

/** @param {Element} control */
function unseenName(control) {
  const inner = control.querySelector("[aria-label],[title]");
  return tidy(spokenName(control, true) || control.textContent?.trim() || inner?.ariaLabel || inner?.getAttribute("title") || markupNames(control)[0] || "");
}

/** What a hover would bring out of a hidden element, in words; "" if nothing. @param {Element} element */
export function shownOnHover(element) {
  if (!waitsForHover(element) || (styleOf(element).visibility === "hidden" && select(element, "*").some(faceOf))) return "";
  /** @param {string} text */
  const quoted = (text) => JSON.stringify(text.slice(0, 80));
  const controls = [element, ...select(element, "*")].filter(isControl);
  const listed = controls.slice(0, MOST_ON_HOVER).map((control) => `${kindOf(control)} ${quoted(unseenName(control))}`);
  const text = tidy(element.textContent ?? "");
  return listed.join(", ") + (controls.length > MOST_ON_HOVER ? " and more" : "") || (text && quoted(text));
}
