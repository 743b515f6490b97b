// Why something that is drawn still cannot be read: it is blurred, cut off, or under something solid.

import { colourOf, coloursIn, fillsItsBox } from "./colours.js";
import { TOP_LAYER, blurIn, effectsOf, letterSize, withEffects } from "./effects.js";
import { hasRoom, inViewport, isRendered, shownAt, viewport } from "./sight.js";
import { holds, isBigPage, lineage, memoized, parentOf, select, styleOf } from "./tree.js";

/** @typedef {import("./sight.js").Box} Box */
/** @typedef {"blurred" | "cut_off" | "covered"} Hindrance */
/**
 * @typedef {object} Patch
 * @property {Element} owner
 * @property {Range} [letters] all of these must be clear; with none, any part of the owner will do
 * @property {Element} [drawing] what is in here draws the owner, and does not cover it
 */
/** @typedef {{element: Element, pseudo?: string}} Lid */

const SOLID = 0.95;
/** The blur, as a share of the letters' size, at which they run together. */
const MOST_BLUR = 0.2;
const SIDES = ["::before", "::after"];
/** Rows at each end of a long list that may lie over the others. */
const LIST_ENDS = 10;

/** @param {number} x @param {number} y @returns {Box} */
const spotAt = (x, y) => ({ left: x - 1, top: y - 1, right: x + 1, bottom: y + 1 });

/** @param {Box} box @returns {[number, number]} */
const middleOf = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];

/** @param {Box} box @param {[number, number]} point */
const encloses = (box, [x, y]) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;

/** The first, middle and last letter of each line; of a thing, its middle and corners. @param {Patch} patch */
function spotsOf({ owner, letters }) {
  if (!letters) {
    const { left, top, width, height } = owner.getBoundingClientRect();
    return [[0.5, 0.5], [0.1, 0.2], [0.9, 0.2], [0.1, 0.8], [0.9, 0.8]].map(([across, down]) => spotAt(left + width * across, top + height * down));
  }
  const halfLetter = letterSize(owner) / 4;
  const isUpright = styleOf(owner).writingMode === "horizontal-tb";
  return [...letters.getClientRects()].filter(hasRoom).flatMap((line) => {
    const [x, y] = middleOf(line);
    const toEnd = Math.max(0, (isUpright ? line.width : line.height) / 2 - halfLetter);
    return [0, -toEnd, toEnd].map((along) => (isUpright ? spotAt(x + along, y) : spotAt(x, y + along)));
  });
}

/** Whether "…" is drawn in place of the letter at `spot`. @param {Element} owner @param {Box} spot */
function isElided(owner, spot) {
  const block = lineage(owner).find((each) => !/^(inline|contents)$/.test(styleOf(each).display));
  if (!block) return false;
  const style = styleOf(block);
  if (style.textOverflow !== "ellipsis" || !/hidden|clip/.test(style.overflowX) || /flex|grid/.test(style.display) || block.scrollWidth <= block.clientWidth) return false;
  const [{ left, right }, dots] = [block.getBoundingClientRect(), letterSize(block) * 0.8];
  return style.direction === "rtl" ? spot.left < left + parseFloat(style.paddingLeft) + dots : spot.right > right - parseFloat(style.paddingRight) - dots;
}

/** @param {CSSStyleDeclaration} style @param {import("./effects.js").Effects} effects @param {number} size of the letters below @param {boolean} [isPicture] */
export function hidesWhatIsBelow(style, effects, size, isPicture) {
  if (style.visibility !== "visible" || effects.opacity <= SOLID || style.mixBlendMode !== "normal" || style.maskImage !== "none") return false;
  if (isPicture || blurIn(style.backdropFilter) >= size * MOST_BLUR) return true;
  if (style.backgroundClip === "text") return false;
  const stops = coloursIn(style.backgroundImage);
  return colourOf(style.backgroundColor)[3] > SOLID || (!!stops?.length && fillsItsBox(style) && stops.every((stop) => stop[3] > SOLID));
}

/** The elements that could lie over `owner`. */
const neighboursOf = memoized((/** @type {Element} */ owner) => {
  if (!isBigPage()) return select(document.documentElement, "*");
  const above = stackAt(owner, middleOf(owner.getBoundingClientRect()));
  const line = /** @type {Set<Node>} */ (new Set([owner, ...above].flatMap(lineage)));
  const mayCover = (/** @type {Node} */ child) => line.has(child) || (child instanceof Element && /fixed|absolute/.test(styleOf(child).position));
  /** @type {import("./tree.js").Skim} */
  const near = (children) =>
    children.length <= 100 ? children : children.filter((child, at) => at < LIST_ENDS || at >= children.length - LIST_ENDS || mayCover(child));
  return select(document.documentElement, "*", near);
});

/** The solid boxes at any of the points, whether above the patch or below it. @param {Patch} patch @param {[number, number][]} points @returns {Lid[]} */
function lidsAt({ owner, letters, drawing }, points) {
  const [line, size] = [lineage(owner), letterSize(owner)];
  const isSunk = line.some((each) => parseInt(styleOf(each).zIndex) < 0);
  const own = drawing ?? (letters ? null : owner);
  return neighboursOf(owner).flatMap((element) => {
    const box = element.getBoundingClientRect();
    /** @param {string} pseudo */
    const isSolid = (pseudo) => {
      const style = getComputedStyle(element, pseudo);
      const isDrawn = pseudo === "::backdrop" || (style.content !== "none" && /absolute|fixed/.test(style.position));
      return isDrawn && style.display !== "none" && hidesWhatIsBelow(style, withEffects(effectsOf(element), style), size);
    };
    const dims = element.localName === "dialog" && element.matches(":modal") && !line.some((each) => each.matches(TOP_LAYER));
    if (dims && isSolid("::backdrop")) return [{ element, pseudo: "::backdrop" }];
    if (!points.some((point) => encloses(box, point)) || !isRendered(element) || (own && holds(own, element))) return [];
    const style = styleOf(element);
    // A picture that lets the pointer through is a watermark or a frame.
    const isPicture = element instanceof HTMLImageElement && style.pointerEvents !== "none";
    const mayBeAbove = !line.includes(element) || (isSunk && element !== owner);
    const whole = mayBeAbove && hidesWhatIsBelow(style, effectsOf(element), size, isPicture);
    return [...(whole ? [{ element }] : []), ...SIDES.filter(isSolid).map((pseudo) => ({ element, pseudo }))];
  });
}

/**
 * Runs `look` with the pointer stopped or let through by some boxes. An animation does that without a change to the markup.
 * @template T
 * @param {(Lid & {stops: boolean})[]} boxes
 * @param {() => T} look
 */
function withPointerEvents(boxes, look) {
  const changes = boxes
    .filter(({ element, pseudo, stops }) => boxes.length > 2 || (getComputedStyle(element, pseudo).pointerEvents !== "none") !== stops)
    .map(({ element, pseudo, stops }) => element.animate({ pointerEvents: stops ? "auto" : "none" }, { pseudoElement: pseudo, fill: "both" }));
  try {
    return look();
  } finally {
    for (const change of changes) change.cancel();
  }
}

/** What lies at a point, uppermost first, as far as the element's tree can name it. @param {Element} element @param {[number, number]} point */
const stackAt = (element, point) => /** @type {Document | ShadowRoot} */ (element.getRootNode()).elementsFromPoint(...point);

/** The element that a hit on the owner's text names. @param {Element} owner @returns {Element} */
function boxHolding(owner) {
  const parent = styleOf(owner).display === "contents" && parentOf(owner);
  return parent ? boxHolding(parent) : owner;
}

/** @param {Lid} lid @param {Patch} patch @param {[number, number]} point */
function liesAbove({ element, pseudo }, { owner, letters }, point) {
  if (pseudo === "::backdrop") return true;
  // A hit names the same element for its text and for its ::before.
  const isOwn = !!pseudo && element === boxHolding(owner);
  if (isOwn && parseInt(getComputedStyle(element, pseudo).zIndex) < 0) return false;
  const parts = pseudo ? [undefined, ...SIDES].map((each) => ({ element, pseudo: each, stops: each === pseudo })) : [{ element, stops: true }];
  const stack = withPointerEvents(isOwn ? parts : [...parts, { element: owner, stops: true }], () => stackAt(element, point));
  const isOwner = (/** @type {Element} */ each) => holds(each, owner) || (!letters && holds(owner, each));
  return stack.find((each) => each === element || isOwner(each)) === element;
}

/** Whether a point of the patch is on the screen now, be it under something. @param {Patch} patch @param {Box} spot */
function isInView({ owner }, spot) {
  if (!inViewport(spot)) return false;
  return lineage(owner).filter(scrollsAtAll).every((each) => each === document.scrollingElement || encloses(each.getBoundingClientRect(), middleOf(spot)));
}

/** @param {Element} element */
const scrollsAtAll = (element) =>
  element === document.scrollingElement ||
  (/auto|scroll/.test(styleOf(element).overflow) && (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth));

/** Runs `look` with a spot scrolled to that share of each window around it, then scrolls back. @template T @param {Patch} patch @param {number} at @param {number} share @param {() => T} look */
function glanceAt(patch, at, share, look) {
  const places = lineage(patch.owner).filter(scrollsAtAll).map((each) => ({ each, left: each.scrollLeft, top: each.scrollTop }));
  for (const { each } of places) {
    const { left, top, right, bottom } = each === document.scrollingElement ? viewport() : each.getBoundingClientRect();
    const [x, y] = middleOf(spotsOf(patch)[at]);
    each.scrollBy({ left: x - left - (right - left) * share, top: y - top - (bottom - top) * share, behavior: "instant" });
  }
  const seen = look();
  for (const { each, left, top } of places) each.scrollTo({ left, top, behavior: "instant" });
  return seen;
}

/** Covered wherever it is scrolled to, unlike text that has slid under a sticky header. @param {Patch} patch */
function isCovered(patch) {
  const spots = spotsOf(patch);
  // What is out of view would come under whatever lies over its window.
  const windows = spots.filter((spot) => !isInView(patch, spot)).flatMap((spot) => [shownAt(spot, patch.owner, true) ?? spot, viewport()]);
  if (!lidsAt(patch, [...spots, ...windows].map(middleOf)).length) return false;
  /** @param {number} at */
  const stateOf = (at) => {
    const spot = spotsOf(patch)[at];
    if (!isInView(patch, spot)) return "out of view";
    return lidsAt(patch, [middleOf(spot)]).some((lid) => liesAbove(lid, patch, middleOf(spot))) ? "covered" : "clear";
  };
  /** @param {Box} _ @param {number} at */
  const staysCovered = (_, at) => {
    const states = [stateOf(at)];
    for (const share of [0.5, 0.15, 0.85]) if (!states.includes("clear")) states.push(glanceAt(patch, at, share, () => stateOf(at)));
    return states.includes("covered") && !states.includes("clear");
  };
  return patch.letters ? spots.some(staysCovered) : spots.every(staysCovered);
}

/** @param {Patch} patch @param {boolean} [mayBeCovered] false saves the slow search for a cover @returns {Hindrance | null} */
export function hindranceTo(patch, mayBeCovered = true) {
  const { owner, letters } = patch;
  const { blur } = effectsOf(owner);
  if (blur && blur >= letterSize(owner) * MOST_BLUR) return "blurred";
  // What is drawn only when it is near has no room of its own until then.
  const isDrawn = boxHolding(owner).checkVisibility({ contentVisibilityAuto: true });
  if (letters && isDrawn && spotsOf(patch).some((spot) => !shownAt(spot, owner, true) || isElided(owner, spot))) return "cut_off";
  return mayBeCovered && isCovered(patch) ? "covered" : null;
}
