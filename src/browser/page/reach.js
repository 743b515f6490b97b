// Gets an element ready for real input, and says what is in the way when it cannot.

import { colourOf } from "./colours.js";
import { label } from "./find.js";
import { faceOf, isControl, isDisabled, kindOf, selectorOf } from "./kinds.js";
import { awaitArrival, isFadingOut, isMoving } from "./motion.js";
import { endPress, expectPress, lands } from "./press.js";
import { inViewport, isDisplayed, overlap, viewport } from "./sight.js";
import { scrollsInside } from "./snapshot.js";
import { textOf } from "./text.js";
import { elementAt, elementOf, forget, holds, lineage, select, styleOf } from "./tree.js";
import { nextFrame, version, watchAround } from "./watch.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {"no_such_option" | "covered" | "behind_dialog" | "under_something_invisible" | "hidden" | "disabled" | "read_only" | "takes_no_clicks" | "moving" | "unsuitable"} Obstacle */
/** @typedef {{obstacle: {obstacle: Obstacle, why: string}}} Obstructed */
/** @typedef {{point: Point} | Obstructed} Reach */

/** @param {Obstacle} obstacle @param {string} why @returns {Obstructed} */
export const obstructed = (obstacle, why) => ({ obstacle: { obstacle, why } });

const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.2], [0.5, 0.8], [0.08, 0.5], [0.92, 0.5], [0.1, 0.15], [0.9, 0.85]];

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

/**
 * @param {{id: number, enabled: boolean, guarded: boolean, offset: Point | null, centred: boolean}} question
 * @returns {Promise<Reach>}
 */
export async function reach({ id, enabled, guarded, offset, centred }) {
  const element = elementOf(id);
  await awaitArrival(faceOf(element) ?? element);
  const face = faceOf(elementOf(id));
  if (!face) return obstructed("hidden", "it is not displayed");
  if (face !== element && element.localName === "option") return obstructed("unsuitable", "it is in a closed dropdown; write: choose it from the dropdown");
  if (enabled && isDisabled(element)) return obstructed("disabled", "it is disabled");
  const { width, height } = face.getBoundingClientRect();
  if (offset && (offset.x < 0 || offset.y < 0 || offset.x > width || offset.y > height)) {
    return obstructed("unsuitable", `that point lies outside it, as it is ${Math.round(width)} by ${Math.round(height)}`);
  }
  // What the pointer has just left is not the twin that it has come to.
  if (isFadingOut(face)) return obstructed("moving", "it is fading out");
  watchAround(element);
  if (await isMoving(face)) return obstructed("moving", "it is still moving");
  let spot = centred ? obstructed("hidden", "it cannot be scrolled into view") : spotOn(element, face, offset);
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if ("point" in spot) break;
    face.scrollIntoView({ block, inline: "center", behavior: "instant" });
    // Input is routed by the last frame drawn, and scroll handlers run with the next.
    await nextFrame();
    forget();
    spot = spotOn(element, face, offset);
  }
  endPress();
  if (guarded && "point" in spot) expectPress(element, spot.point);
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
