// Writes or edits a test, in a form or as text, beside how proofwalk reads it.

/** @import { Draft, Form, OpenedTest, Page, Project } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { Refusal, call, escapedPath, pageAddress, startRun } from "./api.js";
import { nameInTests } from "./connect.js";
import { action, afterPause, field, form, heading, keptFresh, messageOf, notice, redraw, toast } from "./parts.js";
import { adviceOn, readingOf } from "./reading.js";

const EXACT_EXAMPLES = `type "sam@example.test" into the "Email" field
choose "Large" from the "Size" dropdown
tick the "I agree" checkbox
click the "Sign up" button
follow the link "Confirm" in the email

the page shows "Welcome"
the address contains "/dashboard"
an email arrives with the subject "Confirm"`;

/** @type {Draft} */
const NEW_DRAFT = {
  text: "",
  form: { title: "", entry_url: "/", mailbox: "", instructions: "", validations: "" },
  rest: "",
  problem: null,
  hints: [],
  reading: null,
};

/** The form's controls, or the one for the whole text. */
class Sheet {
  holder = el("div", "stack");
  whole = el("textarea", { class: "source", rows: "20", spellcheck: "false" });
  controls = {
    title: el("input", { placeholder: "A new customer can sign up" }),
    entry_url: el("input", { required: "required", inputmode: "url" }),
    mailbox: el("input", { list: "mailboxes", autocomplete: "off" }),
    instructions: el("textarea", { rows: "6", placeholder: "Sign up with the attached mailbox, then confirm it." }),
    validations: el("textarea", { rows: "4", required: "required", placeholder: "1. a confirmation email arrives" }),
  };
  isForm = false;

  /**
   * @param {Draft} draft
   * @param {boolean} asForm
   */
  show({ text, form, rest }, asForm) {
    this.whole.value = text;
    this.isForm = asForm && form !== null;
    if (!form || !asForm) return redraw(this.holder, field("The whole file", this.whole));
    for (const [name, control] of Object.entries(this.controls)) control.value = form[/** @type {keyof Form} */ (name)];
    const { title, entry_url, mailbox, instructions, validations } = this.controls;
    redraw(
      this.holder,
      field("Title", title),
      field("Entry URL", entry_url, "Where the test starts: a path such as /signup, or a whole address."),
      field("Instructions", instructions, "What to do, as you would tell a colleague. Use throwaway accounts."),
      field("Validations", validations, "What must be true afterwards, one to a line."),
      field("Mailbox", mailbox, "Optional. A name such as shopper gives each run a fresh address, {mailbox}."),
      rest && el("div", "field", el("p", "soft small", "Also in this file, and kept:"), el("pre", "sample", rest)),
    );
  }

  edit() {
    const values = Object.entries(this.controls).map(([name, { value }]) => [name, value]);
    return { text: this.whole.value, form: this.isForm ? Object.fromEntries(values) : null };
  }
}

/**
 * @param {URLSearchParams} place
 * @returns {Promise<Page>}
 */
export async function editorPage(place) {
  let file = place.get("file");
  const route = () => `tests/${escapedPath(file ?? "")}`;
  /** @type {[Project, OpenedTest | null, { name: string }[]]} */
  const [project, opened, mailboxes] = await Promise.all([
    call("GET", "project"),
    file ? call("GET", route()) : null,
    call("GET", "mailboxes"),
  ]);
  let version = opened?.version;
  const sheet = new Sheet();
  sheet.show(opened?.draft ?? NEW_DRAFT, true);
  let isChanged = false;

  /** @returns {Promise<Draft>} */
  const review = () => call("POST", "drafts", { file, ...sheet.edit() });
  const isUnfinished = () => sheet.isForm && !sheet.controls.validations.value.trim();
  const preview = el("div", "stack tight");
  const showPreview = keptFresh(
    preview,
    async () => (isUnfinished() ? NEW_DRAFT : review().catch((error) => ({ ...NEW_DRAFT, problem: messageOf(error) }))),
    (draft) => previewOf(draft, project),
  );
  await showPreview();
  sheet.holder.addEventListener("input", afterPause(showPreview));
  sheet.holder.addEventListener("input", () => (isChanged = true));

  const switchLabel = () => (sheet.isForm ? "Edit as text" : "Edit in the form");
  const switcher = action("tool", switchLabel(), async () => {
    const draft = await review();
    if (!sheet.isForm && !draft.form) throw new Error("This text does not fit the form, so it is edited as text.");
    sheet.show(draft, !sheet.isForm);
    switcher.textContent = switchLabel();
  });

  const refusal = el("div", { role: "alert" });
  /** @param {boolean} andRun */
  const save = async (andRun) => {
    /** @type {OpenedTest} */
    let saved;
    try {
      saved = await (file ? call("PUT", route(), { version, ...sheet.edit() }) : call("POST", "tests", sheet.edit()));
    } catch (error) {
      return redraw(refusal, refusalOf(error, file));
    }
    [file, version, isChanged] = [saved.file, saved.version, false];
    redraw(refusal);
    if (andRun) return startRun([file]);
    location.hash = saved.draft.reading ? pageAddress("test", { file }) : pageAddress("tests");
    toast("Saved.");
  };
  const isFlow = opened && !opened.draft.reading && !opened.draft.problem;
  const options = mailboxes.slice(0, 100).map((mailbox) => el("option", { value: nameInTests(mailbox) }));
  /** @type {HTMLFormElement} */
  const sheetForm = form(
    "card padded stack",
    () => save(false),
    sheet.holder,
    el("datalist", { id: "mailboxes" }, options),
    el(
      "div",
      "stack tight pinned",
      refusal,
      el(
        "div",
        "tools",
        !isFlow && action("tool primary", "Save and run", async () => sheetForm.reportValidity() && save(true)),
        el("button", "tool", "Save"),
      ),
    ),
  );
  const examples = el(
    "details",
    "card padded",
    el("summary", "", "Exact steps, which need no model"),
    el("pre", "sample", EXACT_EXAMPLES),
  );
  const title = isFlow ? "Edit shared flow" : file ? "Edit test" : "New test";
  const body = el(
    "div",
    "stack",
    heading(title, file ?? "It is saved as a text file in tests-specs.", !isFlow && switcher),
    el("div", "columns", sheetForm, el("aside", "stack tight", !isFlow && preview, examples)),
  );
  return { title, body, hasUnsavedWork: () => isChanged };
}

/**
 * @param {Draft} draft
 * @param {Project} project
 */
function previewOf(draft, { model }) {
  const how = el("a", { href: "#/settings", target: "_blank" }, "How to set one");
  const lacksModel = draft.reading?.needs_model && !model;
  return [
    ...adviceOn(draft),
    lacksModel && notice("healed", el("p", "", "Your own words need a model the first time, and none is set. ", how)),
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
  const newer = el("a", { href: pageAddress("edit", { file }), target: "_blank" }, "Open the newer version");
  const isConflict = error instanceof Refusal && error.status === 409;
  const advice = isConflict && el("p", "", "What you typed is still here. ", newer, " and copy your changes into it.");
  const words = el("div", "grow", el("b", "", "Not saved"), el(isConflict ? "p" : "pre", "", messageOf(error)), advice);
  return notice("failed", icon("warning"), words);
}
