//! Runs a round: the frozen suite on one version after another.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use tokio_util::sync::CancellationToken;

use super::evidence::{self, Sealed};
use super::freeze::Frozen;
use super::launch::Launch;
use super::manifest::{Kind, Manifest, SMTP_PORT, Version};
use super::round::{Entry, FORMAT, Round, version_folder};
use super::row::{Row, passing_files};
use super::tally::Score;
use super::{ScoreError, ledger, terminal};
use crate::basics::{environment_variable, slashed};
use crate::config::Settings;
use crate::mail::{MAILBOXES_FOLDER, MailService};
use crate::outcome::RunResult;
use crate::run::{App, NotReady};
use crate::run::{Options, Run, plan};
use crate::spec::{Test, decode};
use crate::{model, store};

const INTERRUPTED: &str = "the round was interrupted";
const NO_BASELINE: &str = "no test passes on the healthy version";

pub struct Request {
    pub manifest: PathBuf,
    /// Test files or folders.
    pub paths: Vec<PathBuf>,
    pub only: Vec<String>,
    pub informed: bool,
    pub out: Option<PathBuf>,
    pub settings: Settings,
    pub cancel: CancellationToken,
}

/// A version's results, or why it has none to trust.
type Attempt = Result<RunResult, String>;

struct Trial<'a> {
    request: &'a Request,
    round: Round,
    folder: PathBuf,
    post: Option<MailService>,
    start_timeout: Duration,
}

pub async fn run(request: &Request) -> anyhow::Result<Sealed> {
    let bad_manifest = |problem| ScoreError::Manifest {
        path: request.manifest.clone(),
        problem,
    };
    let bytes = fs::read(&request.manifest).map_err(|error| bad_manifest(error.to_string()))?;
    let manifest = Manifest::parse(&decode(&bytes)).map_err(bad_manifest)?;
    let versions = manifest.select(&request.only).map_err(bad_manifest)?;
    let tests = store::load_tests(&request.paths)?;
    // A damaged recording is refused before anything is started.
    plan(tests.clone(), Options::default())?;
    let models = model::choose(&request.settings.model, &environment_variable)?;
    check_addresses(&versions, &tests, models.is_some())?;
    let round = new_round(request, &manifest, &versions, Frozen::of(&tests, &bytes)?)?;
    let post = open_post(&request.settings, &versions, &tests).await?;
    let folder = evidence::new_folder(request.out.as_deref(), &round)?;
    store::write_atomically(folder.join(evidence::MANIFEST), &bytes)?;
    terminal::opening(tests.len(), versions.len());
    let trial = Trial {
        request,
        round,
        folder,
        post,
        start_timeout: Duration::from_secs(manifest.start_timeout.into()),
    };
    trial.try_all(&versions).await
}

fn check_addresses(versions: &[&Version], tests: &[Test], model: bool) -> Result<(), ScoreError> {
    for version in versions {
        if model && version.address_gives_it_away() {
            return Err(ScoreError::TellingAddress(version.name.clone()));
        }
        let origin = version.url(1).ok().map(|url| url.origin());
        let goes_elsewhere = |test: &&Test| {
            test.first_address()
                .is_some_and(|start| match url::Url::parse(&start.0) {
                    Ok(whole) => Some(whole.origin()) != origin,
                    // A placeholder may stand for a whole address.
                    Err(_) => {
                        start.0.starts_with('{')
                            || start.0.starts_with("//")
                            || start.0.contains("://")
                    }
                })
        };
        if let Some(test) = tests.iter().find(goes_elsewhere) {
            return Err(ScoreError::FixedEntry {
                test: test.name(),
                version: version.name.clone(),
            });
        }
    }
    Ok(())
}

fn new_round(
    request: &Request,
    manifest: &Manifest,
    versions: &[&Version],
    frozen: Frozen,
) -> io::Result<Round> {
    let chosen: Vec<&str> = versions.iter().map(|version| &*version.name).collect();
    let known = ledger::why_informed(&chosen, &frozen.suite_hash, manifest.bars)?;
    let names = manifest.versions.iter().map(|version| version.name.clone());
    Ok(Round {
        format: FORMAT,
        started: jiff::Timestamp::now(),
        informed: known.or_else(|| request.informed.then(|| "--informed was given".into())),
        bars: manifest.bars,
        frozen,
        skipped: names.filter(|name| !chosen.contains(&&**name)).collect(),
        interrupted: false,
        versions: Vec::new(),
    })
}

/// One sink serves the whole round, so that its port is known before a version starts.
async fn open_post(
    settings: &Settings,
    versions: &[&Version],
    tests: &[Test],
) -> io::Result<Option<MailService>> {
    let is_told = |version: &&Version| version.takes(SMTP_PORT);
    if !versions.iter().any(is_told) && tests.iter().all(|test| test.mailboxes.is_empty()) {
        return Ok(None);
    }
    let mut mail = settings.mail.clone();
    if versions.iter().all(is_told) && mail.smtp_port == Settings::default().mail.smtp_port {
        mail.smtp_port = 0;
    }
    let post = MailService::open(&mail, Path::new(MAILBOXES_FOLDER)).await;
    post.map(Some).map_err(io::Error::other)
}

impl Trial<'_> {
    async fn try_all(mut self, versions: &[&Version]) -> anyhow::Result<Sealed> {
        let mut runs: Vec<Option<RunResult>> = Vec::new();
        for version in versions {
            let has_baseline = runs
                .first()
                .is_none_or(|healthy| healthy.iter().flat_map(passing_files).next().is_some());
            let attempt = if self.request.cancel.is_cancelled() {
                Err(INTERRUPTED.into())
            } else if has_baseline {
                self.try_version(version).await?
            } else {
                Err(NO_BASELINE.into())
            };
            self.frozen_tests()?;
            let entry = Entry {
                name: version.name.clone(),
                kind: version.kind,
                description: version.description.clone(),
                trouble: attempt.as_ref().err().cloned(),
            };
            runs.push(attempt.ok());
            let (healthy, run) = (runs[0].as_ref(), runs[runs.len() - 1].as_ref());
            terminal::row(&Row::judge(&entry, run, healthy));
            self.round.versions.push(entry);
        }
        self.round.interrupted = self.request.cancel.is_cancelled();
        let score = Score::count(&self.round, &runs);
        Ok(evidence::seal(self.folder, &self.round, score)?)
    }

    async fn try_version(&self, version: &Version) -> anyhow::Result<Attempt> {
        let folder = self.folder.join(version_folder(&version.name));
        fs::create_dir_all(&folder).map_err(store::cannot("create", &folder))?;
        let settings = &self.request.settings;
        let sink = self.post.as_ref().and_then(MailService::smtp_address);
        let launch = Launch {
            version,
            smtp_port: sink.map_or(settings.mail.smtp_port, |sink| sink.port()),
            log: folder.join("app.log"),
            browser: &settings.browser,
        };
        let mut app = match launch.start().await {
            Ok(app) => app,
            Err(why) => return Ok(Err(why)),
        };
        let attempt = self.run_suite(version, &mut app, folder).await;
        app.end().await;
        attempt
    }

    async fn run_suite(
        &self,
        version: &Version,
        app: &mut App,
        folder: PathBuf,
    ) -> anyhow::Result<Attempt> {
        let cancel = &self.request.cancel;
        let waiting = cancel.run_until_cancelled(app.wait_until_ready(self.start_timeout, false));
        match waiting.await {
            Some(Ok(())) => {}
            Some(Err(why @ NotReady::Ended(_))) => {
                return Ok(Err(format!("{why}; see its app.log")));
            }
            Some(Err(why)) => {
                return Ok(Err(format!(
                    "{why}; check its address, or raise start_timeout"
                )));
            }
            None => return Ok(Err(INTERRUPTED.into())),
        }
        let options = Options {
            read_only: true,
            ..Options::default()
        };
        let run = Run {
            tests: plan(self.frozen_tests()?, options)?,
            warnings: Vec::new(),
            settings: Settings {
                base_url: Some(app.url.clone()),
                start_app: None,
                ..self.request.settings.clone()
            },
            options,
            folder,
            post: self.post.clone(),
            cancel: cancel.child_token(),
        };
        if version.kind != Kind::Healthy {
            ledger::note(&self.round, &version.name)?;
        }
        let result = run.report(false, |_| {}).await?;
        // Tests that failed because the app went away have caught nothing.
        Ok(match app.wait_until_ready(Duration::ZERO, false).await {
            Ok(()) => Ok(result),
            Err(_) => Err("it stopped answering during the run".into()),
        })
    }

    /// The tests, if the suite and the manifest are as they were when the round began.
    fn frozen_tests(&self) -> anyhow::Result<Vec<Test>> {
        let Request {
            paths, manifest, ..
        } = self.request;
        let tests = store::load_tests(paths).map_err(|error| {
            anyhow::Error::new(error).context(ScoreError::Changed("the suite".into()))
        })?;
        let now = Frozen::of(&tests, &fs::read(manifest).unwrap_or_default())?;
        let frozen = &self.round.frozen;
        let changed = frozen.first_change(&now).cloned();
        match changed
            .or_else(|| (now.manifest_hash != frozen.manifest_hash).then(|| slashed(manifest)))
        {
            Some(file) => Err(ScoreError::Changed(file).into()),
            None => Ok(tests),
        }
    }
}
