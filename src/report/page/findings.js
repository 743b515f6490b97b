// The findings: which business rules broke, what waits for an answer, and what is not covered.

/** @import { Finding, FindingsData, Hit, RuleState, Standing } from "./types.js" */
import { el } from "./dom.js";
import { picture } from "./pictures.js";
import { addressWith } from "./place.js";

/** @type {Record<RuleState, [string, Standing]>} */
const RULE_STATES = {
  broken: ["Broken", "failed"],
  unresolved: ["Unresolved", "unresolved"],
  blocked: ["Blocked", "unresolved"],
  no_case: ["No case", "never_ran"],
  not_run: ["Not run", "never_ran"],
  held: ["Held", "passed"],
};

/** @param {Hit} hit */
function caseLink(hit) {
  return el("a", { href: addressWith({ test: hit.file }, { show: "", q: "", test: "", attempt: "" }) }, hit.case);
}

/** @param {Hit} hit */
function hitRow(hit) {
  return el(
    "div",
    "hit",
    el(
      "div",
      "",
      caseLink(hit),
      el("p", "", el("span", "soft", "Expected: "), hit.expected),
      el("p", "", el("span", "soft", "Actual: "), hit.actual),
    ),
    picture(hit.evidence, `Evidence: ${hit.expected}`),
  );
}

/** @param {Finding} finding */
function findingRow({ rule, text, state, hits, remarks, triage, asked }) {
  const [word, tone] = RULE_STATES[state];
  return el(
    "li",
    "finding",
    el("span", `badge ${tone}`, word),
    el(
      "div",
      "",
      el("p", "", el("b", "", rule), " ", text),
      hits.map((hit) => (state === "broken" ? hitRow(hit) : el("p", "small", caseLink(hit), ": ", hit.actual))),
      triage && el("p", "", el("span", "soft", "Triage: "), triage),
      asked.map((question) => el("p", "", el("span", "soft", "Question "), question)),
      remarks.map((remark) => el("p", "soft small", remark)),
    ),
  );
}

/** @param {FindingsData} findings */
export function findingsSection({ totals, notes, rules }) {
  const urgent = rules.filter(({ state, asked }) => state === "broken" || asked.length > 0);
  const others = rules.filter((finding) => !urgent.includes(finding));
  return el(
    "section",
    { class: "findings card padded", "aria-label": "Findings" },
    el(
      "details",
      { open: urgent.length > 0 ? "open" : "" },
      el("summary", "", el("b", "", "Findings"), " ", el("span", "soft", totals)),
      notes.map((note) => el("p", "soft small", note)),
      el("ul", "", urgent.map(findingRow)),
      others.length > 0 &&
        el(
          "details",
          { open: urgent.length > 0 ? "" : "open" },
          el("summary", "", "Coverage of the other rules"),
          el("ul", "", others.map(findingRow)),
        ),
      el(
        "p",
        "details",
        ["findings.md", "findings.csv"].map((name) => el("span", "", el("a", { href: `./${name}` }, name))),
      ),
    ),
  );
}
