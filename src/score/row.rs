//! Judges one version by comparing its run with the healthy one. No I/O.

use serde::Serialize;

use super::manifest::Kind;
use super::round::{Entry, version_folder};
use crate::outcome::{Reason, RunResult, Standing, TestResult, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Baseline,
    Caught,
    Missed,
    /// A harmless change passed with no model.
    Clean,
    Healed,
    /// It passed with no repair, but a model walked or judged a test.
    PassedWithModel,
    FalseAlarm,
    CouldNotRun,
}

#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub entry: Entry,
    pub outcome: Outcome,
    pub model_calls: usize,
    pub duration_ms: u64,
    /// What caught a fault or raised a false alarm; on the healthy version, why tests do not count.
    pub causes: Vec<Cause>,
    pub tests: Vec<Cell>,
}

#[derive(Debug, Serialize)]
pub struct Cell {
    pub file: String,
    pub standing: Standing,
    /// It passed on the healthy version.
    pub counts: bool,
    pub healed: bool,
    pub repairs: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Cause {
    pub test: String,
    /// Such as `validation 2` or `step 5`.
    pub place: String,
    pub text: String,
    pub why: String,
    /// Relative to the evidence folder.
    pub picture: Option<String>,
}

impl Outcome {
    pub fn word(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Caught => "caught",
            Self::Missed => "missed",
            Self::Clean => "clean",
            Self::Healed => "repaired",
            Self::PassedWithModel => "with model",
            Self::FalseAlarm => "false alarm",
            Self::CouldNotRun => "could not run",
        }
    }
}

impl Row {
    pub fn judge(entry: &Entry, run: Option<&RunResult>, healthy: Option<&RunResult>) -> Self {
        let tests = run.map_or(&[][..], |run| &run.tests);
        let counted: Vec<&String> = healthy.into_iter().flat_map(passing_files).collect();
        let is_healthy = entry.kind == Kind::Healthy;
        let weighed: Vec<&TestResult> = tests
            .iter()
            .filter(|test| is_healthy || counted.contains(&&test.file))
            .collect();
        let trouble = entry.trouble.clone().or_else(|| {
            if run.is_some_and(|run| run.interrupted) {
                return Some("its run was interrupted".into());
            }
            let unfit = weighed.iter().find_map(|test| why_not_run(test));
            unfit.or_else(|| {
                if counted.is_empty() {
                    return Some("no test passes on the healthy version".into());
                }
                let has_result = |file: &&&String| tests.iter().any(|test| test.file == ***file);
                let lacking = counted.iter().find(|file| !has_result(file))?;
                Some(format!("{lacking} has no result"))
            })
        });
        let any = |holds: fn(&TestResult) -> bool| weighed.iter().any(|test| holds(test));
        // One plain `accept` makes a pass of a repair that waits for review.
        let alarmed = any(|test| test.verdict != Verdict::Pass && !test.to_review);
        let outcome = match entry.kind {
            _ if trouble.is_some() => Outcome::CouldNotRun,
            Kind::Healthy => Outcome::Baseline,
            Kind::Fault if alarmed => Outcome::Caught,
            Kind::Fault => Outcome::Missed,
            Kind::Harmless if alarmed => Outcome::FalseAlarm,
            Kind::Harmless if any(|test| test.healed || test.to_review) => Outcome::Healed,
            Kind::Harmless if any(|test| test.model_calls > 0) => Outcome::PassedWithModel,
            Kind::Harmless => Outcome::Clean,
        };
        let cell = |test: &TestResult| Cell {
            file: test.file.clone(),
            standing: test.standing(),
            counts: counted.contains(&&test.file),
            healed: test.healed || test.to_review,
            repairs: test.repairs.clone(),
        };
        let folder = version_folder(&entry.name);
        Self {
            entry: Entry {
                trouble,
                ..entry.clone()
            },
            outcome,
            model_calls: tests.iter().map(|test| test.model_calls).sum(),
            duration_ms: run.map_or(0, |run| run.duration_ms),
            causes: weighed
                .iter()
                .flat_map(|test| causes(test, &folder))
                .collect(),
            tests: tests.iter().map(cell).collect(),
        }
    }
}

pub fn passing_files(run: &RunResult) -> impl Iterator<Item = &String> {
    let tests = run.tests.iter();
    tests
        .filter(|test| test.verdict == Verdict::Pass)
        .map(|test| &test.file)
}

fn why_not_run(test: &TestResult) -> Option<String> {
    let obstacle = test.obstacle.as_ref()?;
    (obstacle.could_not_run || test.standing() == Standing::NeverRan)
        .then(|| format!("{}: {}", test.file, obstacle.why))
}

/// The validations that were reached and did not pass, then the step that stopped the test.
fn causes(test: &TestResult, folder: &str) -> Vec<Cause> {
    let cause = |place, text: &str, why, picture: Option<&String>| Cause {
        test: test.file.clone(),
        place,
        text: text.to_owned(),
        why,
        picture: picture.map(|picture| format!("{folder}/{picture}")),
    };
    let mut causes = Vec::new();
    for (validation, number) in test.validations.iter().zip(1..) {
        if validation.verdict != Verdict::Pass && validation.reason != Reason::NotReached {
            causes.push(cause(
                format!("validation {number}"),
                &validation.text,
                validation.why_with_observations(),
                validation.screenshot.as_ref(),
            ));
        }
    }
    if let Some(obstacle) = &test.obstacle {
        let why = obstacle.why.clone();
        // The obstacle quotes its step; any other step with a problem was repaired, or came later.
        let stuck = test.steps.iter().zip(1..).filter(|(step, _)| {
            let problem = step.problem.as_deref();
            problem.is_some_and(|problem| why.contains(problem.trim_end_matches('.')))
        });
        causes.push(match stuck.last() {
            Some((step, number)) => cause(
                format!("step {number}"),
                &step.text,
                why,
                step.picture.as_ref(),
            ),
            None => cause("stopped".into(), test.name(), why, None),
        });
    }
    causes
}
