//! Replays a recording. With a model at hand it mends the route, and never the expectation.

use super::Driver;
use super::agent::description;
use super::referee::Repair;
use super::renames::target_of;
use super::seat::{LostChecks, Task};
use super::written::source_of;
use crate::outcome::Verdict;
use crate::spec::Content;
use crate::steps::{Action, Check, Step};
use crate::walk::{Evidence, Matching, Objection, Origin, Stop, Waiting};

impl Driver {
    pub(super) async fn replay(&mut self, steps: &[Step], clean_up: bool) -> Result<(), Stop> {
        let mut rest = steps;
        while let Some(step) = rest.first() {
            let used = match step {
                Step::Do(action) => match self.replay_action(action, clean_up).await {
                    Ok(()) => 1,
                    Err(Stop::Lost(why)) if self.crew.is_some() => {
                        self.mend(rest, why, clean_up).await?
                    }
                    Err(stop) => return Err(stop),
                },
                Step::Verify {
                    validation: number, ..
                } => {
                    let group = rest.iter().map_while(|step| match step {
                        Step::Verify { validation, check } if validation == number => {
                            Some(check.clone())
                        }
                        _ => None,
                    });
                    let group: Vec<Option<Check>> = group.collect();
                    let is_part = rest[group.len()..].iter().any(|step| matches!(step, Step::Verify { validation, .. } if validation == number));
                    self.replay_checks(*number, group.iter().flatten().cloned().collect(), is_part)
                        .await?;
                    group.len()
                }
            };
            rest = &rest[used..];
        }
        match self.walk.verdicts.open().first().filter(|_| !clean_up) {
            Some(number) => Err(unusable(&format!("has no check for validation {number}"))),
            None => Ok(()),
        }
    }

    async fn replay_action(&mut self, action: &Action, clean_up: bool) -> Result<(), Stop> {
        if let Some(renamed) = self.known_repair(action).await {
            self.repairs
                .push(format!("In place of: {action}. Now: {renamed}."));
            return self
                .walk
                .perform(
                    &renamed,
                    Matching::Whole,
                    Origin {
                        clean_up,
                        ..Origin::default()
                    },
                )
                .await;
        }
        let test = self.walk.test().clone();

        // A step that a person wrote means in a recording what it means in the test.
        let written = test.passages().find(
            |passage| matches!(&passage.content, Content::Exact(Step::Do(own)) if own == action),
        );
        let matching = if written.is_some() {
            Matching::Best
        } else {
            Matching::Whole
        };
        self.walk
            .perform(
                action,
                matching,
                Origin {
                    source: written.map(source_of),
                    clean_up,
                    ..Origin::default()
                },
            )
            .await
    }

    /// The step under its control's new name, if this run has learned one and the page has only that.
    async fn known_repair(&self, action: &Action) -> Option<Action> {
        let renamed = self
            .crew
            .as_ref()?
            .renames
            .apply(&self.walk.page.path(), action)?;
        let is_renamed = !self
            .walk
            .locator(Matching::Whole)
            .is_there(&target_of(action)?)
            .await
            && self
                .walk
                .locator(Matching::Whole)
                .is_there(&target_of(&renamed)?)
                .await;
        is_renamed.then_some(renamed)
    }

    /// `is_part`: the recording comes back to this validation later.
    async fn replay_checks(
        &mut self,
        number: usize,
        checks: Vec<Check>,
        is_part: bool,
    ) -> Result<(), Stop> {
        // An earlier part has already decided it.
        if !self.walk.verdicts.open().contains(&number) {
            return Ok(());
        }
        let (checks, matching) = match self.walk.test().validations[number - 1].check.clone() {
            Some(own) => (vec![own], Matching::Best),
            None => match self.unfitness(number, &checks).filter(|_| !is_part) {
                Some(why) => {
                    return Err(unusable(&format!(
                        "does not prove validation {number}: {why}"
                    )));
                }
                None => (checks, Matching::Whole),
            },
        };
        let evidence = match self
            .walk
            .gather(number, &checks, matching, Waiting::UntilTrue)
            .await?
            .into_proof()
        {
            Ok(proof) if is_part => {
                self.walk.keep_part(proof);
                return Ok(());
            }
            Ok(proof) if self.lost_checks.contains_key(&number) => {
                return self.pass_if_refereed(proof).await;
            }
            Ok(proof) => return self.walk.pass(proof),
            Err(evidence) => evidence,
        };
        if self.crew.is_none() || self.walk.verdicts.contradicts_the_test(&evidence) {
            return self.walk.withhold(&evidence, Objection::ChecksDidNotHold);
        }
        self.rejudge(&evidence, is_part).await
    }

    /// Lets model and referee look for new evidence of the validation's own words. Failing that, the finding stands.
    async fn rejudge(&mut self, evidence: &Evidence, are_a_part: bool) -> Result<(), Stop> {
        let (number, results) = (evidence.validation(), evidence.latest_results());
        self.lost_checks
            .entry(number)
            .or_default()
            .extend(results.clone());
        let task = Task::Resolve {
            validations: vec![number],
            lost_checks: Some(LostChecks {
                results,
                are_a_part,
            }),
        };
        let outcome = self.run_agent_to_end(task).await;
        if matches!(outcome, Ok(1)) || self.walk.verdicts.of(number) == Some(Verdict::Pass) {
            self.repairs.push(format!(
                "Validation {number} has new evidence. {}",
                evidence.shortfall()
            ));
            return Ok(());
        }
        self.walk.withhold(evidence, Objection::ChecksDidNotHold)?;
        outcome
            .map(drop)
            .or_else(|stop| if stop.is_fatal() { Err(stop) } else { Ok(()) })
    }

    /// Lets the model get past a lost step, and the referee judge how. Gives how many recorded steps that replaced.
    async fn mend(&mut self, rest: &[Step], why: String, clean_up: bool) -> Result<usize, Stop> {
        let lost_at = self.walk.steps().len();
        let (page, written_before) = (self.walk.page.path(), self.walk.log.trail.len());
        let (_, before) = description::observe(&mut self.walk).await?;
        // Recorded checks are the expectation, so none can be stepped over.
        let replaceable = rest
            .iter()
            .take_while(|step| matches!(step, Step::Do(_)))
            .count();
        let upcoming = rest
            .iter()
            .take(replaceable + 3)
            .map(ToString::to_string)
            .collect();
        let task = Task::Mend {
            why: why.clone(),
            upcoming,
            replaceable,
            clean_up,
        };
        let replaced = match self.run_agent_to_end(task).await {
            Ok(replaced) => replaced,
            Err(stop) if stop.is_fatal() => return Err(stop),
            Err(stop) => {
                return Err(Stop::Refused(format!(
                    "could not {}: {why}. It was not mended: {stop}",
                    rest[0]
                )));
            }
        };
        let instead: Vec<String> = self.walk.steps()[lost_at..]
            .iter()
            .filter(|step| step.problem.is_none())
            .map(|step| step.text.clone())
            .collect();
        let skipped: Vec<String> = rest[..replaced].iter().map(ToString::to_string).collect();
        let repair = Repair {
            lost: rest[0].to_string(),
            why: &why,
            skipped: &skipped,
            instead: &instead,
            before,
        };
        if let Err(objection) = self.referee_repair(repair).await? {
            return Err(Stop::Refused(format!(
                "could not {}: {why}. The referee refused the way round it: {objection}",
                rest[0]
            )));
        }
        self.crew()?.renames.learn(
            &page,
            &rest[..replaced],
            &self.walk.log.trail[written_before..],
        );
        self.repairs
            .push(match (skipped.join("; "), instead.join("; ")) {
                (skipped, instead) if skipped.is_empty() => format!("Added: {instead}."),
                (skipped, instead) if instead.is_empty() => format!("Left out: {skipped}."),
                (skipped, instead) => format!("In place of: {skipped}. Now: {instead}."),
            });
        Ok(replaced)
    }
}

fn unusable(fault: &str) -> Stop {
    Stop::Refused(format!(
        "the recording {fault}; record it again with --fresh --update"
    ))
}
