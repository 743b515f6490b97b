//! A model's claim that a validation passed or failed: the program checks it, and then the referee.

use super::Driver;
use super::referee::{Judgement, Ruling, list_checks};
use super::seat::{Answer, Seat, Task};
use super::written::finding_of;
use crate::outcome::Reason;
use crate::steps::{Check, parse_model_check, parse_model_target};
use crate::walk::{Evidence, Finding, Matching, Proof, Stop};

/// The first claim and two corrections.
const CLAIMS: usize = 3;

pub struct Claim {
    pub number: usize,
    pub checks: Vec<String>,
    pub looks: Vec<String>,
    /// It is about one moment of several.
    pub is_part: bool,
}

impl Driver {
    pub(super) async fn claim_pass(
        &mut self,
        seat: &mut Seat,
        claim: Claim,
    ) -> Result<Answer, Stop> {
        let Claim {
            number,
            checks,
            looks,
            is_part,
        } = claim;
        let (mut checks, matching) = self.checks_of_claim(seat, number, &checks).await?;
        let is_part = match &seat.task {
            Task::Resolve { lost_checks, .. } => {
                lost_checks.as_ref().is_some_and(|lost| lost.are_a_part)
            }
            _ => is_part && matching == Matching::Whole,
        };
        if matching == Matching::Whole {
            if let Some(why) = self
                .walk
                .unfit_checks(number, &checks)
                .filter(|_| !is_part || checks.is_empty())
            {
                return Err(Stop::Refused(why));
            }
            for target in &looks {
                let target = parse_model_target(target)
                    .map_err(|error| Stop::Refused(format!("in `{target}`: {error}")))?;
                checks.push(self.walk.pin_looks(&target).await?);
            }
        }
        seat.claimed_whole.extend((!is_part).then_some(number));
        let proof = match self
            .walk
            .gather(number, &checks, matching)
            .await?
            .into_proof()
        {
            Ok(proof) => proof,
            // The test's own check is false, and no correction can change that.
            Err(evidence) if matching == Matching::Best => {
                self.walk.withhold(
                    number,
                    &evidence,
                    finding_of(&evidence, Reason::Contradicted),
                )?;
                return Ok(Answer::Halted(format!(
                    "Validation {number} did not pass, for good. {}",
                    evidence.shortfall()
                )));
            }
            Err(evidence) => {
                let finding = Finding {
                    reason: Reason::Unproven,
                    why: format!(
                        "The model found no evidence that holds. {}",
                        evidence.shortfall()
                    ),
                    referee: None,
                };
                return self.refuse(seat, number, &evidence, finding, "not every check holds");
            }
        };
        if is_part {
            self.walk.keep_part(number, proof);
            if !seat.claimed_whole.contains(&number) {
                seat.refused.remove(&number);
            }
            return Ok(match seat.task {
                Task::Resolve { .. } => Answer::Finished(1),
                _ => Answer::Went(format!(
                    "That much of validation {number} holds, and is kept."
                )),
            });
        }
        let ruling = self
            .referee(Some(seat), number, proof.evidence(), Judgement::True)
            .await?;
        if let Some(finding) = self.objection_to_pass(&ruling, &proof)? {
            return self.refuse(
                seat,
                number,
                proof.evidence(),
                finding,
                &format!("the referee does not agree: {}", ruling.why),
            );
        }
        self.walk.pass(number, &proof, Some(ruling.why))?;
        seat.unfinished = ruling
            .instructions_left
            .map(|left| (left, self.walk.steps().len()));
        Ok(Answer::Went(format!("Validation {number} passed.")))
    }

    pub(super) async fn claim_fail(
        &mut self,
        seat: &mut Seat,
        number: usize,
        saw: &str,
        checks: &[String],
    ) -> Result<Answer, Stop> {
        let (checks, matching) = self.checks_of_claim(seat, number, checks).await?;
        let evidence = if seat.refused.contains_key(&number) {
            self.walk.gather_now(number, &checks, matching).await?
        } else {
            self.walk.gather(number, &checks, matching).await?
        };
        let ruling = self
            .referee(Some(seat), number, &evidence, Judgement::False)
            .await?;
        let referee = Some(ruling.why.clone());
        if ruling.validation_is != Judgement::False {
            let finding = Finding {
                reason: Reason::Disputed,
                why: format!("The model saw a failure, but the referee did not: {saw}"),
                referee,
            };
            return self.refuse(
                seat,
                number,
                &evidence,
                finding,
                &format!("the referee does not see a failure: {}", ruling.why),
            );
        }
        let is_replay = matches!(
            seat.task,
            Task::Resolve {
                lost_checks: Some(_),
                ..
            }
        );
        let reason = if is_replay {
            Reason::Changed
        } else {
            Reason::Contradicted
        };
        self.walk.withhold(
            number,
            &evidence,
            Finding {
                reason,
                why: saw.to_owned(),
                referee,
            },
        )?;
        Ok(Answer::Went(format!(
            "Validation {number} failed. Go on with the rest."
        )))
    }

    /// For checks that no model chose, once a model has had a hand in what came before them.
    pub(super) async fn pass_if_refereed(
        &mut self,
        number: usize,
        proof: &Proof,
    ) -> Result<(), Stop> {
        let ruling = self
            .referee(None, number, proof.evidence(), Judgement::True)
            .await?;
        match self.objection_to_pass(&ruling, proof)? {
            Some(finding) if self.lost_checks.contains_key(&number) => self.walk.withhold(
                number,
                proof.evidence(),
                Finding {
                    reason: Reason::Changed,
                    ..finding
                },
            ),
            Some(finding) => self.walk.withhold(number, proof.evidence(), finding),
            None => self.walk.pass(number, proof, Some(ruling.why)),
        }
    }

    fn objection_to_pass(&self, ruling: &Ruling, proof: &Proof) -> Result<Option<Finding>, Stop> {
        let judged = proof
            .evidence()
            .checks()
            .iter()
            .any(|check| matches!(check, Check::Looks { .. }));
        let (reason, why) = if judged
            && self
                .crew()?
                .referee
                .as_ref()
                .is_some_and(|referee| !referee.sees_pictures())
        {
            (
                Reason::NeedsJudging,
                "The validation is about looks, and the referee's model cannot see pictures.",
            )
        } else if !ruling.allows_a_pass() {
            (
                Reason::Disputed,
                "The checks held, but the referee did not agree that they prove the validation.",
            )
        } else {
            return Ok(None);
        };
        Ok(Some(Finding {
            reason,
            why: why.to_owned(),
            referee: Some(ruling.why.clone()),
        }))
    }

    /// A validation that is an exact check is its own evidence, whatever the model offers.
    async fn checks_of_claim(
        &self,
        seat: &Seat,
        number: usize,
        written: &[String],
    ) -> Result<(Vec<Check>, Matching), Stop> {
        if !self.still_open(seat).contains(&number) {
            return Err(Stop::Refused(format!(
                "validation {number} is not open in this task"
            )));
        }
        if let Some(own) = &self.walk.test().validations[number - 1].check {
            return Ok((vec![own.clone()], Matching::Best));
        }
        let mut checks = Vec::new();
        for line in written {
            match parse_model_check(line) {
                Ok(Check::Looks { .. }) => {
                    return Err(Stop::Refused("name elements to judge under `looks`".into()));
                }
                Ok(check) => checks.push(self.walk.pin_check(check).await?),
                Err(error) => return Err(Stop::Refused(format!("in `{line}`: {error}"))),
            }
        }
        Ok((checks, Matching::Whole))
    }

    fn refuse(
        &mut self,
        seat: &mut Seat,
        number: usize,
        evidence: &Evidence,
        finding: Finding,
        why: &str,
    ) -> Result<Answer, Stop> {
        let tries = seat.refused.entry(number).or_default();
        tries.push(evidence.results().to_vec());
        let account = format!("Refused: {why}\n{}", list_checks(evidence.results()));
        if tries.len() < CLAIMS {
            let left = CLAIMS - tries.len();
            return Ok(Answer::Halted(format!(
                "{account}\nYou have {left} more tries, with no step between: correct the checks, or call fail if the app is wrong."
            )));
        }
        // A recorded check that no longer holds stays a failure unless it is overturned.
        if matches!(
            seat.task,
            Task::Resolve {
                lost_checks: Some(_),
                ..
            }
        ) {
            return Ok(Answer::Finished(0));
        }
        self.walk.withhold(number, evidence, finding)?;
        Ok(Answer::Halted(format!(
            "{account}\nValidation {number} is now unresolved, for good. Go on with the rest."
        )))
    }
}
