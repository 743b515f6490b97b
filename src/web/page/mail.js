// Mailboxes, their mail as it arrives, and the mail that is open.

/** @import { Connection, Mailbox, MailPage, Page, Summary } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { counted } from "../../report/page/words.js";
import { call, pageAddress } from "./api.js";
import { addressCard, connectionGuide, nameInTests, troubleNotice } from "./connect.js";
import { openMail } from "./open-mail.js";
import { action, afterPause, emptiness, form, heading, keptFresh, messageOf, redraw, toast, when } from "./parts.js";

const PAGE_SIZE = 50;
const MOST_MAILBOXES = 200;
/** In place of a mail's id, since a narrow screen shows only one of the list and the reader. */
const GUIDE = "connect";
const SEARCH_HELP = "Try fewer words, or to:, from: or subject: before one.";

/**
 * @param {URLSearchParams} first
 * @returns {Promise<Page>}
 */
export async function mailPage(first) {
  let place = first;
  /** @param {Record<string, string>} change */
  const addressWith = (change) => pageAddress("mail", { ...Object.fromEntries(place), ...change });
  const mailbox = () => place.get("mailbox") ?? "";
  const connection = () => /** @type {Promise<Connection>} */ (call("GET", "mail-connection"));
  const mailboxes = () => /** @type {Promise<Mailbox[]>} */ (call("GET", "mailboxes"));

  const [boxes, address, troubles] = [el("ul", { class: "picks", "aria-label": "Mailboxes" }), slot(), slot()];
  const drawBoxes = keptFresh(
    boxes,
    async () => ({ all: await mailboxes(), open: mailbox() }),
    ({ all, open }) => {
      redraw(address, addressCard(all.find(({ name }) => name === open)));
      return mailboxItems(all, open);
    },
  );
  const drawTroubles = keptFresh(troubles, connection, troubleNotice);

  const search = el("input", { type: "search", "aria-label": "Search mail", placeholder: "Search mail" });
  const { list, drawList } = mailList(() => place, addressWith);
  const reader = el("section", { class: "card reader", "aria-label": "Open mail" });
  const remove = action("tool", "Delete mailbox", async () => {
    const name = mailbox();
    const count = (await mailboxes()).find((each) => each.name === name)?.mails ?? 0;
    if (!confirm(`Delete the mailbox “${name}” and its ${counted(count, "mail")}?`)) return;
    await call("DELETE", `mailboxes/${encodeURIComponent(name)}`);
    location.hash = pageAddress("mail");
    toast(`The mailbox is deleted, with ${counted(count, "mail")}.`);
  });
  const panes = el(
    "div",
    "post",
    el("div", "stack tight", el("div", "card", boxes), newMailbox()),
    el("div", "stack tight", el("div", "search", icon("search"), search), list),
    reader,
  );

  const refresh = () => Promise.all([drawBoxes(), drawList(), drawTroubles()]);
  /** @type {string | null | undefined} */
  let openId;
  let listScroll = 0;
  /** @param {URLSearchParams} next */
  const move = async (next) => {
    place = next;
    const id = place.get("id");
    search.value = place.get("search") ?? "";
    remove.hidden = !mailbox();
    await refresh();
    if (id === openId) return;
    // On a narrow screen the mail takes the list's place.
    if (!openId) listScroll = scrollY;
    openId = id;
    const close = () => addressWith({ id: "" });
    const back = id && el("a", { class: "tool back", href: close() }, "Back to the list");
    const parts = id && id !== GUIDE ? await openMail(id, close) : connectionGuide(await connection(), back);
    if (id !== openId) return;
    redraw(reader, parts);
    panes.classList.toggle("is-reading", Boolean(id));
    if (id) reader.querySelector("h2")?.focus();
    else scrollTo(0, listScroll);
  };
  const applySearch = () => {
    if (!search.isConnected) return;
    history.replaceState(null, "", addressWith({ search: search.value, start: "" }));
    place = new URLSearchParams(location.hash.split("?")[1]);
    drawList();
  };
  search.addEventListener("input", afterPause(applySearch));
  const [summary] = await Promise.all([connection().then(summarised), move(first)]);
  const guide = el("a", { class: "tool", href: pageAddress("mail", { id: GUIDE }) }, "Connect your app");
  const body = el("div", "stack", heading("Mail", summary, guide, remove), troubles, address, panes);
  return { title: "Mail", body, refresh, move };
}

/** It takes no room while it is empty. */
function slot() {
  return el("div", "slot");
}

/** @param {Connection} connection */
function summarised({ smtp_port, api_port, advice }) {
  const ways = [`to port ${smtp_port}`, api_port && `through a provider’s API on port ${api_port}`];
  return smtp_port ? `What your app sends ${ways.filter(Boolean).join(", or ")}.` : advice;
}

/**
 * @param {() => URLSearchParams} place
 * @param {(change: Record<string, string>) => string} addressWith
 */
function mailList(place, addressWith) {
  const [rows, below] = [el("ul", { class: "picks mails", "aria-label": "Mail" }), el("div", "")];
  let shownPage = "";
  const load = async () => {
    const selection = { mailbox: place().get("mailbox") ?? "", search: place().get("search") ?? "" };
    const start = Number(place().get("start")) || 0;
    const query = new URLSearchParams({ ...selection, start: `${start}`, limit: `${PAGE_SIZE}` }).toString();
    /** @type {MailPage | string} */
    const page = await call("GET", `mails?${query}`).catch(messageOf);
    return { page, selection, start, query, open: place().get("id") };
  };
  const drawList = keptFresh(rows, load, ({ page, selection, start, query, open }) => {
    queueMicrotask(query === shownPage ? placeKeeper(rows) : () => rows.scrollTo(0, 0));
    shownPage = query;
    rows.hidden = typeof page === "string" || !page.matching;
    if (typeof page === "string") redraw(below, emptiness("Nothing to show", page));
    else if (!page.total) redraw(below, emptiness("No mail yet", "New mail appears here by itself."));
    else if (!page.matching) redraw(below, emptiness("No mail matches", SEARCH_HELP));
    else redraw(below, pager(page, start, addressWith, deleteAll(selection, page.matching, addressWith)));
    const mails = typeof page === "string" ? [] : page.mails;
    return mails.map((mail) => mailRow(mail, addressWith({ id: mail.id }), mail.id === open));
  });
  return { list: el("div", "card", rows, below), drawList };
}

/**
 * Returns a function that, once the rows are redrawn, brings back the one that is at the top now.
 * @param {HTMLElement} rows
 */
function placeKeeper(rows) {
  /** @param {Element} row */
  const offset = (row) => row.getBoundingClientRect().top - rows.getBoundingClientRect().top;
  // A list that has not been scrolled shows new mail.
  const top = rows.scrollTop > 0 && [...rows.children].find((row) => offset(row) >= 0);
  const [id, before] = top ? [top.getAttribute("data-id"), offset(top)] : [null, 0];
  return () => {
    const twin = [...rows.children].find((row) => row.getAttribute("data-id") === id);
    if (twin) rows.scrollTop += offset(twin) - before;
  };
}

/**
 * @param {{ mailbox: string, search: string }} selection
 * @param {number} count
 * @param {(change: Record<string, string>) => string} addressWith
 */
function deleteAll({ mailbox, search }, count, addressWith) {
  const isSearch = search.trim() !== "";
  const which = `${isSearch ? ` found by “${search}”` : ""} in ${mailbox ? `“${mailbox}”` : "all mailboxes"}`;
  return action("tool", isSearch ? "Delete results" : "Delete all", async () => {
    if (!confirm(`Delete ${counted(count, "mail")}${which}?`)) return;
    const query = new URLSearchParams({ mailbox, search, all: `${!isSearch}` });
    /** @type {{ deleted: number }} */
    const { deleted } = await call("DELETE", `mails?${query}`);
    location.hash = addressWith({ id: "", start: "" });
    toast(`Deleted ${counted(deleted, "mail")}.`);
  });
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
  /** @param {Mailbox} mailbox */
  const rank = ({ name }) => Number(/@|^\+/.test(name));
  const sorted = all.toSorted((a, b) => rank(a) - rank(b));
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
    /** @type {Mailbox} */
    const made = await call("POST", "mailboxes", { name: name.value });
    name.value = "";
    location.hash = pageAddress("mail", { mailbox: made.name });
    toast(`Attach it to a test by writing ${nameInTests(made)} under Mailbox.`);
  };
  return form("inline", create, name, el("button", "tool", "Add"));
}

/**
 * @param {Summary} mail
 * @param {string} href
 * @param {boolean} isOpen
 */
function mailRow({ id, from, envelope, subject, snippet, received, attachments }, href, isOpen) {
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
  return el("li", { "data-id": id }, link);
}

/**
 * @param {MailPage} page
 * @param {number} start
 * @param {(change: Record<string, string>) => string} addressWith
 * @param {HTMLElement} tool
 */
function pager({ matching, mails }, start, addressWith, tool) {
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
    tool,
  );
}
