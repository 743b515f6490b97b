// On a big page, leaves out the rows of long lists where a phrase cannot be. In doubt it keeps them, and what it
// does not find is sought again in all of the page.

import { givenText } from "./sheets.js";
import { labellersOf } from "./spoken.js";
import { framesBelow, gapAround } from "./text.js";
import { childrenOf, isBigPage, isPlain, keepAll, lineage, memoized, select } from "./tree.js";
import { fold } from "./words.js";

/** @typedef {import("./tree.js").Skim} Skim */

/** Children from which a container is skimmed. */
const SKIMMED_RUN = 30;
/** Children that are tried first where a phrase is all over a list. */
const FIRST_TRY = 24;

/** All the text and attributes in a node, seen or not. @param {Node} node @returns {string} */
function markupOf(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  if (isPlain(node)) return node.outerHTML;
  let markup = [...node.attributes].map(({ value }) => value).join("\n");
  for (const child of childrenOf(node)) markup += `\n${markupOf(child)}`;
  return markup;
}

/** Drawn or only spoken. @param {Element} element @param {string} side */
const wordsAdded = (element, side) => getComputedStyle(element, side).content.replace(/^(none|normal)$/, "").replace(/\\a ?/g, " ");

/** For each element, the words in it that its markup lacks: those of fields, stylesheets and labels that stand elsewhere. */
const wordsApart = memoized((/** @type {Element} */ root) => {
  /** @type {Map<Node, string>} */
  const held = new Map();
  /** @param {Element | null} element @param {string} text */
  const note = (element, text) => {
    for (const holder of text ? lineage(element) : []) held.set(holder, `${held.get(holder) ?? ""}\n${text}`);
  };
  for (const field of select(root, "input:not([type=checkbox],[type=radio]),textarea")) note(field, /** @type {HTMLInputElement} */ (field).value);
  for (const element of givenText()) note(element, ["::before", "::after"].map((side) => wordsAdded(element, side)).join(""));
  const drawn = new Map(held);
  /** @param {Element | null} named @param {Element} label */
  const noteLabel = (named, label) => note(named, `${markupOf(label)}${drawn.get(label) ?? ""}`);
  for (const element of select(root, "label[for],[aria-labelledby]")) {
    if (element instanceof HTMLLabelElement) noteLabel(element.control, element);
    for (const labeller of labellersOf(element)) noteLabel(element, labeller);
  }
  return held;
});

/** Folded, all that a row's text and names are made of. */
const sourceOf = memoized((/** @type {Element} */ row) => fold(markupOf(row) + (wordsApart(document.documentElement).get(row) ?? "")));

/** Whether no word can end between two characters. @param {string} text @param {number} at the second of them */
const runsOn = (text, at) => at > 0 && /^(\d\d|\p{Ll}\p{Ll})/u.test(text.slice(at - 1, at + 1));

/**
 * Whether whole words of the source add up to `word`, since tags and hidden text may stand between its letters.
 * @param {string} source
 * @param {string} word
 */
function canSpell(source, word) {
  const spelt = new Set([0]);
  for (const from of spelt) {
    for (let at = source.indexOf(word[from]); at >= 0; at = source.indexOf(word[from], at + 1)) {
      if (runsOn(source, at)) continue;
      for (let length = 1; from + length <= word.length && source[at + length - 1] === word[from + length - 1]; length++) {
        if (!runsOn(source, at + length)) spelt.add(from + length);
      }
      if (spelt.has(word.length)) return true;
    }
  }
  return false;
}

/** Makes a skim that keeps the rows that `mayMatter`, and their neighbours, which may name them or go on from them. @param {(row: Element) => boolean} mayMatter @returns {Skim} */
function keeping(mayMatter) {
  if (!isBigPage()) return keepAll;
  /** By their first child. @type {Map<Node, Node[]>} */
  const lists = new Map();
  return (children) => {
    const known = children.length < SKIMMED_RUN ? children : lists.get(children[0]);
    if (known) return known;
    // Bare words are part of a line with those around them.
    const rows = children.filter((child) => child instanceof Element).filter((child) => child.firstElementChild || gapAround(child));
    const marks = rows.map(mayMatter);
    /** @type {Set<Node>} */
    const dropped = new Set(rows.filter((_, at) => !marks[at - 1] && !marks[at] && !marks[at + 1]));
    const isSpacing = (/** @type {Node} */ child) => !(child instanceof Element) && !markupOf(child).trim();
    const kept = children.filter((child, at) => !dropped.has(child) && !(dropped.has(children[at + 1]) && isSpacing(child)));
    lists.set(children[0], kept);
    return kept;
  };
}

/** @param {string} phrase @returns {string[]} */
const wordsIn = (phrase) => fold(phrase).match(/\p{L}+|\p{N}+/gu) ?? [];

/** Keeps what may show a phrase, or be named by it. @type {(phrase: string) => Skim} */
export const skimFor = memoized((phrase) => {
  // The last word is the likeliest to tell rows apart.
  const words = wordsIn(phrase).reverse();
  return keeping((row) => words.every((word) => canSpell(sourceOf(row), word)));
});

/** Keeps what may hold all the words of a search, be they parts of longer ones. @param {string} search */
export function skimForSearch(search) {
  const words = wordsIn(search);
  const aroundFrames = new Set(framesBelow(document.documentElement).flatMap(lineage));
  return keeping((row) => aroundFrames.has(row) || words.every((word) => sourceOf(row).includes(word) || canSpell(sourceOf(row), word)));
}

/**
 * Looks with a skim, and then at everything unless the answer stands whatever was left out.
 * @template T
 * @param {Skim} skim
 * @param {(skim: Skim) => T} look
 * @param {(answer: T) => boolean} stands
 */
export function skimFirst(skim, look, stands) {
  if (skim === keepAll) return look(skim);
  let isWhole = true;
  const answer = look((children) => {
    const kept = skim(children);
    isWhole &&= kept.length === children.length;
    return kept;
  });
  return isWhole || stands(answer) ? answer : look(keepAll);
}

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
