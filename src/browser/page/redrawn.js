// Dropdowns that a library draws over or beside a hidden <select>, which keeps the label and the value.

import { isClickable, kindOf, labelsOf, selectorOf } from "./kinds.js";
import { isDisplayed, takesRoom } from "./sight.js";
import { textOf } from "./text.js";
import { lineage, memoized, parentOf, styleOf } from "./tree.js";

const DROPDOWN_CLASS = /select|dropdown|chosen|choices/i;

/** Even a transparent one that takes the clicks opens the browser's own list. @param {HTMLSelectElement} list */
const isUsedItself = (list) =>
  takesRoom(list) && list.getBoundingClientRect().width > 4 && (isDisplayed(list) || styleOf(list).pointerEvents !== "none");

/** What a person uses in place of a `<select>`, if anything. @type {(list: HTMLSelectElement) => Element | null} */
export const drawingOf = memoized((list) => {
  if (isUsedItself(list)) return null;
  const boxes = lineage(parentOf(list)).slice(0, 3).filter((box) => box !== document.body && box.querySelectorAll("select").length === 1);
  const box = boxes.find((each) => kindOf(each) === "dropdown" || each.matches("[role=listbox]"));
  if (box) return isDisplayed(box) ? box : null;
  const chosen = list.selectedOptions[0]?.label;
  const isMarked = list.ariaHidden === "true" || list.tabIndex < 0 || labelsOf(list).some(isDisplayed);
  /** @param {Element} element */
  const showsChoice = (element) => !!chosen && textOf(element).includes(chosen);
  const beside = [list.nextElementSibling, list.previousElementSibling].filter((each) => !!each).filter((each) => !each.matches("label,select,:has(label,select)") && isDisplayed(each));
  for (const element of beside) {
    const marked = [element, ...element.querySelectorAll(selectorOf("dropdown"))].find((each) => kindOf(each) === "dropdown" && takesRoom(each));
    if (marked && (isMarked || showsChoice(element))) return marked;
  }
  /** Unlike the plain words that stand for a field until it is edited. @param {Element} element */
  const isOpener = (element) => {
    const takesClicks = [element, ...element.children].some((part) => isClickable(part) || part.matches("button,[tabindex]"));
    const isClassed = DROPDOWN_CLASS.test(element.className) && !!element.firstElementChild;
    return showsChoice(element) ? isClassed || takesClicks : isClassed && isMarked;
  };
  const parent = parentOf(list);
  if (parent && boxes.includes(parent) && isClickable(parent) && !parent.querySelector("label") && isDisplayed(parent) && isOpener(parent)) return parent;
  return beside.find(isOpener) ?? null;
});

/** The `<select>` for which a marked-up dropdown is drawn. @type {(element: Element) => HTMLSelectElement | null} */
export const selectBehind = memoized((element) => {
  if (element instanceof HTMLSelectElement || kindOf(element) !== "dropdown") return null;
  const beside = lineage(element).slice(0, 5).flatMap((each) => [each.previousElementSibling, each.nextElementSibling]);
  return [...element.querySelectorAll("select"), ...beside].filter((each) => each instanceof HTMLSelectElement).find((list) => drawingOf(list) === element) ?? null;
});
