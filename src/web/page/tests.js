// The list of tests, and the shared flows.

/** @import { Flow, ListedTest, Page, Project } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { capitalised, counted, standingMark } from "../../report/page/words.js";
import { call, pageAddress, startRun } from "./api.js";
import { action, emptiness, heading, keptFresh, notice, when } from "./parts.js";
import { ROUTES, failingSince, recordBadges, trendOf } from "./reading.js";
import { welcomePage } from "./welcome.js";

const RESULTS = ["failed", "unresolved", "flaky", "passed", "not run"];

/** @returns {Promise<Page>} */
export async function testsPage() {
  /** @type {[Project, ListedTest[]]} */
  const [project, first] = await Promise.all([call("GET", "project"), call("GET", "tests")]);
  if (!first.length) return welcomePage(project);

  let tests = first;
  const search = el("input", { type: "search", "aria-label": "Search tests", placeholder: "Search tests" });
  const choices = RESULTS.map((value) => el("option", { value }, capitalised(value)));
  const result = el("select", { "aria-label": "Filter by result" }, el("option", { value: "any" }, "Any result"), choices);
  const [list, totals] = [el("div", "card"), el("span", "")];
  const draw = keptFresh(
    list,
    async () => tests.filter((test) => matches(test, search.value) && ["any", resultOf(test)].includes(result.value)),
    (found) => (found.length ? el("ul", "rows", found.map(testRow)) : emptiness("No test matches", "Try fewer words, or any result.")),
  );
  const show = () => {
    totals.textContent = totalsOf(tests);
    return draw();
  };
  const flows = el("section", { class: "card", "aria-label": "Shared flows" });
  const drawFlows = keptFresh(flows, () => /** @type {Promise<Flow[]>} */ (call("GET", "flows")), flowParts);
  search.addEventListener("input", draw);
  result.addEventListener("change", draw);
  await Promise.all([show(), drawFlows()]);
  const settings = el("a", { href: "#/settings" }, "Open the settings");
  const body = el(
    "div",
    "stack",
    heading(
      "Tests",
      totals,
      el("a", { class: "tool", href: "#/accounts" }, "Ready-made tests"),
      el("a", { class: "tool", href: "#/record" }, "Record by clicking"),
      el("a", { class: "tool", href: "#/edit" }, "New test"),
      action("tool primary", "Run all", () => startRun([])),
    ),
    project.problem && notice("failed", icon("warning"), el("pre", "", project.problem)),
    !project.base_url && notice("healed", el("p", "", "Your app’s address is not set yet. ", settings)),
    el("div", "inline", el("div", "search grow", icon("search"), search), result),
    list,
    flows,
  );
  const refresh = async () => {
    tests = await call("GET", "tests");
    await Promise.all([show(), drawFlows()]);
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

/** @param {ListedTest} test */
function latestResult({ record, problem }) {
  return problem ? null : record.latest;
}

/** @param {ListedTest} test */
function resultOf(test) {
  return latestResult(test)?.standing ?? "not run";
}

/** @param {ListedTest[]} tests */
function totalsOf(tests) {
  const standings = tests.map(resultOf);
  const parts = RESULTS.flatMap((word) => {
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
    problem && el("span", "badge failed", "Needs correcting"),
    has_proposal && el("span", "badge healed", "Repair to review"),
    recordBadges(record),
  );
  const details = [route && ROUTES[route], ...tags, latest ? when(latest.started) : "Not run yet", failingSince(record)];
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

/** @param {Flow[]} flows */
function flowParts(flows) {
  const words = el("div", "grow", el("h2", "", "Shared flows"), el("p", "soft small", "Steps that several tests begin with, such as logging in."));
  const rows = flows.map(({ file, name, used_by }) => {
    const use = used_by.length ? `Used by ${counted(used_by.length, "test")}` : "Not used yet";
    const details = el("p", "details", el("span", "", use), el("code", "", `Before: ${name}`));
    const start = { class: "tool", href: pageAddress("edit", { before: name }), "aria-label": `New test after ${name}` };
    const title = el("p", "name", el("a", { href: pageAddress("edit", { file }) }, name));
    return el("li", "", el("div", "grow", title, details), el("a", start, "New test after it"));
  });
  const create = el("a", { class: "tool", href: pageAddress("edit", { flow: "new" }) }, "New flow");
  return [el("div", "padded inline", words, create), rows.length > 0 && el("ul", "rows", rows)];
}
