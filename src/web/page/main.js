// Shows the page that the address names, and keeps it up to date.

/** @import { Page, Project } from "./types.js" */
import { el } from "../../report/page/dom.js";
import { accountsPage } from "./accounts.js";
import { call, pageAddress } from "./api.js";
import { casesPage } from "./cases.js";
import { editorPage } from "./editor.js";
import { mailPage } from "./mail.js";
import { clearToast, heading, keptFresh, messageOf, notice, spinner } from "./parts.js";
import { recordPage } from "./record.js";
import { runPage } from "./run.js";
import { runsPage } from "./runs.js";
import { settingsPage } from "./settings.js";
import { testPage } from "./test.js";
import { testsPage } from "./tests.js";

/** @type {Map<string, { section: string, open: (place: URLSearchParams) => Promise<Page> }>} */
const PAGES = new Map([
  ["tests", { section: "tests", open: testsPage }],
  ["test", { section: "tests", open: testPage }],
  ["edit", { section: "tests", open: editorPage }],
  ["accounts", { section: "tests", open: accountsPage }],
  ["record", { section: "tests", open: recordPage }],
  ["runs", { section: "runs", open: runsPage }],
  ["run", { section: "runs", open: runPage }],
  ["review", { section: "review", open: casesPage }],
  ["mail", { section: "mail", open: mailPage }],
  ["settings", { section: "settings", open: settingsPage }],
]);
/** The least time between two refreshes, so that a flood of mail does not become one of requests. */
const REFRESH_GAP_MS = 300;
const RECONNECT_MS = 2000;

/** @type {{ name: string, hash: string, page: Page } | undefined} */
let shown;
let visits = 0;

/**
 * @param {string} message
 * @returns {Page}
 */
function problemPage(message) {
  const title = "This page cannot be shown";
  return { title, body: el("div", "stack", heading(title, ""), notice("failed", el("pre", "", message))) };
}

async function visit() {
  const { hash } = location;
  if (shown?.page.hasUnsavedWork?.() && !confirm("Leave without saving your changes?")) {
    history.pushState(null, "", shown.hash);
    return;
  }
  const [path, query] = hash.slice(2).split("?");
  const [name, place, turn] = [path || "tests", new URLSearchParams(query), ++visits];
  const wanted = PAGES.get(name);
  if (document.querySelector("#toast .failed")) clearToast();
  let page = problemPage("There is no such page.");
  try {
    if (shown?.name === name && shown.page.move) return void (await shown.page.move(place));
    if (wanted) page = await wanted.open(place);
  } catch (error) {
    page = problemPage(messageOf(error));
  }
  if (turn !== visits) return;
  document.title = `${page.title} · proofwalk`;
  document.getElementById("page")?.replaceChildren(page.body);
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${wanted?.section}` ? "page" : null;
  }
  scrollTo(0, 0);
  if (shown) page.body.querySelector("h1")?.focus({ preventScroll: true });
  shown = { name, hash, page };
  // What changed while the page was loading was told to the one before it.
  refresh();
}

const refreshState = keptFresh(
  document.getElementById("state") ?? el("span", ""),
  () => /** @type {Promise<Project>} */ (call("GET", "project")).catch(() => null),
  (project) => {
    if (!project) return el("span", "badge failed", "Not connected");
    if (!project.running) return el("span", "soft small", project.name);
    const watch = {
      class: "badge healed",
      "aria-label": "Watch the run",
      href: pageAddress("run", { id: project.running }),
    };
    return el("a", watch, spinner("Running"), el("span", "words", "Running"));
  },
);

let [isRefreshing, isStale] = [false, false];

async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    isStale = false;
    // A page that cannot be refreshed keeps what it shows.
    await Promise.allSettled([refreshState(), shown?.page.refresh?.()]);
    await new Promise((resolve) => setTimeout(resolve, REFRESH_GAP_MS));
  }
  isRefreshing = false;
}

/** @type {EventSource | undefined} */
let changes;

/** A hidden tab lets go of its connection, since browsers allow only six to one server. */
function listen() {
  changes?.close();
  if (document.hidden) return;
  changes = new EventSource(`${location.origin}/api/events`);
  changes.addEventListener("message", refresh);
  changes.addEventListener("error", () => {
    refreshState();
    // A browser gives up for good on some answers, such as a proxy's while the server restarts.
    if (changes?.readyState === EventSource.CLOSED) setTimeout(listen, RECONNECT_MS);
  });
}

addEventListener("hashchange", visit);
// Files may have been edited, or tests run, in another window.
addEventListener("focus", refresh);
addEventListener("beforeunload", (event) => {
  if (shown?.page.hasUnsavedWork?.()) event.preventDefault();
});
document.addEventListener("visibilitychange", listen);
await visit();
listen();
