// One run: its browser and steps while it lasts, then its own report.

/** @import { Live, LiveTest, Page } from "./types.js" */
/** @import { Run } from "../../report/page/types.js" */
import { button, el, icon } from "../../report/page/dom.js";
import { STANDING_OF, capitalised, counted, standingMark } from "../../report/page/words.js";
import { call, pageAddress, runFile, startRun } from "./api.js";
import { action, heading, keptFresh, notice, redraw, spinner } from "./parts.js";

const WATCH_EVERY_MS = 300;
const DOWNLOAD_KEPT_MS = 60_000;

/**
 * @param {URLSearchParams} place
 * @returns {Promise<Page>}
 */
export async function runPage(place) {
  const id = place.get("id") ?? "";
  const body = el("div", "stack");
  /** @type {ReturnType<typeof watcher> | undefined} */
  let watching;

  /** Returns whether the run is still going on. */
  const look = async () => {
    /** @type {Live | null} */
    const live = await call("GET", "live");
    if (live?.id === id && live.running) {
      watching ??= watcher(body);
      await watching(live);
      return true;
    }
    if (live?.id === id && live.error) {
      redraw(body, heading("The run broke off", ""), notice("failed", icon("warning"), el("pre", "", live.error)));
      return false;
    }
    /** @type {{ result: Run | null }} */
    const { result } = await call("GET", `runs/${encodeURIComponent(id)}`);
    if (result) redraw(body, report(id, result, place));
    else redraw(body, heading("Running in a terminal", "Its report appears here when it ends."));
    if (result && watching) body.querySelector("h1")?.focus();
    return !result;
  };
  const keepLooking = async () => {
    do await new Promise((resolve) => setTimeout(resolve, WATCH_EVERY_MS));
    while (body.isConnected && (await look().catch(() => true)));
  };
  if (await look()) keepLooking();
  return { title: "Run", body };
}

/**
 * @param {string} id
 * @param {Run} run
 * @param {URLSearchParams} place Beside the run's id, it holds the report's own place.
 */
function report(id, run, place) {
  const files = run.tests.map(({ file }) => file);
  const failed = run.tests.filter(({ verdict }) => verdict !== "pass").map(({ file }) => file);
  const inner = new URLSearchParams([...place].filter(([name]) => name !== "id"));
  const src = runFile(id, "report.html") + (inner.size ? `#${inner}` : "");
  const frame = el("iframe", { class: "report", title: "Report", src });
  frame.addEventListener("load", () => {
    frame.contentWindow?.addEventListener("hashchange", () => {
      const fields = new URLSearchParams(frame.contentWindow?.location.hash.slice(1));
      history.replaceState(null, "", pageAddress("run", { id, ...Object.fromEntries(fields) }));
    });
    // The dashboard has a masthead and margins of its own.
    const style = "body { padding-inline: 4px !important } .brand { display: none !important }";
    frame.contentDocument?.head.append(
      Object.assign(frame.contentDocument.createElement("style"), { textContent: style }),
    );
  });
  const tools = el(
    "div",
    "tools",
    el("a", { class: "tool wide-only", href: src, target: "_blank" }, "Open in a new tab"),
    action({ class: "tool", title: "One file with its pictures and emails, to send to anyone" }, "Download", () => download(id)),
    files.length === 1 && el("a", { class: "tool", href: pageAddress("edit", { file: files[0].replace(/#\d+$/, "") }) }, "Edit test"),
    failed.length > 0 &&
      failed.length < files.length &&
      action("tool", "Run what did not pass", () => startRun(failed)),
    action("tool", "Find holes", () => startRun(files, true)),
    action("tool primary", "Run again", () => startRun(files)),
  );
  return el(
    "div",
    "reported",
    el("header", "heading", el("h1", { class: "label", tabindex: "-1" }, "Report"), tools),
    frame,
  );
}

/**
 * It is fetched first, so that a refusal can be read.
 * @param {string} id
 */
async function download(id) {
  /** @type {string} */
  const page = await call("GET", `runs/${encodeURIComponent(id)}/report`);
  const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  el("a", { href, download: `proofwalk-${id}.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_KEPT_MS);
}

/**
 * Lays out the live view, and returns the function that fills it.
 * @param {HTMLElement} body
 */
function watcher(body) {
  /** @type {Live} */
  let live;
  let chosen = "";
  const current = () =>
    live.tests.find(({ file }) => file === chosen) ??
    live.tests.find(({ started, standing }) => started && !standing) ??
    live.tests.findLast(({ started }) => started) ??
    live.tests[0];

  const [progress, address] = [el("span", { role: "status" }), el("p", "address")];
  const [tests, steps] = [
    el("ul", { class: "card picks", "aria-label": "Tests" }),
    el("ol", { class: "steps", "aria-label": "Steps", tabindex: "0" }),
  ];
  const screen = el("div", "screen", el("p", "soft", "Starting the browser…"));
  const picture = el("img", { alt: "The page that the test is on" });
  picture.addEventListener("load", () => picture.isConnected || screen.replaceChildren(picture));
  const stop = action("tool", "Stop", () => call("DELETE", "live"));
  const follow = button("tool", () => choose(""), "Follow the run");

  const drawTests = keptFresh(
    tests,
    async () => live.tests.map((test) => ({ ...test, steps: [], picture: null, isShown: test === current() })),
    (all) => {
      const items = all.map((test) => el("li", "", testButton(test, test.isShown, choose)));
      const item = items[all.findIndex(({ isShown }) => isShown)];
      if (!chosen) queueMicrotask(() => tests.scrollBy(0, item.getBoundingClientRect().top - tests.getBoundingClientRect().top - tests.clientHeight / 3));
      return items;
    },
  );
  const drawSteps = keptFresh(
    steps,
    async () => current(),
    (test) => {
      queueMicrotask(() => steps.scrollTo(0, steps.scrollHeight));
      return stepItems(test);
    },
  );
  /** @param {string} file */
  const choose = (file) => {
    chosen = file;
    show(live);
  };
  /** @param {Live} latest */
  const show = async (latest) => {
    live = latest;
    const test = current();
    follow.hidden = !chosen;
    const done = `${live.tests.filter(({ standing }) => standing).length} of ${counted(live.tests.length, "test")} done`;
    const words = live.stopping ? "Stopping…" : done;
    if (progress.textContent !== words) progress.textContent = words;
    address.textContent = test.steps.at(-1)?.address ?? "";
    const src = test.picture && runFile(live.id, test.picture);
    picture.hidden = !src;
    if (src && picture.getAttribute("src") !== src) picture.src = src;
    await Promise.all([drawTests(), drawSteps()]);
  };
  const stepsCard = el("section", "card", el("h2", "label padded", "Steps"), steps);
  const browser = el("section", { class: "card browser", "aria-label": "Browser" }, address, screen);
  redraw(body, heading("Running", progress, follow, stop), el("div", "live", browser, el("div", "stack", tests, stepsCard)));
  return show;
}

/**
 * @param {LiveTest} test
 * @param {boolean} isShown
 * @param {(file: string) => void} choose
 */
function testButton({ file, title, started, standing }, isShown, choose) {
  const mark = standing ? standingMark(standing) : started ? spinner("Running") : el("span", "mark blank");
  return button({ "aria-current": isShown ? "true" : "" }, () => choose(file), mark, el("span", "grow", title));
}

/** @param {LiveTest} test */
function stepItems({ steps, validations, trouble, started, standing }) {
  const done = steps.map(({ text, problem }) => {
    const words = el("div", "grow", text, problem && el("p", "trouble", problem));
    return el("li", problem ? "failed" : "passed", icon(problem ? "failed" : "passed"), words);
  });
  const judged = validations.map(({ text, verdict }) =>
    el("li", STANDING_OF[verdict], icon(STANDING_OF[verdict]), el("b", "grow", capitalised(text))),
  );
  return [
    ...done,
    ...judged,
    trouble && el("li", "", notice(standing ?? "", el("p", "", capitalised(trouble)))),
    !standing && el("li", "soft", started && spinner("Running"), started ? "Working…" : "Waiting for its turn"),
  ];
}
