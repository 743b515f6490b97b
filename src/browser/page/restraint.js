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

/** @param {{id: number}} question @returns {"inert" | "behind_dialog" | "takes_no_clicks" | null} */
export function restraint({ id }) {
  const element = elementOf(id);
  const dialogs = select(document.documentElement, selectorOf("dialog")).filter(isDisplayed);
  const modals = dialogs.filter((dialog) => dialog.matches(":modal"));
  if (modals.length && !modals.some((modal) => holds(modal, element))) return "behind_dialog";
  // Apps that draw their own dialog make the rest of the page inert, which says nothing of any one control.
  if (isInert(element)) return dialogs.some((dialog) => !holds(dialog, element) && !isInert(dialog)) ? "behind_dialog" : "inert";
  return (isControl(element) || element.localName === "iframe") && letsClicksThrough(element) ? "takes_no_clicks" : null;
}
