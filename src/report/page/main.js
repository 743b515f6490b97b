// The run's page: totals, filters and the list of tests. Only the chosen test is drawn in full.

/** @import { Place } from "./place.js" */
/** @import { Entry, PageData, Standing } from "./types.js" */
import { button, el, embedded, icon } from "./dom.js";
import { findingsSection } from "./findings.js";
import { holesSection } from "./holes.js";
import { addressWith, currentPlace, slideTo } from "./place.js";
import { remarkBadges, testPage } from "./test.js";
import { STANDINGS, counted, dollars, nameOf, standingMark, timeTaken, troubleOf } from "./words.js";

/** @type {PageData} */
const { run, standings, reruns, findings, files, holes } = JSON.parse(document.getElementById("data")?.textContent ?? "");
for (const [path, content] of Object.entries(files)) embedded.set(path, content);
const ORDER = /** @type {Standing[]} */ (Object.keys(STANDINGS));
/** @type {Entry[]} */
const entries = run.tests
  .map((test, index) => ({ run, test, standing: standings[index], rerun: reruns[index] }))
  .sort(
    (a, b) => ORDER.indexOf(a.standing) - ORDER.indexOf(b.standing) || Number(b.test.healed) - Number(a.test.healed),
  );
const rows = new Map(entries.map((entry) => [entry, testRow(entry)]));
/** @type {Map<Entry, string>} */
const searchTexts = new Map();

const filters = filterLinks();
const searchBox = el("input", { type: "search", placeholder: "Search tests", "aria-label": "Search tests" });
const list = el("nav", { class: "tests card", "aria-label": "Tests" });
const detail = el("div", "detail");
/** @type {{ listed: Entry[], chosen?: Entry, place?: Place }} */
let drawn = { listed: [] };

/**
 * @param {Entry} entry
 * @param {string} filter
 */
function fits({ test, standing }, filter) {
  return !filter || filter === standing || (filter === "healed" && test.healed) || (filter === "flaky" && test.flaky);
}

/**
 * @param {Entry} entry
 * @param {string} query
 */
function mentions(entry, query) {
  const { test } = entry;
  let text = searchTexts.get(entry);
  if (text === undefined) {
    const validations = test.validations.flatMap(({ text, why, checks }) => [
      text,
      why,
      ...checks.map(({ observed }) => observed),
    ]);
    const steps = test.steps.flatMap((step) => [
      step.text,
      ...step.mails.map(({ subject }) => subject),
      ...step.announcements.map(({ text }) => text),
      ...step.console_errors,
      ...step.failed_requests,
    ]);
    const about = [test.title, test.file, test.obstacle?.why, ...test.tags, ...test.rules];
    text = [...about, ...validations, ...steps].join("\n").toLowerCase();
    searchTexts.set(entry, text);
  }
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** @param {Standing} standing */
function countOf(standing) {
  return standings.filter((other) => other === standing).length;
}

/** @returns {[Standing, string]} */
function headline() {
  const all = counted(entries.length, "test");
  /** @param {number} count */
  const some = (count) => (entries.length === 1 ? "The test" : `${count} of ${all}`);
  const open = countOf("unresolved");
  const known = run.tests.filter((test) => test.known_failure).length;
  if (countOf("failed") > known) return ["failed", `${some(countOf("failed"))} failed`];
  if (run.interrupted) return ["unresolved", "The run was interrupted"];
  if (open) return ["unresolved", `${some(open)} ${open === 1 ? "is" : "are"} unresolved`];
  if (countOf("never_ran")) return ["unresolved", `${some(countOf("never_ran"))} never ran`];
  if (entries.length === 0) return ["unresolved", "No tests ran"];
  if (known) return ["unresolved", `${some(known)} failed, as was known`];
  const holeCount = holes?.holes.filter(({ covered_by }) => covered_by.length === 0).length;
  if (holeCount) return ["unresolved", `${counted(holeCount, "planted fault")} went unnoticed`];
  if (countOf("flaky")) return ["flaky", `${some(countOf("flaky"))} passed only some of the time`];
  return ["passed", entries.length === 1 ? "The test passed" : `All ${all} passed`];
}

function runFacts() {
  const attempts = run.tests.flatMap((test) => [test, ...test.attempts]);
  const calls = attempts.reduce((sum, attempt) => sum + attempt.model_calls, 0);
  const cost = attempts.reduce((sum, attempt) => sum + (attempt.cost ?? 0), 0);
  const referee = run.referee && run.referee !== run.model ? `, refereed by ${run.referee}` : "";
  return [
    new Date(run.started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
    `Took ${timeTaken(run.duration_ms)}`,
    run.base_url,
    calls ? `${counted(calls, "call")} to ${run.model ?? "a model"}${referee}` : "No model calls",
    cost > 0 && dollars(cost),
  ].map((fact) => fact && el("span", "", fact));
}

function warningsNotice() {
  const items = run.warnings.map((warning) => el("li", "", warning));
  return el(
    "section",
    "notice unresolved",
    el("div", "", el("h3", "", counted(items.length, "warning")), el("ul", "bullets", items)),
  );
}

/** @param {string} output */
function appOutput(output) {
  const text = el("pre", { tabindex: "0" }, output || "It printed nothing.");
  return el("details", "app-output card", el("summary", "", "What the app printed"), text);
}

function masthead() {
  const [standing, words] = headline();
  const shares = ORDER.filter(countOf).map((share) => el("span", { class: share, style: `flex: ${countOf(share)}` }));
  const theme = button({ class: "tool", "aria-label": "Switch between light and dark" }, switchTheme, icon("theme"));
  return el(
    "header",
    "masthead",
    el("div", "brand", el("p", "", el("b", "", "proofwalk"), " test report"), theme),
    el("div", "outcome", standingMark(standing), el("div", "", el("h1", "", words), el("p", "details", runFacts()))),
    run.interrupted &&
      el("p", "notice unresolved", "This run was interrupted. The report shows what had finished by then."),
    run.warnings.length > 0 && warningsNotice(),
    run.app_output !== null && appOutput(run.app_output),
    el("div", { class: "shares", "aria-hidden": "true" }, shares),
    el("nav", { class: "filters", "aria-label": "Filter by result" }, [...filters.values()]),
  );
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

function filterLinks() {
  const kinds = {
    "": { word: "All", meaning: "" },
    ...STANDINGS,
    healed: { word: "Repaired", meaning: "The recorded steps had to be repaired, and a referee agreed." },
  };
  /** @type {Map<string, HTMLAnchorElement>} */
  const links = new Map();
  for (const [filter, { word, meaning }] of Object.entries(kinds)) {
    const count = entries.filter((entry) => fits(entry, filter)).length;
    if (count === 0 && !["", "failed", "passed"].includes(filter)) continue;
    const attributes = { class: `filter ${count ? filter : ""}`, title: meaning };
    links.set(filter, el("a", attributes, el("b", "", String(count)), " ", word));
  }
  return links;
}

/** @param {Entry} entry */
function testRow(entry) {
  const { test, standing } = entry;
  const remark = standing === "flaky" ? `Flaky. ${STANDINGS.flaky.meaning}` : troubleOf(test);
  return el(
    "a",
    "row",
    standingMark(standing),
    el(
      "span",
      "told",
      el("span", "name", nameOf(test), " ", remarkBadges(entry)),
      remark && el("span", "remark", remark),
    ),
    test.duration_ms > 0 && el("span", "time", timeTaken(test.duration_ms)),
  );
}

/** @param {Place} place */
function drawList(place) {
  for (const [show, link] of filters) {
    link.href = addressWith({ show, test: "", attempt: "" }, place);
    link.ariaCurrent = show === place.show ? "true" : null;
  }
  if (searchBox.value !== place.q) searchBox.value = place.q;
  const listed = entries.filter((entry) => fits(entry, place.show) && (!place.q || mentions(entry, place.q)));
  const links = listed.flatMap((entry) => {
    const row = rows.get(entry);
    row?.setAttribute("href", addressWith({ test: entry.test.file, attempt: "" }, place));
    return row ?? [];
  });
  list.replaceChildren(...(links.length > 0 ? links : [nothingListed(place)]));
  return listed;
}

/** @param {Place} place */
function nothingListed({ q }) {
  if (entries.length === 0) return el("p", "empty", "This run had no tests.");
  const words = q ? `No test here mentions “${q}”. ` : "No test ended this way. ";
  return el("p", "empty", words, el("a", { href: "#" }, "Show all tests"));
}

function draw() {
  const place = currentPlace();
  const before = drawn;
  const sameList = place.show === before.place?.show && place.q === before.place.q;
  const listed = sameList ? before.listed : drawList(place);
  const named = entries.find(({ test }) => test.file === place.test);
  const chosen = named ?? listed.at(0);
  drawn = { listed, chosen, place };
  document.body.classList.toggle("reading", Boolean(named));
  if (chosen !== before.chosen || place.attempt !== before.place?.attempt || !sameList) {
    const focusedId = document.activeElement?.id;
    detail.replaceChildren(chosen ? testPage(chosen, place.attempt) : "");
    if (focusedId) document.getElementById(focusedId)?.focus();
  }
  for (const [entry, row] of rows) row.ariaCurrent = entry === chosen ? "true" : null;
  if (chosen && place.test !== (before.place?.test ?? "")) bringIntoView(chosen);
}

/** @param {Entry} entry */
function bringIntoView(entry) {
  const row = rows.get(entry);
  // A narrow window shows the list or the test, never both.
  if (!list.offsetParent) {
    scrollTo(0, 0);
    detail.querySelector("h2")?.focus({ preventScroll: true });
  } else if (detail.offsetParent) {
    const { top } = detail.getBoundingClientRect();
    if (top < 0 || ((findings || holes) && top > innerHeight / 2)) detail.scrollIntoView();
    row?.scrollIntoView({ block: "nearest" });
  }
}

/** @param {number} by */
function moveInList(by) {
  const { listed, chosen } = drawn;
  const focused = listed.find((entry) => rows.get(entry) === document.activeElement);
  const next = listed[listed.findIndex((entry) => entry === (focused ?? chosen)) + by];
  if (!next) return;
  if (detail.offsetParent) slideTo({ test: next.test.file, attempt: "" });
  rows.get(next)?.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inList = event.target instanceof Node && list.contains(event.target);
  if (event.target === searchBox) {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    list.querySelector("a")?.focus();
  } else if (event.key === "/") {
    searchBox.focus();
  } else if (["j", "ArrowRight"].includes(event.key) || (inList && event.key === "ArrowDown")) {
    moveInList(1);
  } else if (["k", "ArrowLeft"].includes(event.key) || (inList && event.key === "ArrowUp")) {
    moveInList(-1);
  } else if (inList && event.key === "Enter" && detail.offsetParent && event.target instanceof HTMLElement) {
    // Tabbing past a long list to reach the test would take too long.
    event.target.click();
    draw();
    detail.querySelector("h2")?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

const keys = el(
  "p",
  "keys soft",
  el("kbd", "", "←"),
  el("kbd", "", "→"),
  " other tests ",
  el("kbd", "", "/"),
  " search",
);
const sidebar = el("div", "sidebar", el("label", "search", icon("search"), searchBox), list, keys);
document.getElementById("without-script")?.remove();
document.body.append(masthead(), holes ? holesSection(holes) : "", findings ? findingsSection(findings) : "", el("main", "", sidebar, detail));
searchBox.addEventListener("input", () => slideTo({ q: searchBox.value, test: "", attempt: "" }));
addEventListener("hashchange", draw);
addEventListener("keydown", onKey);
draw();
