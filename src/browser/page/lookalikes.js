// Elements that a person would take for a kind that their markup does not give them.

import { isBoxed, isClickable, kindOf, selectorOf } from "./kinds.js";
import { keepAll, memoized, select } from "./tree.js";

/** A class such as `card`, `cart-item`, `ProductTile` or `MuiCard-root`. */
const CARD_CLASS = /(card|item|tile|entry|result|product|post|(?<!flex|form|grid)[-_]row)(-root|__[\w-]{5})?$/i;
const MENUS = "nav,[role=navigation],[role=menu],[role=menubar],[role=tablist]";

/** Whether it lays the page out, rather than being one of several things on it. @param {Element} element */
export const isLayout = (element) => !!element.querySelector("h1,main,nav,table,[role=grid],[role=table]");

/** What the like blocks of a run have in common. @param {Element} element */
export const shapeOfBlock = (element) => `${element.localName}.${element.classList[0] ?? ""}`;

/** The shapes that this document has shown in runs, which are still cards when one is left. @type {Set<string>} */
const cardShapes = new Set();

/** @param {Element} element */
export const isBlockOfParts = (element) => element.childElementCount > 1 && element.classList.length > 0 && !kindOf(element);

/** One of a run of like blocks, such as the cards of a feed. @param {Element} element */
export function isCard(element) {
  if (!isBlockOfParts(element)) return false;
  const shape = shapeOfBlock(element);
  const isInRun = [element.previousElementSibling, element.nextElementSibling].some((each) => each && shapeOfBlock(each) === shape);
  if (isInRun) cardShapes.add(`${shapeOfBlock(element.parentElement ?? element)} ${shape}`);
  return isInRun;
}

/** @param {Element} element */
export const isNamedCard = (element) => [...element.classList].some((name) => CARD_CLASS.test(name));

/** A card with no like neighbour: the last one left, or one in a wrapper of its own. @type {(element: Element) => boolean} */
export const isLoneCard = memoized((element) => {
  if (!element.classList.length || !element.firstElementChild || kindOf(element) || isCard(element)) return false;
  const wasInRun = isBlockOfParts(element) && cardShapes.has(`${shapeOfBlock(element.parentElement ?? element)} ${shapeOfBlock(element)}`);
  if (!wasInRun && !(isNamedCard(element) && element.querySelectorAll("*").length > 1)) return false;
  // A card around an empty list is a panel.
  return !isLayout(element) && !element.querySelector(":is(ul,ol):not(:has(li))");
});

/** A picture, unlike an icon. @param {Element} element */
export const isDrawing = (element) => element.localName === "svg" && element.clientWidth > 40 && element.clientHeight > 40;

/** @param {Element} element */
const isPlainClickable = (element) => !kindOf(element) && isClickable(element);

/** @param {Element} element */
const isAnyCard = (element) => isCard(element) || isLoneCard(element);

/** @type {Record<string, (element: Element) => boolean>} */
const LOOKALIKES = {
  button: (element) =>
    (kindOf(element) === "link" && isBoxed(element)) ||
    element.matches("input[type=file],[role=menuitem]") ||
    isPlainClickable(element),
  link: (element) => (kindOf(element) === "button" && !isBoxed(element)) || element.matches("a,[role=menuitem]") || isPlainClickable(element),
  field: (element) => kindOf(element) === "dropdown",
  dropdown: (element) => element.matches("[role=listbox],input[list],[aria-haspopup],[aria-expanded]") || isPlainClickable(element),
  option: (element) => kindOf(element) === "item" || element.matches("[role^=menuitem]") || isPlainClickable(element),
  item: (element) => element.matches("article,[role=article],[role=option],[role^=menuitem]") || isAnyCard(element) || isPlainClickable(element),
  row: (element) => kindOf(element) === "item" || isAnyCard(element),
  list: (element) => kindOf(element) === "menu" || element.matches("select[multiple],select[size]"),
  image: (element) => element.localName === "svg",
  section: (element) => element !== document.body && !kindOf(element) && !!element.firstElementChild?.matches(selectorOf("heading")),
};

/** Displayed or not. @param {Element} scope @param {string} kind @param {import("./tree.js").Skim} [skim] */
export function lookalikesIn(scope, kind, skim = keepAll) {
  const looksAlike = LOOKALIKES[kind];
  // In a table that marks its rows, the rest is its toolbar or its pages.
  if (!looksAlike || (kind === "row" && kindOf(scope) === "table" && scope.querySelector(selectorOf(kind)))) return [];
  const found = select(scope, "*", skim).filter((element) => kindOf(element) !== kind && looksAlike(element));
  /** @param {Element} element */
  const isContent = (element) => element.closest(MENUS)?.contains(scope) ?? true;
  return kind === "row" ? found.filter(isContent) : found;
}
