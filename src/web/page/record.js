// Records a test while its writer uses the app: how it starts, and the page around the live view.

/** @import { Page, Project } from "./types.js" */
/** @import { Command, View } from "./record-stage.js" */
import { button, el, icon } from "../../report/page/dom.js";
import { capitalised } from "../../report/page/words.js";
import { call, pageAddress } from "./api.js";
import { action, field, form, heading, messageOf, notice, redraw, toast } from "./parts.js";
import { inboxOf, promptOf, stepsOf } from "./record-panels.js";
import { liveStage } from "./record-stage.js";

const TITLE = "Record a test";

/**
 * @param {URLSearchParams} place
 * @returns {Promise<Page>}
 */
export async function recordPage(place) {
  const body = el("div", "stack");
  const file = place.get("file");
  /** @type {View | null} */
  let view = await call("GET", "recorder");
  if (view && file && view.file !== file) toast("Another test is being recorded. Save or discard it first.", "failed");
  if (file) view ??= await call("POST", "recorder", { file });
  const record = (/** @type {View} */ first) => redraw(body, recordingParts(first, body));
  if (view) record(view);
  else body.append(startForm(await call("GET", "project"), record));
  return { title: TITLE, body };
}

/**
 * @param {Project} project
 * @param {(view: View) => void} record
 */
function startForm(project, record) {
  const address = el("input", { required: "required", placeholder: "http://localhost:3000/signup", value: project.base_url ? "/" : "" });
  const start = async () => {
    let entry_url = address.value.trim();
    const url = URL.parse(entry_url);
    if (!entry_url.startsWith("/") && !url?.protocol.startsWith("http")) throw new Error("Write the whole address, starting with http:// or https://.");
    if (url && !project.base_url) await call("PUT", "project/base-url", { url: url.origin });
    // A path lets the test run against another copy of the app.
    const base = URL.parse(project.base_url ?? url?.origin ?? "");
    if (url && base?.href === `${url.origin}/` && !url.pathname.startsWith("//")) entry_url = url.pathname + url.search + url.hash;
    record(await call("POST", "recorder", { entry_url }));
  };
  const help = project.base_url ? `A path on ${project.base_url}, or a whole address.` : "The whole address of a page of your app.";
  return el(
    "div",
    "stack narrow",
    heading(TITLE, "Use your app here, and each thing that you do becomes a step. It needs no model and no key."),
    form("card padded stack", start, field("Start at", address, help), el("div", "tools", el("button", "tool primary", "Start recording"))),
  );
}

/**
 * Sends commands one after the other. Of moves that wait for their turn, only the last is sent.
 * @param {(problem: string) => void} complain
 */
function commandQueue(complain) {
  /** @type {Command[]} */
  const waiting = [];
  let isSending = false;
  return async (/** @type {Command} */ command) => {
    const last = waiting.at(-1);
    if (last?.kind === "move") waiting.pop();
    if (last?.kind === "scroll" && command.kind === "scroll" && last.by && command.by) last.by = { x: last.by.x + command.by.x, y: last.by.y + command.by.y };
    else if (last?.kind === "text" && command.kind === "text") last.text += `${command.text}`;
    else waiting.push(command);
    if (isSending) return;
    isSending = true;
    for (let next; (next = waiting.shift()); ) {
      const isQuiet = next.kind === "move" || next.kind === "scroll";
      if (!isQuiet) complain("");
      await call("POST", "recorder/commands", next).catch((error) => isQuiet || complain(messageOf(error)));
    }
    isSending = false;
  };
}

/**
 * @param {View} first
 * @param {HTMLElement} body Once that has left the page, the view is no longer followed.
 */
function recordingParts(first, body) {
  let [view, complaint] = [first, ""];
  const [trouble, prompt, steps, inbox] = [el("div", { class: "trouble-note", role: "alert" }), el("div", "prompt"), el("div", ""), el("div", "")];
  /** @type {Map<Element, string>} */
  const drawn = new Map();
  /** @type {(holder: Element, data: unknown, draw: () => Node | false | null) => void} */
  const keep = (holder, data, draw) => {
    if (drawn.get(holder) === JSON.stringify(data)) return;
    drawn.set(holder, JSON.stringify(data));
    redraw(holder, draw());
    if (holder === prompt) /** @type {HTMLElement | null} */ (holder.querySelector("input,button"))?.focus({ preventScroll: true });
    const latest = holder.querySelector(".latest");
    if (latest instanceof HTMLElement) latest.parentElement?.scrollTo(0, latest.offsetTop - latest.parentElement.clientHeight / 2);
  };
  const send = commandQueue((problem) => {
    complaint = problem;
    show();
  });
  const stage = liveStage(send);
  const show = () => {
    const problem = complaint || view.problem;
    stage.show(view);
    keep(trouble, problem, () => !!problem && notice("failed", icon("warning"), el("p", "", capitalised(problem))));
    keep(prompt, view.prompt, () => view.prompt && promptOf(view.prompt, send));
    keep(steps, [view.lines, view.done, view.phase], () => stepsOf(view, send));
    keep(inbox, [view.mailbox, view.mails], () => inboxOf(view, stage.type, send));
  };

  const events = new EventSource(`${location.origin}/api/recorder/events`);
  events.addEventListener("picture", ({ data }) => stage.draw(data));
  events.addEventListener("view", ({ data }) => {
    view = JSON.parse(data);
    show();
    if (view.phase !== "saved") return;
    events.close();
    location.hash = pageAddress("test", { file: view.file });
    toast("The test passed its replay, and is saved.");
  });
  events.addEventListener("error", () => {
    if (events.readyState === EventSource.CLOSED) redraw(trouble, notice("failed", el("p", "", "This recording has ended.")));
  });
  new MutationObserver((_, observer) => {
    if (body.isConnected) return;
    events.close();
    observer.disconnect();
  }).observe(/** @type {HTMLElement} */ (document.getElementById("page")), { childList: true });

  const title = el("input", { required: "required", value: first.title, placeholder: "A new customer signs up" });
  const written = el("input", { "aria-label": "A step or check in words", placeholder: "Or write a step or check" });
  const add = async () => {
    await send({ kind: "written", line: written.value });
    if (!complaint) written.value = "";
  };
  const discard = async () => {
    if (view.lines.length && !confirm("Discard what you have recorded?")) return;
    events.close();
    await call("DELETE", "recorder");
    location.hash = pageAddress("tests");
  };
  show();
  const stepsCard = el(
    "section",
    { class: "card padded stack tight", "aria-label": "Steps" },
    el("div", "heading", el("h2", "", "Steps"), button("tool", () => send({ kind: "undo" }), "Undo")),
    steps,
    form("inline", add, written, el("button", "tool", "Add")),
  );
  const saving = form(
    "card padded stack tight",
    () => send({ kind: "save", title: title.value }),
    field("Title", title),
    el("div", "tools", el("button", "tool primary", "Replay and save")),
  );
  return [
    heading(TITLE, first.file ? `Saving changes ${first.file}.` : "Use your app, then add a check of what shows that it worked.", action("tool", "Discard", discard)),
    el("div", "recorder", stage.frame(prompt, trouble), el("div", "stack tight", inbox, stepsCard, saving)),
  ];
}
