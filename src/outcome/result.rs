//! The contents of `result.json`. Paths of pictures and mails are relative to the run's folder.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Trials;
use crate::steps::Step;

pub const RESULT_FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunResult<Tests = Vec<TestResult>> {
    pub format: u32,
    #[serde(flatten)]
    pub info: RunInfo,
    pub duration_ms: u64,
    pub interrupted: bool,
    pub tests: Tests,
    /// The end of what the app printed, if the run started it.
    #[serde(default)]
    pub app_output: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunInfo {
    pub started: Timestamp,
    pub version: String,
    pub base_url: Option<String>,
    /// The name that `--env` gave.
    #[serde(default)]
    pub environment: Option<String>,
    /// The other flags that bear on how it ran, as a shell takes them. A secret stands as its variable.
    #[serde(default)]
    pub flags: Vec<String>,
    pub model: Option<String>,
    pub referee: Option<String>,
    /// The files of the tests that the run set out to do.
    pub planned: Vec<String>,
    /// What was passed over or is in doubt, such as a file that is no test. Each names its file.
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail,
    #[default]
    Unresolved,
}

/// Who chose the steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Exact,
    Replay,
    Agent,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TestResult {
    pub file: String,
    pub title: String,
    /// The hash of what the test meant then, as a recording holds it.
    pub meaning: Option<String>,
    pub rules: Vec<String>,
    pub tags: Vec<String>,
    pub verdict: Verdict,
    pub mode: Mode,
    /// The test's own words for a failure that it announces, if it failed in just that way.
    pub known_failure: Option<String>,
    /// It passed after a repair that a referee agreed to.
    pub healed: bool,
    /// Its validations all passed, after a repair that nobody has judged yet. It is unresolved until someone does.
    pub to_review: bool,
    /// It passed, but its recording could not be saved. This is that recording's file in the run's folder.
    pub draft: Option<String>,
    /// What repairs changed, a sentence each.
    pub repairs: Vec<String>,
    pub repair_pictures: Vec<RepairPicture>,
    /// Its attempts did not all end alike.
    pub flaky: bool,
    /// Calls to the acting model and the referee together.
    pub model_calls: usize,
    pub referee_calls: usize,
    pub tokens: Tokens,
    pub cost: Option<f64>,
    pub duration_ms: u64,
    /// Why the test stopped before its end.
    pub obstacle: Option<Obstacle>,
    pub validations: Vec<ValidationResult>,
    pub steps: Vec<StepResult>,
    /// What its probes read, in order.
    pub files: Vec<KeptFile>,
    /// The queries whose rows its `After` flow did not bring back.
    pub unrestored: Vec<String>,
    /// Controls that a screen reader could not name or find.
    pub accessibility: Vec<String>,
    /// For example, that a recording was saved, or why not.
    pub notes: Vec<String>,
    /// The other attempts of `--retries` and `--repeat`, oldest first.
    pub attempts: Vec<TestResult>,
    /// Only in a run that plants faults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<Trials>,
    /// The steps and checks with their placeholders, for writing a test from this one. Not stored.
    #[serde(skip)]
    pub trail: Vec<Step>,
    /// A step made the page hang or crash. Not stored.
    #[serde(skip)]
    pub broke_the_page: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Includes the cached ones.
    pub input: u64,
    pub cached: u64,
    /// Those of the input that were written to a cache, where that costs extra.
    #[serde(default)]
    pub cache_writes: u64,
    pub output: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Obstacle {
    pub why: String,
    /// The browser, app or model was missing or out of reach, so the app was not judged.
    pub could_not_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Its checks were true.
    Held,
    /// The app showed something other than the test expects.
    Contradicted,
    /// A recorded check is no longer true, but holds no value that the test gave.
    Changed,
    /// The model's evidence was refused three times.
    Unproven,
    /// The model found no check that says what the validation does.
    Uncheckable,
    /// The referee did not agree.
    Disputed,
    /// A check could not be decided, as when two elements match its target.
    Ambiguous,
    /// The evidence looks different, and no model was there to judge it.
    NeedsJudging,
    /// The test stopped first.
    NotReached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    Checked,
    Judged,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ValidationResult {
    pub text: String,
    pub line: usize,
    pub verdict: Verdict,
    pub reason: Reason,
    pub grade: Grade,
    pub why: String,
    pub checks: Vec<CheckResult>,
    /// With the evidence marked. Missing only when no page was open.
    pub screenshot: Option<String>,
    /// Evidence that lies elsewhere, such as a mail beside the page.
    #[serde(default)]
    pub more_screenshots: Vec<String>,
    /// Those of the test's files that its checks rest on.
    #[serde(default)]
    pub files: Vec<KeptFile>,
    /// The referee's own sentence.
    pub referee: Option<String>,
    /// How many of the test's steps came before it.
    pub after_step: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckResult {
    /// The check in plain English, with its placeholders filled in: what was expected.
    pub check: String,
    pub held: bool,
    pub observed: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StepResult {
    /// The step in plain English.
    pub text: String,
    /// `file:line` of a step that a person wrote.
    pub source: Option<String>,
    /// Why it could not be done.
    pub problem: Option<String>,
    pub by_model: bool,
    /// What the model said it was doing.
    pub intent: Option<String>,
    /// It belongs to an `After` flow.
    pub clean_up: bool,
    pub duration_ms: u64,
    /// The page after the step, or the mail that it opened.
    pub picture: Option<String>,
    pub address: String,
    pub announcements: Vec<Announcement>,
    /// Mail that came during the step.
    pub mails: Vec<MailNote>,
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
}

/// The page where a recorded step no longer fitted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RepairPicture {
    /// An action as it was recorded, or `verify` and a validation's number.
    pub step: String,
    pub picture: String,
}

/// A toast, or other text that a step made appear for a while.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Announcement {
    pub text: String,
    pub picture: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MailNote {
    pub to: String,
    pub subject: String,
    /// The `.eml` file.
    pub file: String,
    /// What the mail is called in `mailboxes/`.
    #[serde(default)]
    pub id: Option<String>,
    /// The mail as a web page that runs and loads nothing.
    #[serde(default)]
    pub page: Option<String>,
    /// What a careful reader would remark on. It changes no verdict.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// A response, a program's output, or a query's rows at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptFile {
    pub label: String,
    pub path: String,
}
