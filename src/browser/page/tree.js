// The page as it is drawn: shadow roots opened, slots filled, and a lasting number for each element.

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {Set<ShadowRoot>} */
const knownRoots = new Set();
/** @type {((root: ShadowRoot) => void)[]} */
export const rootListeners = [];

/** @param {ShadowRoot} root */
export function adoptRoot(root) {
  if (knownRoots.has(root) || root.host.matches("input,textarea,select,video,audio,details,img")) return;
  if (knownRoots.size % 512 === 511) {
    for (const old of knownRoots) if (!old.host.isConnected) knownRoots.delete(old);
  }
  knownRoots.add(root);
  closedRoots.set(root.host, root);
  for (const listener of rootListeners) listener(root);
}

/** @param {Element} element @returns {ShadowRoot | null} */
export const rootOf = (element) => element.shadowRoot ?? closedRoots.get(element) ?? null;

/** Memos that hold for one question about the page, during which nothing moves. */
const memos = /** @type {Map<any, any>[]} */ ([]);
export function forget() {
  for (const memo of memos) memo.clear();
}

/**
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function memoized(compute) {
  /** @type {Map<K, V>} */
  const memo = new Map();
  memos.push(memo);
  return (key) => {
    let value = memo.get(key);
    if (value === undefined) memo.set(key, (value = compute(key)));
    return value;
  };
}

export const styleOf = memoized((/** @type {Element} */ element) => getComputedStyle(element));

/** @param {Node} node @returns {Node[]} */
export function childrenOf(node) {
  if (node instanceof HTMLSlotElement) {
    const assigned = node.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  const parent = (node instanceof Element && rootOf(node)) || node;
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = rootOf(parent);
  if (!root) return parent;
  return [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element and all that hold it, innermost first. @param {Element | null} element */
export function lineage(element) {
  const line = [];
  for (let each = element; each; each = parentOf(each)) line.push(each);
  return line;
}

/** @param {Element} outer @param {Element} inner */
export const holds = (outer, inner) => outer.contains(inner) || lineage(inner).includes(outer);

let elementsWhenSearched = -1;

/** Finds the roots that the markup declared, which nothing tells us of. @param {Document | ShadowRoot} root */
function searchForRoots(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const inner = rootOf(/** @type {Element} */ (walker.currentNode));
    if (!inner) continue;
    adoptRoot(inner);
    searchForRoots(inner);
  }
}

/** The elements that have a shadow root. */
export const hosts = memoized((/** @type {Document} */ page) => {
  const elements = page.getElementsByTagName("*").length;
  if (elements !== elementsWhenSearched || !isBigPage()) searchForRoots(page);
  elementsWhenSearched = elements;
  return [...knownRoots].map((root) => root.host).filter((host) => host.isConnected);
});

/** Elements below `scope` that match, in the order drawn. @param {Element} scope @param {string} selector */
export function select(scope, selector) {
  if (!hosts(document).length) return [...scope.querySelectorAll(selector)];
  /** @type {Element[]} */
  const found = [];
  /** @param {Element} parent */
  const visit = (parent) => {
    for (const child of childrenOf(parent)) {
      if (!(child instanceof Element)) continue;
      if (child.matches(selector)) found.push(child);
      visit(child);
    }
  };
  visit(scope);
  return found;
}

/** @param {number} x @param {number} y */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const inner = rootOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

export function focused() {
  let element = document.activeElement;
  for (let inner; element && (inner = rootOf(element)?.activeElement); ) element = inner;
  return element;
}

/** Above this many elements, a question looks only where its words could be. */
export const isBigPage = () => document.getElementsByTagName("*").length > 4000;

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {WeakRef<Element>[]} */
const numbered = [];

/** @param {Element} element */
export function numberOf(element) {
  if (!numbers.has(element)) numbers.set(element, numbered.push(new WeakRef(element)) - 1);
  return /** @type {number} */ (numbers.get(element));
}

/** @param {number | null} number `null` is the whole document */
export function elementOf(number) {
  const element = number === null ? document.documentElement : numbered[number]?.deref();
  if (!element?.isConnected) throw new Error("proofwalk: gone");
  return element;
}
