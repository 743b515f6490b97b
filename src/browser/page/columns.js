// Finds the cells under a column's header: across spans, in grids that split their rows, and below a header in a table of its own.

import { isHeaderRow, kindOf, selectorOf } from "./kinds.js";
import { namesOf } from "./names.js";
import { commonHolderOf, inDrawnOrder, passageOf } from "./passages.js";
import { isDisplayed } from "./sight.js";
import { framesIn, textOf } from "./text.js";
import { elementOf, holds, lineage, memoized, numberOf, parentOf, select, styleOf } from "./tree.js";
import { fold, searchFor, tidy } from "./words.js";

export const CELLS = "td,th,[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]";
const ROWS = "tr,[role=row]";
/** Levels above a table within which its other half may stand. */
const HALVES_APART = 4;

/** The row that an element is, or is a cell of. @param {Element} element */
export const ownerRowOf = (element) =>
  element.matches(`${ROWS},${CELLS}`) ? (lineage(element).find((each) => each.matches(ROWS)) ?? null) : null;

const tableOfRow = memoized((/** @type {Element} */ row) => lineage(row).find((each) => each.matches(selectorOf("table"))) ?? parentOf(row) ?? row);
const drawnRowsOf = memoized((/** @type {Element} */ grid) => select(grid, ROWS).filter((row) => tableOfRow(row) === grid && isDisplayed(row)));
/** Those that take a place in the row; an empty one does too. */
export const cellsOfRow = memoized((/** @type {Element} */ row) =>
  select(row, CELLS).filter((cell) => ownerRowOf(cell) === row && styleOf(cell).display !== "none"));

/** @param {Element} cell @param {"col" | "row"} way */
const spanOfCell = (cell, way) => Number(cell.getAttribute(`${way}span`) ?? cell.getAttribute(`aria-${way}span`)) || 1;

/** Each cell's first column and the one after its last. */
const columnsOfCells = memoized((/** @type {Element} */ grid) => {
  /** @type {Map<Element, [number, number]>} */
  const columns = new Map();
  /** For each column, the row at which a cell from above ends. @type {number[]} */
  let takenUntil = [];
  const rows = drawnRowsOf(grid);
  const isNumbered = (/** @type {Element} */ row) => cellsOfRow(row).some((cell) => cell.ariaColIndex);
  // Numbers are of use only if the headers and the body both have them.
  const byNumber = rows.filter(isHeaderRow).every(isNumbered) && (rows.every(isHeaderRow) || rows.some((row) => !isHeaderRow(row) && isNumbered(row)));
  rows.forEach((row, at) => {
    if (row.localName === "tr" && parentOf(row) !== parentOf(rows[at - 1] ?? row)) takenUntil = [];
    let next = 0;
    for (const cell of cellsOfRow(row)) {
      while (takenUntil[next] > at) next += 1;
      const from = byNumber && cell.ariaColIndex ? Number(cell.ariaColIndex) - 1 : next;
      next = from + Math.min(spanOfCell(cell, "col"), 1000);
      columns.set(cell, [from, next]);
      for (let column = from; column < next; column += 1) takenUntil[column] = at + spanOfCell(cell, "row");
    }
  });
  return { columns, byNumber };
});

/** A row that heads a group or says that there is nothing: one cell across the table. @param {Element} row */
export function isAsideRow(row) {
  const cells = cellsOfRow(row);
  return cells.length === 1 && spanOfCell(cells[0], "col") > 1;
}

/** @param {Element} row */
const rowIndexOf = (row) => row.ariaRowIndex ?? row.getAttribute("row-index") ?? row.getAttribute("data-rowindex");

/** Joins the parts of rows that pinned columns split. @param {Element[]} rows */
export function gridRowsOf(rows) {
  /** @type {Map<Element | string, Element[]>} */
  const joined = new Map();
  for (const row of rows) {
    const key = rowIndexOf(row) === null ? row : `${numberOf(tableOfRow(row))} ${rowIndexOf(row)}`;
    joined.set(key, [...(joined.get(key) ?? []), row]);
  }
  return [...joined.values()];
}

/** @param {Element} grid */
function headerRowsOf(grid) {
  const rows = drawnRowsOf(grid);
  const marked = rows.filter(isHeaderRow);
  const isBold = (/** @type {Element} */ cell) => Number(styleOf(cell.firstElementChild ?? cell).fontWeight) >= 600;
  return marked.length || rows.length < 2 || !cellsOfRow(rows[0]).every(isBold) ? marked : [rows[0]];
}

const bodyRowsOf = memoized((/** @type {Element} */ grid) => {
  const headers = new Set(headerRowsOf(grid));
  return drawnRowsOf(grid).filter((row) => !headers.has(row));
});

/** The tables around one, nearest first. @param {Element} grid */
const gridsNear = (grid) =>
  [...new Set(lineage(parentOf(grid)).slice(0, HALVES_APART).flatMap((outer) => select(outer, selectorOf("table"))))].filter((other) => other !== grid && isDisplayed(other));

/** The table that holds the rows under this one's headers: itself, or the one with no headers just below. */
const bodyGridOf = memoized((/** @type {Element} */ grid) => {
  if (bodyRowsOf(grid).length) return grid;
  const box = grid.getBoundingClientRect();
  return gridsNear(grid).find((other) => {
    const below = other.getBoundingClientRect();
    return !headerRowsOf(other).length && Math.abs(below.left - box.left) < 4 && below.top < box.bottom + 20 && below.bottom > box.bottom;
  }) ?? grid;
});

/** @param {Element} header @returns {Element[]} */
export function cellsUnder(header) {
  const grid = tableOfRow(/** @type {Element} */ (ownerRowOf(header)));
  const body = bodyGridOf(grid);
  const [from, to] = columnsOfCells(grid).columns.get(header) ?? [0, 0];
  const { columns, byNumber } = columnsOfCells(body);
  const rows = bodyRowsOf(body);
  const head = header.getBoundingClientRect();
  // The parts of a split row each count their cells from the start, so only their place on the screen tells.
  const isSplit = !byNumber && gridRowsOf(rows).length < rows.length;
  return rows.flatMap(cellsOfRow).filter((cell) => {
    const [start, end] = columns.get(cell) ?? [0, 0];
    if (!isSplit) return start < to && end > from;
    const { left, right } = cell.getBoundingClientRect();
    return (left + right) / 2 > head.left && (left + right) / 2 < head.right;
  });
}

/** Whether a cell is in the row, spans down into it, or is in its other part. @param {Element} cell @param {Element} row */
function isInRow(cell, row) {
  const own = /** @type {Element} */ (ownerRowOf(cell));
  if (own === row) return true;
  if (tableOfRow(own) === tableOfRow(row)) {
    if (rowIndexOf(row) !== null && rowIndexOf(row) === rowIndexOf(own)) return true;
    if (spanOfCell(cell, "row") === 1) return false;
  }
  const [box, line] = [cell.getBoundingClientRect(), row.getBoundingClientRect()];
  return box.top < line.top + line.height / 2 && box.bottom > line.top + line.height / 2;
}

/** The tables whose headers may stand over `grid`: itself, a header of its own, and a pinned half that touches its side. @param {Element} grid */
function gridsOver(grid) {
  const box = grid.getBoundingClientRect();
  const isOtherHalf = (/** @type {Element} */ other) => {
    const half = other.getBoundingClientRect();
    const touches = half.left < box.right + 3 && half.right > box.left - 3;
    return touches && Math.abs(half.top - box.top) < 3 && bodyRowsOf(other).length === bodyRowsOf(grid).length;
  };
  return [grid, ...gridsNear(grid).filter((other) => bodyGridOf(other) === grid || isOtherHalf(bodyGridOf(other)))];
}

/** The lowest header that stands over a cell. @param {Element} cell */
export function headerOver(cell) {
  const row = ownerRowOf(cell);
  const headers = row ? gridsOver(tableOfRow(row)).flatMap(headerRowsOf).flatMap(cellsOfRow) : [];
  return headers.findLast((header) => isDisplayed(header) && cellsUnder(header).includes(cell)) ?? null;
}

/** The headers that have the name, else those that have it in theirs. @param {Element[]} grids @param {string} name @param {boolean} whole */
function headersNamed(grids, name, whole) {
  const undecorated = (/** @type {string} */ text) => tidy(fold(text).replace(/^[\s*:↑↓↕⇅▲▼△▽▴▾]+|[\s*:↑↓↕⇅▲▼△▽▴▾]+$/gu, ""));
  const headers = grids.flatMap(headerRowsOf).flatMap(cellsOfRow).filter(isDisplayed);
  const spellings = (/** @type {Element} */ header) => [textOf(header), ...namesOf(header).filter(({ grade }) => grade < 2).map(({ text }) => text)];
  const exact = headers.filter((header) => spellings(header).some((text) => undecorated(text) === undecorated(name)));
  const search = searchFor(name);
  return exact.length || whole ? exact : headers.filter((header) => search(fold(textOf(header))).length);
}

/** The columns with that header. In a row, each has only its cell of that row. @param {{scope: number | null, header: string, whole: boolean}} question */
export function columns({ scope, header, whole }) {
  const container = elementOf(scope);
  const row = kindOf(container) === "row" ? container : null;
  const inside = [...new Set(select(container, ROWS).map(tableOfRow))];
  const grids = row ? gridsOver(tableOfRow(row)) : container.matches(selectorOf("table")) ? gridsOver(container) : inside;
  const all = headersNamed(grids, header, whole).map((head) => ({ head, cells: cellsUnder(head).filter((cell) => !row || isInRow(cell, row)) }));
  // A header may be repeated at the foot, or copied to stay on the screen.
  const firsts = all.filter(({ cells }, at) => (cells.length ? all.findIndex((other) => other.cells[0] === cells[0]) === at : !row && at === 0 && all.every((other) => !other.cells.length)));
  const regions = firsts.map(({ head, cells }) => {
    const grid = tableOfRow(/** @type {Element} */ (ownerRowOf(head)));
    const body = bodyGridOf(grid);
    return {
      anchor: numberOf(head),
      container: numberOf(holds(grid, body) ? grid : commonHolderOf([grid, body])),
      passages: inDrawnOrder(cells.map((cell) => [cell])).map(passageOf),
      hindrance: null,
    };
  });
  return { regions, frames: framesIn(container) };
}
