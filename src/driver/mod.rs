//! Who picks the next step: the test's own exact steps, a recording, or the agent. Also the referee.

mod agent;
mod cautions;
mod claims;
mod crew;
mod exam;
mod meter;
mod referee;
mod renames;
mod replay;
mod seat;
mod tools;
mod written;

use std::collections::HashMap;
use std::sync::Arc;

use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub use crew::{Crew, Guest, Turn};
pub use exam::sit_exam;
pub use tools::{agent_tools, field, tool};

use crate::outcome::{CheckResult, Mode, TestResult, Verdict};
use crate::steps::{Check, Recording};
use crate::walk::{Stop, Walk, wording};

pub struct Walked {
    pub result: TestResult,
    /// Present when a model took part and the test passed.
    pub recording: Option<Recording>,
}

struct Driver {
    walk: Walk,
    crew: Option<Arc<Crew>>,
    meter: meter::Meter,
    conversation: agent::Conversation,
    /// Once a model has chosen a step, no pass goes without the referee.
    model_has_acted: bool,
    went_unrefereed: bool,
    /// By validation, the recorded checks that no longer held.
    lost_checks: HashMap<usize, Vec<CheckResult>>,
    repairs: Vec<String>,
    /// Kept only when a model takes part.
    first_sight: Option<cautions::FirstSight>,
}

/// Walks one test to its end, by the recording if there is one.
pub async fn drive(
    walk: Walk,
    recording: Option<&Recording>,
    crew: Option<Arc<Crew>>,
    cancel: &CancellationToken,
) -> Walked {
    let test = walk.test().clone();
    let settings = walk.setup.run.settings.clone();
    let mut driver = Driver {
        walk,
        crew,
        meter: meter::Meter::default(),
        conversation: agent::Conversation::default(),
        model_has_acted: false,
        went_unrefereed: false,
        lost_checks: HashMap::new(),
        repairs: Vec::new(),
        first_sight: None,
    };
    let main_part = async {
        driver.walk.begin(recording).await?;
        if driver.crew.is_some() && recording.is_none() && test.needs_model() {
            driver.first_sight = cautions::FirstSight::of(&driver.walk.page).await?;
        }
        match recording {
            Some(recording) => driver.replay(&recording.steps, false).await,
            None => driver.follow_the_test().await,
        }
    };
    let limit = settings.budget.time_per_test;
    let mut stop = match cancel.run_until_cancelled(timeout(limit, main_part)).await {
        Some(Ok(ended)) => ended.err(),
        Some(Err(_)) => Some(driver.cut_short(Stop::Refused(format!(
            "the test took longer than {} s (--test-timeout)",
            limit.as_secs_f64()
        )))),
        None => Some(driver.cut_short(Stop::Interrupted)),
    };
    let steps = std::mem::take(&mut driver.walk.log.trail);
    if let Some(stop) = &stop {
        driver.walk.abandon(stop).await;
    }
    driver.walk.prober().keep_state_after().await;
    let mut notes = Vec::new();
    if !test.after.is_empty() && driver.walk.has_begun() {
        // A test that used up its budget still needs cleaning up after.
        driver.meter.renew(driver.walk.steps().len());
        let tidied = match recording {
            Some(recording) => driver.replay(&recording.after, true).await,
            None => driver.follow_flow(&test.after, true).await,
        };
        match (tidied, &stop) {
            (Err(problem), Some(_)) => {
                notes.push(format!("The After flow stopped too: {problem}."))
            }
            (Err(problem), None) => stop = Some(problem),
            (Ok(()), _) => {}
        }
        match (driver.walk.prove_restored().await, &stop) {
            (Err(problem), Some(_)) => notes.push(format!("Also, {problem}.")),
            (Err(problem), None) => stop = Some(problem),
            (Ok(()), _) => {}
        }
    }
    let after = std::mem::take(&mut driver.walk.log.trail);
    let broke_the_page = stop.as_ref().is_some_and(Stop::broke_the_page);
    let mut result = driver.walk.finish(stop).await;
    result.broke_the_page = broke_the_page;
    result.trail.clone_from(&steps);
    let passed = result.verdict == Verdict::Pass;
    result.mode = match recording {
        Some(_) => Mode::Replay,
        None if test.needs_model() => Mode::Agent,
        None => Mode::Exact,
    };
    result.healed = passed && !driver.repairs.is_empty();
    result.repairs = driver.repairs;
    notes.extend(
        driver
            .went_unrefereed
            .then(|| referee::NO_REFEREE.to_owned()),
    );
    result.notes = notes;
    driver.meter.enter_in(&mut result, &settings.model);
    let recording = driver
        .crew
        .filter(|_| passed && result.model_calls > 0)
        .map(|crew| Recording {
            model: crew.actor_name().to_owned(),
            referee: crew.referee_name().to_owned(),
            test_hash: test.meaning_hash(),
            steps,
            after,
        });
    Walked { result, recording }
}

impl Driver {
    /// Tidies up after work that was dropped half-way, so that the `After` flow can still run.
    fn cut_short(&mut self, stop: Stop) -> Stop {
        // A call may lack its result, and providers refuse such a conversation.
        self.conversation = agent::Conversation::default();
        self.walk.log.end_step(Some(&stop));
        stop
    }

    /// Why these checks, with the parts that are kept, cannot prove the validation.
    fn unfitness(&self, number: usize, checks: &[Check]) -> Option<String> {
        let checks = [&self.walk.verdicts.part_checks(number), checks].concat();
        wording::unfitness(
            &self.walk.test().validations[number - 1],
            &checks,
            &self.walk.values,
        )
    }

    fn crew(&self) -> Result<Arc<Crew>, Stop> {
        self.crew
            .clone()
            .ok_or_else(|| Stop::CouldNotRun("this needs a model, and none is set".into()))
    }
}
