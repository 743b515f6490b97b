// The findings: which business rules broke, what waits for an answer, and what is not covered.

/** @import { Finding, FindingsData, Hit, RuleState, Standing } from "./types.js" */
import { el, localAddress } from "./dom.js";
import { picture } from "./pictures.js";
import { addressWith } from "./place.js";
import { counted } from "./words.js";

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

/**
 * One failure, with the rules that its test names.
 * @param {Hit} hit
 * @param {string[]} rules
 */
function failureRow(hit, rules) {
  return el(
    "li",
    "hit",
    el(
      "div",
      "",
      caseLink(hit),
      el("p", "", el("span", "soft", "Expected: "), hit.expected),
      el("p", "", el("span", "soft", "Actual: "), hit.actual),
      el("p", "", el("span", "soft", rules.length > 1 ? "Breaks at least one of: " : "Breaks: "), rules.join(", ")),
    ),
    picture(hit.evidence, `Evidence: ${hit.expected}`),
  );
}

/** @param {Finding[]} rules */
function failureRows(rules) {
  /** @type {Map<string, { hit: Hit, named: string[] }>} */
  const failures = new Map();
  for (const { rule, hits } of rules.filter(({ state }) => state === "broken")) {
    for (const hit of hits) {
      const key = JSON.stringify(hit);
      failures.set(key, { hit, named: [...(failures.get(key)?.named ?? []), rule] });
    }
  }
  return [...failures.values()].map(({ hit, named }) => failureRow(hit, named));
}

/** @param {Finding} finding */
function findingRow({ rule, text, state, is_suspect, hits, remarks, triage, asked }) {
  const [word, tone] = is_suspect ? ["Suspect", "unresolved"] : RULE_STATES[state];
  return el(
    "li",
    "finding",
    el("span", `badge ${tone}`, word),
    el(
      "div",
      "",
      el("p", "", el("b", "", rule), " ", text),
      state !== "broken" && hits.map((hit) => el("p", "small", caseLink(hit), ": ", hit.actual)),
      triage && el("p", "", el("span", "soft", "Triage: "), triage),
      asked.map((question) => el("p", "", el("span", "soft", "Question "), question)),
      remarks.map((remark) => el("p", "soft small", remark)),
    ),
  );
}

/**
 * It starts folded, since the tests below it show each failure too.
 * @param {FindingsData} findings
 */
export function findingsSection({ totals, notes, rules }) {
  const failures = failureRows(rules);
  const questions = rules.flatMap(({ asked }) => asked).length;
  const counts = [failures.length > 0 && counted(failures.length, "failure"), questions > 0 && counted(questions, "open question"), totals];
  return el(
    "section",
    { class: "findings card padded", "aria-label": "Findings" },
    el(
      "details",
      "",
      el("summary", "", el("b", "", "Findings"), " ", el("span", "soft", counts.filter(Boolean).join(" · "))),
      notes.map((note) => el("p", "soft small", note)),
      failures.length > 0 && el("ul", "", failures),
      el("ul", "", rules.map(findingRow)),
      el(
        "p",
        "details",
        ["findings.md", "findings.csv"].map((name) => el("span", "", el("a", { href: localAddress(name) ?? "", download: name }, name))),
      ),
    ),
  );
}
