//! Asks a model to close each hole, and proposes only what is seen to close it.

mod proposal;

use std::path::Path;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::terminal::say;
use crate::config::Settings;
use crate::model::{Message, Model, Picture};
use crate::outcome::{FaultOutcome, FaultResult, Holes, RunResult, TestResult};
use crate::report::log_line;
use crate::run::{Options, Planned, Route, Run};
use crate::spec::{Addition, Content, IgnoredFault, Test};
use crate::steps::Step;
use crate::store::{self, Stronger};
use proposal::Proposal;

const TRIES_A_HOLE: usize = 2;

pub struct Strengthener<'a> {
    pub model: &'a Model,
    pub settings: &'a Settings,
    /// Of the run that found the holes.
    pub folder: &'a Path,
    pub cancel: &'a CancellationToken,
}

/// A test with the additions so far, and how it fared.
struct Version {
    text: String,
    planned: Planned,
    result: TestResult,
}

fn faults_of(result: &TestResult) -> impl Iterator<Item = &FaultResult> {
    result.trials.iter().flat_map(|trials| &trials.faults)
}

impl Strengthener<'_> {
    /// Gives the number of tests for which a proposal was saved.
    pub async fn strengthen(&self, tests: Vec<Planned>, run: &RunResult) -> anyhow::Result<usize> {
        let holes = Holes::of(run).map(|holes| holes.holes).unwrap_or_default();
        let mut proposed = 0;
        for (planned, result) in tests.into_iter().zip(&run.tests) {
            let own = holes
                .iter()
                .filter(|hole| hole.test == result.file && hole.is_open());
            let names: Vec<&str> = own.map(|hole| hole.fault.name.as_str()).collect();
            if !names.is_empty() && !self.cancel.is_cancelled() {
                say(&log_line(&format!("\nStrengthening {}", result.file)));
                proposed += usize::from(self.strengthen_one(planned, result, &names).await?);
            }
        }
        Ok(proposed)
    }

    async fn strengthen_one(
        &self,
        planned: Planned,
        result: &TestResult,
        holes: &[&str],
    ) -> anyhow::Result<bool> {
        let test = planned.test.clone();
        let stronger = match test.row {
            Some(_) => Err("it is a row of `Examples:`".to_owned()),
            None => Stronger::of(&test, self.model.name()).map_err(|error| error.to_string()),
        };
        let mut stronger = match stronger {
            Ok(stronger) => stronger,
            Err(why) => {
                say(&log_line(&format!("    passed over: {why}")));
                return Ok(false);
            }
        };
        let picture = result
            .steps
            .iter()
            .rev()
            .filter(|step| !step.clean_up)
            .find_map(|step| step.picture.as_ref());
        let picture =
            picture.and_then(|path| std::fs::read(store::attachment_path(self.folder, path)?).ok());
        let picture = picture.map(|bytes| Picture(bytes.into()));
        // Nothing is taken away, so what the test noticed need not be planted again.
        let others = faults_of(result).filter(|fault| !holes.contains(&fault.name.as_str()));
        let ignored = others.map(|fault| IgnoredFault {
            line: 0,
            name: fault.name.clone(),
            reason: String::new(),
        });
        let ignored: Vec<IgnoredFault> = ignored.collect();
        let mut version = Version {
            text: stronger.text.clone(),
            planned,
            result: result.clone(),
        };
        for &name in holes {
            let is_it = |fault: &&FaultResult| {
                fault.name == name && fault.outcome == FaultOutcome::Unnoticed
            };
            let hole = faults_of(&version.result).find(is_it).cloned();
            let outcome = match hole {
                Some(hole) => self
                    .close(&version, &hole, picture.as_ref(), &ignored)
                    .await?
                    .map(|closed| version = closed),
                None if noticed(&version.result, name) > noticed(result, name) => Ok(()),
                None => Err("it could not be planted again".to_owned()),
            };
            say(&log_line(&match &outcome {
                Ok(()) => format!("    closed     {name}"),
                Err(why) => format!("    still open {name}: {why}"),
            }));
            stronger
                .closes
                .extend(outcome.ok().map(|()| name.to_owned()));
        }
        if stronger.closes.is_empty() {
            return Ok(false);
        }
        stronger.text = version.text;
        if let Route::Replay(recording) = &version.planned.route {
            stronger.set_recording(recording, prose_of(&version.planned.test));
        }
        stronger.save(&test)?;
        Ok(true)
    }

    /// The inner error says why the last proposal did not count.
    async fn close(
        &self,
        version: &Version,
        hole: &FaultResult,
        picture: Option<&Picture>,
        ignored: &[IgnoredFault],
    ) -> anyhow::Result<Result<Version, String>> {
        let mut question = proposal::question(&version.text, &version.result, hole);
        let mut why = String::new();
        for _ in 0..TRIES_A_HOLE {
            let messages = [
                Message::System(proposal::instructions()),
                Message::User {
                    text: question.clone(),
                    pictures: Vec::from_iter(picture.cloned()),
                },
            ];
            let tools = [proposal::proposing_tool()];
            let Some(reply) = self
                .cancel
                .run_until_cancelled(self.model.ask(&messages, &tools))
                .await
            else {
                return Ok(Err("the run was stopped".to_owned()));
            };
            let reply = reply?;
            let candidate = match Proposal::read(&reply, &version.planned.test, &version.result) {
                Ok(Some(proposal)) => version.with(&proposal, hole, ignored),
                Ok(None) => return Ok(Err("the model knows no check for it".to_owned())),
                Err(why) => Err(why),
            };
            why = match candidate {
                Ok((text, planned)) => {
                    let result = self.replay(&planned).await?;
                    match result.trouble() {
                        Some(trouble) => format!("it does not pass on the healthy app: {trouble}"),
                        None if noticed(&result, &hole.name)
                            > noticed(&version.result, &hole.name) =>
                        {
                            return Ok(Ok(Version {
                                text,
                                planned,
                                result,
                            }));
                        }
                        None => "it was not seen to fail under the fault".to_owned(),
                    }
                }
                Err(why) => why,
            };
            let arguments = reply
                .calls
                .iter()
                .find_map(|call| call.arguments.as_ref().ok());
            let arguments = arguments.map(ToString::to_string).unwrap_or_default();
            question += &format!("\nYou proposed {arguments}, but {why}");
        }
        Ok(Err(why))
    }

    async fn replay(&self, planned: &Planned) -> anyhow::Result<TestResult> {
        let folder = tempfile::tempdir()?;
        let run = Run {
            tests: vec![planned.clone()],
            warnings: Vec::new(),
            settings: self.settings.clone(),
            options: Options::planting(),
            folder: folder.path().to_owned(),
            post: None,
            cancel: self.cancel.child_token(),
        };
        Ok(run
            .report(false, |_| {})
            .await?
            .tests
            .pop()
            .unwrap_or_default())
    }
}

fn noticed(result: &TestResult, name: &str) -> usize {
    let is_it = |fault: &&FaultResult| fault.name == name && fault.outcome == FaultOutcome::Noticed;
    faults_of(result).filter(is_it).count()
}

fn prose_of(test: &Test) -> Vec<usize> {
    let numbered = (1..).zip(&test.validations);
    numbered
        .filter(|(_, it)| it.check.is_none())
        .map(|(number, _)| number)
        .collect()
}

impl Version {
    /// The text with the proposal in it, and how that is replayed.
    fn with(
        &self,
        proposal: &Proposal,
        hole: &FaultResult,
        ignored: &[IgnoredFault],
    ) -> Result<(String, Planned), String> {
        let (old, unwritable) = (&self.planned.test, || {
            "it cannot be written into this test's layout".to_owned()
        });
        let addition = self.addition(proposal, hole).ok_or_else(unwritable)?;
        let text = addition
            .written_into(&self.text, old)
            .ok_or_else(unwritable)?;
        let new = store::read_draft(&old.file, &text).map_err(|error| error.to_string())?;
        let mut new = new
            .filter(|new| addition.was_made(old, new))
            .ok_or_else(unwritable)?
            .with_prose(&prose_of(old));
        new.ignored_faults.extend_from_slice(ignored);
        let mut planned = self.planned.clone();
        if let Route::Replay(recording) = &mut planned.route {
            let mut actions = (1..)
                .zip(&recording.steps)
                .filter(|(_, step)| matches!(step, Step::Do(_)));
            // The first step of a replay opens the entry URL, and is not in the recording.
            let place = match proposal.is_at_the_fault {
                true => {
                    hole.step
                        .checked_sub(2)
                        .and_then(|index| actions.nth(index))
                        .ok_or_else(unwritable)?
                        .0
                }
                false => recording.steps.len(),
            };
            let verify = Step::Verify {
                validation: new.validations.len(),
                check: Some(proposal.check.clone()),
            };
            let added = proposal.steps.iter().cloned().map(Step::Do).chain([verify]);
            recording.steps.splice(place..place, added);
            recording.test_hash = new.meaning_hash();
        }
        planned.test = Arc::new(new);
        Ok((text, planned))
    }

    fn addition(&self, proposal: &Proposal, hole: &FaultResult) -> Option<Addition> {
        let test = &self.planned.test;
        let verify = |validation| Step::Verify {
            validation,
            check: None,
        };
        let mut addition = Addition {
            place: test.instructions.len(),
            steps: Vec::new(),
            validation: proposal.check.to_string(),
        };
        if proposal.is_at_the_fault && matches!(self.planned.route, Route::Replay(_)) {
            // Prose has no line to stand after, so the validation says when it is meant.
            let step = hole.step_text.replace('"', "");
            addition.validation = format!("right after I {step}, {}", addition.validation);
        } else if proposal.is_at_the_fault {
            let source = self
                .result
                .steps
                .get(hole.step.checked_sub(1)?)?
                .source
                .as_ref()?;
            let mut sources = test
                .instructions
                .iter()
                .map(|it| format!("{}:{}", it.file.display(), it.line));
            addition.place = sources.position(|own| own == *source)? + 1;
            addition.steps.push(verify(test.validations.len() + 1));
        } else if !proposal.steps.is_empty() {
            // What was checked after the last step is still checked there.
            let is_placed = |number| {
                (test.instructions.iter()).any(|it| it.content == Content::Exact(verify(number)))
            };
            let unplaced = (1..)
                .zip(&test.validations)
                .filter(|(number, it)| it.check.is_some() && !is_placed(*number));
            addition
                .steps
                .extend(unplaced.map(|(number, _)| verify(number)));
            addition
                .steps
                .extend(proposal.steps.iter().cloned().map(Step::Do));
        }
        Some(addition)
    }
}
