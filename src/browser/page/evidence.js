// Where evidence lies on the screen, and how it looks.

import { backgroundOf, colourOf, inkOf } from "./colours.js";
import { hindranceTo } from "./cover.js";
import { effectsOf } from "./effects.js";
import { faceOf, isBrokenImage } from "./kinds.js";
import { contentPlace } from "./reach.js";
import { hasRoom, isDisplayed, overlap, viewport } from "./sight.js";
import { boxOfNode, holderOf, piecesOf, textOf } from "./text.js";
import { elementAt, elementOf, holds, lineage, parentOf, select, styleOf } from "./tree.js";

/** The tightest box around what a person sees of the element. @param {Element} element */
function boxOf(element) {
  const face = faceOf(element) ?? element;
  const range = new Range();
  range.selectNodeContents(face);
  const isBareText = face.matches("p,h1,h2,h3,h4,div,dd,dt,li,td,th,pre,body") && !face.querySelector("div,p,input,ul") && face.textContent?.trim();
  return (isBareText ? range : face).getBoundingClientRect();
}

/** @param {{id: number, reveal: boolean}} question */
export function place({ id, reveal }) {
  const element = elementOf(id);
  const face = faceOf(element) ?? element;
  if (reveal) {
    const box = boxOf(element);
    const hit = elementAt((box.left + box.right) / 2, (box.top + box.bottom) / 2);
    const seen = overlap(box, viewport());
    const whole = seen.bottom - seen.top >= Math.min(box.height, innerHeight) - 2;
    if (window !== top || !whole || !hit || !(holds(face, hit) || holds(hit, face))) {
      face.scrollIntoView({ block: window === top ? "center" : "nearest", inline: "nearest", behavior: "instant" });
    }
  }
  const { x, y, width, height } = boxOf(element);
  return { x, y, width, height, pageWidth: innerWidth };
}

/** What keeps a person from seeing any of a displayed element. @param {{id: number}} question */
export function hindrance({ id }) {
  const element = elementOf(id);
  const owner = faceOf(element) ?? element;
  const isRedrawn = owner.matches("input:is([type=checkbox],[type=radio],[type=file],[type=range]),select");
  return hindranceTo({ owner, drawing: (isRedrawn && parentOf(owner) !== document.body && parentOf(owner)) || undefined });
}

/** @param {{id: number}} question */
export const placeOfFrame = ({ id }) => ({ ...contentPlace(elementOf(id)), pageWidth: innerWidth });

/** @param {import("./colours.js").Colour | null} colour */
const hex = (colour) =>
  colour ? `#${colour.slice(0, 3).map((channel) => Math.round(channel).toString(16).padStart(2, "0")).join("")}` : "a picture";

/** @param {Node} node */
function isClipped(node) {
  const box = boxOfNode(node);
  return lineage(holderOf(node)).some((holder) => {
    const style = styleOf(holder);
    const frame = holder.getBoundingClientRect();
    const cutAcross = /hidden|clip/.test(style.overflowX) && (box.left < frame.left - 2 || box.right > frame.right + 2);
    const cutDown = /hidden|clip/.test(style.overflowY) && (box.top < frame.top - 4 || box.bottom > frame.bottom + 4);
    return !holder.matches("html,body") && (cutAcross || cutDown);
  }) || box.left + scrollX < -2 || box.right > Math.max(innerWidth, document.documentElement.scrollWidth) + 2;
}

/** The solid element over the middle of `box`. Recorded looks hold its answers, so it stays simpler than `hindranceTo`. @param {Element} owner @param {import("./sight.js").Box} box */
function paintedOver(owner, box) {
  const seen = overlap(box, viewport());
  if (!hasRoom(seen) || styleOf(owner).pointerEvents === "none") return null;
  const [x, y] = [(seen.left + seen.right) / 2, (seen.top + seen.bottom) / 2];
  for (const above of lineage(elementAt(x, y))) {
    if (holds(above, owner) || holds(owner, above)) break;
    const solid = above instanceof HTMLImageElement || colourOf(styleOf(above).backgroundColor)[3] > 0.95;
    if (solid && effectsOf(above).opacity > 0.95 && hasRoom(overlap(above.getBoundingClientRect(), seen))) return above;
  }
  return null;
}

/** Colours, sizes, clipping and overlap: what stays the same between machines, unlike pixels. @param {{id: number}} question */
export function looks({ id }) {
  const element = elementOf(id);
  const nodes = piecesOf(element).flatMap(({ node }) => node ?? []).slice(0, 200);
  const styles = (nodes.length ? nodes.map(holderOf) : [element]).map((holder) => {
    const style = styleOf(holder);
    return `${Math.round(parseFloat(style.fontSize))}px ${Number(style.fontWeight) >= 600 ? "bold " : ""}${hex(inkOf(holder))} on ${hex(backgroundOf(holder))}`;
  });
  const traits = [...new Set(styles)].sort();
  const own = styleOf(element);
  if (parseFloat(own.borderLeftWidth) > 0) traits.push("bordered");
  if (nodes.some(isClipped)) traits.push("clipped");
  const others = piecesOf(document.documentElement, { skim: (children) => children.slice(0, 100) }).flatMap(({ node }) => (node instanceof Text ? node : []));
  /** @param {Node} a @param {Node} b */
  const collide = (a, b) => {
    const [one, other] = [boxOfNode(a), boxOfNode(b)];
    const shared = overlap(one, other);
    const singleLines = Math.max(one.height, other.height) < 2 * parseFloat(styleOf(holderOf(a)).fontSize);
    return a !== b && singleLines && shared.right - shared.left > 4 && shared.bottom - shared.top > one.height / 2 && !paintedOver(holderOf(b), other);
  };
  if (nodes.some((node) => paintedOver(holderOf(node), boxOfNode(node)) || others.some((other) => collide(node, other)))) traits.push("overlapped");
  if ([element, ...select(element, "img")].some(isBrokenImage)) traits.push("with a broken picture");
  return traits.join(", ");
}

/** The links that a person can see. */
export function links() {
  return select(document.documentElement, "a[href]").filter(isDisplayed).map((link) => ({
    text: textOf(link) || (link.querySelector("img")?.alt ?? ""),
    url: (link.getAttribute("href") ?? "").trim(),
  }));
}
