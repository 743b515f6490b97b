//! Carries out the agent's requests, and holds them to the rules.

use std::fmt::Write;

use super::claims::{Claim, Claimant, Claims};
use super::task::{Answer, Ending, Task};
use super::tools::Request;
use super::{Recorder, description};
use crate::driver::meter::Meter;
use crate::driver::referee::Referee;
use crate::driver::repair::steps_replaced;
use crate::steps::{Action, Check, Probe, Step, parse_model_step};
use crate::walk::{Matching, NO_PAGE, Origin, Stop, Walk};

/// Serves the requests of one turn.
pub struct Requests<'a> {
    pub walk: &'a mut Walk,
    pub referee: &'a mut Referee,
    pub meter: &'a Meter,
    pub task: &'a Task,
    pub claims: &'a mut Claims,
}

/// Why a model may not choose this step. A probe is no way round the page.
fn refusal_of_probe(walk: &Walk, action: &Action, is_repairing: bool) -> Option<&'static str> {
    match action.innermost() {
        _ if walk.page.is_unused && action.needs_a_page() => Some(NO_PAGE),
        Action::Probe(probe) if probe.acts() && is_repairing => {
            Some("a lost step cannot be replaced by a probe")
        }
        Action::Probe(Probe::Send { .. }) if !walk.test().speaks_of_http() => {
            Some("the test asks for no HTTP request; use the page as a person would")
        }
        _ => None,
    }
}

impl Requests<'_> {
    pub async fn serve(&mut self, request: Request) -> Result<Answer, Stop> {
        let answer = match request {
            Request::Act { steps, intent } => self.act(&steps, intent).await,
            Request::Pass {
                validation,
                checks,
                looks,
                more_to_come,
            } => {
                let claim = Claim {
                    number: validation,
                    checks,
                    looks: looks.unwrap_or_default(),
                    is_part: more_to_come == Some(true),
                };
                self.claimant().pass(claim).await
            }
            Request::Fail {
                validation,
                saw,
                checks,
            } => {
                self.claimant()
                    .fail(validation, &saw, &checks.unwrap_or_default())
                    .await
            }
            Request::Search { words } => description::search(self.walk, &words)
                .await
                .map(Answer::Done),
            Request::Done { resume_at } => Ok(self.done(resume_at)),
            Request::GiveUp { why } => {
                return Err(Stop::Refused(format!("the model gave up: {why}")));
            }
        };
        let is_resolved = self.task.only_looks() && self.still_open().is_empty();
        match answer {
            Err(stop) if stop.is_fatal() => Err(stop),
            _ if is_resolved => Ok(Answer::Finished(Ending::Complete)),
            answer => Ok(answer.unwrap_or_else(|stop| Answer::Halted(format!("Not done: {stop}")))),
        }
    }

    fn claimant(&mut self) -> Claimant<'_> {
        Claimant {
            walk: self.walk,
            referee: self.referee,
            task: self.task,
            claims: self.claims,
        }
    }

    fn still_open(&self) -> Vec<usize> {
        self.task.still_open(&self.walk.verdicts)
    }

    /// A validation whose claim was refused, and which must be settled before anything else changes.
    fn contested(&self) -> Option<usize> {
        self.still_open()
            .into_iter()
            .find(|number| self.claims.refused.contains_key(number))
    }

    async fn act(&mut self, steps: &[String], intent: Option<String>) -> Result<Answer, Stop> {
        if let Some(number) = self.contested() {
            return Ok(Answer::Halted(format!(
                "Not done: first settle validation {number}, with better checks or with fail."
            )));
        }
        let mut actions = Vec::new();
        for step in steps {
            let problem = match parse_model_step(step) {
                Ok(Step::Do(Action::WaitUntil(Check::Looks { .. })) | Step::Verify { .. }) => {
                    "use pass or fail for that".to_owned()
                }
                Ok(Step::Do(action))
                    if self.task.only_looks() && action.nature().changes_things =>
                {
                    "nothing may be changed in this task".to_owned()
                }
                Ok(Step::Do(action))
                    if let Some(why) = refusal_of_probe(
                        self.walk,
                        &action,
                        matches!(self.task, Task::RepairStep { .. }),
                    ) =>
                {
                    why.to_owned()
                }
                Ok(Step::Do(action)) => {
                    actions.push(action);
                    continue;
                }
                Err(error) => error.to_string(),
            };
            return Ok(Answer::Halted(format!(
                "No step was done. In `{step}`: {problem}"
            )));
        }
        let clean_up = self.task.is_clean_up();
        let mut account = String::new();
        for (action, written) in actions.into_iter().zip(steps) {
            let budget = self.walk.settings().budget;
            if self.meter.is_out_of_steps(budget, self.walk.steps().len()) {
                return Ok(Answer::Halted(format!(
                    "{account}Not done: no steps are left."
                )));
            }
            let origin = Origin {
                by_model: true,
                intent: intent.clone(),
                clean_up,
                source: None,
            };
            let done = async {
                let action = Recorder::of(self.walk).lasting_action(action).await?;
                self.walk.perform(&action, Matching::Whole, origin).await
            };
            match done.await {
                Ok(()) => {}
                Err(stop) if stop.is_fatal() => return Err(stop),
                Err(stop) => {
                    return Ok(Answer::Halted(format!(
                        "{account}Not done: `{written}`: {stop}\nThe steps after it were not tried."
                    )));
                }
            }
            let Some(step) = self.walk.steps().last() else {
                continue;
            };
            let _ = writeln!(account, "Done: {}", step.text);
            for announcement in &step.announcements {
                let _ = writeln!(account, "  announced: {:?}", announcement.text);
            }
            for problem in step
                .failed_requests
                .iter()
                .chain(&step.console_errors)
                .take(4)
            {
                let _ = writeln!(account, "  error: {problem:?}");
            }
        }
        Ok(Answer::Done(account))
    }

    fn done(&self, resume_at: Option<usize>) -> Answer {
        let open = self.still_open();
        let refusal = match (&self.task, &self.claims.unfinished) {
            (Task::RepairStep { replaceable, .. }, _) => {
                match steps_replaced(resume_at, *replaceable) {
                    Ok(replaced) => return Answer::Finished(Ending::StepRepaired { replaced }),
                    Err(why) => why,
                }
            }
            (task, _) if task.must_resolve_all() && !open.is_empty() => {
                format!("validations {open:?} are still open")
            }
            _ if self.contested().is_some() => "a refused claim is not settled yet".to_owned(),
            (Task::Follow { is_last: true, .. }, Some((left, steps)))
                if *steps == self.walk.steps().len() =>
            {
                format!("the referee says that this is still to do: {left}")
            }
            _ => return Answer::Finished(Ending::Complete),
        };
        Answer::Halted(format!("You are not done: {refusal}."))
    }
}
