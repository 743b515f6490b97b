// Dropdowns, and the other controls whose pickers only the browser draws.

import { faceOf } from "./kinds.js";
import { obstructed } from "./reach.js";
import { drawingOf, selectBehind } from "./redrawn.js";
import { isDisplayed } from "./sight.js";
import { textOf } from "./text.js";
import { elementOf, holds, lineage, numberOf, select, styleOf } from "./tree.js";
import { fold, searchFor, tidy } from "./words.js";

const LISTS = "[role=listbox],[role=menu]";
const OFFERS = "[role=option],[role=menuitem]";

/** What is known of the choice under way: how the dropdown looked, what it offered, and whether the page has reacted. */
const choice = { look: "", offered: /** @type {Set<string>} */ (new Set()), hasActed: false, watcher: /** @type {MutationObserver | null} */ (null) };

/** @param {string} one @param {string} other */
const isSameName = (one, other) => tidy(fold(one)) === tidy(fold(other));

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Sets a field whose picker is the browser's own. @param {{id: number, value: string}} question */
export function setValue({ id, value }) {
  const field = /** @type {HTMLInputElement} */ (elementOf(id));
  if (field.readOnly) return obstructed("read_only", "it is read-only").obstacle;
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  const allDay = value.replace(/(\d{1,2})(:\d\d) ?([ap])m$/i, (_, hour, minutes, half) =>
    String((hour % 12) + (/p/i.test(half) ? 12 : 0)).padStart(2, "0") + minutes).replace(/^(?=\d:\d\d$)/, "0");
  trial.value = field.type === "datetime-local" ? allDay.replace(" ", "T") : allDay;
  const taken = field.type === "range" ? Number(trial.value) === Number(value) : field.type === "color" ? trial.value === value.toLowerCase() : !!trial.value || !value;
  if (!taken) {
    const examples = /** @type {Record<string, string>} */ ({ date: "2031-12-24", time: "18:30", month: "2031-12", week: "2031-W07", color: "#ff8800", "datetime-local": "2031-12-24 18:30" });
    return obstructed("unsuitable", field.type === "range" ? `it cannot be set to ${value}; the nearest is ${trial.value}` : `it takes a value such as "${examples[field.type]}"`).obstacle;
  }
  field.focus();
  field.value = trial.value;
  announceChange(field);
  return null;
}

/** Picks from a dropdown whose list the browser draws. @param {{id: number, option: string, whole: boolean}} question */
export function pickOption({ id, option, whole }) {
  const list = /** @type {HTMLSelectElement} */ (elementOf(id));
  const options = [...list.options].filter((each) => !each.hidden && styleOf(each).display !== "none");
  let found = options.filter((each) => isSameName(each.label, option));
  if (!found.length && !whole) found = options.filter((each) => searchFor(option)(fold(each.label)).length);
  /** @param {HTMLOptionElement[]} some */
  const listed = (some) => some.slice(0, 12).map((each) => `"${each.label}"`).join(", ");
  if (!found.length) return obstructed("no_such_option", `it has no option "${option}", only ${listed(options)}`);
  if (found.length > 1) return obstructed("no_such_option", `several options match: ${listed(found)}`);
  if (found[0].matches(":disabled")) return obstructed("disabled", `the option "${found[0].label}" is disabled`);
  list.focus();
  if (!found[0].selected) {
    found[0].selected = true;
    watchForReaction(list);
    announceChange(list);
  }
  return { chosen: found[0].label };
}

/** @param {HTMLSelectElement} list */
function watchForReaction(list) {
  const isElsewhere = (/** @type {MutationRecord} */ { target, type }) => !list.contains(target) && !(type === "attributes" && target.contains(list));
  choice.watcher = new MutationObserver((records) => (choice.hasActed ||= records.some(isElsewhere)));
  choice.watcher.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
}

/** As a click with Ctrl held does. False if it is no option of a list that takes several. @param {{id: number, wanted: boolean}} question */
export function markOption({ id, wanted }) {
  const option = /** @type {HTMLOptionElement} */ (elementOf(id));
  const list = option.closest("select");
  if (!list?.multiple) return false;
  list.focus();
  option.selected = wanted;
  announceChange(list);
  return true;
}

/** The part that a person uses, and the `<select>` that it is drawn for. @param {Element} element */
function partsOfDropdown(element) {
  if (!(element instanceof HTMLSelectElement)) return { drawn: element, behind: selectBehind(element) };
  return { drawn: drawingOf(element), behind: element };
}

/** Its lists, open or not. @param {Element} drawn */
function listsOf(drawn) {
  const root = /** @type {Document} */ (drawn.getRootNode());
  const ids = [drawn, ...select(drawn, "[aria-controls],[aria-owns]")].flatMap((each) => `${each.getAttribute("aria-controls")} ${each.getAttribute("aria-owns")}`.split(" "));
  return [...ids.flatMap((name) => root.getElementById(name) ?? []), ...select(drawn, LISTS), ...(drawn.matches("[role=listbox]") ? [drawn] : [])];
}

/** What is seen of it while it is closed. @param {Element} drawn */
function closedParts(drawn) {
  const [face, lists] = [faceOf(drawn) ?? drawn, listsOf(drawn)];
  return [face, ...select(face, "*")].filter((part) => isDisplayed(part) && !lists.some((list) => holds(list, part)));
}

/** @param {Element} drawn */
const lookOf = (drawn) =>
  closedParts(drawn).flatMap((part) => [part.firstElementChild && part !== drawn ? "" : textOf(part), part.getAttribute("src"), styleOf(part).backgroundImage.replace("none", "")]).filter(Boolean).join("\n");

/** @param {Element[]} lists @param {string} option */
const marksAsChosen = (lists, option) =>
  lists.some((list) => select(list, "[aria-selected=true],[aria-checked=true]").some((each) => isSameName(each.textContent ?? "", option)));

/** @param {{id: number, option: string}} question @returns {"native" | "drawn" | "suggestions" | "chosen_already"} */
export function beginChoice({ id, option }) {
  const element = elementOf(id);
  const { drawn, behind } = partsOfDropdown(element);
  choice.watcher?.disconnect();
  Object.assign(choice, { look: drawn ? lookOf(drawn) : "", offered: new Set(), hasActed: false, watcher: null });
  if (!drawn) return "native";
  if (element.matches("input[list]")) return "suggestions";
  // Where several can be chosen, a second click takes the choice back.
  const isKept = behind?.multiple && [...behind.selectedOptions].some((each) => isSameName(each.label, option));
  return isKept || marksAsChosen(listsOf(drawn).filter((list) => list.ariaMultiSelectable === "true"), option) ? "chosen_already" : "drawn";
}

/** The list that a dropdown has opened, where its markup says so. @param {{id: number}} question */
export function popupOf({ id }) {
  const element = elementOf(id);
  const popup = listsOf(partsOfDropdown(element).drawn ?? element).find(isDisplayed);
  for (const offer of select(popup ?? document.documentElement, OFFERS).slice(0, 300)) choice.offered.add(tidy(fold(offer.textContent ?? "")));
  return popup ? numberOf(popup) : null;
}

/** Whether a drawn dropdown, or the box around it, says the option's name. @param {Element} drawn @param {string} option */
function saysChoice(drawn, option) {
  const search = searchFor(option);
  const around = lineage(drawn).slice(0, drawn.matches("input") ? 4 : 2).filter((each) => each === drawn || select(each, "[role=combobox],select").filter(faceOf).length <= 1);
  const offered = (/** @type {Element} */ each) => select(each, OFFERS).filter((item) => isDisplayed(item) && item.ariaSelected !== "true");
  /** @param {string | null | undefined} text */
  const times = (text) => search(fold(text ?? "")).length;
  const marked = select(drawn, "[aria-selected=true],[aria-checked=true]").some((each) => times(each.textContent));
  const hinted = closedParts(drawn).some((part) => ["title", "alt", "aria-label"].some((name) => times(part.getAttribute(name))));
  return marked || hinted || times(/** @type {HTMLInputElement} */ (drawn).value) > 0 ||
    around.some((each) => each !== document.body && times(textOf(each)) > times(offered(each).map(textOf).join("\n")));
}

/** @param {{id: number, option: string}} question @returns {"shown" | "not_shown" | "reset" | "acted"} */
export function choiceOutcome({ id, option }) {
  choice.watcher?.disconnect();
  const { drawn, behind } = partsOfDropdown(elementOf(id));
  if ([...(behind?.selectedOptions ?? [])].some((each) => isSameName(each.label, option))) return "shown";
  if (!drawn) return behind?.selectedIndex !== 0 ? "not_shown" : choice.hasActed ? "acted" : "reset";
  const closedLists = listsOf(drawn).filter((list) => !isDisplayed(list));
  if (saysChoice(drawn, option) || marksAsChosen(closedLists, option)) return "shown";
  // A choice may show as a flag or a code.
  const look = lookOf(drawn);
  const namesAnother = look.split("\n").some((line) => choice.offered.has(tidy(fold(line))));
  return look && look !== choice.look && !namesAnother && !listsOf(drawn).some(isDisplayed) ? "shown" : "not_shown";
}
