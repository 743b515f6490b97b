//! Runs tests for the dashboard, one run at a time, and keeps what a watcher needs to see.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::App;
use super::history::run_id;
use super::problem::{Answer, Problem};
use crate::basics::{environment_variable, lock, slashed};
use crate::outcome::{Event, Standing, StepResult, Verdict};
use crate::run::{Options, Run, plan};
use crate::spec::Test;
use crate::store::LoadError;
use crate::{model, store};

/// The latest run that was started here.
#[derive(Default)]
pub struct Runner(Mutex<Option<Live>>);

#[derive(Clone, Serialize)]
pub struct Live {
    id: String,
    running: bool,
    stopping: bool,
    /// Why the run left no results.
    error: Option<String>,
    tests: Vec<LiveTest>,
    #[serde(skip)]
    folder: PathBuf,
    #[serde(skip)]
    cancel: CancellationToken,
    #[serde(skip)]
    ended: CancellationToken,
}

#[derive(Clone, Serialize)]
struct LiveTest {
    file: String,
    title: String,
    started: bool,
    standing: Option<Standing>,
    steps: Vec<LiveStep>,
    /// Once it has ended.
    validations: Vec<LiveValidation>,
    /// Why it did not pass.
    trouble: Option<String>,
    /// The newest, from the run's folder.
    picture: Option<String>,
    #[serde(skip)]
    pictures_folder: String,
}

#[derive(Clone, Serialize)]
struct LiveStep {
    text: String,
    problem: Option<String>,
    address: String,
}

#[derive(Clone, Serialize)]
struct LiveValidation {
    text: String,
    verdict: Verdict,
}

impl From<&StepResult> for LiveStep {
    fn from(step: &StepResult) -> Self {
        Self {
            text: step.text.clone(),
            problem: step.problem.clone(),
            address: step.address.clone(),
        }
    }
}

impl Runner {
    fn latest(&self) -> MutexGuard<'_, Option<Live>> {
        lock(&self.0)
    }

    fn update(&self, change: impl FnOnce(&mut Live)) {
        self.latest().as_mut().map(change);
    }

    pub fn running_id(&self) -> Option<String> {
        self.latest()
            .as_ref()
            .filter(|live| live.running)
            .map(|live| live.id.clone())
    }

    /// It blocks on the disk.
    pub fn watch(&self) -> Option<Live> {
        let mut live = self.latest().clone()?;
        for test in &mut live.tests {
            if test.started && test.standing.is_none() {
                test.picture = newest_picture(&live.folder, &test.pictures_folder);
            }
        }
        Some(live)
    }

    pub fn stop(&self) {
        self.update(|live| {
            live.stopping = live.running;
            live.cancel.cancel();
        });
    }

    pub async fn shut_down(&self) {
        self.stop();
        let ended = self.latest().as_ref().map(|live| live.ended.clone());
        if let Some(ended) = ended {
            ended.cancelled().await;
        }
    }
}

/// A warning for each file that the error is about.
pub fn left_out(error: LoadError) -> Vec<String> {
    let file = match error {
        LoadError::Several(errors) => return errors.into_iter().flat_map(left_out).collect(),
        LoadError::BadTest(ref fault) => fault.place().0.to_owned(),
        LoadError::BadFile { ref file, .. } => file.clone(),
        LoadError::NoTests { .. } => return Vec::new(),
    };
    let problem = Problem::in_file(&file, error);
    vec![format!(
        "{} was left out of this run. {}",
        slashed(&file),
        problem.in_plain_words()
    )]
}

/// Returns the run's id as soon as it is under way. It blocks on the disk.
pub fn start(
    app: &Arc<App>,
    tests: Vec<Test>,
    mut warnings: Vec<String>,
    options: Options,
) -> Answer<String> {
    let settings = (app.settings)()?;
    model::choose(&settings.model, &environment_variable).map_err(Problem::unusable)?;
    let needs_address = tests.iter().find(|test| test.entry_url.0.starts_with('/'));
    if let Some(test) = needs_address.filter(|_| settings.base_url.is_none()) {
        return Err(Problem::unusable(format!(
            "“{}” starts at {}, but your app's address is not set. Enter it under Settings.",
            test.title, test.entry_url
        )));
    }
    let (mut planned, mut unreadable) = (Vec::new(), Vec::new());
    for test in tests {
        match plan(vec![test], options) {
            Ok(one) => planned.extend(one),
            Err(error) => unreadable.push(error),
        }
    }
    if planned.is_empty()
        && let Some(error) = unreadable.pop()
    {
        return Err(error.into());
    }
    warnings.extend(unreadable.into_iter().flat_map(left_out));
    let tests = planned;
    let watched = tests
        .iter()
        .map(|planned| LiveTest::waiting(&planned.test))
        .collect();

    let mut latest = app.runner.latest();
    if latest.as_ref().is_some_and(|live| live.running) {
        return Err(Problem::conflict(
            "A run is already under way. Wait for it, or stop it.",
        ));
    }
    let folder = store::new_run_folder(None)?;
    let live = latest.insert(Live {
        id: run_id(&folder),
        running: true,
        stopping: false,
        error: None,
        tests: watched,
        folder: folder.clone(),
        cancel: CancellationToken::new(),
        ended: CancellationToken::new(),
    });
    let run = Run {
        tests,
        warnings,
        settings,
        options,
        folder,
        post: Some(app.post.clone()),
        cancel: live.cancel.clone(),
    };
    tokio::spawn(carry_out(app.clone(), run));
    app.announce("runs");
    Ok(live.id.clone())
}

async fn carry_out(app: Arc<App>, run: Run) {
    let watcher = app.clone();
    let watch = move |event: &Event| watcher.runner.update(|live| live.take(event));
    // A task of its own, so that even a panic ends the run for those who watch.
    let error = match tokio::spawn(run.report(false, watch)).await {
        Ok(result) => result.err().map(|error| format!("{error:#}")),
        Err(panic) => Some(format!("proofwalk itself failed: {panic}")),
    };
    app.runner.update(|live| {
        (live.running, live.stopping, live.error) = (false, false, error);
        live.ended.cancel();
    });
    app.announce("runs");
    tokio::task::spawn_blocking(store::prune_runs);
}

impl Live {
    fn take(&mut self, event: &Event) {
        let file = match event {
            Event::TestStarted { file, .. } | Event::StepFinished { file, .. } => file,
            Event::TestFinished(result) => &result.file,
            _ => return,
        };
        let Some(test) = self.tests.iter_mut().find(|test| test.file == *file) else {
            return;
        };
        test.started = true;
        match event {
            Event::StepFinished { step, .. } => test.steps.push(step.as_ref().into()),
            Event::TestFinished(result) => {
                test.standing = Some(result.standing());
                test.trouble = result.trouble().map(str::to_owned);
                let validations = result.validations.iter().map(|each| LiveValidation {
                    text: each.text.clone(),
                    verdict: each.verdict,
                });
                test.validations = validations.collect();
                test.steps = result.steps.iter().map(LiveStep::from).collect();
                test.picture = newest_picture(&self.folder, &test.pictures_folder);
            }
            _ => {}
        }
    }
}

impl LiveTest {
    fn waiting(test: &Test) -> Self {
        Self {
            file: test.name(),
            title: test.title.clone(),
            started: false,
            standing: None,
            steps: Vec::new(),
            validations: Vec::new(),
            trouble: None,
            picture: None,
            pictures_folder: format!("tests/{}", test.slug()),
        }
    }
}

/// A step's picture is written after its event, so the folder knows best. Names start with a count.
fn newest_picture(folder: &Path, pictures_folder: &str) -> Option<String> {
    let entries = fs::read_dir(folder.join(pictures_folder)).ok()?.flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let newest = names
        .filter(|name| name.ends_with(".jpg"))
        .max_by_key(|name| {
            name.split('-')
                .next()
                .and_then(|count| count.parse::<u32>().ok())
        })?;
    Some(format!("{pictures_folder}/{newest}"))
}
