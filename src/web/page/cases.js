// What waits for a person: repairs to recordings, and cases that were designed from business rules.

/** @import { Page } from "./types.js" */
import { el } from "../../report/page/dom.js";
import { call } from "./api.js";
import { changeCards } from "./changes.js";
import { action, emptiness, heading, keptFresh, notice, toast } from "./parts.js";

/**
 * @typedef {object} Case
 * @property {string} id
 * @property {string} title
 * @property {Record<string, string>} rules
 * @property {"draft" | "approved" | "rejected"} status
 * @property {string[]} stale_rules
 * @property {string} file
 * @property {string} text
 * @property {string | null} original
 */

const BADGES = { draft: ["healed", "Draft"], approved: ["passed", "Approved"], rejected: ["never_ran", "Rejected"] };

/** @returns {Promise<Page>} */
export async function casesPage() {
  const list = el("div", "stack");
  const advice = "Repairs to recordings wait here, and so do the tests that `proofwalk design rules.md` drafts from your business rules.";
  const refresh = keptFresh(
    list,
    () => Promise.all([call("GET", "changes"), /** @type {Promise<Case[]>} */ (call("GET", "cases"))]),
    ([changes, cases]) => {
      if (!changes.length && !cases.length) return el("div", "card", emptiness("Nothing to review", advice));
      const drafted = "A model drafted these from your rules. A draft joins your tests once you approve it.";
      return [...changeCards(changes), cases.length > 0 && el("p", "soft", drafted), ...cases.map(caseCard)];
    },
  );
  await refresh();
  return { title: "Review", body: el("div", "stack", heading("Review", "Nothing here counts until you agree to it."), list), refresh };
}

/** @param {Case} designed */
function caseCard({ id, title, rules, status, stale_rules, file, text, original }) {
  const [tone, word] = BADGES[status];
  const awaitsReview = status === "draft" || stale_rules.length > 0;
  /** @param {"POST" | "DELETE"} method @param {string} done */
  const decide = (method, done) => async () => {
    await call(method, `cases/${encodeURIComponent(id)}/approval`);
    toast(`${id} is ${done}.`);
  };
  const tools = [
    el("span", `badge ${tone}`, word),
    (status !== "approved" || awaitsReview) && action("tool primary", "Approve", decide("POST", "approved")),
    status !== "rejected" && action("tool", "Reject", decide("DELETE", "rejected")),
  ];
  /** @param {string} label @param {string} contents @param {boolean} open */
  const folded = (label, contents, open) => el("details", open ? { open: "open" } : "", el("summary", "", label), el("pre", "", contents));
  return el(
    "section",
    { class: "card case", "aria-label": id },
    el("div", "tools", el("h2", "grow", `${id}: ${title}`), tools),
    Object.entries(rules).map(([rule, words]) => el("p", "soft", `${rule}: ${words || "This rule is gone."}`)),
    stale_rules.length > 0 && notice("unresolved", `${stale_rules.join(", ")} changed after this case was written.`),
    folded(file, text, awaitsReview),
    original !== null && folded("As the model wrote it", original, false),
  );
}
