// The filmstrip: each step in plain English, with its picture and whatever it set off.

/** @import { Child } from "./dom.js" */
/** @import { Mail, Step, Test } from "./types.js" */
import { button, el, icon, jumpTo, localAddress } from "./dom.js";
import { picture } from "./pictures.js";
import { STANDING_OF, capitalised, standingMark, timeTaken } from "./words.js";

/** @param {Test} test */
export function filmstrip(test) {
  return el(
    "ol",
    "filmstrip card",
    test.steps.map((step, index) => stepRow(test, step, index + 1)),
  );
}

/**
 * @param {Test} test
 * @param {Step} step
 * @param {number} number
 */
function stepRow(test, step, number) {
  const moved = step.address !== test.steps[number - 2]?.address;
  const details = [
    timeTaken(step.duration_ms),
    step.clean_up && "Tidying up",
    step.by_model && "Chosen by the model",
    step.source,
    moved && step.address,
  ];
  return el(
    "li",
    { class: step.problem ? "step stuck" : "step", id: `step-${number}`, tabindex: "-1" },
    el("span", "number", String(number)),
    el(
      "div",
      "told",
      el("p", "action", withValuesMarked(capitalised(step.text))),
      step.intent && el("p", "intent", step.intent),
      el(
        "p",
        "details",
        details.map((detail) => detail && el("span", "", detail)),
      ),
      happenings(step, number),
      validationLinks(test, number),
    ),
    picture(step.picture, `Step ${number}: ${step.text}`),
  );
}

/** @param {string} text */
function withValuesMarked(text) {
  return text.split(/("(?:[^"\\]|\\.)*")/).map((part, index) => (index % 2 ? el("strong", "", part) : part));
}

/**
 * @param {Step} step
 * @param {number} number
 */
function happenings(step, number) {
  const toasts = step.announcements.map((toast) =>
    happening("message", "Message shown", [toast.text, picture(toast.picture, `Step ${number} showed: ${toast.text}`)]),
  );
  return [
    step.problem && happening("warning", "Could not be done", [step.problem]),
    ...toasts,
    ...step.mails.map(arrival),
    ...folded(step.failed_requests).map((text) => happening("warning", "Request failed", [el("code", "", text)])),
    ...folded(step.console_errors).map((text) => happening("warning", "Console error", [el("code", "", text)])),
  ];
}

/** @param {Mail} mail */
function arrival(mail) {
  const original = localAddress(mail.file);
  return happening("mail", "Email arrived", [
    mailLink(mail),
    el("span", "soft", ` to ${mail.to} `),
    original && el("a", { class: "small", href: original, download: mail.file.split("/").at(-1) ?? "" }, "Download"),
    ...mail.notes.map((note) => el("p", "small", el("b", "", "Note"), " ", note)),
  ]);
}

/**
 * Its subject, which opens the mail.
 * @param {Mail} mail
 */
export function mailLink({ subject, page }) {
  const [href, words] = [page && localAddress(page), subject || "(no subject)"];
  return href ? el("a", { href, target: "_blank" }, words) : words;
}

/**
 * @param {"mail" | "message" | "warning"} kind
 * @param {string} label
 * @param {Child[]} content
 */
function happening(kind, label, content) {
  return el("div", `happening ${kind}`, icon(kind), el("div", "", el("b", "", label), " ", content));
}

/**
 * Repeats become a count.
 * @param {string[]} texts
 */
function folded(texts) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].map(([text, count]) => (count > 1 ? `${text} (${count} times)` : text));
}

/**
 * @param {Test} test
 * @param {number} stepNumber
 */
function validationLinks(test, stepNumber) {
  return test.validations.map(
    ({ after_step, reason, verdict, text }, index) =>
      after_step === stepNumber &&
      reason !== "not_reached" &&
      button(
        "checkpoint",
        () => jumpTo(`validation-${index + 1}`),
        standingMark(STANDING_OF[verdict]),
        `Validation ${index + 1}: ${text}`,
      ),
  );
}
