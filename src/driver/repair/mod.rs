//! Repairs a recording's route, and never its expectation.

mod renames;
mod rules;

pub use renames::Renames;
pub use rules::steps_replaced;

use super::agent::{Ending, Task, description};
use super::listing::list_checks;
use super::participants::TestModels;
use super::referee::{RepairRuling, StepRepair};
use crate::outcome::Verdict;
use crate::steps::{Action, Step};
use crate::walk::{Evidence, Matching, Objection, Stop, Walk};
use renames::target_of;

pub struct Repair<'a> {
    pub walk: &'a mut Walk,
    pub models: &'a mut TestModels,
    /// What was changed, a sentence each.
    pub made: &'a mut Vec<String>,
    pub clean_up: bool,
}

impl Repair<'_> {
    /// The step under its control's new name, if this run has learned one and the page has only that.
    pub async fn known_rename(&mut self, action: &Action) -> Option<Action> {
        let renamed = self.models.renames.apply(&self.walk.page.path(), action)?;
        let locator = self.walk.locator(Matching::Whole);
        if locator.is_there(&target_of(action)?).await
            || !locator.is_there(&target_of(&renamed)?).await
        {
            return None;
        }
        let account = rules::account(&[action.to_string()], &[renamed.to_string()]);
        self.made.push(account);
        Some(renamed)
    }

    /// Lets model and referee look for new evidence of the validation's own words. Failing that, the finding stands.
    pub async fn checks(&mut self, evidence: &Evidence, are_a_part: bool) -> Result<(), Stop> {
        let TestModels { agent, referee, .. } = self.models;
        let (number, results) = (evidence.validation(), evidence.latest_results());
        let task = Task::RepairChecks {
            briefing: include_str!("../prompts/repair-checks.md")
                .replace("{number}", &number.to_string())
                .replace("{checks}", &list_checks(&results)),
            validation: number,
            are_a_part,
        };
        let lost = referee.lost_checks.entry(number).or_default();
        lost.extend(results);
        let ending = agent.run(task, self.walk, referee).await;
        if matches!(ending, Ok(Ending::PartRepaired))
            || self.walk.verdicts.of(number) == Some(Verdict::Pass)
        {
            let shortfall = evidence.shortfall();
            let account = format!("Validation {number} has new evidence. {shortfall}");
            self.made.push(account);
            return Ok(());
        }
        self.walk.withhold(evidence, Objection::ChecksDidNotHold)?;
        ending.err().filter(Stop::is_fatal).map_or(Ok(()), Err)
    }

    /// Lets the model get past the first of these steps, and the referee judge how. Gives how many that replaced.
    pub async fn step(&mut self, rest: &[Step], why: &str) -> Result<usize, Stop> {
        let (walk, models) = (&mut *self.walk, &mut *self.models);
        let (lost, lost_at) = (rest[0].to_string(), walk.steps().len());
        let (page, written_before) = (walk.page.path(), walk.log.trail.len());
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
        let instead: Vec<String> = walk.steps()[lost_at..]
            .iter()
            .filter(|step| step.problem.is_none())
            .map(|step| step.text.clone())
            .collect();
        let skipped: Vec<String> = rest[..replaced].iter().map(Step::to_string).collect();
        let repair = StepRepair {
            lost: lost.clone(),
            why,
            skipped: &skipped,
            instead: &instead,
            before,
        };
        let RepairRuling { why, same_route } = models.referee.rule_on_repair(walk, repair).await?;
        if !same_route {
            let refusal = format!("The referee refused the way round it: {why}");
            return Err(failed(refusal));
        }
        let done = &walk.log.trail[written_before..];
        models.renames.learn(&page, &rest[..replaced], done);
        self.made.push(rules::account(&skipped, &instead));
        Ok(replaced)
    }
}
