//! The proposals of a whole suite, gathered by change, with pictures of the app before and after each.

use std::path::PathBuf;

use super::load_error::LoadError;
use super::{attachment_path, read_proposal, read_run, run_folders};
use crate::basics::slashed;
use crate::outcome::{RunResult, TestResult, Verdict};
use crate::spec::{Test, one_for_each_recording};
use crate::steps::{Change, Step};

/// How far back pictures are sought.
const RUNS_READ: usize = 30;

/// One change to the app, as all the tests that met it would record it.
pub struct SuiteChange {
    /// As the first of them has it.
    pub change: Change,
    pub tests: Vec<String>,
    pub before: Option<Picture>,
    pub after: Option<Picture>,
}

pub struct Picture {
    pub run: PathBuf,
    /// From the run's folder.
    pub path: String,
}

/// Those to checks come first.
pub fn read_changes(tests: &[Test]) -> Result<Vec<SuiteChange>, LoadError> {
    let mut all: Vec<SuiteChange> = Vec::new();
    let mut runs = None;
    for test in &one_for_each_recording(tests.to_vec()) {
        let file = slashed(&test.file);
        for change in read_proposal(test)?
            .map(|it| it.changes())
            .unwrap_or_default()
        {
            let runs: &Vec<_> = runs.get_or_insert_with(recent_runs);
            let (before, after) = change
                .at
                .as_ref()
                .map_or((None, None), |at| pictures(runs, &test.name(), at));
            match all
                .iter_mut()
                .find(|known| known.change.id() == change.id())
            {
                Some(known) if known.tests.contains(&file) => {}
                Some(known) => {
                    known.tests.push(file.clone());
                    if known.after.is_none() {
                        (known.before, known.after) = (before, after);
                    }
                }
                None => all.push(SuiteChange {
                    change,
                    tests: vec![file.clone()],
                    before,
                    after,
                }),
            }
        }
    }
    all.sort_by_key(|each| each.change.kind);
    Ok(all)
}

fn recent_runs() -> Vec<(PathBuf, RunResult)> {
    let folders = run_folders().into_iter().take(RUNS_READ);
    folders
        .filter_map(|folder| read_run(&folder).ok().map(|run| (folder, run)))
        .collect()
}

fn pictures(
    runs: &[(PathBuf, RunResult)],
    test: &str,
    at: &Step,
) -> (Option<Picture>, Option<Picture>) {
    let newest = |picture_in: &dyn Fn(&TestResult) -> Option<String>| {
        runs.iter().find_map(|(run, result)| {
            let path = picture_in(result.tests.iter().find(|it| it.file == test)?)?;
            attachment_path(run, &path).map(|_| Picture {
                run: run.clone(),
                path,
            })
        })
    };
    let label = at.label();
    let after = newest(&|result| {
        let kept = result.repair_pictures.iter().find(|it| it.step == label);
        kept.map(|it| it.picture.clone())
    });
    (newest(&|result| picture_as_recorded(result, at)), after)
}

/// The page that a step met, or a validation's evidence, in a run that needed no repair.
fn picture_as_recorded(result: &TestResult, step: &Step) -> Option<String> {
    if result.verdict != Verdict::Pass || result.healed {
        return None;
    }
    if let Some(number) = step.validation() {
        return result
            .validations
            .get(number.checked_sub(1)?)?
            .screenshot
            .clone();
    }
    // A result has the placeholders filled in.
    let line = step.to_string();
    let is_it = |done: &str| {
        line.split(['{', '}'])
            .step_by(2)
            .all(|part| done.contains(part))
    };
    let at = result.steps.iter().position(|done| is_it(&done.text))?;
    result.steps[..at].last()?.picture.clone()
}

/// Makes the chosen changes in every test that has them. Gives the recordings that changed.
pub fn accept_changes(
    tests: &[Test],
    is_chosen: &dyn Fn(&Change) -> bool,
) -> anyhow::Result<Vec<PathBuf>> {
    let mut updated = Vec::new();
    for test in &one_for_each_recording(tests.to_vec()) {
        if let Some(proposal) = read_proposal(test)? {
            updated.extend(proposal.accept(test, is_chosen)?);
        }
    }
    Ok(updated)
}
