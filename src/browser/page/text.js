// Reads the text that a person could read, and finds phrases in it.

import { backgroundOf } from "./colours.js";
import { hindranceTo } from "./cover.js";
import { boxOfText, isDisplayed, isLegible, isReadable, isRendered } from "./sight.js";
import { endFirst, skimFirst, skimFor } from "./skim.js";
import { childrenOf, elementOf, isPlain, keepAll, lineage, memoized, numberOf, parentOf, select, styleOf } from "./tree.js";
import { fold, searchFor, tidy } from "./words.js";

/** @typedef {{text: string, node?: Node}} Piece text, or with no node a gap */
/** @typedef {{node: Node, before: string, within: string}} Run a node's folded text before a phrase, and in it */
/** @typedef {import("./tree.js").Skim} Skim */

export const FRAMES = "iframe,frame";
/** Code editors draw what was typed outside the element that takes the keys. */
export const CODE_EDITORS = ".monaco-editor,.CodeMirror,.ace_editor";
const UNREAD = new Set(["script", "style", "noscript", "template", "head", "datalist", "title", "desc", "proofwalk-heading"]);
/** Children beyond which a brief reading cuts a list short. */
export const LONG_RUN = 100;
/** Stands for what a skim left out, so that no phrase is found across it. */
const LEFT_OUT = "\n\ufffc\n";

/** What the test has typed so far, folded. A field that holds it does not show it. */
export const typed = { texts: /** @type {string[]} */ ([]), fields: /** @type {WeakSet<Element>} */ (new WeakSet()) };

/** @param {Element} element */
export const isEditor = (element) =>
  element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;

/** @param {Element} field @param {string} value */
function holdsTyping(field, value) {
  const folded = tidy(fold(value));
  return typed.fields.has(field) || typed.texts.includes(folded);
}

/** The text that a form control draws, or `null` for any other element. @param {Element} element */
function drawnByControl(element) {
  if (element instanceof HTMLSelectElement) {
    const options = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
    return [...options].map((option) => option.label).join("\n");
  }
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return null;
  if (/^(submit|reset|button)$/.test(element.type)) return element.value;
  if (/^(checkbox|radio|range|color|file|image|hidden)$/.test(element.type)) return "";
  if (!element.value) return element.placeholder;
  const byTest = !element.readOnly && !element.disabled && holdsTyping(element, element.value);
  return byTest || element.type === "password" || styleOf(element).getPropertyValue("-webkit-text-security") !== "none" ? "" : element.value;
}

/** @param {Element} control */
const hintStyleOf = (control) => (control.matches(":placeholder-shown") ? getComputedStyle(control, "::placeholder") : undefined);

/** @param {Element} element @param {"::before" | "::after"} side */
function textAddedAt(element, side) {
  const style = getComputedStyle(element, side);
  const quoted = /^"((?:[^"\\]|\\.)*)"/.exec(style.content)?.[1];
  if (!quoted || style.display === "none") return "";
  const text = quoted.replace(/\\a ?/g, "\n").replace(/\\(.)/g, "$1").replace(/\p{Co}/gu, "");
  if (!text.trim() || !isLegible(element, element.getBoundingClientRect(), style)) return "";
  return style.display === "inline" ? text : ` ${text} `;
}

const ADDED = {
  "::before": memoized((/** @type {Element} */ element) => textAddedAt(element, "::before")),
  "::after": memoized((/** @type {Element} */ element) => textAddedAt(element, "::after")),
};

/** Text that a stylesheet adds. @param {Element} element @param {"::before" | "::after"} side */
export const addedText = (element, side) => ADDED[side](element);

/** What parts an element's text from its neighbours'. @type {(element: Element) => string} */
export const gapAround = memoized((element) => {
  const style = styleOf(element);
  if (element.localName === "br") return "\n";
  if (style.display === "contents") return "";
  if (style.display === "table-cell" || style.display.startsWith("inline-")) return " ";
  if (style.display !== "inline") return "\n";
  const sides = [style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight];
  return element.matches("img,svg,sup,sub") || sides.some((side) => parseFloat(side) > 2) ? " " : "";
});

/**
 * @param {Element} scope
 * @param {{skim?: Skim, leftOut?: string, withTyping?: boolean}} [options]
 * @returns {Piece[]}
 */
export function piecesOf(scope, { skim, leftOut = "", withTyping } = {}) {
  /** @type {Piece[]} */
  const pieces = [];
  /** @param {string} text @param {Node} [node] */
  const add = (text, node) => text && pieces.push({ text, node });
  /** @param {Node} node */
  const visit = (node) => {
    if (node instanceof Text) {
      const parent = /** @type {Element} */ (parentOf(node));
      if (!isReadable(node)) return add(/\s/.test(node.data) ? " " : "");
      return add(styleOf(parent).whiteSpaceCollapse === "collapse" ? node.data.replace(/[\n\t\r ]+/g, " ") : node.data, node);
    }
    if (!(node instanceof Element) || UNREAD.has(node.localName) || !isRendered(node)) return;
    const gap = gapAround(node);
    add(gap);
    const drawn = drawnByControl(node);
    if (drawn !== null) add(drawn && isLegible(node, node.getBoundingClientRect(), hintStyleOf(node)) ? drawn : "", node);
    else if (withTyping || !(isEditor(node) || node.matches(CODE_EDITORS)) || !holdsTyping(node, node.textContent ?? "")) {
      add(addedText(node, "::before"), node);
      const children = node.matches(`${FRAMES},canvas,video,audio`) ? [] : childrenOf(node);
      let next = 0;
      for (const child of skim ? skim(children) : children) {
        if (child !== children[next]) add(leftOut);
        next = children.indexOf(child, next) + 1;
        visit(child);
      }
      if (next < children.length) add(leftOut);
      add(addedText(node, "::after"), node);
    }
    add(gap);
  };
  visit(scope);
  return pieces;
}

/** @param {Piece[]} pieces */
export const linesOf = (pieces) =>
  pieces.map((piece) => piece.text).join("").split("\n").map((line) => line.replace(/[ \t]+/g, " ").trim()).filter(Boolean);

/** @param {Element} element */
export const textOf = (element) => tidy(linesOf(piecesOf(element)).join(" "));

/** Each place where `phrase` is drawn. @param {Element} scope @param {string} phrase @param {Skim} skim @returns {Run[][]} */
export function placesOf(scope, phrase, skim) {
  const pieces = piecesOf(scope, { skim, leftOut: LEFT_OUT });
  let whole = "";
  const spans = pieces.map(({ text, node }) => ({ node, start: whole.length, end: (whole += fold(text)).length }));
  let first = 0;
  return searchFor(phrase)(whole).map(([start, end]) => {
    while (spans[first].end <= start) first += 1;
    let after = first;
    while (spans[after]?.start < end) after += 1;
    return spans.slice(first, after).flatMap(({ node, ...span }) =>
      node ? { node, before: whole.slice(span.start, start), within: whole.slice(Math.max(start, span.start), Math.min(end, span.end)) } : []);
  });
}

/** @param {Node} node */
export const holderOf = (node) => (node instanceof Element ? node : /** @type {Element} */ (parentOf(node)));

/** @param {Node} node */
export const boxOfNode = (node) => (node instanceof Text ? boxOfText(node) : holderOf(node).getBoundingClientRect());

/** @param {Run} run @returns {import("./cover.js").Patch} */
export function patchOf({ node, before, within }) {
  if (!(node instanceof Text)) return { owner: holderOf(node) };
  // Folding and spacing move the offsets, but keep the count of letters.
  const lettersIn = (/** @type {string} */ text) => text.replace(/\s/g, "").length;
  const [first, last] = [lettersIn(before), lettersIn(before + within)];
  const letters = new Range();
  letters.selectNodeContents(node);
  let passed = 0;
  for (const { 0: letter, index } of node.data.matchAll(/\S\p{M}*/gu)) {
    if (passed >= last) break;
    if (passed <= first) letters.setStart(node, index);
    passed += fold(letter).length;
    if (passed >= last) letters.setEnd(node, index + letter.length);
  }
  return { owner: holderOf(node), letters };
}

/** @param {Run[]} place */
function hindranceAt(place) {
  for (const run of place) {
    const found = hindranceTo(patchOf(run));
    if (found) return found;
  }
  return null;
}

/** Places at each end of the page that are tried. A dialog over all the others usually comes last. */
const PLACES_TRIED = 12;

/** The first place that nothing hinders, else the first. @param {Run[][]} places */
function clearestOf(places) {
  const tried = places.filter((_, at) => at < PLACES_TRIED || at >= places.length - PLACES_TRIED);
  const clear = tried.find((place) => !hindranceAt(place));
  return { place: clear ?? places[0] ?? [], hindrance: clear || !places.length ? null : hindranceAt(places[0]) };
}

/** The scope if it is a frame, else the frames in it. @param {Element} scope */
export function framesBelow(scope) {
  if (scope.matches(FRAMES)) return [scope];
  // The browser keeps these lists, where a selector would search the page again.
  const hasNone = FRAMES.split(",").every((tag) => !document.getElementsByTagName(tag).length);
  return hasNone && isPlain(document.documentElement) ? [] : select(scope, FRAMES);
}

/** The frames that are displayed in `scope`. @param {Element} scope */
export const framesIn = (scope) => framesBelow(scope).filter(isDisplayed).map(describeFrame);

/** @param {Element} frame */
export const describeFrame = (frame) => ({ id: numberOf(frame), backdrop: backgroundOf(frame) });

/** @param {{scope: number | null, phrase: string}} question */
export function findText({ scope, phrase }) {
  const element = elementOf(scope);
  /** @param {Skim} skim */
  const lookWith = (skim) => {
    const places = placesOf(element, phrase, skim);
    return { ...clearestOf(places), last: places.at(-1) };
  };
  // The last place may be cut off in the middle of a word.
  const look = (/** @type {Skim} */ skim) => endFirst(skim, "first", lookWith, (some) => !!some.last && !some.hindrance && some.place !== some.last);
  const { place, hindrance } = skimFirst(skimFor(phrase), look, (found) => !!found.last && !found.hindrance);
  const holders = [...new Set(place.map(({ node }) => holderOf(node)))];
  const block = holders.length ? lineage(holders[0]).find((each) => gapAround(each) === "\n") : null;
  const search = searchFor(phrase);
  const line = block && linesOf(piecesOf(block, { skim: skimFor(phrase), leftOut: LEFT_OUT })).find((each) => search(fold(each)).length);
  return {
    found: place.length ? { holders: holders.map(numberOf), hindrance, line: line ?? tidy(holders.map(textOf).join(" ")) } : null,
    frames: framesIn(element),
  };
}

/** @param {number} most @returns {Skim} */
const onlyFirst = (most) => (children) => (children.length > LONG_RUN ? children.slice(0, most) : children);

/** With `near`, long lists are read only where that phrase may be. @param {{scope: number | null, brief: boolean, near: string | null}} question */
export function readText({ scope, brief, near }) {
  const element = elementOf(scope);
  /** @param {Skim} skim */
  const read = (skim) => linesOf(piecesOf(element, { skim, leftOut: near ? LEFT_OUT : "" })).join("\n");
  const text = near ? skimFirst(skimFor(near), read, (some) => searchFor(near)(fold(some)).length > 0) : read(brief ? onlyFirst(LONG_RUN) : keepAll);
  return { text, frames: framesIn(element) };
}

/** Whether there is nothing at all to see. */
export function isBlank() {
  const root = document.documentElement;
  if (!root) return true;
  const hasText = [2, LONG_RUN, Infinity].some((most) => linesOf(piecesOf(root, { skim: onlyFirst(most) })).length);
  return !hasText && !select(root, `input,textarea,select,button,img,canvas,video,${FRAMES}`).some(isDisplayed);
}
