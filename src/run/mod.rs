//! Schedules tests side by side in one browser, and sends the events that every output reads.

mod attempts;
mod plan;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use futures::StreamExt;
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;

pub use plan::{Options, Planned, Route, plan};

use crate::browser::Browser;
use crate::config::Settings;
use crate::driver::Crew;
use crate::mail::PostOffice;
use crate::outcome::{Event, RunInfo, RunResult, Verdict};
use crate::report::Reporter;
use crate::walk::Stage;
use crate::{model, store};

const MAILBOXES: &str = "mailboxes";
const MOST_DEFAULT_JOBS: usize = 8;

pub struct Run {
    pub tests: Vec<Planned>,
    pub settings: Settings,
    pub options: Options,
    /// The run's folder.
    pub folder: PathBuf,
    /// A sink that is already listening; without one the run opens its own if a test needs it.
    pub post: Option<PostOffice>,
    pub cancel: CancellationToken,
}

/// What the tests of a run share.
struct Shared {
    settings: Arc<Settings>,
    options: Options,
    folder: PathBuf,
    crew: Option<Arc<Crew>>,
    product: Option<Arc<str>>,
    /// The error is why tests with a mailbox cannot run.
    post: Result<Option<PostOffice>, String>,
    /// Started when first needed, and again if it dies.
    browser: Mutex<Option<Result<Arc<Browser>, String>>>,
    /// Tests that share a fixed address take turns.
    turns: BTreeMap<String, Mutex<()>>,
    events: mpsc::UnboundedSender<Event>,
    cancel: CancellationToken,
}

impl Run {
    /// Runs the tests and writes the run's files. `watch` sees each event first.
    pub async fn report(
        self,
        terminal: bool,
        watch: impl FnMut(&Event) + Send,
    ) -> anyhow::Result<RunResult> {
        let models = model::choose(&self.settings.model, &|name| std::env::var(name).ok())?;
        self.report_with(models.map(Crew::from), terminal, watch)
            .await
    }

    /// The same with this crew, whatever models the settings name.
    pub async fn report_with(
        self,
        crew: Option<Crew>,
        terminal: bool,
        mut watch: impl FnMut(&Event) + Send,
    ) -> anyhow::Result<RunResult> {
        let mut reporter = Reporter::new(&self.folder, terminal)?;
        let cancel = self.cancel.clone();
        let (events, mut heard) = mpsc::unbounded_channel();
        let reporting = async {
            while let Some(event) = heard.recv().await {
                watch(&event);
                let is_last = matches!(event, Event::RunFinished { .. });
                // Results that cannot be written are not worth working for.
                reporter.handle(event).inspect_err(|_| cancel.cancel())?;
                if is_last {
                    break;
                }
            }
            std::io::Result::Ok(())
        };
        let ((), reported) = tokio::join!(self.execute(crew, events), reporting);
        reported?;
        Ok(reporter.finish()?)
    }

    async fn execute(self, crew: Option<Crew>, events: mpsc::UnboundedSender<Event>) {
        let began = Instant::now();
        let Self {
            tests,
            settings,
            options,
            folder,
            post,
            cancel,
        } = self;

        let _ = events.send(Event::RunStarted(RunInfo {
            started: jiff::Timestamp::now(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            base_url: settings.base_url.as_ref().map(without_login),
            model: crew.as_ref().map(|crew| crew.actor_name().to_owned()),
            referee: crew.as_ref().map(|crew| crew.referee_name().to_owned()),
            planned: tests.iter().map(|planned| planned.test.name()).collect(),
        }));
        if let Some(text) = crew.as_ref().and_then(|crew| crew.note.clone()) {
            let _ = events.send(Event::Noted { text });
        }
        let post = match post {
            None if tests
                .iter()
                .any(|planned| !planned.test.mailboxes.is_empty()) =>
            {
                PostOffice::open(&settings.mail, Path::new(MAILBOXES))
                    .await
                    .map(Some)
                    .map_err(|error| error.to_string())
            }
            post => Ok(post),
        };
        let jobs = settings.jobs.unwrap_or_else(default_jobs);
        let shared = Arc::new(Shared {
            product: crew
                .as_ref()
                .and_then(|_| store::product_description())
                .map(Arc::from),
            crew: crew.map(Arc::new),
            turns: tests
                .iter()
                .flat_map(fixed_addresses)
                .map(|address| (address, Mutex::new(())))
                .collect(),
            settings: Arc::new(settings),
            browser: Mutex::default(),
            options,
            folder,
            post,
            events,
            cancel,
        });
        let stop_starting = shared.cancel.child_token();
        let started =
            futures::stream::iter(tests).take_until(stop_starting.clone().cancelled_owned());
        let mut finished = std::pin::pin!(
            started
                .map(|planned| shared.clone().run_test(planned))
                .buffer_unordered(jobs)
        );
        while let Some(result) = finished.next().await {
            if shared.options.fail_fast && result.verdict != Verdict::Pass {
                stop_starting.cancel();
            }
            let _ = shared.events.send(Event::TestFinished(Box::new(result)));
        }
        if let Some(Ok(browser)) = shared.browser.lock().await.take() {
            browser.close().await;
        }
        let _ = shared.events.send(Event::RunFinished {
            duration_ms: began.elapsed().as_millis() as u64,
            interrupted: shared.cancel.is_cancelled(),
        });
    }
}

impl Shared {
    /// The error is why the test cannot run.
    async fn stage(&self, needs_mail: bool) -> Result<Stage, String> {
        let post = if needs_mail { self.post.clone()? } else { None };
        let mut slot = self.browser.lock().await;
        let browser = match slot.take() {
            Some(known) if known.as_ref().map_or(true, |browser| browser.is_alive()) => known,
            dead => {
                if let Some(Ok(dead)) = dead {
                    dead.close().await;
                }
                Browser::start(&self.settings.browser)
                    .await
                    .map(Arc::new)
                    .map_err(|error| error.to_string())
            }
        };
        *slot = Some(browser.clone());
        Ok(Stage {
            browser: browser?,
            post,
            settings: self.settings.clone(),
            product: self.product.clone(),
            folder: self.folder.clone(),
            events: self.events.clone(),
        })
    }
}

/// In order, so that two tests never wait for each other.
fn fixed_addresses(planned: &Planned) -> BTreeSet<String> {
    planned
        .test
        .mailboxes
        .iter()
        .filter_map(|mailbox| mailbox.fixed_address.as_deref())
        .map(str::to_lowercase)
        .collect()
}

fn default_jobs() -> usize {
    // One more than the cores, since a test spends part of its time waiting.
    (std::thread::available_parallelism().map_or(1, usize::from) + 1).min(MOST_DEFAULT_JOBS)
}

fn without_login(url: &url::Url) -> String {
    let mut url = url.clone();
    let _ = url.set_username("").and(url.set_password(None));
    url.to_string()
}
