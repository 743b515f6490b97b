// What a person would call an element, which part of it they see, and what state it is in.

import { colourOf } from "./colours.js";
import { drawingOf, selectBehind } from "./redrawn.js";
import { isDisplayed, isRendered, takesRoom } from "./sight.js";
import { CODE_EDITORS, FRAMES, isEditor, linesOf, piecesOf, textOf } from "./text.js";
import { childrenOf, isPlain, lineage, memoized, parentOf, styleOf } from "./tree.js";

/** Kind, the ARIA roles that mean it, and the elements that mean it when they have no such role. */
const KINDS = [
  ["checkbox", "checkbox switch menuitemcheckbox", "input[type=checkbox]"],
  ["radio", "radio menuitemradio", "input[type=radio]"],
  ["dropdown", "combobox", "select,[aria-haspopup=listbox]"],
  ["button", "button", "button,summary,input:is([type=submit],[type=button],[type=reset],[type=image])"],
  ["link", "link", "a[href],area[href]"],
  ["field", "textbox searchbox spinbutton slider", "input:not([type=hidden]),textarea,[contenteditable]:not([contenteditable=false])"],
  ["option", "option", "option"],
  ["tab", "tab", ""],
  ["heading", "heading", "h1,h2,h3,h4,h5,h6"],
  ["image", "img image", "img,canvas"],
  ["dialog", "dialog alertdialog", "dialog"],
  ["message", "alert status log", "output,[aria-live=polite],[aria-live=assertive]"],
  ["form", "form search", "form,search"],
  ["table", "table grid treegrid", "table"],
  ["row", "row", "tr"],
  ["cell", "cell gridcell columnheader rowheader", "td,th"],
  ["menu", "menu menubar", ""],
  ["list", "list listbox tree tablist", "ul,ol,dl,menu"],
  ["item", "listitem menuitem treeitem", "li"],
  ["frame", "", FRAMES],
  [
    "section",
    "region group radiogroup article navigation main complementary banner contentinfo tabpanel toolbar",
    "section,fieldset,article,nav,main,aside,header,footer,details",
  ],
];
const KIND_OF_ROLE = new Map(KINDS.flatMap(([kind, roles]) => roles.split(" ").map((role) => [role, kind])));
KIND_OF_ROLE.delete("");
const CONTROLS = new Set(["button", "link", "field", "checkbox", "radio", "dropdown", "option", "tab"]);
const NATIVE_CONTROLS = `input,select,textarea,button,a[href],${FRAMES}`;

/** @param {string} kind */
export function selectorOf(kind) {
  const [, roles, tags] = /** @type {string[]} */ (KINDS.find(([name]) => name === kind));
  return [...roles.split(" ").filter(Boolean).map((role) => `[role~=${role} i]`), tags].filter(Boolean).join();
}

/** @type {(element: Element) => string | null} */
export const kindOf = memoized((element) => {
  if (element.matches(FRAMES)) return "frame";
  const roles = element.getAttribute("role")?.toLowerCase().trim().split(/\s+/) ?? [];
  // The later ones are for browsers that do not know the first.
  const role = roles.find((each) => KIND_OF_ROLE.has(each) || /^(presentation|none)$/.test(each)) ?? roles[0] ?? "";
  if (role === "button" && element.ariaHasPopup === "listbox") return "dropdown";
  if (/^(presentation|none)$/.test(role) && !element.matches(NATIVE_CONTROLS)) return null;
  const kind = KIND_OF_ROLE.get(role) ?? KINDS.find(([, , tags]) => tags && element.matches(tags))?.[0];
  if (kind === "field" && element.hasAttribute("contenteditable") && !role && !isEditor(element)) return null;
  return kind ?? null;
});

/** Something that only a script makes clickable. @type {(element: Element) => boolean} */
export const isClickable = memoized((element) => {
  const parent = parentOf(element);
  if (!parent || element === document.body || (element instanceof HTMLLabelElement && element.control)) return false;
  if (element.getAttribute("draggable") === "true") return true;
  const cursor = styleOf(element).cursor;
  if (/pointer|grab|move/.test(cursor) && styleOf(parent).cursor !== cursor) return true;
  // Handlers on big containers only delegate.
  if (element.getElementsByTagName("*").length > 8 || element.getRootNode() !== document) return element.hasAttribute("onclick");
  return !dispatchEvent(new MouseEvent("proofwalk-pressable", { relatedTarget: element, cancelable: true }));
});

/** @param {Element} element */
export const isControl = (element) =>
  CONTROLS.has(kindOf(element) ?? "") || element.matches("[role=menuitem],[role=treeitem]");

/** @param {Element} element */
export const takesText = (element) =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && !/^(checkbox|radio|submit|button|reset|image|file|hidden)$/.test(element.type)) ||
  (element instanceof HTMLElement && element.isContentEditable) ||
  element.matches("[role=textbox],[role=searchbox]");

/** @param {Element} element */
export function isBoxed(element) {
  const style = styleOf(element);
  const filled = colourOf(style.backgroundColor)[3] > 0 || style.backgroundImage !== "none";
  return filled || (parseFloat(style.borderTopWidth) > 0 && parseFloat(style.borderLeftWidth) > 0);
}

/** One pass over the labels, since `element.labels` searches the document each time. */
const labelsByTarget = memoized((/** @type {Document | ShadowRoot} */ root) => {
  /** @type {Map<string, HTMLLabelElement[]>} */
  const map = new Map();
  for (const label of root.querySelectorAll("label")) {
    if (label.htmlFor) map.set(label.htmlFor, [...(map.get(label.htmlFor) ?? []), label]);
  }
  return map;
});

/** @type {(element: Element) => HTMLLabelElement[]} */
export const labelsOf = memoized((element) => {
  if (!element.matches("button,input,meter,output,progress,select,textarea") && !element.localName.includes("-")) return [];
  const labels = new Set(element.id ? labelsByTarget(/** @type {Document} */ (element.getRootNode())).get(element.id) : []);
  for (let label = element.closest("label"); label; label = label.parentElement?.closest("label") ?? null) labels.add(label);
  return [...labels].filter((label) => label.control === element).sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
});

/** A heading or link that is nothing but words, none of which can be read. @param {Element} element */
const isUnreadableWords = (element) =>
  element.matches("h1,h2,h3,h4,h5,h6,a") && !element.firstElementChild && !!element.textContent?.trim() && !textOf(element) &&
  (element.localName !== "a" || (!isBoxed(element) && getComputedStyle(element, "::before").content === "none"));

/** What a person sees of the element and clicks to use it; `null` if nothing. @type {(element: Element) => Element | null} */
export const faceOf = memoized((element) => {
  if (element instanceof HTMLOptionElement) {
    const list = element.closest("select");
    if (list && drawingOf(list)) return null;
    // A closed dropdown still offers its options, so none of them is gone.
    if (list && !list.multiple && list.size < 2) return element.hidden || styleOf(element).display === "none" ? null : faceOf(list);
  }
  if (element instanceof HTMLAreaElement) {
    const map = `#${element.closest("map")?.name}`;
    return [.../** @type {Document} */ (element.getRootNode()).querySelectorAll("img")].find((image) => image.useMap === map && isDisplayed(image)) ?? null;
  }
  const drawing = element instanceof HTMLSelectElement && drawingOf(element);
  // One that is marked up as a dropdown stands for itself, under the names of the <select>.
  if (drawing) return kindOf(drawing) === "dropdown" ? null : drawing;
  const standsIn = element.matches(`input[role=combobox],:is(${CODE_EDITORS}) :is(textarea,[role=textbox])`);
  if (standsIn && isRendered(element) && styleOf(element).visibility === "visible") {
    const wide = lineage(element).slice(0, 4).find((each) => isDisplayed(each) && each.getBoundingClientRect().width > 30);
    return element.closest(CODE_EDITORS) ?? wide ?? null;
  }
  if (isDisplayed(element)) return isUnreadableWords(element) ? null : element;
  if (!element.matches("input[type=checkbox],input[type=radio],input[type=file],select:not([aria-hidden])")) return null;
  const parent = parentOf(element);
  const label = element instanceof HTMLSelectElement ? null : labelsOf(element).find(isDisplayed);
  // A transparent control that lies over its own drawing.
  return label ?? (takesRoom(element) && parent && isDisplayed(parent) ? element : null);
});

/** @param {Element} element */
export const isDisabled = (element) =>
  (element instanceof HTMLLabelElement && !!element.control?.matches(":disabled")) ||
  lineage(element).some((each) => (each.matches(":disabled") && (each === element || each.localName !== "fieldset")) || each.ariaDisabled === "true");

/** @param {Element} element @returns {boolean | null} `null` if it cannot be ticked */
export function isTicked(element) {
  const control = (element instanceof HTMLLabelElement && element.control) || element;
  if (control instanceof HTMLInputElement && /checkbox|radio/.test(control.type)) return control.checked;
  if (control instanceof HTMLOptionElement) return control.selected;
  const state = control.ariaChecked ?? control.ariaPressed ?? control.ariaSelected;
  return state === null ? null : state === "true";
}

/** Neither ticked nor unticked, like "select all" over a partly chosen list. @param {Element} element */
export function isMixed(element) {
  const control = (element instanceof HTMLLabelElement && element.control) || element;
  return control.matches("input[type=checkbox]:indeterminate,[aria-checked=mixed],[aria-pressed=mixed]");
}

/** @param {Element} element */
export const isBrokenImage = (element) => element instanceof HTMLImageElement && element.complete && !element.naturalWidth;

/** Fields that the browser itself has complained about. @type {WeakSet<EventTarget>} */
export const refused = new WeakSet();

/** The browser's message, or "" where only the page marks it; `null` if valid. @param {Element} element */
export function complaintAbout(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  // An untouched required field is invalid to a script, but not yet to a person.
  const shown = field.validity && !field.validity.valid && (refused.has(field) || !!field.value || field.matches(":user-invalid"));
  if (shown) return field.validationMessage;
  return element.ariaInvalid && element.ariaInvalid !== "false" ? "" : null;
}

/** @param {Element} element @returns {string | null} `null` if it has none */
export function valueOf(element) {
  const [drawn, behind] = [drawnValueOf(element), selectBehind(element)];
  const chosen = [...(behind?.selectedOptions ?? [])].map((option) => option.label).filter(Boolean);
  // Without the crosses and hints that are drawn beside the choices.
  return chosen.length && chosen.every((name) => drawn?.includes(name)) ? chosen.join(", ") : drawn;
}

/** @param {Element} element */
function drawnValueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(", ");
  const face = faceOf(element) ?? element;
  if (face.matches(CODE_EDITORS)) return linesOf(piecesOf(face, { withTyping: true })).join("\n");
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (element instanceof HTMLInputElement && element.files) return [...element.files].map((file) => file.name).join(", ");
    if (element.value || kindOf(element) !== "dropdown") return element.value;
    // A searchable dropdown draws its choice beside an empty input.
    const box = lineage(element).slice(1, 3).find((each) => !each.querySelector("label") && textOf(each));
    return box ? textOf(box) : "";
  }
  if (takesText(element)) return /** @type {HTMLElement} */ (element).innerText.trim();
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  const spoken = element.ariaValueText ?? element.ariaValueNow;
  if (spoken !== null || kindOf(element) !== "dropdown") return spoken;
  const closed = (/** @type {Node[]} */ children) => children.filter((child) => !(child instanceof Element && /list|menu/.test(kindOf(child) ?? "")));
  return linesOf(piecesOf(element, { skim: closed })).join(" ");
}

/** @param {Element} row */
export function isHeaderRow(row) {
  if (isPlain(row) && !row.querySelector("th,[role=columnheader]")) return !!row.closest("thead");
  const cells = childrenOf(row).filter((child) => child instanceof Element);
  const headers = cells.filter((cell) => cell.matches("th:not([scope=row]),[role=columnheader]"));
  return !!row.closest("thead") || !!row.querySelector("[role=columnheader]") || (headers.length > 0 && cells.every((cell) => headers.includes(cell) || !cell.textContent?.trim()));
}
