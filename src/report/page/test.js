// One test's page: what stopped it, its validations with their evidence, then its steps.

/** @import { Child } from "./dom.js" */
/** @import { Check, Entry, KeptFile, Test, Validation } from "./types.js" */
import { copyButtons } from "./assistant.js";
import { button, el, icon, jumpTo, localAddress } from "./dom.js";
import { trialsCard } from "./holes.js";
import { picture } from "./pictures.js";
import { addressWith } from "./place.js";
import { filmstrip, mailLink } from "./steps.js";
import {
  GRADES,
  MODES,
  REASONS,
  STANDINGS,
  STANDING_OF,
  capitalised,
  counted,
  dollars,
  nameOf,
  standingMark,
  timeTaken,
} from "./words.js";

const URGENCY = { fail: 0, unresolved: 1, pass: 2 };

/**
 * @param {Entry} entry
 * @param {string} attemptNumber One of the other attempts; anything else means the one that counts.
 */
export function testPage(entry, attemptNumber) {
  const attempt = entry.test.attempts[Number(attemptNumber) - 1] ?? entry.test;
  const validations = attempt.validations
    .map((validation, index) => ({ validation, number: index + 1 }))
    .sort((a, b) => URGENCY[a.validation.verdict] - URGENCY[b.validation.verdict])
    .map(({ validation, number }) => validationCard(validation, number, attempt));
  const passed = attempt.validations.filter(({ verdict }) => verdict === "pass").length;
  return el(
    "article",
    "",
    testHeading(entry, attempt),
    attemptLinks(entry.test, attempt),
    obstacleNotice(attempt),
    attempt.repairs.length > 0 && repairNotice(attempt),
    attempt.trials && section("Planted faults", "One at a time, each in a replay of its own.", [trialsCard(attempt.trials)]),
    validations.length > 0 && section("Validations", `${passed} of ${validations.length} passed`, validations),
    attempt.steps.length > 0 && section("What happened", counted(attempt.steps.length, "step"), [filmstrip(attempt)]),
    listSection("What the probes read", "From before the test to after its clean-up.", fileLinks(attempt.files)),
    listSection(
      "Accessibility",
      "Hard to use with a screen reader. This does not change the verdict.",
      attempt.accessibility,
    ),
    listSection("Notes on its emails", "These do not change the verdict.", mailNotes(attempt)),
    listSection("Notes", "", [...attempt.notes, ...fileLinks(attempt.draft ? [{ label: "The draft of its recording", path: attempt.draft }] : [])]),
    section("About this test", "", [facts(entry, attempt)]),
  );
}

/**
 * @param {string} title
 * @param {string} remark
 * @param {Child[]} content
 */
function section(title, remark, content) {
  return el("section", "", el("header", "", el("h3", "", title), el("p", "soft", remark)), content);
}

/**
 * @param {string} title
 * @param {string} remark
 * @param {Child[]} texts
 */
function listSection(title, remark, texts) {
  return texts.length > 0 && section(title, remark, [el("div", "card padded", bullets(texts))]);
}

/** @param {Test} test */
function mailNotes({ steps }) {
  const mails = steps.flatMap((step) => step.mails);
  return mails.flatMap((mail) => mail.notes.map((note) => el("span", "", mailLink(mail), `: ${note}`)));
}

/** @param {KeptFile[]} files */
function fileLinks(files) {
  return files.map(({ label, path }) => {
    const href = localAddress(path);
    return href ? el("a", { href }, label) : label;
  });
}

/** @param {Child[]} texts */
function bullets(texts) {
  return el(
    "ul",
    "bullets",
    texts.map((text) => el("li", "", text)),
  );
}

/**
 * @param {Entry} entry
 * @param {Test} attempt
 */
function testHeading(entry, attempt) {
  const { test, standing } = entry;
  return el(
    "header",
    "test-heading",
    el("a", { class: "tool back", href: addressWith({ test: "", attempt: "" }) }, icon("left"), "All tests"),
    el(
      "div",
      "named",
      el("h2", { tabindex: "-1" }, nameOf(test)),
      el(
        "p",
        "standing",
        el("span", `badge ${standing}`, icon(standing), STANDINGS[standing].word),
        remarkBadges(entry),
        standing !== "never_ran" && el("span", "soft", STANDINGS[standing].meaning),
      ),
    ),
    copyButtons(entry, attempt),
  );
}

/** @param {Entry} entry */
export function remarkBadges({ test, standing }) {
  return [
    test.flaky && standing !== "flaky" && el("span", "badge flaky", "Flaky"),
    Boolean(test.known_failure) && el("span", "badge unresolved", "Known failure"),
    test.healed && el("span", "badge healed", "Repaired"),
    Boolean(test.draft) && el("span", "badge unresolved", "Not recorded"),
  ];
}

/**
 * @param {Test} test
 * @param {Test} shown
 */
function attemptLinks(test, shown) {
  if (test.attempts.length === 0) return null;
  const links = [test, ...test.attempts].map((attempt, number) => {
    const href = addressWith({ test: test.file, attempt: number ? String(number) : "" });
    return el(
      "a",
      { class: "tool", href, id: `attempt-${number}`, "aria-current": attempt === shown ? "true" : "" },
      standingMark(STANDING_OF[attempt.verdict]),
      number ? `Other attempt ${number}` : "The attempt that counts",
    );
  });
  return el("nav", { class: "attempts", "aria-label": "Attempts" }, links);
}

/** @param {Test} test */
function obstacleNotice({ obstacle, steps, validations }) {
  if (!obstacle) return null;
  const at = steps.findLastIndex((step) => !step.clean_up);
  const stuck = steps[at]?.problem ? steps[at] : null;
  const unreached = validations.find(({ reason }) => reason === "not_reached");
  const title = obstacle.could_not_run ? "This test could not run" : "This test did not reach its end";
  return el(
    "section",
    "notice unresolved",
    el(
      "div",
      "",
      el("h3", "", title),
      el("p", "", capitalised(obstacle.why)),
      obstacle.could_not_run && el("p", "soft", "Something that it needs was missing, so the app was not judged."),
      stuck && el("p", "", stepLink("It stopped at step", at + 1, stuck.text)),
    ),
    picture(stuck?.picture ?? unreached?.screenshot ?? null, "The page when the test stopped"),
  );
}

/**
 * @param {string} lead
 * @param {number} number
 * @param {string} text
 */
function stepLink(lead, number, text) {
  return button("link", () => jumpTo(`step-${number}`), `${lead} ${number}: ${text}`);
}

/** @param {Test} test */
function repairNotice(test) {
  const explanation =
    "The recorded steps no longer fitted the app, so they were repaired. If the change is meant, “proofwalk accept” keeps the repair.";
  const content = [el("h3", "", "This test was repaired"), el("p", "soft", explanation), bullets(test.repairs)];
  return el("section", "notice healed", el("div", "", content));
}

/**
 * @param {Validation} validation
 * @param {number} number
 * @param {Test} test
 */
function validationCard(validation, number, test) {
  const standing = STANDING_OF[validation.verdict];
  const explainedByObstacle = validation.reason === "not_reached" && test.obstacle;
  const summary = [STANDINGS[standing].word, REASONS[validation.reason]].filter(Boolean).join(" · ");
  return el(
    "div",
    { class: `validation card ${standing}`, id: `validation-${number}`, tabindex: "-1" },
    el(
      "header",
      "",
      standingMark(standing),
      el("div", "", el("h4", "", `${number}. ${capitalised(validation.text)}`), el("p", "verdict", summary)),
    ),
    !explainedByObstacle && evidence(validation, number, test),
  );
}

/**
 * @param {Validation} validation
 * @param {number} number
 * @param {Test} test
 */
function evidence(validation, number, test) {
  const step = test.steps[validation.after_step - 1];
  const grade = GRADES[validation.grade];
  const caption = `Evidence for validation ${number}: ${validation.text}`;
  const pictures = [validation.screenshot, ...validation.more_screenshots].map((path) => picture(path, caption));
  return el(
    "div",
    "evidence",
    el(
      "div",
      "told",
      el("p", "", capitalised(validation.why)),
      validation.checks.length > 0 && checksTable(validation.checks),
      validation.files.length > 0 && bullets(fileLinks(validation.files)),
      validation.referee &&
        el("blockquote", "", el("b", "", "The referee, a separate look by a model"), validation.referee),
      el("p", "small soft", el("b", "", `${grade.word}. `), grade.meaning),
      step && el("p", "small", stepLink("After step", validation.after_step, step.text)),
    ),
    pictures.some(Boolean) && el("div", "pictures", pictures),
  );
}

/** @param {Check[]} checks */
function checksTable(checks) {
  const rows = checks.map(({ check, held, observed }) =>
    el(
      "tr",
      held ? "passed" : "failed",
      el("td", "", capitalised(check)),
      el(
        "td",
        "",
        el(
          "div",
          "",
          el("span", { role: "img", "aria-label": held ? "True:" : "Not true:" }, icon(held ? "passed" : "failed")),
          el("span", "observed", observed),
        ),
      ),
    ),
  );
  const head = el("tr", "", el("th", { scope: "col" }, "Expected"), el("th", { scope: "col" }, "Observed"));
  return el("table", "checks", el("thead", "", head), el("tbody", "", rows));
}

/**
 * @param {Entry} entry
 * @param {Test} attempt
 */
function facts({ test, rerun }, attempt) {
  const { model_calls, referee_calls, tokens, cost } = attempt;
  const [read, cached, written] = [tokens.input, tokens.cached, tokens.output].map((count) =>
    count.toLocaleString("en"),
  );
  const calls = referee_calls
    ? `${model_calls}, of which ${referee_calls} to the referee`
    : String(model_calls || "None");
  /** @type {[string, Child][]} */
  const rows = [
    ["File", el("code", "", test.file)],
    ["Tags", test.tags.join(", ")],
    ["Rules", test.rules.join(", ")],
    ["Steps", attempt.steps.length > 0 && MODES[attempt.mode]],
    ["Time", attempt.duration_ms > 0 && timeTaken(attempt.duration_ms)],
    ["Model calls", calls],
    ["Tokens", model_calls > 0 && `${read} read (${cached} cached), ${written} written`],
    ["Cost", model_calls > 0 && cost !== null && dollars(cost)],
    ["Run it again", el("code", "command", rerun)],
  ];
  const pairs = rows.flatMap(([label, value]) => (value ? [el("dt", "", label), el("dd", "", value)] : []));
  return el("dl", "facts card padded", pairs);
}
