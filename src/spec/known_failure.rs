//! Reads the line that marks a test as known to fail.

use std::sync::LazyLock;

use regex::Regex;

use super::error::Fault;
use super::labels::Labelled;
use super::lines::Line;
use super::test::{KnownFailure, Test};
use super::typography::tidy;
use crate::basics::pattern;

static NUMBERS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\bvalidations? ([0-9]{1,4}(?:(?:, ?| and )[0-9]{1,4}\b)*)"));

/// Takes it out of the lines.
pub fn take(lines: &mut Vec<Line>) -> Result<Option<KnownFailure>, Fault> {
    let reason = |line: &Line| {
        let label = Labelled::of(line)
            .filter(|label| label.has_colon && label.is_one_of(&["knownfailure"]))?;
        line.fenced.is_none().then(|| tidy(label.value))
    };
    let mut marks = lines.extract_if(.., |line| reason(line).is_some());
    let Some(line) = marks.next() else {
        return Ok(None);
    };
    if let Some(second) = marks.next() {
        let problem = format!("`Known failure` was already given on line {}", line.number);
        return Err(Fault::new(second.number, "", problem, "keep one of them"));
    }
    let reason = reason(&line).unwrap_or_default();
    if reason.is_empty() {
        let fix = "say why on this line, as in `Known failure: validation 2, BUG-17`";
        return Err(Fault::new(
            line.number,
            "",
            "the known failure has no reason",
            fix,
        ));
    }
    if ["no", "none", "n/a", "-", "false"].contains(&reason.to_lowercase().as_str()) {
        return Ok(None);
    }
    let lists = NUMBERS
        .captures_iter(&reason)
        .filter_map(|found| found.get(1));
    let numbers = lists.flat_map(|list| list.as_str().split(|c: char| !c.is_ascii_digit()));
    Ok(Some(KnownFailure {
        line: line.number,
        validations: numbers.filter_map(|number| number.parse().ok()).collect(),
        reason,
    }))
}

pub fn check_numbers(test: &Test) -> Result<(), Fault> {
    let count = test.validations.len();
    if let Some(known) = &test.known_failure
        && let Some(number) = known
            .validations
            .iter()
            .find(|number| !(1..=count).contains(*number))
    {
        let fix = format!("write a number from 1 to {count}");
        return Err(Fault::new(
            known.line,
            "",
            format!("there is no validation {number}"),
            fix,
        ));
    }
    Ok(())
}
