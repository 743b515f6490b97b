// Runs in the page's own world before its scripts, and tells the rest of our script, which lives in
// an isolated world, what only this side can know: shadow roots, handlers and pending timers.

const send = EventTarget.prototype.dispatchEvent;
const listen = EventTarget.prototype.addEventListener;
const clock = performance.now.bind(performance);

/**
 * @template {Function} F
 * @param {F} original
 * @param {(original: F, self: any, args: any[]) => any} apply
 * @returns {F}
 */
const wrap = (original, apply) => new Proxy(original, { apply });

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
  if (quickToAct.has(element) || element.onmousedown || element.onpointerdown) event.preventDefault();
});

listen.call(window, "proofwalk-unheard", (event) => {
  /** @type {any[]} */
  const path = [window];
  for (let node = /** @type {Node | null} */ (document.activeElement); node; node = node.parentNode) path.push(node);
  if (!hearsTyping && !path.some((each) => TYPING.some((type) => each[`on${type}`]))) event.preventDefault();
});

/** Longer timers hide toasts or keep sessions alive; they do not finish a step. */
const LONGEST_TIMER = 1500;
/** A timer that fires this often within one step is a loop. */
const LOOP_AFTER = 3;
/** @type {Map<number, number>} timer to its delay */
const pending = new Map();
/** @type {Map<string, number>} */
const fired = new Map();
/** @type {Set<string>} */
const loops = new Set();
let anyTimer = false;
let lastFrameRequest = -Infinity;

window.setTimeout = wrap(window.setTimeout, (set, _self, [callback, delay, ...rest]) => {
  const wait = Number(delay) || 0;
  anyTimer = true;
  if (typeof callback !== "function" || wait > LONGEST_TIMER) return set(callback, delay, ...rest);
  const key = `${wait} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
  const id = /** @type {number} */ (
    set(() => {
      pending.delete(id);
      const count = (fired.get(key) ?? 0) + 1;
      fired.set(key, count);
      if (count >= LOOP_AFTER) loops.add(key);
      Reflect.apply(callback, window, rest);
    }, delay)
  );
  if (!loops.has(key)) pending.set(id, wait);
  return id;
});
for (const name of /** @type {const} */ (["clearTimeout", "clearInterval"])) {
  window[name] = wrap(window[name], (clear, _self, [id]) => {
    pending.delete(id);
    clear(id);
  });
}
window.requestAnimationFrame = wrap(window.requestAnimationFrame, (request, _self, [callback]) => {
  lastFrameRequest = clock();
  return request(callback);
});

listen.call(window, "proofwalk-step", () => {
  fired.clear();
  anyTimer = false;
});
listen.call(window, "proofwalk-ask", () => {
  const answer = { delays: [...pending.values()], anyTimer, painting: clock() - lastFrameRequest < 40 };
  send.call(window, new CustomEvent("proofwalk-answer", { detail: JSON.stringify(answer) }));
});
