//! Runs one test: its attempts, and their sum.

use std::sync::Arc;

use tracing::Instrument;

use super::{Planned, Route, Shared, known_failures, planting, shared_things};
use crate::driver::{Crew, Start, Walked, drive};
use crate::outcome::{Event, TestResult, Verdict};
use crate::spec::Test;
use crate::text::words;
use crate::walk::OwnCopy;
use crate::walk::{Secrets, Usage, Walk, not_run};

/// Whether it says that no mail goes to anyone, or has prose that a model may check so.
fn runs_alone(planned: &Planned) -> bool {
    let usage = planned.usage();
    let denies_mail = |text: &str| {
        let denials = ["no email", "no emails", "no e-mail", "no mail"];
        denials.iter().any(|denial| words::holds(text, denial))
    };
    let mut prose = planned
        .test
        .validations
        .iter()
        .filter(|each| each.check.is_none());
    usage
        .actions()
        .iter()
        .any(|action| action.counts_all_mail())
        || (usage.is_open && prose.any(|each| denies_mail(&each.text)))
}

impl Shared {
    /// On a task of its own, so that tests use every core and a panic loses only one.
    pub(super) async fn run_test(self: Arc<Self>, planned: Planned) -> TestResult {
        let test = planned.test.clone();
        let attempts = tokio::spawn(async move { self.attempts(planned).await });
        let mut result = attempts
            .await
            .unwrap_or_else(|error| not_run(&test, &format!("proofwalk itself failed: {error}")));
        result.meaning = Some(test.meaning_hash());
        for validation in &mut result.validations {
            validation.text = test.with_cells(&validation.text);
        }
        if let Some(known) = &test.known_failure {
            known_failures::weigh(&mut result, known);
        }
        result
    }

    async fn attempts(&self, mut planned: Planned) -> TestResult {
        let (_alone, _among_others) = match runs_alone(&planned) {
            true => (Some(self.running.write().await), None),
            false => (None, Some(self.running.read().await)),
        };
        let mut turns = Vec::new();
        for thing in shared_things(&planned, &self.settings) {
            turns.push(self.turns[&thing].lock().await);
        }
        if self.options.plants_faults {
            return self.plant_faults(&planned).await;
        }
        let mut rounds: Vec<TestResult> = Vec::new();
        let mut earlier: Vec<TestResult> = Vec::new();
        'rounds: while rounds.is_empty()
            || (rounds.len() < self.options.repeat && !self.cancel.is_cancelled())
        {
            for retries_left in (0..=self.options.retries).rev() {
                let attempt = rounds.len() + earlier.len() + 1;
                let span = tracing::info_span!("test", file = planned.test.name(), attempt);
                let mut result = self.attempt(&mut planned, attempt).instrument(span).await;
                Secrets::of(&self.settings, &planned.test).mask_all(result.texts_mut());
                if !result.unrestored.is_empty() {
                    rounds.push(result);
                    break 'rounds;
                }
                if result.verdict == Verdict::Pass
                    || result.to_review
                    || retries_left == 0
                    || self.cancel.is_cancelled()
                {
                    rounds.push(result);
                    break;
                }
                earlier.push(result);
            }
        }
        summed_up(rounds, earlier)
    }

    async fn attempt(&self, planned: &mut Planned, attempt: usize) -> TestResult {
        let test = planned.test.clone();
        let _ = self.events.send(Event::TestStarted {
            file: test.name(),
            title: test.title.clone(),
            attempt,
        });
        let folder = if attempt == 1 {
            test.slug()
        } else {
            self.sign_ins.forget_failure(&test).await;
            format!("{}/attempt-{attempt}", test.slug())
        };
        let for_all_rows = self.for_all_rows.get(&test.file);
        if let (Some(for_all_rows), Route::Agent(_)) = (for_all_rows, &planned.route) {
            let mut recorded = for_all_rows.lock().await;
            if let Some(recording) = recorded.clone() {
                planned.route = Route::Replay(recording);
            } else {
                let result = self.walk_and_record(planned, &folder).await;
                if let Route::Replay(recording) = &planned.route {
                    *recorded = Some(recording.clone());
                }
                return result;
            }
        }
        self.walk_and_record(planned, &folder).await
    }

    pub(super) async fn walk_and_record(&self, planned: &mut Planned, folder: &str) -> TestResult {
        let test = planned.test.clone();
        if let Some(need) = planned
            .route
            .need_for_a_model()
            .filter(|_| self.crew.is_none())
        {
            let fix = if self.settings.model.disabled {
                "run it once without --no-model"
            } else {
                "set a provider's key or pass --model, or connect one in the dashboard's Settings; see `proofwalk doctor`"
            };
            return not_run(
                &test,
                &format!("this test needs a model, because {need}; {fix}"),
            );
        }
        let walked = self.walk_from_the_store(planned, folder).await;
        self.keep(planned, walked, folder).await
    }

    pub(super) async fn walk_once(
        &self,
        test: &Arc<Test>,
        start: Start<'_>,
        crew: Option<Arc<Crew>>,
        folder: &str,
        sign_in: Option<OwnCopy>,
    ) -> Walked {
        let usage = Usage::of(test, start.recording);
        let browser = match usage.needs_a_page() && self.app.is_ok() {
            true => self.browser.started().await.ok(),
            false => None,
        };
        let mut walked = match self
            .context(
                !test.mailboxes.is_empty() || usage.needs_a_phone,
                &usage,
                sign_in,
            )
            .await
        {
            Ok(context) => {
                let context = planting::with_planter(context, start.planter);
                drive(
                    Walk::new(context, test.clone(), folder),
                    start,
                    crew,
                    self.learned.clone(),
                    &self.cancel,
                )
                .await
            }
            Err(why) => Walked {
                result: not_run(test, &why),
                ..Walked::default()
            },
        };
        if let Some(browser) = browser {
            super::frozen::blame(&browser, &mut walked.result, &self.cancel).await;
        }
        let unrestored = walked
            .result
            .unrestored
            .iter()
            .map(|query| (query.clone(), test.name()));
        self.unrestored.lock().await.extend(unrestored);
        walked
    }
}

/// The worst round stands for the test, with every other attempt kept beside it.
fn summed_up(mut rounds: Vec<TestResult>, mut others: Vec<TestResult>) -> TestResult {
    let rank = |result: &TestResult| match result.verdict {
        Verdict::Fail => 0,
        Verdict::Unresolved => 1,
        Verdict::Pass => 2,
    };
    let worst = (0..rounds.len())
        .min_by_key(|index| rank(&rounds[*index]))
        .unwrap_or_default();
    let mut result = rounds.remove(worst);
    others.append(&mut rounds);
    // A retry that could not decide does not undo a failure that was seen.
    if let Some(failure) = others
        .iter_mut()
        .find(|other| result.verdict == Verdict::Unresolved && other.verdict == Verdict::Fail)
    {
        std::mem::swap(&mut result, failure);
    }
    let passed = result.verdict == Verdict::Pass;
    result.flaky = others
        .iter()
        .any(|other| (other.verdict == Verdict::Pass) != passed);
    result.attempts = others;
    result
}
