// How to get an app's mail here: a mailbox's address, and the lines for each kind of app.

/** @import { Child } from "../../report/page/dom.js" */
/** @import { Connection, Mailbox } from "./types.js" */
import { el } from "../../report/page/dom.js";
import { counted } from "../../report/page/words.js";
import { action, notice, toast } from "./parts.js";

/**
 * @param {string} label
 * @param {string} text
 */
function copyButton(label, text) {
  return action({ class: "tool", "aria-label": label }, "Copy", async () => {
    if (!navigator.clipboard) throw new Error("This browser copies only on localhost or HTTPS. Select the text instead.");
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  });
}

/**
 * What to write under Mailbox in a test.
 * @param {{ name: string, address?: string }} mailbox
 */
export function nameInTests({ name, address }) {
  return address?.slice(0, address.lastIndexOf("@")) ?? name;
}

/** @param {Mailbox | undefined} mailbox */
export function addressCard(mailbox) {
  const address = mailbox?.address ?? (mailbox?.name.includes("@") && mailbox.name);
  if (!mailbox || !address) return null;
  const use = mailbox.address ? "gets a fresh address in each run, and its mail is kept here too" : "uses this address";
  return el(
    "section",
    { class: "card padded inline address-card", "aria-label": "Address of this mailbox" },
    el("code", "", address),
    copyButton("Copy the address", address),
    el("span", "soft small", "A test with ", el("code", "", `Mailbox: ${nameInTests(mailbox)}`), ` ${use}.`),
  );
}

/**
 * @param {Connection} connection
 * @param {Child} back
 */
export function connectionGuide({ advice, recipes }, back) {
  const cards = recipes.map(({ name, lines }) => {
    const top = el("div", "inline", el("h3", "grow", name), copyButton(`Copy the lines for ${name}`, lines));
    return el("div", "stack tight", top, el("pre", "", lines));
  });
  return el(
    "div",
    "padded stack recipes",
    back,
    el("h2", { tabindex: "-1" }, "Connect your app"),
    el("p", "soft", advice),
    cards,
  );
}

/** @param {Connection} connection */
export function troubleNotice({ troubles }) {
  const items = troubles.map((trouble) => el("li", "", `${trouble[0].toUpperCase()}${trouble.slice(1)}.`));
  const summary = el("summary", "", `${counted(items.length, "problem")} with what your app sent`);
  return items.length > 0 && notice("unresolved", el("details", "", summary, el("ul", "stack tight", items)));
}
