// What stands around the live view: the steps so far, the test's inbox, and what the app or a check asks.

/** @import { InboxMail, Prompt, Send, View } from "./record-stage.js" */
import { button, el, icon } from "../../report/page/dom.js";
import { form } from "./parts.js";

/**
 * @param {View} view
 * @param {Send} send
 */
export function stepsOf({ lines, done, phase }, send) {
  if (!lines.length) return el("p", "soft", "Click or type in your app, and the steps appear here.");
  const rows = lines.map(({ text, is_check }, line) => {
    const goOn = { class: "link small", "aria-label": `Go on after step ${line + 1}` };
    const tools = phase !== "replaying" && el(
      "span",
      "line-tools",
      line + 1 !== done && button(goOn, () => send({ kind: "go_on", after: line + 1 }), "Go on here"),
      button({ "aria-label": `Remove step ${line + 1}`, title: "Remove" }, () => send({ kind: "remove", line }), icon("failed")),
    );
    const classes = [is_check && "check", line >= done && "later", line + 1 === done && "latest"].filter(Boolean).join(" ");
    return el("li", classes, el("span", "number", String(line + 1)), el("p", "grow", is_check && el("b", "", "Check that "), text), tools);
  });
  return el("ol", "recorded", rows);
}

/**
 * @param {View} view
 * @param {(text: string) => void} type
 * @param {Send} send
 */
export function inboxOf({ mailbox, mails }, type, send) {
  /** @param {InboxMail} mail @param {number} number */
  const letter = ({ subject, body, links, code }, number) =>
    el(
      "li",
      "stack tight",
      el("details", "", el("summary", "", subject || "(no subject)"), el("pre", "sample", body)),
      el(
        "div",
        "tools",
        links.map((words, link) => button("tool", () => send({ kind: "follow_link", mail: number, link }), `Follow “${words}”`)),
        code && button("tool", () => type(code), `Type the code ${code}`),
        button("tool", () => send({ kind: "check_mail", mail: number }), "Check that it arrives"),
      ),
    );
  return el(
    "section",
    { class: "card padded stack tight", "aria-label": "Inbox" },
    el("div", "name", icon("mail"), el("h2", "", "Inbox"), el("code", "soft", mailbox)),
    mails.length ? el("ul", "stack", mails.map(letter).reverse()) : el("p", "soft", "Mail to the test’s address appears here. The address is a new one in each run."),
  );
}

/**
 * @param {Prompt} prompt
 * @param {Send} send
 */
export function promptOf(prompt, send) {
  const answer = (/** @type {string | null} */ text) => send({ kind: "answer", text });
  const cancel = button("tool", () => answer(null), "Cancel");
  /** @type {(title: string, ...parts: Node[]) => HTMLElement} */
  const card = (title, ...parts) => el("div", { class: "card padded stack tight", role: "dialog", "aria-label": title }, el("h2", "", title), parts);
  /** @type {(choices: string[], pick: (choice: string) => Promise<void>) => HTMLElement} */
  const listed = (choices, pick) => el("ul", "choices", choices.map((choice) => el("li", "", button("", () => pick(choice), choice))));
  /** @type {(words: string, input: HTMLInputElement | null) => HTMLElement} */
  const asking = (words, input) =>
    form("stack tight", () => answer(input?.value ?? ""), el("p", "", words), input, el("div", "tools", el("button", "tool primary", "OK"), cancel));
  /** @type {(value: string, type?: string) => HTMLInputElement} */
  const inputFor = (value, type = "text") => el("input", { type, value, "aria-label": "Answer", step: "any" });
  switch (prompt.kind) {
    case "checks": {
      const none = el("p", "soft", "Nothing about that would be the same in another run. Point at something else.");
      return card("What should be checked?", prompt.checks.length ? listed(prompt.checks, (line) => send({ kind: "written", line })) : none, el("div", "tools", cancel));
    }
    case "options":
      return card("Choose an option", listed(prompt.options, answer), el("div", "tools", cancel));
    case "picker":
      return card("Set the field", asking("", inputFor(prompt.value, prompt.input === "range" ? "number" : prompt.input)));
    case "file":
      return card("Upload a file", asking("Put the file beside the test, in the tests-specs folder, and write its name.", inputFor("")));
    case "dialog":
      return card("Your app asks", asking(prompt.message, prompt.answer === null ? null : inputFor(prompt.answer)));
  }
}
