//! The only place where a validation or a test gets its verdict.

use super::{Evidence, Proof, Stop, Walk};
use crate::outcome::{Grade, Obstacle, Reason, TestResult, ValidationResult, Verdict};
use crate::spec::{Test, Validation};
use crate::steps::{Check, Step};

/// Any verdict but a pass.
pub struct Finding {
    pub reason: Reason,
    pub why: String,
    pub referee: Option<String>,
}

impl Walk {
    /// The validations that have no verdict yet, counted from 1.
    pub fn open_validations(&self) -> Vec<usize> {
        (1..)
            .zip(&self.verdicts)
            .filter(|(_, verdict)| verdict.is_none())
            .map(|(number, _)| number)
            .collect()
    }

    pub fn verdict(&self, number: usize) -> Option<Verdict> {
        Some(self.verdicts.get(number.checked_sub(1)?)?.as_ref()?.verdict)
    }

    pub fn pass(
        &mut self,
        number: usize,
        proof: &Proof,
        referee: Option<String>,
    ) -> Result<(), Stop> {
        let evidence = proof.evidence();
        let held: Vec<&str> = (evidence.checks().iter().zip(evidence.results()))
            .filter(|(check, _)| !matches!(check, Check::Looks { .. }))
            .map(|(_, result)| result.check.as_str())
            .collect();
        let why = format!("Checked that {}.", held.join("; "));
        self.enter(
            number,
            Verdict::Pass,
            evidence,
            Finding {
                reason: Reason::Held,
                why,
                referee,
            },
        )?;
        self.write_down(number, proof);
        Ok(())
    }

    /// Keeps the evidence for one of several moments that a validation is about. It gives no verdict.
    pub fn keep_part(&mut self, number: usize, proof: Proof) {
        self.write_down(number, &proof);
        self.parts.insert(number, proof);
    }

    /// The checks of the parts that are kept.
    pub fn part_checks(&self, number: usize) -> &[Check] {
        self.parts
            .get(&number)
            .map_or(&[], |proof| proof.evidence().checks())
    }

    pub(super) fn with_parts(&self, number: usize, evidence: Evidence) -> Evidence {
        match self.parts.get(&number) {
            Some(before) => evidence.after(before),
            None => evidence,
        }
    }

    fn write_down(&mut self, validation: usize, proof: &Proof) {
        let checks = proof.evidence().latest_checks().iter().cloned();
        self.trail.extend(checks.map(|check| Step::Verify {
            validation,
            check: Some(check),
        }));
    }

    /// The reason decides between `fail` and `unresolved`.
    pub fn withhold(
        &mut self,
        number: usize,
        evidence: &Evidence,
        finding: Finding,
    ) -> Result<(), Stop> {
        let failed = matches!(finding.reason, Reason::Contradicted | Reason::Changed);
        if failed && self.verdict(number).is_none() {
            let verify = |check: &Check| Step::Verify {
                validation: number,
                check: Some(check.clone()),
            };
            self.trail.extend(evidence.false_checks().map(verify));
        }
        self.enter(
            number,
            if failed {
                Verdict::Fail
            } else {
                Verdict::Unresolved
            },
            evidence,
            finding,
        )
    }

    /// A verdict is for good: a second one is dropped.
    fn enter(
        &mut self,
        number: usize,
        verdict: Verdict,
        evidence: &Evidence,
        finding: Finding,
    ) -> Result<(), Stop> {
        if !self.open_validations().contains(&number) {
            return Ok(());
        }
        let name = format!("validation-{number}.jpg");
        let mut pictures = evidence
            .pictures()
            .iter()
            .map(|picture| self.album.keep(&name, picture))
            .collect::<Result<Vec<_>, _>>()?
            .into_iter();
        let judged = evidence
            .checks()
            .iter()
            .any(|check| matches!(check, Check::Looks { .. }));
        self.verdicts[number - 1] = Some(ValidationResult {
            verdict,
            grade: if judged {
                Grade::Judged
            } else {
                Grade::Checked
            },
            checks: evidence.results().to_vec(),
            screenshot: pictures.next(),
            more_screenshots: pictures.collect(),
            files: self.keep_records(&evidence.records)?,
            ..self.unresolved(number, finding)
        });
        Ok(())
    }

    fn unresolved(&self, number: usize, finding: Finding) -> ValidationResult {
        unresolved(
            &self.test.validations[number - 1],
            finding,
            self.steps.len(),
        )
    }

    /// Gives every validation that is still open the reason why the test stopped.
    pub async fn abandon(&mut self, stop: &Stop) {
        let mut screenshot = None;
        if !stop.is_fatal()
            && let Ok(picture) = self.page_picture().await
        {
            screenshot = self.album.keep("stopped.jpg", &picture).ok();
        }
        for number in self.open_validations() {
            let finding = Finding {
                reason: Reason::NotReached,
                why: format!("Not reached: {}.", self.obstacle_text(stop)),
                referee: None,
            };
            self.verdicts[number - 1] = Some(ValidationResult {
                screenshot: screenshot.clone(),
                ..self.unresolved(number, finding)
            });
        }
    }

    fn obstacle_text(&self, stop: &Stop) -> String {
        let why = stop.to_string();
        let step = self
            .steps
            .iter()
            .rfind(|step| step.problem.as_ref() == Some(&why))
            .filter(|_| !stop.could_not_run());
        let why = why.trim_end_matches('.');
        step.map_or_else(
            || why.to_owned(),
            |step| format!("could not {}: {why}", step.text),
        )
    }

    /// `stop` is what kept a step from being done, if anything did.
    pub async fn finish(mut self, mut stop: Option<Stop>) -> TestResult {
        if !stop.as_ref().is_some_and(Stop::is_fatal) {
            let wound_up = self.pay_picture().await.and(self.catch_up().await);
            stop = stop.or(wound_up.err());
        }
        if !self.open_validations().is_empty() {
            let stop = stop.get_or_insert_with(|| {
                Stop::Refused("the test ended with validations open".into())
            });
            self.abandon(stop).await;
        }
        let obstacle = stop.map(|stop| Obstacle {
            why: self.obstacle_text(&stop),
            could_not_run: stop.could_not_run(),
        });
        let validations: Vec<ValidationResult> = self.verdicts.into_iter().flatten().collect();
        let all = |verdict| {
            !validations.is_empty()
                && validations
                    .iter()
                    .all(|validation| validation.verdict == verdict)
        };
        let verdict = if validations
            .iter()
            .any(|validation| validation.verdict == Verdict::Fail)
        {
            Verdict::Fail
        } else if obstacle.is_none() && all(Verdict::Pass) {
            Verdict::Pass
        } else {
            Verdict::Unresolved
        };
        TestResult {
            verdict,
            obstacle,
            validations,
            duration_ms: self.began.elapsed().as_millis() as u64,
            steps: self.steps,
            files: self.probes.files,
            unrestored: self.probes.unrestored,
            accessibility: self.accessibility,
            ..blank_result(&self.test)
        }
    }
}

fn unresolved(
    validation: &Validation,
    Finding {
        reason,
        why,
        referee,
    }: Finding,
    after_step: usize,
) -> ValidationResult {
    ValidationResult {
        text: validation.text.clone(),
        line: validation.line,
        verdict: Verdict::Unresolved,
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
    let unresolved = |validation| {
        unresolved(
            validation,
            Finding {
                reason: Reason::NotReached,
                why: format!("Not reached: {why}."),
                referee: None,
            },
            0,
        )
    };
    TestResult {
        obstacle: Some(Obstacle {
            why: why.to_owned(),
            could_not_run: true,
        }),
        validations: test.validations.iter().map(unresolved).collect(),
        ..blank_result(test)
    }
}
