//! The test, its steps and its checks, as text for the agent and the referee alike.

use std::fmt::Write;

use crate::outcome::{CheckResult, StepResult};
use crate::spec::{Content, Passage};
use crate::steps::{actions_reference, checks_reference};
use crate::text::excerpt;
use crate::walk::Walk;

/// A system prompt with the reference of steps and checks. It is the same in every call, so providers can cache it.
pub fn with_the_language(prompt: &str) -> String {
    format!(
        "{prompt}\n# Steps\n{}\n# Checks\n{}",
        actions_reference(),
        checks_reference()
    )
}

/// The test and the values of its placeholders.
pub fn describe_test(walk: &Walk) -> String {
    let test = walk.test();
    let mut text = format!(
        "# The test: {}\nEntry URL: {}\n",
        test.title, test.entry_url.0
    );
    if test.signed_in_by.is_some() {
        text.push_str("The browser starts signed in.\n");
    }
    let mut part = |heading: &str, passages: &[Passage]| {
        if !passages.is_empty() {
            let _ = writeln!(text, "{heading}:");
        }
        for passage in passages {
            let _ = match &passage.content {
                Content::Exact(step) => writeln!(text, "{step}"),
                Content::Prose(prose) => writeln!(text, "{prose}"),
            };
        }
    };
    part("Before the instructions", &test.before);
    part("Instructions", &test.instructions);
    text.push_str("Validations:\n");
    for (number, validation) in (1..).zip(&test.validations) {
        let _ = writeln!(text, "{number}. {}", validation.text);
    }
    let values: Vec<String> = walk
        .values
        .listed()
        .iter()
        .map(|(name, value)| format!("{{{name}}} = {value:?}"))
        .collect();
    let (values, weekday) = (values.join(", "), walk.values.today.weekday());
    text + &format!("Placeholders in this run: {values}. Today is a {weekday:?}.\n")
}

pub fn outcome_of(check: &CheckResult) -> &'static str {
    if check.held { "holds" } else { "does not hold" }
}

pub fn list_checks(checks: &[CheckResult]) -> String {
    let line = |(place, check): (usize, &CheckResult)| {
        format!(
            "{place}. [{}] {} — observed: {}",
            outcome_of(check),
            check.check,
            check.observed
        )
    };
    if checks.is_empty() {
        "(none)".to_owned()
    } else {
        (1..).zip(checks).map(line).collect::<Vec<_>>().join("\n")
    }
}

/// One line for all that begin alike, as the lost pictures of another site do.
pub fn in_brief(problems: &[String]) -> Vec<String> {
    const ALIKE: usize = 30;
    const MOST: usize = 3;
    let begin_alike = |a: &String, b: &String| a.chars().take(ALIKE).eq(b.chars().take(ALIKE));
    let line = |run: &[String]| match run.len() - 1 {
        0 => excerpt(&run[0], 300),
        more => format!("{}, and {more} more like it", excerpt(&run[0], 150)),
    };
    problems
        .chunk_by(begin_alike)
        .take(MOST)
        .map(line)
        .collect()
}

pub fn list_steps(steps: &[StepResult]) -> String {
    let mut listed = String::new();
    for step in steps {
        let _ = writeln!(listed, "- {}", step.text);
        if let Some(problem) = &step.problem {
            let _ = writeln!(listed, "    NOT DONE: {problem}");
        }
        for announcement in &step.announcements {
            let _ = writeln!(listed, "    announced: {:?}", announcement.text);
        }
        for mail in &step.mails {
            let _ = writeln!(listed, "    email came to {}: {:?}", mail.to, mail.subject);
        }
        for failure in in_brief(&step.failed_requests) {
            let _ = writeln!(listed, "    request failed: {failure}");
        }
    }
    listed
}
