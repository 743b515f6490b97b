// Writes or edits a test or a shared flow, beside how proofwalk reads it. Unsaved work is kept in the browser.

/** @import { Draft, OpenedTest, Page, Phrases, Project } from "./types.js" */
import { button, el, icon } from "../../report/page/dom.js";
import { counted } from "../../report/page/words.js";
import { Refusal, call, escapedPath, pageAddress, startRun } from "./api.js";
import { nameInTests } from "./connect.js";
import { action, afterPause, field, form, heading, keptFresh, messageOf, notice, redraw, toast } from "./parts.js";
import { adviceOn, readingOf } from "./reading.js";
import { Sheet } from "./sheet.js";

/** @type {Draft} */
const NEW_DRAFT = {
  text: "",
  form: { title: "", entry_url: "/", mailbox: "", instructions: "", validations: "" },
  rest: "",
  problem: null,
  hints: [],
  marks: [],
  recordings_lost: [],
  reading: null,
};

/** @typedef {{ contents: ReturnType<Sheet["contents"]>, name: string, version?: string }} Unsaved */

/**
 * @param {URLSearchParams} place
 * @param {OpenedTest | null} opened
 * @returns {Promise<Draft>}
 */
async function firstDraft(place, opened) {
  const before = place.get("before");
  if (before) return call("POST", "drafts", { text: `Entry URL: /\nBefore: ${before}\n\nInstructions:\n\nValidations:\n` });
  if (!opened) return NEW_DRAFT;
  const { draft } = opened;
  if (!place.has("copy") || !draft.form) return draft;
  return { ...draft, form: { ...draft.form, title: `${draft.reading?.title ?? draft.form.title} (copy)` } };
}

/**
 * `place` has the `file` to edit, the one to `copy`, the flow to put `before` a new test, or `flow` for a new flow.
 * @param {URLSearchParams} place
 * @returns {Promise<Page>}
 */
export async function editorPage(place) {
  let file = place.get("file");
  const original = file ?? place.get("copy");
  /** @type {[Project, OpenedTest | null, { name: string }[], Phrases]} */
  const [project, opened, mailboxes, phrases] = await Promise.all([
    call("GET", "project"),
    original ? call("GET", `tests/${escapedPath(original)}`) : null,
    call("GET", "mailboxes"),
    fetch("/assets/web/page/phrases.json").then((answer) => answer.json()),
  ]);
  const isFlow = opened ? !opened.draft.reading && !opened.draft.problem : place.has("flow");
  const first = await firstDraft(place, opened);
  const sheet = new Sheet(phrases, isFlow ? "Steps" : "The whole file");
  const flowName = el("input", { required: "required", placeholder: "Log in" });
  let version = opened?.version;

  const unsavedKey = () => `unsaved ${project.name} ${file ?? place.toString()}`;
  /** @type {Unsaved | null} */
  const unsaved = place.has("newer") ? null : JSON.parse(localStorage.getItem(unsavedKey()) ?? "null");
  sheet.show(unsaved?.contents ?? first, !isFlow);
  if (unsaved) [version, flowName.value] = [unsaved.version, unsaved.name];
  const keep = () => localStorage.setItem(unsavedKey(), JSON.stringify({ contents: sheet.contents(), name: flowName.value, version }));

  /** @returns {Promise<Draft>} */
  const review = () => call("POST", "drafts", { file: file ?? original, ...sheet.edit() });
  const isUnfinished = () => sheet.isForm && !sheet.fields.validations.control.value.trim();
  const preview = el("div", "stack tight");
  const showPreview = keptFresh(
    preview,
    async () => {
      const draft = await review().catch((error) => ({ ...NEW_DRAFT, problem: messageOf(error) }));
      const marks = draft.marks.filter(({ is_error }) => !(is_error && isUnfinished()));
      return { ...draft, marks, problem: draft.marks.length ? null : draft.problem, isForm: sheet.isForm };
    },
    (draft) => {
      const advice = adviceOn({ ...draft, marks: sheet.mark(draft.marks) });
      return [...advice, file && costOf(draft), ...(isFlow ? [] : previewOf(draft, project))];
    },
  );
  await showPreview();

  const switchLabel = () => (sheet.isForm ? "Edit as text" : "Edit in the form");
  const switcher = action("tool", switchLabel(), async () => {
    const draft = await review();
    if (!sheet.isForm && !draft.form) throw new Error("This text does not fit the form, so it is edited as text.");
    sheet.show(draft, !sheet.isForm);
    switcher.textContent = switchLabel();
    await showPreview();
  });

  /** @returns {Promise<{ file: string, version?: string }>} */
  const write = () => {
    if (file) return call("PUT", `tests/${escapedPath(file)}`, { version, ...sheet.edit() });
    if (isFlow) return call("POST", "flows", { name: flowName.value, text: sheet.edit().text });
    return call("POST", "tests", { ...sheet.edit(), ...(original && { beside: original }) });
  };
  const [above, state] = [el("div", { role: "alert" }), el("span", { class: "refused small", role: "status" })];
  /** @param {unknown} error */
  const refuse = async (error) => {
    await showPreview();
    const faulty = sheet.holder.querySelector('[aria-invalid="true"]');
    state.textContent = "Not saved";
    redraw(above, !faulty && refusalOf(error, file));
    if (faulty instanceof HTMLElement) faulty.focus();
    (faulty?.closest(".field") ?? above).scrollIntoView({ block: "center" });
  };
  /** @param {boolean} andRun */
  const save = async (andRun) => {
    const lost = file ? (await review().catch(() => NEW_DRAFT)).recordings_lost : [];
    if (lost.length && !confirm(`${lossOf(lost)} Save all the same?`)) return;
    const saved = await write().catch(refuse);
    if (!saved) return;
    localStorage.removeItem(unsavedKey());
    [file, version, state.textContent] = [saved.file, saved.version, ""];
    redraw(above);
    history.replaceState(null, "", pageAddress("edit", { file }));
    if (andRun) return startRun([file]).catch((error) => toast(`Saved, but not run. ${messageOf(error)}`, "failed"));
    location.hash = isFlow ? pageAddress("tests") : pageAddress("test", { file });
    toast("Saved.");
  };

  const options = mailboxes.slice(0, 100).map((mailbox) => el("option", { value: nameInTests(mailbox) }));
  // Both buttons go through the form, which does one thing at a time. Enter only saves.
  let isRunWanted = false;
  const saveAndRun = () => {
    isRunWanted = true;
    sheetForm.requestSubmit();
    isRunWanted = false;
  };
  /** @type {HTMLFormElement} */
  const sheetForm = form(
    "card padded stack",
    () => save(isRunWanted),
    above,
    isFlow && !file && field("Name", flowName),
    sheet.holder,
    el("datalist", { id: "mailboxes" }, options),
    el("div", "tools pinned", !isFlow && button("tool primary", saveAndRun, "Save and run"), el("button", "tool", "Save"), state),
  );
  sheetForm.addEventListener("input", afterPause(showPreview));
  sheetForm.addEventListener("input", () => {
    state.textContent = "";
    keep();
  });
  const discard = action("tool", "Discard them", async () => {
    localStorage.removeItem(unsavedKey());
    dispatchEvent(new HashChangeEvent("hashchange"));
  });
  const examples = el(
    "details",
    "card padded",
    el("summary", "", "Exact steps, which need no model"),
    el("pre", "sample", [...phrases.steps, "", ...phrases.checks].join("\n")),
  );
  const title = `${file ? "Edit" : "New"} ${isFlow ? "shared flow" : "test"}`;
  const purpose = isFlow ? "Steps that several tests begin or end with." : "It is saved as a text file in tests-specs.";
  const body = el(
    "div",
    "stack",
    heading(title, file ?? purpose, !isFlow && switcher),
    unsaved && notice("healed level", el("p", "grow", "These are the changes that you had not saved."), discard),
    el("div", "columns", sheetForm, el("aside", "stack tight", preview, examples)),
  );
  return { title, body };
}

/** @param {string[]} titles */
function lossOf(titles) {
  const whose = titles.length === 1 ? `the recording of “${titles[0]}”` : `the recordings of ${counted(titles.length, "test")}`;
  return `This change makes ${whose} out of date, so the next run needs a model.`;
}

/** @param {Draft} draft */
function costOf({ recordings_lost }) {
  return recordings_lost.length > 0 && notice("unresolved", icon("warning"), el("p", "", lossOf(recordings_lost)));
}

/**
 * @param {Draft} draft
 * @param {Project} project
 */
function previewOf(draft, { model }) {
  const how = el("a", { href: "#/settings" }, "Connect one");
  const slips = draft.marks.filter(({ mended }) => mended).length;
  const advice = slips
    ? [`${counted(slips, "line")} just ${slips === 1 ? "misses" : "miss"} being exact. Use Fix beside each marked line.`]
    : !model && ["Your own words need a model the first time, and none is set. ", how];
  return [
    draft.reading?.needs_model && advice && notice("healed", el("p", "", advice)),
    el(
      "section",
      "card padded reading",
      el("h2", "", "How proofwalk reads it"),
      draft.reading ? readingOf(draft) : el("p", "soft", "The test appears here once it is complete."),
    ),
  ];
}

/**
 * @param {unknown} error
 * @param {string | null} file
 */
function refusalOf(error, file) {
  const newer = el("a", { href: pageAddress("edit", { file, newer: "1" }), target: "_blank" }, "Open the newer version");
  const isConflict = error instanceof Refusal && error.status === 409;
  const advice = isConflict && el("p", "", "What you typed is still here. ", newer, " and copy your changes into it.");
  const words = error instanceof Refusal ? error.plain : messageOf(error);
  return notice("failed", icon("warning"), el("div", "grow", el("p", "", words), advice));
}
