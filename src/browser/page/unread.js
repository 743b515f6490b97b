// A big page is too long to read at each step. This keeps track of the rows that were not read, so that text in
// them is neither missed when it is written, nor taken for new when it was there before.

import { LONG_RUN, linesOf, piecesOf } from "./text.js";
import { isBigPage, lineage, parentOf } from "./tree.js";
import { squeezed } from "./words.js";

/** Children at the end of a long list that are always read, since that is where notices go. */
const TAIL = 4;
/** More changed rows than this are a redrawn list. */
const MOST_CHANGED = 20;

/** Each row that was not read when the step began, with its text then. @type {Map<Node, string | null>} */
const unread = new Map();
/** Elements in which something has changed since then. @type {Set<Node>} */
const touched = new Set();

/** Makes the skim for the reading with which a step begins. @returns {import("./tree.js").Skim} */
export function skimAtStart() {
  unread.clear();
  touched.clear();
  return (children) => {
    if (children.length <= LONG_RUN || !isBigPage()) return children;
    for (const child of children.slice(0, -TAIL)) unread.set(child, child.textContent);
    return children.slice(-TAIL);
  };
}

/** @param {Node} node */
export function noteTouched(node) {
  if (!unread.size) return;
  for (let each = /** @type {Node | null} */ (node); each && !touched.has(each); each = each instanceof ShadowRoot ? each.host : parentOf(each)) touched.add(each);
}

/** @param {Node} row */
const linesOfRow = (row) => (row instanceof Element ? linesOf(piecesOf(row)) : []);

/** Has the rows that hold an element read from now on. Gives their lines. @param {Element} element */
export const admitRowsOf = (element) => lineage(element).filter((row) => unread.delete(row)).flatMap(linesOfRow);

/**
 * Makes the skim for a later reading: what was read at the start, what is new, and what has changed.
 * @param {(lines: string[]) => void} wereThere gets the lines of a changed row that it held before
 * @returns {import("./tree.js").Skim}
 */
export function skimForNews(wereThere) {
  /** @type {Set<string | null> | undefined} */
  let replaced;
  /** @param {Node} child */
  const isNews = (child) => {
    if (unread.has(child)) return touched.has(child) && child.textContent !== unread.get(child);
    // A row that is drawn anew with the same words says nothing new.
    replaced ??= new Set([...unread].flatMap(([row, text]) => (row.isConnected ? [] : [text])));
    return !replaced.size || !child.textContent?.trim() || !replaced.has(child.textContent);
  };
  return (children) => {
    const news = unread.size ? children.filter(isNews) : children;
    const read = news.length > MOST_CHANGED && children.length > LONG_RUN && isBigPage() ? news.slice(-MOST_CHANGED) : news;
    for (const row of read.filter((child) => unread.has(child))) {
      const lines = linesOfRow(row);
      const [before, ...now] = squeezed([unread.get(row) ?? "", ...lines]);
      unread.delete(row);
      wereThere(lines.filter((_, at) => before.includes(now[at])));
    }
    return read;
  };
}
