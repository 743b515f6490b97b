// Watches the page between steps: whether it is still at work, and what text appears.

import { kindOf } from "./kinds.js";
import { holderOf, linesOf, piecesOf } from "./text.js";
import { forget, lineage, noteAdded, rootListeners, styleOf } from "./tree.js";
import { admitRowsOf, noteTouched, skimAtStart, skimForNews } from "./unread.js";

/** Animations longer than this decorate; they do not finish a step. */
export const LONGEST_ANIMATION = 1500;

/** A new page's own scripts get this long to set it up, so that it is not read twice. */
const FIRST_LOOK = 100;

let changes = 0;
let lastMove = -Infinity;
/** How often each line was on the page when the step began, or since if less. @type {Map<string, number> | null} */
let known = null;
/** @type {Set<string>} */
let reported = new Set();
/** Reported lines that become notices if they go again. @type {Set<string>} */
const fleeting = new Set();
/** The lines reported in this step, without their digits. @type {Set<string>} */
const shapes = new Set();
/** Elements that got new content since the last look. @type {Set<Element>} */
const filled = new Set();
let lookTimer = 0;
let nextLook = 0;

/** @returns {import("./pending.js").Pending} */
export function timers() {
  let answer = { waits: [], anyTimer: false, painting: false, paintsKey: false, messages: 0, beingRead: [] };
  const hear = (/** @type {Event} */ event) => void (answer = JSON.parse(/** @type {CustomEvent} */ (event).detail));
  addEventListener("proofwalk-answer", hear);
  dispatchEvent(new Event("proofwalk-ask"));
  removeEventListener("proofwalk-answer", hear);
  return answer;
}

/** @returns {Promise<void>} */
export const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    // Frames that are out of sight get no animation frames.
    setTimeout(resolve, 100);
  });

/** @returns {Promise<void>} */
export const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve();
    port2.postMessage(null);
  });

export const finiteAnimations = () =>
  document.getAnimations().filter((animation) => {
    const end = Number(animation.effect?.getComputedTiming().endTime);
    return animation.playState === "running" && end <= LONGEST_ANIMATION;
  });

/** Scripts move things by their style, or by scrolling. */
export const isJustMovedByScript = () => performance.now() - lastMove < 40;

/** @param {Element} element @param {boolean} orFloating */
const isNotice = (element, orFloating) =>
  lineage(element).some((each) => kindOf(each) === "message" || (orFloating && styleOf(each).position === "fixed"));

/** @param {string} line */
const shapeOf = (line) => line.replace(/\d+/g, "0");

/** @param {string[]} lines */
function tally(lines) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** @param {import("./tree.js").Skim} skim */
const currentPieces = (skim) => (document.documentElement ? piecesOf(document.documentElement, { skim }) : []);

/** @param {string[]} lines they were there when the step began */
function countAsKnown(lines) {
  for (const line of lines) known?.set(line, (known.get(line) ?? 0) + 1);
}

/** What is about to be used is watched, even deep in a long list. @param {Element} element */
export const watchAround = (element) => countAsKnown(admitRowsOf(element));

/** Reports each line that has appeared since the step began. */
function look() {
  clearTimeout(lookTimer);
  lookTimer = 0;
  if (document.readyState === "loading") return;
  const began = performance.now();
  forget();
  const pieces = currentPieces(known ? skimForNews(countAsKnown) : skimAtStart());
  const counts = tally(linesOf(pieces));
  const before = known;
  // A notice that replaces the same words is still a new notice; a redrawn page is not.
  const written = [...filled].slice(0, 4).flatMap((element) => (element.isConnected && element.childElementCount < 4 ? linesOf(piecesOf(element)) : []));
  const rewritten = new Set(written).size === 1 ? written : [];
  const fresh = [...counts].filter(([line, count]) => !reported.has(line) && (count > (before?.get(line) ?? 0) || rewritten.includes(line)));
  for (const [line, count] of before ?? []) before?.set(line, Math.min(count, counts.get(line) ?? 0));
  filled.clear();
  const vanished = [...fleeting].filter((line) => !counts.has(line));
  for (const line of vanished) fleeting.delete(line);
  if (fresh.length || vanished.length) {
    const brief = !!before && fresh.length <= 4;
    const notices = linesOf(pieces.filter(({ node }) => !node || isNotice(holderOf(node), brief)));
    const fading = finiteAnimations().length > 0;
    const mayVanish = fading || timers().anyTimer;
    const lines = fresh.slice(0, 2000).map(([text]) => {
      // A clock or a counter keeps replacing itself, and announces nothing.
      const isNews = !shapes.has(shapeOf(text)) || !/\d/.test(text) ;
      const notice = isNews && notices.some((each) => text.includes(each));
      if (isNews && brief && !notice) fleeting.add(text);
      reported.add(text);
      shapes.add(shapeOf(text));
      return { text, notice, pictured: mayVanish && (notice || (isNews && brief)) };
    });
    proofwalkAppeared(JSON.stringify({ lines, vanished, newPage: !before, fading }));
  }
  known ??= counts;
  // Looking must not take more than a fifth of the page's time.
  nextLook = performance.now() + (performance.now() - began) * 4;
  if (finiteAnimations().length) lookSoon(40);
}

/** @param {number} delay */
function lookSoon(delay) {
  lookTimer ||= setTimeout(look, Math.max(delay, known ? 0 : FIRST_LOOK, Math.min(nextLook - performance.now(), 120)));
}

const observer = new MutationObserver((records) => {
  changes += 1;
  for (const record of records.slice(0, 50)) {
    if (record.attributeName === "style") lastMove = performance.now();
    if (known) for (const node of record.addedNodes) if (node.isConnected && node.textContent?.trim()) filled.add(holderOf(node));
  }
  if (document.readyState !== "loading") records.forEach(noteChange);
  lookSoon(0);
});

/** @param {MutationRecord} record */
function noteChange({ target, addedNodes }) {
  for (const node of addedNodes) noteAdded(node);
  for (const node of [target, ...addedNodes]) noteTouched(node);
}

/** @param {Node} root */
const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });

export function startWatching() {
  observe(document);
  rootListeners.push(observe);
  addEventListener("DOMContentLoaded", () => lookSoon(0));
  addEventListener("scroll", () => (lastMove = performance.now()), true);
  addEventListener("scrollend", () => (lastMove = -Infinity), true);
  addEventListener("animationstart", () => lookSoon(40), true);
  addEventListener("transitionrun", () => lookSoon(40), true);
}

/** Starts a step: what is on the page now does not count as appearing. Gives those lines. */
export function beginStep() {
  clearTimeout(lookTimer);
  lookTimer = 0;
  const lines = linesOf(currentPieces(skimAtStart()));
  known = tally(lines);
  reported = new Set();
  for (const set of [filled, fleeting, shapes]) set.clear();
  dispatchEvent(new Event("proofwalk-step"));
  return lines;
}

/** Messages that the page had sent itself when it was last asked. */
let messagesSeen = 0;

/** Whether the page is doing long work in slices. */
async function isSlicing() {
  const before = timers().messages;
  if (before === messagesSeen) return false;
  await nextTask();
  await nextTask();
  messagesSeen = timers().messages;
  if (messagesSeen === before) return false;
  messagesSeen = -1;
  return true;
}

/**
 * Whether the page has work in hand.
 * @param {{longestTimer: number, debounces: boolean, thorough: boolean}} question
 */
export async function isBusy({ longestTimer, debounces, thorough }) {
  // A sandboxed frame runs no tasks, and all frames share the top one's queue.
  if (window === top) {
    await nextTask();
    if (timers().painting) await nextFrame();
    if (longestTimer >= 0 && (await isSlicing())) return true;
  }
  // An interval that typing did not set is most often a clock or a poll.
  const waiting = timers().waits.some(({ delay, isDebounce, isInterval }) =>
    (isDebounce && debounces) || (delay <= longestTimer && (isDebounce || thorough || !isInterval)));
  const busy = document.readyState === "loading" || waiting || (thorough && finiteAnimations().length > 0);
  if (!busy && (lookTimer || !known)) look();
  return busy;
}

/** A number that differs whenever the document has changed. */
export const version = () => changes;
