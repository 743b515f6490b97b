//! One running browser, shared by all tests, and the routing of its events to their sessions.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{
    EventDownloadProgress, EventDownloadWillBegin, GetVersionParams,
};
use chromiumoxide::cdp::browser_protocol::target::{
    EventAttachedToTarget, EventDetachedFromTarget, FilterEntry, SetAutoAttachParams, TargetFilter,
};
use chromiumoxide::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Child;
use tokio::task::{JoinHandle, JoinSet};

use super::connection::{Connection, ROOT};
use super::events::text;
use super::locate::{folder_for_profiles, locate};
use super::session::{Context, Session, SessionOptions};
use super::{BrowserError, Result, launch, remote};
use crate::basics::lock;
use crate::config::BrowserSettings;

const START_TIMEOUT: Duration = Duration::from_secs(60);
const FROZEN_AFTER_SECONDS: u32 = 20;

/// Where a browser on another machine puts downloads.
const REMOTE_FOLDER: &str = "/tmp/proofwalk-remote";

type Contexts = Mutex<HashMap<String, Weak<Context>>>;

pub struct Browser {
    pub(super) connection: Connection,
    contexts: Arc<Contexts>,
    process: Mutex<Option<Child>>,
    user_agent: String,
    version: String,
    pub(super) viewer: tokio::sync::Mutex<Option<Session>>,
    ahead: Mutex<Option<(SessionOptions, JoinHandle<Result<Session>>)>>,
    profile: TempDir,
    has_frozen: Arc<AtomicBool>,
    /// Ends with the browser.
    _watchdog: JoinSet<()>,
}

impl Browser {
    /// Takes the first program that starts.
    pub async fn start(settings: &BrowserSettings) -> Result<Self> {
        let chosen = settings.program.as_deref();
        if let Some(address) = chosen.and_then(Path::to_str).and_then(remote::address_in) {
            let connection = Connection::over_socket(remote::open(&address).await?).remote();
            let greeted = Self::greet(connection, None, new_profile(&std::env::temp_dir())?).await;
            return greeted.map_err(|_| {
                BrowserError::CannotStart("what answers at that address is not a Chromium".into())
            });
        }
        let mut failures = Vec::new();
        for program in locate(chosen, settings.headed)? {
            // Chromium now and then dies as it starts, which must not cost a whole run.
            let started = match Self::start_program(&program, settings).await {
                Err(_) => Self::start_program(&program, settings).await,
                started => started,
            };
            match started {
                Ok(browser) => return Ok(browser),
                Err(error) => {
                    tracing::info!("{error}");
                    failures.push(error.to_string());
                }
            }
        }
        Err(BrowserError::CannotStart(failures.join(". Also, ")))
    }

    async fn start_program(program: &Path, settings: &BrowserSettings) -> Result<Self> {
        let profile = new_profile(&folder_for_profiles(program))?;
        let (process, connection) = launch::launch(program, profile.path(), settings).await?;
        Self::greet(connection, Some(process), profile)
            .await
            .map_err(|profile| {
                let cause = launch::cause_of_failure(profile.path(), settings.headed);
                BrowserError::CannotStart(format!(
                    "the browser did not start ({}). {cause}",
                    program.display()
                ))
            })
    }

    /// Gives the profile back if the browser does not answer.
    async fn greet(
        connection: Connection,
        process: Option<Child>,
        profile: TempDir,
    ) -> std::result::Result<Self, TempDir> {
        let contexts = Arc::<Contexts>::default();
        let (routed, replier) = (contexts.clone(), connection.clone());
        connection.listen(
            ROOT,
            Arc::new(move |name, event| route(&routed, &replier, name, event)),
        );
        // New tabs wait for us, so that a popup's first request already meets the site limit.
        let pages = FilterEntry {
            exclude: None,
            r#type: Some("page".into()),
        };
        let attach = SetAutoAttachParams {
            flatten: Some(true),
            filter: Some(TargetFilter::new(vec![pages])),
            ..SetAutoAttachParams::new(true, true)
        };
        let greeting = futures::future::try_join(
            connection.send(ROOT, GetVersionParams {}),
            connection.send(ROOT, attach),
        );
        let Ok(Ok((about, _))) = tokio::time::timeout(START_TIMEOUT, greeting).await else {
            return Err(profile);
        };
        let has_frozen = Arc::<AtomicBool>::default();
        Ok(Self {
            _watchdog: JoinSet::from_iter([watch_for_a_freeze(
                connection.clone(),
                has_frozen.clone(),
            )]),
            has_frozen,
            connection,
            contexts,
            process: Mutex::new(process),
            user_agent: text(&about["userAgent"]).to_owned(),
            version: text(&about["product"]).to_owned(),
            viewer: tokio::sync::Mutex::default(),
            ahead: Mutex::default(),
            profile,
        })
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn is_alive(&self) -> bool {
        !self.connection.is_closed()
    }

    /// Waits until that is known. A page that is stuck does not keep the browser itself from answering.
    pub async fn has_frozen(&self) -> bool {
        let _ = self.connection.send(ROOT, GetVersionParams {}).await;
        self.has_frozen.load(Ordering::Relaxed)
    }

    /// A fresh set of cookies and storage, with one blank tab.
    pub async fn new_session(&self, options: SessionOptions) -> Result<Session> {
        let ahead = lock(&self.ahead).take_if(|(opened_with, _)| *opened_with == options);
        if let Some((_, opening)) = ahead
            && let Ok(Ok(session)) = opening.await
            && session.tab().is_ok_and(|tab| tab.trouble().is_none())
        {
            return Ok(session);
        }
        self.open_session(options).await
    }

    /// Opens a session like this one in the background, for the next test that needs the same.
    pub fn open_ahead(self: Arc<Self>, like: &Session) {
        let options = &like.context.options;
        let mut ahead = lock(&self.ahead);
        if ahead
            .as_ref()
            .is_none_or(|(opened_with, _)| opened_with != options)
        {
            let (browser, wanted) = (self.clone(), options.clone());
            let opening = tokio::spawn(async move { browser.open_session(wanted).await });
            *ahead = Some((options.clone(), opening));
        }
    }

    async fn open_session(&self, options: SessionOptions) -> Result<Session> {
        let home = if self.connection.is_remote {
            Path::new(REMOTE_FOLDER)
        } else {
            self.profile.path()
        };
        let downloads = home.join("downloads");
        let context = Context::create(
            self.connection.clone(),
            options,
            self.user_agent.clone(),
            downloads,
        )
        .await?;
        {
            let mut contexts = lock(&self.contexts);
            contexts.retain(|_, context| context.strong_count() > 0);
            contexts.insert(context.id.clone(), Arc::downgrade(&context));
        }
        Session::open(context).await
    }

    pub async fn close(&self) {
        let process = lock(&self.process).take();
        if let Some(process) = process {
            launch::end(process).await;
        }
    }
}

fn new_profile(folder: &Path) -> Result<TempDir> {
    let made = tempfile::Builder::new()
        .prefix("proofwalk-")
        .tempdir_in(folder);
    made.map_err(|error| {
        BrowserError::CannotStart(format!(
            "no temporary folder could be made for the browser: {error}"
        ))
    })
}

/// Gives up on a browser that has stopped answering, so that the next test starts another.
async fn watch_for_a_freeze(connection: Connection, has_frozen: Arc<AtomicBool>) {
    const TICK: Duration = Duration::from_secs(1);
    while !connection.is_closed() {
        tokio::time::sleep(TICK).await;
        // Counted in ticks, so that time in which proofwalk itself was suspended does not count.
        let patience = async {
            for _ in 0..FROZEN_AFTER_SECONDS {
                tokio::time::sleep(TICK).await;
            }
        };
        tokio::select! {
            _ = connection.send(ROOT, GetVersionParams {}) => {}
            () = patience => {
                has_frozen.store(true, Ordering::Relaxed);
                connection.give_up();
            }
        }
    }
}

fn route(contexts: &Contexts, connection: &Connection, name: &str, event: &Value) {
    let all = || {
        lock(contexts)
            .values()
            .filter_map(Weak::upgrade)
            .collect::<Vec<_>>()
    };
    match name {
        EventAttachedToTarget::IDENTIFIER => {
            let (session, target) = (text(&event["sessionId"]), &event["targetInfo"]);
            let context = lock(contexts)
                .get(text(&target["browserContextId"]))
                .and_then(Weak::upgrade);
            match context {
                Some(context) => context.adopt_tab(session, text(&target["targetId"])),
                None => connection.tell(session, RunIfWaitingForDebuggerParams {}),
            }
        }
        EventDetachedFromTarget::IDENTIFIER => {
            let session = text(&event["sessionId"]);
            all().iter().for_each(|context| context.drop_tab(session));
            connection.forget(session);
        }
        EventDownloadWillBegin::IDENTIFIER => all()
            .iter()
            .for_each(|context| context.download_began(event)),
        EventDownloadProgress::IDENTIFIER => all()
            .iter()
            .for_each(|context| context.download_moved(event)),
        _ => {}
    }
}
