// The app's address, the model, and how to set up mail.

/** @import { Page, Project } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { call } from "./api.js";
import { modelSection } from "./model.js";
import { field, form, heading, notice, toast } from "./parts.js";

/** @param {Project} project */
export function addressField({ base_url }) {
  const input = el("input", { required: "required", inputmode: "url", placeholder: "http://localhost:3000" });
  input.value = base_url ?? "";
  const help = "Where your app is running. Use a test copy, since tests click and type for real.";
  return { input, field: field("Your app’s address", input, help) };
}

/** @returns {Promise<Page>} */
export async function settingsPage() {
  const [project, model] = await Promise.all([/** @type {Promise<Project>} */ (call("GET", "project")), modelSection()]);
  const address = addressField(project);
  const save = async () => {
    /** @type {Project} */
    const { base_url } = await call("PUT", "project/base-url", { url: address.input.value });
    address.input.value = base_url ?? "";
    const { origin, pathname } = new URL(address.input.value);
    toast(`The address is saved. A test that starts at /login opens ${origin}${pathname.replace(/\/$/, "")}/login.`);
  };
  const api = el("a", { href: "/api/openapi.json" }, "API description");
  const body = el(
    "div",
    "stack narrow",
    heading("Settings", "The app’s address is kept in proofwalk.toml, in the project’s folder."),
    project.problem && notice("failed", icon("warning"), el("pre", "", project.problem)),
    form("card padded stack", save, address.field, el("div", "tools", el("button", "tool primary", "Save address"))),
    model,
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
