// Elements that a person would take for a kind that their markup does not give them.

import { isBoxed, isClickable, kindOf, selectorOf } from "./kinds.js";
import { keepAll, lineage, memoized, select } from "./tree.js";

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

/** The first heading in a block, if no other there is of its level. @type {(element: Element) => Element | null} */
const titleIn = memoized((element) => {
  const [first, ...others] = element.querySelectorAll(selectorOf("heading"));
  return first && !others.some((other) => other.localName === first.localName) && !isLayout(element) ? first : null;
});

/** Whether a like block with a title of its own stands beside it, each maybe in a wrapper. @param {Element} element */
function hasTitledTwin(element) {
  const wrapper = element.parentElement?.childElementCount === 1 ? element.parentElement : null;
  const beside = [(wrapper ?? element).previousElementSibling, (wrapper ?? element).nextElementSibling];
  const twins = beside.map((each) => (wrapper ? each?.firstElementChild : each));
  return twins.some((twin) => twin && shapeOfBlock(twin) === shapeOfBlock(element) && titleIn(twin)?.localName === titleIn(element)?.localName);
}

/** The whole card that a heading is the title of. @type {(heading: Element) => Element | null} */
const cardOfTitle = memoized((heading) => {
  let lone = null;
  for (const block of lineage(heading).slice(1)) {
    if (titleIn(block) !== heading || kindOf(block) === "item") break;
    if (block.matches("article") || (block.classList.length && !kindOf(block) && hasTitledTwin(block))) return block;
    if (isLoneCard(block)) lone = block;
  }
  return lone;
});

/** The card whose title the element holds. @param {Element} element */
function titledCardAt(element) {
  const title = element.firstElementChild && titleIn(element);
  const card = title && cardOfTitle(title);
  return card?.contains(element) ? card : null;
}

/** A card with a title, and all that belongs to it. @param {Element} element */
export const isWholeCard = (element) => titledCardAt(element) === element;

/** One with nothing like it beside it, which may as well be a panel or a part of a card. @param {Element} element */
export const isDoubtfulCard = (element) => isLoneCard(element) && !(isWholeCard(element) && hasTitledTwin(element));

/** Whether it is only a card's head or foot, which a style such as `flex` makes look like one of a run. @param {Element} block */
export function isPartOfCard(block) {
  if (kindOf(block) || isWholeCard(block)) return false;
  if (titledCardAt(block)) return true;
  const start = (/** @type {Element} */ each) => each.firstElementChild && shapeOfBlock(each.firstElementChild);
  const isAlike = (/** @type {Element | null} */ each) => !!each && (each.className === block.className || start(each) === start(block));
  if (!isCard(block) || isNamedCard(block) || [block.previousElementSibling, block.nextElementSibling].some(isAlike)) return false;
  return lineage(block).some(isWholeCard);
}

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

/** The rows or items that text could be in: no part of a card, and every whole one. @param {Element} scope @param {string} kind @param {import("./tree.js").Skim} skim */
export function recordsIn(scope, kind, skim) {
  const blocks = lookalikesIn(scope, kind, skim);
  const titles = blocks.length || kind === "item" ? select(scope, selectorOf("heading"), skim) : [];
  const cards = titles.flatMap((title) => cardOfTitle(title) ?? []).filter((card) => card !== scope && scope.contains(card));
  return [...new Set([...blocks.filter((block) => !cards.length || !isPartOfCard(block)), ...cards])];
}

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
