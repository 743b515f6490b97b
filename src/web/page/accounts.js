// Offers the ready-made tests for an app with accounts.

/** @import { Page, Project } from "./types.js" */
import { el } from "../../report/page/dom.js";
import { counted } from "../../report/page/words.js";
import { call, pageAddress } from "./api.js";
import { field, form, heading, notice, toast } from "./parts.js";

/** @typedef {{ name: string, title: string, reason: string, is_added: boolean }} Offer */

/** @returns {Promise<Page>} */
export async function accountsPage() {
  /** @type {[Project, Offer[]]} */
  const [project, offers] = await Promise.all([call("GET", "project"), call("GET", "ready-made")]);
  const example = new URL("/signup", project.base_url ?? "http://localhost:3000").href;
  const page = el("input", { required: "required", inputmode: "url", placeholder: example });
  const boxes = offers.map(({ name, is_added }) =>
    el("input", { type: "checkbox", value: name, checked: "checked", disabled: is_added ? "disabled" : "" }),
  );
  const rows = offers.map(({ title, reason, is_added }, index) => {
    const words = el("span", "grow", el("b", "", title), el("span", "soft small", reason));
    return el("label", "choice", boxes[index], words, is_added && el("span", "badge never_ran", "Added"));
  });
  const add = async () => {
    const names = boxes.filter((box) => box.checked && !box.disabled).map((box) => box.value);
    await call("POST", "ready-made", { sign_up_page: page.value, names });
    location.hash = pageAddress("tests");
    toast(`Added ${counted(names.length, "test")}.`);
  };
  const connect = el("a", { href: "#/settings" }, "Connect one");
  const title = "Ready-made tests for accounts";
  const body = el(
    "div",
    "stack narrow",
    heading(title, "What any app with accounts should do. They expect good practice, so a red one may be a real finding."),
    !project.model && notice("healed", el("p", "", "They need a model for their first run, and none is set. ", connect)),
    form(
      "card padded stack",
      add,
      field("Your sign-up page", page, "Its whole address. The tests make new accounts, so use a test copy of your app."),
      el("div", "stack tight", rows),
      el("p", "soft small", "Your app has to send its mail here. ", el("a", { href: "#/mail?id=connect" }, "See how")),
      el("div", "tools pinned", el("button", "tool primary", "Add these tests")),
    ),
  );
  return { title, body };
}
