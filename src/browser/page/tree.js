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

/**
 * A memo for what an element takes from its parent. It is filled from the outside in, since a deep page would overflow the stack.
 * @template V
 * @param {(element: Element) => V} compute
 * @returns {(element: Element) => V}
 */
export function inherited(compute) {
  /** @type {Map<Element, V>} */
  const memo = new Map();
  memos.push(memo);
  return (element) => {
    const unknown = [];
    for (let each = /** @type {Element | null} */ (element); each && !memo.has(each); each = parentOf(each)) unknown.push(each);
    for (const each of unknown.reverse()) memo.set(each, compute(each));
    return /** @type {V} */ (memo.get(element));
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

/** Common elements that cannot have a shadow root. */
const NO_HOST = "tr,td,th,a,input,button,label,li,option,img,svg,path";
/** What has not been searched for shadow roots yet. @type {Set<Document | Element>} */
const unsearched = new Set([document]);

/** @param {Node} node it has come into the page */
export function noteAdded(node) {
  if (!(node instanceof Element) || unsearched.has(document)) return;
  if (unsearched.size < 500) return void unsearched.add(node);
  unsearched.clear();
  unsearched.add(document);
}

/** Finds the roots that the markup declared, which nothing tells us of. @param {Document | ShadowRoot | Element} part */
function searchForRoots(part) {
  for (const element of [...(part instanceof Element ? [part] : []), ...part.querySelectorAll(`:not(${NO_HOST})`)]) {
    const inner = rootOf(element);
    if (!inner) continue;
    adoptRoot(inner);
    searchForRoots(inner);
  }
}

/** The elements that have a shadow root. */
export const hosts = memoized((/** @type {Document} */ page) => {
  for (const part of isBigPage() ? unsearched : [page]) searchForRoots(part);
  unsearched.clear();
  if (page.readyState === "loading") unsearched.add(page);
  return [...knownRoots].map((root) => root.host).filter((host) => host.isConnected);
});

/** The hosts, and all that hold one. */
const aroundHosts = memoized((/** @type {Document} */ page) => {
  /** @type {Set<Element>} */
  const around = new Set();
  for (const host of hosts(page)) {
    for (let each = /** @type {Element | null} */ (host); each && !around.has(each); each = parentOf(each)) around.add(each);
  }
  return around;
});

/** Whether what is drawn in the element is just what the markup puts there. @param {Element} element */
export const isPlain = (element) =>
  !aroundHosts(document).has(element) && (element.getRootNode() === document || !(element.matches("slot") || element.querySelector("slot")));

/** @typedef {(children: Node[]) => Node[]} Skim picks the children to look at, in their order */

/** @type {Skim} */
export const keepAll = (children) => children;

/** Elements below `scope` that match, in the order drawn. @param {Element} scope @param {string} selector @param {Skim} [skim] */
export function select(scope, selector, skim = keepAll) {
  /** @type {Element[]} */
  const found = [];
  /** @param {Element} parent @param {Skim} pick */
  const visit = (parent, pick) => {
    if (pick === keepAll && isPlain(parent)) return parent.querySelectorAll(selector).forEach((element) => found.push(element));
    const children = pick(childrenOf(parent));
    for (const child of children) {
      if (!(child instanceof Element)) continue;
      if (child.matches(selector)) found.push(child);
      // Where a skim keeps this much, it would save nothing further down.
      visit(child, children.length < 1000 ? pick : keepAll);
    }
  };
  visit(scope, skim);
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
const BIG_PAGE = 4000;
const isBig = memoized((/** @type {Document} */ page) => {
  let elements = page.getElementsByTagName("*").length;
  for (const root of knownRoots) if (elements <= BIG_PAGE && root.host.isConnected) elements += root.querySelectorAll("*").length;
  return elements > BIG_PAGE;
});
export const isBigPage = () => isBig(document);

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
export function elementIfThere(number) {
  const element = number === null ? document.documentElement : numbered[number]?.deref();
  return element?.isConnected ? element : null;
}

/** Ends a request about an element that has left the page. */
export class Gone extends Error {}

/** @param {number | null} number */
export function elementOf(number) {
  const element = elementIfThere(number);
  if (!element) throw new Gone();
  return element;
}
