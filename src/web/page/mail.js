// Mailboxes, their mail as it arrives, and the mail that is open.

/** @import { Mailbox, MailPage, Page, Project, Summary } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { counted } from "../../report/page/words.js";
import { call, pageAddress } from "./api.js";
import { letter } from "./letter.js";
import { action, afterPause, emptiness, form, heading, keptFresh, messageOf, redraw, toast, when } from "./parts.js";

const PAGE_SIZE = 50;
const MOST_MAILBOXES = 200;

/**
 * @param {URLSearchParams} first
 * @returns {Promise<Page>}
 */
export async function mailPage(first) {
  /** @type {Promise<Project>} */
  const described = call("GET", "project");
  let place = first;
  /** @param {Record<string, string>} change */
  const addressWith = (change) => pageAddress("mail", { ...Object.fromEntries(place), ...change });
  const mailbox = () => place.get("mailbox") ?? "";

  const boxes = el("ul", { class: "picks", "aria-label": "Mailboxes" });
  const drawBoxes = keptFresh(
    boxes,
    async () => ({ all: /** @type {Mailbox[]} */ (await call("GET", "mailboxes")), open: mailbox() }),
    ({ all, open }) => mailboxItems(all, open),
  );

  const search = el("input", { type: "search", "aria-label": "Search mail", placeholder: "Search mail" });
  const list = el("div", "card");
  const loadList = async () => {
    const start = Number(place.get("start")) || 0;
    const wanted = { mailbox: mailbox(), search: place.get("search") ?? "", start: `${start}`, limit: `${PAGE_SIZE}` };
    /** @type {MailPage | string} */
    const page = await call("GET", `mails?${new URLSearchParams(wanted)}`).catch(messageOf);
    return { page, start, place: place.toString(), advice: (await described).mail_advice };
  };
  const drawList = keptFresh(list, loadList, ({ page, start, advice }) => {
    if (typeof page === "string") return emptiness("Nothing to show", page);
    if (!page.total) return emptiness("No mail yet", advice);
    if (!page.matching) return emptiness("No mail matches", "Try fewer words, or to:, from: or subject: before one.");
    const rows = page.mails.map((mail) => mailRow(mail, addressWith({ id: mail.id }), mail.id === place.get("id")));
    return [el("ul", { class: "picks letters", "aria-label": "Mail" }, rows), pager(page, start, addressWith)];
  });

  const reader = el("section", { class: "card reader", "aria-label": "Open mail" });
  const remove = action("tool", "Delete mailbox", async () => {
    if (!confirm(`Delete the mailbox “${mailbox()}” and its mail?`)) return;
    await call("DELETE", `mailboxes/${encodeURIComponent(mailbox())}`);
    location.hash = pageAddress("mail");
    toast("The mailbox is deleted.");
  });
  const panes = el(
    "div",
    "post",
    el("div", "stack tight", el("div", "card", boxes), newMailbox()),
    el("div", "stack tight", el("div", "search", icon("search"), search), list),
    reader,
  );

  const refresh = () => Promise.all([drawBoxes(), drawList()]);
  /** @type {string | null | undefined} */
  let openId;
  /** @param {URLSearchParams} next */
  const move = async (next) => {
    place = next;
    const id = place.get("id");
    search.value = place.get("search") ?? "";
    remove.hidden = !mailbox();
    await refresh();
    if (id === openId) return;
    openId = id;
    const close = () => addressWith({ id: "" });
    const parts = id ? await letter(id, close) : emptiness("No mail is open", "Choose one to read it.");
    if (id !== openId) return;
    redraw(reader, parts);
    panes.classList.toggle("is-reading", Boolean(id));
    if (id) reader.querySelector("h2")?.focus();
  };
  const applySearch = () => {
    if (!search.isConnected) return;
    history.replaceState(null, "", addressWith({ search: search.value, start: "" }));
    place = new URLSearchParams(location.hash.split("?")[1]);
    drawList();
  };
  search.addEventListener("input", afterPause(applySearch));
  const [project] = await Promise.all([described, move(first)]);
  const source = project.smtp_port ? `What your app sends to port ${project.smtp_port}.` : project.mail_advice;
  return { title: "Mail", body: el("div", "stack", heading("Mail", source, remove), panes), refresh, move };
}

/**
 * @param {Mailbox[]} all
 * @param {string} open
 */
function mailboxItems(all, open) {
  /** @type {(mailbox: string, count: string) => HTMLElement} */
  const item = (mailbox, count) => {
    const link = {
      href: pageAddress("mail", { mailbox }),
      title: mailbox,
      "aria-current": mailbox === open ? "true" : "",
    };
    return el("li", "", el("a", link, el("span", "grow cut", mailbox || "All mail"), el("span", "soft small", count)));
  };
  // Those that people named come before the addresses that mail made.
  const sorted = all.toSorted((a, b) => Number(a.name.includes("@")) - Number(b.name.includes("@")));
  const more = all.length - MOST_MAILBOXES;
  return [
    item("", ""),
    ...sorted.slice(0, MOST_MAILBOXES).map(({ name, mails }) => item(name, mails.toLocaleString("en"))),
    more > 0 && el("li", "padded soft small", `${more} more: search for to:ADDRESS`),
  ];
}

function newMailbox() {
  const name = el("input", { required: "required", "aria-label": "New mailbox", placeholder: "New mailbox" });
  const create = async () => {
    /** @type {{ name: string }} */
    const made = await call("POST", "mailboxes", { name: name.value });
    name.value = "";
    location.hash = pageAddress("mail", { mailbox: made.name });
    toast(`Attach it to a test by writing ${made.name} under Mailbox.`);
  };
  return form("inline", create, name, el("button", "tool", "Add"));
}

/**
 * @param {Summary} mail
 * @param {string} href
 * @param {boolean} isOpen
 */
function mailRow({ from, envelope, subject, snippet, received, attachments }, href, isOpen) {
  const sender = el("span", "grow cut", from.name || from.address);
  const files = attachments > 0 && ` · ${counted(attachments, "attachment")}`;
  const link = el(
    "a",
    { href, "aria-current": isOpen ? "true" : "" },
    el("span", "inline soft small", sender, when(received)),
    el("b", "cut", subject || "(no subject)"),
    el("span", "cut soft small", snippet),
    el("span", "cut soft small", `To ${envelope.to.join(", ")}`, files),
  );
  return el("li", "", link);
}

/**
 * @param {MailPage} page
 * @param {number} start
 * @param {(change: Record<string, string>) => string} addressWith
 */
function pager({ matching, mails }, start, addressWith) {
  const end = start + mails.length;
  /** @type {(label: string, from: number) => HTMLElement} */
  const link = (label, from) => el("a", { href: addressWith({ start: from > 0 ? `${from}` : "" }) }, label);
  const range = mails.length === matching ? "" : `${start + 1}–${end} of `;
  return el(
    "p",
    "inline pager small",
    el("span", "grow soft", range + counted(matching, "mail")),
    start > 0 && link("Newer", start - PAGE_SIZE),
    end < matching && link("Older", end),
  );
}
