// The names by which an element can be called, best first.

import { faceOf, isControl, kindOf, labelsOf, selectorOf, takesText, valueOf } from "./kinds.js";
import { selectBehind } from "./redrawn.js";
import { isDisplayed } from "./sight.js";
import { labellersOf, spokenName } from "./spoken.js";
import { linesOf, piecesOf, textOf } from "./text.js";
import { lineage, memoized } from "./tree.js";
import { fold, searchFor, tidy } from "./words.js";

/**
 * @typedef {object} Name
 * @property {string} text
 * @property {0 | 1 | 2 | 3} grade 0: the accessible name; 1: other text on it; 2: text beside it; 3: its markup
 */

/** The number on a badge. */
export const IS_A_COUNT = /^\d+\+?$/;
const BORROWS = "input,[aria-labelledby],:has([title],[aria-labelledby])";

/** The heading that opens a container, or stands just before it. @param {Element} element */
function headingOf(element) {
  const headings = selectorOf("heading");
  const inner = [...element.querySelectorAll(`${headings},:scope > summary`)].find(isDisplayed);
  if (inner && !/table|list/.test(kindOf(element) ?? "") && !element.matches("main")) return textOf(inner);
  const wrapped = element.parentElement?.childElementCount === 1;
  const before = (wrapped ? element.parentElement : element)?.previousElementSibling;
  return before?.matches(headings) ? textOf(before) : "";
}

/** The short text that stands beside an unlabelled control. @param {Element} element */
function textBeside(element) {
  const followed = /checkbox|radio/.test(kindOf(element) ?? "");
  for (const holder of lineage(faceOf(element) ?? element).slice(0, 5)) {
    for (const step of /** @type {("nextSibling" | "previousSibling")[]} */ (followed ? ["nextSibling", "previousSibling"] : ["previousSibling"])) {
      for (let node = holder[step]; node; node = node[step]) {
        if (node instanceof Element) {
          const controls = [node, ...node.querySelectorAll("input,select,textarea,button,a[href],[role=combobox]")];
          if (controls.some((each) => isControl(each) && isDisplayed(each))) return "";
        }
        const text = node instanceof Element ? textOf(node) : node instanceof Text ? tidy(node.data) : "";
        if (text) return text.length <= 60 && !/\s\S+\s\S+\.$/.test(text) ? text : "";
      }
    }
  }
  return "";
}

/** A label's words without its links, such as the "Lost password" that stands in "Password". @param {Element} label */
export const ownWordsOfLabel = (label) =>
  tidy(linesOf(piecesOf(label, { skim: (children) => children.filter((child) => !(child instanceof Element && child.matches("a[href],button,input,select,textarea"))) })).join(" "));

/** What the pictures in an element are called in the markup. @param {Element} element */
export function iconNames(element) {
  const inner = [element, ...[...element.querySelectorAll("svg,i,img,use,span")].slice(0, 4)];
  return inner.flatMap((each) => [
    /(?:^|\s)(?:icon|fa|bi|octicon|glyphicon|mdi|lucide|ui-icon)-(?!only\b|solid|regular|fw|lg|sm|button)([a-z][\w-]+)/.exec(each.getAttribute("class") ?? "")?.[1],
    each.getAttribute("data-icon") ?? each.getAttribute("data-testid"),
    each.matches("use,img") ? /([a-z][\w-]+)(?:\.\w+)?$/i.exec((each.getAttribute("href") ?? each.getAttribute("src") ?? "").slice(0, 200))?.[1] : null,
  ]);
}

/** Words from the markup, for what has no words on the page. @param {Element} element */
export function markupNames(element) {
  const names = [element.getAttribute("data-testid"), element.getAttribute("name"), element.id, ...iconNames(element), ...[...element.classList].slice(0, 3)];
  // Generated identifiers differ from load to load.
  return names.flatMap((name) => (name && name.length < 40 && !/\d{3}|^[:_«]|^(css|sc|jss)-|^Mui|[-_]\d+$/.test(name) ? [name] : []));
}

/** A disabled button takes no hover, so its tooltip is put on a wrapper. @param {Element} element */
const wrapperOf = (element) => (element.parentElement?.childElementCount === 1 ? element.parentElement : null);

/** @type {(element: Element) => Name[]} */
export const namesOf = memoized((element) => {
  const kind = kindOf(element) ?? "";
  /** @type {Name[]} */
  const names = [];
  /** @param {string | null | undefined} raw @param {0 | 1 | 2 | 3} grade */
  const add = (raw, grade) => {
    const text = tidy(raw ?? "");
    if (text && !names.some((name) => name.text === text)) names.push({ text, grade });
  };
  const behind = selectBehind(element);
  // The label of a hidden <select> comes first, since its drawing is often named by its value.
  if (behind) add(spokenName(behind, true), 0);
  add(spokenName(element, true), 0);
  // A person does not see what the name borrows, and may leave it out.
  if (element.matches(BORROWS) || labelsOf(element).length) add(spokenName(element, false), 1);
  const isInput = takesText(element) || /dropdown|checkbox|radio|field/.test(kind);
  const isContainer = /section|dialog|form|table|list|menu/.test(kind) || (!kind && !!element.firstElementChild?.matches(selectorOf("heading")));
  for (const label of labelsOf(behind ?? element)) add(textOf(label), 1);
  // The links in a checkbox's label are part of its sentence.
  if (/field|dropdown/.test(kind)) for (const label of labelsOf(behind ?? element)) add(ownWordsOfLabel(label), 1);
  // A closed menu shows only its own name.
  if (kind === "menu" && linesOf(piecesOf(element)).length === 1) add(textOf(element), 1);
  if (isContainer) add(headingOf(element), 1);
  else if (!isInput) add(element instanceof HTMLOptionElement ? element.label : textOf(element), 1);
  for (const attribute of ["placeholder", "data-placeholder", "title"]) add(element.getAttribute(attribute), 1);
  // A label inside a dropdown is its value.
  if (isInput && !element.ariaLabel && !labelsOf(element).length && labellersOf(element).every((label) => element.contains(label))) add(textBeside(element), 2);
  if (!kind && element.previousElementSibling?.matches("label")) add(textOf(element.previousElementSibling), 2);
  if (kind === "dropdown" && !names.length && !element.matches("select,input")) add(textOf(element).slice(0, 60), 2);
  const wrapper = wrapperOf(element);
  if (!names.length && isControl(element)) add(wrapper?.ariaLabel ?? wrapper?.title, 2);
  if (!names.length && isControl(element)) add(element.querySelector("[title]")?.getAttribute("title"), 2);
  if (!names.some((name) => name.grade < 2)) for (const name of markupNames(element)) add(name, 3);
  else if (isControl(element) && names.every(({ text }) => IS_A_COUNT.test(text))) for (const name of iconNames(element)) add(name, 3);
  return names;
});

/** @param {Element} element */
export const takesAValue = (element) => /^(field|dropdown)$/.test(kindOf(element) ?? "");

/** Whether a name from the markup was given to this very element, unlike a style or an icon. @param {Element} element @param {string} name */
export const isChosenName = (element, name) => ["data-testid", "name", "id"].some((attribute) => element.getAttribute(attribute) === name);

/** The names that stay when a field or dropdown is given another value. @param {Element} element @returns {Name[]} */
export function steadyNamesOf(element) {
  // A field's style or arrow says nothing of what it is for.
  const names = namesOf(element).filter(({ text, grade }) => grade < 3 || !takesAValue(element) || isChosenName(element, text));
  const value = takesAValue(element) ? tidy(valueOf(element) ?? "") : "";
  if (!value) return names;
  const own = selectBehind(element) ?? element;
  const labels = [...labelsOf(own).map(textOf), own.matches("input,select,textarea") ? own.ariaLabel : null];
  const isLabel = (/** @type {string} */ text) => labels.includes(text) || text === element.getAttribute("placeholder");
  const steady = names.filter(({ text }) => isLabel(text) || fold(text) !== fold(value));
  // "Country: Chile" is still better than no name.
  const holdsValue = (/** @type {Name} */ { text }) => !isLabel(text) && !takesText(element) && searchFor(value)(fold(text)).length > 0;
  return [...steady.filter((name) => !holdsValue(name) && name.grade < 3), ...steady.filter((name) => holdsValue(name) || name.grade === 3)];
}
