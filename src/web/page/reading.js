// Shows a test as proofwalk reads it, and its record.

/** @import { Draft, Sentence, TestRecord } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { STANDINGS, counted } from "../../report/page/words.js";
import { pageAddress } from "./api.js";
import { notice, when } from "./parts.js";

export const ROUTES = { exact: "Exact steps", replay: "Recorded", model: "Needs a model" };
const TREND_LENGTH = 10;

/** @param {Sentence} sentence */
function sentenceItem({ text, exact, flow }) {
  const source = flow && el("a", { class: "small", href: pageAddress("edit", { file: flow }) }, "shared flow");
  const kind = exact ? el("span", "badge never_ran", "Exact") : el("span", "badge healed", "Own words");
  return el("li", "", el("span", "", text), source, kind);
}

/** @param {Draft} draft */
export function readingOf({ reading }) {
  if (!reading) return [];
  const { entry_url, mailboxes, instructions, validations } = reading;
  return [
    el("h3", "label", "Starts at"),
    el("p", "", el("code", "", entry_url), mailboxes.length > 0 && ` with the mailbox ${mailboxes.join(", ")}`),
    instructions.length > 0 && el("h3", "label", "Does"),
    instructions.length > 0 && el("ol", "sentences", instructions.map(sentenceItem)),
    el("h3", "label", "Must be true"),
    el("ol", "sentences", validations.map(sentenceItem)),
  ];
}

/** @param {Draft} draft */
export function adviceOn({ problem, marks, hints }) {
  const marked = marks.map(({ line, message, is_error, mended }) => {
    const words = el("p", "", line !== null && el("b", "", `Line ${line}: `), message, mended && ` As an exact step: ${mended}`);
    return notice(is_error ? "failed" : "unresolved", icon("warning"), words);
  });
  return [
    !marks.length && problem && notice("failed", icon("warning"), el("pre", "", problem)),
    ...marked,
    ...hints.map((hint) => notice("unresolved", icon("message"), el("p", "", hint))),
  ];
}

/**
 * The latest results, oldest first. Height tells them apart as well as colour.
 * @param {TestRecord} record
 */
export function trendOf({ results }) {
  const latest = results.filter(({ stopped }) => !stopped).slice(0, TREND_LENGTH).reverse();
  const passes = latest.filter(({ standing }) => standing === "passed").length;
  const label = latest.length ? `Passed ${passes} of the last ${counted(latest.length, "run")}` : "No runs yet";
  const bars = latest.map(({ standing }) => el("i", { class: standing, title: STANDINGS[standing].word }));
  return el("span", { class: "trend", role: "img", "aria-label": label }, bars);
}

/** @param {TestRecord} record */
export function failingSince({ failing_since, last_passed, latest }) {
  if (!failing_since) return null;
  const lead = latest?.standing === "failed" ? "Failing since " : "Not passing since ";
  return el("span", "", lead, when(failing_since), last_passed && [", last passed ", when(last_passed)]);
}

/** @param {TestRecord} record */
export function recordBadges({ flaky, edited_since }) {
  const why = "Its result keeps changing, though the test has not.";
  return [
    flaky && el("span", { class: "badge flaky", title: why }, icon("flaky"), "Flaky"),
    edited_since && el("span", "badge never_ran", "Edited since its last run"),
  ];
}
