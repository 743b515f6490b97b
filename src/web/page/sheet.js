// The editor's controls: the form's fields, or one for the whole text.

/** @import { Draft, Form, Mark, Phrases } from "./types.js" */
import { el } from "../../report/page/dom.js";
import { MarkedField } from "./marked.js";
import { redraw } from "./parts.js";

export class Sheet {
  holder = el("div", "stack");
  isForm = false;
  #rest = "";

  /**
   * @param {Phrases} phrases
   * @param {string} wholeLabel
   */
  constructor({ steps, checks }, wholeLabel) {
    const source = el("textarea", { class: "source", rows: "20", spellcheck: "false" });
    this.whole = new MarkedField(wholeLabel, source, "", [...steps, ...checks]);
    this.fields = {
      title: new MarkedField("Title", el("input", { placeholder: "A new customer can sign up" })),
      entry_url: new MarkedField(
        "Entry URL",
        el("input", { required: "required", inputmode: "url" }),
        "Where the test starts: a path such as /signup, or a whole address.",
      ),
      instructions: new MarkedField(
        "Instructions",
        el("textarea", { rows: "6", placeholder: "Sign up with the attached mailbox, then confirm it." }),
        "What to do, as you would tell a colleague. Use throwaway accounts.",
        steps,
      ),
      validations: new MarkedField(
        "Validations",
        el("textarea", { rows: "4", required: "required", placeholder: "1. a confirmation email arrives" }),
        "What must be true afterwards, one to a line.",
        checks,
      ),
      mailbox: new MarkedField(
        "Mailbox",
        el("input", { list: "mailboxes", autocomplete: "off" }),
        "Optional. A name such as shopper gives each run a fresh address, {mailbox}.",
      ),
    };
  }

  /**
   * @param {Pick<Draft, "text" | "form" | "rest">} draft
   * @param {boolean} asForm
   */
  show({ text, form, rest }, asForm) {
    this.whole.control.value = text;
    this.isForm = asForm && form !== null;
    this.#rest = rest;
    if (!form || !asForm) return redraw(this.holder, this.whole.element);
    for (const [name, { control }] of Object.entries(this.fields)) control.value = form[/** @type {keyof Form} */ (name)];
    redraw(
      this.holder,
      Object.values(this.fields).map(({ element }) => element),
      rest && el("div", "field", el("p", "soft small", "Also in this file, and kept:"), el("pre", "sample", rest)),
    );
  }

  edit() {
    const values = Object.entries(this.fields).map(([name, { control }]) => [name, control.value]);
    const form = /** @type {Form} */ (Object.fromEntries(values));
    return { text: this.whole.control.value, form: this.isForm ? form : null };
  }

  /** All that `show` needs to bring it back. */
  contents() {
    return { ...this.edit(), rest: this.#rest };
  }

  /**
   * Puts each mark at its field, and returns those that have none.
   * @param {Mark[]} marks
   */
  mark(marks) {
    if (!this.isForm) {
      this.whole.mark(marks.map((mark) => ({ ...mark, at: mark.line })));
      return [];
    }
    for (const [name, marked] of Object.entries(this.fields)) {
      // Empty lines above the first words are not saved.
      const skipped = /^\n*/.exec(marked.control.value)?.[0].length ?? 0;
      const own = marks.filter(({ field }) => field === name);
      marked.mark(own.map((mark) => ({ ...mark, at: (mark.field_line ?? 1) + skipped })));
    }
    return marks.filter(({ field }) => !field);
  }
}
