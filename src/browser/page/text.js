// Reads the text that a person could read, and finds phrases in it.

import { backgroundOf, boxOfText, inViewport, isDisplayed, isLegible, isReadable, isRendered, paintedOver } from "./sight.js";
import { beforeGivingUp, endFirst, skimForText } from "./skim.js";
import { childrenOf, elementOf, forget, isPlain, lineage, numberOf, parentOf, select, styleOf } from "./tree.js";
import { fold, searchFor, tidy } from "./words.js";

/** @typedef {{text: string, node?: Node}} Piece text, or with no node a gap */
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
  return element.type === "password" || byTest ? "" : element.value;
}

/** Text that a stylesheet adds. @param {Element} element @param {"::before" | "::after"} side */
export function addedText(element, side) {
  const style = getComputedStyle(element, side);
  const quoted = /^"((?:[^"\\]|\\.)*)"/.exec(style.content)?.[1];
  if (!quoted || style.display === "none" || style.visibility !== "visible" || style.opacity === "0") return "";
  const text = quoted.replace(/\\a ?/g, "\n").replace(/\\(.)/g, "$1").replace(/\p{Co}/gu, "");
  if (!text.trim() || !isLegible(element, element.getBoundingClientRect())) return "";
  return style.display === "inline" ? text : ` ${text} `;
}

/** What parts an element's text from its neighbours'. @param {Element} element */
export function gapAround(element) {
  const style = styleOf(element);
  if (element.localName === "br") return "\n";
  if (style.display === "contents") return "";
  if (style.display === "table-cell" || style.display.startsWith("inline-")) return " ";
  if (style.display !== "inline") return "\n";
  const sides = [style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight];
  return element.matches("img,svg,sup,sub") || sides.some((side) => parseFloat(side) > 2) ? " " : "";
}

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
    if (drawn !== null) add(isLegible(node, node.getBoundingClientRect()) ? drawn : "", node);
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

/** Each place where `phrase` can be read: the nodes that hold it. @param {Element} scope @param {string} phrase @param {Skim} skim */
export function placesOf(scope, phrase, skim) {
  const pieces = piecesOf(scope, { skim, leftOut: LEFT_OUT });
  let whole = "";
  const spans = pieces.map(({ text, node }) => ({ node, start: whole.length, end: (whole += fold(text)).length }));
  let first = 0;
  return searchFor(phrase)(whole).map(([start, end]) => {
    while (spans[first].end <= start) first += 1;
    let after = first;
    while (spans[after]?.start < end) after += 1;
    return spans.slice(first, after).flatMap(({ node }) => node ?? []);
  });
}

/** @param {Node} node */
export const holderOf = (node) => (node instanceof Element ? node : /** @type {Element} */ (parentOf(node)));

/** @param {Node} node */
export const boxOfNode = (node) => (node instanceof Text ? boxOfText(node) : holderOf(node).getBoundingClientRect());

/** Runs `look` with the element scrolled to the middle, then scrolls back. @template T @param {Element} element @param {() => T} look */
function glanceAt(element, look) {
  const places = lineage(element).map((each) => ({ each, left: each.scrollLeft, top: each.scrollTop }));
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  forget();
  const seen = look();
  for (const { each, left, top } of places) each.scrollTo({ left, top, behavior: "instant" });
  forget();
  return seen;
}

/** Covered wherever it is scrolled to, unlike text that has slid under a sticky header. @param {Node} node */
export function isCovered(node) {
  const covered = () => !!paintedOver(holderOf(node), boxOfNode(node));
  return inViewport(boxOfNode(node)) && covered() && glanceAt(holderOf(node), covered);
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
  /** @param {Node[]} nodes */
  const isOpen = (nodes) => !nodes.every(isCovered);
  // The last place may be cut off in the middle of a word.
  const look = () => endFirst(skimForText(phrase), "first", (skim) => placesOf(element, phrase, skim), (some) => some.slice(0, -1).some(isOpen));
  const places = beforeGivingUp(look, (found) => !found.length);
  const open = places.find(isOpen);
  const nodes = open ?? places[0] ?? [];
  const holders = [...new Set(nodes.map(holderOf))];
  const block = holders.length ? lineage(holders[0]).find((each) => gapAround(each) === "\n") : null;
  const search = searchFor(phrase);
  const line = block && linesOf(piecesOf(block, { skim: skimForText(phrase), leftOut: LEFT_OUT })).find((each) => search(fold(each)).length);
  return {
    found: nodes.length ? { holders: holders.map(numberOf), covered: !open, line: line ?? tidy(holders.map(textOf).join(" ")) } : null,
    frames: framesIn(element),
  };
}

/** @param {number} most @returns {Skim} */
const onlyFirst = (most) => (children) => (children.length > LONG_RUN ? children.slice(0, most) : children);

/** With `near`, long lists are read only where that phrase may be. @param {{scope: number | null, brief?: boolean, near?: string}} question */
export function readText({ scope, brief, near }) {
  const element = elementOf(scope);
  const options = near ? { skim: skimForText(near), leftOut: LEFT_OUT } : brief ? { skim: onlyFirst(LONG_RUN) } : {};
  return { text: linesOf(piecesOf(element, options)).join("\n"), frames: framesIn(element) };
}

/** Whether there is nothing at all to see. */
export function isBlank() {
  const root = document.documentElement;
  if (!root) return true;
  const hasText = [2, LONG_RUN].some((most) => linesOf(piecesOf(root, { skim: onlyFirst(most) })).length);
  return !hasText && !select(root, `input,textarea,select,button,img,canvas,video,${FRAMES}`).some(isDisplayed);
}
