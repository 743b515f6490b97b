// Runs in the page's own world before its scripts, and tells the rest of our script, which lives in
// an isolated world, what only this side can know: shadow roots and handlers.

export const send = EventTarget.prototype.dispatchEvent;
export const listen = EventTarget.prototype.addEventListener;

/**
 * @template {Function} F
 * @param {F} original
 * @param {(original: F, self: any, args: any[]) => any} apply
 * @returns {F}
 */
export const wrap = (original, apply) => new Proxy(original, { apply });

// Objects do not cross worlds, but nodes do: the other side finds the root through a node inside it.
Element.prototype.attachShadow = wrap(Element.prototype.attachShadow, (attach, host, args) => {
  const root = Reflect.apply(attach, host, args);
  const carrier = document.createElement("template");
  send.call(window, new MouseEvent("proofwalk-carrier", { relatedTarget: carrier }));
  root.appendChild(carrier);
  send.call(carrier, new Event("proofwalk-root"));
  carrier.remove();
  return root;
});

const PRESSES = new Set(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"]);
/** @type {WeakSet<EventTarget>} */
const pressable = new WeakSet();
/** Those that act when the button goes down, before any click. @type {WeakSet<EventTarget>} */
const quickToAct = new WeakSet();
/** Every event that can tell text that is typed from text that is put in at once. */
const TYPING = ["keydown", "keypress", "keyup", "beforeinput", "input", "textInput", "selectionchange"];
let hearsTyping = false;
EventTarget.prototype.addEventListener = wrap(listen, (add, target, args) => {
  if (PRESSES.has(args[0]) && target instanceof Element) pressable.add(target);
  if (/^(mouse|pointer)down$/.test(args[0]) && target instanceof Element) quickToAct.add(target);
  hearsTyping ||= TYPING.includes(args[0]);
  return Reflect.apply(add, target ?? window, args);
});
listen.call(window, "proofwalk-pressable", (event) => {
  const element = /** @type {HTMLElement} */ (/** @type {MouseEvent} */ (event).relatedTarget);
  if (pressable.has(element) || element.onclick || element.onmousedown) event.preventDefault();
});
listen.call(window, "proofwalk-quick-to-act", (event) => {
  const element = /** @type {HTMLElement} */ (/** @type {MouseEvent} */ (event).relatedTarget);
  // React listens at the root, and keeps each element's handlers on the element.
  const [, props] = Object.entries(element).find(([key]) => key.startsWith("__reactProps")) ?? [];
  if (quickToAct.has(element) || element.onmousedown || element.onpointerdown || props?.onMouseDown || props?.onPointerDown) event.preventDefault();
});

let isDropRead = false;
for (const name of ["files", "items"]) {
  const own = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(DataTransfer.prototype, name));
  const get = wrap(/** @type {() => unknown} */ (own.get), (read, carrier) => {
    isDropRead = true;
    return Reflect.apply(read, carrier, []);
  });
  Object.defineProperty(DataTransfer.prototype, name, { ...own, get });
}
let hasDropped = false;
listen.call(window, "drop", () => ([hasDropped, isDropRead] = [true, false]), true);
listen.call(window, "proofwalk-drop-read", (event) => {
  if (hasDropped && isDropRead) event.preventDefault();
  hasDropped = false;
});

listen.call(window, "proofwalk-unheard", (event) => {
  /** @type {any[]} */
  const path = [window];
  for (let node = /** @type {Node | null} */ (document.activeElement); node; node = node.parentNode) path.push(node);
  if (!hearsTyping && !path.some((each) => TYPING.some((type) => each[`on${type}`]))) event.preventDefault();
});
