// The small parts that pages are made of.

/** @import { Child } from "../../report/page/dom.js" */
import { button, el } from "../../report/page/dom.js";

const TOAST_MS = 6000;
let toastTimer = 0;

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string} text
 * @param {"passed" | "failed"} tone A failure stays until it is closed or the page changes.
 */
export function toast(text, tone = "passed") {
  const close = button({ "aria-label": "Close this message" }, clearToast, "×");
  clearToast();
  document.getElementById("toast")?.append(el("div", `card ${tone}`, el("p", "", text), close));
  if (tone === "passed") toastTimer = setTimeout(clearToast, TOAST_MS);
}

export function clearToast() {
  clearTimeout(toastTimer);
  document.getElementById("toast")?.replaceChildren();
}

/**
 * A handler that ignores a second click while it works, and tells of a failure.
 * @param {() => Promise<unknown>} work
 */
export function attempt(work) {
  let busy = false;
  return () => {
    if (busy) return;
    busy = true;
    work()
      .catch((error) => toast(messageOf(error), "failed"))
      .finally(() => (busy = false));
  };
}

/**
 * @param {string | Record<string, string>} attributes
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
export function action(attributes, label, work) {
  return button(attributes, attempt(work), label);
}

/**
 * @param {string} className
 * @param {() => Promise<unknown>} work
 * @param {Child[]} children
 */
export function form(className, work, ...children) {
  const element = el("form", className, children);
  const submit = attempt(work);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} control
 * @param {string} help
 */
export function field(label, control, help = "") {
  control.id = label.toLowerCase().replaceAll(/\W+/g, "-");
  const note = help && el("p", { class: "soft small", id: `${control.id}-help` }, help);
  if (note) control.setAttribute("aria-describedby", note.id);
  return el("div", "field", el("label", { for: control.id }, label), note, control);
}

/**
 * @param {string} title
 * @param {Child} below
 * @param {Child[]} tools
 */
export function heading(title, below, ...tools) {
  const words = el("div", "", el("h1", { tabindex: "-1" }, title), el("p", "soft", below));
  return el("header", "heading", words, el("div", "tools", tools));
}

/**
 * @param {string} tone
 * @param {(Child | Child[])[]} children
 */
export function notice(tone, ...children) {
  return el("div", `notice ${tone}`, ...children);
}

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export function emptiness(title, ...advice) {
  return el("div", "empty", el("h2", "", title), el("p", "soft", advice));
}

/** @param {string} label */
export function spinner(label) {
  return el("span", { class: "spinner", role: "img", "aria-label": label });
}

/** @param {string} time */
export function when(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString([], { ...(!isToday && { dateStyle: "medium" }), timeStyle: "short" });
  return el("time", { datetime: time, title: date.toLocaleString() }, text);
}

/**
 * Replaces the children, and keeps the keyboard on the control that it was on.
 * @param {Element} holder
 * @param {(Child | Child[])[]} children
 */
export function redraw(holder, ...children) {
  /** @param {Element} control */
  const key = (control) => control.getAttribute("href") ?? control.getAttribute("aria-label") ?? control.textContent;
  const focused = holder.contains(document.activeElement) && document.activeElement;
  holder.replaceChildren(...el("div", "", ...children).childNodes);
  if (!focused) return;
  const twin = [...holder.querySelectorAll(focused.localName)].find((control) => key(control) === key(focused));
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
}

/**
 * Returns a function that loads data and draws it, if it changed and no later load has begun.
 * @template T
 * @param {Element} holder
 * @param {() => Promise<T>} load
 * @param {(data: T) => Child | Child[]} draw
 */
export function keptFresh(holder, load, draw) {
  let [shown, turns] = ["", 0];
  return async () => {
    const turn = ++turns;
    const data = await load();
    if (turn !== turns || JSON.stringify(data) === shown) return;
    shown = JSON.stringify(data);
    redraw(holder, draw(data));
  };
}

/**
 * Calls `work` once the calls to the result have paused.
 * @param {() => void} work
 */
export function afterPause(work) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, 250);
  };
}
