//! A model's claim that a validation passed or failed: the program checks it, and then the referee.

use super::Recorder;
use super::misquote::Misquote;
use super::refusals::{Allowance, Fault, Refusals};
use super::task::{Answer, Ending, Task};
use super::tools::Claim;
use crate::driver::listing::list_checks;
use crate::driver::referee::{Judgement, Referee};
use crate::steps::{Check, parse_model_check, parse_model_target};
use crate::walk::{Evidence, Matching, Objection, Proof, Stop, Waiting, Walk};

/// What has been claimed in one task.
#[derive(Default)]
pub struct Claims {
    pub refusals: Refusals,
    /// The referee's word that instructions remain, and how many steps had been done then.
    pub unfinished: Option<(String, usize)>,
}

pub struct Claimant<'a> {
    pub walk: &'a mut Walk,
    pub referee: &'a mut Referee,
    pub task: &'a Task,
    pub claims: &'a mut Claims,
}

impl Claimant<'_> {
    /// `more_to_come`: the evidence is for one moment of several.
    pub async fn pass(&mut self, claim: &Claim, more_to_come: bool) -> Result<Answer, Stop> {
        let number = claim.validation;
        let (checks, matching) = self.checks_of(claim).await?;
        if let Task::RepairChecks { lost, .. } = self.task
            && let Some(why) = lost.refusal(self.walk.test(), &checks)
        {
            return Err(Stop::Refused(why));
        }
        let is_part = match self.task {
            Task::RepairChecks { are_a_part, .. } => *are_a_part,
            Task::Follow { .. } => more_to_come && matching == Matching::Whole,
            _ => false,
        };
        // In a repair, the kept parts cannot stand in for the checks that were lost.
        let kept = (self.walk.verdicts.kept(number))
            .filter(|_| checks.is_empty() && !is_part && !self.is_a_repair());
        if checks.is_empty() && kept.is_none() {
            return Err(Stop::Refused("a pass needs at least one check".into()));
        }
        if matching == Matching::Whole
            && !is_part
            && let Some(why) = self.walk.unfitness(number, &checks)
        {
            return match Misquote::unchecked(self.walk, number, &checks).await {
                Some(misquote) => self.fail_for(number, misquote).await,
                None => Err(Stop::Refused(why)),
            };
        }
        if !is_part {
            self.claims.refusals.note_whole_claim(number);
        }
        let gathered = match kept {
            Some(proof) => Ok(proof),
            None => (self.walk)
                .gather(number, &checks, matching, Waiting::UntilTrue)
                .await?
                .into_proof(),
        };
        match gathered {
            Ok(proof) if is_part => Ok(self.keep_part(proof)),
            Ok(proof) => self.pass_if_agreed(proof).await,
            // The test's own check is false, and no correction can change that.
            Err(evidence) if matching == Matching::Best => {
                self.walk.withhold(&evidence, Objection::ChecksDidNotHold)?;
                Ok(Answer::Halted(format!(
                    "Validation {number} did not pass, for good. {}",
                    evidence.shortfall()
                )))
            }
            Err(evidence) => match Misquote::among_false(self.walk, &evidence).await {
                Some(misquote) => self.fail_if_agreed(&evidence, misquote.sentence()).await,
                None => {
                    let (objection, why) = (Objection::Unproven, "not every check holds");
                    self.refuse(&evidence, objection, Fault::Contradicted, why)
                }
            },
        }
    }

    pub async fn fail(&mut self, claim: &Claim, saw: &str) -> Result<Answer, Stop> {
        let number = claim.validation;
        let (checks, matching) = self.checks_of(claim).await?;
        let waiting = match self.claims.refusals.bars_steps(number) {
            true => Waiting::None,
            false => Waiting::UntilTrue,
        };
        self.claims.refusals.note_whole_claim(number);
        let evidence = self.walk.gather(number, &checks, matching, waiting).await?;
        let saw = match Misquote::among_false(self.walk, &evidence).await {
            Some(misquote) => misquote.sentence(),
            None => saw.to_owned(),
        };
        self.fail_if_agreed(&evidence, saw).await
    }

    pub async fn cannot_check(&mut self, number: usize, because: String) -> Result<Answer, Stop> {
        self.ensure_open(number)?;
        if self.walk.test().validations[number - 1].check.is_some() {
            return Err(Stop::Refused(format!(
                "validation {number} is itself a check; call pass to have it evaluated"
            )));
        }
        let gathered = (self.walk).gather(number, &[], Matching::Whole, Waiting::None);
        let evidence = gathered.await?;
        self.leave_unresolved(&evidence, Objection::CannotBeChecked { because }, "")
    }

    fn keep_part(&mut self, proof: Proof) -> Answer {
        let number = proof.evidence().validation();
        let checks = list_checks(&proof.evidence().latest_results());
        self.walk.keep_part(proof);
        self.claims.refusals.note_kept_part(number);
        let account = format!("That much of validation {number} holds, and is kept.\n{checks}");
        match self.is_a_repair() {
            true => Answer::Finished(Ending::PartRepaired, account),
            false => Answer::Done(account),
        }
    }

    async fn pass_if_agreed(&mut self, proof: Proof) -> Result<Answer, Stop> {
        let (evidence, number) = (proof.evidence(), proof.evidence().validation());
        let tried = self.claims.refusals.checks_tried(number);
        let ruling = self
            .referee
            .rule(self.walk, evidence, tried, Judgement::True);
        let ruling = ruling.await?;
        if let Some(objection) = self.referee.objection_to_pass(&ruling, &proof) {
            let fault = match ruling.validation_is {
                Judgement::False => Fault::Contradicted,
                Judgement::True | Judgement::Unknown => Fault::TooLittle,
            };
            let why = format!("the referee does not agree: {}", ruling.why);
            return self.refuse(evidence, objection, fault, &why);
        }
        let steps = self.walk.steps().len();
        self.claims.unfinished = ruling.still_to_do().map(|left| (left, steps));
        let account = format!("Validation {number} passed. The referee: {}", ruling.why);
        self.walk.pass(proof.agreed(ruling.why))?;
        Ok(Answer::Done(account))
    }

    async fn fail_for(&mut self, number: usize, misquote: Misquote) -> Result<Answer, Stop> {
        self.claims.refusals.note_whole_claim(number);
        let checks = [misquote.check.clone()];
        let gathered = (self.walk).gather(number, &checks, Matching::Whole, Waiting::UntilTrue);
        let evidence = gathered.await?;
        self.fail_if_agreed(&evidence, misquote.sentence()).await
    }

    async fn fail_if_agreed(&mut self, evidence: &Evidence, saw: String) -> Result<Answer, Stop> {
        let number = evidence.validation();
        let tried = self.claims.refusals.checks_tried(number);
        let ruling = self
            .referee
            .rule(self.walk, evidence, tried, Judgement::False);
        let ruling = ruling.await?;
        let referee = ruling.why;
        if evidence.is_judged() && self.referee.is_blind() {
            return self.leave_unresolved(evidence, Objection::RefereeIsBlind { referee }, "");
        }
        if ruling.validation_is != Judgement::False {
            let fault = match evidence.false_checks().next() {
                Some(_) => Fault::Contradicted,
                None => Fault::TooLittle,
            };
            let why = format!("{saw} But the referee does not see a failure: {referee}");
            let objection = Objection::FailureDisputed { saw, referee };
            return self.refuse(evidence, objection, fault, &why);
        }
        let account = format!(
            "Validation {number} failed. {saw} The referee: {referee}\nGo on with the rest."
        );
        let objection = Objection::FailureAgreed {
            saw,
            referee,
            replaces_recorded: self.is_a_repair(),
        };
        self.walk.withhold(evidence, objection)?;
        Ok(Answer::Done(account))
    }

    fn is_a_repair(&self) -> bool {
        matches!(self.task, Task::RepairChecks { .. })
    }

    fn ensure_open(&self, number: usize) -> Result<(), Stop> {
        match self.task.still_open(&self.walk.verdicts).contains(&number) {
            true => Ok(()),
            false => Err(Stop::Refused(format!(
                "validation {number} is not open in this task"
            ))),
        }
    }

    /// A validation that is an exact check is its own evidence, whatever the model offers.
    async fn checks_of(&mut self, claim: &Claim) -> Result<(Vec<Check>, Matching), Stop> {
        self.ensure_open(claim.validation)?;
        if let Some(own) = &self.walk.test().validations[claim.validation - 1].check {
            return Ok((vec![own.clone()], Matching::Best));
        }
        let recorder = Recorder::of(self.walk);
        let mut checks = Vec::new();
        for line in claim.checks.iter().flatten() {
            let refusal = |why: String| Stop::Refused(format!("in `{line}`: {why}"));
            let check = parse_model_check(line).map_err(|error| refusal(error.to_string()))?;
            if matches!(check, Check::Looks { .. }) {
                return Err(refusal("name elements to judge under `looks`".into()));
            }
            checks.push(match recorder.lasting_check(check).await {
                Err(stop) if !stop.is_fatal() => Err(refusal(stop.to_string())),
                lasting => lasting,
            }?);
        }
        for target in claim.looks.iter().flatten() {
            let target = parse_model_target(target)
                .map_err(|error| Stop::Refused(format!("in `{target}`: {error}")))?;
            checks.push(recorder.lasting_looks(&target).await?);
        }
        Ok((checks, Matching::Whole))
    }

    fn refuse(
        &mut self,
        evidence: &Evidence,
        objection: Objection,
        fault: Fault,
        why: &str,
    ) -> Result<Answer, Stop> {
        let results = evidence.results();
        let account = format!("Refused: {why}\n{}\n", list_checks(&results));
        let Allowance { claims, steps } =
            (self.claims.refusals).add(evidence.validation(), results, fault);
        let advice = match (claims, steps) {
            (0, _) => return self.leave_unresolved(evidence, objection, &account),
            (_, 0) => "with no step between: correct the checks, or call fail if the app is wrong."
                .to_owned(),
            _ => format!(
                "and {steps} steps to get more evidence. To keep checks from here, first pass them with more_to_come."
            ),
        };
        Ok(Answer::Halted(format!(
            "{account}You have {claims} more tries, {advice}"
        )))
    }

    /// `account` is of a refusal, if one led here.
    fn leave_unresolved(
        &mut self,
        evidence: &Evidence,
        objection: Objection,
        account: &str,
    ) -> Result<Answer, Stop> {
        // A recorded check that no longer holds stays a failure unless it is overturned.
        if self.is_a_repair() {
            let account = format!("{account}The recorded checks stand.");
            return Ok(Answer::Finished(Ending::Complete, account));
        }
        let was_asked_for = matches!(objection, Objection::CannotBeChecked { .. });
        self.walk.withhold(evidence, objection)?;
        let account = format!(
            "{account}Validation {} is now unresolved, for good. Go on with the rest.",
            evidence.validation()
        );
        Ok(match was_asked_for {
            true => Answer::Done(account),
            false => Answer::Halted(account),
        })
    }
}
