// What an element is known by apart from its name, and what may keep it from view: a new dialog, or a closed menu.

import { isFieldGroup } from "./count.js";
import { faceOf, isControl, isDisabled, kindOf, selectorOf } from "./kinds.js";
import { isCard, isLoneCard } from "./lookalikes.js";
import { namesOf } from "./names.js";
import { isDisplayed } from "./sight.js";
import { textOf } from "./text.js";
import { elementAt, elementOf, holds, lineage, memoized, numberOf, parentOf, select, styleOf } from "./tree.js";
import { fold, tidy } from "./words.js";

const MOST_CANDIDATES = 400;
const MOST_NEIGHBOURS = 8;
const FAMILIES = [["button", "link", "tab", "item"], ["field", "dropdown"], ["checkbox", "radio"], ["table", "list", "section", "form"]];
const NAVIGATION = "nav,header,[role=navigation],[role=banner],[role=menubar]";
const POPS_UP = "[aria-haspopup=menu],[aria-haspopup=true]";
const MENU_NAME = /^(?:(?:open|show|toggle) )?(?:(?:main|site|user|account) )?(?:menu|navigation)$|^more(?: actions| options)?$|^(?:[☰≡⋯⋮…]|\.\.\.)(?: menu)?$/i;

/** Everything that the test has pressed or typed in. @type {WeakSet<EventTarget>} */
const usedByTheTest = new WeakSet();

/** @param {Event} event */
export function noteUse(event) {
  if (event.isTrusted) for (const each of event.composedPath()) usedByTheTest.add(each);
}

/** @param {Element} element */
const firstNameOf = (element) => namesOf(element)[0]?.text.slice(0, 80) ?? "";

/** A name from the markup may be a generated one. @param {Element} element */
const isNamedInWords = (element) => namesOf(element)[0]?.grade < 3;

/** @param {string} address */
function routeOf(address) {
  const url = URL.parse(address, document.baseURI);
  if (!url?.protocol.startsWith("http") || address === "#") return null;
  return `${url.origin === location.origin ? "" : url.host}${url.pathname}${url.hash}`;
}

/** What a link or a form's button does, whatever it says. @param {Element} element @returns {[string, string | null]} */
function effectOf(element) {
  const address = element.getAttribute("href");
  if (address !== null) return ["to", routeOf(address)];
  const isButton = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  const form = element instanceof HTMLFormElement ? element : isButton && /submit|image/.test(element.type) ? element.form : null;
  if (!form) return ["to", null];
  const route = routeOf(element.getAttribute("formaction") ?? form.getAttribute("action") ?? "");
  if (form.getAttribute("method")?.toLowerCase() === "post") return ["posts", route];
  return [form.querySelector("input,select,textarea") ? "asks" : "to", route];
}

/** Each as `key=value`. */
const marksOf = memoized((/** @type {Element} */ element) => {
  const testId = ["data-testid", "data-test", "data-cy", "data-qa"].map((name) => element.getAttribute(name)).find(Boolean);
  const hasOwnValue = element.matches("button,input[type=radio],input[type=checkbox]");
  const marks = [
    effectOf(element),
    ["testid", testId],
    ["name", element.getAttribute("name")],
    ["value", hasOwnValue ? element.getAttribute("value") : null],
    // Generated identifiers differ from load to load.
    ["id", /\d|^[:_«]/.test(element.id) ? null : element.id],
    ["type", element.matches("input[type=password],input[type=file]") ? element.getAttribute("type") : null],
  ];
  return marks.flatMap(([key, value]) => (value && value.length < 200 ? [`${key}=${value}`] : []));
});

/** @param {Element} scope @param {string} kind */
function familyIn(scope, kind) {
  const kinds = FAMILIES.find((family) => family.includes(kind)) ?? [kind];
  /** @param {Element} each */
  const belongs = (each) => kinds.includes(kindOf(each) ?? "") && (kindOf(each) !== "item" || isControl(each));
  return select(scope, kinds.map(selectorOf).join()).filter(belongs).slice(0, MOST_CANDIDATES).filter(faceOf);
}

/** @param {Element} element */
const groupOf = (element) =>
  lineage(parentOf(element)).find((each) => /form|dialog|row|item|menu|section/.test(kindOf(each) ?? "") || (isCard(each) && !each.closest("form") && !isFieldGroup(each))) ?? document.body;

const membersOf = memoized((/** @type {Element} */ group) =>
  select(group, FAMILIES.flat().map(selectorOf).join()).slice(0, MOST_CANDIDATES).filter((each) => groupOf(each) === group && faceOf(each)));

/** @param {Element} element */
function placeAmongPeers(element) {
  const [kind, group] = [kindOf(element) ?? "", groupOf(element)];
  const peers = membersOf(group).filter((each) => kindOf(each) === kind);
  const traits = { kind, marks: marksOf(element), group: tidy(`${group.localName} ${group.ariaLabel ?? ""}`), place: peers.indexOf(element) + 1, of: peers.length };
  return { traits, peers };
}

/** `null` if it has no kind. @param {{id: number}} question */
export function traitsOf({ id }) {
  const element = elementOf(id);
  if (!kindOf(element)) return null;
  /** @param {Element} row */
  const cellsOf = (row) => select(row, selectorOf("cell"));
  if (kindOf(element) === "row") return { kind: "row", of: cellsOf(element).length };
  const { traits, peers } = placeAmongPeers(element);
  if (traits.kind === "table") {
    const row = element.querySelector("td,[role=cell],[role=gridcell]")?.parentElement;
    const says = (row ? cellsOf(row) : []).map((cell) => textOf(cell)).filter((text) => text && text.length <= 30);
    return { ...traits, says: says.slice(0, MOST_NEIGHBOURS) };
  }
  /** @param {typeof traits} other */
  const couldPassForIt = (other) =>
    other.marks.some((mark) => traits.marks.includes(mark)) ||
    (other.kind === traits.kind && other.group === traits.group && other.place === traits.place && other.of === traits.of &&
      !(other.marks.length && traits.marks.length));
  const twins = familyIn(document.documentElement, traits.kind).filter((each) => couldPassForIt(placeAmongPeers(each).traits));
  const start = Math.max(0, traits.place - 1 - MOST_NEIGHBOURS / 2);
  const others = [...twins, ...peers.slice(start, start + MOST_NEIGHBOURS + 1)].filter((each) => each !== element);
  return { ...traits, beside: [...new Set(others.filter(isNamedInWords).map(firstNameOf))].filter(Boolean).slice(0, 3 * MOST_NEIGHBOURS) };
}

/** All that something of this kind may have become. @param {{scope: number | null, kind: string}} question */
export function candidates({ scope, kind }) {
  return familyIn(elementOf(scope), kind).map((each) => ({
    id: numberOf(each),
    name: firstNameOf(each),
    disabled: isDisabled(each),
    traits: placeAmongPeers(each).traits,
  }));
}

/** The run of cards that shows most of the words. @param {{scope: number | null, words: string[]}} question */
export function cardsShowing({ scope, words }) {
  /** @param {Element} each */
  const isOne = (each) => (each.matches("li,article,[role=listitem],[role=article]") || isCard(each) || isLoneCard(each)) && !each.closest(NAVIGATION);
  const cards = select(elementOf(scope), "li,article,[role],[class]").filter((each) => isOne(each) && isDisplayed(each));
  const runs = [...new Set(cards.map(parentOf))].flatMap((holder) => {
    if (!holder) return [];
    const own = [...holder.children].filter((each) => cards.includes(each));
    const text = fold(own.map((each) => textOf(each)).join(" "));
    const fillsIt = [...holder.children].every((each) => own.includes(each) || !textOf(each));
    return [{ id: numberOf(holder), cards: own.length, fillsIt, shown: words.filter((word) => text.includes(fold(word))).length }];
  });
  return runs.sort((a, b) => b.shown - a.shown || b.cards - a.cards)[0] ?? null;
}

/** @param {Element} element */
function layerOver(element) {
  const modal = select(document.documentElement, ":modal,[aria-modal=true]").findLast(isDisplayed);
  if (modal) return holds(modal, element) ? null : modal;
  const box = (faceOf(element) ?? element).getBoundingClientRect();
  const hit = elementAt(box.x + box.width / 2, box.y + box.height / 2);
  const layer = hit && lineage(hit).findLast((each) => (styleOf(each).position === "fixed" || kindOf(each) === "dialog") && !holds(each, element));
  if (!layer) return null;
  const dialog = select(document.documentElement, selectorOf("dialog")).findLast(isDisplayed);
  // A backdrop often stands beside its dialog, and says nothing itself.
  return dialog && (holds(layer, dialog) || !textOf(layer)) ? dialog : layer;
}

/** A dialog or banner in the way that the test has never used. @param {{over: number}} question */
export function newDialog({ over }) {
  const layer = layerOver(elementOf(over));
  if (!layer || usedByTheTest.has(layer)) return null;
  const closes = "[data-dismiss],[data-bs-dismiss],.close,.btn-close,.modal-close,[command=close],[popovertargetaction=hide]";
  const ways = familyIn(layer, "button").filter((each) => !isDisabled(each) && !each.matches("a[href]:not([href^='#'])"));
  return {
    text: textOf(layer).slice(0, 600),
    isAlert: layer.matches("[role=alertdialog],[role=alert]"),
    buttons: ways.map((each) => ({ id: numberOf(each), name: firstNameOf(each), isMarkedAsClosing: each.matches(closes) })),
  };
}

/** @param {Element} element */
function isClosedToggle(element) {
  if (element.ariaExpanded === "true" || kindOf(element) === "dropdown" || element.matches("a[href]:not([href^='#'])")) return false;
  if (element.localName === "summary") return !element.parentElement?.hasAttribute("open");
  return element.matches(`[aria-expanded=false],[popovertarget],${POPS_UP}`) || MENU_NAME.test(firstNameOf(element));
}

/** The toggle that would show a hidden element. @param {Element} hidden @param {Element[]} toggles */
function toggleOf(hidden, toggles) {
  const holders = lineage(hidden);
  /** @param {Element} toggle */
  const controls = (toggle) => holders.some(({ id }) => id && id === (toggle.getAttribute("aria-controls") ?? toggle.getAttribute("popovertarget")));
  const near = holders.slice(1, 8).filter((each) => !each.matches("html,body,main"));
  const holder = near.find((each) => toggles.some((toggle) => holds(each, toggle)));
  /** @param {Element} toggle */
  const precedes = (toggle) => !!(toggle.compareDocumentPosition(hidden) & Node.DOCUMENT_POSITION_FOLLOWING);
  return toggles.find(controls) ?? toggles.findLast((toggle) => holder && holds(holder, toggle) && precedes(toggle));
}

/** The closed menus, and which of them is seen to hide these words. @param {{scope: number | null, words: string}} question */
export function closedMenus({ scope, words }) {
  const [place, wanted] = [elementOf(scope), tidy(fold(words))];
  const toggles = select(place, "button,summary,[role=button],[aria-expanded],[aria-haspopup]")
    .slice(0, MOST_CANDIDATES).filter((each) => isDisplayed(each) && !isDisabled(each) && isClosedToggle(each));
  /** @param {Element} each */
  const saysThem = (each) => [each.textContent, each.ariaLabel].some((text) => text && text.length < 200 && tidy(fold(text)) === wanted);
  const hidden = wanted ? select(document.documentElement, "a,button,label,span,li,p,[role]").filter((each) => saysThem(each) && !isDisplayed(each)) : [];
  const hiding = hidden.map((each) => toggleOf(each, toggles));
  const menus = toggles.map((each) => ({
    id: numberOf(each),
    name: firstNameOf(each),
    hidesThem: hiding.includes(each),
    isForNavigation: (scope !== null || !each.closest("tr,[role=row],article")) &&
      (each.matches(POPS_UP) || !!each.closest(NAVIGATION) || MENU_NAME.test(firstNameOf(each))),
    opensOnHover: false,
  }));
  // A menu that style alone opens has no toggle, only the entry that it hangs from.
  const entry = hidden[0]?.closest(NAVIGATION) && !hiding.some(Boolean) && lineage(hidden[0]).slice(1, 5).find(isDisplayed);
  const head = entry && !entry.matches(NAVIGATION) && entry.firstElementChild;
  if (head && isDisplayed(head)) menus.push({ id: numberOf(head), name: firstNameOf(head), hidesThem: true, isForNavigation: true, opensOnHover: true });
  return menus;
}
