//! Replays a recording, and hands what no longer fits to a repair: first the program's own, then a model's.

use super::exact::source_of;
use super::participants::TestModels;
use super::repair::{ModelRepair, Repairer, Repairs, reworded};
use super::resume::prove_again;
use crate::outcome::Verdict;
use crate::spec::Content;
use crate::steps::{Action, Check, Rewording, Step};
use crate::walk::{Evidence, Matching, Objection, Origin, Proof, Stop, Waiting, Walk, wording};

/// For one step: a dialog, then a menu, then a new name.
const MOST_FIXES: usize = 3;

pub struct Replay<'a> {
    pub walk: &'a mut Walk,
    pub models: Option<&'a mut TestModels>,
    pub repairs: &'a mut Repairs,
    /// The validations that have been edited since their checks were recorded.
    pub reworded: &'a [usize],
    /// The steps belong to an `After` flow.
    pub clean_up: bool,
}

impl Replay<'_> {
    pub async fn run(&mut self, steps: &[Step]) -> Result<(), Stop> {
        let mut rest = steps;
        // A step whose way has been cleared is tried once more as it is.
        let mut was_cleared = false;
        while let Some(step) = rest.first() {
            self.walk.page.foresee(match rest.get(1) {
                Some(Step::Do(action)) => Some(action),
                _ => None,
            });
            let used = match step {
                Step::Do(action) => self.action(action, rest, was_cleared).await?,
                Step::Verify { validation, .. } => {
                    let is_its_own = |step: &Step| step.validation() == Some(*validation);
                    let (group, later) =
                        rest.split_at(rest.iter().take_while(|it| is_its_own(it)).count());
                    let checks = group.iter().filter_map(Step::check).cloned().collect();
                    self.checks(*validation, checks, later.iter().any(is_its_own))
                        .await?;
                    group.len()
                }
            };
            (rest, was_cleared) = (&rest[used..], used == 0);
        }
        Ok(())
    }

    pub fn ensure_all_checked(&self) -> Result<(), Stop> {
        match self.walk.verdicts.open().first() {
            Some(number) => Err(unusable(&format!("has no check for validation {number}"))),
            None => Ok(()),
        }
    }

    fn repairer(&mut self) -> Repairer<'_> {
        Repairer::new(self.walk, self.repairs, self.clean_up)
    }

    fn model_repair(&mut self) -> Option<ModelRepair<'_>> {
        Some(ModelRepair {
            models: self.models.as_deref_mut()?,
            walk: self.walk,
            repairs: self.repairs,
            clean_up: self.clean_up,
        })
    }

    /// `rest` begins with the action. Gives how many of those steps are dealt with.
    async fn action(
        &mut self,
        recorded: &Action,
        rest: &[Step],
        was_cleared: bool,
    ) -> Result<usize, Stop> {
        if self.walk.is_scored() {
            return self.perform(recorded).await.map(|()| 1);
        }
        let (mut action, mut fixes) = (recorded.clone(), 0);
        // What the run has met before is not waited for again.
        while !self.repairs.learned.is_empty() && fixes < MOST_FIXES {
            let (matching, _) = self.as_written(&action);
            if !self.repairer().is_held_up(&action, matching).await {
                break;
            }
            if self.repairer().fix_action(&mut action, true).await? {
                fixes += 1;
                continue;
            }
            if let Some(mut repair) = self.model_repair().filter(|_| !was_cleared)
                && let Some(used) = repair.known_detour(rest).await?
            {
                return Ok(used);
            }
            break;
        }
        let stop = loop {
            match self.perform(&action).await {
                Ok(()) => return Ok(1),
                Err(stop) if !stop.can_be_repaired() => return Err(stop),
                Err(_)
                    if fixes < MOST_FIXES
                        && self.repairer().fix_action(&mut action, false).await? =>
                {
                    fixes += 1
                }
                Err(stop) => break stop,
            }
        };
        if self.models.is_none() {
            return Err(stop);
        }
        let question = format!("{:?} {}", rest[0].targets(), self.walk.page.lasting_path());
        let learned = self.repairs.learned.clone();
        let _turn = learned.turn(question).await;
        if self.repairer().fix_action(&mut action, true).await? {
            return self.perform(&action).await.map(|()| 1);
        }
        let Some(mut repair) = self.model_repair() else {
            return Err(stop);
        };
        if !was_cleared && let Some(used) = repair.known_detour(rest).await? {
            return Ok(used);
        }
        repair.step(rest, &stop.to_string()).await
    }

    /// A step that a person wrote means in a recording what it means in the test. Also gives where it stands.
    fn as_written(&self, action: &Action) -> (Matching, Option<String>) {
        let written = self.walk.test().passages().find(
            |passage| matches!(&passage.content, Content::Exact(Step::Do(own)) if own == action),
        );
        written.map_or((Matching::Whole, None), |it| {
            (Matching::Best, Some(source_of(it)))
        })
    }

    async fn perform(&mut self, action: &Action) -> Result<(), Stop> {
        let (matching, source) = self.as_written(action);
        let origin = Origin {
            source,
            clean_up: self.clean_up,
            ..Origin::default()
        };
        self.walk.perform(action, matching, origin).await
    }

    /// `is_part`: the recording comes back to this validation later.
    async fn checks(
        &mut self,
        number: usize,
        mut checks: Vec<Check>,
        is_part: bool,
    ) -> Result<(), Stop> {
        let is_open = self.walk.verdicts.open().contains(&number);
        if !is_open && !self.repairs.is_in_question(number) {
            return Ok(());
        }
        if let Some(models) = self
            .models
            .as_deref_mut()
            .filter(|_| self.reworded.contains(&number))
        {
            return prove_again(self.walk, models, number, &checks, is_part).await;
        }
        let mut matching = Matching::Whole;
        if let Some(own) = self.walk.test().validations[number - 1].check.clone() {
            (checks, matching) = (vec![own], Matching::Best);
        } else if let Some(why) = self
            .walk
            .unfitness(number, &checks)
            .filter(|_| is_open && !is_part)
        {
            return Err(unusable(&format!(
                "does not prove validation {number}: {why}"
            )));
        } else {
            checks
                .iter_mut()
                .for_each(|check| self.repairs.rename_in_absence(check));
            if !self.repairer().look_into_new_menus(number, &checks).await? {
                self.repairs.rewordings.retain(|it| it.validation != number);
                return Ok(());
            }
        }
        if self.walk.is_scored() {
            let gathered = (self.walk).gather(number, &checks, matching, Waiting::UntilTrue);
            return match gathered.await?.into_proof() {
                Ok(proof) => self.prove(proof, &checks, is_part).await,
                Err(evidence) => self.walk.withhold(&evidence, Objection::ChecksDidNotHold),
            };
        }
        let mut repairer = self.repairer();
        let evidence = repairer.gather(number, &mut checks, matching).await?;
        let open_menus = repairer.open_menus;
        match evidence.into_proof() {
            Ok(proof) => self.prove(proof, &checks, is_part).await?,
            Err(evidence) => self.repair_checks(evidence, checks, is_part).await?,
        }
        if self.walk.verdicts.of(number) == Some(Verdict::Pass) {
            self.repairs.share_checks(number);
        }
        for opening in open_menus.iter().rev() {
            self.repairer().close(opening).await?;
        }
        Ok(())
    }

    async fn prove(&mut self, proof: Proof, checks: &[Check], is_part: bool) -> Result<(), Stop> {
        let number = proof.evidence().validation();
        let referee = self.models.as_mut().map(|models| &mut models.referee);
        if self.repairs.is_in_question(number) {
            self.write_down(number, checks);
        } else if is_part {
            self.walk.keep_part(proof);
        } else if let Some(referee) = referee.filter(|each| each.lost_checks.contains_key(&number))
        {
            referee.pass_if_agreed(self.walk, proof).await?;
        } else {
            self.walk.pass(proof)?;
        }
        Ok(())
    }

    /// For a validation that has its verdict, and whose checks a proposal needs all the same.
    fn write_down(&mut self, number: usize, checks: &[Check]) {
        let steps = checks
            .iter()
            .map(|check| Step::verify(number, check.clone()));
        self.walk.log.trail.extend(steps);
    }

    async fn repair_checks(
        &mut self,
        mut evidence: Evidence,
        mut checks: Vec<Check>,
        is_part: bool,
    ) -> Result<(), Stop> {
        let (number, test) = (evidence.validation(), self.walk.test().clone());
        let validation = &test.validations[number - 1];
        let unheld = evidence.latest_unheld();
        let mut is_final = validation.check.is_some();
        for check in evidence.false_checks().cloned().collect::<Vec<_>>() {
            is_final |= wording::gives_value_of(&test, validation, &check)
                && !(self.models.is_some() && self.repairer().has_lost_its_place(&check).await);
        }
        let are_looks = unheld
            .iter()
            .all(|check| matches!(check, Check::Looks { .. }));
        let has_a_referee = self
            .models
            .as_ref()
            .is_some_and(|it| it.referee.has_a_model());
        if !is_final
            && (self.models.is_none() || are_looks && has_a_referee)
            && let Some((now, proof)) = self.in_other_words(number, &checks, &unheld).await?
        {
            self.repairs
                .picture(self.walk, &Step::verify(number, checks[0].clone()))
                .await;
            let Some(models) = &mut self.models else {
                return self.put_in_question(&evidence, &checks, now);
            };
            models
                .referee
                .lost_checks
                .entry(number)
                .or_default()
                .extend(evidence.latest_results());
            self.repairs.add(
                format!("The evidence for validation {number} has a new look."),
                None,
                None,
            );
            return self.prove(proof, &now, is_part).await;
        }
        if is_final || self.models.is_none() {
            self.repairs.rewordings.retain(|it| it.validation != number);
            return self.walk.withhold(&evidence, Objection::ChecksDidNotHold);
        }
        let learned = self.repairs.learned.clone();
        let _turn = learned.turn(format!("{:?}", unheld.first())).await;
        if self
            .repairer()
            .take_known_check(number, &mut checks, &unheld)
            .await
        {
            evidence = match self
                .repairer()
                .gather(number, &mut checks, Matching::Whole)
                .await?
                .into_proof()
            {
                Ok(proof) => return self.prove(proof, &checks, is_part).await,
                Err(evidence) => evidence,
            };
        }
        if let Some(mut repair) = self.model_repair() {
            repair.checks(&evidence, &checks, is_part).await?;
        }
        // While the turn lasts, so that the tests that wait for it find them.
        if self.walk.verdicts.of(number) == Some(Verdict::Pass) {
            self.repairs.share_checks(number);
        }
        Ok(())
    }

    /// The checks with the app's present wording or look in those that do not hold, if all then do.
    async fn in_other_words(
        &mut self,
        number: usize,
        checks: &[Check],
        unheld: &[Check],
    ) -> Result<Option<(Vec<Check>, Proof)>, Stop> {
        let mut now = checks.to_vec();
        for check in now
            .iter_mut()
            .filter(|check| unheld.contains(check))
            .collect::<Vec<_>>()
        {
            match reworded(self.walk, check).await {
                Some(reworded) => *check = reworded,
                None => return Ok(None),
            }
        }
        let evidence = self
            .walk
            .gather(number, &now, Matching::Whole, Waiting::UntilTrue)
            .await?;
        Ok(evidence.into_proof().ok().map(|proof| (now, proof)))
    }

    /// The validation does not pass, and the recording keeps its checks, until a person has ruled on the new ones.
    fn put_in_question(
        &mut self,
        evidence: &Evidence,
        was: &[Check],
        now: Vec<Check>,
    ) -> Result<(), Stop> {
        let (validation, written) = (evidence.validation(), self.walk.log.trail.len());
        self.walk.withhold(evidence, Objection::ChecksDidNotHold)?;
        self.walk.log.trail.truncate(written);
        self.write_down(validation, was);
        for (was, now) in was.iter().cloned().zip(now).filter(|(was, now)| was != now) {
            let rewording = Rewording {
                validation,
                was,
                now,
            };
            if !self.repairs.rewordings.contains(&rewording) {
                self.repairs.rewordings.push(rewording);
            }
        }
        Ok(())
    }
}

fn unusable(fault: &str) -> Stop {
    Stop::Refused(format!(
        "the recording {fault}; record it again with --fresh --update"
    ))
}
