//! Schedules tests side by side in one browser, and sends the events that every output reads.

mod app;
mod approval;
mod attempts;
mod checkup;
mod frozen;
mod keeping;
mod known_failures;
mod needs;
mod outline;
mod own_app;
mod pace;
mod plan;
mod planting;
mod rows;
mod sign_ins;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::sync::{Mutex, RwLock, mpsc};
use tokio_util::sync::CancellationToken;

pub use app::{App, NotReady};
pub use approval::admit;
pub use checkup::{check_model, examine};
pub use needs::needs;
pub use outline::{Outline, outline};
pub use own_app::OwnApp;
pub use plan::{Options, Planned, Route, all_warnings, plan};

use crate::basics::{environment_variable, without_secrets};
use crate::browser::OnDemand;
use crate::config::Settings;
use crate::driver::{Crew, Learned, Lull, share_flow};
use crate::mail::{MAILBOXES_FOLDER, MailService};
use crate::outcome::{Event, RunInfo, RunResult, Verdict};
use crate::report::Reporter;
use crate::spec::Passage;
use crate::steps::Recording;
use crate::walk::{Ending, OwnCopy, RunContext, Secrets, Usage};
use crate::{model, store};
use pace::Pace;
use sign_ins::SignIns;

pub struct Run {
    pub tests: Vec<Planned>,
    /// About the files that the tests were found among.
    pub warnings: Vec<String>,
    pub settings: Settings,
    pub options: Options,
    /// The run's folder.
    pub folder: PathBuf,
    /// A sink that is already listening; without one the run opens its own if a test needs it.
    pub post: Option<MailService>,
    pub cancel: CancellationToken,
}

/// What the tests of a run share.
struct Shared {
    settings: Arc<Settings>,
    options: Options,
    folder: PathBuf,
    crew: Option<Arc<Crew>>,
    learned: Arc<Learned>,
    product: Option<Arc<str>>,
    /// The error is why tests with a mailbox cannot run.
    post: Result<Option<MailService>, String>,
    /// The error is why the app did not start.
    app: Result<(), String>,
    browser: Arc<OnDemand>,
    whenever: Arc<[Passage]>,
    sign_ins: SignIns,
    endings: Arc<std::sync::Mutex<HashMap<String, Ending>>>,
    /// By file, what was recorded for its examples. A model walks one row while the others wait.
    for_all_rows: BTreeMap<PathBuf, Mutex<Option<Recording>>>,
    has_a_queue: bool,
    lull: Lull,
    /// Tests that share a fixed address or a query take turns.
    turns: BTreeMap<String, Mutex<()>>,
    /// A test that counts the mail of all addresses takes it to write, and every other test to read.
    running: RwLock<()>,
    /// By query, the test whose clean-up did not restore it.
    unrestored: Mutex<BTreeMap<String, String>>,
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
        if self.options.plants_faults {
            return self.report_with(None, terminal, watch).await;
        }
        let models = model::choose(&self.settings.model, &environment_variable)?;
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
        admit(&self.tests, &self.settings, self.options)?;
        let whenever = store::load_whenever(&self.settings)?;
        let mut reporter = Reporter::new(&self.folder, terminal)?;
        if self.options.wants_only_verdicts {
            reporter.keep_details_on_disk()?;
        }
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
        let ((), reported) = tokio::join!(self.execute(crew, whenever, events), reporting);
        reported?;
        Ok(reporter.finish()?)
    }

    async fn execute(
        self,
        crew: Option<Crew>,
        whenever: Vec<Passage>,
        events: mpsc::UnboundedSender<Event>,
    ) {
        let began = Instant::now();
        let Self {
            mut tests,
            warnings,
            settings,
            options,
            folder,
            post,
            cancel,
        } = self;

        let _ = events.send(Event::RunStarted(RunInfo {
            started: jiff::Timestamp::now(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            base_url: settings
                .base_url
                .as_ref()
                .map(|url| without_secrets(url).into()),
            environment: settings.environment.clone(),
            flags: [options.flags(), settings.flags.clone()].concat(),
            model: crew.as_ref().map(|crew| crew.actor_name().to_owned()),
            referee: crew.as_ref().map(|crew| crew.referee_name().to_owned()),
            planned: tests.iter().map(|planned| planned.test.name()).collect(),
            warnings: all_warnings(warnings, &tests, &whenever),
        }));
        if let Some(text) = crew.as_ref().and_then(|crew| crew.note.clone()) {
            let _ = events.send(Event::Noted { text });
        }
        let mut walked = tests.iter().chain(plan::sign_in_flows(&tests));
        let needs_mail = walked
            .any(|planned| !planned.test.mailboxes.is_empty() || planned.usage().needs_a_phone);
        drop(walked);
        let post = match post {
            None if needs_mail || settings.start_app.is_some() => {
                MailService::open(&settings.mail, Path::new(MAILBOXES_FOLDER))
                    .await
                    .map(Some)
                    .map_err(|error| error.to_string())
            }
            post => Ok(post),
        };
        let (own_app, app) = OwnApp::ready(&settings, &post, &cancel).await;
        let pace = Pace::new(settings.jobs);
        let has_a_queue = tests.len() > pace.jobs();
        // One at a time, tests run in the order that they were given in.
        if has_a_queue && settings.jobs != Some(1) {
            pace::longest_first(&mut tests, &store::latest_durations(&folder), &settings);
        }
        let shared = Arc::new(Shared {
            product: crew
                .as_ref()
                .and_then(|_| store::product_description())
                .map(Arc::from),
            crew: crew.map(Arc::new),
            learned: Arc::new(flows_on_record(&tests, options)),
            turns: tests
                .iter()
                .flat_map(|planned| shared_things(planned, &settings))
                .map(|thing| (thing, Mutex::new(())))
                .collect(),
            running: RwLock::default(),
            unrestored: Mutex::default(),
            app,
            whenever: whenever.into(),
            sign_ins: SignIns::of(&tests),
            endings: Arc::default(),
            for_all_rows: (tests.iter())
                .filter(|planned| planned.test.row.is_some())
                .map(|planned| (planned.test.file.clone(), Mutex::default()))
                .collect(),
            browser: Arc::new(OnDemand::new(&settings.browser)),
            has_a_queue,
            lull: pace.lull.clone(),
            settings: Arc::new(settings),
            options,
            folder,
            post,
            events,
            cancel,
        });
        let all = tests.iter().map(|planned| planned.test.as_ref());
        let own_app = own_app.map(|app| (app, Secrets::of_all(&shared.settings, all)));
        shared.run_all(tests, pace).await;
        shared.browser.close().await;
        if let Some((own_app, secrets)) = own_app {
            let output = secrets.masked(&own_app.end().await);
            let _ = shared.events.send(Event::AppEnded { output });
        }
        let _ = shared.events.send(Event::RunFinished {
            duration_ms: began.elapsed().as_millis() as u64,
            interrupted: shared.cancel.is_cancelled(),
        });
    }
}

impl Shared {
    async fn run_all(self: &Arc<Self>, tests: Vec<Planned>, mut pace: Pace) {
        let (mut queue, mut running) = (VecDeque::from(tests), FuturesUnordered::new());
        loop {
            if self.cancel.is_cancelled() {
                queue.clear();
            }
            while let Some(planned) = queue.pop_front_if(|_| pace.admits_one_beside(running.len()))
            {
                running.push(self.clone().run_test(planned));
            }
            let finished = tokio::select! {
                finished = running.next() => finished,
                () = pace.change(), if !queue.is_empty() => continue,
            };
            let Some(result) = finished else { return };
            let is_trouble = result.verdict != Verdict::Pass && result.known_failure.is_none();
            if self.options.fail_fast && is_trouble {
                queue.clear();
            }
            let _ = self.events.send(Event::TestFinished(Box::new(result)));
        }
    }

    /// The error is why the test cannot run.
    async fn context(
        &self,
        needs_mail: bool,
        usage: &Usage,
        sign_in: Option<OwnCopy>,
    ) -> Result<RunContext, String> {
        self.app.clone()?;
        for query in usage.queries(&self.settings.catalog) {
            if let Some(test) = self.unrestored.lock().await.get(&query) {
                return Err(format!(
                    "it relies on the query {query:?}, which the clean-up of {test} did not restore"
                ));
            }
        }
        let post = if needs_mail { self.post.clone()? } else { None };
        if usage.needs_a_page() {
            self.browser
                .started()
                .await
                .map_err(|error| error.to_string())?;
        }
        Ok(RunContext {
            browser: self.browser.clone(),
            has_a_queue: self.has_a_queue,
            post,
            settings: self.settings.clone(),
            product: self.product.clone(),
            folder: self.folder.clone(),
            events: self.events.clone(),
            whenever: self.whenever.clone(),
            sign_in,
            endings: self.endings.clone(),
            planter: None,
        })
    }
}

/// In order, so that two tests never wait for each other.
fn shared_things(planned: &Planned, settings: &Settings) -> BTreeSet<String> {
    let queries = planned.usage().queries(&settings.catalog);
    planned
        .test
        .mailboxes
        .iter()
        .filter_map(|mailbox| mailbox.fixed_address.as_deref())
        .map(str::to_lowercase)
        .chain(queries.iter().map(|name| format!("query {name}")))
        .collect()
}

/// So that a `Before` flow which any test has recorded is not walked by a model again.
fn flows_on_record(tests: &[Planned], options: Options) -> Learned {
    let learned = Learned::default();
    let needs_one =
        |it: &Planned| matches!(it.route, Route::Agent(_)) && !it.test.before.is_empty();
    if !options.fresh && tests.iter().any(needs_one) {
        for (test, steps) in store::recorded_flows() {
            share_flow(&learned, &test, &steps);
        }
    }
    learned
}
