// On a big page, leaves out the parts of long lists where a phrase cannot be. It may keep too much, never too little.

import { labellersOf } from "./names.js";
import { givenText } from "./sheets.js";
import { framesBelow } from "./text.js";
import { childrenOf, isBigPage, isPlain, keepAll, lineage, memoized, select } from "./tree.js";
import { fold, roughSearchFor, squeezed, wordsOf } from "./words.js";

/** @typedef {import("./tree.js").Skim} Skim */

/** Children from which a container is skimmed. */
const SKIMMED_RUN = 30;
/** Children that are tried first where a phrase is all over a list. */
const FIRST_TRY = 24;
/** Letters on each side of a phrase that decide whether it stands alone. */
const CONTEXT = 10;

/** The text in a node, seen or not. @param {Node} node @returns {string} */
function rawText(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  return isPlain(node) ? (node.textContent ?? "") : childrenOf(node).map(rawText).join("");
}

/** The same with a line for each node, which keeps the numbers of neighbours apart. @param {Node} node @returns {string} */
const textApart = (node) => (node instanceof Element ? childrenOf(node).map(textApart).join("\n") : rawText(node));

/** The same with the attributes. @param {Node} node @returns {string} */
function rawMarkup(node) {
  if (!(node instanceof Element)) return rawText(node);
  return isPlain(node) ? node.outerHTML : [...[...node.attributes].map(({ value }) => value), ...childrenOf(node).map(rawMarkup)].join("\n");
}

/** All that could be part of a name that an element or its content gives. @param {Element} element */
const spelling = (element) => `${rawText(element)}\n${rawMarkup(element)}`;

/** Lists, for each element, the texts that lie in it. @param {[Element, string][]} texts */
function byHolder(texts) {
  /** @type {Map<Node, string>} */
  const held = new Map();
  for (const [element, text] of texts) for (const holder of lineage(element)) held.set(holder, `${held.get(holder) ?? ""}\n${text}`);
  return held;
}

/** @param {string} phrase @returns {(text: string) => boolean} */
function sharesAWordWith(phrase) {
  const words = wordsOf(phrase);
  return (text) => {
    const folded = fold(text);
    return words.some((word) => folded.includes(word));
  };
}

/** What may be drawn of `phrase` though it is not in the markup's text: by fields, stylesheets and frames. */
const drawnApart = memoized((/** @type {string} */ phrase) => {
  const [words, sharesAWord] = [wordsOf(phrase), sharesAWordWith(phrase)];
  const controls = /** @type {HTMLInputElement[]} */ (select(document.documentElement, "input:not([type=checkbox],[type=radio]),textarea,option[label]"));
  /** @type {[Element, string][]} */
  const texts = controls.map((control) => [control, control instanceof HTMLOptionElement ? control.label : control.value || control.placeholder]);
  const drawn = texts.filter(([, text]) => sharesAWord(text));
  // A stylesheet may add half a word, such as the INV of INV0042.
  const isPart = (/** @type {string} */ text) => wordsOf(text).some((part) => words.some((word) => word !== part && word.includes(part)));
  for (const element of givenText((text) => sharesAWord(text) || isPart(text))) {
    for (const side of ["::before", "::after"]) {
      const text = /^"(.*)"/.exec(getComputedStyle(element, side).content)?.[1].replace(/\\a ?/g, " ") ?? "";
      if (isPart(text)) drawn.push([element, phrase]);
      else if (sharesAWord(text)) drawn.push([element, text]);
    }
  }
  for (const frame of framesBelow(document.documentElement)) drawn.push([frame, phrase]);
  return byHolder(drawn);
});

/** What labels that stand elsewhere say of `phrase`. */
const namedApart = memoized((/** @type {string} */ phrase) => {
  const [sharesAWord, drawn] = [sharesAWordWith(phrase), drawnApart(phrase)];
  /** @type {[Element, string][]} */
  const texts = [];
  /** @param {Element} label @param {() => Element | null} named */
  const note = (label, named) => {
    const text = spelling(label) + (drawn.get(label) ?? "");
    const element = sharesAWord(text) && named();
    if (element) texts.push([element, text]);
  };
  for (const element of select(document.documentElement, "label[for],[aria-labelledby]")) {
    if (element instanceof HTMLLabelElement) note(element, () => element.control);
    for (const labeller of labellersOf(element)) note(labeller, () => element);
  }
  return byHolder(texts);
});

/** The places of the children in which `word` begins; it may run on into the next. @param {string[]} texts @param {string} word */
function startsOf(texts, word) {
  const whole = texts.join("");
  const starts = [];
  for (let at = 0, end = 0, found = whole.indexOf(word); found >= 0; found = whole.indexOf(word, end)) {
    while (end <= found) end += texts[at++].length;
    starts.push(at - 1);
  }
  return starts;
}

/** The last child, going one way, that a phrase of `length` letters in the child `at` may reach. @param {string[]} texts @param {number} at @param {1 | -1} way @param {number} length */
function farthest(texts, at, way, length) {
  // Two with text at least, since all of the nearer one may be hidden.
  for (let letters = 0, filled = 0; texts[at + way] !== undefined && (letters < length + CONTEXT || filled < 2); ) {
    at += way;
    letters += texts[at].length;
    if (texts[at]) filled += 1;
  }
  return at;
}

/** Marks the children whose text may be part of `phrase`. @param {Node[]} children @param {string} phrase */
function markByText(children, phrase) {
  const [mayHold, drawn] = [roughSearchFor(phrase), drawnApart(phrase)];
  const texts = squeezed(children.map(rawText));
  const extras = children.map((child) => drawn.get(child) ?? "");
  const withExtras = extras.flatMap((extra, at) => (extra ? [at] : []));
  /** @type {string[]} */
  const apart = [];
  const kept = new Uint8Array(children.length);
  /** @param {number} at */
  const around = (at) => [farthest(texts, at, -1, phrase.length), farthest(texts, at, 1, phrase.length) + 1];
  const [rarest] = wordsOf(phrase).map((word) => startsOf(texts, word)).sort((a, b) => a.length - b.length);
  for (const at of [...(rarest ?? []), ...withExtras]) {
    const [start, end] = around(at);
    const extra = extras.slice(start, end).join("");
    const lines = () => children.slice(start, end).map((child, nth) => (apart[start + nth] ??= textApart(child))).join("\n") + extra;
    if (mayHold(texts.slice(start, end).join("") + extra, lines)) kept.fill(1, start, end);
  }
  // A phrase may also run into the list, or out of it.
  kept.fill(1, 0, around(-1)[1]).fill(1, around(children.length)[0]);
  return kept;
}

/** Marks too the children in which an attribute or a label may spell `phrase`. @param {Node[]} children @param {string} phrase */
function markByName(children, phrase) {
  const [mayHold, drawn, named] = [roughSearchFor(phrase), drawnApart(phrase), namedApart(phrase)];
  const kept = markByText(children, phrase);
  children.forEach((child, at) => {
    if (kept[at] || !(child instanceof Element)) return;
    // Looking inside a large child costs less than spelling it out.
    const isLarge = children.length < 200 && child.getElementsByTagName("*").length > 500;
    if (isLarge || mayHold(spelling(child) + (drawn.get(child) ?? "") + (named.get(child) ?? ""))) kept[at] = 1;
  });
  return kept;
}

/** @param {(children: Node[], phrase: string) => Uint8Array} mark @returns {(phrase: string) => Skim} */
const skimBy = (mark) =>
  memoized((phrase) => {
    if (!isBigPage()) return keepAll;
    /** By their first child. @type {Map<Node, Node[]>} */
    const skimmed = new Map();
    return (children) => {
      if (children.length < SKIMMED_RUN) return children;
      if (!skimmed.has(children[0])) {
        const kept = mark(children, phrase);
        skimmed.set(children[0], children.filter((_, at) => kept[at]));
      }
      return /** @type {Node[]} */ (skimmed.get(children[0]));
    };
  });

/** Keeps what may show a phrase. */
export const skimForText = skimBy(markByText);
/** Keeps what may show a phrase, or be named by it. */
export const skimForName = skimBy(markByName);

/**
 * Where a skim leaves much, looks first at one end of each list, and at all of it only if that is not enough.
 * @template T
 * @param {Skim} skim
 * @param {"first" | "last"} end
 * @param {(skim: Skim) => T} look
 * @param {(answer: T, cuts: Node[]) => boolean} isEnough `cuts`: of each list, the nearest child that was left out
 */
export function endFirst(skim, end, look, isEnough) {
  if (!isBigPage()) return look(skim);
  /** @type {Node[]} */
  const cuts = [];
  const answer = look((children) => {
    const kept = skim(children);
    if (kept.length <= FIRST_TRY * 4) return kept;
    cuts.push(kept[end === "first" ? FIRST_TRY : kept.length - FIRST_TRY - 1]);
    return end === "first" ? kept.slice(0, FIRST_TRY) : kept.slice(-FIRST_TRY);
  });
  return !cuts.length || isEnough(answer, cuts) ? answer : look(skim);
}
