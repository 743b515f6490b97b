//! Runs tests for the dashboard, one run at a time, and keeps what a watcher needs to see.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::App;
use super::history::run_id;
use super::problem::{Answer, Problem};
use crate::basics::{environment_variable, lock};
use crate::outcome::{Event, Standing, StepResult};
use crate::run::{Options, Run, plan};
use crate::spec::Test;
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
    /// The newest, from the run's folder.
    picture: Option<String>,
    #[serde(skip)]
    album: String,
}

#[derive(Clone, Serialize)]
struct LiveStep {
    text: String,
    problem: Option<String>,
    address: String,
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
                test.picture = newest_picture(&live.folder, &test.album);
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

/// Returns the run's id as soon as it is under way. It blocks on the disk.
pub fn start(app: &Arc<App>, tests: Vec<Test>, warnings: Vec<String>) -> Answer<String> {
    let settings = (app.settings)()?;
    model::choose(&settings.model, &environment_variable).map_err(Problem::unusable)?;
    let needs_address = tests.iter().find(|test| test.entry_url.0.starts_with('/'));
    if let Some(test) = needs_address.filter(|_| settings.base_url.is_none()) {
        return Err(Problem::unusable(format!(
            "“{}” starts at {}, but your app's address is not set. Enter it under Settings.",
            test.title, test.entry_url
        )));
    }
    let watched = tests.iter().map(LiveTest::waiting).collect();
    let options = Options::default();
    let tests = plan(tests, options)?;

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
                test.steps = result.steps.iter().map(LiveStep::from).collect();
                test.picture = newest_picture(&self.folder, &test.album);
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
            picture: None,
            album: format!("tests/{}", test.slug()),
        }
    }
}

/// A step's picture is written after its event, so the folder knows best. Names start with a count.
fn newest_picture(folder: &Path, album: &str) -> Option<String> {
    let entries = fs::read_dir(folder.join(album)).ok()?.flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let newest = names
        .filter(|name| name.ends_with(".jpg"))
        .max_by_key(|name| {
            name.split('-')
                .next()
                .and_then(|count| count.parse::<u32>().ok())
        })?;
    Some(format!("{album}/{newest}"))
}
