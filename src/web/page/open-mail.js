// One mail: rendered in a sandbox, as text, its headers or as it was sent, with its attachments.

/** @import { Contact, Mail } from "./types.js" */
import { el } from "../../report/page/dom.js";
import { call, pageAddress } from "./api.js";
import { action, emptiness, messageOf, redraw, toast, when } from "./parts.js";

/** Longer texts would stall the page; the download has all of it. */
const MOST_LETTERS = 200_000;

/**
 * @param {string} wanted An id, or `latest`.
 * @param {() => string} listAddress
 */
export async function openMail(wanted, listAddress) {
  const close = async () => (location.hash = listAddress());
  const back = action("tool back", "Back to the list", close);
  /** @type {Mail | string} */
  const mail = await call("GET", `mails/${encodeURIComponent(wanted)}`).catch(messageOf);
  if (typeof mail === "string") return [back, emptiness("This mail cannot be opened", mail)];

  const { id, subject, from, to, cc, bcc, received } = mail.summary;
  const remove = action({ class: "tool", "aria-label": "Delete this mail" }, "Delete", async () => {
    await call("DELETE", `mails/${id}`);
    await close();
    toast("The mail is deleted.");
  });
  const people = Object.entries({ From: [from], To: to, Cc: cc, Bcc: bcc })
    .filter(([, contacts]) => contacts.length)
    .flatMap(([label, contacts]) => [el("dt", "", label), el("dd", "", contacts.map(named).join(", "))]);
  const files = mail.attachments
    .filter(({ inline }) => !inline)
    .map(({ part, file_name }) => {
      const link = { class: "tool", href: `/api/v1/message/${id}/part/${part}`, download: file_name || "attachment" };
      return el("a", link, el("span", "cut", file_name || "Attachment"));
    });
  const top = el(
    "div",
    "padded stack tight",
    back,
    el("div", "inline", el("h2", { class: "grow", tabindex: "-1" }, subject || "(no subject)"), remove),
    el("dl", "facts", people, el("dt", "", "Received"), el("dd", "", when(received)), origin(mail)),
    files.length > 0 && el("div", "tools", files),
  );
  return [top, ...(await views(mail))];
}

/** @param {Mail} mail */
function origin({ came_to }) {
  if (!came_to) return [];
  const { run, file, title, step } = came_to;
  const link = el("a", { href: pageAddress("run", { id: run, test: file }) }, title);
  return [el("dt", "", "Test"), el("dd", "", link, el("p", "soft small", `At the step: ${step}`))];
}

/** @param {Contact} contact */
function named({ name, address }) {
  return name && address ? `${name} <${address}>` : name || address;
}

/** @param {Mail} mail */
async function views({ summary: { id }, html, text, text_links, headers }) {
  /** @type {Map<string, () => Promise<HTMLElement[]>>} */
  const all = new Map();
  if (html !== null) {
    const sandbox = "allow-popups allow-popups-to-escape-sandbox";
    all.set("Rendered", async () => [
      el("iframe", { title: "Rendered mail", sandbox, src: `/api/mails/${id}/html` }),
      el("p", "pager soft small", "Scripts and pictures from the web are blocked."),
    ]);
  }
  if (text !== null) {
    all.set("Text", async () => [
      ...(text.length > MOST_LETTERS ? [downloadOffer(id, text)] : []),
      el("pre", "padded prose", linked(text.slice(0, MOST_LETTERS), text_links)),
    ]);
  }
  const rows = headers.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)]);
  all.set("Headers", async () => [el("dl", "facts padded", rows)]);
  all.set("Raw", async () => {
    /** @type {string} */
    const raw = await call("GET", `v1/message/${id}/raw`);
    return [downloadOffer(id, raw), el("pre", "padded", raw.slice(0, MOST_LETTERS))];
  });

  const [tabs, view] = [el("div", "tabs"), el("div", "view")];
  /** @param {string} shown */
  const show = async (shown) => {
    redraw(view, await all.get(shown)?.());
    const names = [...all.keys()];
    redraw(
      tabs,
      names.map((name) => action({ "aria-pressed": `${name === shown}` }, name, () => show(name))),
    );
  };
  await show([...all.keys()][0]);
  return [tabs, view];
}

/**
 * @param {string} id
 * @param {string} text What is shown below it.
 */
function downloadOffer(id, text) {
  const download = el("a", { href: `/api/v1/message/${id}/raw`, download: `${id}.eml` }, "Download the whole mail");
  const [shown, whole] = [MOST_LETTERS, text.length].map((count) => count.toLocaleString("en"));
  const cut = text.length > MOST_LETTERS && `Only the first ${shown} of ${whole} characters are shown. `;
  return el("p", "padded small", cut, download);
}

/**
 * @param {string} text
 * @param {string[]} links The web addresses in it, in order, as a test would find them.
 */
function linked(text, links) {
  let done = 0;
  const pieces = [];
  for (const href of links) {
    const at = text.indexOf(href, done);
    if (at < 0) break;
    pieces.push(text.slice(done, at), el("a", { href, target: "_blank" }, href));
    done = at + href.length;
  }
  return [...pieces, text.slice(done)];
}
