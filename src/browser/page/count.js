// Counts the things of a kind. What a target of that kind could find is never counted as none.

import { gridRowsOf } from "./columns.js";
import { label, showsPhrase } from "./find.js";
import { faceOf, isHeaderRow, kindOf, selectorOf } from "./kinds.js";
import { isBlockOfParts, isCard, isDrawing, isLayout, isLoneCard, isNamedCard, lookalikesIn, shapeOfBlock } from "./lookalikes.js";
import { namesOf } from "./names.js";
import { framesIn, textOf } from "./text.js";
import { elementOf, lineage, parentOf, select, styleOf } from "./tree.js";

/** @type {Record<string, RegExp>} */
const OWNERS = { row: /table/, cell: /table/, item: /list|menu/ };
/** The classes of what tells of a thing, or of there being none. */
const NOTICE_CLASS = /alert|flash|toast|snack|noti[cf]|banner|success|empty|no-?results/i;

/** @param {Element} container @param {string} kind */
function markedAs(container, kind) {
  const owner = OWNERS[kind];
  /** Rows of a table inside a cell are not the outer table's. @param {Element} element */
  const isOwn = (element) =>
    !owner?.test(kindOf(container) ?? "") || lineage(element).find((each) => owner.test(kindOf(each) ?? "")) === container;
  return select(container, selectorOf(kind)).filter((element) =>
    kindOf(element) === kind && isOwn(element) && !(kind === "row" && isHeaderRow(element)) && faceOf(element));
}

/** A field with its label. @param {Element} element */
export const isFieldGroup = (element) =>
  !!element.querySelector("input:not([type=checkbox],[type=radio]),select,textarea") && !element.querySelector("button,a[href]") &&
  !!element.querySelector("label") && [...element.children].every((child) => child.matches("label,input,select,textarea,:has(input,select,textarea)") || !textOf(child));

/** The cards or the like among `lookalikes`; `null` if they could be counted in two ways. @param {Element[]} lookalikes */
function blocksAmong(lookalikes) {
  const isMarked = (/** @type {Element} */ each) => kindOf(each) === "item" || each.matches("article,[role=article],[role=option],[role^=menuitem]");
  const blocks = lookalikes.filter((each) => isMarked(each) || isCard(each) || isLoneCard(each));
  const plain = blocks.filter((each) => isMarked(each) || isNamedCard(each));
  const counted = new Set(plain.length ? plain : blocks);
  const outer = [...counted].filter((each) => !lineage(parentOf(each)).some((holder) => counted.has(holder)));
  // Blocks in blocks may be the parts of cards, or the cards in a panel or in the rows of a grid.
  const isNested = plain.length ? outer.length === 1 && blocks.some((each) => each !== outer[0] && (isCard(each) || isMarked(each))) : outer.length < counted.size;
  const shapes = new Set(outer.map((each) => (isMarked(each) ? each.localName : shapeOfBlock(each))));
  return shapes.size === 1 && !isNested ? outer : null;
}

/** With none to give, it names a `lookalike` that may be meant. @param {Element} container @param {string} kind */
export function countedIn(container, kind) {
  const marked = markedAs(container, kind);
  if (marked.length) return { elements: marked, lookalike: null };
  const isBlock = kind === "row" || kind === "item";
  /** @param {Element} element */
  const couldBeMeant = (element) =>
    isBlock ? !isLayout(element) && !isFieldGroup(element) : isDrawing(element) || namesOf(element).some(({ grade }) => grade < 3);
  const lookalikes = lookalikesIn(container, kind).filter((element) => faceOf(element) && couldBeMeant(element));
  // Beside an empty table, it is not plain that the rows of something else are meant.
  const hasTable = kind === "row" && select(container, selectorOf("table")).some(faceOf);
  const blocks = isBlock && !hasTable ? blocksAmong(lookalikes) : null;
  return { elements: blocks ?? [], lookalike: blocks === null && lookalikes.length ? label(lookalikes[0]) : null };
}

/** @param {{scope: number | null, kind: string}} question */
export function count({ scope, kind }) {
  const container = elementOf(scope);
  const { elements, lookalike } = countedIn(container, kind);
  return { count: (kind === "row" ? gridRowsOf(elements) : elements).length, lookalike, frames: framesIn(container) };
}

/**
 * The text of a block that holds the phrase and may be the only card of its run, though nothing says so.
 * @param {{scope: number | null, phrase: string}} question
 */
export function possibleCard({ scope, phrase }) {
  const container = elementOf(scope);
  /** @param {Element} element */
  const isAside = (element) =>
    /message|dialog|table|list|menu/.test(kindOf(element) ?? "") || element.matches("nav,header,footer") || styleOf(element).position === "fixed" ||
    NOTICE_CLASS.test(element.getAttribute("class") ?? "");
  /** @param {Node[]} children */
  const content = (children) => children.filter((child) => child instanceof Element && !isAside(child));
  const blocks = select(container, "[class]", content).filter((each) => isBlockOfParts(each) && !isLayout(each) && !select(each, "*").some(isAside));
  const found = blocks.findLast((each) => !isFieldGroup(each) && showsPhrase(each, phrase));
  return { text: found ? textOf(found).slice(0, 80) : "", frames: framesIn(container) };
}
