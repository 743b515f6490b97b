//! A model's claim that a validation passed or failed: the program checks it, and then the referee.

use std::collections::HashMap;

use super::Recorder;
use super::task::{Answer, Ending, Task};
use crate::driver::listing::list_checks;
use crate::driver::referee::{Judgement, Referee};
use crate::outcome::CheckResult;
use crate::steps::{Check, parse_model_check, parse_model_target};
use crate::walk::{Evidence, Matching, Objection, Stop, Waiting, Walk};

/// The first claim and two corrections.
const CLAIMS: usize = 3;

pub struct Claim {
    pub number: usize,
    pub checks: Vec<String>,
    pub looks: Vec<String>,
    /// It is about one moment of several.
    pub is_part: bool,
}

/// What has been claimed in one task.
#[derive(Default)]
pub struct Claims {
    /// The checks of each refused claim, by validation. While there are any, no step may be done.
    pub refused: HashMap<usize, Vec<Vec<CheckResult>>>,
    /// Validations that were claimed whole. A later part does not lift their refusal.
    claimed_whole: Vec<usize>,
    /// The referee's word that instructions remain, and how many steps had been done then.
    pub unfinished: Option<(String, usize)>,
}

pub struct Claimant<'a> {
    pub walk: &'a mut Walk,
    pub referee: &'a mut Referee,
    pub task: &'a Task,
    pub claims: &'a mut Claims,
}

impl Claims {
    fn tried(&self, number: usize) -> Vec<CheckResult> {
        self.refused
            .get(&number)
            .map(|tries| tries.concat())
            .unwrap_or_default()
    }
}

impl Claimant<'_> {
    pub async fn pass(&mut self, claim: Claim) -> Result<Answer, Stop> {
        let Claim {
            number,
            checks,
            looks,
            is_part,
        } = claim;
        let (mut checks, matching) = self.checks_of_claim(number, &checks).await?;
        let is_part = match self.task {
            Task::RepairChecks { are_a_part, .. } => *are_a_part,
            Task::Resolve { .. } => false,
            _ => is_part && matching == Matching::Whole,
        };
        if matching == Matching::Whole {
            if let Some(why) = self
                .walk
                .unfitness(number, &checks)
                .filter(|_| !is_part || checks.is_empty())
            {
                return Err(Stop::Refused(why));
            }
            for target in &looks {
                let target = parse_model_target(target)
                    .map_err(|error| Stop::Refused(format!("in `{target}`: {error}")))?;
                checks.push(Recorder::of(self.walk).lasting_looks(&target).await?);
            }
        }
        self.claims
            .claimed_whole
            .extend((!is_part).then_some(number));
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
                return self.refuse(&evidence, Objection::Unproven, "not every check holds");
            }
        };
        if is_part {
            self.walk.keep_part(proof);
            if !self.claims.claimed_whole.contains(&number) {
                self.claims.refused.remove(&number);
            }
            return Ok(match self.task {
                Task::RepairChecks { .. } => Answer::Finished(Ending::PartRepaired),
                _ => Answer::Done(format!(
                    "That much of validation {number} holds, and is kept."
                )),
            });
        }
        let ruling = self
            .referee
            .rule(
                self.walk,
                proof.evidence(),
                self.claims.tried(number),
                Judgement::True,
            )
            .await?;
        if let Some(objection) = self.referee.objection_to_pass(&ruling, &proof) {
            return self.refuse(
                proof.evidence(),
                objection,
                &format!("the referee does not agree: {}", ruling.why),
            );
        }
        self.claims.unfinished = ruling
            .still_to_do()
            .map(|left| (left, self.walk.steps().len()));
        self.walk.pass(proof.agreed(ruling.why))?;
        Ok(Answer::Done(format!("Validation {number} passed.")))
    }

    pub async fn fail(
        &mut self,
        number: usize,
        saw: &str,
        checks: &[String],
    ) -> Result<Answer, Stop> {
        let (checks, matching) = self.checks_of_claim(number, checks).await?;
        let waiting = match self.claims.refused.contains_key(&number) {
            true => Waiting::None,
            false => Waiting::UntilTrue,
        };
        let evidence = self.walk.gather(number, &checks, matching, waiting).await?;
        let ruling = self
            .referee
            .rule(
                self.walk,
                &evidence,
                self.claims.tried(number),
                Judgement::False,
            )
            .await?;
        let (saw, referee) = (saw.to_owned(), ruling.why);
        if ruling.validation_is != Judgement::False {
            let why = format!("the referee does not see a failure: {referee}");
            return self.refuse(&evidence, Objection::FailureDisputed { saw, referee }, &why);
        }
        let objection = Objection::FailureAgreed {
            saw,
            referee,
            replaces_recorded: matches!(self.task, Task::RepairChecks { .. }),
        };
        self.walk.withhold(&evidence, objection)?;
        Ok(Answer::Done(format!(
            "Validation {number} failed. Go on with the rest."
        )))
    }

    /// A validation that is an exact check is its own evidence, whatever the model offers.
    async fn checks_of_claim(
        &mut self,
        number: usize,
        written: &[String],
    ) -> Result<(Vec<Check>, Matching), Stop> {
        if !self.task.still_open(&self.walk.verdicts).contains(&number) {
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
                Ok(check) => checks.push(Recorder::of(self.walk).lasting_check(check).await?),
                Err(error) => return Err(Stop::Refused(format!("in `{line}`: {error}"))),
            }
        }
        Ok((checks, Matching::Whole))
    }

    fn refuse(
        &mut self,
        evidence: &Evidence,
        objection: Objection,
        why: &str,
    ) -> Result<Answer, Stop> {
        let number = evidence.validation();
        let tries = self.claims.refused.entry(number).or_default();
        tries.push(evidence.results());
        let account = format!("Refused: {why}\n{}", list_checks(&evidence.results()));
        if tries.len() < CLAIMS {
            let left = CLAIMS - tries.len();
            return Ok(Answer::Halted(format!(
                "{account}\nYou have {left} more tries, with no step between: correct the checks, or call fail if the app is wrong."
            )));
        }
        // A recorded check that no longer holds stays a failure unless it is overturned.
        if matches!(self.task, Task::RepairChecks { .. }) {
            return Ok(Answer::Finished(Ending::Complete));
        }
        self.walk.withhold(evidence, objection)?;
        Ok(Answer::Halted(format!(
            "{account}\nValidation {number} is now unresolved, for good. Go on with the rest."
        )))
    }
}
