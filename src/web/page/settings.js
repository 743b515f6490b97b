// The app's address, and how to set up a model and mail.

/** @import { Page, Project } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { call } from "./api.js";
import { field, form, heading, notice, toast } from "./parts.js";

/** @param {Project} project */
export function addressField({ base_url }) {
  const input = el("input", { required: "required", inputmode: "url", placeholder: "http://localhost:3000" });
  input.value = base_url ?? "";
  const help = "Where your app is running. Use a test copy, since tests click and type for real.";
  return { input, field: field("Your app’s address", input, help) };
}

/**
 * @param {string} url
 * @returns {Promise<Project>}
 */
export function saveAddress(url) {
  return call("PUT", "project/base-url", { url });
}

/** @param {Project} project */
export function modelAdvice({ model }) {
  const state = model ? el("span", "badge passed", model) : el("span", "badge never_ran", "No model set");
  const keys = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"].flatMap((key) => [el("code", "", key), ", "]);
  return el(
    "section",
    "card padded stack tight",
    el("div", "name", el("h2", "", "Tests in your own words"), state),
    el(
      "p",
      "soft",
      "An AI model follows such a test once, and proofwalk records the steps. Later runs replay them with no model. ",
      "Tests in exact steps never need one.",
    ),
    el("p", "", model ? "To change it, set " : "To add one, set ", keys, "or another provider’s key, and start again:"),
    el("pre", "sample", "export OPENAI_API_KEY=your-key\nproofwalk serve"),
    el("p", "", "Or use a model on this computer:"),
    el("pre", "sample", "proofwalk serve --model ollama/NAME"),
  );
}

/** @returns {Promise<Page>} */
export async function settingsPage() {
  /** @type {Project} */
  const project = await call("GET", "project");
  const address = addressField(project);
  const save = async () => {
    address.input.value = (await saveAddress(address.input.value)).base_url ?? "";
    toast("The address is saved.");
  };
  const api = el("a", { href: "/api/openapi.json" }, "API description");
  const body = el(
    "div",
    "stack narrow",
    heading("Settings", "Kept in proofwalk.toml, in the project’s folder."),
    project.problem && notice("failed", icon("warning"), el("pre", "", project.problem)),
    form("card padded stack", save, address.field, el("div", "tools", el("button", "tool primary", "Save address"))),
    modelAdvice(project),
    el(
      "section",
      "card padded stack tight",
      el("h2", "", "Mail from your app"),
      el("p", "", project.mail_advice),
      el("p", "soft", "Mail is never passed on. It is kept for 30 days, up to the newest 20,000."),
    ),
    el("p", "details", el("span", "", `proofwalk ${project.version}`), api),
  );
  return { title: "Settings", body };
}
