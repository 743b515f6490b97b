// Gets an element ready for real input, and says what is in the way when it cannot.

import { colourOf } from "./colours.js";
import { label } from "./find.js";
import { faceOf, isControl, isDisabled, kindOf, labelsOf, selectorOf, takesText } from "./kinds.js";
import { inViewport, isDisplayed, overlap, viewport } from "./sight.js";
import { scrollsInside } from "./snapshot.js";
import { CODE_EDITORS, textOf } from "./text.js";
import { elementAt, elementOf, focused, forget, holds, lineage, numberOf, rootOf, select, styleOf } from "./tree.js";
import { mayBeMoving, nextFrame, version, watchAround } from "./watch.js";
import { fold, searchFor, tidy } from "./words.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {"no_such_option" | "covered" | "behind_dialog" | "under_something_invisible" | "hidden" | "disabled" | "read_only" | "takes_no_clicks" | "moving" | "unsuitable"} Obstacle */
/** @typedef {{obstacle: {obstacle: Obstacle, why: string}}} Obstructed */
/** @typedef {{point: Point} | Obstructed} Reach */

/** @param {Obstacle} obstacle @param {string} why @returns {Obstructed} */
export const obstructed = (obstacle, why) => ({ obstacle: { obstacle, why } });

const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.2], [0.5, 0.8], [0.08, 0.5], [0.92, 0.5], [0.1, 0.15], [0.9, 0.85]];

/** @param {Element} element @param {Element | null} hit */
function lands(element, hit) {
  if (!hit) return false;
  if (element instanceof HTMLAreaElement) return hit === element;
  const face = faceOf(element) ?? element;
  if ([element, face, ...labelsOf(element)].some((part) => holds(part, hit))) return true;
  // Words inside a control often let the pointer through to it.
  return styleOf(face).pointerEvents === "none" && !isControl(element) && holds(hit, face) && hit !== document.body && hit !== document.documentElement;
}

/** @param {Element} cover @param {Element} face */
function coveredBy(cover, face) {
  const layer = lineage(cover).find((each) => /fixed|absolute|sticky/.test(styleOf(each).position)) ?? cover;
  const dialog = lineage(cover).find((each) => kindOf(each) === "dialog");
  if (dialog) return obstructed("behind_dialog", `it is covered by ${label(dialog)}`);
  const text = textOf(layer).slice(0, 80);
  if (text) return obstructed("covered", `it is covered by something that says "${text}"`);
  const seen = isDisplayed(layer) && (colourOf(styleOf(layer).backgroundColor)[3] > 0 || layer.matches("img,canvas,iframe"));
  const markup = `(${layer.localName}${layer.id ? `#${layer.id}` : ""})`;
  // The backdrop of a dialog is often its sibling, and may be clear.
  const open = select(document.documentElement, selectorOf("dialog")).findLast((each) => isDisplayed(each) && !holds(each, face));
  if (open && (seen || open.matches(":modal,[aria-modal=true]"))) return obstructed("behind_dialog", `it is covered by an overlay ${markup}, behind ${label(open)}`);
  return seen ? obstructed("covered", `it is covered by an overlay ${markup}`) : obstructed("under_something_invisible", `it is covered by something invisible ${markup}`);
}

/** The box around one part of an image map. @param {HTMLAreaElement} area @param {DOMRect} image */
function boxOfArea({ shape, coords }, image) {
  const numbers = (coords.match(/-?[\d.]+/g) ?? []).map(Number);
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, at) => at % 2 === axis));
  if (!ys.length) return image;
  return { left: image.left + Math.min(...xs), top: image.top + Math.min(...ys), right: image.left + Math.max(...xs), bottom: image.top + Math.max(...ys) };
}

/** @param {Element} element @param {Element} face @param {Point | null} offset @returns {Reach} */
function spotOn(element, face, offset) {
  const whole = face.getBoundingClientRect();
  const parts = [...(element instanceof HTMLAreaElement ? [boxOfArea(element, whole)] : face.getClientRects()), ...[...face.children].slice(0, 3).map((child) => child.getBoundingClientRect())];
  const points = offset
    ? [{ x: whole.left + offset.x, y: whole.top + offset.y }]
    : parts.filter(inViewport).flatMap((part) => {
        const box = overlap(part, viewport());
        return SPOTS.map(([across, down]) => ({ x: box.left + (box.right - box.left) * across, y: box.top + (box.bottom - box.top) * down }));
      });
  let fallback = null;
  let cover = null;
  for (const point of points) {
    const hit = elementAt(point.x, point.y);
    if (!lands(element, hit)) {
      cover ??= hit;
      continue;
    }
    // A click on a row must not land on the row's own Delete button.
    const line = lineage(hit);
    if (!line.slice(0, Math.max(0, line.indexOf(face))).some((each) => each !== element && isControl(each))) return { point };
    fallback ??= point;
  }
  if (fallback) return { point: fallback };
  if (!cover) return obstructed("hidden", "it cannot be scrolled into view");
  return holds(cover, face) ? obstructed("takes_no_clicks", "it does not take clicks") : coveredBy(cover, face);
}

/** The element that the next press must land on, and whether it did. */
export const guard = { element: /** @type {Element | null} */ (null), missed: false, pressed: false };

/** Stops a press that would land on something that moved in since we looked. @param {Event} event */
export function guardPress(event) {
  if (!guard.element || !event.isTrusted || !(event instanceof MouseEvent)) return;
  if (!guard.pressed) {
    forget();
    guard.pressed = true;
    // The event's own target, since a hover style may since have moved things back. It stops at a closed root.
    const [target] = event.composedPath();
    const hit = target instanceof Element && !rootOf(target) ? target : elementAt(event.clientX, event.clientY);
    guard.missed = !lands(guard.element, hit);
  }
  if (!guard.missed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function endGuard() {
  const { missed } = guard;
  Object.assign(guard, { element: null, missed: false, pressed: false });
  return missed;
}

/**
 * @param {{id: number, enabled: boolean, guarded: boolean, offset: Point | null, centred: boolean}} question
 * @returns {Promise<Reach>}
 */
export async function reach({ id, enabled, guarded, offset, centred }) {
  const element = elementOf(id);
  const face = faceOf(element);
  if (!face) return obstructed("hidden", "it is not displayed");
  if (face !== element && element.localName === "option") return obstructed("unsuitable", "it is in a closed dropdown; write: choose it from the dropdown");
  if (enabled && isDisabled(element)) return obstructed("disabled", "it is disabled");
  const { left, top, width, height } = face.getBoundingClientRect();
  if (offset && (offset.x < 0 || offset.y < 0 || offset.x > width || offset.y > height)) {
    return obstructed("unsuitable", `that point lies outside it, as it is ${Math.round(width)} by ${Math.round(height)}`);
  }
  watchAround(element);
  if (mayBeMoving(face)) {
    await nextFrame();
    await nextFrame();
    forget();
    const now = face.getBoundingClientRect();
    if (Math.abs(now.left - left) + Math.abs(now.top - top) + Math.abs(now.width - width) > 1) return obstructed("moving", "it is still moving");
  }
  let spot = centred ? obstructed("hidden", "it cannot be scrolled into view") : spotOn(element, face, offset);
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if ("point" in spot) break;
    face.scrollIntoView({ block, inline: "center", behavior: "instant" });
    // Input is routed by the last frame drawn, and scroll handlers run with the next.
    await nextFrame();
    forget();
    spot = spotOn(element, face, offset);
  }
  endGuard();
  if (guarded && "point" in spot) guard.element = element;
  return spot;
}

/** Where a frame's content lies in this document. @param {Element} frame */
export function contentPlace(frame) {
  const box = frame.getBoundingClientRect();
  const style = styleOf(frame);
  const scale = box.width / (/** @type {HTMLElement} */ (frame).offsetWidth || 1);
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/** Takes a point inside a frame out to this document. @param {{id: number, point: Point}} question @returns {Reach} */
export function throughFrame({ id, point }) {
  const frame = elementOf(id);
  const { x, y, scale } = contentPlace(frame);
  const outer = { x: x + point.x * scale, y: y + point.y * scale };
  const hit = elementAt(outer.x, outer.y);
  if (hit === frame) return { point: outer };
  return hit ? coveredBy(hit, frame) : obstructed("hidden", "it cannot be scrolled into view");
}

/** What has the keys after a click on the element. @param {{id: number}} question */
export function keyboardAt({ id }) {
  const element = elementOf(id);
  let active = focused();
  // A frame's editor and the page around it may both be slow to pass the focus on.
  if (active !== element && takesText(element) && !(active && takesText(active))) {
    /** @type {HTMLElement} */ (element).focus();
    active = focused();
  }
  if (!active || !(takesText(active) || active.localName === "iframe")) return obstructed("unsuitable", "it does not take typing");
  const field = /** @type {HTMLInputElement} */ (active);
  if (field.readOnly || active.ariaReadOnly === "true") return obstructed("read_only", "it is read-only");
  const isInput = active instanceof HTMLInputElement || active instanceof HTMLTextAreaElement;
  lastBox = active;
  return {
    isBox: isInput && ((field.maxLength > 0 && field.maxLength <= 4) || (field.offsetWidth < 70 && kindOf(field) === "field")),
    isEmpty: isInput && !field.value && !field.validity.badInput && !field.closest(CODE_EDITORS),
    isUnheard: isInput && isUnheard(field),
  };
}

/** Whether no script could notice single keys in the focused field. @param {HTMLInputElement} field */
const isUnheard = (field) =>
  /^(text|email|password|search|tel|url|textarea)$/.test(field.type) && field.getRootNode() === document &&
  !dispatchEvent(new Event("proofwalk-unheard", { cancelable: true }));

/** @type {Element | null} */
let lastBox = null;

/** Between keys in a row of small boxes: lets the page pass the focus on, and types over what the next box holds. */
export async function awaitNextBox() {
  const box = /** @type {HTMLInputElement} */ (lastBox);
  const isFull = box.maxLength > 0 && box.value.length >= box.maxLength;
  for (let frames = isFull ? 12 : 2; frames > 0 && focused() === box; frames--) await nextFrame();
  lastBox = focused();
  if (lastBox !== box && lastBox instanceof HTMLInputElement) lastBox.select();
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Sets a field whose picker is the browser's own. @param {{id: number, value: string}} question */
export function setValue({ id, value }) {
  const field = /** @type {HTMLInputElement} */ (elementOf(id));
  if (field.readOnly) return obstructed("read_only", "it is read-only").obstacle;
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  const allDay = value.replace(/(\d{1,2})(:\d\d) ?([ap])m$/i, (_, hour, minutes, half) =>
    String((hour % 12) + (/p/i.test(half) ? 12 : 0)).padStart(2, "0") + minutes).replace(/^(?=\d:\d\d$)/, "0");
  trial.value = field.type === "datetime-local" ? allDay.replace(" ", "T") : allDay;
  const taken = field.type === "range" ? Number(trial.value) === Number(value) : field.type === "color" ? trial.value === value.toLowerCase() : !!trial.value || !value;
  if (!taken) {
    const examples = /** @type {Record<string, string>} */ ({ date: "2031-12-24", time: "18:30", month: "2031-12", week: "2031-W07", color: "#ff8800", "datetime-local": "2031-12-24 18:30" });
    return obstructed("unsuitable", field.type === "range" ? `it cannot be set to ${value}; the nearest is ${trial.value}` : `it takes a value such as "${examples[field.type]}"`).obstacle;
  }
  field.focus();
  field.value = trial.value;
  announceChange(field);
  return null;
}

/** Picks from a dropdown whose list the browser draws. @param {{id: number, option: string, whole: boolean}} question */
export function pickOption({ id, option, whole }) {
  const list = /** @type {HTMLSelectElement} */ (elementOf(id));
  const options = [...list.options].filter((each) => !each.hidden && styleOf(each).display !== "none");
  let found = options.filter((each) => tidy(fold(each.label)) === tidy(fold(option)));
  if (!found.length && !whole) found = options.filter((each) => searchFor(option)(fold(each.label)).length);
  /** @param {HTMLOptionElement[]} some */
  const listed = (some) => some.slice(0, 12).map((each) => `"${each.label}"`).join(", ");
  if (!found.length) return obstructed("no_such_option", `it has no option "${option}", only ${listed(options)}`);
  if (found.length > 1) return obstructed("no_such_option", `several options match: ${listed(found)}`);
  if (found[0].matches(":disabled")) return obstructed("disabled", `the option "${found[0].label}" is disabled`);
  list.focus();
  if (!found[0].selected) {
    found[0].selected = true;
    announceChange(list);
  }
  return { chosen: found[0].label };
}

/** The list that a dropdown has opened, where its markup says so. @param {{id: number}} question */
export function popupOf({ id }) {
  const element = elementOf(id);
  const root = /** @type {Document} */ (element.getRootNode());
  const named = `${element.getAttribute("aria-controls") ?? ""} ${element.getAttribute("aria-owns") ?? ""}`.split(" ").map((name) => root.getElementById(name));
  const lists = [...named, ...select(element, "[role=listbox],[role=menu]"), element.matches("[role=listbox]") ? element : null];
  const popup = lists.find((each) => each && isDisplayed(each));
  return popup ? numberOf(popup) : null;
}

/** Whether a dropdown, or the box around it, now shows the option as chosen. @param {{id: number, option: string}} question */
export function showsChoice({ id, option }) {
  const element = elementOf(id);
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].some((each) => each.label === option);
  const search = searchFor(option);
  const around = lineage(element).slice(0, element.matches("input") ? 4 : 2).filter((each) => each === element || select(each, "[role=combobox],select").length <= 1);
  const offered = (/** @type {Element} */ each) => select(each, "[role=option],[role=menuitem]").filter((item) => isDisplayed(item) && item.ariaSelected !== "true");
  /** @param {string} text */
  const times = (text) => search(fold(text)).length;
  const marked = select(element, "[aria-selected=true],[aria-checked=true]").some((each) => times(each.textContent ?? ""));
  return marked || times(/** @type {HTMLInputElement} */ (element).value ?? "") > 0 ||
    around.some((each) => each !== document.body && times(textOf(each)) > times(offered(each).map(textOf).join("\n")));
}

/** @param {{id: number}} question */
export async function scrollTo({ id }) {
  const element = elementOf(id);
  (faceOf(element) ?? element).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  await nextFrame();
}

/** A point over the part that scrolls, and how far one turn of the wheel should go. @param {{scope: number | null}} question */
export function wheelPlace({ scope }) {
  const element = elementOf(scope);
  const page = document.scrollingElement ?? element;
  const pageScrolls = scope === null && page.scrollHeight > innerHeight + 8;
  const inner = pageScrolls ? [] : [element, ...select(element, "*")].filter((each) => scrollsInside(each) && isDisplayed(each));
  const area = inner.sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)[0] ?? element;
  const box = area === document.documentElement ? viewport() : overlap(area.getBoundingClientRect(), viewport());
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  return { point: { x: pageScrolls ? 2 : box.left + width / 2, y: box.top + height / 2 }, width, height };
}

/** The document's version at the last few scrolls. */
let versionsSeen = /** @type {number[]} */ ([]);

/**
 * Moves on by most of a screen, for lists that draw only what is in view.
 * @param {{scope: number | null, page: boolean, restart: boolean}} question `page`: the page itself, not the boxes in it
 */
export async function scrollOn({ scope, page, restart }) {
  const element = elementOf(scope);
  const areas = page ? [document.scrollingElement ?? element] : [element, ...select(element, "*")].filter((each) => scrollsInside(each) && isDisplayed(each));
  versionsSeen = restart ? [] : [version(), ...versionsSeen].slice(0, 8);
  // Where scrolling draws nothing new, only the very end could.
  const isStatic = versionsSeen.length === 8 && versionsSeen[0] === versionsSeen[7];
  let moved = false;
  for (const area of areas) {
    const before = area.scrollTop;
    const step = isStatic ? area.scrollHeight : Math.min(area.clientHeight, innerHeight) * 0.9;
    area.scrollTo({ top: restart ? 0 : before + step, behavior: "instant" });
    moved ||= area.scrollTop !== before;
  }
  if (!moved) versionsSeen = [];
  await nextFrame();
  return moved;
}
