// The shape of the page's data, for the type checker only. It mirrors result.json.

/**
 * @typedef {"pass" | "fail" | "unresolved"} Verdict
 * @typedef {"failed" | "unresolved" | "never_ran" | "flaky" | "passed"} Standing
 * @typedef {"held" | "contradicted" | "changed" | "unproven" | "uncheckable" | "disputed" | "ambiguous" | "needs_judging" | "not_reached"} Reason
 * @typedef {{ check: string, held: boolean, observed: string }} Check
 * @typedef {{ run: Run, standings: Standing[], reruns: string[], findings: FindingsData | null,
 *   files: Record<string, string>, holes: HolesData | null }} PageData
 * @typedef {{ run: Run, test: Test, standing: Standing, rerun: string }} Entry
 */

/**
 * @typedef {object} Run
 * @property {string} started
 * @property {string} version
 * @property {string | null} base_url
 * @property {string | null} model
 * @property {string | null} referee
 * @property {number} duration_ms
 * @property {boolean} interrupted
 * @property {string[]} warnings
 * @property {string | null} app_output
 * @property {Test[]} tests
 */

/**
 * @typedef {"noticed" | "unnoticed" | "ignored" | "not_judged"} FaultOutcome
 * @typedef {{ name: string, what: string, step: number, step_text: string, outcome: FaultOutcome, why: string,
 *   remedy: string, picture: string | null }} Fault
 * @typedef {{ not_scored: string | null, faults: Fault[], left_alone: string[] }} Trials
 * @typedef {Fault & { test: string, covered_by: string[] }} Hole
 * @typedef {{ totals: string, holes: Hole[] }} HolesData
 */

/**
 * @typedef {object} Test
 * @property {string} file
 * @property {string} title
 * @property {string[]} rules
 * @property {string[]} tags
 * @property {Verdict} verdict
 * @property {"exact" | "replay" | "agent"} mode
 * @property {string | null} known_failure
 * @property {boolean} healed
 * @property {string | null} draft
 * @property {string[]} repairs
 * @property {boolean} flaky
 * @property {number} model_calls
 * @property {number} referee_calls
 * @property {{ input: number, cached: number, output: number }} tokens
 * @property {number | null} cost
 * @property {number} duration_ms
 * @property {{ why: string, could_not_run: boolean } | null} obstacle
 * @property {Validation[]} validations
 * @property {Step[]} steps
 * @property {KeptFile[]} files
 * @property {string[]} accessibility
 * @property {string[]} notes
 * @property {Test[]} attempts
 * @property {Trials} [trials]
 */

/**
 * @typedef {object} Validation
 * @property {string} text
 * @property {number} line
 * @property {Verdict} verdict
 * @property {Reason} reason
 * @property {"checked" | "judged"} grade
 * @property {string} why
 * @property {Check[]} checks
 * @property {string | null} screenshot
 * @property {string[]} more_screenshots
 * @property {KeptFile[]} files
 * @property {string | null} referee
 * @property {number} after_step
 */

/** @typedef {{ label: string, path: string }} KeptFile */
/** @typedef {{ to: string, subject: string, file: string, page: string | null, notes: string[] }} Mail */

/**
 * @typedef {object} Step
 * @property {string} text
 * @property {string | null} source
 * @property {string | null} problem
 * @property {boolean} by_model
 * @property {string | null} intent
 * @property {boolean} clean_up
 * @property {number} duration_ms
 * @property {string | null} picture
 * @property {string} address
 * @property {{ text: string, picture: string | null }[]} announcements
 * @property {Mail[]} mails
 * @property {string[]} console_errors
 * @property {string[]} failed_requests
 */

/**
 * @typedef {"broken" | "unresolved" | "blocked" | "no_case" | "not_run" | "held"} RuleState
 * @typedef {{ case: string, file: string, expected: string, actual: string, evidence: string | null }} Hit
 * @typedef {{ totals: string, notes: string[], rules: Finding[] }} FindingsData
 */

/**
 * @typedef {object} Finding
 * @property {string} rule
 * @property {string} text
 * @property {RuleState} state
 * @property {boolean} is_suspect
 * @property {Hit[]} hits
 * @property {string[]} remarks
 * @property {string} triage
 * @property {string[]} asked
 */

export {};
