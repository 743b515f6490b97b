// The colours of text and of what lies behind it.

import { inherited, lineage, parentOf, styleOf } from "./tree.js";

/** @typedef {[number, number, number, number]} Colour red, green, blue to 255, and alpha to 1 */

/** With more colours than this behind it, text stands on a picture. */
const MOST_GROUNDS = 16;

/** @type {Map<string, Colour>} */
const colours = new Map();

/** The colour of one pixel after the browser has painted it. @param {string} key @param {(pen: OffscreenCanvasRenderingContext2D) => void} paint */
function pixel(key, paint) {
  let colour = colours.get(key);
  if (colour) return colour;
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  paint(pen);
  const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
  colours.set(key, (colour = [red, green, blue, alpha / 255]));
  return colour;
}

/** @param {OffscreenCanvasRenderingContext2D} pen @param {string | Colour} colour */
function fill(pen, colour) {
  pen.fillStyle = typeof colour === "string" ? colour : `rgba(${colour.join()})`;
  pen.fillRect(0, 0, 1, 1);
}

/** @param {string} css @returns {Colour} */
export function colourOf(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  const parts = /^rgba?\(([\d.]+), ([\d.]+), ([\d.]+)(?:, ([\d.]+))?\)$/.exec(css);
  // Other colour spaces keep their own notation, so let the browser convert them.
  if (!parts) return pixel(css, (pen) => fill(pen, css));
  colours.set(css, (colour = [+parts[1], +parts[2], +parts[3], +(parts[4] ?? 1)]));
  return colour;
}

/** @param {Colour} top @param {Colour} below @returns {Colour} */
export function blend(top, below) {
  const through = below[3] * (1 - top[3]);
  const alpha = below[3] === 1 ? 1 : top[3] + through;
  /** @param {number} channel */
  const mix = (channel) => (top[channel] * top[3] + below[channel] * through) / (alpha || 1);
  return [mix(0), mix(1), mix(2), alpha];
}

/** @param {Colour} a @param {Colour} b */
export function contrast(a, b) {
  /** @param {Colour} colour */
  const light = ([red, green, blue]) =>
    0.2126 * (red / 255) ** 2.2 + 0.7152 * (green / 255) ** 2.2 + 0.0722 * (blue / 255) ** 2.2 + 0.05;
  return Math.max(light(a) / light(b), light(b) / light(a));
}

/** What shows through a frame with no background of its own; `null` is a picture. */
export const surroundings = { backdrop: /** @type {Colour | null} */ ([255, 255, 255, 1]) };

/** @param {CSSStyleDeclaration} style of the root element @returns {Colour | null} */
const behindPage = (style) => (/dark/.test(style.colorScheme) && colourOf(style.color)[0] > 127 ? [18, 18, 18, 1] : surroundings.backdrop);

/** The colour behind an element's text, or `null` for a picture or gradient. @type {(element: Element) => Colour | null} */
export const backgroundOf = inherited((element) => {
  const style = styleOf(element);
  if (style.backgroundImage !== "none") return null;
  const own = colourOf(style.backgroundColor);
  if (own[3] === 1) return own;
  const parent = parentOf(element);
  const below = parent ? backgroundOf(parent) : behindPage(style);
  return below && blend(own, below);
});

/** @param {Element} element @param {CSSStyleDeclaration} [style] */
export function inkOf(element, style = styleOf(element)) {
  if (!(element instanceof SVGElement)) return colourOf(style.webkitTextFillColor);
  return colourOf(style.fill === "none" ? "transparent" : style.fill);
}

/** The colours named in a gradient or shadow; `null` for a picture. @param {string} css */
export const coloursIn = (css) =>
  /url\(|paint\(/.test(css) ? null : (css.match(/\b(?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^()]*\)/g) ?? []).map(colourOf);

/** Unlike a gradient that draws an underline. @param {CSSStyleDeclaration} style */
export const fillsItsBox = (style) => style.backgroundSize.split(", ").every((size) => /^(cover|(auto|100%)( auto| 100%)?)$/.test(size));

/** The colours that a box's background may have; `null` for a picture. @param {CSSStyleDeclaration} style @param {() => Colour[] | null} below */
export function groundsOver(style, below) {
  const [own, image] = [colourOf(style.backgroundColor), style.backgroundImage];
  if (image === "none" && !own[3]) return below();
  if (style.backgroundClip === "text") return below();
  const base = own[3] === 1 ? [own] : (below()?.map((each) => blend(own, each)) ?? null);
  if (image === "none") return base;
  const stops = coloursIn(image);
  if (!stops || !base) return null;
  const grounds = [...stops.flatMap((stop) => base.map((each) => blend(stop, each))), ...(fillsItsBox(style) ? [] : base)];
  return grounds.length && grounds.length <= MOST_GROUNDS ? grounds : null;
}

/** @type {(element: Element) => Colour[] | null} */
export const groundsOf = inherited((element) =>
  groundsOver(styleOf(element), () => {
    const parent = parentOf(element);
    if (parent) return groundsOf(parent);
    const colour = behindPage(styleOf(element));
    return colour && [colour];
  }));

/** The parts of a filter that change colours. @param {string} filter */
export const tintsIn = (filter) => filter.match(/\b(?:brightness|contrast|grayscale|hue-rotate|invert|saturate|sepia)\([^()]*\)/g)?.join(" ") ?? "";

/** The colour that paint in an element has on the screen, after filters and blend modes; `null` over a picture. @param {Colour} paint @param {Element} element */
export function onScreen(paint, element) {
  let colour = paint;
  for (const holder of lineage(element)) {
    const [style, parent] = [styleOf(holder), parentOf(holder)];
    if (colour[3] < 1 && style.backgroundImage !== "none") return null;
    colour = blend(colour, colourOf(style.backgroundColor));
    const [tints, mode] = [tintsIn(style.filter), style.mixBlendMode];
    const below = parent ? mode !== "normal" && backgroundOf(parent) : colour[3] < 1 && behindPage(style);
    if (below === null) return null;
    if (below && !parent) colour = blend(colour, below);
    if (!tints && mode === "normal") continue;
    const top = colour;
    colour = pixel(`${top} ${tints} ${mode} ${below}`, (pen) => {
      if (below) fill(pen, below);
      Object.assign(pen, { filter: tints || "none", globalCompositeOperation: mode });
      fill(pen, top);
    });
  }
  return colour;
}
