// The list of tests, and the welcome that an empty project gets.

/** @import { ListedTest, OpenedTest, Page, Project } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { capitalised, counted, standingMark } from "../../report/page/words.js";
import { call, pageAddress, startRun } from "./api.js";
import { action, emptiness, field, form, heading, keptFresh, notice, when } from "./parts.js";
import { ROUTES, recordBadges, trendOf } from "./reading.js";
import { addressField, modelAdvice, saveAddress } from "./settings.js";

/** @returns {Promise<Page>} */
export async function testsPage() {
  /** @type {[Project, ListedTest[]]} */
  const [project, first] = await Promise.all([call("GET", "project"), call("GET", "tests")]);
  if (!first.length) return welcomePage(project);

  let tests = first;
  const search = el("input", { type: "search", "aria-label": "Search tests", placeholder: "Search tests" });
  const [list, totals] = [el("div", "card"), el("span", "")];
  const draw = keptFresh(
    list,
    async () => tests.filter((test) => matches(test, search.value)),
    (found) => (found.length ? el("ul", "rows", found.map(testRow)) : emptiness("No test matches", "Try fewer words.")),
  );
  const show = () => {
    totals.textContent = totalsOf(tests);
    return draw();
  };
  search.addEventListener("input", draw);
  await show();
  const settings = el("a", { href: "#/settings" }, "Open the settings");
  const body = el(
    "div",
    "stack",
    heading(
      "Tests",
      totals,
      el("a", { class: "tool", href: "#/edit" }, "New test"),
      action("tool primary", "Run all", () => startRun([])),
    ),
    project.problem && notice("failed", icon("warning"), el("pre", "", project.problem)),
    !project.base_url && notice("healed", el("p", "", "Your app’s address is not set yet. ", settings)),
    el("div", "search", icon("search"), search),
    list,
  );
  const refresh = async () => {
    tests = await call("GET", "tests");
    await show();
  };
  return { title: "Tests", body, refresh };
}

/**
 * @param {ListedTest} test
 * @param {string} search
 */
function matches({ title, file, tags }, search) {
  const text = [title, file, ...tags].join(" ").toLowerCase();
  const words = search.toLowerCase().split(/\s+/);
  return words.every((word) => text.includes(word));
}

/**
 * A result counts only while the test is the one that gave it.
 * @param {ListedTest} test
 */
function latestResult({ record, problem }) {
  return problem || record.edited_since ? undefined : record.results.at(0);
}

/** @param {ListedTest[]} tests */
function totalsOf(tests) {
  const standings = tests.map((test) => latestResult(test)?.standing ?? "not run");
  const parts = ["failed", "unresolved", "flaky", "passed", "not run"].flatMap((word) => {
    const count = standings.filter((standing) => standing === word).length;
    return count ? [`${count} ${word}`] : [];
  });
  return [counted(tests.length, "test"), ...parts].join(" · ");
}

/** @param {ListedTest} test */
function testRow(test) {
  const { file, title, tags, route, problem, has_proposal, record } = test;
  const latest = latestResult(test);
  const name = el(
    "p",
    "name",
    el("a", { href: pageAddress("test", { file }) }, title),
    problem && el("span", "badge failed", "Needs mending"),
    has_proposal && el("span", "badge healed", "Repair to review"),
    recordBadges(record),
  );
  const details = [route && ROUTES[route], ...tags, latest ? when(latest.started) : "Not run yet"];
  const spans = details.map((detail) => detail && el("span", "", detail));
  return el(
    "li",
    "",
    latest ? standingMark(latest.standing) : el("span", "mark blank"),
    el(
      "div",
      "grow",
      name,
      latest?.trouble && el("p", "trouble", capitalised(latest.trouble)),
      el("p", "details", spans),
    ),
    trendOf(record),
    !problem && action({ class: "tool", "aria-label": `Run ${title}` }, "Run", () => startRun([file])),
  );
}

/**
 * @param {Project} project
 * @returns {Page}
 */
function welcomePage(project) {
  const address = addressField(project);
  const words = el("input", { required: "required", placeholder: "Welcome" });
  const begin = async () => {
    if (address.input.value !== project.base_url) await saveAddress(address.input.value);
    const quoted = words.value
      .trim()
      .replaceAll(/(\\*)("|$)/g, (_, slashes, quote) => slashes + slashes + (quote && '\\"'))
      .replaceAll(/\{(\w[^{}]*)\}/g, "{{$1}}");
    const first = { title: "The home page opens", entry_url: "/", validations: `1. the page shows "${quoted}"` };
    /** @type {OpenedTest} */
    const { file } = await call("POST", "tests", { form: first });
    await startRun([file]);
  };
  const start = form(
    "card padded stack",
    begin,
    el("h2", "", "Run your first test"),
    address.field,
    field("Words on its home page", words, "The test opens the page and proves that a person can read them."),
    el(
      "div",
      "tools",
      el("button", "tool primary", "Create and run it"),
      el("a", { class: "tool", href: "#/edit" }, "Write my own"),
    ),
  );
  const title = "Welcome to proofwalk";
  const promise = "Say what your app should do. proofwalk tries it in a real browser and shows you the proof.";
  const trouble = project.problem && notice("failed", icon("warning"), el("pre", "", project.problem));
  return { title, body: el("div", "stack narrow", heading(title, promise), trouble, start, modelAdvice(project)) };
}
