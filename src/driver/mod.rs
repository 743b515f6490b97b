//! Who picks the next step: the test's own exact steps, a recording, or the agent. Also the referee.

mod agent;
mod blocked;
mod by_hand;
mod exact;
mod listing;
mod lull;
mod meter;
mod participants;
mod referee;
mod repair;
mod replay;
mod resume;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub use agent::{agent_tools, calls_tools};
pub use by_hand::{ByHand, Gesture, Line, MailView, Prompt};
pub use lull::Lull;
pub use participants::{ExternalAgent as Guest, Participants as Crew, Turn};
pub use referee::sit_exam;
pub use repair::Learned;
pub use resume::share_flow;

use crate::outcome::{Mode, Obstacle, TestResult, Verdict};
use crate::steps::{Earlier, Recording};
use crate::walk::{Planter, Stop, Walk};
use exact::Exact;
use participants::{Participants, TestModels};
use repair::Repairs;
use replay::Replay;
use resume::Resume;

/// Why a test whose validations all passed is unresolved.
const TO_BE_REVIEWED: &str = "repaired, to be reviewed";

/// What a walk has to go by.
#[derive(Clone, Copy, Default)]
pub struct Start<'a> {
    pub recording: Option<&'a Recording>,
    /// For a test that has no recording.
    pub earlier: Option<&'a Earlier>,
    /// The recording is to be written again even if no step changes.
    pub refreshes: bool,
    /// Given if no other walk of this test is planned.
    pub lull: Option<&'a Lull>,
    /// For a walk that is scored.
    pub planter: Option<&'a Arc<Planter>>,
}

#[derive(Default)]
pub struct Walked {
    pub result: TestResult,
    /// One that is new, repaired or refreshed. It is there only if the test passed, or would once a person has agreed.
    pub recording: Option<Recording>,
    /// The good part of a model's walk that ended unresolved.
    pub unfinished: Option<Recording>,
}

/// One test's walk, with all who have a hand in it.
struct Drive<'a> {
    walk: Walk,
    start: Start<'a>,
    models: Option<TestModels>,
    repairs: Repairs,
    /// How many steps the `Before` flows took, where that can be told.
    lead: Option<usize>,
}

/// Walks one test to its end, by the recording if there is one.
pub async fn drive(
    walk: Walk,
    start: Start<'_>,
    participants: Option<Arc<Participants>>,
    learned: Arc<Learned>,
    cancel: &CancellationToken,
) -> Walked {
    let setup = walk.setup.clone();
    let (test, settings) = (&setup.test, setup.settings());
    let is_new = start.recording.is_none() && test.needs_model() && participants.is_some();
    if is_new || start.refreshes {
        walk.page.start_remembering();
    }
    let memory = (start.recording.map(|it| &it.memory)).or(start.earlier.map(|it| &it.memory));
    let mut drive = Drive {
        repairs: Repairs::new(&walk, learned, memory.cloned().unwrap_or_default()),
        models: participants.as_deref().map(Participants::for_a_test),
        lead: None,
        walk,
        start,
    };
    let mut stop = drive.main_part_in_time(cancel).await;
    let steps = std::mem::take(&mut drive.walk.log.trail);
    if let Some(stop) = &stop {
        drive.walk.abandon(stop).await;
    }
    let mut notes = drive.wind_up(&mut stop).await;
    let after = std::mem::take(&mut drive.walk.log.trail);

    let Drive {
        mut walk,
        mut models,
        mut repairs,
        lead,
        ..
    } = drive;
    let mut are_judged = false;
    if stop.is_none()
        && (1..=test.validations.len()).all(|it| walk.verdicts.of(it) == Some(Verdict::Pass))
    {
        let judging = repairs.are_judged(&mut walk, models.as_mut());
        match cancel
            .run_until_cancelled(judging)
            .await
            .unwrap_or(Err(Stop::Interrupted))
        {
            Ok(judged) => are_judged = judged,
            Err(refusal) => stop = Some(refusal),
        }
    }
    let mut memory = std::mem::take(&mut repairs.memory);
    memory.extend(walk.page.remembered());

    let broke_the_page = stop.as_ref().is_some_and(Stop::broke_the_page);
    // A recording that is new or repaired is walked once more, so that test is not done yet.
    let only_waits =
        are_judged && !is_new && repairs.sentences().is_empty() && walk.mailboxes.owes_quiet();
    let rest = start.lull.filter(|_| only_waits).map(Lull::rest);
    let mut result = walk.finish(stop).await;
    drop(rest);
    notes.append(&mut result.notes);
    notes.append(&mut repairs.notes);
    let mut result = TestResult {
        mode: match start.recording {
            Some(_) => Mode::Replay,
            None if test.needs_model() => Mode::Agent,
            None => Mode::Exact,
        },
        trail: steps.clone(),
        broke_the_page,
        repairs: repairs.sentences(),
        repair_pictures: std::mem::take(&mut repairs.pictures),
        notes,
        ..result
    };
    if result.verdict == Verdict::Pass && !are_judged {
        let (why, could_not_run) = (TO_BE_REVIEWED.to_owned(), false);
        result.obstacle = Some(Obstacle { why, could_not_run });
        (result.verdict, result.to_review) = (Verdict::Unresolved, true);
    }
    result.healed = result.verdict == Verdict::Pass && !result.repairs.is_empty();
    if let Some(models) = &models {
        models.enter_in(&mut result, &settings.model);
    }

    let (model, referee) = match (start.recording, participants) {
        (Some(old), _) if result.model_calls == result.referee_calls => {
            (old.model.clone(), old.referee.clone())
        }
        (_, Some(it)) => (it.actor_name().to_owned(), it.referee_name().to_owned()),
        (_, None) => Default::default(),
    };
    let test_hash = test.meaning_hash();
    let mut recording = Recording {
        model,
        referee,
        test_hash,
        steps,
        after,
        lead,
        memory,
        rewordings: repairs.rewordings.clone(),
    };
    repairs.rename_in_absences(&mut recording.steps);
    recording.forget_unused();
    let is_wanted =
        is_new || start.refreshes || !result.repairs.is_empty() || !recording.rewordings.is_empty();
    if is_wanted && is_sound(&result, &repairs) {
        let recording = Some(recording);
        return Walked {
            result,
            recording,
            unfinished: None,
        };
    }
    let is_unfinished =
        is_new && result.verdict == Verdict::Unresolved && repairs.sentences().is_empty();
    let unfinished = is_unfinished
        .then(|| resume::unfinished(test, recording, &result))
        .flatten();
    Walked {
        result,
        recording: None,
        unfinished,
    }
}

/// Whether nothing keeps the test from passing but what a person has yet to agree to.
fn is_sound(result: &TestResult, repairs: &Repairs) -> bool {
    let mut validations = (1..).zip(&result.validations);
    (result.obstacle.is_none() || result.to_review)
        && validations
            .all(|(number, it)| it.verdict == Verdict::Pass || repairs.is_in_question(number))
}

impl Drive<'_> {
    fn replay(&mut self, clean_up: bool) -> Replay<'_> {
        Replay {
            walk: &mut self.walk,
            models: self.models.as_mut(),
            repairs: &mut self.repairs,
            reworded: &[],
            clean_up,
        }
    }

    /// Gives what stopped it, if anything did.
    async fn main_part_in_time(&mut self, cancel: &CancellationToken) -> Option<Stop> {
        let limit = self.walk.settings().budget.time_per_test;
        // Even a fault of our own must not skip the After flow.
        let main = async {
            let ended = AssertUnwindSafe(self.main_part()).catch_unwind().await;
            ended.unwrap_or(Err(Stop::CouldNotRun("proofwalk itself failed".into())))
        };
        let stop = match cancel.run_until_cancelled(timeout(limit, main)).await {
            Some(Ok(ended)) => ended.err()?,
            cut_short => {
                let stop = cut_short.map_or(Stop::Interrupted, |_| {
                    let seconds = limit.as_secs_f64();
                    Stop::Refused(format!(
                        "the test took longer than {seconds} s (--test-timeout)"
                    ))
                });
                // A call may lack its result, and providers refuse such a conversation.
                self.models.iter_mut().for_each(|each| each.agent.forget());
                self.walk.log.end_step(Some(&stop));
                stop
            }
        };
        if stop.is_fatal() {
            return Some(stop);
        }
        let failed = blocked::fail_validations(&mut self.walk, self.start.recording, &stop).await;
        failed.err().filter(Stop::is_fatal).or(Some(stop))
    }

    async fn main_part(&mut self) -> Result<(), Stop> {
        self.walk.begin(self.start.recording).await?;
        if let Some(recording) = self.start.recording {
            let lead = recording
                .lead
                .or_else(|| resume::written_lead(self.walk.test(), &recording.steps));
            let (before, instructions) = recording.steps.split_at(lead.unwrap_or(0));
            self.replay(false).run(before).await?;
            self.lead = lead.map(|_| self.walk.log.trail.len());
            self.replay(false).run(instructions).await?;
            return self.replay(false).ensure_all_checked();
        }
        if let Some(models) = self
            .models
            .as_mut()
            .filter(|_| self.walk.test().needs_model())
        {
            models.referee.note_entry_page(&self.walk.page).await?;
        }
        let nothing = Earlier::default();
        let mut resume = Resume {
            walk: &mut self.walk,
            models: self.models.as_mut(),
            repairs: &mut self.repairs,
            earlier: self.start.earlier.unwrap_or(&nothing),
        };
        resume.run(&mut self.lead).await
    }

    /// Cleans up after the test. Trouble becomes its `stop` if it has none, and is otherwise given as notes.
    async fn wind_up(&mut self, stop: &mut Option<Stop>) -> Vec<String> {
        self.walk.prober().keep_state_after().await;
        let mut notes = Vec::new();
        if self.walk.test().after.is_empty() || !self.walk.has_begun() {
            return notes;
        }
        let Walk { page, values, .. } = &mut self.walk;
        if let Err(problem) = page.recover(stop.as_ref(), values).await {
            notes.push(format!(
                "No page could be opened for the After flow: {problem}."
            ));
        }
        let tidied = self.follow_the_after_flows().await;
        let restored = self.walk.prove_restored().await;
        for (lead, outcome) in [("The After flow stopped too:", tidied), ("Also,", restored)] {
            match (outcome, &*stop) {
                (Err(problem), Some(_)) => notes.push(format!("{lead} {problem}.")),
                (Err(problem), None) => *stop = Some(problem),
                (Ok(()), _) => {}
            }
        }
        notes
    }

    async fn follow_the_after_flows(&mut self) -> Result<(), Stop> {
        // A test that used up its budget still needs cleaning up after.
        if let Some(models) = &mut self.models {
            models.agent.meter.renew(self.walk.steps().len());
        }
        let Start {
            recording, earlier, ..
        } = self.start;
        // Steps that tidy up after other instructions may not tidy up after these.
        let earlier = earlier
            .filter(|it| it.instructions.is_some())
            .and_then(|it| it.after.as_ref());
        if let Some(steps) = recording.map(|it| &it.after).or(earlier) {
            return self.replay(true).run(steps).await;
        }
        let test = self.walk.test().clone();
        let mut exact = Exact {
            walk: &mut self.walk,
            models: self.models.as_mut(),
            clean_up: true,
        };
        exact.follow_flow(&test.after).await
    }
}
