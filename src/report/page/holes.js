// Planted faults: the holes of the whole run, and what one test noticed.

/** @import { Fault, FaultOutcome, Hole, HolesData, Standing, Trials } from "./types.js" */
import { el } from "./dom.js";
import { picture } from "./pictures.js";
import { addressWith } from "./place.js";
import { capitalised } from "./words.js";

/** The most urgent first. @type {Record<FaultOutcome, [string, Standing]>} */
const FAULT_OUTCOMES = {
  unnoticed: ["Unnoticed", "failed"],
  not_judged: ["Not judged", "unresolved"],
  noticed: ["Noticed", "passed"],
  ignored: ["Ignored", "never_ran"],
};

/** @param {string} file */
function testLink(file) {
  return el("a", { href: addressWith({ test: file }, { show: "", q: "", test: "", attempt: "" }) }, file);
}

/** Puts what stands between backticks in code type. @param {string} text */
function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? el("code", "", part) : part));
}

/**
 * @param {Fault} fault
 * @param {[string, string]} badge Its word and its tone.
 * @param {Node | false} [about] A line about the tests.
 */
function faultRow(fault, [word, tone], about) {
  const isHole = fault.outcome === "unnoticed";
  const told = el(
    "div",
    "",
    el("p", "", el("b", "", capitalised(fault.name))),
    about,
    el("p", "soft small", `At step ${fault.step}: ${fault.step_text}`),
    el("p", "", fault.what, isHole && " The test still passes."),
    fault.why && el("p", "small", capitalised(fault.why)),
    isHole && el("p", "", el("span", "soft", "To close it: "), withCode(fault.remedy)),
    isHole &&
      el("p", "soft small", "If it is not this test's business, add: ", el("code", "", `Ignored fault: ${fault.name}`)),
  );
  const shown = el("div", "hit", told, picture(fault.picture, capitalised(fault.name)));
  return el("li", "finding", el("span", `badge ${tone}`, word), shown);
}

/** @param {Hole} hole */
function holeRow(hole) {
  const others = hole.covered_by.flatMap((file, index) => [index ? ", " : ". Noticed by ", testLink(file)]);
  const about = el("p", "small", "In ", testLink(hole.test), others);
  return faultRow(hole, others.length ? ["Covered", "healed"] : ["Hole", "failed"], about);
}

/** @param {HolesData} data */
export function holesSection({ totals, holes }) {
  const open = holes.filter(({ covered_by }) => covered_by.length === 0);
  const covered = holes.filter(({ covered_by }) => covered_by.length > 0);
  return el(
    "section",
    { class: "findings card padded", "aria-label": "Holes" },
    el(
      "details",
      { open: open.length > 0 ? "open" : "" },
      el("summary", "", el("b", "", "Would the tests notice?"), " ", el("span", "soft", totals)),
      el("p", "soft small", "Each passing test was replayed with one fault at a time. A hole is a fault that no test noticed."),
      el("ul", "", open.map(holeRow)),
      covered.length > 0 &&
        el("details", "", el("summary", "", "Unnoticed by one test, and noticed by another"), el("ul", "", covered.map(holeRow))),
    ),
  );
}

/** @param {Trials} trials */
export function trialsCard({ not_scored, faults, left_alone }) {
  const order = Object.keys(FAULT_OUTCOMES);
  const sorted = [...faults].sort((a, b) => order.indexOf(a.outcome) - order.indexOf(b.outcome));
  return el(
    "div",
    "faults card padded",
    not_scored && el("p", "", `Not scored, since ${not_scored}.`),
    !not_scored && faults.length === 0 && el("p", "soft", "It meets nothing that a fault could be planted in."),
    el("ul", "", sorted.map((fault) => faultRow(fault, FAULT_OUTCOMES[fault.outcome]))),
    left_alone.map((write) => el("p", "soft small", `Left alone: ${write}.`)),
  );
}
