// Reads elements one by one: the rows of a table, the cells of a column, or a single target.

import { hindranceTo } from "./cover.js";
import { CELLS, gridRowsOf, isAsideRow, ownerRowOf } from "./columns.js";
import { countedIn } from "./count.js";
import { isHeaderRow, kindOf, takesText, valueOf } from "./kinds.js";
import { isDisplayed } from "./sight.js";
import { framesIn, holderOf, piecesOf } from "./text.js";
import { elementOf, holds, lineage, numberOf, select } from "./tree.js";

/** @typedef {import("./text.js").Piece} Piece */

/** Runs of text in one passage that are tried for being blurred, cut off or covered. */
const RUNS_TRIED = 40;

/** A line for each block, and a tab between cells, which tells a minus from a dash after a name. @param {Piece[]} pieces */
export function textInCells(pieces) {
  /** @type {Element | null | undefined} */
  let cell;
  const whole = pieces.map(({ text, node }) => {
    if (!node) return text;
    const before = cell;
    cell = holderOf(node).closest(CELLS);
    return before === undefined || before === cell ? text : `\t${text}`;
  }).join("");
  return whole.split("\n").map((line) => line.replace(/[ \t]+/g, (gap) => (gap.includes("\t") ? "\t" : " ")).trim()).filter(Boolean).join("\n");
}

/** What keeps a person from reading some of the pieces. @param {Piece[]} pieces */
export function hindranceToAny(pieces) {
  for (const node of pieces.flatMap((piece) => piece.node ?? []).slice(0, RUNS_TRIED)) {
    const letters = node instanceof Text ? new Range() : undefined;
    letters?.selectNodeContents(node);
    const found = hindranceTo({ owner: holderOf(node), letters });
    if (found) return found;
  }
  return null;
}

/** What the fields in an element hold. Typed text is not shown, but it is there. @param {Element} element */
const heldInFields = (element) =>
  [element, ...select(element, "input,textarea")].filter((field) => takesText(field) && isDisplayed(field)).map(valueOf).join(" ");

/** @param {Element[]} elements one thing, which pinned columns or several definitions may split */
export function passageOf(elements) {
  const [first] = elements;
  const text = first instanceof HTMLOptionElement ? first.label : textInCells(elements.flatMap((element) => piecesOf(element)));
  const row = ownerRowOf(first);
  return {
    ids: elements.map(numberOf),
    text,
    held: text ? "" : elements.map(heldInFields).join(" ").trim(),
    hasFrames: elements.some((element) => framesIn(element).length > 0),
    isFooter: !!row?.closest("tfoot"),
    isAside: !!row && isAsideRow(row),
  };
}

/** @param {{id: number}} question */
export const passage = ({ id }) => passageOf([elementOf(id)]);

/** @param {{id: number}} question */
export const textHindrance = ({ id }) => hindranceToAny(piecesOf(elementOf(id)));

/** A grid or a stylesheet may stack its rows in another order than the markup's. @param {Element[][]} members */
export function inDrawnOrder(members) {
  const placed = members.map((member) => ({ member, box: member[0].getBoundingClientRect() }));
  const isStack = placed.every(({ box }) => box.height > 0 && Math.abs(box.left - placed[0].box.left) < 2);
  return isStack ? placed.sort((a, b) => a.box.top - b.box.top).map(({ member }) => member) : members;
}

/** The kind that an element is a run of. @param {Element} element */
function kindHeldBy(element) {
  if (element.matches("select,[role=listbox]")) return "option";
  if (element.matches("[role=tablist]")) return "tab";
  return kindOf(element) === "table" ? "row" : "item";
}

/** Each element of a kind in the scope, without header rows and their cells. @param {{scope: number | null, kind: string | null}} question */
export function members({ scope, kind: asked }) {
  const container = elementOf(scope);
  const kind = asked ?? kindHeldBy(container);
  const isInAHeader = (/** @type {Element} */ cell) => {
    const row = ownerRowOf(cell);
    return !!row && isHeaderRow(row);
  };
  const found = countedIn(container, kind).elements.filter((element) => kind !== "cell" || !isInAHeader(element));
  const groups = kind === "row" ? gridRowsOf(found) : found.map((element) => [element]);
  return { passages: inDrawnOrder(groups).map(passageOf), frames: framesIn(container) };
}

/** Those of `ids` that are, or lie in, one of `holders`. @param {{ids: number[], holders: number[]}} question */
export function heldBy({ ids, holders }) {
  const outer = new Set(holders.map((id) => elementOf(id)));
  return ids.filter((id) => lineage(elementOf(id)).some((each) => outer.has(each)));
}

/** The innermost element that holds them all. @param {Element[]} elements */
export const commonHolderOf = (elements) =>
  lineage(elements[0]).find((each) => elements.every((inner) => holds(each, inner))) ?? document.documentElement;
