// The list of runs.

/** @import { Brief, Page } from "./types.js" */
/** @import { Standing } from "../../report/page/types.js" */
import { el } from "../../report/page/dom.js";
import { STANDINGS, counted, standingMark, timeTaken } from "../../report/page/words.js";
import { call, pageAddress, startRun } from "./api.js";
import { action, emptiness, heading, keptFresh, spinner, when } from "./parts.js";

/** @returns {Promise<Page>} */
export async function runsPage() {
  const list = el("div", "card");
  const refresh = keptFresh(
    list,
    () => /** @type {Promise<Brief[]>} */ (call("GET", "runs")),
    (runs) =>
      runs.length ? el("ul", "rows", runs.map(runRow)) : emptiness("No runs yet", "Each run leaves its report here."),
  );
  await refresh();
  const runAll = action("tool primary", "Run all", () => startRun([]));
  const findHoles = action("tool", "Find holes", () => startRun([], true));
  findHoles.title = "Replays each test with one planted fault at a time, to see which it would not notice";
  const rule = "The newest 50 are kept, and all from the last 7 days.";
  return { title: "Runs", body: el("div", "stack", heading("Runs", rule, findHoles, runAll), list), refresh };
}

/** @param {Brief} run */
function runRow({ id, started, duration_ms, running, interrupted, counts, holes, title }) {
  const standings = /** @type {Standing[]} */ (Object.keys(STANDINGS)).filter((standing) => counts[standing]);
  const total = standings.reduce((sum, standing) => sum + counts[standing], 0);
  const worst = standings.at(0) ?? "never_ran";
  const badges = standings.map((standing) =>
    el("span", `badge ${standing}`, `${counts[standing]} ${STANDINGS[standing].word.toLowerCase()}`),
  );
  if (holes !== null) badges.push(el("span", `badge ${holes ? "unresolved" : "passed"}`, counted(holes, "hole")));
  const link = el("a", { href: pageAddress("run", { id }) }, title ?? counted(total, "test"));
  const length = running ? "Under way" : timeTaken(duration_ms);
  const details = el("p", "details", when(started), el("span", "", length), interrupted && el("span", "", "Stopped"));
  return el(
    "li",
    "",
    running ? spinner("Running") : standingMark(interrupted && worst === "passed" ? "unresolved" : worst),
    el("div", "grow", el("p", "name", link), details),
    !running && el("div", "tools", badges),
  );
}
