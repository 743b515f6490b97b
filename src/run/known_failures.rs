//! Excuses a failure that the test announces, and speaks up once it has gone.

use crate::outcome::{Obstacle, Reason, TestResult, Verdict};
use crate::spec::KnownFailure;

pub fn weigh(result: &mut TestResult, known: &KnownFailure) {
    let is_named =
        |number: usize| known.validations.is_empty() || known.validations.contains(&number);
    let others_pass = (1..).zip(&result.validations).all(|(number, validation)| {
        is_named(number)
            || validation.verdict == Verdict::Pass
            || validation.reason == Reason::NotReached
    });
    match result.verdict {
        Verdict::Fail if others_pass && result.unrestored.is_empty() => {
            result
                .notes
                .push(format!("This failure is known: {}", known.reason));
            result.known_failure = Some(known.reason.clone());
        }
        // Left in place, the mark would hide the fault's return.
        Verdict::Pass => {
            result.verdict = Verdict::Unresolved;
            result.obstacle = Some(Obstacle {
                why: format!(
                    "it passes now, but line {} marks it as a known failure ({}); remove that line",
                    known.line, known.reason
                ),
                could_not_run: false,
            });
        }
        Verdict::Fail | Verdict::Unresolved => {}
    }
}
