// Describes an element and those that hold it, so that a lasting target can be written for it.

import { CELLS, headerOver } from "./columns.js";
import { isClickable, isControl, isHeaderRow, kindOf, labelsOf, selectorOf, valueOf } from "./kinds.js";
import { isCard, isPartOfCard, isWholeCard } from "./lookalikes.js";
import { IS_A_COUNT, iconNames, isChosenName, markupNames, namesOf, ownWordsOfLabel, takesAValue } from "./names.js";
import { labellersOf } from "./spoken.js";
import { holderOf, linesOf, piecesOf, textOf } from "./text.js";
import { childrenOf, elementOf, holds, lineage, numberOf, parentOf, rootOf, select } from "./tree.js";
import { fold, searchFor, tidy } from "./words.js";

const LEVELS_DESCRIBED = 6;
const LONGEST_LABEL = 40;
/** Frameworks number their identifiers, or wrap them in marks that nobody would type. */
const MADE_BY_A_FRAMEWORK = /[\d:«»]|_r_|^(radix|headlessui|react-aria|base-ui)/i;

/** What a record's links say that only act on it. */
const IS_A_COMMAND = /^(actions|edit|delete|remove|cancel|view|details|more|open|show|download)\b/i;

/** Enough of it to name it by. @param {Element} element */
const firstPiecesOf = (element) => piecesOf(element, { skim: (children) => children.slice(0, 40) });

/** @param {Element} element @param {string} name */
function isNamedByItsValue(element, name) {
  if (!takesAValue(element)) return false;
  const value = valueOf(element);
  const given = [element.ariaLabel, element.getAttribute("placeholder"), ...[...labelsOf(element), ...labellersOf(element)].filter((label) => label !== element).map(ownWordsOfLabel)];
  return !!value?.trim() && !given.includes(name) && searchFor(value)(fold(name)).length > 0;
}

/** @param {Element} element @param {string} text */
function markupName(element, text) {
  const isChosen = isChosenName(element, text);
  const isIcon = !isChosen && (isControl(element) || isClickable(element) || kindOf(element) === "image") && !takesAValue(element) && iconNames(element).includes(text);
  return { text, isMarkup: true, isContent: false, isIcon, isPassing: !isIcon && (!isChosen || MADE_BY_A_FRAMEWORK.test(text)) };
}

/** @param {Element} element @param {string} own its whole text @param {boolean} isNamedByContent */
function describeNames(element, own, isNamedByContent) {
  const isLabelled = namesOf(element).some(({ grade }) => grade < 2);
  const hasAnIcon = namesOf(element).some(({ grade }) => grade === 3);
  const names = namesOf(element).map(({ text, grade }) => grade === 3
    ? markupName(element, text)
    : { text, isMarkup: false, isContent: text === own || isNamedByContent, isIcon: false, isPassing: isNamedByItsValue(element, text) || (hasAnIcon && IS_A_COUNT.test(text)) || (grade === 2 && isLabelled && /\d/.test(text)) });
  if (!kindOf(element)) names.push(...markupNames(element).slice(0, 2).map((text) => markupName(element, text)));
  // A link in a label may be renamed by itself.
  const plain = labelsOf(element).map(ownWordsOfLabel);
  return names.sort((a, b) => Number(plain.includes(b.text)) - Number(plain.includes(a.text)));
}

/** The words that may be its label: its own before a colon, and those just before and after it. @param {Element} element @param {string} own */
function possibleLabels(element, own) {
  const labels = [/^([^:：]+)[:：]\s/.exec(own)?.[1]];
  for (const part of lineage(element).slice(0, 4)) {
    const outer = parentOf(part);
    if (!outer || childrenOf(outer).length > 200) break;
    const pieces = piecesOf(outer, { skim: (children) => children.slice(0, 200) });
    const isInside = pieces.map(({ node }) => !!node && holds(part, holderOf(node)));
    if (!isInside.includes(true)) break;
    const [before, after] = [linesOf(pieces.slice(0, isInside.indexOf(true))), linesOf(pieces.slice(isInside.lastIndexOf(true) + 1))];
    const lastPiece = pieces.slice(0, isInside.indexOf(true)).findLast(({ text }) => /\p{L}/u.test(text));
    labels.push(lastPiece?.text, before.at(-1), after[0]);
    if (before.length) break;
  }
  const bare = labels.map((label) => tidy(label ?? "").replace(/^[\s*]+|[\s*:：]+$/g, ""));
  return [...new Set(bare)].filter((label) => /\p{L}/u.test(label) && label.length <= LONGEST_LABEL);
}

/** Its heading, or else the longest of its links that no neighbour has too. @param {Element} record */
function titleOfRecord(record) {
  const wordsOf = (/** @type {Element} */ scope, /** @type {string} */ selector) =>
    select(scope, selector).slice(0, 12).map(textOf).filter((text) => /\p{L}{2}/u.test(text));
  const [heading] = isHeaderRow(record) ? [] : wordsOf(record, `${selectorOf("heading")},th,[role=rowheader]`);
  const neighbours = [record.previousElementSibling, record.nextElementSibling].flatMap((each) => (each ? wordsOf(each, "a[href]") : []));
  const links = wordsOf(record, "a[href]").filter((text) => !neighbours.includes(text) && !IS_A_COMMAND.test(text));
  return heading ?? links.sort((a, b) => b.length - a.length)[0] ?? null;
}

/** What a target would call it. @param {Element} element */
const kindToName = (element) => (isWholeCard(element) || (isCard(element) && !isPartOfCard(element)) ? "item" : kindOf(element));

/** The element and its containers, innermost first, with the words that could single each out. @param {{id: number}} question */
export function describe({ id }) {
  const element = elementOf(id);
  const own = firstPiecesOf(element).length < 400 ? textOf(element) : null;
  const levels = lineage(element).filter((each) => each === element || (kindToName(each) && !isControl(each)));
  return levels.slice(0, LEVELS_DESCRIBED).map((each) => {
    const kind = kindToName(each);
    const pieces = firstPiecesOf(each);
    const texts = pieces.flatMap(({ text, node }) => (node && !rootOf(each) && !holderOf(node).matches("input,select,textarea") && tidy(text).length > 1 ? [tidy(text)] : []));
    const isNamedByContent = (!kind || /^(row|cell|item|message)$/.test(kind)) && !each.ariaLabel && texts.length > 0;
    const saysTheSame = each === element || tidy(linesOf(pieces).join(" ")) === own;
    const header = saysTheSame && each.matches(CELLS) ? headerOver(each) : null;
    return {
      id: numberOf(each),
      kind,
      isControl: isControl(each),
      names: describeNames(each, (each === element && own) || "", isNamedByContent),
      texts: [...new Set(texts)].slice(0, 12),
      saysTheSame,
      header: (header && textOf(header)) || null,
      title: /^(row|item|link|button)$/.test(kind ?? "") ? titleOfRecord(each) : null,
      labels: each === element && own ? possibleLabels(element, own) : [],
    };
  });
}
