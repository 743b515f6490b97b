// Runs in the page's own world, and tells our script of the work that the page has put off.

import { listen, send, wrap } from "./hooks.js";

/**
 * @typedef {object} Wait a timer that has not fired yet
 * @property {number} delay
 * @property {boolean} isDebounce it was set on typing, to act once that has paused
 * @property {boolean} isFirst what it runs has not run before
 * @property {boolean} isInterval
 * @property {boolean} followsKey a key set it, or a timer that a key had set
 */
/** @typedef {{waits: Wait[], anyTimer: boolean, painting: boolean, paintsKey: boolean, messages: number, beingRead: string[]}} Pending */

/** Longer timers hide toasts or keep sessions alive; they do not finish a step. */
const LONGEST_TIMER = 1500;
const LONGEST_DEBOUNCE = 3000;
/** A timer that fires this often within one step is a loop. */
const LOOP_AFTER = 3;

const clock = performance.now.bind(performance);
const later = window.setTimeout.bind(window);
/** @type {Map<number, Wait>} */
const pending = new Map();
/** How often each function has fired within this step, by its delay and source. @type {Map<string, number>} */
const fired = new Map();
/** @type {Set<string>} */
const loops = new Set();
/** @type {Set<string>} */
const everFired = new Set();
let anyTimer = false;
let lastFrameRequest = -Infinity;
let messages = 0;
const typing = { keys: 0, isNow: false, hasCancelled: false, hasAskedForFrame: false };
/** The timer whose function is running, and how many led to it. @type {{depth: number, isDebounce: boolean, followsKey: boolean} | null} */
let running = null;

/** @param {Event} event */
function noteTyping(event) {
  if (!(event instanceof InputEvent) && /** @type {KeyboardEvent} */ (event).key?.length !== 1) return;
  typing.keys += 1;
  typing.isNow = true;
  later(() => (typing.isNow = false));
}
listen.call(window, "input", noteTyping, true);
listen.call(window, "keyup", noteTyping, true);
listen.call(window, "keydown", () => (typing.hasAskedForFrame = false), true);

/** Masks may handle a key themselves, before any input. */
const isAtKey = () => (running ? running.followsKey : typing.isNow || /^(keydown|keypress|beforeinput)$/.test(window.event?.type ?? ""));

/** @param {boolean} isInterval @returns {(set: Function, self: unknown, args: any[]) => number} */
const watchedTimer = (isInterval) => (set, _self, [callback, asked, ...rest]) => {
  anyTimer ||= !isInterval;
  const delay = Number(asked) || 0;
  const isDebounce = running ? running.isDebounce : typing.isNow;
  const followsKey = !isInterval && isAtKey();
  // A long timer that typing has only set, and not put off, hides a notice.
  const longest = isDebounce && typing.hasCancelled ? LONGEST_DEBOUNCE : LONGEST_TIMER;
  if (typeof callback !== "function" || delay > longest) return set(callback, asked, ...rest);
  const source = Function.prototype.toString.call(callback).slice(0, 200);
  const [key, keys] = [`${delay} ${source}`, typing.keys];
  let depth = running?.depth ?? 0;
  const id = set(() => {
    pending.delete(id);
    everFired.add(source);
    fired.set(key, (fired.get(key) ?? 0) + 1);
    if ((fired.get(key) ?? 0) >= LOOP_AFTER) loops.add(key);
    // A debounce sets itself again for as long as the typing goes on.
    depth = isDebounce && keys !== typing.keys && !isInterval ? 0 : depth + 1;
    running = { depth, isDebounce: isDebounce && depth < LOOP_AFTER, followsKey: followsKey && depth < LOOP_AFTER };
    try {
      Reflect.apply(callback, window, rest);
    } finally {
      running = null;
    }
  }, asked);
  if (isDebounce || followsKey || !loops.has(key)) pending.set(id, { delay, isDebounce, isInterval, followsKey, isFirst: !everFired.has(source) });
  return id;
};
window.setTimeout = wrap(window.setTimeout, watchedTimer(false));
window.setInterval = wrap(window.setInterval, watchedTimer(true));
for (const name of /** @type {const} */ (["clearTimeout", "clearInterval"])) {
  window[name] = wrap(window[name], (clear, _self, [id]) => {
    pending.delete(id);
    typing.hasCancelled ||= typing.isNow && !!id;
    clear(id);
  });
}
window.requestAnimationFrame = wrap(window.requestAnimationFrame, (request, _self, [callback]) => {
  lastFrameRequest = clock();
  typing.hasAskedForFrame ||= isAtKey();
  return request(callback);
});

// UI libraries slice long work by sending messages to themselves.
MessagePort.prototype.postMessage = wrap(MessagePort.prototype.postMessage, (post, port, args) => {
  messages += 1;
  return Reflect.apply(post, port, args);
});

/** Replies whose bodies the page is waiting for. @type {Set<Response>} */
const beingRead = new Set();
for (const name of /** @type {const} */ (["json", "text"])) {
  Response.prototype[name] = wrap(Response.prototype[name], (read, reply) => {
    beingRead.add(reply);
    return Reflect.apply(read, reply, []).finally(() => beingRead.delete(reply));
  });
}

listen.call(window, "proofwalk-step", () => {
  fired.clear();
  anyTimer = typing.hasCancelled = false;
});
listen.call(window, "proofwalk-ask", () => {
  /** @type {Pending} */
  const answer = { waits: [...pending.values()], anyTimer, painting: clock() - lastFrameRequest < 40, paintsKey: typing.hasAskedForFrame, messages, beingRead: [...beingRead].map(({ url }) => url) };
  send.call(window, new CustomEvent("proofwalk-answer", { detail: JSON.stringify(answer) }));
});
