// A failure as a bug report, for whoever mends the app.

/** @import { Entry, Test } from "./types.js" */
import { capitalised, nameOf } from "./words.js";

/**
 * @param {string} title
 * @param {string[]} lines
 */
function paragraph(title, lines) {
  return lines.length > 0 ? [[`${title}:`, ...lines].join("\n")] : [];
}

/**
 * @param {Entry} entry
 * @param {Test} attempt
 */
export function bugReport(entry, attempt) {
  const failed = attempt.validations.filter(({ verdict }) => verdict === "fail");
  const steps = attempt.steps.slice(0, Math.max(...failed.map(({ after_step }) => after_step)));
  const seen = failed.flatMap(({ why, checks }) => {
    const observed = checks.filter(({ held }) => !held).map(({ observed }) => observed);
    return observed.length > 0 ? observed : [why];
  });
  const errors = new Set(steps.flatMap((step) => [...step.failed_requests, ...step.console_errors]));
  const mails = steps.flatMap((step) => step.mails).map(({ subject, to }) => `${subject} (to ${to})`);
  /** @param {string} text */
  const bullet = (text) => `- ${capitalised(text)}`;
  const page = steps.at(-1)?.address;
  return [
    `Failed: ${nameOf(entry.test)}`,
    ...paragraph("Steps to reproduce", steps.map(({ text }, index) => `${index + 1}. ${capitalised(text)}`)),
    ...paragraph("Expected", failed.map(({ text }) => bullet(text))),
    ...paragraph("Actual", seen.map(bullet)),
    ...paragraph("Emails that arrived", mails.map(bullet)),
    ...paragraph("Errors in the browser", [...errors].map((error) => `- ${error}`)),
    [page && `Page: ${page}`, `When: ${new Date(entry.run.started).toUTCString()}`, `To run the test again: ${entry.rerun}`].filter(Boolean).join("\n"),
  ].join("\n\n");
}
