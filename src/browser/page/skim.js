// On a big page, leaves out the parts of long lists where a phrase cannot be. In doubt it keeps them.

import { labellersOf } from "./names.js";
import { givenText } from "./sheets.js";
import { framesBelow } from "./text.js";
import { childrenOf, isBigPage, isPlain, keepAll, lineage, memoized, select } from "./tree.js";
import { fold, roughSearchFor, splitSearchFor, squeezed, wordsOf } from "./words.js";

/** @typedef {import("./tree.js").Skim} Skim */

/** Children from which a container is skimmed. */
const SKIMMED_RUN = 30;
/** Children that are tried first where a phrase is all over a list. */
const FIRST_TRY = 24;
/** Letters on each side of a phrase that decide whether it stands alone. */
const CONTEXT = 10;
/** A tag or comment, as the browser writes them out. */
const TAG = /<!--[^]*?-->|<[^\s<>]+(?: [^\s=]+="[^"]*")*>/g;

/** The text in a node, seen or not. @type {(node: Node) => string} */
const rawText = memoized((node) => {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  return isPlain(node) ? (node.textContent ?? "") : childrenOf(node).map(rawText).join("");
});

/** The same with the attributes. @type {(node: Node) => string} */
const rawMarkup = memoized((node) => {
  if (!(node instanceof Element)) return rawText(node);
  return isPlain(node) ? node.outerHTML : [...[...node.attributes].map(({ value }) => value), ...childrenOf(node).map(rawMarkup)].join("\n");
});

/** The text with a line for each element, which keeps the numbers of neighbours apart. @param {Node} node @returns {string} */
function textApart(node) {
  if (!(node instanceof Element)) return rawText(node);
  return isPlain(node) ? rawMarkup(node).replace(TAG, "\n") : childrenOf(node).map(textApart).join("\n");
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

/** The children that a phrase in the child `at` may touch. @param {string[]} texts @param {number} at @param {string} phrase @returns {[number, number]} */
const span = (texts, at, phrase) => [farthest(texts, at, -1, phrase.length), farthest(texts, at, 1, phrase.length) + 1];

/** Marks the children whose text may be part of `phrase`. @param {Node[]} children @param {string} phrase */
function markByText(children, phrase) {
  const [mayHold, drawn] = [roughSearchFor(phrase), drawnApart(phrase)];
  const texts = squeezed(children.map(rawText));
  const extras = children.map((child) => drawn.get(child) ?? "");
  const withExtras = extras.flatMap((extra, at) => (extra ? [at] : []));
  /** @type {string[]} */
  const apart = [];
  const kept = new Uint8Array(children.length);
  const [rarest] = wordsOf(phrase).map((word) => startsOf(texts, word)).sort((a, b) => a.length - b.length);
  for (const at of [...(rarest ?? []), ...withExtras]) {
    const [start, end] = span(texts, at, phrase);
    const extra = extras.slice(start, end).join("");
    const lines = () => children.slice(start, end).map((child, nth) => (apart[start + nth] ??= textApart(child))).join("\n") + extra;
    if (mayHold(texts.slice(start, end).join("") + extra, lines)) kept.fill(1, start, end);
  }
  // A phrase may also run into the list, or out of it.
  kept.fill(1, 0, span(texts, -1, phrase)[1]).fill(1, span(texts, children.length, phrase)[0]);
  return kept;
}

/** Makes a quick test of whether an element's markup, or a label for it, may spell `phrase`. @param {string} phrase @returns {(element: Element) => boolean} */
function spellerOf(phrase) {
  const [mayHold, drawn, named] = [roughSearchFor(phrase), drawnApart(phrase), namedApart(phrase)];
  return (element) => mayHold(spelling(element) + (drawn.get(element) ?? "") + (named.get(element) ?? ""));
}

/** Marks too the children in which an attribute or a label may spell `phrase`. @param {Node[]} children @param {string} phrase */
function markByName(children, phrase) {
  const maySpell = spellerOf(phrase);
  const kept = markByText(children, phrase);
  children.forEach((child, at) => {
    if (kept[at] || !(child instanceof Element)) return;
    // Looking inside a large child costs less than spelling it out.
    const isLarge = children.length < 200 && child.getElementsByTagName("*").length > 500;
    if (isLarge || maySpell(child)) kept[at] = 1;
  });
  return kept;
}

/** Marks too the children in which hidden text may stand in the middle of a word. @param {Node[]} children @param {string} phrase @param {Uint8Array} kept */
function markSplitWords(children, phrase, kept) {
  const texts = squeezed(children.map(rawText));
  const searches = wordsOf(phrase).map((word) => ({ word, split: splitSearchFor(word) }));
  children.forEach((child, at) => {
    const lacking = searches.filter(({ word }) => !texts[at].includes(word));
    const lines = lacking.length && child instanceof Element ? fold(textApart(child)) : "";
    if (lacking.some(({ split }) => split.test(lines))) kept.fill(1, ...span(texts, at, phrase));
  });
  return kept;
}

let mindsSplitWords = false;

/** Split words are rare and slow to find, so they are sought only before saying that there is nothing. @template T @param {() => T} look @param {(answer: T) => boolean} isNothing */
export function beforeGivingUp(look, isNothing) {
  const answer = look();
  if (!isNothing(answer) || !isBigPage()) return answer;
  mindsSplitWords = true;
  try {
    return look();
  } finally {
    mindsSplitWords = false;
  }
}

/** @param {(children: Node[], phrase: string) => Uint8Array} mark @returns {(phrase: string) => Skim} */
const skimBy = (mark) =>
  memoized((phrase) => {
    if (!isBigPage()) return keepAll;
    /** By their first child. @type {Map<Node, {kept: Uint8Array, withSplitWords?: Uint8Array}>} */
    const lists = new Map();
    return (children) => {
      if (children.length < SKIMMED_RUN) return children;
      const list = lists.get(children[0]) ?? { kept: mark(children, phrase) };
      lists.set(children[0], list);
      const kept = mindsSplitWords ? (list.withSplitWords ??= markSplitWords(children, phrase, list.kept.slice())) : list.kept;
      return children.filter((_, at) => kept[at]);
    };
  });

/** A quick test that spares the reading of an element's names, or `null` if all are to be read. @param {string} name */
export const sieveFor = (name) => (isBigPage() && !mindsSplitWords ? spellerOf(name) : null);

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
