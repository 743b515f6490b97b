//! Walks a test from what is stored of it, and stores what the walk has found out.

use std::sync::Arc;

use super::{Options, Planned, Route, Shared, rows, sign_ins};
use crate::driver::{Start, Walked};
use crate::outcome::{TestResult, Verdict};
use crate::spec::Test;
use crate::steps::{Earlier, Recording, Step};
use crate::store::{self, Stored};
use crate::walk::Secrets;

/// Whether an edit may have left the old steps behind, so that their result says nothing of the app.
fn is_in_doubt(test: &Test, result: &TestResult, earlier: &Earlier) -> bool {
    let has_the_same_start = earlier.before.is_some() || test.before.is_empty();
    let mut validations = (1..).zip(&result.validations);
    let stands = has_the_same_start
        && validations
            .any(|(number, it)| it.verdict == Verdict::Fail && !earlier.reworded.contains(&number));
    earlier.instructions.is_some()
        && !earlier.is_unfinished
        && result.verdict != Verdict::Pass
        && !(stands || result.to_review)
        && result.unrestored.is_empty()
        && !result.obstacle.as_ref().is_some_and(|it| it.could_not_run)
}

/// The recorded check that did not hold in the replay, or else the first step that it did not do.
fn first_to_go_wrong<'a>(recording: &'a Recording, replayed: &TestResult) -> Option<&'a Step> {
    let unheld = (1..).zip(&replayed.validations).filter_map(|(number, it)| {
        let place = it.checks.iter().position(|check| !check.held)?;
        Some((it.after_step, number, place))
    });
    match unheld.min() {
        Some((_, number, place)) => (recording.steps.iter())
            .filter(|step| step.validation() == Some(number))
            .nth(place),
        None => (recording.steps.iter().enumerate())
            .find(|(place, step)| replayed.trail.get(*place) != Some(step))
            .map(|(_, step)| step),
    }
}

impl Shared {
    pub(super) async fn walk_from_the_store(&self, planned: &Planned, folder: &str) -> Walked {
        let (test, crew) = (&planned.test, self.crew.clone());
        let Options {
            repeat,
            retries,
            fail_fast,
            ..
        } = self.options;
        let is_last = repeat <= 1 && retries == 0 && !fail_fast && !test.signs_in;
        let lull = is_last.then_some(&self.lull);
        let earlier = match &planned.route {
            Route::Replay(recording) => {
                let start = Start {
                    recording: Some(recording),
                    refreshes: self.options.update && !self.options.read_only,
                    lull,
                    ..Start::default()
                };
                return self.walk(test, start, crew, folder).await;
            }
            Route::Agent(_) if !self.options.fresh => store::read_earlier(test),
            Route::Agent(_) | Route::Exact => Earlier::default(),
        };
        let from = |earlier| Start {
            earlier: Some(earlier),
            lull,
            ..Start::default()
        };
        let first = self.walk(test, from(&earlier), crew.clone(), folder).await;
        if !is_in_doubt(test, &first.result, &earlier) || self.cancel.is_cancelled() {
            return first;
        }
        let guide = Earlier {
            guide: earlier.guide.clone(),
            ..Earlier::default()
        };
        let mut walked = self
            .walk(test, from(&guide), crew, &format!("{folder}/afresh"))
            .await;
        sign_ins::add_usage(&mut walked.result, &first.result);
        let note = "The old recording did not serve for the edited test, so it was walked afresh.";
        walked.result.notes.insert(0, note.to_owned());
        walked
    }

    /// Saves what a later run can use, and says so in the result's notes.
    pub(super) async fn keep(
        &self,
        planned: &mut Planned,
        walked: Walked,
        folder: &str,
    ) -> TestResult {
        let Walked {
            mut result,
            recording,
            unfinished,
        } = walked;
        let test = planned.test.clone();
        if self.options.read_only {
            return result;
        }
        let could_run = !result.obstacle.as_ref().is_some_and(|it| it.could_not_run);
        let kept = match unfinished.filter(|_| test.row.is_none()) {
            Some(part) => store::save_unfinished(&test, &part).map(|()| {
                let count = part.steps.len();
                result.notes.push(format!("Its first {count} steps and checks are kept, and the next run goes on from there; --fresh starts again."));
            }),
            None if could_run && matches!(planned.route, Route::Agent(_)) => store::forget_unfinished(&test),
            None => Ok(()),
        };
        result
            .notes
            .extend(kept.err().map(|error| error.to_string()));
        if let Some(recording) = recording {
            let recording = sign_ins::with_its_start(&test, recording);
            match self.save(planned, recording.clone(), &result, folder).await {
                Ok(notes) => result.notes.extend(notes),
                Err(why) => {
                    let draft = format!("tests/{folder}/draft.steps");
                    let path = self.folder.join(&draft);
                    let text = store::recording_text(&test, &recording);
                    let text = Secrets::of(&self.settings, &test).masked(&text);
                    let kept = match store::write_atomically(&path, text) {
                        Ok(()) => format!("Its draft is {}.", path.display()),
                        Err(error) => format!("Nor was its draft: {error}."),
                    };
                    result
                        .notes
                        .extend([format!("No recording was saved: {why}"), kept]);
                    result.draft = Some(draft);
                }
            }
        }
        result
    }

    async fn save(
        &self,
        planned: &mut Planned,
        recording: Recording,
        result: &TestResult,
        folder: &str,
    ) -> Result<Vec<String>, String> {
        let test = planned.test.clone();
        let has_passed = result.verdict == Verdict::Pass;
        if let Route::Replay(old) = &planned.route
            && has_passed
            && result.repairs.is_empty()
        {
            // The examples of a test share its recording, and would each write their own values there.
            if test.row.as_ref().is_some_and(|row| row.number > 1) {
                return Ok(Vec::new());
            }
            let (memory, lead) = (recording.memory, recording.lead);
            let refreshed = store::refresh_recording(
                &test,
                &Recording {
                    memory,
                    lead,
                    ..old.clone()
                },
            );
            let path = refreshed.map_err(|error| error.to_string())?;
            return Ok(Vec::from_iter(path.map(|path| {
                format!("Updated what {} remembers of the app.", path.display())
            })));
        }
        let recording = rows::fit_for_all_rows(&test, recording)?;
        self.confirm(&test, &recording, folder).await?;
        let replaces_one = matches!(
            planned.route,
            Route::Replay(_) | Route::Agent(Stored::Usable(_))
        );
        let mut notes = Vec::new();
        // Not even `--update` takes what nobody has judged.
        if !has_passed || replaces_one && !self.options.update {
            let path =
                store::save_proposal(&test, &recording).map_err(|error| error.to_string())?;
            notes.push(format!(
                "Proposed {}; review it with `proofwalk accept`.",
                path.display()
            ));
        } else {
            let path =
                store::save_recording(&test, &recording).map_err(|error| error.to_string())?;
            notes.push(format!(
                "Recorded {}; later runs need no model.",
                path.display()
            ));
        }
        for change in recording.rewordings.iter().map(|it| it.change()) {
            notes.push(format!(
                "{}. If that is right: proofwalk accept --wording {}",
                change.sentence,
                change.id()
            ));
        }
        if has_passed {
            planned.route = Route::Replay(recording);
        }
        Ok(notes)
    }

    /// Replays the recording as a later run would read it, with no model.
    async fn confirm(
        &self,
        test: &Arc<Test>,
        recording: &Recording,
        folder: &str,
    ) -> Result<(), String> {
        if !self.settings.confirm_recordings {
            return Ok(());
        }
        let mut reread = Recording::parse(&recording.to_string())
            .map_err(|error| format!("it cannot be read back: {error}"))?;
        recording.rewordings.iter().for_each(|it| reread.reword(it));
        let start = Start {
            recording: Some(&reread),
            ..Start::default()
        };
        let replayed = self
            .walk(test, start, None, &format!("{folder}/confirmation"))
            .await
            .result;
        let why = match replayed.verdict {
            Verdict::Pass => return Ok(()),
            _ if replayed.to_review => {
                format!("It needed a repair: {}", replayed.repairs.join(" "))
            }
            _ => {
                let failed = replayed
                    .validations
                    .iter()
                    .find(|it| it.verdict != Verdict::Pass);
                let obstacle = replayed.obstacle.as_ref().map(|it| it.why.clone());
                failed
                    .map(|it| it.why.clone())
                    .or(obstacle)
                    .unwrap_or_default()
            }
        };
        let line = first_to_go_wrong(&reread, &replayed);
        let what = line.map_or("it".to_owned(), |step| format!("the line `{step}`"));
        Err(format!(
            "{what} did not replay. {why} Use {{unique}} for what must be new in each run, or pass --no-confirm if this flow cannot run twice."
        ))
    }
}
