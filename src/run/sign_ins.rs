//! Walks each `Signed in by` flow once a run, and again when the app no longer accepts what it left.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::Mutex;

use super::{Planned, Shared};
use crate::basics::lock;
use crate::driver::{Crew, Start, Walked};
use crate::outcome::{Obstacle, TestResult, Verdict};
use crate::spec::Test;
use crate::steps::{Action, Recording, Step};
use crate::walk::{OwnCopy, Secrets, SignIn, Stop, not_run};

pub struct SignIns(BTreeMap<String, Mutex<Flow>>);

struct Flow {
    planned: Planned,
    walks: usize,
    /// A failure is kept, so that a wrong password is not tried until the account is locked.
    latest: Option<Result<Arc<SignIn>, Box<TestResult>>>,
}

impl SignIns {
    pub fn of(tests: &[Planned]) -> Self {
        let flow = |planned: &Planned| Flow {
            planned: planned.clone(),
            walks: 0,
            latest: None,
        };
        let flows = super::plan::sign_in_flows(tests);
        Self(
            flows
                .map(|planned| (planned.test.sign_in_key(), Mutex::new(flow(planned))))
                .collect(),
        )
    }

    /// Lets a retry walk the test's flow again.
    pub async fn forget_failure(&self, test: &Test) {
        if let Some(flow) = &test.signed_in_by {
            let mut flow = self.0[&flow.sign_in_key()].lock().await;
            flow.latest.take_if(|latest| latest.is_err());
        }
    }
}

impl Shared {
    /// Walks a test, signed in if it says so. Boxed, since signing in is a walk too.
    pub(super) fn walk<'a>(
        &'a self,
        test: &'a Arc<Test>,
        start: Start<'a>,
        crew: Option<Arc<Crew>>,
        folder: &'a str,
    ) -> BoxFuture<'a, Walked> {
        async move {
            let Some(flow) = &test.signed_in_by else {
                return self.walk_once(test, start, crew, folder, None).await;
            };
            let (mut earlier, mut folder) = (TestResult::default(), folder.to_owned());
            let mut may_repeat = start.planter.is_none();
            // A walk that finds itself signed out is dropped, so it must have done nothing more.
            let mut may_try = may_repeat && test.after.is_empty();
            loop {
                let trier = Some(test.as_ref()).filter(|_| may_try);
                let mut walked = match self.own_copy(flow, trier, &mut earlier).await {
                    Ok((copy, sign_in)) => {
                        let walked = self
                            .walk_once(test, start, crew.clone(), &folder, Some(copy))
                            .await;
                        let obstacle = walked.result.obstacle.as_ref();
                        if std::mem::take(&mut may_try)
                            && obstacle.is_some_and(|it| it.why == OwnCopy::HAS_ENDED)
                        {
                            continue;
                        }
                        let is_in_doubt = may_repeat
                            && walked.result.verdict != Verdict::Pass
                            && walked.result.unrestored.is_empty()
                            && !self.cancel.is_cancelled();
                        if is_in_doubt && matches!(sign_in.live_copy(&self.browser).await, Ok(None))
                        {
                            add_usage(&mut earlier, &walked.result);
                            earlier.notes.push(
                                "The sign-in ended while this test ran, so it was run again."
                                    .into(),
                            );
                            (may_repeat, folder) = (false, format!("{folder}/signed-in-again"));
                            continue;
                        }
                        walked
                    }
                    Err(failed) => Walked {
                        result: not_signed_in(test, flow, *failed),
                        ..Walked::default()
                    },
                };
                add_usage(&mut walked.result, &earlier);
                walked.result.notes.splice(..0, earlier.notes);
                return walked;
            }
        }
        .boxed()
    }

    /// A copy, and the sign-in that it is of. `trier` is a test that may find out by itself whether that has ended.
    /// `earlier` takes the cost and the notes of a walk of the flow, if one was needed.
    async fn own_copy(
        &self,
        flow: &Test,
        trier: Option<&Test>,
        earlier: &mut TestResult,
    ) -> Result<(OwnCopy, Arc<SignIn>), Box<TestResult>> {
        let state = &self.sign_ins.0[&flow.sign_in_key()];
        let mut expired: Option<Arc<SignIn>> = None;
        loop {
            let mut state = state.lock().await;
            let is_expired =
                |sign_in: &Arc<SignIn>| expired.as_ref().is_some_and(|it| Arc::ptr_eq(it, sign_in));
            let known = state
                .latest
                .clone()
                .filter(|latest| !latest.as_ref().is_ok_and(is_expired));
            let Some(known) = known else {
                let made = self.sign_in(&mut state, earlier).await;
                state.latest = Some(made.clone());
                return made.map(|sign_in| (OwnCopy::Live(sign_in.storage.clone()), sign_in));
            };
            drop(state);
            let sign_in = known?;
            if trier.is_some_and(|test| sign_in.is_told_at_the_start_of(test, &self.settings)) {
                return Ok((OwnCopy::Untried(sign_in.clone()), sign_in));
            }
            match sign_in.live_copy(&self.browser).await {
                Ok(Some(storage)) => return Ok((OwnCopy::Live(storage), sign_in)),
                Ok(None) => expired = Some(sign_in),
                Err(stop) => return Err(stopped(TestResult::default(), &stop)),
            }
        }
    }

    async fn sign_in(
        &self,
        flow: &mut Flow,
        earlier: &mut TestResult,
    ) -> Result<Arc<SignIn>, Box<TestResult>> {
        flow.walks += 1;
        let test = flow.planned.test.clone();
        let place = self
            .sign_ins
            .0
            .keys()
            .take_while(|key| **key != test.sign_in_key())
            .count();
        let folder = format!("{}/sign-in-{}-{}", test.slug(), place + 1, flow.walks);
        let mut result = self.walk_and_record(&mut flow.planned, &folder).await;
        Secrets::of(&self.settings, &test).mask_all(result.texts_mut());
        add_usage(earlier, &result);
        earlier.notes.append(&mut result.notes);
        let ending = lock(&self.endings).remove(&test.sign_in_key());
        let signed_in = match ending.filter(|_| result.verdict == Verdict::Pass) {
            Some(ending) => ending
                .into_sign_in(&self.browser)
                .await
                .map_err(|stop| stopped(result, &stop)),
            None => Err(Box::new(result)),
        };
        let signed_in = signed_in?;
        let again = if flow.walks > 1 { " again" } else { "" };
        earlier
            .notes
            .push(format!("Signed in{again} by {}.", test.file.display()));
        Ok(Arc::new(signed_in))
    }
}

/// Other tests begin at other entry URLs, so the recording says where it began.
pub fn with_its_start(test: &Test, mut recording: Recording) -> Recording {
    if test.signs_in && !matches!(recording.steps.first(), Some(Step::Do(Action::Open(_)))) {
        recording
            .steps
            .insert(0, Step::Do(Action::Open(test.entry_url.clone())));
    }
    recording
}

fn stopped(mut result: TestResult, stop: &Stop) -> Box<TestResult> {
    result.obstacle = Some(Obstacle {
        why: stop.to_string(),
        could_not_run: stop.could_not_run(),
    });
    Box::new(result)
}

/// It shows the flow's steps and pictures, since the test has none of its own.
fn not_signed_in(test: &Test, flow: &Test, failed: TestResult) -> TestResult {
    let cause = failed
        .obstacle
        .as_ref()
        .map_or("it did not finish", |it| &it.why);
    let mut result = not_run(
        test,
        &format!(
            "signing in by {} did not work: {cause}",
            flow.file.display()
        ),
    );
    if let Some(obstacle) = &mut result.obstacle {
        obstacle.could_not_run = failed.obstacle.is_some_and(|it| it.could_not_run);
    }
    TestResult {
        steps: failed.steps,
        ..result
    }
}

pub fn add_usage(total: &mut TestResult, part: &TestResult) {
    total.model_calls += part.model_calls;
    total.referee_calls += part.referee_calls;
    total.tokens.input += part.tokens.input;
    total.tokens.cached += part.tokens.cached;
    total.tokens.cache_writes += part.tokens.cache_writes;
    total.tokens.output += part.tokens.output;
    total.cost = total.cost.into_iter().chain(part.cost).reduce(|a, b| a + b);
}
