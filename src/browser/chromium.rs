//! One running browser, shared by all tests, and the routing of its events to their sessions.

use std::collections::HashMap;
use std::path::Path;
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
use tokio::task::JoinHandle;

use super::connection::{Connection, ROOT};
use super::events::text;
use super::session::{Context, Session, SessionOptions};
use super::{BrowserError, Result, launch, locate::locate};
use crate::basics::lock;
use crate::config::BrowserSettings;

const START_TIMEOUT: Duration = Duration::from_secs(60);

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
}

impl Browser {
    /// Chromium now and then dies as it starts, which must not cost a whole run.
    pub async fn start(settings: &BrowserSettings) -> Result<Self> {
        match Self::start_once(settings).await {
            Err(_) => Self::start_once(settings).await,
            started => started,
        }
    }

    async fn start_once(settings: &BrowserSettings) -> Result<Self> {
        let profile = tempfile::Builder::new()
            .prefix("proofwalk-")
            .tempdir()
            .map_err(|error| {
                BrowserError::CannotStart(format!(
                    "no temporary folder could be made for the browser: {error}"
                ))
            })?;
        let address = settings
            .program
            .as_deref()
            .and_then(|program| program.to_str());
        let (process, connection) = match address.filter(|address| address.starts_with("ws://")) {
            Some(address) => (None, Connection::over_socket(address).await?.remote()),
            None => {
                let program = locate(settings.program.as_deref(), settings.headed)?;
                let (process, connection) =
                    launch::launch(&program, profile.path(), settings.headed).await?;
                (Some(process), connection)
            }
        };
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
            let cause = if settings.headed && process.is_some() && launch::lacks_a_screen() {
                "--headed needs a screen, and DISPLAY is not set. Leave the flag out, or run under xvfb-run".to_owned()
            } else {
                format!("It said: {}", launch::last_words(profile.path()))
            };
            return Err(BrowserError::CannotStart(format!(
                "the browser did not start. {cause}"
            )));
        };
        Ok(Self {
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
