// The report's words and figures, for readers who do not write code.

/** @import { Reason, Standing, Test, Verdict } from "./types.js" */
import { el, icon } from "./dom.js";

/**
 * The most urgent first.
 * @type {Record<Standing, { word: string, meaning: string }>}
 */
export const STANDINGS = {
  failed: { word: "Failed", meaning: "The app did not do what the test expects." },
  unresolved: { word: "Unresolved", meaning: "It could not be proven right or wrong. This is not a pass." },
  never_ran: { word: "Never ran", meaning: "The run ended before these tests began." },
  flaky: { word: "Flaky", meaning: "Passed, but not in every attempt." },
  passed: { word: "Passed", meaning: "Every step was done and every validation was proven." },
};

/** @type {Record<Verdict, Standing>} */
export const STANDING_OF = { pass: "passed", fail: "failed", unresolved: "unresolved" };

/** @type {Record<Reason, string>} */
export const REASONS = {
  held: "",
  contradicted: "The app showed something else",
  changed: "It changed since it was recorded",
  unproven: "No proof was found",
  disputed: "The referee did not agree",
  ambiguous: "It could not be decided",
  uncheckable: "No check can say this",
  needs_judging: "It looks different and needs a model to judge",
  not_reached: "The test stopped before this",
};

export const GRADES = {
  checked: { word: "Checked", meaning: "proofwalk itself compared what was expected with what the app showed." },
  judged: { word: "Judged", meaning: "Partly about looks, so a model's opinion counts beside the checks." },
};

export const MODES = { exact: "Written in the test", replay: "From a recording", agent: "Chosen by a model" };

/** @param {Standing} standing */
export function standingMark(standing) {
  const label = { class: `mark ${standing}`, role: "img", "aria-label": STANDINGS[standing].word };
  return el("span", label, icon(standing));
}

/** @param {Test} test */
export function nameOf(test) {
  return test.title.trim() || test.file;
}

/** @param {string} text */
export function capitalised(text) {
  return text.replace(/^[a-z](?=[a-z]*(\s|$))/, (letter) => letter.toUpperCase());
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} ms */
export function timeTaken(ms) {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** @param {number} cost */
export function dollars(cost) {
  return `$${cost.toFixed(cost < 1 ? 4 : 2)}`;
}

/**
 * The first thing that went wrong, or nothing.
 * @param {Test} test
 */
export function troubleOf(test) {
  const failed = test.validations.find(({ verdict }) => verdict === "fail");
  const open = test.validations.find(({ verdict }) => verdict === "unresolved");
  return failed?.why ?? test.obstacle?.why ?? open?.why ?? "";
}
