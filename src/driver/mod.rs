//! Who picks the next step: the test's own exact steps, a recording, or the agent. Also the referee.

mod agent;
mod blocked;
mod exact;
mod listing;
mod meter;
mod participants;
mod referee;
mod repair;
mod replay;

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub use agent::{agent_tools, calls_tools};
pub use participants::{ExternalAgent as Guest, Participants as Crew, Turn};
pub use referee::sit_exam;

use crate::outcome::{Mode, TestResult, Verdict};
use crate::steps::Recording;
use crate::walk::{Stop, Walk};
use exact::Exact;
use participants::{Participants, TestModels};
use replay::Replay;

pub struct Walked {
    pub result: TestResult,
    /// Present when a model took part and the test passed.
    pub recording: Option<Recording>,
}

/// Walks one test to its end, by the recording if there is one.
pub async fn drive(
    mut walk: Walk,
    recording: Option<&Recording>,
    participants: Option<std::sync::Arc<Participants>>,
    cancel: &CancellationToken,
) -> Walked {
    let setup = walk.setup.clone();
    let (test, settings) = (&setup.test, setup.settings());
    let mut models = participants.as_deref().map(Participants::for_a_test);
    let mut repairs = Vec::new();

    let limit = settings.budget.time_per_test;
    let main = main_part(&mut walk, recording, models.as_mut(), &mut repairs);
    // Even a fault of our own must not skip the After flow.
    let main = async {
        let ended = AssertUnwindSafe(main).catch_unwind().await;
        ended.unwrap_or(Err(Stop::CouldNotRun("proofwalk itself failed".into())))
    };
    let mut stop = match cancel.run_until_cancelled(timeout(limit, main)).await {
        Some(Ok(ended)) => ended.err(),
        cut_short => {
            let stop = cut_short.map_or(Stop::Interrupted, |_| {
                let seconds = limit.as_secs_f64();
                Stop::Refused(format!(
                    "the test took longer than {seconds} s (--test-timeout)"
                ))
            });
            // A call may lack its result, and providers refuse such a conversation.
            models.iter_mut().for_each(|each| each.agent.forget());
            walk.log.end_step(Some(&stop));
            Some(stop)
        }
    };
    if let Some(obstacle) = stop.as_ref().filter(|stop| !stop.is_fatal()) {
        let failed = blocked::fail_validations(&mut walk, recording, obstacle).await;
        stop = failed.err().filter(Stop::is_fatal).or(stop);
    }
    let steps = std::mem::take(&mut walk.log.trail);
    if let Some(stop) = &stop {
        walk.abandon(stop).await;
    }
    walk.prober().keep_state_after().await;

    let mut notes = Vec::new();
    if !test.after.is_empty() && walk.has_begun() {
        if let Err(problem) = walk.page.recover(stop.as_ref(), &walk.values).await {
            notes.push(format!(
                "No page could be opened for the After flow: {problem}."
            ));
        }
        let tidied = clean_up(&mut walk, recording, models.as_mut(), &mut repairs).await;
        let restored = walk.prove_restored().await;
        for (lead, outcome) in [("The After flow stopped too:", tidied), ("Also,", restored)] {
            match (outcome, &stop) {
                (Err(problem), Some(_)) => notes.push(format!("{lead} {problem}.")),
                (Err(problem), None) => stop = Some(problem),
                (Ok(()), _) => {}
            }
        }
    }
    let after = std::mem::take(&mut walk.log.trail);

    let broke_the_page = stop.as_ref().is_some_and(Stop::broke_the_page);
    let mut result = walk.finish(stop).await;
    notes.append(&mut result.notes);
    let passed = result.verdict == Verdict::Pass;
    let mut result = TestResult {
        mode: match recording {
            Some(_) => Mode::Replay,
            None if test.needs_model() => Mode::Agent,
            None => Mode::Exact,
        },
        healed: passed && !repairs.is_empty(),
        trail: steps.clone(),
        broke_the_page,
        repairs,
        notes,
        ..result
    };
    if let Some(models) = &models {
        models.enter_in(&mut result, &settings.model);
    }
    let recording = participants
        .filter(|_| passed && result.model_calls > 0)
        .map(|participants| Recording {
            model: participants.actor_name().to_owned(),
            referee: participants.referee_name().to_owned(),
            test_hash: test.meaning_hash(),
            steps,
            after,
        });
    Walked { result, recording }
}

async fn main_part(
    walk: &mut Walk,
    recording: Option<&Recording>,
    mut models: Option<&mut TestModels>,
    repairs: &mut Vec<String>,
) -> Result<(), Stop> {
    walk.begin(recording).await?;
    if let Some(recording) = recording {
        let mut replay = Replay {
            walk,
            models,
            repairs,
            clean_up: false,
        };
        return replay.run(&recording.steps).await;
    }
    if let Some(models) = models.as_mut().filter(|_| walk.test().needs_model()) {
        models.referee.note_entry_page(&walk.page).await?;
    }
    let mut exact = Exact {
        walk,
        models,
        clean_up: false,
    };
    exact.follow_the_test().await
}

/// The `After` flow.
async fn clean_up(
    walk: &mut Walk,
    recording: Option<&Recording>,
    mut models: Option<&mut TestModels>,
    repairs: &mut Vec<String>,
) -> Result<(), Stop> {
    // A test that used up its budget still needs cleaning up after.
    if let Some(models) = &mut models {
        models.agent.meter.renew(walk.steps().len());
    }
    if let Some(recording) = recording {
        let mut replay = Replay {
            walk,
            models,
            repairs,
            clean_up: true,
        };
        return replay.run(&recording.after).await;
    }
    let test = walk.test().clone();
    let mut exact = Exact {
        walk,
        models,
        clean_up: true,
    };
    exact.follow_flow(&test.after).await
}
