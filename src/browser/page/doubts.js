// What a place shows of being unfinished or only partly drawn, so that nothing can be called absent from it.

import { kindOf, selectorOf } from "./kinds.js";
import { namesOf } from "./names.js";
import { isDisplayed } from "./sight.js";
import { CODE_EDITORS, framesIn, isEditor, textOf } from "./text.js";
import { elementOf, holds, lineage, parentOf, select, styleOf } from "./tree.js";
import { timers } from "./watch.js";
import { fold, searchFor } from "./words.js";

const SPINNERS = "progress:not([value]),[role=progressbar]:not([aria-valuenow],[aria-valuetext],progress)";
const SKELETONS = "[class*=skeleton i],[class*=shimmer i],.placeholder-glow,.placeholder-wave";
const ROW_NUMBERS = ["aria-rowindex", "row-index", "data-rowindex"];
/** Fewer like blocks than this are no list. */
const SHORTEST_LIST = 5;

/** The scope, what holds it, and what it holds. @param {Element} scope @param {string} selector */
const aroundAndIn = (scope, selector) => [...lineage(scope).filter((each) => each.matches(selector)), ...select(scope, selector)];

/** @param {Element} scope */
function saysLoading(scope) {
  if (scope.getRootNode() !== document) return false;
  const found = document.evaluate(".//text()[contains(., 'Loading')]", scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at)?.parentElement).some((holder) =>
    !!holder && /^Loading[\p{L} ]{0,30}(\.\.\.|…)$/u.test(holder.textContent?.trim() ?? "") && !!textOf(holder));
}

/** @param {Element} scope */
function showsWork(scope) {
  // A region that is still empty has no size, but is busy all the same.
  const isBusy = aroundAndIn(scope, "[aria-busy=true]").some((each) => each.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
  const isSkeleton = (/** @type {Element} */ each) => !each.textContent?.trim() && !each.querySelector("img,input,canvas,iframe") && isDisplayed(each);
  return isBusy || select(scope, SPINNERS).some(isDisplayed) || select(scope, SKELETONS).some(isSkeleton) || saysLoading(scope);
}

/** @param {Element} row */
const numberOfRow = (row) => ROW_NUMBERS.map((name) => row.getAttribute(name)).find((number) => number !== null);

/** @param {Element} element */
const gridOf = (element) => lineage(parentOf(element)).find((each) => kindOf(each) === "table");

/** A grid's own rows, each as the parts that it is drawn in. @param {Element} grid */
function rowsOfGrid(grid) {
  const rows = select(grid, selectorOf("row")).filter((row) => gridOf(row) === grid);
  /** @type {Map<string | Element, Element[]>} */
  const parts = new Map();
  for (const row of rows) parts.set(numberOfRow(row) ?? row, [...(parts.get(numberOfRow(row) ?? row) ?? []), row]);
  return [...parts.values()];
}

/** The grids that say how large they are, in the scope or with it among their rows. @param {Element} scope @param {string} size */
const gridsDeclaring = (scope, size) => aroundAndIn(scope, `[${size}]`).filter((grid) => isDisplayed(grid) && kindOf(grid) === "table");

/** @param {string | null} declared -1 is "not known" @param {number} drawn */
const fallsShort = (declared, drawn) => Number(declared) === -1 || Number(declared) > drawn;

/** @param {Element} scope */
function declaresMoreRows(scope) {
  const isInOneRow = (/** @type {Element} */ grid) => lineage(scope).some((each) => kindOf(each) === "row" && holds(grid, each));
  if (gridsDeclaring(scope, "aria-rowcount").some((grid) => !isInOneRow(grid) && fallsShort(grid.ariaRowCount, rowsOfGrid(grid).length))) return true;
  /** @type {Map<Element | undefined, Element[]>} */
  const sets = new Map();
  for (const item of select(scope, "[aria-setsize]")) {
    const list = lineage(parentOf(item)).find((each) => /list|menu|table|section/.test(kindOf(each) ?? ""));
    if (!sets.get(list)?.push(item)) sets.set(list, [item]);
  }
  return [...sets.values()].some((items) => items.some((item) => fallsShort(item.ariaSetSize, items.length) && isDisplayed(item)));
}

/** @param {Element} scope */
function declaresMoreColumns(scope) {
  if (lineage(scope).some((each) => kindOf(each) === "cell")) return false;
  /** @param {Element[]} parts */
  const width = (parts) => parts.flatMap((part) => select(part, selectorOf("cell"))).reduce((sum, cell) => sum + Number(cell.ariaColSpan ?? cell.getAttribute("colspan") ?? 1), 0);
  return gridsDeclaring(scope, "aria-colcount").some((grid) => {
    const rows = rowsOfGrid(grid);
    return rows.length > 0 && rows.every((parts) => Number(grid.ariaColCount) > width(parts));
  });
}

/** The longest run of like blocks with text, near the top of an element's tree. @param {Element} parent @param {number} depth @returns {Element[]} */
function blocksIn(parent, depth) {
  const filled = [...parent.children].filter((child) => child.textContent?.trim());
  const like = filled.filter((child) => child.localName === filled[0].localName);
  if (like.length >= SHORTEST_LIST || !depth) return like;
  return filled.map((child) => blocksIn(child, depth - 1)).reduce((longest, run) => (run.length > longest.length ? run : longest), []);
}

/**
 * A list that draws only what is in view keeps room for the other rows with a box whose size it sets itself.
 * The rows that it does draw fill their window.
 * @param {Element} spacer
 * @param {Element} scope
 */
function keepsRoomForRows(spacer, scope) {
  const room = spacer.getBoundingClientRect().height;
  if (room < 200) return false;
  const scroller = lineage(parentOf(spacer)).find((each) => /auto|scroll/.test(styleOf(each).overflowY) && each.scrollHeight > each.clientHeight);
  const isEmpty = !spacer.textContent?.trim();
  const inTable = spacer.closest("tr")?.parentElement;
  const list = isEmpty ? (inTable ?? (scroller && parentOf(spacer))) : spacer;
  const rows = list ? blocksIn(list, 3) : [];
  if (rows.length < SHORTEST_LIST || !holds(scope, rows[0]) || !isDisplayed(rows[0])) return false;
  const boxes = rows.map((row) => row.getBoundingClientRect());
  const drawn = boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity) - boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  const spare = isEmpty ? room : room - drawn;
  const view = scroller?.clientHeight ?? innerHeight;
  // A box that is merely higher than what it holds has its other text, or none, in the rest.
  const isAll = isEmpty || rows.reduce((sum, row) => sum + (row.textContent?.trim().length ?? 0), 0) >= (spacer.textContent?.replace(/\s+/g, "").length ?? 0);
  return isAll && drawn >= view * 0.7 && spare > Math.max((2 * drawn) / rows.length, scroller ? 0 : view * 2);
}

/** @param {Element} scope */
const hasUndrawnRows = (scope) =>
  declaresMoreRows(scope) ||
  aroundAndIn(scope, "[style*=height],[style*=padding]").some((each) => !each.closest(CODE_EDITORS) && keepsRoomForRows(each, scope));

/** Grids with pinned columns draw each row once for each side. @param {Element} scope @param {boolean} isCounted */
function splitsARow(scope, isCounted) {
  const numbered = ROW_NUMBERS.map((name) => `[${name}]`).join();
  const rows = (isCounted ? select(scope, numbered) : [scope]).filter((row) => row.matches(numbered) && kindOf(row) === "row");
  const isDrawn = (/** @type {Element} */ part) => isDisplayed(part) && !!part.textContent?.trim();
  return [...new Set(rows.flatMap((row) => gridOf(row) ?? []))].some((grid) =>
    rowsOfGrid(grid).some((parts) => (isCounted || parts.includes(scope)) && parts.filter(isDrawn).length > 1));
}

/** What the test typed is not shown, but it is not absent either. A search box only repeats the question. @param {Element} scope @param {string} phrase */
function standsInAField(scope, phrase) {
  const search = searchFor(phrase);
  const fields = "textarea,[contenteditable],input:not([type=password],[type=hidden],[type=checkbox],[type=radio],[type=file],[type=range],[type=color])";
  /** @param {Element} field */
  const isSearch = (field) =>
    field.matches("[type=search],[role=searchbox],[role=combobox],:is(search,[role=search]) *") || namesOf(field).some(({ text }) => /\b(search|filter|find)\b/i.test(text));
  return [scope, ...select(scope, fields)].some((field) => {
    const value = isEditor(field) ? field.textContent : field.matches(fields) && /** @type {HTMLInputElement} */ (field).value;
    return !!value && search(fold(value)).length > 0 && isDisplayed(field) && styleOf(field).getPropertyValue("-webkit-text-security") === "none" && !isSearch(field);
  });
}

function isFailedFrame() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return window !== top && (location.protocol === "chrome-error:" || load?.responseStatus >= 400);
}

/** @param {{scope: number | null, phrase: string | null, mayBeInARow: boolean, isCountedByRow: boolean}} question */
export function flawOf({ scope, phrase, mayBeInARow, isCountedByRow }) {
  const element = elementOf(scope);
  const { waits, beingRead } = timers();
  /** @type {[string, () => boolean][]} */
  const flaws = [
    ["failed_frame", isFailedFrame],
    ["loading", () => document.readyState === "loading"],
    ["busy", () => showsWork(element)],
    ["timer", () => waits.some((wait) => wait.isDebounce || wait.isFirst)],
    ["undrawn_rows", () => mayBeInARow && hasUndrawnRows(element)],
    ["undrawn_columns", () => mayBeInARow && !isCountedByRow && declaresMoreColumns(element)],
    ["split_row", () => splitsARow(element, isCountedByRow)],
    ["in_field", () => phrase !== null && standsInAField(element, phrase)],
  ];
  const outermost = [...location.ancestorOrigins].at(-1);
  const isForeign = !!outermost && URL.parse(outermost)?.hostname !== URL.parse(origin)?.hostname;
  return { flaw: flaws.find(([, isThere]) => isThere())?.[0] ?? null, isForeign, beingRead, frames: framesIn(element) };
}
