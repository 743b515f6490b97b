//! A model's claim that a validation passed or failed: the program checks it, and then the referee.

use super::Driver;
use super::agent::Recorder;
use super::referee::{Judgement, Ruling, list_checks};
use super::seat::{Answer, Seat, Task};
use crate::steps::{Check, parse_model_check, parse_model_target};
use crate::walk::{Evidence, Matching, Objection, Proof, Stop, Waiting};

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
                .unfitness(number, &checks)
                .filter(|_| !is_part || checks.is_empty())
            {
                return Err(Stop::Refused(why));
            }
            for target in &looks {
                let target = parse_model_target(target)
                    .map_err(|error| Stop::Refused(format!("in `{target}`: {error}")))?;
                checks.push(Recorder::of(&mut self.walk).lasting_looks(&target).await?);
            }
        }
        seat.claimed_whole.extend((!is_part).then_some(number));
        let proof = match self
            .walk
            .gather(number, &checks, matching, Waiting::UntilTrue)
            .await?
            .into_proof()
        {
            Ok(proof) => proof,
            // The test's own check is false, and no correction can change that.
            Err(evidence) if matching == Matching::Best => {
                self.walk.withhold(&evidence, Objection::ChecksDidNotHold)?;
                return Ok(Answer::Halted(format!(
                    "Validation {number} did not pass, for good. {}",
                    evidence.shortfall()
                )));
            }
            Err(evidence) => {
                return self.refuse(
                    seat,
                    &evidence,
                    Objection::Unproven,
                    "not every check holds",
                );
            }
        };
        if is_part {
            self.walk.keep_part(proof);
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
            .referee(Some(seat), proof.evidence(), Judgement::True)
            .await?;
        if let Some(objection) = self.objection_to_pass(&ruling, &proof)? {
            return self.refuse(
                seat,
                proof.evidence(),
                objection,
                &format!("the referee does not agree: {}", ruling.why),
            );
        }
        self.walk.pass(proof.agreed(ruling.why))?;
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
        let waiting = match seat.refused.contains_key(&number) {
            true => Waiting::None,
            false => Waiting::UntilTrue,
        };
        let evidence = self.walk.gather(number, &checks, matching, waiting).await?;
        let ruling = self
            .referee(Some(seat), &evidence, Judgement::False)
            .await?;
        let (saw, referee) = (saw.to_owned(), ruling.why);
        if ruling.validation_is != Judgement::False {
            let why = format!("the referee does not see a failure: {referee}");
            return self.refuse(
                seat,
                &evidence,
                Objection::FailureDisputed { saw, referee },
                &why,
            );
        }
        let objection = Objection::FailureAgreed {
            saw,
            referee,
            replaces_recorded: matches!(
                seat.task,
                Task::Resolve {
                    lost_checks: Some(_),
                    ..
                }
            ),
        };
        self.walk.withhold(&evidence, objection)?;
        Ok(Answer::Went(format!(
            "Validation {number} failed. Go on with the rest."
        )))
    }

    /// For checks that no model chose, once a model has had a hand in what came before them.
    pub(super) async fn pass_if_refereed(&mut self, proof: Proof) -> Result<(), Stop> {
        let ruling = self
            .referee(None, proof.evidence(), Judgement::True)
            .await?;
        match self.objection_to_pass(&ruling, &proof)? {
            Some(objection) => self.walk.withhold(proof.evidence(), objection),
            None => self.walk.pass(proof.agreed(ruling.why)),
        }
    }

    fn objection_to_pass(&self, ruling: &Ruling, proof: &Proof) -> Result<Option<Objection>, Stop> {
        let (evidence, referee) = (proof.evidence(), ruling.why.clone());
        let is_blind = (self.crew()?.referee.as_ref()).is_some_and(|model| !model.sees_pictures());
        if evidence.is_judged() && is_blind {
            return Ok(Some(Objection::RefereeIsBlind { referee }));
        }
        Ok((!ruling.allows_a_pass()).then(|| Objection::PassDisputed {
            referee,
            replaces_recorded: self.lost_checks.contains_key(&evidence.validation()),
        }))
    }

    /// A validation that is an exact check is its own evidence, whatever the model offers.
    async fn checks_of_claim(
        &mut self,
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
                Ok(check) => checks.push(Recorder::of(&mut self.walk).lasting_check(check).await?),
                Err(error) => return Err(Stop::Refused(format!("in `{line}`: {error}"))),
            }
        }
        Ok((checks, Matching::Whole))
    }

    fn refuse(
        &mut self,
        seat: &mut Seat,
        evidence: &Evidence,
        objection: Objection,
        why: &str,
    ) -> Result<Answer, Stop> {
        let number = evidence.validation();
        let tries = seat.refused.entry(number).or_default();
        tries.push(evidence.results());
        let account = format!("Refused: {why}\n{}", list_checks(&evidence.results()));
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
        self.walk.withhold(evidence, objection)?;
        Ok(Answer::Halted(format!(
            "{account}\nValidation {number} is now unresolved, for good. Go on with the rest."
        )))
    }
}
