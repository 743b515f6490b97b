//! The repairs that take a model, and what is learned from each for the rest of the run.

use super::Repairs;
use super::learned::Detour;
use super::rules::{self, LostChecks};
use crate::driver::agent::{Ending, Task, description};
use crate::driver::listing::list_checks;
use crate::driver::participants::TestModels;
use crate::driver::referee::{RepairRuling, StepRepair};
use crate::outcome::Verdict;
use crate::steps::{Check, Step};
use crate::walk::{Evidence, Matching, Objection, Origin, Stop, Walk, wording};

pub struct ModelRepair<'a> {
    pub walk: &'a mut Walk,
    pub models: &'a mut TestModels,
    pub repairs: &'a mut Repairs,
    pub clean_up: bool,
}

fn lines(steps: &[Step]) -> Vec<String> {
    steps.iter().map(Step::to_string).collect()
}

impl ModelRepair<'_> {
    /// Lets model and referee look for new evidence of the validation's own words. Failing that, the finding stands.
    pub async fn checks(
        &mut self,
        evidence: &Evidence,
        checks: &[Check],
        are_a_part: bool,
    ) -> Result<(), Stop> {
        let (number, results) = (evidence.validation(), evidence.latest_results());
        let (test, page) = (self.walk.test().clone(), self.walk.page.lasting_path());
        let is_given =
            |check: &&Check| wording::gives_value_of(&test, &test.validations[number - 1], check);
        let task = Task::RepairChecks {
            briefing: include_str!("../prompts/repair-checks.md")
                .replace("{number}", &number.to_string())
                .replace("{checks}", &list_checks(&results)),
            validation: number,
            are_a_part,
            lost: LostChecks {
                all: checks.to_vec(),
                given: checks.iter().filter(is_given).cloned().collect(),
            },
        };
        let label = Step::Verify {
            validation: number,
            check: None,
        };
        self.repairs.picture(self.walk, &label).await;
        let written = self.walk.log.trail.len();
        let TestModels { agent, referee } = self.models;
        referee
            .lost_checks
            .entry(number)
            .or_default()
            .extend(results);
        let ending = agent.run(task, self.walk, referee).await;
        if !matches!(ending, Ok(Ending::PartRepaired))
            && self.walk.verdicts.of(number) != Some(Verdict::Pass)
        {
            self.walk.withhold(evidence, Objection::ChecksDidNotHold)?;
            return ending.err().filter(Stop::is_fatal).map_or(Ok(()), Err);
        }
        let shortfall = evidence.shortfall();
        self.repairs.add(
            format!("Validation {number} has new evidence. {shortfall}"),
            None,
            None,
        );
        // Checks that rest on steps of the model's own serve no other test.
        let done = self.walk.log.trail[written..].iter();
        let new: Option<Vec<Check>> = done.map(|step| step.check().cloned()).collect();
        let unheld = evidence.latest_unheld();
        let held: Vec<Check> = checks
            .iter()
            .filter(|it| !unheld.contains(it))
            .cloned()
            .collect();
        for pair in rules::replacements(&unheld, &held, &new.unwrap_or_default()) {
            self.repairs.new_checks.push((number, page.clone(), pair));
        }
        Ok(())
    }

    /// Does what got another test past the first of these steps. Gives how many that replaced.
    pub async fn known_detour(&mut self, rest: &[Step]) -> Result<Option<usize>, Stop> {
        let detour = self
            .repairs
            .learned
            .detour(&self.walk.page.lasting_path(), rest);
        let is_allowed = |it: &Detour| {
            rules::refusal(&self.repairs.own_words, &it.skipped, &it.instead).is_none()
        };
        let Some(detour) = detour.filter(is_allowed) else {
            return Ok(None);
        };
        let first = detour
            .instead
            .first()
            .map(Step::targets)
            .unwrap_or_default();
        if let Some(target) = first.first()
            && !self.walk.locator(Matching::Whole).is_there(target).await
        {
            return Ok(None);
        }
        self.repairs.picture(self.walk, &rest[0]).await;
        for step in &detour.instead {
            if let Step::Do(action) = step {
                let origin = Origin {
                    clean_up: self.clean_up,
                    ..Origin::default()
                };
                self.walk.perform(action, Matching::Whole, origin).await?;
            }
        }
        self.note(&detour);
        Ok(Some(detour.skipped.len()))
    }

    fn note(
        &mut self,
        Detour {
            skipped, instead, ..
        }: &Detour,
    ) {
        for step in instead {
            if let Step::Do(action) = step {
                self.repairs.clearings.push(action.innermost().clone());
            }
        }
        for (was, now) in skipped
            .iter()
            .zip(instead)
            .filter(|_| skipped.len() == instead.len())
        {
            self.repairs
                .renames
                .extend(was.retargeted_in(now).unwrap_or_default());
        }
        self.repairs
            .add(rules::account(&lines(skipped), &lines(instead)), None, None);
    }

    /// Lets the model get past the first of these steps, and the referee judge how. Gives how many that replaced.
    pub async fn step(&mut self, rest: &[Step], why: &str) -> Result<usize, Stop> {
        self.repairs.picture(self.walk, &rest[0]).await;
        let (walk, models) = (&mut *self.walk, &mut *self.models);
        let (lost, lost_at) = (rest[0].to_string(), walk.steps().len());
        let (page, written_before) = (walk.page.lasting_path(), walk.log.trail.len());
        let (_, before) = description::observe(walk).await?;
        let task = Task::RepairStep {
            briefing: rules::step_briefing(rest, why),
            replaceable: rules::replaceable(rest),
            clean_up: self.clean_up,
        };
        let failed = |how: String| Stop::Refused(format!("could not {lost}: {why}. {how}"));
        let replaced = match models.agent.run(task, walk, &mut models.referee).await {
            Ok(Ending::StepRepaired { replaced }) => replaced,
            Ok(Ending::Complete | Ending::PartRepaired) => {
                return Err(failed("It was not repaired".into()));
            }
            Err(stop) if stop.is_fatal() => return Err(stop),
            Err(stop) => return Err(failed(format!("It was not repaired: {stop}"))),
        };
        let detour = Detour {
            lost: rest[0].clone(),
            skipped: rest[..replaced].to_vec(),
            instead: walk.log.trail[written_before..].to_vec(),
        };
        if let Some(why) = rules::refusal(&self.repairs.own_words, &detour.skipped, &detour.instead)
        {
            return Err(failed(format!(
                "The model's way round it is not allowed: {why}"
            )));
        }
        let done = walk.steps()[lost_at..]
            .iter()
            .filter(|step| step.problem.is_none());
        let instead: Vec<String> = done.map(|step| step.text.clone()).collect();
        let repair = StepRepair {
            lost: lost.clone(),
            why,
            skipped: &lines(&detour.skipped),
            instead: &instead,
            before,
        };
        let RepairRuling { why, same_route } = models.referee.rule_on_repair(walk, repair).await?;
        if !same_route {
            return Err(failed(format!(
                "The referee refused the way round it: {why}"
            )));
        }
        self.note(&detour);
        self.repairs.learned.add_detour(&page, detour);
        Ok(replaced)
    }
}
