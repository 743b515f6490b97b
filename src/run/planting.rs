//! Replays a passing test once for each fault that it could meet, and judges whether it noticed.

use std::sync::Arc;

use super::{Planned, Shared};
use crate::config::Pictures;
use crate::driver::Start;
use crate::outcome::{
    Event, FaultKind, FaultOutcome, FaultResult, Reason, StepResult, TestResult, Trials, Verdict,
};
use crate::spec::IgnoredFault;
use crate::store::attachment_path;
use crate::walk::{Fault, Plan, Planter, RunContext, Secrets, Survey, not_run};

/// Where a replay keeps its files, inside the test's folder, until the next one begins.
const SCRATCH: &str = "trial";

/// One test, with what its healthy replay showed.
struct Subject<'a> {
    run: &'a Shared,
    planned: &'a Planned,
    survey: Arc<Survey>,
    healthy: &'a TestResult,
}

impl Shared {
    /// The result of the healthy replay, with the trials in it.
    pub(super) async fn plant_faults(&self, planned: &Planned) -> TestResult {
        let test = &planned.test;
        let _ = self.events.send(Event::TestStarted {
            file: test.name(),
            title: test.title.clone(),
            attempt: 1,
        });
        let surveyor = Planter::surveying();
        let mut result = match planned.route.need_for_a_model() {
            Some(need) => not_run(test, &format!("{need}; run it with a model first")),
            None => self.replay(planned, &test.slug(), &surveyor).await,
        };
        let mut trials = Trials::default();
        if result.verdict == Verdict::Pass {
            let survey = Arc::new(surveyor.take_survey());
            let Plan { faults, left_alone } =
                Plan::of(&survey, planned.route.recording().and_then(|it| it.lead));
            let is_unused =
                |mark: &&IgnoredFault| !faults.iter().any(|fault| mark.covers(&fault.result.name));
            for IgnoredFault { line, name, .. } in test.ignored_faults.iter().filter(is_unused) {
                result.notes.push(format!(
                    "Line {line} ignores the fault `{name}`, which this test does not meet."
                ));
            }
            let subject = Subject {
                run: self,
                planned,
                survey,
                healthy: &result,
            };
            trials = Trials {
                left_alone,
                ..subject.try_all(&faults).await
            };
            let _ = std::fs::remove_dir_all(self.folder.join("tests").join(subject.scratch()));
        } else {
            trials.not_scored = Some("it does not pass on the healthy app".to_owned());
        }
        result.trials = Some(trials);
        Secrets::of(&self.settings, test).mask_all(result.texts_mut());
        result
    }

    async fn replay(&self, planned: &Planned, folder: &str, planter: &Arc<Planter>) -> TestResult {
        let start = Start {
            recording: planned.route.recording(),
            planter: Some(planter),
            ..Start::default()
        };
        self.walk(&planned.test, start, None, folder).await.result
    }
}

/// Nobody looks at the steps of a replay with a fault, so they are neither pictured nor told of.
pub(super) fn with_planter(mut context: RunContext, planter: Option<&Arc<Planter>>) -> RunContext {
    if planter.is_some_and(|planter| planter.is_trying()) {
        Arc::make_mut(&mut context.settings).pictures = Pictures::OnFailure;
        context.events = tokio::sync::mpsc::unbounded_channel().0;
        context.has_a_queue = true;
    }
    context.planter = planter.cloned();
    context
}

impl Subject<'_> {
    fn scratch(&self) -> String {
        format!("{}/{SCRATCH}", self.planned.test.slug())
    }

    async fn replay(&self, fault: Option<&Fault>, is_hurried: bool) -> (TestResult, bool) {
        let planter = Planter::trying(&self.survey, fault, is_hurried);
        let result = self
            .run
            .replay(self.planned, &self.scratch(), &planter)
            .await;
        (result, planter.has_planted())
    }

    /// A red counts only if the test then passes with no fault, and with as little time. So neither haste nor data
    /// that is left over passes for noticing.
    async fn try_all(&self, faults: &[Fault]) -> Trials {
        let (mut trials, mut failed_control) = (Trials::default(), None);
        for (number, fault) in (1..).zip(faults) {
            let result = self.try_one(fault, number, true).await;
            let is_in_doubt = result.outcome == FaultOutcome::NotJudged;
            trials.faults.push(result);
            if is_in_doubt {
                let (control, _) = self.replay(None, false).await;
                if control.verdict != Verdict::Pass {
                    failed_control = Some(control);
                    break;
                }
            }
        }
        let control = match failed_control {
            Some(control) => control,
            None => self.confirm(faults, &mut trials.faults).await,
        };
        trials.healthy_ms = control.duration_ms;
        if control.verdict != Verdict::Pass {
            let why = control.trouble().unwrap_or_default().trim_end_matches('.');
            trials.not_scored = Some(match self.run.cancel.is_cancelled() {
                true => "the run was stopped".to_owned(),
                false => format!(
                    "it did not pass again on the healthy app ({why}). Use {{unique}} for what must be new in each run, or an After flow"
                ),
            });
            for fault in trials
                .faults
                .iter_mut()
                .filter(|it| it.outcome == FaultOutcome::Noticed)
            {
                (fault.outcome, fault.why) = (
                    FaultOutcome::NotJudged,
                    "The test is red without it too.".to_owned(),
                );
            }
        }
        trials
    }

    /// Gives the replay with no fault. If that needs its full time, so do the faults that were noticed.
    async fn confirm(&self, faults: &[Fault], results: &mut [FaultResult]) -> TestResult {
        let (hurried, _) = self.replay(None, true).await;
        if hurried.verdict == Verdict::Pass {
            return hurried;
        }
        let (control, _) = self.replay(None, false).await;
        for (index, result) in results.iter_mut().enumerate() {
            if control.verdict == Verdict::Pass && result.outcome == FaultOutcome::Noticed {
                *result = self.try_one(&faults[index], index + 1, false).await;
            }
        }
        control
    }

    async fn try_one(&self, fault: &Fault, number: usize, is_hurried: bool) -> FaultResult {
        let test = &self.planned.test;
        let step = self.healthy.steps.get(fault.result.step.saturating_sub(1));
        let mut result = FaultResult {
            step_text: step.map(|step| step.text.clone()).unwrap_or_default(),
            ..fault.result.clone()
        };
        if let Some(mark) = test
            .ignored_faults
            .iter()
            .find(|mark| mark.covers(&result.name))
        {
            (result.outcome, result.why) = (FaultOutcome::Ignored, mark.reason.clone());
            return result;
        }
        let progress = StepResult {
            text: Secrets::of(&self.run.settings, test)
                .masked(&format!("with a fault: {}", result.name)),
            ..StepResult::default()
        };
        let _ = self.run.events.send(Event::StepFinished {
            file: test.name(),
            step: Box::new(progress),
        });
        let (replayed, was_planted) = self.replay(Some(fault), is_hurried).await;
        result.duration_ms = replayed.duration_ms;
        let red = first_red(&replayed);
        let obstacle = replayed
            .obstacle
            .as_ref()
            .filter(|it| it.could_not_run || self.run.cancel.is_cancelled());
        (result.outcome, result.why) = match (obstacle, &red) {
            (Some(obstacle), _) => (
                FaultOutcome::NotJudged,
                format!("The test could not run: {}.", obstacle.why),
            ),
            (None, Some((why, _))) if !was_planted => (
                FaultOutcome::NotJudged,
                format!("The test was red before it was planted. {why}"),
            ),
            (None, None) if !was_planted => (
                FaultOutcome::NotJudged,
                "It could not be planted, since this replay went otherwise.".to_owned(),
            ),
            (None, Some((why, _))) => (FaultOutcome::Noticed, why.clone()),
            (None, None) => (FaultOutcome::Unnoticed, String::new()),
        };
        let own = match (red, result.kind) {
            (Some((_, picture)), _) => picture,
            // The page that the test was content with.
            (None, FaultKind::WriteLost | FaultKind::WriteFails | FaultKind::ValueChanged) => {
                let later = replayed
                    .validations
                    .iter()
                    .filter(|it| it.after_step >= result.step);
                later
                    .min_by_key(|it| it.after_step)
                    .and_then(|it| it.screenshot.as_ref())
            }
            (None, _) => None,
        };
        let message = step.filter(|_| result.kind == FaultKind::MessageHidden);
        let message =
            message.and_then(|step| step.announcements.iter().find_map(|it| it.picture.clone()));
        result.picture = (own.and_then(|path| self.keep(path, number)))
            .or(message)
            .or(step.and_then(|step| step.picture.clone()));
        result
    }

    fn keep(&self, picture: &str, number: usize) -> Option<String> {
        let kept = format!("tests/{}/fault-{number}.jpg", self.planned.test.slug());
        let from = attachment_path(&self.run.folder, picture)?;
        std::fs::rename(from, self.run.folder.join(&kept)).ok()?;
        Some(kept)
    }
}

/// What went wrong first, with its picture. An `After` flow that finds nothing to remove has noticed nothing.
fn first_red(result: &TestResult) -> Option<(String, Option<&String>)> {
    let numbered = || (1..).zip(&result.validations);
    let judged =
        numbered().find(|(_, it)| it.verdict != Verdict::Pass && it.reason != Reason::NotReached);
    let judged = judged.map(|(number, it): (usize, _)| {
        (
            format!("Validation {number}: {}", it.why),
            it.screenshot.as_ref(),
        )
    });
    let stuck = (1..)
        .zip(&result.steps)
        .find_map(|(number, step): (usize, &StepResult)| {
            let problem = step.problem.as_ref().filter(|_| !step.clean_up)?;
            Some((
                format!("Step {number}: could not {}: {problem}", step.text),
                step.picture.as_ref(),
            ))
        });
    let unreached = numbered().find(|(_, it)| it.verdict != Verdict::Pass);
    judged
        .or(stuck)
        .or(unreached.map(|(_, it)| (it.why.clone(), it.screenshot.as_ref())))
}
