// Reads the text that a person could read, and finds phrases in it.

import { backgroundOf, boxOfText, inViewport, isDisplayed, isLegible, isReadable, isRendered, paintedOver } from "./sight.js";
import { childrenOf, elementOf, forget, hosts, isBigPage, lineage, memoized, numberOf, parentOf, select, styleOf } from "./tree.js";
import { fold, roughSearchFor, searchFor, textApart, tidy } from "./words.js";

/** @typedef {{text: string, node?: Node}} Piece text, or with no node a gap */

export const FRAMES = "iframe,frame";
/** Code editors draw what was typed outside the element that takes the keys. */
export const CODE_EDITORS = ".monaco-editor,.CodeMirror,.ace_editor";
const UNREAD = new Set(["script", "style", "noscript", "template", "head", "datalist", "title", "desc", "proofwalk-heading"]);
/** Children beyond which a container on a big page is skimmed. */
const LONG_RUN = 100;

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

/** The elements that may show `phrase` though their own text lacks it. */
export const opaqueFor = memoized((/** @type {string} */ phrase) => {
  const mayHold = roughSearchFor(phrase);
  const root = document.documentElement;
  const valued = select(root, "input:not([type=checkbox],[type=radio]),textarea").filter((field) => mayHold(/** @type {HTMLInputElement} */ (field).value));
  return new Set([...hosts(document), ...select(root, FRAMES), ...valued].flatMap(lineage));
});

/**
 * Makes a filter that leaves out the parts of long lists where `phrase` cannot be.
 * @param {string} phrase
 * @returns {(children: Node[]) => Node[]}
 */
export function skimFor(phrase) {
  if (!isBigPage()) return (children) => children;
  const mayHold = roughSearchFor(phrase);
  const opaque = opaqueFor(phrase);
  return (children) => {
    if (children.length < LONG_RUN) return children;
    const texts = children.map((child) => child.textContent ?? "");
    const kept = new Set();
    // A phrase may run across neighbours, so look at them in overlapping groups.
    for (let start = 0; start < children.length; start += 4) {
      const apart = () => children.slice(start, start + 8).map(textApart).join("\n");
      if (mayHold(texts.slice(start, start + 8).join(""), apart)) for (let at = start; at < start + 8; at++) kept.add(at);
    }
    return children.filter((child, at) => kept.has(at) || opaque.has(/** @type {Element} */ (child)));
  };
}

/**
 * @param {Element} scope
 * @param {{skim?: (children: Node[]) => Node[], withTyping?: boolean}} [options]
 * @returns {Piece[]}
 */
export function piecesOf(scope, { skim, withTyping } = {}) {
  /** @type {Piece[]} */
  const pieces = [];
  const styled = !!skim || !isBigPage() || scope.childElementCount < LONG_RUN;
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
      if (styled) add(addedText(node, "::before"), node);
      const children = node.matches(`${FRAMES},canvas,video,audio`) ? [] : childrenOf(node);
      for (const child of skim ? skim(children) : children) visit(child);
      if (styled) add(addedText(node, "::after"), node);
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

/** Each place where `phrase` can be read: the nodes that hold it. @param {Element} scope @param {string} phrase */
export function placesOf(scope, phrase) {
  const pieces = piecesOf(scope, { skim: skimFor(phrase) });
  let whole = "";
  const spans = pieces.map(({ text, node }) => ({ node, start: whole.length, end: (whole += fold(text)).length }));
  return searchFor(phrase)(whole).map(([start, end]) =>
    spans.flatMap((span) => (span.node && span.start < end && span.end > start ? [span.node] : [])),
  );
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

/** The frames that are displayed in `scope`. @param {Element} scope */
export const framesIn = (scope) =>
  (scope.matches(FRAMES) ? [scope] : select(scope, FRAMES)).filter(isDisplayed).map(describeFrame);

/** @param {Element} frame */
export const describeFrame = (frame) => ({ id: numberOf(frame), backdrop: backgroundOf(frame) });

/** @param {{scope: number | null, phrase: string}} question */
export function findText({ scope, phrase }) {
  const element = elementOf(scope);
  const places = placesOf(element, phrase);
  const open = places.find((nodes) => !nodes.every(isCovered));
  const nodes = open ?? places[0] ?? [];
  const holders = [...new Set(nodes.map(holderOf))];
  const block = holders.length ? lineage(holders[0]).find((each) => gapAround(each) === "\n") : null;
  const line = block && linesOf(piecesOf(block)).find((each) => searchFor(phrase)(fold(each)).length);
  return {
    found: nodes.length ? { holders: holders.map(numberOf), covered: !open, line: line ?? tidy(holders.map(textOf).join(" ")) } : null,
    frames: framesIn(element),
  };
}

/** @param {{scope: number | null, brief: boolean}} question */
export function readText({ scope, brief }) {
  const element = elementOf(scope);
  const skim = brief ? (/** @type {Node[]} */ children) => children.slice(0, LONG_RUN) : undefined;
  return { text: linesOf(piecesOf(element, { skim })).join("\n"), frames: framesIn(element) };
}

/** Whether there is nothing at all to see. */
export function isBlank() {
  const root = document.documentElement;
  if (!root) return true;
  const pieces = piecesOf(root, { skim: (children) => children.slice(0, LONG_RUN) });
  return !linesOf(pieces).length && !select(root, `input,textarea,select,button,img,canvas,video,${FRAMES}`).some(isDisplayed);
}
