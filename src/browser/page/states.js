// Whether an element is on the screen, focused, selected or expanded, and where a link leads.

import { faceOf, isControl, isTicked } from "./kinds.js";
import { elementAt, elementOf, focused, holds, lineage, numberOf, parentOf, select, styleOf } from "./tree.js";

const CHOSEN_CLASS = /(^|\s|\w--|\bis-|Mui-)(active|selected|current)($|\s)/;

/** The element, and the control or row whose words it is. @param {Element} element */
function withItsOwner(element) {
  const control = element instanceof HTMLLabelElement ? element.control : lineage(element).slice(0, 4).find(isControl);
  return control && control !== element ? [element, control] : [element];
}

/** @param {Element} element @returns {boolean | null} `null` if nothing marks it either way */
function selectionOf(element) {
  for (const each of withItsOwner(element)) {
    const ticked = isTicked(each);
    if (ticked !== null) return ticked;
    if (each.ariaCurrent) return each.ariaCurrent !== "false";
  }
  const own = /** @type {Element} */ (withItsOwner(element).at(-1));
  const wrapper = parentOf(own);
  const item = wrapper?.matches("li") || wrapper?.childElementCount === 1 ? wrapper : own;
  const isMarked = (/** @type {Element | null} */ each) =>
    !!each && (CHOSEN_CLASS.test(each.getAttribute("class") ?? "") || each.matches("[aria-selected=true],[aria-current]:not([aria-current=false])"));
  const isChosen = (/** @type {Element} */ each) => isMarked(each) || (item !== own && isMarked(each.firstElementChild));
  const peers = [...(parentOf(item)?.children ?? [])].filter((peer) => peer !== item && peer.localName === item.localName);
  // A class is a sign of choice only among others that lack it.
  if (isChosen(item) || isMarked(own)) return peers.some((peer) => !isChosen(peer)) ? true : null;
  return peers.some(isChosen) || own.matches("[role=tab],[role=option]") ? false : null;
}

/** @param {Element} element @returns {boolean | null} `null` if it opens nothing */
function expansionOf(element) {
  // An accordion's heading holds its button.
  const inner = element.matches("h1,h2,h3,h4,h5,h6,[role=heading]") ? select(element, "[aria-expanded]") : [];
  for (const each of [...withItsOwner(element), ...inner]) {
    if (/^(true|false)$/.test(each.ariaExpanded ?? "")) return each.ariaExpanded === "true";
    const details = each.matches("summary") ? each.parentElement : each;
    if (details instanceof HTMLDetailsElement) return details.open;
    if (each instanceof HTMLButtonElement && each.popoverTargetElement) return each.popoverTargetElement.matches(":popover-open");
  }
  return null;
}

/** @param {Element} element */
function hasTheFocus(element) {
  const active = focused();
  if (!active || active === document.body || !document.hasFocus()) return false;
  return withItsOwner(element).some((each) => holds(each, active) || each === active.ariaActiveDescendantElement);
}

/** @param {{id: number}} question */
export function elementStates({ id }) {
  const element = elementOf(id);
  const link = lineage(element).find((each) => each.matches("a[href],area[href]")) ?? (select(element, "a[href]").length === 1 ? select(element, "a[href]")[0] : null);
  const href = link?.getAttribute("href") ?? null;
  return {
    focused: hasTheFocus(element),
    selected: selectionOf(element),
    expanded: expansionOf(element),
    address: href === null ? null : (URL.parse(href, document.baseURI)?.href ?? href),
  };
}

/** Whether some of it is on the screen as it is scrolled now, and not under a bar. @param {{id: number}} question */
export async function isOnScreen({ id }) {
  const element = elementOf(id);
  const face = faceOf(element) ?? element;
  /** The browser's own answer takes in scrolled boxes and the frames around this one. @type {DOMRectReadOnly} */
  const seen = await new Promise((resolve) => {
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      resolve(entry.intersectionRect);
    });
    observer.observe(face);
  });
  if (seen.width < 2 || seen.height < 2) return false;
  const isUnderABar = (/** @type {number} */ share) =>
    lineage(elementAt(seen.left + seen.width / 2, seen.top + seen.height * share)).some((above) => !holds(above, face) && !holds(face, above) && /fixed|sticky/.test(styleOf(above).position));
  return ![0.1, 0.5, 0.9].every(isUnderABar);
}

/** Answers the passkey request that `passkey-hook.js` holds back. False if there is none. @param {{answer: "none" | "accept" | "dismiss"}} question */
export async function passkeyPrompt({ answer }) {
  const ended = new Promise((resolve) => addEventListener("proofwalk-passkey-ended", resolve, { once: true }));
  const isOpen = !dispatchEvent(new CustomEvent("proofwalk-passkey", { detail: answer, cancelable: true }));
  if (isOpen && answer === "accept") await ended;
  return isOpen;
}

/** @param {{id: number}} question */
export const scrollAround = ({ id }) =>
  lineage(elementOf(id)).map((box) => ({ id: numberOf(box), left: box.scrollLeft, top: box.scrollTop }));

/** @param {{offsets: {id: number, left: number, top: number}[]}} question */
export function scrollBack({ offsets }) {
  for (const { id, left, top } of offsets) {
    const box = elementOf(id);
    if (box.scrollLeft !== left || box.scrollTop !== top) box.scrollTo({ left, top, behavior: "instant" });
  }
}
