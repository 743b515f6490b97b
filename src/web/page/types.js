// The shapes of the API's answers and of a page, for the type checker only. They mirror openapi.json.

/** @import { Standing, Verdict } from "../../report/page/types.js" */

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {HTMLElement} body
 * @property {() => Promise<unknown>} [refresh] Called when something changed on the server.
 * @property {(place: URLSearchParams) => Promise<unknown>} [move] Takes over a move within the page.
 * @property {() => boolean} [hasUnsavedWork]
 */

/**
 * @typedef {{ name: string, version: string, base_url: string | null, model: string | null, problem: string | null,
 *   mail_advice: string, smtp_port: number | null, running: string | null }} Project
 * @typedef {{ title: string, entry_url: string, mailbox: string, instructions: string, validations: string }} Form
 * @typedef {{ text: string, exact: boolean, flow: string | null }} Sentence
 * @typedef {{ title: string, entry_url: string, mailboxes: string[], instructions: Sentence[], validations: Sentence[],
 *   needs_model: boolean }} Reading
 * @typedef {{ text: string, form: Form | null, rest: string, problem: string | null, hints: string[],
 *   marks: Mark[], recordings_lost: string[], reading: Reading | null }} Draft
 * @typedef {{ line: number | null, field: string | null, field_line: number | null, message: string, is_error: boolean,
 *   typed: string | null, mended: string | null }} Mark
 * @typedef {{ steps: string[], checks: string[] }} Phrases
 * @typedef {{ file: string, name: string, used_by: string[] }} Flow
 * @typedef {{ run: string, started: string, standing: Standing, duration_ms: number, healed: boolean,
 *   trouble: string | null, stopped: boolean }} Result
 * @typedef {{ results: Result[], latest: Result | null, edited_since: boolean, flaky: boolean,
 *   failing_since: string | null, last_passed: string | null }} TestRecord
 * @typedef {"exact" | "replay" | "model"} Route
 * @typedef {{ file: string, title: string, tags: string[], route: Route | null, problem: string | null,
 *   has_proposal: boolean, record: TestRecord }} ListedTest
 * @typedef {{ version: string, changes: { kind: "kept" | "removed" | "added", step: string }[] }} Proposal
 * @typedef {{ file: string, version: string, draft: Draft, route: Route | null, proposal: Proposal | null,
 *   record: TestRecord }} OpenedTest
 */

/**
 * @typedef {{ id: string, started: string, duration_ms: number, running: boolean, interrupted: boolean,
 *   counts: Record<Standing, number>, holes: number | null, title: string | null }} Brief
 * @typedef {{ text: string, problem: string | null, address: string }} LiveStep
 * @typedef {{ file: string, title: string, started: boolean, standing: Standing | null, steps: LiveStep[],
 *   validations: { text: string, verdict: Verdict }[], trouble: string | null, picture: string | null }} LiveTest
 * @typedef {{ id: string, running: boolean, stopping: boolean, error: string | null, tests: LiveTest[] }} Live
 */

/**
 * @typedef {{ name: string, address?: string, mails: number }} Mailbox
 * @typedef {{ advice: string, smtp_port: number | null, api_port: number | null,
 *   recipes: { name: string, lines: string }[], troubles: string[] }} Connection
 * @typedef {{ name: string, address: string }} Contact
 * @typedef {{ id: string, received: string, from: Contact, to: Contact[], cc: Contact[], bcc: Contact[], subject: string,
 *   snippet: string, attachments: number, envelope: { to: string[] } }} Summary
 * @typedef {{ total: number, matching: number, mails: Summary[] }} MailPage
 * @typedef {{ summary: Summary, headers: [string, string][], text: string | null, html: string | null,
 *   text_links: string[],
 *   came_to: { run: string, file: string, title: string, step: string } | null,
 *   attachments: { part: string, file_name: string, inline: boolean }[] }} Mail
 */

/**
 * @typedef {{ provider: string | null, address: string, models: string[] }} LocalServer
 * @typedef {{ in_use: string | null, problem: string | null, is_overruled: boolean, file: string | null,
 *   saved: { provider: string | null, address: string | null, model: string | null, has_key: boolean } | null,
 *   findings: { is_good: boolean, text: string }[],
 *   providers: { name: string, needs_key: boolean, default_model: string | null }[] }} ModelState
 */

export {};
