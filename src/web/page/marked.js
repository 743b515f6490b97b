// A field of the editor, with its marks at their lines and exact steps suggested while typing.

/** @import { Mark } from "./types.js" */
import { button, el } from "../../report/page/dom.js";
import { field, redraw } from "./parts.js";

const MOST_SUGGESTED = 4;
const BULLET = /^\s*(?:(?:[-*+•]|\d+[.)])\s+)?/;

export class MarkedField {
  #under = el("div", { class: "under", "aria-hidden": "true" });
  #notes = el("div", { class: "marks", "aria-live": "polite" });
  #offers = el("div", { class: "offers", role: "group", "aria-label": "Suggestions" });
  #shown = "";

  /**
   * @param {string} label
   * @param {HTMLInputElement | HTMLTextAreaElement} control
   * @param {string} help
   * @param {string[]} phrases What to suggest.
   */
  constructor(label, control, help = "", phrases = []) {
    this.control = control;
    this.element = field(label, control, help);
    this.element.append(el("div", "marked", this.#under, control), this.#offers, this.#notes);
    this.#under.classList.toggle("source", control.classList.contains("source"));
    control.addEventListener("scroll", () => this.#under.scrollTo(0, control.scrollTop));
    control.addEventListener("input", () => this.#suggest(phrases));
  }

  /** @param {(Mark & { at: number | null })[]} marks Each with its line in this field. */
  mark(marks) {
    const lines = this.control.value.split("\n");
    /** @param {Mark} mark */
    const tone = (mark) => (mark.is_error ? "failed" : "unresolved");
    const tinted = lines.map((line, index) => {
      const mark = marks.find(({ at }) => at === index + 1);
      return el("div", mark ? `tinted ${tone(mark)}` : "", `${line} `);
    });
    this.#under.replaceChildren(...(marks.length > 0 && this.control instanceof HTMLTextAreaElement ? tinted : []));
    this.#under.scrollTo(0, this.control.scrollTop);
    this.control.ariaInvalid = marks.some(({ is_error }) => is_error) ? "true" : null;
    if (JSON.stringify(marks) === this.#shown) return;
    this.#shown = JSON.stringify(marks);
    const notes = marks.map((mark) => {
      const { at, typed, mended, message } = mark;
      const fix = at && typed && mended && (() => this.#replace(at - 1, (line) => line.replace(typed, () => mended)));
      return el(
        "div",
        `notice ${tone(mark)}`,
        el("div", "grow", Boolean(at) && lines.length > 1 && el("b", "", `Line ${at}: `), message, mended && el("code", "", mended)),
        fix ? button({ class: "tool", "aria-label": `Fix line ${at}` }, fix, "Fix") : null,
      );
    });
    redraw(this.#notes, notes);
  }

  /**
   * Returns where the line starts.
   * @param {number} index
   * @param {(line: string) => string} change
   */
  #replace(index, change) {
    const lines = this.control.value.split("\n");
    const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
    const line = lines[index] ?? "";
    this.control.focus();
    this.control.setRangeText(change(line), start, start + line.length, "end");
    this.control.dispatchEvent(new Event("input", { bubbles: true }));
    return start;
  }

  /** @param {string[]} phrases */
  #suggest(phrases) {
    const index = this.control.value.slice(0, this.control.selectionStart ?? 0).split("\n").length - 1;
    const line = this.control.value.split("\n")[index];
    const bullet = BULLET.exec(line)?.[0] ?? "";
    const typed = line.slice(bullet.length).toLowerCase();
    const fitting = phrases.filter((phrase) => phrase.length > typed.length && phrase.toLowerCase().startsWith(typed));
    /** @param {string} phrase */
    const take = (phrase) => {
      const start = this.#replace(index, () => bullet + phrase) + bullet.length;
      const blank = /"([^"{]+)"/.exec(phrase);
      if (blank) this.control.setSelectionRange(start + blank.index + 1, start + blank.index + 1 + blank[1].length);
    };
    const offered = typed.length < 2 ? [] : fitting.slice(0, MOST_SUGGESTED);
    this.#offers.replaceChildren(...offered.map((phrase) => button("tool", () => take(phrase), phrase)));
  }
}
