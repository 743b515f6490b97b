//! Carries out the agent's requests, and holds them to the rules.

use std::fmt::Write;

use super::claims::{Claimant, Claims};
use super::task::{Answer, Ending, Task};
use super::tools::Request;
use super::{Recorder, description};
use crate::driver::listing::in_brief;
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
                claim,
                more_to_come,
            } => {
                self.claimant()
                    .pass(&claim, more_to_come == Some(true))
                    .await
            }
            Request::Fail { claim, saw } => self.claimant().fail(&claim, &saw).await,
            Request::CannotCheck {
                validation,
                because,
            } => self.claimant().cannot_check(validation, because).await,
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
            Ok(Answer::Done(text) | Answer::Halted(text)) if is_resolved => {
                Ok(Answer::Finished(Ending::Complete, text))
            }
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

    /// Why no step may be done now.
    fn bar_to_steps(&self) -> Option<String> {
        let mut open = self.still_open().into_iter();
        if let Some(number) = open.find(|number| self.claims.refusals.bars_steps(*number)) {
            return Some(format!(
                "first settle validation {number}, with better checks or with fail"
            ));
        }
        let (budget, steps) = (self.walk.settings().budget, self.walk.steps().len());
        (self.meter.is_out_of_steps(budget, steps)).then(|| "no steps are left".to_owned())
    }

    async fn act(&mut self, steps: &[String], intent: Option<String>) -> Result<Answer, Stop> {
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
        for (place, (action, written)) in actions.iter().zip(steps).enumerate() {
            if let Some(why) = self.bar_to_steps() {
                return Ok(Answer::Halted(format!("{account}Not done: {why}.")));
            }
            let origin = Origin {
                by_model: true,
                intent: intent.clone(),
                clean_up,
                source: None,
            };
            let done = async {
                let action = Recorder::of(self.walk)
                    .lasting_action(action.clone())
                    .await?;
                self.walk.page.foresee(actions.get(place + 1));
                self.walk.perform(&action, Matching::Whole, origin).await
            };
            match done.await {
                Ok(()) => self.claims.refusals.note_step(),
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
            for problem in [
                in_brief(&step.failed_requests),
                in_brief(&step.console_errors),
            ]
            .concat()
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
                    Ok(replaced) => {
                        return Answer::Finished(Ending::StepRepaired { replaced }, String::new());
                    }
                    Err(why) => why,
                }
            }
            (task, _) if task.must_resolve_all() && !open.is_empty() => {
                format!("validations {open:?} are still open")
            }
            _ if open.iter().any(|number| self.claims.refusals.has(*number)) => {
                "a refused claim is not settled yet".to_owned()
            }
            (Task::Follow { is_last: true, .. }, Some((left, steps)))
                if *steps == self.walk.steps().len() =>
            {
                format!("the referee says that this is still to do: {left}")
            }
            _ => return Answer::Finished(Ending::Complete, String::new()),
        };
        Answer::Halted(format!("You are not done: {refusal}."))
    }
}
