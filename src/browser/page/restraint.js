// What keeps a person from using an element that is not marked as disabled.

import { faceOf, isControl, labelsOf, selectorOf } from "./kinds.js";
import { isDisplayed } from "./sight.js";
import { elementOf, holds, lineage, select, styleOf } from "./tree.js";

/** A modal dialog stays in use inside an inert element. @param {Element} element */
function isInert(element) {
  const isMarked = (/** @type {Element} */ each) => each.hasAttribute("inert") || styleOf(each).getPropertyValue("interactivity") === "inert";
  const nearest = lineage(element).find((each) => each.matches("dialog:modal") || isMarked(each));
  return !!nearest && isMarked(nearest);
}

/** @param {Element} element */
function letsClicksThrough(element) {
  const takesClicks = (/** @type {Element} */ part) => styleOf(part).pointerEvents !== "none";
  const parts = [element, faceOf(element) ?? element, ...labelsOf(element)];
  return !parts.some((part) => takesClicks(part) || select(part, "*").some(takesClicks));
}

/** A class such as `disabled`, `is-disabled` or `day--disabled`, but not a rule such as `disabled:opacity-50`. */
const DISABLED_CLASS = /^(?!.*:)(?!(not?|non)[-_])(.*[-_])?disabled$/i;

/** @param {Element} element */
function looksDisabled(element) {
  const wrapper = element.parentElement?.childElementCount === 1 ? [element.parentElement] : [];
  const isClassed = [element, ...wrapper].some((each) => [...each.classList].some((name) => DISABLED_CLASS.test(name)));
  return isClassed || styleOf(faceOf(element) ?? element).cursor === "not-allowed";
}

/** @param {{id: number}} question @returns {"inert" | "behind_dialog" | "takes_no_clicks" | "looks_disabled" | null} */
export function restraint({ id }) {
  const element = elementOf(id);
  const dialogs = select(document.documentElement, selectorOf("dialog")).filter(isDisplayed);
  const modals = dialogs.filter((dialog) => dialog.matches(":modal"));
  if (modals.length && !modals.some((modal) => holds(modal, element))) return "behind_dialog";
  // Apps that draw their own dialog make the rest of the page inert, which says nothing of any one control.
  if (isInert(element)) return dialogs.some((dialog) => !holds(dialog, element) && !isInert(dialog)) ? "behind_dialog" : "inert";
  if ((isControl(element) || element.localName === "iframe") && letsClicksThrough(element)) return "takes_no_clicks";
  return looksDisabled(element) ? "looks_disabled" : null;
}
