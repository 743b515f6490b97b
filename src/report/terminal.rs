//! The lines that a run prints: one per test, a block per failure, and the totals.

use std::path::Path;

use console::{Style, style};

use super::progress::Progress;
use super::words::{self, counted, log_line};
use super::{account, holes};
use crate::basics::shorten;
use crate::outcome::{Event, Holes, Mode, RunInfo, RunResult, Standing, TestResult, Verdict};

pub struct Terminal {
    progress: Progress,
    planned: usize,
    finished: usize,
}

impl Terminal {
    pub fn new() -> Self {
        Self {
            progress: Progress::start(),
            planned: 0,
            finished: 0,
        }
    }

    pub fn show(&mut self, event: &Event, folder: &Path) {
        match event {
            Event::RunStarted(info) => {
                self.planned = info.planned.len();
                self.progress.print(&[opening(info)]);
                self.progress.expect(self.planned);
            }
            Event::Noted { text } => self
                .progress
                .print(&text.lines().map(log_line).collect::<Vec<_>>()),
            Event::TestStarted { file, attempt, .. } => {
                if self.progress.test_started(file) {
                    let line = format!("{} (attempt {attempt})", log_line(file));
                    self.progress
                        .print(&[format!("{} {line}", status("AGAIN", Style::new().yellow()))]);
                }
            }
            Event::StepFinished { file, step } => self.progress.step_finished(file, &step.text),
            Event::TestFinished(test) => {
                self.finished += 1;
                self.progress.test_finished(&test.file);
                self.progress
                    .print(&test_block(test, self.finished, self.planned, folder));
            }
            Event::AppEnded { .. } | Event::RunFinished { .. } => {}
        }
    }

    pub fn close(self, run: &RunResult, report: Option<&Path>, findings: Option<String>) {
        let mut lines = closing(run, report);
        lines.extend(findings.as_deref().map(log_line));
        self.progress.end(&lines);
    }
}

/// The first column. Colour only backs the word up.
pub(super) fn status(word: &str, colour: Style) -> String {
    colour.bold().apply_to(format!("{word:>10}")).to_string()
}

fn status_of(test: &TestResult) -> String {
    let failures: Vec<_> = test
        .validations
        .iter()
        .filter(|it| it.verdict == Verdict::Fail)
        .collect();
    let has_only_changed = !failures.is_empty() && failures.iter().all(|it| it.has_only_changed());
    match test.standing() {
        Standing::Failed if test.known_failure.is_some() => {
            status("KNOWN FAIL", Style::new().yellow())
        }
        Standing::Failed if has_only_changed => status("CHANGED", Style::new().red()),
        Standing::Failed => status("FAIL", Style::new().red()),
        Standing::Unresolved | Standing::NeverRan => status("UNRESOLVED", Style::new().yellow()),
        Standing::Flaky => status("FLAKY", Style::new().magenta()),
        Standing::Passed if test.healed => status("REPAIRED", Style::new().cyan()),
        Standing::Passed => status("PASS", Style::new().green()),
    }
}

fn opening(info: &RunInfo) -> String {
    let against = info
        .base_url
        .as_ref()
        .map(|url| format!(" against {url}"))
        .unwrap_or_default();
    log_line(&format!(
        "Running {}{against}",
        counted(info.planned.len(), "test")
    ))
}

pub(super) fn test_block(
    test: &TestResult,
    finished: usize,
    planned: usize,
    folder: &Path,
) -> Vec<String> {
    let spent = words::spending(std::slice::from_ref(test));
    let mut remarks = vec![spent.unwrap_or_else(|| match test.mode {
        Mode::Replay => "replayed, no model".to_owned(),
        Mode::Exact | Mode::Agent => "no model".to_owned(),
    })];
    if !test.attempts.is_empty() {
        let flaky = if test.flaky {
            " that did not end alike"
        } else {
            ""
        };
        remarks.push(format!("{} attempts{flaky}", test.attempts.len() + 1));
    }
    let width = planned.to_string().len();
    let mut lines = vec![format!(
        "{} {:>7} {finished:>width$}/{planned} {} {}",
        status_of(test),
        words::duration(test.duration_ms),
        log_line(&test.file),
        style(format!("({})", remarks.join("; "))).dim(),
    )];
    let problems = account::lines(test, folder);
    let spaced = !problems.is_empty();
    let repairs = test
        .repairs
        .iter()
        .map(|repair| format!("repaired: {repair}"));
    let notes = test.notes.iter().map(|note| format!("note: {note}"));
    lines.extend(
        problems
            .into_iter()
            .chain(repairs)
            .chain(notes)
            .map(|line| log_line(&format!("    {line}"))),
    );
    lines.extend(test.trials.iter().flat_map(holes::trial_lines));
    lines.extend(spaced.then(String::new));
    lines
}

pub(super) fn closing(run: &RunResult, report: Option<&Path>) -> Vec<String> {
    let mut lines = vec![String::new()];
    let troubled = words::troubled(run);
    for test in troubled
        .iter()
        .filter(|test| test.standing() != Standing::NeverRan)
    {
        let line = format!("{}: {}", test.file, shorten(&account::headline(test), 160));
        lines.push(format!("{} {}", status_of(test), log_line(&line)));
    }
    for warning in &run.info.warnings {
        lines.push(format!(
            "{} {}",
            status("WARNING", Style::new().yellow()),
            log_line(warning)
        ));
    }
    let totals = format!(
        "{} in {}",
        words::totals(run),
        words::duration(run.duration_ms)
    );
    let spent = words::spending(&run.tests).unwrap_or_else(|| "no model calls".to_owned());
    lines.push(format!("{} ({spent})", style(totals).bold()));
    let never_ran = run.count(Standing::NeverRan);
    if never_ran > 0 {
        let why = if run.interrupted {
            "was interrupted"
        } else {
            "ended early"
        };
        lines.push(format!(
            "{} never ran, because the run {why}.",
            counted(never_ran, "test")
        ));
    } else if run.interrupted {
        lines.push("The run was interrupted.".to_owned());
    }
    let repaired = run
        .tests
        .iter()
        .filter(|test| test.healed || test.to_review)
        .count();
    if repaired > 0 {
        lines.push(format!(
            "{} repaired: `proofwalk accept` shows each change.",
            counted(repaired, "test")
        ));
    }
    if !troubled.is_empty() {
        lines.push(log_line(&format!(
            "Run again: {}",
            words::rerun_command(run, &troubled)
        )));
    }
    if let Some(holes) = Holes::of(run) {
        let folder = report.and_then(Path::parent).unwrap_or(Path::new(""));
        lines.extend(holes::closing(&holes, folder));
    }
    lines.extend(report.map(|path| log_line(&format!("Report: {}", path.display()))));
    lines
}
