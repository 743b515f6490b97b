// What a person could see: on the page, not clipped away, not transparent, not in its background's colour.

import { childrenOf, elementAt, holds, lineage, memoized, parentOf, styleOf } from "./tree.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {[number, number, number, number]} Colour red, green, blue to 255, and alpha to 1 */

const FAINTEST = 0.1;
const LEAST_CONTRAST = 1.12;

/** @param {Box} box */
const hasRoom = (box) => box.right - box.left > 1.5 && box.bottom - box.top > 1.5;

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

/** @type {(element: Element) => number} */
const opacityOf = memoized((element) => {
  const parent = parentOf(element);
  const style = styleOf(element);
  const filtered = /opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1;
  return Number(style.opacity) * Number(filtered) * (parent ? opacityOf(parent) : 1);
});

/** How an element cuts off what it holds. */
const clipOf = memoized((/** @type {Element} */ element) => {
  const style = styleOf(element);
  const { position, display } = style;
  const isPage =
    element === document.documentElement ||
    (element === document.body && styleOf(document.documentElement).overflow === "visible");
  const clips = !isPage && display !== "inline" && display !== "contents";
  const sides = /absolute|fixed/.test(position) && /^rect\((.*)\)$/.exec(style.clip)?.[1].split(",").map(parseFloat);
  const onTop = element.matches(":modal,:popover-open");
  return {
    position: onTop && position !== "absolute" ? "fixed" : position,
    onTop,
    x: clips ? style.overflowX : "visible",
    y: clips ? style.overflowY : "visible",
    anchorsFixed: () => style.transform !== "none" || style.filter !== "none" || /paint|layout|strict|content/.test(style.contain),
    shut:
      /^(inset\((50|100)%|circle\(0)/.test(style.clipPath) ||
      (!!sides && (sides[1] - sides[3] <= 1 || sides[2] - sides[0] <= 1)),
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
 * Whether scrolling can bring some of `box` into view.
 * @param {Box} box
 * @param {Element} owner
 * @param {boolean} inside the box is the owner's content, so the owner clips it too
 */
function reachable(box, owner, inside) {
  let position = "static";
  for (const element of lineage(owner)) {
    const clip = clipOf(element);
    if (clip.shut) return false;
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
      if (!hasRoom(box)) return false;
    }
    position = clip.position;
    if (clip.onTop) break;
  }
  return hasRoom(overlap(box, position === "fixed" ? viewport() : pageRange(document)));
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
  return hasRoom(box) && reachable(box, element, false);
}

/** @type {(element: Element) => boolean} */
export const isDisplayed = memoized((element) => {
  if (!isRendered(element) || opacityOf(element) < FAINTEST) return false;
  if (takesRoom(element)) return true;
  // A wrapper with no size of its own is seen through what it holds.
  return childrenOf(element).some((child) =>
    child instanceof Element ? isDisplayed(child) : child instanceof Text && isReadable(child),
  );
});

/** @type {Map<string, Colour>} */
const colours = new Map();

/** @param {string} css @returns {Colour} */
export function colourOf(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  const parts = /^rgba?\(([\d.]+), ([\d.]+), ([\d.]+)(?:, ([\d.]+))?\)$/.exec(css);
  if (parts) colour = [+parts[1], +parts[2], +parts[3], +(parts[4] ?? 1)];
  else {
    // Other colour spaces keep their own notation, so let the browser convert them.
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
    pen.fillStyle = css;
    pen.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
    colour = [red, green, blue, alpha / 255];
  }
  colours.set(css, colour);
  return colour;
}

/** @param {Colour} top @param {Colour} below @returns {Colour} */
function blend(top, below) {
  /** @param {number} channel */
  const mix = (channel) => top[channel] * top[3] + below[channel] * (1 - top[3]);
  return [mix(0), mix(1), mix(2), 1];
}

/** @param {Colour} a @param {Colour} b */
function contrast(a, b) {
  /** @param {Colour} colour */
  const light = ([red, green, blue]) =>
    0.2126 * (red / 255) ** 2.2 + 0.7152 * (green / 255) ** 2.2 + 0.0722 * (blue / 255) ** 2.2 + 0.05;
  return Math.max(light(a) / light(b), light(b) / light(a));
}

/** What shows through a frame with no background of its own; `null` is a picture. */
export const surroundings = { backdrop: /** @type {Colour | null} */ ([255, 255, 255, 1]) };

/** The colour behind an element's text, or `null` for a picture. @type {(element: Element) => Colour | null} */
export const backgroundOf = memoized((element) => {
  const style = styleOf(element);
  if (style.backgroundImage !== "none") return null;
  const own = colourOf(style.backgroundColor);
  if (own[3] === 1) return own;
  const parent = parentOf(element);
  const dark = !parent && /dark/.test(style.colorScheme) && colourOf(style.color)[0] > 127;
  const below = parent ? backgroundOf(parent) : dark ? /** @type {Colour} */ ([18, 18, 18, 1]) : surroundings.backdrop;
  return below && blend(own, below);
});

/** @param {Element} element */
export function inkOf(element) {
  const style = styleOf(element);
  if (!(element instanceof SVGElement)) return colourOf(style.webkitTextFillColor);
  return colourOf(style.fill === "none" ? "transparent" : style.fill);
}

/** Whether something that does not hold the text is painted behind it, such as a hero image. @param {Element} element @param {Box} box */
function hasBackdrop(element, box) {
  const ink = inkOf(element);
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

/** Whether text in this element's style, drawn at `box`, can be read. @param {Element} element @param {Box} box */
export function isLegible(element, box) {
  const style = styleOf(element);
  if (!isRendered(element) || style.visibility !== "visible" || style.contentVisibility === "hidden") return false;
  if (parseFloat(style.fontSize) < 4 || box.bottom - box.top < 3 || !reachable(box, element, true)) return false;
  const [red, green, blue, alpha] = inkOf(element);
  const opacity = opacityOf(element);
  if (opacity < FAINTEST) return false;
  const outlined = style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0;
  if (alpha * opacity < FAINTEST) return outlined || lineage(element).some((each) => styleOf(each).backgroundClip === "text");
  const background = backgroundOf(element);
  if (!background || outlined) return true;
  return contrast(blend([red, green, blue, alpha], background), background) >= LEAST_CONTRAST || hasBackdrop(element, box);
}

/** @param {Text} node */
export function boxOfText(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @param {Text} node */
export function isReadable(node) {
  const parent = parentOf(node);
  if (!parent || !node.data.trim() || (parent instanceof HTMLDetailsElement && !parent.open)) return false;
  return isLegible(parent, boxOfText(node));
}

/** The solid element that is painted over the middle of `box`, if any. @param {Element} owner @param {Box} box */
export function paintedOver(owner, box) {
  const seen = overlap(box, viewport());
  if (!hasRoom(seen) || styleOf(owner).pointerEvents === "none") return null;
  const [x, y] = [(seen.left + seen.right) / 2, (seen.top + seen.bottom) / 2];
  for (const above of lineage(elementAt(x, y))) {
    if (holds(above, owner) || holds(owner, above)) break;
    const solid = above instanceof HTMLImageElement || colourOf(styleOf(above).backgroundColor)[3] > 0.95;
    if (solid && opacityOf(above) > 0.95 && hasRoom(overlap(above.getBoundingClientRect(), seen))) return above;
  }
  return null;
}
