//! What went wrong in a test, as plain text that the terminal and the CI formats all use.

use std::collections::HashSet;
use std::path::Path;

use super::words::one_line;
use crate::basics::shorten;
use crate::outcome::{Reason, StepResult, TestResult, ValidationResult, Verdict};

/// A page's text can be long; `result.json` and the report have all of it.
const MOST_LETTERS: usize = 600;
const MOST_PAGE_ERRORS: usize = 3;

/// An obstacle, or a validation that did not pass.
pub struct Problem {
    pub file: String,
    pub line: Option<usize>,
    pub headline: String,
    /// Label and text, each on one line.
    pub facts: Vec<(&'static str, String)>,
    pub picture: Option<String>,
}

impl Problem {
    pub fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}", one_line(&self.file))
    }

    fn add(&mut self, label: &'static str, text: &str) {
        if !text.is_empty() {
            self.facts.push((label, tidy(text)));
        }
    }

    fn add_page_errors(&mut self, step: &StepResult) {
        for (label, errors) in [
            ("network", &step.failed_requests),
            ("console", &step.console_errors),
        ] {
            let mut seen = HashSet::new();
            for error in errors
                .iter()
                .filter(|error| seen.insert(*error))
                .take(MOST_PAGE_ERRORS)
            {
                self.add(label, error);
            }
        }
    }
}

fn tidy(text: &str) -> String {
    one_line(&shorten(text, MOST_LETTERS))
}

/// The test's problems; for a flaky pass, those of its last attempt that did not pass.
pub fn problems(test: &TestResult) -> Vec<Problem> {
    let last_bad = test
        .attempts
        .iter()
        .rfind(|attempt| attempt.verdict != Verdict::Pass);
    let test = last_bad
        .filter(|_| test.verdict == Verdict::Pass)
        .unwrap_or(test);
    let explained_by_obstacle = |validation: &ValidationResult| {
        test.obstacle.is_some() && validation.reason == Reason::NotReached
    };
    let validations = test.validations.iter().zip(1..);
    validations
        .filter(|(validation, _)| {
            validation.verdict != Verdict::Pass && !explained_by_obstacle(validation)
        })
        .map(|(validation, number)| of_validation(test, validation, number))
        .chain(of_obstacle(test))
        .collect()
}

fn of_validation(test: &TestResult, validation: &ValidationResult, number: usize) -> Problem {
    let ended = if validation.verdict == Verdict::Fail {
        "failed"
    } else {
        "is unresolved"
    };
    let mut problem = Problem {
        file: test.source_file().to_owned(),
        line: Some(validation.line).filter(|&line| line > 0),
        headline: format!("validation {number} {ended}: {}", tidy(&validation.text)),
        facts: Vec::new(),
        picture: validation.screenshot.clone(),
    };
    // Its own words, printed as a failure, would say that the app does the opposite.
    if validation.has_only_changed() {
        problem.headline = format!(
            "what was recorded for validation {number} has changed: {}",
            tidy(&validation.why)
        );
        problem.add("validation", &validation.text);
    } else {
        problem.add("why", &validation.why);
    }
    let step = validation
        .after_step
        .checked_sub(1)
        .and_then(|at| test.steps.get(at));
    if let Some(step) = step {
        problem.add(
            "after",
            &format!("step {}, {}", validation.after_step, step.text),
        );
    }
    let all_held = validation.checks.iter().all(|check| check.held);
    for check in validation
        .checks
        .iter()
        .filter(|check| all_held || !check.held)
    {
        problem.add("expected", &check.check);
        problem.add("observed", &check.observed);
    }
    problem.add("referee", validation.referee.as_deref().unwrap_or_default());
    if let Some(step) = step {
        problem.add_page_errors(step);
    }
    problem
}

fn of_obstacle(test: &TestResult) -> Option<Problem> {
    let obstacle = test.obstacle.as_ref()?;
    let ended = if obstacle.could_not_run {
        "could not run"
    } else {
        "stopped"
    };
    let mut problem = Problem {
        file: test.source_file().to_owned(),
        line: None,
        headline: format!("{ended}: {}", one_line(&obstacle.why)),
        facts: Vec::new(),
        picture: test
            .validations
            .iter()
            .find(|validation| validation.reason == Reason::NotReached)
            .and_then(|validation| validation.screenshot.clone()),
    };
    if test.to_review {
        problem.headline = one_line(&obstacle.why);
        return Some(problem);
    }
    // Clean-up steps go on after the test has stopped.
    if let Some(at) = test.steps.iter().rposition(|step| !step.clean_up) {
        let stuck_in_clean_up = test.steps[at..]
            .iter()
            .position(|step| step.problem.is_some());
        let at = at + stuck_in_clean_up.unwrap_or(0);
        let step = &test.steps[at];
        if step.problem.is_some() {
            if let Some((file, line)) = step
                .source
                .as_deref()
                .and_then(|source| source.rsplit_once(':'))
            {
                (problem.file, problem.line) = (file.to_owned(), line.parse().ok());
            }
            if let Some(before) = test.steps[..at].last() {
                problem.add("after", &format!("step {at}, {}", before.text));
            }
        }
        let label = if step.problem.is_some() {
            "at"
        } else {
            "after"
        };
        problem.add(label, &format!("step {}, {}", at + 1, step.text));
        problem.add(
            "why",
            step.problem
                .as_deref()
                .filter(|why| !obstacle.why.contains(why))
                .unwrap_or_default(),
        );
        problem.add_page_errors(step);
        problem.picture = step.picture.clone().or(problem.picture);
    }
    let unreached = test
        .validations
        .iter()
        .zip(1..)
        .filter(|(validation, _)| validation.reason == Reason::NotReached);
    let numbers: Vec<String> = unreached
        .map(|(_, number): (_, usize)| number.to_string())
        .collect();
    if !numbers.is_empty() {
        problem.add("not reached", &format!("validation {}", numbers.join(", ")));
    }
    Some(problem)
}

/// One sentence on the test's first problem.
pub fn headline(test: &TestResult) -> String {
    let first = problems(test).into_iter().next();
    first.map_or_else(
        || test.standing().word().to_owned(),
        |problem| problem.headline,
    )
}

/// Every problem in full. Pictures are named as files in `folder`.
pub fn lines(test: &TestResult, folder: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    for mut problem in problems(test) {
        lines.push(format!("{}: {}", problem.place(), problem.headline));
        if let Some(picture) = problem.picture.take() {
            problem.add("screenshot", &folder.join(picture).to_string_lossy());
        }
        lines.extend(
            problem
                .facts
                .iter()
                .map(|(label, text)| format!("  {label:>11}  {text}")),
        );
    }
    lines
}

/// The validations' and the obstacle's pictures, those of problems first.
pub fn pictures(test: &TestResult) -> Vec<String> {
    let mut pictures: Vec<String> = Vec::new();
    let of_problems = problems(test)
        .into_iter()
        .filter_map(|problem| problem.picture);
    for picture in of_problems.chain(
        test.validations
            .iter()
            .filter_map(|validation| validation.screenshot.clone()),
    ) {
        if !pictures.contains(&picture) {
            pictures.push(picture);
        }
    }
    pictures
}
