// Follows text into a field key by key, and says what became of it.

import { kindOf, takesText } from "./kinds.js";
import { obstructed } from "./reach.js";
import { isDisplayed } from "./sight.js";
import { CODE_EDITORS } from "./text.js";
import { elementOf, focused, forget, select } from "./tree.js";
import { nextFrame, nextTask, timers } from "./watch.js";
import { fold } from "./words.js";

/**
 * @typedef {object} Entry
 * @property {HTMLInputElement} field what has the keys, which may also be an editor or a frame
 * @property {string} before
 * @property {boolean} isBox
 * @property {boolean} isReadBack its value is all that it shows, unlike the hidden field of an editor or a terminal
 * @property {number} messages
 * @property {boolean} [hasChanged]
 * @property {boolean} [isInterrupted]
 */

/** The longest timers that are left to run between keys, in milliseconds. Longer ones wait for the typing to end. */
const KEY_PAUSE = 40;
const KEY_PAUSE_OF_A_MASK = 150;
/** How many frames a field gets to take the focus back. */
const FRAMES_TO_RETURN = 20;

/** @type {Entry} */
let entry;

/** What no mask adds or takes away. @param {string} text */
const lettersAndDigits = (text) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");

/** A sign or a decimal point is no mere punctuation. @param {string} typed @param {string} held with the same digits */
function isOtherNumber(typed, held) {
  const formOf = (/** @type {string} */ number) => [/^\D*[-−–]/.test(number), /[.,](\d{1,2})\D*$/.exec(number)?.[1].length].join();
  const lostItsPoint = /\d[.,]\d/.test(typed) && !/\d\D\d/.test(held);
  return /^\P{L}*\d\P{L}*$/u.test(typed) && (formOf(typed) !== formOf(held) || lostItsPoint);
}

/** @param {HTMLInputElement} field */
const contentOf = (field) => String(field.value ?? field.textContent);

/** @param {HTMLInputElement} field */
const isFull = (field) => field.maxLength > 0 && field.value.length >= field.maxLength;

/** Whether no script could notice single keys in the focused field. @param {HTMLInputElement} field */
const isUnheard = (field) =>
  /^(text|email|password|search|tel|url|textarea)$/.test(field.type) && field.getRootNode() === document &&
  !dispatchEvent(new Event("proofwalk-unheard", { cancelable: true }));

/** What has the keys after a click on the element. @param {{id: number}} question */
export function keyboardAt({ id }) {
  const element = elementOf(id);
  let active = focused();
  // A frame's editor and the page around it may both be slow to pass the focus on.
  if (active !== element && takesText(element) && !(active && takesText(active))) {
    /** @type {HTMLElement} */ (element).focus();
    active = focused();
  }
  if (!active || !(takesText(active) || active.localName === "iframe")) {
    return element.matches(":disabled") ? obstructed("disabled", "it is disabled") : obstructed("unsuitable", "it does not take typing");
  }
  const field = /** @type {HTMLInputElement} */ (active);
  if (field.readOnly || active.ariaReadOnly === "true") return obstructed("read_only", "it is read-only");
  const isInput = active instanceof HTMLInputElement || active instanceof HTMLTextAreaElement;
  const isPlainInput = isInput && !field.closest(CODE_EDITORS);
  const isBox = isInput && ((field.maxLength > 0 && field.maxLength <= 4) || (field.offsetWidth < 70 && kindOf(field) === "field"));
  entry = { field, before: contentOf(field), isBox, isReadBack: isPlainInput && isDisplayed(field) && field.offsetWidth > 20, messages: timers().messages };
  return { isBox, isEmpty: isPlainInput && !field.value && !field.validity.badInput, isUnheard: isInput && isUnheard(field) };
}

/** Lets the page do what it has put off from the last key, such as moving a mask's caret. @param {number} longest */
async function awaitKeyWork(longest) {
  const until = performance.now() + longest * 3;
  const awaitTimers = async () => {
    const isDue = () => timers().waits.some(({ delay, followsKey }) => followsKey && delay <= longest);
    while (isDue() && performance.now() < until) await new Promise((resolve) => setTimeout(resolve));
  };
  const { messages } = timers();
  if (messages !== entry.messages) await nextTask();
  entry.messages = messages;
  await awaitTimers();
  if (timers().paintsKey) await nextFrame().then(awaitTimers);
}

/** In a row of small boxes: lets the page pass the focus on, and types over what the next box holds. */
async function awaitNextBox() {
  const box = entry.field;
  for (let frames = isFull(box) ? 12 : 2; frames > 0 && focused() === box; frames--) await nextFrame();
  const next = focused();
  if (next === box) return;
  entry.isReadBack = false;
  if (next instanceof HTMLInputElement) (entry.field = next).select();
}

/** Whether the next key would go where a person expects it. @param {string} sent */
function keepsTheKeys(sent) {
  forget();
  const { field } = entry;
  const active = /** @type {HTMLInputElement | null} */ (focused());
  if (active === field) return !field.readOnly && !field.disabled;
  if (!active || !takesText(active)) return false;
  const isTwin = (!field.isConnected || !isDisplayed(field) || !!lettersAndDigits(sent)) && lettersAndDigits(contentOf(active)).includes(lettersAndDigits(sent));
  // A card's number passes the focus on to its expiry date.
  const fields = select(document.documentElement, "input,textarea").filter((each) => takesText(each) && isDisplayed(each));
  const isNext = fields.includes(field) && fields[fields.indexOf(field) + 1] === active;
  if (!isTwin && !isNext && field.isConnected) return false;
  entry.isReadBack &&= isTwin || !isNext;
  entry.field = active;
  return true;
}

/** Waits until the page is ready for another key. False if none may be sent. @param {{sent: string, isLast: boolean}} question */
export async function afterKey({ sent, isLast }) {
  const noteChange = () => (entry.hasChanged ||= contentOf(entry.field) !== entry.before);
  noteChange();
  await awaitKeyWork(entry.isReadBack && contentOf(entry.field) !== sent ? KEY_PAUSE_OF_A_MASK : KEY_PAUSE);
  noteChange();
  if (isLast) return false;
  if (entry.isBox) return awaitNextBox().then(() => true);
  for (let frames = FRAMES_TO_RETURN; frames > 0; frames--) {
    if (keepsTheKeys(sent)) return true;
    if (isFull(entry.field)) return false;
    await nextFrame();
  }
  entry.isInterrupted = true;
  return false;
}

/** @param {{text: string}} question @returns {"held" | "altered" | "garbled" | "ignored" | "kept_its_value" | "interrupted"} */
export function typedOutcome({ text }) {
  const { field, before, isReadBack, hasChanged, isInterrupted } = entry;
  if (isInterrupted) return "interrupted";
  if (!isReadBack || !field.isConnected || field.value === text) return "held";
  const [now, wanted, old] = [field.value, text, before].map(lettersAndDigits);
  if (!wanted) return now || text ? "altered" : "held";
  if (now === wanted) return isOtherNumber(text, field.value) ? "altered" : "held";
  if (!hasChanged && field.value === before) {
    // A number stays as it is when it is given letters, or one beyond its limits.
    return !old ? "ignored" : /^\d+$/.test(old) ? "altered" : "kept_its_value";
  }
  const isScrambled = [...now].sort().join() === [...wanted].sort().join();
  // A field of tags gives up each word at the comma after it.
  const lostItsStart = !!now && wanted.endsWith(now) && !text.split(/[\s,;]+/).some((_, at, words) => lettersAndDigits(words.slice(at).join("")) === now);
  return isScrambled || lostItsStart ? "garbled" : "altered";
}
