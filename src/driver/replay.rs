//! Replays a recording, and hands what no longer fits to a repair if there are models.

use super::exact::source_of;
use super::participants::TestModels;
use super::repair::Repair;
use crate::spec::Content;
use crate::steps::{Action, Check, Step};
use crate::walk::{Matching, Objection, Origin, Stop, Waiting, Walk};

pub struct Replay<'a> {
    pub walk: &'a mut Walk,
    pub models: Option<&'a mut TestModels>,
    /// What repairs changed, a sentence each.
    pub repairs: &'a mut Vec<String>,
    /// The steps belong to an `After` flow.
    pub clean_up: bool,
}

impl Replay<'_> {
    pub async fn run(&mut self, steps: &[Step]) -> Result<(), Stop> {
        let mut rest = steps;
        while let Some(step) = rest.first() {
            self.walk.page.foresee(match rest.get(1) {
                Some(Step::Do(action)) => Some(action),
                _ => None,
            });
            let used = match step {
                Step::Do(action) => match (self.action(action).await, self.repair()) {
                    (Ok(()), _) => 1,
                    (Err(stop), Some(mut repair)) if stop.can_be_repaired() => {
                        repair.step(rest, &stop.to_string()).await?
                    }
                    (Err(stop), _) => return Err(stop),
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
                    self.checks(*number, group.iter().flatten().cloned().collect(), is_part)
                        .await?;
                    group.len()
                }
            };
            rest = &rest[used..];
        }
        match self.walk.verdicts.open().first().filter(|_| !self.clean_up) {
            Some(number) => Err(unusable(&format!("has no check for validation {number}"))),
            None => Ok(()),
        }
    }

    fn repair(&mut self) -> Option<Repair<'_>> {
        Some(Repair {
            models: self.models.as_deref_mut()?,
            walk: self.walk,
            made: self.repairs,
            clean_up: self.clean_up,
        })
    }

    async fn action(&mut self, action: &Action) -> Result<(), Stop> {
        let mut origin = Origin {
            clean_up: self.clean_up,
            ..Origin::default()
        };
        if let Some(mut repair) = self.repair()
            && let Some(renamed) = repair.known_rename(action).await
        {
            return self.walk.perform(&renamed, Matching::Whole, origin).await;
        }
        // A step that a person wrote means in a recording what it means in the test.
        let written = self.walk.test().passages().find(
            |passage| matches!(&passage.content, Content::Exact(Step::Do(own)) if own == action),
        );
        origin.source = written.map(source_of);
        let matching = match written {
            Some(_) => Matching::Best,
            None => Matching::Whole,
        };
        self.walk.perform(action, matching, origin).await
    }

    /// `is_part`: the recording comes back to this validation later.
    async fn checks(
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
            None => match self.walk.unfitness(number, &checks).filter(|_| !is_part) {
                Some(why) => {
                    return Err(unusable(&format!(
                        "does not prove validation {number}: {why}"
                    )));
                }
                None => (checks, Matching::Whole),
            },
        };
        let gathered = (self.walk).gather(number, &checks, matching, Waiting::UntilTrue);
        let evidence = match gathered.await?.into_proof() {
            Ok(proof) if is_part => {
                self.walk.keep_part(proof);
                return Ok(());
            }
            Ok(proof) => {
                let referee = self.models.as_mut().map(|models| &mut models.referee);
                return match referee.filter(|each| each.lost_checks.contains_key(&number)) {
                    Some(referee) => referee.pass_if_agreed(self.walk, proof).await,
                    None => self.walk.pass(proof),
                };
            }
            Err(evidence) => evidence,
        };
        let is_final = self.walk.verdicts.contradicts_the_test(&evidence);
        match self.repair().filter(|_| !is_final) {
            Some(mut repair) => repair.checks(&evidence, is_part).await,
            None => self.walk.withhold(&evidence, Objection::ChecksDidNotHold),
        }
    }
}

fn unusable(fault: &str) -> Stop {
    Stop::Refused(format!(
        "the recording {fault}; record it again with --fresh --update"
    ))
}
