//! The walk so far, as a referee is shown it: with its placeholders, and with each check and picture tied to its step.

use std::fmt::Write;

use crate::browser::Jpeg;
use crate::driver::listing::{list_steps, outcome_of};
use crate::outcome::Verdict;
use crate::steps::Step;
use crate::walk::{Evidence, Walk};

/// Numbered, and as they will be replayed.
pub fn steps(walk: &Walk) -> String {
    let mut recorded = walk.log.trail.iter().rev().filter_map(|step| match step {
        Step::Do(action) => Some(action),
        Step::Verify { .. } => None,
    });
    let mut listed = Vec::new();
    for (at, step) in walk.steps().iter().enumerate().rev() {
        let mut text =
            list_steps(std::slice::from_ref(step)).replacen('-', &format!("{}.", at + 1), 1);
        let action = step.problem.is_none().then(|| recorded.next()).flatten();
        if let Some(action) = action.filter(|it| walk.values.shown_action(it) != it.to_string()) {
            let _ = writeln!(text, "    replayed as: {action}");
        }
        listed.push(text);
    }
    listed.into_iter().rev().collect()
}

/// Why one did not pass is left out, since that may be in the acting model's words.
pub fn other_verdicts(walk: &Walk, number: usize) -> String {
    let others = (1..=walk.test().validations.len()).filter(|other| *other != number);
    let line = |other| match walk.verdicts.result(other) {
        Some(result) if result.verdict == Verdict::Pass => {
            format!("{other}. Passed. {}\n", result.why)
        }
        Some(result) if result.verdict == Verdict::Fail => format!("{other}. Failed.\n"),
        Some(_) => format!("{other}. Unresolved.\n"),
        None => format!("{other}. Still open.\n"),
    };
    others.map(line).collect()
}

pub fn checks(evidence: &Evidence) -> String {
    let mut checks = (1..).zip(evidence.checks().into_iter().zip(evidence.results()));
    let mut text = String::new();
    for moment in evidence.moments() {
        for (place, (check, result)) in checks.by_ref().take(moment.checks) {
            let (step, outcome) = (moment.after_step, outcome_of(&result));
            let _ = writeln!(
                text,
                "{place}. After step {step} [{outcome}] {check} — observed: {}",
                result.observed
            );
        }
    }
    if text.is_empty() {
        text.push_str("(none)\n");
    }
    text
}

/// The evidence's pictures with their captions, newest first. One that shows nothing new is left out.
pub fn pictures(evidence: &Evidence) -> Vec<(String, Jpeg)> {
    let moments = evidence.moments().iter().rev();
    let steps = moments.flat_map(|moment| std::iter::repeat_n(moment.after_step, moment.pictures));
    let mut captioned: Vec<(String, Jpeg)> = Vec::new();
    for (step, picture) in steps.zip(evidence.pictures()) {
        if captioned.iter().all(|(_, earlier)| earlier != picture) {
            captioned.push((format!("the evidence after step {step}"), picture.clone()));
        }
    }
    captioned
}
