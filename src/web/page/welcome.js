// The first page of an empty project.

/** @import { OpenedTest, Page, Project } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { call, startRun } from "./api.js";
import { WHY_A_MODEL } from "./model.js";
import { field, form, heading, messageOf, notice, toast } from "./parts.js";
import { addressField } from "./settings.js";

/**
 * @param {string} title
 * @param {string} words
 * @param {string} label
 * @param {string} href
 */
function invitation(title, words, label, href) {
  const link = el("div", "tools", el("a", { class: "tool", href }, label));
  return el("section", "card padded stack tight", el("h2", "", title), el("p", "soft", words), link);
}

/**
 * @param {Project} project
 * @returns {Page}
 */
export function welcomePage(project) {
  const address = addressField(project);
  const words = el("input", { required: "required", placeholder: "Welcome" });
  const begin = async () => {
    /** @type {{ entry_url: string }} */
    const { entry_url } = await call("POST", "project/entry-url", { url: address.input.value });
    const quoted = words.value
      .trim()
      .replaceAll(/(\\*)("|$)/g, (_, slashes, quote) => slashes + slashes + (quote && '\\"'))
      .replaceAll(/\{(\w[^{}]*)\}/g, "{{$1}}");
    const title = entry_url === "/" ? "The home page opens" : "The first page opens";
    /** @type {OpenedTest} */
    const { file } = await call("POST", "tests", { form: { title, entry_url, validations: `1. the page shows "${quoted}"` } });
    // The test exists now, so this form must not make another.
    start.inert = true;
    await startRun([file]).catch((error) => {
      dispatchEvent(new HashChangeEvent("hashchange"));
      toast(`Saved, but not run. ${messageOf(error)}`, "failed");
    });
  };
  /** @type {HTMLFormElement} */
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
      el("a", { class: "tool", href: "#/record" }, "Record by clicking"),
      el("a", { class: "tool", href: "#/edit" }, "Write my own"),
    ),
  );
  const title = "Welcome to proofwalk";
  const body = el(
    "div",
    "stack narrow",
    heading(title, "Say what your app should do. proofwalk tries it in a real browser and shows you the proof."),
    project.problem && notice("failed", icon("warning"), el("pre", "", project.problem)),
    start,
    invitation("Does your app have accounts?", "Start with tests of signing up, signing in and resetting a password.", "Ready-made tests", "#/accounts"),
    invitation("Tests in your own words", WHY_A_MODEL, project.model ? "Check the model" : "Connect a model", "#/settings"),
  );
  return { title, body };
}
