//! One user's browser: its own cookies and storage, its tabs, and its downloads.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{
    PermissionDescriptor, PermissionSetting, SetDownloadBehaviorBehavior,
    SetDownloadBehaviorParams, SetPermissionParams,
};
use chromiumoxide::cdp::browser_protocol::page::BringToFrontParams;
use chromiumoxide::cdp::browser_protocol::target::{
    CloseTargetParams, CreateBrowserContextParams, CreateTargetParams, DisposeBrowserContextParams,
};
use chromiumoxide::cdp::browser_protocol::{fetch, network};
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::Instant;
use url::Url;

use super::connection::{Connection, ROOT};
use super::device::Device;
use super::events::text;
use super::script::document::Clipboard;
use super::{BrowserError, Journal, Result, Sites, Tab, Tap};
use crate::basics::{lock, percent_decoded};
use crate::config::BrowserSettings;

const OPEN_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq)]
pub struct SessionOptions {
    /// With the test's own viewport, locale and time zone in place.
    pub browser: BrowserSettings,
    pub sites: Sites,
    pub step_timeout: Duration,
}

/// What a session's tabs share.
pub(super) struct Context {
    pub id: String,
    pub connection: Connection,
    pub options: SessionOptions,
    pub user_agent: String,
    pub state: Mutex<State>,
    /// Touched after every event, to wake those who wait for one.
    pub changed: watch::Sender<()>,
    downloads: PathBuf,
}

#[derive(Default)]
pub(super) struct State {
    /// The current tab is the last.
    pub tabs: Vec<Arc<Tab>>,
    pub journal: Journal,
    /// When a page asked for a new tab that has not come yet, and whether it has an address to go to.
    pub popup_asked: Option<(Instant, bool)>,
    /// The lines that the page showed when the step began.
    pub lines_before: std::collections::HashSet<String>,
    pub pictures_this_step: usize,
    pub typed: Vec<String>,
    pub downloads: Vec<Download>,
    pub device: Device,
    pub clipboard: Clipboard,
    pub tap: Option<Arc<dyn Tap>>,
}

#[derive(Clone)]
pub struct Download {
    pub name: String,
    /// On the browser's machine.
    pub file: PathBuf,
    pub bytes: u64,
    pub complete: bool,
}

/// Closes its tabs and forgets its cookies when dropped.
pub struct Session {
    pub(super) context: Arc<Context>,
}

impl Context {
    pub async fn create(
        connection: Connection,
        options: SessionOptions,
        user_agent: String,
        downloads: PathBuf,
    ) -> Result<Arc<Self>> {
        let proxy = options
            .browser
            .proxy
            .as_deref()
            .map(|proxy| match proxy.rsplit_once('@') {
                Some((login, host)) => format!(
                    "{}{host}",
                    login.find("://").map_or("", |end| &login[..end + 3])
                ),
                None => proxy.to_owned(),
            });
        let create = CreateBrowserContextParams {
            dispose_on_detach: Some(true),
            proxy_bypass_list: proxy.as_ref().map(|_| "<-loopback>".to_owned()),
            proxy_server: proxy,
            ..Default::default()
        };
        let created = within_limit(connection.send(ROOT, create)).await?;
        let id = text(&created["browserContextId"]).to_owned();
        let downloads = downloads.join(&id);
        connection.tell(
            ROOT,
            SetDownloadBehaviorParams {
                behavior: SetDownloadBehaviorBehavior::AllowAndName,
                browser_context_id: Some(id.clone().into()),
                download_path: Some(downloads.display().to_string()),
                events_enabled: Some(true),
            },
        );
        // Pages ask whether they may use the clipboard before they do.
        for name in ["clipboard-read", "clipboard-write"] {
            let permit = SetPermissionParams {
                browser_context_id: Some(id.clone().into()),
                ..SetPermissionParams::new(
                    PermissionDescriptor::new(name),
                    PermissionSetting::Granted,
                )
            };
            connection.tell(ROOT, permit);
        }
        // A public page needs leave to call a private address. Chromium has named that in three ways.
        for name in ["local-network-access", "local-network", "loopback-network"] {
            if let Some(origin) = options.sites.home_origin() {
                let permit = SetPermissionParams {
                    browser_context_id: Some(id.clone().into()),
                    origin: Some(origin),
                    ..SetPermissionParams::new(
                        PermissionDescriptor::new(name),
                        PermissionSetting::Granted,
                    )
                };
                connection.tell(ROOT, permit);
            }
        }
        let (changed, _) = watch::channel(());
        Ok(Arc::new(Self {
            id,
            connection,
            options,
            user_agent,
            state: Mutex::default(),
            changed,
            downloads,
        }))
    }

    pub fn adopt_tab(self: &Arc<Self>, session: &str, target: &str) {
        let asked = lock(&self.state).popup_asked.take();
        let tab = Tab::adopt(
            self.clone(),
            session,
            target,
            asked.is_some_and(|(_, has_address)| has_address),
        );
        lock(&self.state).tabs.push(tab);
        self.changed.send_replace(());
    }

    pub fn drop_tab(&self, session: &str) {
        lock(&self.state).tabs.retain(|tab| tab.session != session);
        self.changed.send_replace(());
    }

    /// Closes a tab that was opened only to lead somewhere it then did not go.
    pub fn close_if_unused(&self, tab: &Tab) {
        let is_popup = lock(&self.state).tabs.len() > 1;
        if is_popup && !lock(&tab.state).has_navigated {
            self.drop_tab(&tab.session);
            self.connection
                .tell(ROOT, CloseTargetParams::new(tab.target.clone()));
        }
    }

    pub fn download_began(&self, event: &Value) {
        let frame = text(&event["frameId"]);
        let tabs = lock(&self.state).tabs.clone();
        let Some(tab) = tabs
            .iter()
            .find(|tab| tab.target == frame || lock(&tab.state).worlds.contains_key(frame))
        else {
            return;
        };
        lock(&tab.state).navigation = None;
        lock(&self.state).downloads.push(Download {
            name: text(&event["suggestedFilename"]).to_owned(),
            file: self.downloads.join(text(&event["guid"])),
            bytes: 0,
            complete: false,
        });
        self.close_if_unused(tab);
        self.changed.send_replace(());
    }

    pub fn download_moved(&self, event: &Value) {
        let file = self.downloads.join(text(&event["guid"]));
        if let Some(download) = lock(&self.state)
            .downloads
            .iter_mut()
            .find(|download| download.file == file)
        {
            download.bytes = event["receivedBytes"].as_f64().unwrap_or_default() as u64;
            download.complete = event["state"] == "completed";
            self.changed.send_replace(());
        }
    }

    /// Waits until `ready` gives something, asking again after every event.
    pub async fn wait_for<T>(
        &self,
        deadline: Instant,
        mut ready: impl FnMut() -> Option<T>,
    ) -> Option<T> {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = ready() {
                return Some(found);
            }
            if tokio::time::timeout_at(deadline, changes.changed())
                .await
                .is_err()
            {
                return ready();
            }
        }
    }

    /// Has a tab ask before each request that we may have to change, and before every document.
    pub fn interception(&self) -> fetch::EnableParams {
        let settings = &self.options.browser;
        let needs_every_request = !settings.headers.is_empty()
            || settings.basic_auth.is_some()
            || self.proxy_login().is_some();
        let of_kind = |kind| fetch::RequestPattern {
            resource_type: kind,
            ..Default::default()
        };
        use network::ResourceType::{Document, Fetch, Xhr};
        let kinds = match lock(&self.state).tap {
            _ if needs_every_request => vec![None],
            Some(_) => vec![Some(Document), Some(Xhr), Some(Fetch)],
            None => vec![Some(Document)],
        };
        fetch::EnableParams {
            patterns: Some(kinds.into_iter().map(of_kind).collect()),
            handle_auth_requests: Some(true),
        }
    }

    /// The user name and password in the proxy's address.
    pub fn proxy_login(&self) -> Option<(String, String)> {
        let proxy = Url::parse(self.options.browser.proxy.as_deref()?).ok()?;
        Some((
            percent_decoded(proxy.username()),
            percent_decoded(proxy.password()?),
        ))
    }
}

impl Session {
    pub(super) async fn open(context: Arc<Context>) -> Result<Self> {
        let session = Self { context };
        session.start_afresh().await?;
        Ok(session)
    }

    /// Leaves one blank tab, in place of any others. Cookies and storage stay.
    pub async fn start_afresh(&self) -> Result<()> {
        let connection = &self.context.connection;
        for tab in self.tabs() {
            self.context.drop_tab(&tab.session);
            within_limit(connection.send(ROOT, CloseTargetParams::new(tab.target.clone()))).await?;
        }
        let create = CreateTargetParams {
            browser_context_id: Some(self.context.id.clone().into()),
            ..CreateTargetParams::new("about:blank")
        };
        within_limit(connection.send(ROOT, create)).await?;
        let tab = (self.context)
            .wait_for(Instant::now() + OPEN_TIMEOUT, || self.tab().ok())
            .await;
        within_limit(tab.ok_or(BrowserError::Closed)?.prepared()).await
    }

    pub fn has_lost_its_tab(&self) -> bool {
        !self.tab().is_ok_and(|tab| lock(&tab.state).ended.is_none())
    }

    pub fn tab(&self) -> Result<Arc<Tab>> {
        let tab = lock(&self.context.state).tabs.last().cloned();
        tab.ok_or_else(|| {
            BrowserError::Protocol("the page closed its own tab, and no other is open".into())
        })
    }

    pub fn tabs(&self) -> Vec<Arc<Tab>> {
        lock(&self.context.state).tabs.clone()
    }

    pub fn make_current(&self, tab: &Arc<Tab>) {
        lock(&self.context.state)
            .tabs
            .sort_by_key(|each| Arc::ptr_eq(each, tab));
        self.context
            .connection
            .tell(&tab.session, BringToFrontParams {});
    }

    pub fn downloads(&self) -> Vec<Download> {
        lock(&self.context.state).downloads.clone()
    }

    /// Hands over what has happened since the last call.
    pub fn take_journal(&self) -> Journal {
        std::mem::take(&mut lock(&self.context.state).journal)
    }

    /// From now on, a field that holds this text does not count as showing it.
    pub fn note_typed(&self, text: &str) {
        let typed = &mut lock(&self.context.state).typed;
        if !typed.iter().any(|known| known == text) {
            typed.push(text.to_owned());
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let context = &self.context;
        let state = std::mem::take(&mut *lock(&context.state));
        for tab in &state.tabs {
            context.connection.forget(&tab.session);
        }
        context
            .connection
            .tell(ROOT, DisposeBrowserContextParams::new(context.id.clone()));
        if !state.downloads.is_empty() {
            let _ = std::fs::remove_dir_all(&context.downloads);
        }
    }
}

async fn within_limit<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(OPEN_TIMEOUT, work)
        .await
        .unwrap_or(Err(BrowserError::Unresponsive(OPEN_TIMEOUT.as_secs())))
}
