// One test: what it does, its history, and a repair that waits for review.

/** @import { OpenedTest, Page, Proposal, Result, TestRecord } from "./types.js" */
import { el } from "../../report/page/dom.js";
import { STANDINGS, capitalised, standingMark, timeTaken } from "../../report/page/words.js";
import { call, escapedPath, pageAddress, startRun } from "./api.js";
import { action, emptiness, heading, keptFresh, toast, when } from "./parts.js";
import { ROUTES, adviceOn, failingSince, readingOf, recordBadges } from "./reading.js";

const CHANGES = { kept: "", removed: "Was", added: "Now" };

/**
 * @param {URLSearchParams} place
 * @returns {Promise<Page>}
 */
export async function testPage(place) {
  const file = place.get("file") ?? "";
  const body = el("div", "stack");
  const refresh = keptFresh(body, () => call("GET", `tests/${escapedPath(file)}`), testParts);
  await refresh();
  return { title: body.querySelector("h1")?.textContent ?? file, body, refresh };
}

/** @param {OpenedTest} test */
function testParts({ file, version, draft, route, proposal, record }) {
  const title = draft.reading?.title ?? file;
  const remove = async () => {
    if (!confirm(`Delete “${title}” and its recording? This cannot be undone.`)) return;
    await call("DELETE", `tests/${escapedPath(file)}?version=${version}`);
    location.hash = pageAddress("tests");
    toast("The test is deleted.");
  };
  const reading = draft.reading && el("section", "card padded reading", el("h2", "", "The test"), readingOf(draft));
  return [
    heading(
      title,
      el("span", "details", el("span", "", file), route && el("span", "", ROUTES[route])),
      action("tool", "Delete", remove),
      (route === "exact" || route === "replay") && el("a", { class: "tool", href: pageAddress("record", { file }) }, "Record more"),
      el("a", { class: "tool", href: pageAddress("edit", { file }) }, "Edit"),
      draft.reading && el("a", { class: "tool", href: pageAddress("edit", { copy: file }) }, "Copy"),
      draft.reading && action("tool primary", "Run", () => startRun([file])),
    ),
    ...adviceOn(draft),
    proposal && repair(file, proposal),
    el("div", "columns", reading, historyOf(file, record)),
  ];
}

/**
 * @param {string} file
 * @param {Proposal} proposal
 */
function repair(file, { version, changes }) {
  /** @type {(method: "POST" | "DELETE", done: string) => () => Promise<void>} */
  const settle = (method, done) => async () => {
    await call(method, `proposals/${escapedPath(file)}?version=${version}`);
    toast(done);
  };
  const lines = changes.map(({ kind, step }) => el("li", kind, el("b", "", CHANGES[kind]), el("span", "", step)));
  return el(
    "section",
    "card padded stack tight",
    el("h2", "", "A repair waits for your review"),
    el("p", "soft", "The app has changed since this test was recorded. Accept the repair if the change was meant."),
    el("ul", "changes", lines),
    el(
      "div",
      "tools",
      changes.length > 0 && action("tool primary", "Accept the repair", settle("POST", "The recording is updated.")),
      el("a", { class: "tool", href: pageAddress("review") }, changes.length ? "Review each change" : "Rule on the new wording"),
      action("tool", "Discard it", settle("DELETE", "The repair is discarded.")),
    ),
  );
}

/**
 * @param {string} file
 * @param {TestRecord} record
 */
function historyOf(file, record) {
  const { results } = record;
  if (!results.length) return el("section", "card", emptiness("Not run yet", "Its results will be listed here."));
  const ended = results.filter(({ stopped }) => !stopped);
  const passes = ended.filter(({ standing }) => standing === "passed").length;
  /** @param {Result} result */
  const row = ({ run, started, standing, duration_ms, healed, trouble, stopped }) => {
    const link = el("a", { href: pageAddress("run", { id: run, test: file }) }, stopped ? "Stopped" : STANDINGS[standing].word);
    const name = el("p", "name", link, healed && el("span", "badge healed", "Repaired"));
    return el(
      "li",
      "",
      standingMark(stopped ? "never_ran" : standing),
      el("div", "grow", name, trouble && el("p", "trouble", capitalised(trouble))),
      el("p", "details", when(started), el("span", "", timeTaken(duration_ms))),
    );
  };
  const top = el(
    "div",
    "padded stack tight",
    el("div", "name", el("h2", "", "History"), recordBadges(record)),
    failingSince(record),
    ended.length > 1 && [
      el("p", "soft small", `Passed ${passes} of the last ${ended.length} runs. A taller bar took longer.`),
      durations(ended),
    ],
  );
  return el("section", "card", top, el("ul", "rows", results.map(row)));
}

/**
 * The list below it has the same facts for those who cannot see it.
 * @param {Result[]} results
 */
function durations(results) {
  const longest = Math.max(1, ...results.map(({ duration_ms }) => duration_ms));
  const bars = results.map(({ standing, duration_ms }) => {
    const bar = el("i", { class: standing, title: `${STANDINGS[standing].word} in ${timeTaken(duration_ms)}` });
    bar.style.height = `${(100 * duration_ms) / longest}%`;
    return bar;
  });
  return el("div", { class: "chart", "aria-hidden": "true" }, bars.reverse());
}
