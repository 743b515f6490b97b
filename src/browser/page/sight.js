// What a person could see: on the page, not clipped away, not transparent, not in its background's colour.

import { blend, colourOf, coloursIn, contrast, groundsOf, groundsOver, inkOf, onScreen } from "./colours.js";
import { TOP_LAYER, clipPathBox, effectsOf, letterSize, withEffects } from "./effects.js";
import { childrenOf, lineage, memoized, parentOf, styleOf } from "./tree.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {import("./colours.js").Colour} Colour */

const FAINTEST = 0.1;
const LEAST_CONTRAST = 1.12;

/** @param {Box} box */
export const hasRoom = (box) => box.right - box.left > 1.5 && box.bottom - box.top > 1.5;

/** @param {Box} a @param {Box} b @returns {Box} */
export const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @returns {Box} */
export const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @param {Box} box */
export const inViewport = (box) => hasRoom(overlap(box, viewport()));

/** How an element cuts off what it holds. */
const clipOf = memoized((/** @type {Element} */ element) => {
  const style = styleOf(element);
  const { position, display } = style;
  const isPage =
    element === document.documentElement ||
    (element === document.body && styleOf(document.documentElement).overflow === "visible");
  const clips = !isPage && display !== "inline" && display !== "contents";
  const sides = /absolute|fixed/.test(position) && /^rect\((.*)\)$/.exec(style.clip)?.[1].split(",").map(parseFloat);
  const onTop = element.matches(TOP_LAYER);
  const contained = clips && /paint|strict|content/.test(style.contain);
  /** @param {string} overflow */
  const cutting = (overflow) => (contained && overflow === "visible" ? "clip" : overflow);
  const shape = clipPathBox(element);
  return {
    position: onTop && position !== "absolute" ? "fixed" : position,
    onTop,
    x: clips ? cutting(style.overflowX) : "visible",
    y: clips ? cutting(style.overflowY) : "visible",
    anchorsFixed: () => style.transform !== "none" || style.filter !== "none" || /paint|layout|strict|content/.test(style.contain),
    shape,
    shut: (!!shape && !hasRoom(shape)) || (!!sides && (sides[1] - sides[3] <= 1 || sides[2] - sides[0] <= 1)),
  };
});

/** All that scrolling `element` can bring into `frame`. @param {Element} element @param {Box} frame @returns {Box} */
function scrollRange(element, frame) {
  const style = styleOf(element === document.scrollingElement ? (document.body ?? element) : element);
  const spareX = element.scrollWidth - element.clientWidth;
  const spareY = element.scrollHeight - element.clientHeight;
  const fromRight = style.direction === "rtl" || style.writingMode === "vertical-rl" || style.flexDirection === "row-reverse";
  const left = frame.left - element.scrollLeft - (fromRight ? spareX : 0);
  const top = frame.top - element.scrollTop - (style.flexDirection === "column-reverse" ? spareY : 0);
  return { left, top, right: left + spareX + frame.right - frame.left, bottom: top + spareY + frame.bottom - frame.top };
}

/** The box of an element that cuts off what it holds, and all that can be scrolled into it. */
const windowOf = memoized((/** @type {Element} */ element) => {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const frame = { left, top, right, bottom };
  return { frame, range: scrollRange(element, frame) };
});

const pageRange = memoized((/** @type {Document} */ page) => (page.scrollingElement ? scrollRange(page.scrollingElement, viewport()) : viewport()));

/**
 * Where on the page scrolling can show some of `box`; `null` if nowhere.
 * @param {Box} box
 * @param {Element} owner
 * @param {boolean} inside the box is the owner's content, so the owner clips it too
 */
export function shownAt(box, owner, inside) {
  let position = "static";
  for (const element of lineage(owner)) {
    const clip = clipOf(element);
    if (clip.shut) return null;
    const escapes =
      (position === "fixed" || (position === "absolute" && clip.position === "static")) && !clip.anchorsFixed();
    if (escapes) continue;
    if ((element !== owner || inside) && (clip.x !== "visible" || clip.y !== "visible")) {
      const { frame, range } = windowOf(element);
      box = { left: box.left, top: box.top, right: box.right, bottom: box.bottom };
      for (const [overflow, from, to] of /** @type {const} */ ([[clip.x, "left", "right"], [clip.y, "top", "bottom"]])) {
        if (overflow === "visible") continue;
        const scrolls = overflow === "auto" || overflow === "scroll";
        const limit = scrolls ? range : frame;
        [box[from], box[to]] = [Math.max(box[from], limit[from]), Math.min(box[to], limit[to])];
        if (scrolls && box[to] - box[from] > 1.5) [box[from], box[to]] = [frame[from], frame[to]];
      }
      if (!hasRoom(box)) return null;
    }
    if (clip.shape) box = overlap(box, clip.shape);
    position = clip.position;
    if (clip.onTop) break;
  }
  return hasRoom(overlap(box, position === "fixed" ? viewport() : pageRange(document))) ? box : null;
}

/** Laid out at all: not `display: none`, in a shut `<details>`, or the like. @type {(element: Element) => boolean} */
export const isRendered = memoized((element) => {
  if (element.checkVisibility()) return true;
  const parent = parentOf(element);
  return styleOf(element).display === "contents" && !!parent && isRendered(parent);
});

/** Where it is on the page, whether or not it is transparent. @param {Element} element */
export function takesRoom(element) {
  if (!isRendered(element) || styleOf(element).visibility !== "visible") return false;
  const box = element.getBoundingClientRect();
  return hasRoom(box) && !!shownAt(box, element, false);
}

/** @type {(element: Element) => boolean} */
export const isDisplayed = memoized((element) => {
  /** @type {Node[]} */
  const waiting = [element];
  for (let node; (node = waiting.pop()); ) {
    if (node instanceof Text && isReadable(node)) return true;
    if (!(node instanceof Element) || !isRendered(node) || effectsOf(node).opacity < FAINTEST || effectsOf(node).isTurnedAway) continue;
    if (takesRoom(node)) return true;
    // A wrapper with no size of its own is seen through what it holds.
    for (const child of childrenOf(node).reverse()) waiting.push(child);
  }
  return false;
});

/** Whether something that does not hold the text is painted behind it, such as a hero image. @param {Element} element @param {Box} box @param {Colour} ink */
function hasBackdrop(element, box, ink) {
  /** @param {CSSStyleDeclaration} style */
  const setsOff = (style) => {
    const colour = colourOf(style.backgroundColor);
    return style.backgroundImage !== "none" || (colour[3] > 0.3 && contrast(colour, ink) >= LEAST_CONTRAST);
  };
  for (const holder of lineage(element)) {
    const pseudos = ["::before", "::after"].map((pseudo) => getComputedStyle(holder, pseudo));
    if (pseudos.some((style) => style.content !== "none" && style.position === "absolute" && setsOff(style))) return true;
    if (colourOf(styleOf(holder).backgroundColor)[3] === 1) return false;
    for (const sibling of [...(holder.parentNode?.children ?? [])].slice(0, 50)) {
      if (sibling === holder || !hasRoom(overlap(sibling.getBoundingClientRect(), box))) continue;
      const pictures = "img,video,canvas,picture,svg,rect,path,circle";
      if (sibling.matches(pictures) || sibling.querySelector(pictures) || setsOff(styleOf(sibling))) return true;
    }
  }
  return false;
}

/** The colours that draw letters: their fill, then any outline and shadows. @param {Element} element @param {CSSStyleDeclaration} style @returns {Colour[]} */
function inksOf(element, style) {
  /** @param {Colour} colour @param {string} opacity @returns {Colour} */
  const thinned = ([red, green, blue, alpha], opacity) => [red, green, blue, alpha * Number(opacity)];
  const [ink, shadows] = [inkOf(element, style), style.textShadow === "none" ? [] : (coloursIn(style.textShadow) ?? [])];
  if (!(element instanceof SVGElement)) return [ink, ...(parseFloat(style.webkitTextStrokeWidth) > 0 ? [colourOf(style.webkitTextStrokeColor)] : []), ...shadows];
  return [thinned(ink, style.fillOpacity), ...(style.stroke === "none" ? [] : [thinned(colourOf(style.stroke), style.strokeOpacity)]), ...shadows];
}

/**
 * Whether text drawn at `box` can be told from what is behind it.
 * @param {Element} element
 * @param {Box} box
 * @param {CSSStyleDeclaration} [part] the style of the `::before`, `::after` or `::placeholder` that draws it
 */
export function isLegible(element, box, part) {
  const style = part ?? styleOf(element);
  if (!isRendered(element) || style.visibility !== "visible" || styleOf(element).contentVisibility === "hidden") return false;
  const effects = part ? withEffects(effectsOf(element), part) : effectsOf(element);
  if (effects.opacity < FAINTEST || effects.isTurnedAway || letterSize(element, style, effects) < 4) return false;
  if (box.bottom - box.top < 3 || !shownAt(box, element, true)) return false;
  const inks = inksOf(element, style).filter((ink) => ink[3] * effects.opacity >= FAINTEST);
  if (!inks.length) return [style, ...lineage(element).map(styleOf)].some((each) => each.backgroundClip === "text");
  const grounds = part ? groundsOver(part, () => groundsOf(element)) : groundsOf(element);
  /** @param {Colour} ink */
  const standsOut = (ink) => {
    if (!effects.isRecoloured) return !grounds || grounds.some((ground) => contrast(blend(ink, ground), ground) >= LEAST_CONTRAST);
    const paper = colourOf(part?.backgroundColor ?? "transparent");
    const [letters, ground] = [onScreen(blend(ink, paper), element), onScreen(paper, element)];
    return !letters || !ground || contrast(letters, ground) >= LEAST_CONTRAST;
  };
  return inks.some(standsOut) || hasBackdrop(element, box, inks[0]);
}

/** @param {Text} node */
export function boxOfText(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @type {(node: Text) => boolean} */
export const isReadable = memoized((node) => {
  const parent = parentOf(node);
  if (!parent || !node.data.trim() || (parent instanceof HTMLDetailsElement && !parent.open)) return false;
  return styleOf(parent).getPropertyValue("-webkit-text-security") === "none" && isLegible(parent, boxOfText(node));
});
