//! Carries out the requests of whoever sits in the agent's seat, and holds them to the rules.

use std::collections::HashMap;
use std::fmt::Write;

use super::Driver;
use super::agent::{Recorder, description};
use super::claims::Claim;
use super::tools::Request;
use crate::outcome::CheckResult;
use crate::steps::{Action, Check, Probe, Step, parse_model_step};
use crate::walk::{Matching, NO_PAGE, Origin, Stop, Walk};

pub enum Task {
    /// Follow prose. `validations` may be resolved on the way, and must be if `is_last`.
    Follow {
        prose: String,
        validations: Vec<usize>,
        is_last: bool,
        clean_up: bool,
    },
    /// Resolve validations where the test stands. `lost_checks` are a recording's that no longer hold.
    Resolve {
        validations: Vec<usize>,
        lost_checks: Option<LostChecks>,
    },
    /// Get past a recorded step that was lost. The first `replaceable` of `upcoming` are actions.
    Mend {
        why: String,
        upcoming: Vec<String>,
        replaceable: usize,
        clean_up: bool,
    },
}

pub struct LostChecks {
    pub results: Vec<CheckResult>,
    /// They were for one moment of several, so the referee rules only after the last.
    pub are_a_part: bool,
}

pub struct Seat {
    pub task: Task,
    /// The checks of each refused claim, by validation. While there are any, no step may be done.
    pub refused: HashMap<usize, Vec<Vec<CheckResult>>>,
    /// Validations that were claimed whole. A later part does not lift their refusal.
    pub claimed_whole: Vec<usize>,
    /// The referee's word that instructions remain, and how many steps had been done then.
    pub unfinished: Option<(String, usize)>,
}

pub enum Answer {
    Went(String),
    /// A surprise: the rest of the batch is not done.
    Halted(String),
    /// The task is complete. For a mending, how many recorded steps or parts it replaced.
    Finished(usize),
}

impl Task {
    pub fn validations(&self) -> &[usize] {
        match self {
            Self::Follow { validations, .. } | Self::Resolve { validations, .. } => validations,
            Self::Mend { .. } => &[],
        }
    }

    pub fn briefing(&self) -> String {
        let numbers = self
            .validations()
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(", ");
        match self {
            Self::Follow {
                prose,
                validations,
                is_last,
                ..
            } => {
                let then = match (validations.is_empty(), is_last) {
                    (true, _) => "Resolve no validation in this part.".to_owned(),
                    (false, true) => {
                        format!("Resolve validations {numbers}, each at the moment it is about.")
                    }
                    (false, false) => format!(
                        "Of validations {numbers}, resolve those that are about this part, and leave the others."
                    ),
                };
                format!(
                    "Your task: follow these instructions, and no others.\n{prose}\n{then} Then call done."
                )
            }
            Self::Resolve {
                lost_checks: None, ..
            } => {
                format!(
                    "Your task: resolve validations {numbers} as things stand now. You may open email, scroll, hover and remember, but not change anything."
                )
            }
            Self::Resolve {
                lost_checks: Some(checks),
                ..
            } => include_str!("prompts/rejudge.md")
                .replace("{number}", &numbers)
                .replace("{checks}", &super::referee::list_checks(&checks.results)),
            Self::Mend { why, upcoming, .. } => {
                let listed: Vec<String> = (1..)
                    .zip(upcoming)
                    .map(|(number, step)| format!("{number}. {step}"))
                    .collect();
                format!(
                    "{}\nThe recorded steps from here:\n{}\nStep 1 was not done: {why}",
                    include_str!("prompts/mend.md"),
                    listed.join("\n")
                )
            }
        }
    }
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

impl Driver {
    pub(super) async fn serve(
        &mut self,
        seat: &mut Seat,
        request: Request,
    ) -> Result<Answer, Stop> {
        let answer = match request {
            Request::Act { steps, intent } => self.act(seat, &steps, intent).await,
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
                self.claim_pass(seat, claim).await
            }
            Request::Fail {
                validation,
                saw,
                checks,
            } => {
                self.claim_fail(seat, validation, &saw, &checks.unwrap_or_default())
                    .await
            }
            Request::Search { words } => description::search(&mut self.walk, &words)
                .await
                .map(Answer::Went),
            Request::Done { resume_at } => Ok(self.done(seat, resume_at)),
            Request::GiveUp { why } => {
                return Err(Stop::Refused(format!("the model gave up: {why}")));
            }
        };
        let is_resolved =
            matches!(seat.task, Task::Resolve { .. }) && self.still_open(seat).is_empty();
        match answer {
            Err(stop) if stop.is_fatal() => Err(stop),
            _ if is_resolved => Ok(Answer::Finished(0)),
            answer => Ok(answer.unwrap_or_else(|stop| Answer::Halted(format!("Not done: {stop}")))),
        }
    }

    /// The task's validations that have no verdict yet.
    pub(super) fn still_open(&self, seat: &Seat) -> Vec<usize> {
        let mut open = self.walk.verdicts.open();
        open.retain(|number| seat.task.validations().contains(number));
        open
    }

    /// A validation whose claim was refused, and which must be settled before anything else changes.
    fn contested(&self, seat: &Seat) -> Option<usize> {
        self.still_open(seat)
            .into_iter()
            .find(|number| seat.refused.contains_key(number))
    }

    async fn act(
        &mut self,
        seat: &Seat,
        steps: &[String],
        intent: Option<String>,
    ) -> Result<Answer, Stop> {
        if let Some(number) = self.contested(seat) {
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
                    if matches!(seat.task, Task::Resolve { .. })
                        && action.nature().changes_things =>
                {
                    "nothing may be changed in this task".to_owned()
                }
                Ok(Step::Do(action))
                    if let Some(why) = refusal_of_probe(
                        &self.walk,
                        &action,
                        matches!(seat.task, Task::Mend { .. }),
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
        let clean_up = matches!(
            seat.task,
            Task::Follow { clean_up: true, .. } | Task::Mend { clean_up: true, .. }
        );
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
                let action = Recorder::of(&mut self.walk).lasting_action(action).await?;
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
        Ok(Answer::Went(account))
    }

    fn done(&self, seat: &Seat, resume_at: Option<usize>) -> Answer {
        let open = self.still_open(seat);
        let refusal = match (&seat.task, &seat.unfinished) {
            (Task::Mend { replaceable, .. }, _) => {
                match resume_at.filter(|step| (1..=replaceable + 1).contains(step)) {
                    Some(step) => return Answer::Finished(step - 1),
                    None => format!(
                        "give resume_at, from 1 to {}; recorded checks cannot be stepped over",
                        replaceable + 1
                    ),
                }
            }
            (Task::Follow { is_last: true, .. } | Task::Resolve { .. }, _) if !open.is_empty() => {
                format!("validations {open:?} are still open")
            }
            _ if self.contested(seat).is_some() => "a refused claim is not settled yet".to_owned(),
            (Task::Follow { is_last: true, .. }, Some((left, steps)))
                if *steps == self.walk.steps().len() =>
            {
                format!("the referee says that this is still to do: {left}")
            }
            _ => return Answer::Finished(0),
        };
        Answer::Halted(format!("You are not done: {refusal}."))
    }
}
