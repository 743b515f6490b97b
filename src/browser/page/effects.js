// What styles do to a box after it is laid out: fade, blur, scale, turn, recolour and cut to a shape.

import { coloursIn, tintsIn } from "./colours.js";
import { inherited, parentOf, styleOf } from "./tree.js";

/**
 * @typedef {object} Effects those of a box and of all that hold it
 * @property {number} opacity
 * @property {number} blur in pixels
 * @property {number} across how much it is scaled
 * @property {number} down
 * @property {DOMMatrix | null} space the turn that it hands on to its children, in three dimensions
 * @property {boolean} isTurnedAway like the back of a card
 * @property {boolean} isRecoloured
 */

/** @type {Effects} */
const NO_EFFECTS = { opacity: 1, blur: 0, across: 1, down: 1, space: null, isTurnedAway: false, isRecoloured: false };

/** Dialogs and popovers, which are drawn apart from what holds them. */
export const TOP_LAYER = ":modal,:popover-open";

/** @param {string} filter */
export const blurIn = (filter) => Number(/blur\(([\d.]+)px\)/.exec(filter)?.[1] ?? 0);

/** @param {CSSStyleDeclaration} style */
function matrixOf(style) {
  const { transform, rotate, scale } = style;
  if ((transform === "none" && rotate === "none" && scale === "none") || /^(inline|contents)$/.test(style.display)) return null;
  const [angle, ...axis] = rotate.split(" ").reverse();
  const turn = axis.length === 3 ? `rotate3d(${axis.reverse().join()},${angle})` : `rotate${axis.join("")}(${angle})`;
  const [across, down = across] = scale.split(" ");
  const steps = [rotate === "none" ? "" : turn, scale === "none" ? "" : `scale(${across},${down})`, transform.startsWith("matrix") ? transform : ""];
  return new DOMMatrix(steps.join(" ").trim());
}

/** @param {Effects} outer @param {CSSStyleDeclaration} style @returns {Effects} */
export function withEffects(outer, style) {
  const { opacity, filter, maskImage, mixBlendMode } = style;
  const own = matrixOf(style);
  if (opacity === "1" && filter === "none" && maskImage === "none" && mixBlendMode === "normal" && !own && !outer.space) return outer;
  const mask = coloursIn(maskImage)?.map((stop) => stop[3]);
  const turn = outer.space && own ? outer.space.multiply(own) : (own ?? outer.space);
  return {
    opacity: outer.opacity * Number(opacity) * Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1) * (mask?.length ? Math.max(...mask) : 1),
    blur: Math.hypot(outer.blur, blurIn(filter)),
    across: outer.across * (own ? Math.hypot(own.m11, own.m12, own.m13) : 1),
    down: outer.down * (own ? Math.hypot(own.m21, own.m22, own.m23) : 1),
    space: style.transformStyle === "preserve-3d" ? turn : null,
    isTurnedAway: outer.isTurnedAway || (!!turn && style.backfaceVisibility === "hidden" && turn.inverse().m33 < 0),
    isRecoloured: outer.isRecoloured || !!tintsIn(filter) || mixBlendMode !== "normal",
  };
}

/** @type {(element: Element) => Effects} */
export const effectsOf = inherited((element) => {
  const parent = parentOf(element);
  const outer = parent ? effectsOf(parent) : NO_EFFECTS;
  return withEffects(outer === NO_EFFECTS || element.matches(TOP_LAYER) ? NO_EFFECTS : outer, styleOf(element));
});

/** The size of letters on the screen, in pixels. @param {Element} element @param {CSSStyleDeclaration} [style] @param {Effects} [effects] */
export function letterSize(element, style = styleOf(element), effects = effectsOf(element)) {
  const drawing = element instanceof SVGGraphicsElement && element.getScreenCTM();
  const scale = drawing ? Math.hypot(drawing.c, drawing.d) : Math.min(effects.across, effects.down) * (element.currentCSSZoom ?? 1);
  return parseFloat(style.fontSize) * scale;
}

/** The box around what `clip-path` leaves of an element; `null` if it leaves all, or its shape is not understood. @param {Element} element */
export function clipPathBox(element) {
  const [, shape, written] = /^(inset|polygon|circle|ellipse)\(([^()]*)\)/.exec(styleOf(element).clipPath) ?? [];
  const lengths = written?.split(/round|at/)[0].match(/-?[\d.]+(?:px|%)/g);
  if (!lengths) return null;
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  const { across, down } = effectsOf(element);
  /** @param {string} length @param {number} whole @param {number} scale */
  const measure = (length, whole, scale) => parseFloat(length) * (length.endsWith("%") ? whole / 100 : scale);
  const [x, y] = [(/** @type {string} */ length) => measure(length, width, across), (/** @type {string} */ length) => measure(length, height, down)];
  if (shape === "inset") {
    const [above, after = above, below = above, before = after] = lengths;
    return { left: left + x(before), top: top + y(above), right: right - x(after), bottom: bottom - y(below) };
  }
  if (shape !== "polygon") return lengths.some((radius) => !parseFloat(radius)) ? { left, top, right: left, bottom: top } : null;
  const [xs, ys] = [lengths.filter((_, at) => at % 2 === 0).map(x), lengths.filter((_, at) => at % 2).map(y)];
  return { left: left + Math.min(...xs), top: top + Math.min(...ys), right: left + Math.max(...xs), bottom: top + Math.max(...ys) };
}
