// What a person means who points at the live picture of a page.

import { label } from "./find.js";
import { faceOf, isClickable, isControl, kindOf, selectorOf, takesText } from "./kinds.js";
import { steadyNamesOf } from "./names.js";
import { contentPlace } from "./reach.js";
import { drawingOf } from "./redrawn.js";
import { inViewport, isDisplayed } from "./sight.js";
import { FRAMES, describeFrame, linesOf, piecesOf, textOf } from "./text.js";
import { elementAt, focused, holds, isBigPage, lineage, numberOf, select } from "./tree.js";

const PICKED_FIELDS = "input:is([type=date],[type=time],[type=datetime-local],[type=month],[type=week],[type=range],[type=color])";
const POINTABLE = "a[href],button,input,select,textarea,summary,[role],[contenteditable],h1,h2,h3";
const MOST_HOTSPOTS = 200;
const MOST_OFFERED_OPTIONS = 500;
const LONGEST_QUOTE = 100;

/** The controls that were displayed when the pointer last moved. @type {Set<Element> | null} */
let displayedBefore = null;
/** @type {Element | null} */
let restedOn = null;
/** For what a hover brought out, the element that the pointer was on. @type {WeakMap<Element, Element>} */
let broughtOutBy = new WeakMap();

const allLists = () => /** @type {HTMLSelectElement[]} */ (select(document.documentElement, "select"));

/** @param {Element} hit */
function thingMeantBy(hit) {
  const line = lineage(hit).filter((each) => each !== document.body && each !== document.documentElement);
  const list = allLists().find((each) => line.includes(drawingOf(each) ?? each));
  const control = line.map((each) => (each instanceof HTMLLabelElement ? each.control : isControl(each) ? each : null)).find(Boolean);
  const hasOwnWords = [...hit.childNodes].some((node) => node instanceof Text && node.data.trim());
  const own = hasOwnWords || hit.matches("img,canvas") ? hit : null;
  return (list && !faceOf(list) ? drawingOf(list) : list) ?? control ?? own ?? line.slice(0, 4).find(isClickable) ?? null;
}

/** @param {Element} element */
function usageOf(element) {
  const list = allLists().find((each) => each === element || drawingOf(each) === element);
  if (list) return { options: [...list.options].filter((each) => !each.hidden && !each.disabled && each.label).slice(0, MOST_OFFERED_OPTIONS).map((each) => each.label) };
  if (element.matches(PICKED_FIELDS)) return { picker: /** @type {HTMLInputElement} */ (element).type };
  if (takesText(element)) return "typing";
  if (/^(checkbox|radio)$/.test(kindOf(element) ?? "")) return "ticking";
  return element.localName === "canvas" ? "canvas" : "clicking";
}

/** Its first line, cut between words. @param {Element} element */
function quoteOf(element) {
  const [line = ""] = linesOf(piecesOf(element));
  return line.length > LONGEST_QUOTE ? line.slice(0, LONGEST_QUOTE).replace(/\s+\S*$/, "") : line;
}

/** What must be hovered over to bring the element out, outermost first. @param {Element} element */
function hoversFor(element) {
  /** @type {Element[]} */
  const hovers = [];
  for (let each = broughtOutBy.get(element); each?.isConnected && !hovers.includes(each); each = broughtOutBy.get(each)) hovers.unshift(each);
  return hovers;
}

/** @param {{point: import("./reach.js").Point}} question */
export function thingAt({ point }) {
  const hit = elementAt(point.x, point.y);
  if (hit?.matches(FRAMES)) {
    const { x, y, scale } = contentPlace(hit);
    return { frame: { note: describeFrame(hit), point: { x: (point.x - x) / scale, y: (point.y - y) / scale } } };
  }
  const element = hit && thingMeantBy(hit);
  if (!element) return null;
  const { left, top } = element.getBoundingClientRect();
  const offset = { x: point.x - left, y: point.y - top };
  return { thing: { id: numberOf(element), usage: usageOf(element), quote: quoteOf(element), offset, hovers: hoversFor(element).map(numberOf) } };
}

/** The field that has the keys, or the frame that it is in. */
export function fieldInFocus() {
  const active = focused();
  if (active?.matches(FRAMES)) return { frame: describeFrame(active) };
  return active && takesText(active) ? { id: numberOf(active) } : null;
}

/** The nearest thing with words of its own that a hover could be aimed at. @param {Element} near @param {Set<Element>} fresh */
function hoverable(near, fresh) {
  const meant = thingMeantBy(near);
  if (meant && !fresh.has(meant)) return meant;
  return lineage(near).slice(0, 4).find((each) => !fresh.has(each) && each !== document.body && !!textOf(each)) ?? null;
}

/**
 * Notes what has come out since the pointer last moved. With no point, what is displayed now is a step's doing.
 * @param {{point: import("./reach.js").Point | null}} question where the pointer goes next
 */
export function notePointer({ point }) {
  const controls = isBigPage() ? [] : select(document.documentElement, POINTABLE);
  const displayed = new Set(controls.filter((each) => each.checkVisibility({ opacityProperty: true, visibilityProperty: true })));
  const fresh = new Set([...displayed].filter((each) => displayedBefore && !displayedBefore.has(each)));
  const cause = point && restedOn?.isConnected && fresh.size ? hoverable(restedOn, fresh) : null;
  // What merely loaded while the pointer rested lies elsewhere.
  const around = lineage(cause).slice(0, 3).filter((each) => each !== document.body).at(-1);
  for (const each of fresh) {
    if (cause && around && (holds(around, each) || each.closest("[role=menu],[role=tooltip]"))) broughtOutBy.set(each, cause);
  }
  if (!point) broughtOutBy = new WeakMap();
  [displayedBefore, restedOn] = [displayed, point && elementAt(point.x, point.y)];
}

/** The controls, headings and messages on the screen. */
export function hotspots() {
  const candidates = select(document.documentElement, `${POINTABLE},${selectorOf("message")}`, (children) => children.slice(0, 400));
  const spots = [];
  for (const element of candidates) {
    const face = (isControl(element) || /^(heading|message)$/.test(kindOf(element) ?? "")) && !element.matches("option") ? faceOf(element) : null;
    const box = face?.getBoundingClientRect();
    if (!face || !box || !inViewport(box) || !isDisplayed(face)) continue;
    const hit = elementAt(box.left + box.width / 2, box.top + box.height / 2);
    if (!hit || !holds(face, hit)) continue;
    const name = (steadyNamesOf(element)[0]?.text ?? "").slice(0, 60);
    spots.push({ name: name ? `${name} ${kindOf(element)}` : label(element), place: [box.left, box.top, box.width, box.height].map(Math.round), takesText: takesText(element) });
    if (spots.length === MOST_HOTSPOTS) break;
  }
  return spots;
}
