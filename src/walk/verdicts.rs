//! The only place where a validation or a test gets its verdict, and its reason.

use std::collections::HashMap;
use std::sync::Arc;

use super::checks::Truth;
use super::evidence::Checked;
use super::mailboxes::CountTaken;
use super::probes::keep_files;
use super::{Evidence, Log, Proof, Stop, wording};
use crate::browser::Jpeg;
use crate::outcome::{Grade, KeptFile, Obstacle, Reason, TestResult, ValidationResult, Verdict};
use crate::spec::{Test, Validation};
use crate::steps::{Check, Step};

/// What keeps evidence from passing. A `referee` is the referee's own sentence.
#[derive(Clone)]
pub enum Objection {
    /// Checks of the test itself, or of its recording, did not all hold.
    ChecksDidNotHold,
    /// The checks that a model chose did not all hold.
    Unproven,
    PassDisputed {
        referee: String,
        /// The checks stand in for recorded ones that no longer hold.
        replaces_recorded: bool,
    },
    /// The validation is about looks, and the referee cannot see pictures.
    RefereeIsBlind {
        referee: String,
    },
    FailureDisputed {
        saw: String,
        referee: String,
    },
    FailureAgreed {
        saw: String,
        referee: String,
        replaces_recorded: bool,
    },
    /// The model's word that no check can say what the validation does.
    CannotBeChecked {
        because: String,
    },
    /// The very thing that the validation is about stopped the test.
    Withheld {
        why: String,
    },
}

pub struct Verdicts {
    test: Arc<Test>,
    results: Vec<Option<ValidationResult>>,
    /// By validation, what has been proven of it at earlier moments.
    parts: HashMap<usize, Proof>,
    /// Of the validations that have passed.
    proofs: Vec<Proof>,
}

impl Verdicts {
    pub fn new(test: Arc<Test>) -> Self {
        Self {
            results: vec![None; test.validations.len()],
            parts: HashMap::new(),
            proofs: Vec::new(),
            test,
        }
    }

    /// The validations that have no verdict yet, counted from 1.
    pub fn open(&self) -> Vec<usize> {
        (1..=self.results.len())
            .filter(|number| self.of(*number).is_none())
            .collect()
    }

    pub fn of(&self, number: usize) -> Option<Verdict> {
        Some(self.result(number)?.verdict)
    }

    pub fn result(&self, number: usize) -> Option<&ValidationResult> {
        self.results.get(number.checked_sub(1)?)?.as_ref()
    }

    /// The parts that are kept, for a claim that adds nothing to them.
    pub fn kept(&self, number: usize) -> Option<Proof> {
        self.parts.get(&number).cloned().map(Proof::all_earlier)
    }

    /// The checks of the parts that are kept.
    pub fn part_checks(&self, number: usize) -> Vec<Check> {
        let part = self.parts.get(&number);
        part.map(|proof| proof.evidence().checks())
            .unwrap_or_default()
    }

    pub(super) fn with_parts(&self, evidence: Evidence) -> Evidence {
        match self.parts.get(&evidence.validation) {
            Some(before) => evidence.after(before),
            None => evidence,
        }
    }

    /// Keeps the evidence for one of several moments that a validation is about. It gives no verdict.
    pub(super) fn keep_part(&mut self, proof: Proof, log: &mut Log) {
        let evidence = proof.evidence();
        write_down(evidence, &evidence.checks()[evidence.earlier..], log);
        self.parts.insert(evidence.validation, proof);
    }

    /// A verdict is for good: a second one is dropped.
    pub(super) fn pass(&mut self, proof: Proof, log: &mut Log) -> Result<(), Stop> {
        let evidence = proof.evidence();
        if self.of(evidence.validation).is_some() {
            return Ok(());
        }
        let held: Vec<&str> = (evidence.checks.iter())
            .filter(|each| !matches!(each.check, Check::Looks { .. }))
            .map(|each| each.result.check.as_str())
            .collect();
        let why = format!("Checked that {}.", held.join("; "));
        self.enter(evidence, (Reason::Held, why, proof.ruling.clone()), log)?;
        write_down(evidence, &evidence.checks()[evidence.earlier..], log);
        self.proofs.push(proof);
        Ok(())
    }

    pub(super) fn withhold(
        &mut self,
        evidence: &Evidence,
        objection: Objection,
        log: &mut Log,
    ) -> Result<(), Stop> {
        if self.of(evidence.validation).is_some() {
            return Ok(());
        }
        self.enter(evidence, self.grounds(evidence, objection), log)?;
        if self.of(evidence.validation) == Some(Verdict::Fail) {
            write_down(evidence, evidence.false_checks(), log);
        }
        Ok(())
    }

    /// Whether a false check expects what the test itself gave, so that no repair may replace it.
    pub fn contradicts_the_test(&self, evidence: &Evidence) -> bool {
        let validation = &self.test.validations[evidence.validation - 1];
        let is_given = |check| wording::gives_value_of(&self.test, validation, check);
        evidence.false_checks().any(is_given)
    }

    fn grounds(&self, evidence: &Evidence, objection: Objection) -> Grounds {
        let changed_or = |replaces_recorded, otherwise| match replaces_recorded {
            true => Reason::Changed,
            false => otherwise,
        };
        match objection {
            Objection::ChecksDidNotHold => {
                let is_look = |check: &Check| matches!(check, Check::Looks { .. });
                let reason = if evidence.false_checks().next().is_none() {
                    Reason::Ambiguous
                } else if self.contradicts_the_test(evidence) {
                    Reason::Contradicted
                } else if evidence.false_checks().all(is_look) {
                    Reason::NeedsJudging
                } else {
                    Reason::Changed
                };
                (reason, evidence.shortfall(), None)
            }
            Objection::Unproven => {
                let shortfall = evidence.shortfall();
                let why = format!("The model found no evidence that holds. {shortfall}");
                (Reason::Unproven, why, None)
            }
            Objection::PassDisputed {
                referee,
                replaces_recorded,
            } => {
                let why = "The checks held, but the referee did not agree that they prove the validation.";
                let reason = changed_or(replaces_recorded, Reason::Disputed);
                (reason, why.to_owned(), Some(referee))
            }
            Objection::RefereeIsBlind { referee } => {
                let why =
                    "The validation is about looks, and the referee's model cannot see pictures.";
                (Reason::NeedsJudging, why.to_owned(), Some(referee))
            }
            Objection::FailureDisputed { saw, referee } => {
                let why = format!("The model saw a failure, but the referee did not: {saw}");
                (Reason::Disputed, why, Some(referee))
            }
            Objection::FailureAgreed {
                saw,
                referee,
                replaces_recorded,
            } => {
                let reason = changed_or(replaces_recorded, Reason::Contradicted);
                (reason, saw, Some(referee))
            }
            Objection::CannotBeChecked { because } => {
                let because = because
                    .trim()
                    .trim_start_matches("because ")
                    .trim_end_matches('.');
                let why = format!("It cannot be checked, because {because}.");
                (Reason::Uncheckable, why, None)
            }
            Objection::Withheld { why } => (Reason::Contradicted, why, None),
        }
    }

    fn enter(&mut self, evidence: &Evidence, grounds: Grounds, log: &mut Log) -> Result<(), Stop> {
        let number = evidence.validation;
        let name = format!("validation-{number}.jpg");
        let kept = evidence.pictures.iter().map(|each| log.keep(&name, each));
        let mut pictures = kept.collect::<Result<Vec<_>, _>>()?.into_iter();
        let probe_results = evidence.checks.iter().flat_map(|each| &each.probe_result);
        let files = keep_files(probe_results, log)?;
        tracing::info!(validation = number, reason = ?grounds.0, "a validation got its verdict");
        self.results[number - 1] = Some(ValidationResult {
            grade: match evidence.is_judged() {
                true => Grade::Judged,
                false => Grade::Checked,
            },
            checks: evidence.results(),
            screenshot: pictures.next(),
            more_screenshots: pictures.collect(),
            files,
            ..bare_result(
                &self.test.validations[number - 1],
                grounds,
                log.steps().len(),
            )
        });
        Ok(())
    }

    /// The counts of mail that passes rest on, each with its validation and its place among the checks.
    pub(super) fn mail_counts(&self) -> Vec<(usize, usize, CountTaken)> {
        let mut counts = Vec::new();
        for evidence in self.proofs.iter().map(Proof::evidence) {
            for (place, Checked { count, .. }) in evidence.checks.iter().enumerate() {
                counts.extend(
                    count
                        .clone()
                        .map(|count| (evidence.validation, place, count)),
                );
            }
        }
        counts
    }

    /// Takes a pass back, since one of its checks has turned out not to hold.
    pub(super) fn overturn(
        &mut self,
        (number, place): (usize, usize),
        (truth, seen): (Truth, String),
        picture: Option<Jpeg>,
        log: &mut Log,
    ) -> Result<(), Stop> {
        let is_its_own = |proof: &Proof| proof.evidence().validation == number;
        let Some(index) = self.proofs.iter().position(is_its_own) else {
            return Ok(());
        };
        let mut evidence = self.proofs.remove(index).evidence().clone();
        let checked = &mut evidence.checks[place];
        (checked.truth, checked.result.held) = (truth, false);
        checked.result.observed = seen;
        evidence.pictures.splice(..0, picture);
        self.results[number - 1] = None;
        self.withhold(&evidence, Objection::ChecksDidNotHold, log)
    }

    /// Adds a file to the verdicts that rest on any of `beside`.
    pub(super) fn add_file(&mut self, file: &KeptFile, beside: &[KeptFile]) {
        for result in self.results.iter_mut().flatten() {
            if beside.iter().any(|each| result.files.contains(each)) {
                result.files.push(file.clone());
            }
        }
    }

    /// Gives every validation that is still open the reason why the test stopped.
    pub(super) fn abandon(&mut self, stop: &Stop, screenshot: Option<&str>, log: &Log) {
        for number in self.open() {
            let validation = &self.test.validations[number - 1];
            self.results[number - 1] = Some(ValidationResult {
                screenshot: screenshot.map(str::to_owned),
                ..not_reached(validation, &obstacle_text(stop, log), log.steps().len())
            });
        }
    }

    /// `stop` is what kept a step from being done, if anything did.
    pub(super) fn into_result(self, stop: Option<&Stop>, log: Log) -> TestResult {
        let obstacle = stop.map(|stop| Obstacle {
            why: obstacle_text(stop, &log),
            could_not_run: stop.could_not_run(),
        });
        let verdicts: Vec<_> = (1..=self.results.len())
            .map(|number| self.of(number))
            .collect();
        let all_passed = verdicts.iter().all(|each| *each == Some(Verdict::Pass));
        let verdict = if verdicts.contains(&Some(Verdict::Fail)) {
            Verdict::Fail
        } else if obstacle.is_none() && all_passed && (!verdicts.is_empty() || self.test.signs_in) {
            Verdict::Pass
        } else {
            Verdict::Unresolved
        };
        log.complete(TestResult {
            verdict,
            obstacle,
            validations: self.results.into_iter().flatten().collect(),
            ..blank_result(&self.test)
        })
    }
}

/// A reason, its sentence, and the referee's.
type Grounds = (Reason, String, Option<String>);

fn write_down<'a>(evidence: &Evidence, checks: impl IntoIterator<Item = &'a Check>, log: &mut Log) {
    log.trail
        .extend(checks.into_iter().map(|check| Step::Verify {
            validation: evidence.validation,
            check: Some(check.clone()),
        }));
}

fn obstacle_text(stop: &Stop, log: &Log) -> String {
    let why = stop.to_string();
    let step = (log.steps().iter())
        .rfind(|step| step.problem.as_ref() == Some(&why))
        .filter(|_| !stop.could_not_run());
    let why = why.trim_end_matches('.');
    step.map_or_else(
        || why.to_owned(),
        |step| format!("could not {}: {why}", step.text),
    )
}

fn bare_result(validation: &Validation, grounds: Grounds, after_step: usize) -> ValidationResult {
    let (reason, why, referee) = grounds;
    ValidationResult {
        text: validation.text.clone(),
        line: validation.line,
        verdict: match reason {
            Reason::Held => Verdict::Pass,
            Reason::Contradicted | Reason::Changed => Verdict::Fail,
            Reason::Unproven
            | Reason::Uncheckable
            | Reason::Disputed
            | Reason::Ambiguous
            | Reason::NeedsJudging
            | Reason::NotReached => Verdict::Unresolved,
        },
        reason,
        grade: Grade::Checked,
        why,
        checks: Vec::new(),
        screenshot: None,
        more_screenshots: Vec::new(),
        files: Vec::new(),
        referee,
        after_step,
    }
}

fn not_reached(validation: &Validation, why: &str, after_step: usize) -> ValidationResult {
    let grounds = (Reason::NotReached, format!("Not reached: {why}."), None);
    bare_result(validation, grounds, after_step)
}

fn blank_result(test: &Test) -> TestResult {
    TestResult {
        file: test.name(),
        title: test.title.clone(),
        rules: test.rules.clone(),
        tags: test.tags.clone(),
        ..TestResult::default()
    }
}

/// The result of a test that could not begin.
pub fn not_run(test: &Test, why: &str) -> TestResult {
    let validations = test.validations.iter();
    TestResult {
        obstacle: Some(Obstacle {
            why: why.to_owned(),
            could_not_run: true,
        }),
        validations: validations.map(|each| not_reached(each, why, 0)).collect(),
        ..blank_result(test)
    }
}

#[cfg(test)]
mod tests;
