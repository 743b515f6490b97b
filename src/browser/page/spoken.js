// The name that a screen reader speaks for an element, in the order that ARIA gives.

import { kindOf, labelsOf, takesText } from "./kinds.js";
import { isRendered } from "./sight.js";
import { addedText, gapAround } from "./text.js";
import { childrenOf, styleOf } from "./tree.js";
import { tidy } from "./words.js";

/**
 * @typedef {object} Speech
 * @property {boolean} borrows tooltips and hidden labels count
 * @property {boolean} [isLabel] it was reached by `aria-labelledby`, which is followed only once
 * @property {boolean} [isHidden] it is a hidden label, all of which is spoken
 */

const NAMED_BY_CONTENT = new Set(["button", "link", "checkbox", "radio", "option", "tab", "heading", "cell", "item", "row"]);
/** @type {Record<string, string>} */
const DEFAULT_NAMES = { submit: "Submit", image: "Submit", reset: "Reset" };

/** @param {Element} element */
export const labellersOf = (element) => (element.hasAttribute("aria-labelledby") ? [...(element.ariaLabelledByElements ?? [])] : []);

/** @param {Element} element */
const isUnspoken = (element) => element.ariaHidden === "true" || !isRendered(element) || styleOf(element).visibility !== "visible";

/** @param {Element[]} labels @param {boolean} borrows */
const textOfLabels = (labels, borrows) =>
  labels.map((label) => {
    const speech = { borrows, isLabel: true, isHidden: borrows && isUnspoken(label) };
    return ownName(label, speech) || spokenContent(label, speech).trim() || (borrows ? label.getAttribute("title") : "");
  }).join(" ");

/** What is spoken in place of an element's content. @param {Element} element @param {Speech} speech @returns {string} */
function ownName(element, { borrows, isLabel }) {
  const labelled = borrows && !isLabel ? textOfLabels(labellersOf(element), borrows).trim() : "";
  const title = element.localName === "svg" ? element.querySelector("title")?.textContent : null;
  return labelled || element.ariaLabel?.trim() || element.getAttribute("alt") || title || "";
}

/** A stylesheet may give other words to speak for what it adds. @param {Element} element @param {"::before" | "::after"} side @param {Speech} speech */
const spokenAdded = (element, side, { borrows }) =>
  (borrows ? / \/ "(.*)"$/.exec(getComputedStyle(element, side).content)?.[1] : null) ?? addedText(element, side);

/** A field's value is left out, so that no name changes as a form is filled in. @param {Element} element @param {Speech} speech @returns {string} */
function spokenContent(element, speech) {
  if (element.matches("script,style,select,textarea")) return "";
  let text = spokenAdded(element, "::before", speech);
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || child.matches("script,style,select,textarea,[role=group]")) continue;
    if ((!speech.isHidden && isUnspoken(child)) || /list|menu/.test(kindOf(child) ?? "")) continue;
    if (speech.borrows && child instanceof HTMLInputElement && takesText(child)) continue;
    const own = ownName(child, speech);
    const content = own ? "" : spokenContent(child, speech);
    const hasTooltip = speech.borrows && !content.trim() && child.matches("img:not([alt]),svg,[role=img]");
    const instead = own || (hasTooltip && child.getAttribute("title"));
    const gap = instead || speech.isHidden || gapAround(child) ? " " : "";
    text += gap + (instead || content) + gap;
  }
  return text + spokenAdded(element, "::after", speech);
}

/** @param {Element} element @param {boolean} borrows tooltips inside it and hidden labels count, as they do for a screen reader */
export function spokenName(element, borrows) {
  const kind = kindOf(element);
  const inputButton = element instanceof HTMLInputElement && kind === "button" ? element : null;
  const sources = [
    () => textOfLabels(labellersOf(element).filter((each) => each !== element || kind !== "dropdown"), borrows),
    () => element.ariaLabel,
    () => labelsOf(element).map((label) => spokenContent(label, { borrows, isHidden: borrows && isUnspoken(label) })).join(" "),
    () => element.getAttribute("alt"),
    () => inputButton?.value,
    () => (inputButton && !borrows ? inputButton.type : ""),
    () => (inputButton?.type === "image" ? inputButton.title : ""),
    () => DEFAULT_NAMES[inputButton?.type ?? ""],
    () => element.querySelector(":scope > :is(caption,legend,figcaption,title)")?.textContent,
    () => (element instanceof HTMLOptionElement ? element.label : ""),
    () => (NAMED_BY_CONTENT.has(kind ?? "") ? spokenContent(element, { borrows }) : ""),
    () => element.getAttribute("title"),
    () => element.getAttribute("placeholder") ?? element.ariaPlaceholder,
  ];
  for (const source of sources) {
    const name = tidy(source() ?? "");
    if (name) return name;
  }
  return "";
}
