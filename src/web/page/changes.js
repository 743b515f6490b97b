// Repairs that wait for review, one card for each change to the app.

import { el } from "../../report/page/dom.js";
import { call, pageAddress, runFile } from "./api.js";
import { action, toast } from "./parts.js";

/** @typedef {{ run: string, path: string } | null} Picture */
/**
 * @typedef {object} Change
 * @property {string} id
 * @property {"wording" | "check" | "route"} kind
 * @property {string} sentence
 * @property {string[]} was
 * @property {string[]} now
 * @property {string[]} tests
 * @property {Picture} before
 * @property {Picture} after
 */

const MOST_STEPS_IN_A_HEADING = 4;
const KINDS = {
  wording: { badge: ["failed", "New wording"], advice: "The test fails until you rule on this. Agree only if the new words mean what the old ones did.", agree: "This new wording is right" },
  check: { badge: ["unresolved", "Changed check"], advice: "This changes what the test looks at. See that it proves no less.", agree: "Accept" },
  route: { badge: null, advice: "", agree: "Accept" },
};

/** @param {Change[]} changes */
const accept = (changes) => async () => {
  await call("POST", "changes/acceptance", { ids: changes.map(({ id }) => id) });
  toast("The recordings are updated.");
};

/** @param {string} caption @param {Picture} picture */
function figure(caption, picture) {
  if (!picture) return null;
  const src = runFile(picture.run, picture.path);
  const image = el("img", { src, alt: `The page ${caption.toLowerCase()} the change` });
  return el("figure", "", el("figcaption", "soft small", caption), el("a", { href: src, target: "_blank" }, image));
}

/** @param {Change} change */
function changeCard(change) {
  const { kind, sentence, was, now, tests, before, after } = change;
  const { badge, advice, agree } = KINDS[kind];
  const title = was.length + now.length > MOST_STEPS_IN_A_HEADING ? "These steps have changed" : sentence;
  /** @param {string} tone @param {string} label @param {string[]} steps */
  const lines = (tone, label, steps) => steps.map((step) => el("li", tone, el("b", "", label), el("span", "", step)));
  return el(
    "section",
    { class: "card padded stack tight change", "aria-label": title },
    el("div", "tools", el("h2", "grow", title), badge && el("span", `badge ${badge[0]}`, badge[1]), action("tool", agree, accept([change]))),
    advice && el("p", "soft", advice),
    el("ul", "changes", lines("removed", "Was", was), lines("added", "Now", now)),
    (before || after) && el("div", "pictures", figure("Before", before), figure("After", after)),
    el(
      "details",
      "",
      el("summary", "", `In ${tests.length} ${tests.length === 1 ? "test" : "tests"}`),
      el("ul", "", tests.map((file) => el("li", "", el("a", { href: pageAddress("test", { file }) }, file)))),
    ),
  );
}

/** @param {Change[]} changes */
export function changeCards(changes) {
  const repairs = changes.filter(({ kind }) => kind !== "wording");
  const words = el("p", "soft grow", "The app has changed since these tests were recorded. Accept each change that was meant.");
  const all = repairs.length > 1 && action("tool primary", `Accept all ${repairs.length} repairs`, accept(repairs));
  return changes.length ? [el("div", "tools", words, all), ...changes.map(changeCard)] : [];
}
