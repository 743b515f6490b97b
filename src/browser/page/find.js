// Finds the elements that a target could mean.

import { complaintAbout, faceOf, isBrokenImage, isClickable, isControl, isDisabled, isHeaderRow, isMixed, isTicked, kindOf, labelsOf, selectorOf, takesText, valueOf } from "./kinds.js";
import { isDoubtfulCard, isDrawing, lookalikesIn, recordsIn } from "./lookalikes.js";
import { markupNames, namesOf, steadyNamesOf } from "./names.js";
import { isDisplayed } from "./sight.js";
import { endFirst, skimFirst, skimFor } from "./skim.js";
import { labellersOf } from "./spoken.js";
import { describeFrame, framesBelow, gapAround, holderOf, linesOf, piecesOf, placesOf, textOf } from "./text.js";
import { elementOf, holds, keepAll, lineage, memoized, numberOf, parentOf, select } from "./tree.js";
import { fold, searchFor, tidy } from "./words.js";

/** @typedef {import("./tree.js").Skim} Skim */
/**
 * @typedef {object} Question
 * @property {number | null} scope
 * @property {string | null} kind
 * @property {string | null} name
 * @property {string | null} holding
 * @property {boolean} whole only whole names match
 * @property {"all" | "glance" | "last" | {first: number}} wanted the only match that will be used, so those beyond it may be left out
 */
/** @typedef {{element: Element, rank: number}} Match lower ranks are better; equal ranks are equal matches */

const PARTIAL = 100;
const LOOKALIKE = 10;
/** A block inside a card may be named like one too, and must not take its place. */
const LONE_CARD = 10;
const NAMED = "a,button,input,select,textarea,img,summary,iframe,[role],[aria-label],[aria-labelledby],[title],[contenteditable]";

/** A name without the colon, star or arrow that decorates it. @param {string} name */
const bare = (name) => name.replace(/^[\s*:←→‹›«»✓✕×]+|[\s*:←→‹›«»▾▼.]+$/gu, "") || name;

/** @param {string} wanted @param {boolean} whole @returns {(name: string, grade: number) => number} */
function rankerFor(wanted, whole) {
  const folded = tidy(fold(wanted));
  const search = searchFor(wanted);
  return (name, grade) => {
    const text = tidy(fold(name));
    if (text === folded || bare(text) === bare(folded)) return grade < 2 ? 0 : grade;
    return !whole && grade < 2 && search(text).length ? PARTIAL : Infinity;
  };
}

/** @param {Element} element @param {string} phrase */
export function showsPhrase(element, phrase) {
  /** @param {Skim} skim */
  const look = (skim) => endFirst(skim, "first", (some) => placesOf(element, phrase, some).length, (places) => places > 1) > 0;
  return skimFirst(skimFor(phrase), look, (shown) => shown);
}

/** @param {Element[]} elements @param {Question} question @param {number} handicap @returns {Match[]} */
function ranked(elements, { name, holding, whole }, handicap) {
  const search = searchFor(holding ?? "");
  const rankName = rankerFor(name ?? "", whole);
  return elements.flatMap((element) => {
    if (!faceOf(element)) return [];
    let rank = 0;
    if (name !== null) rank = Math.min(...namesOf(element).map(({ text, grade }) => rankName(text, grade)));
    else if (holding !== null) {
      const named = isControl(element) && namesOf(element).some(({ text }) => search(fold(text)).length);
      if (!named && !showsPhrase(element, holding)) rank = Infinity;
    }
    return rank < Infinity ? [{ element, rank: rank + handicap }] : [];
  });
}

/** @param {Element} scope @param {string} kind @param {Question} question @param {Skim} skim */
function ofKind(scope, kind, question, skim) {
  const phrase = question.name ?? question.holding;
  /** @param {string} selector */
  const candidates = (selector) => select(scope, selector, skim);
  const real = kind === "image"
    ? candidates(`${selectorOf(kind)},svg`).filter((element) => kindOf(element) === kind || isDrawing(element))
    : candidates(selectorOf(kind)).filter((element) => kindOf(element) === kind);
  const matches = ranked(phrase === null && kind === "row" ? real.filter((row) => !isHeaderRow(row)) : real, question, 0);
  if (phrase === null || matches.some((match) => match.rank < PARTIAL)) return matches;
  const isRecord = /row|item/.test(kind);
  const others = ranked((isRecord && question.holding !== null ? recordsIn : lookalikesIn)(scope, kind, skim), question, LOOKALIKE);
  return [...matches, ...others.map(({ element, rank }) => ({ element, rank: isRecord && isDoubtfulCard(element) ? rank + LONE_CARD : rank }))];
}

/** Elements of any kind with that name or text. @param {Element} scope @param {string} name @param {Question} question @param {Skim} skim */
function ofAnyKind(scope, name, question, skim) {
  const named = select(scope, NAMED, skim).filter((element) => isControl(element) || element.matches("img,iframe,[aria-label],[aria-labelledby],[title]"));
  /** @type {Match[]} */
  const matches = [];
  /** The best rank of a match that speaks for the text in an element. @type {Map<Element, number>} */
  const owned = new Map();
  /** @param {Match} match */
  const add = ({ element, rank }) => {
    matches.push({ element, rank });
    for (const part of [...(isControl(element) ? [element] : []), ...labelsOf(element), ...labellersOf(element)]) {
      owned.set(part, Math.min(rank, owned.get(part) ?? Infinity));
    }
  };
  ranked(named, question, 0).forEach(add);
  const rankName = rankerFor(name, question.whole);
  for (const place of placesOf(scope, name, skim)) {
    const nodes = place.map(({ node }) => node);
    const holders = nodes.map(holderOf);
    const holder = lineage(holders[0]).find((each) => holders.every((inner) => holds(each, inner)));
    if (!holder) continue;
    const texts = [...textsOf(holder), ...nodes.map((node) => node.textContent ?? "")];
    const rank = Math.min(...texts.map((text) => rankName(text, 1)), question.whole ? Infinity : PARTIAL);
    if (rank < Infinity && !lineage(holder).some((part) => (owned.get(part) ?? Infinity) <= rank)) add({ element: holder, rank });
  }
  if (matches.length) return matches;
  const marked = select(scope, "*", skim).filter((element) => markupNames(element).includes(name) && isDisplayed(element));
  return marked.map((element) => ({ element, rank: PARTIAL + LOOKALIKE }));
}

/** An element's whole text, and each of its lines. */
const textsOf = memoized((/** @type {Element} */ element) => {
  const lines = linesOf(piecesOf(element));
  return [tidy(lines.join(" ")), ...lines];
});

/** Keeps the best matches, and of a wrapper and its child the child. @param {Match[]} matches */
function best(matches) {
  const rank = matches.reduce((least, match) => Math.min(least, match.rank), Infinity);
  const equal = new Set(matches.filter((match) => match.rank === rank).map((match) => match.element));
  const wrappers = new Set([...equal].flatMap((element) => lineage(parentOf(element))));
  const inner = [...equal].filter((element) => !wrappers.has(element));
  return { rank: Math.min(rank, 1000), elements: inner };
}

/** The dialog that keeps a person from the rest of the page. */
function openModal() {
  return select(document.documentElement, ":modal,[aria-modal=true]").findLast(isDisplayed);
}

/** @param {Element} scope @param {Set<Element>} elements */
function inPageOrder(scope, elements) {
  if (elements.size < 2) return [...elements];
  /** @type {Set<Node>} */
  const onTheWay = new Set([...elements].flatMap(lineage));
  const passed = select(scope, "*", (children) => children.filter((child) => onTheWay.has(child)));
  return [scope, ...passed].filter((element) => elements.has(element));
}

/** @param {Element} scope @param {Question} question @param {Skim} skim */
function bestMatches(scope, question, skim) {
  const { kind, name } = question;
  const { rank, elements } = best(kind ? ofKind(scope, kind, question, skim) : ofAnyKind(scope, name ?? "", question, skim));
  return { rank, elements: inPageOrder(scope, new Set(elements)) };
}

/** Whether nothing beyond the cuts could take the wanted match's place. @param {"last" | {first: number}} wanted @param {ReturnType<typeof best>} some @param {Node[]} cuts */
function isDecided(wanted, { rank, elements }, cuts) {
  // One more than is wanted, since the match at a cut may be half a word.
  const spare = elements.at(wanted === "last" ? -2 : wanted.first);
  const side = wanted === "last" ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
  return rank === 0 && !!spare && cuts.every((cut) => spare.compareDocumentPosition(cut) === side) && !openModal();
}

/** @param {Question} question */
export function find(question) {
  const scope = elementOf(question.scope);
  const { name, holding, wanted } = question;
  const phrase = name ?? holding;
  /** @param {Skim} skim */
  const look = (skim) => wanted === "all" || wanted === "glance"
    ? bestMatches(scope, question, skim)
    : endFirst(skim, wanted === "last" ? "last" : "first", (some) => bestMatches(scope, question, some), (some, cuts) => isDecided(wanted, some, cuts));
  /** Part of a name, and text beside a control, may run from one row into another. @param {ReturnType<typeof best>} some */
  const stands = ({ rank, elements }) => (wanted === "glance" && !elements.length) || [0, LOOKALIKE, LOOKALIKE + LONE_CARD].includes(rank) && elements.length >= (typeof wanted === "string" ? 1 : wanted.first);
  const { rank, elements } = skimFirst(phrase === null ? keepAll : skimFor(phrase), look, stands);
  const modal = elements.length > 1 && openModal();
  const usable = modal ? elements.filter((element) => holds(modal, element)) : [];
  const found = new Set(usable.length ? usable : elements);
  const frames = new Set(framesBelow(scope).filter(isDisplayed));
  const entries = (frames.size ? inPageOrder(scope, new Set([...found, ...frames])) : [...found]).flatMap((element) => [
    ...(found.has(element) ? [{ id: numberOf(element) }] : []),
    ...(frames.has(element) ? [{ frame: describeFrame(element) }] : []),
  ]);
  return { rank, entries };
}

/** The innermost element of a kind around a frame, inside the scope. @param {{frame: number, kind: string, scope: number | null}} question */
export function around({ frame, kind, scope }) {
  const found = lineage(elementOf(frame)).find((element) => kindOf(element) === kind && holds(elementOf(scope), element));
  return found ? numberOf(found) : null;
}

/** Names to offer when nothing matched. @param {{scope: number | null, kind: string | null}} question */
export function namesOnOffer({ scope, kind }) {
  const elements = select(elementOf(scope), kind ? selectorOf(kind) : `${NAMED},h1,h2,h3`).slice(0, 300);
  return elements.filter(faceOf).flatMap((element) => namesOf(element)[0]?.text.slice(0, 80) ?? []);
}

/** The element in a few words, for messages. @param {Element} element */
export function label(element) {
  const name = (steadyNamesOf(element)[0]?.text ?? "").slice(0, 60);
  const kind = kindOf(element);
  if (name) return kind ? `the "${name}" ${kind}` : `"${name}"`;
  return kind ? `a ${kind}` : "an element with no text";
}

/** @param {{id: number}} question */
export function inspect({ id }) {
  const element = elementOf(id);
  const block = lineage(parentOf(element)).find((each) => gapAround(each) === "\n");
  const names = namesOf(element);
  const kind = kindOf(element);
  const small = !!block && (block.textContent ?? "").length < 400;
  const control = lineage(element).slice(0, 4).find(isControl);
  let flaw = null;
  if (control && !namesOf(control).some((name) => name.grade === 0)) flaw = "has no label that a screen reader can read";
  else if (!control && !kind && isClickable(element)) flaw = "can be clicked, but is not marked up as a button or link";
  return {
    label: label(element),
    name: names[0]?.text ?? "",
    beside: small ? textOf(block).slice(0, 80) : "",
    disabled: isDisabled(element),
    ticked: isTicked(element),
    isMixed: isMixed(element),
    isBroken: isBrokenImage(element),
    complaint: complaintAbout(element),
    value: valueOf(element),
    takesText: takesText(element),
    tag: element instanceof HTMLInputElement ? `input:${element.type}` : element.localName,
    isControl: isControl(element),
    flaw,
  };
}
