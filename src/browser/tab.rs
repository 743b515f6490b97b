//! One tab: its set-up, commands that cannot hang, and navigation.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::{emulation, network, page, security};
use chromiumoxide::cdp::js_protocol::runtime;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::events::{Navigation, TabState, text};
use super::session::Context;
use super::{BrowserError, Result, script, workers};
use crate::basics::lock;

/// A busy machine may be slower than a short step time-out, so a page gets at least this long to answer.
const LEAST_ANSWER_TIME: Duration = Duration::from_secs(10);
const SLOWEST_PAGE: Duration = Duration::from_secs(30);

pub struct Tab {
    pub(super) context: Arc<Context>,
    pub(super) session: String,
    /// Also the id of its main frame.
    pub(super) target: String,
    pub(super) state: Mutex<TabState>,
    prepared: Shared<BoxFuture<'static, Result<()>>>,
}

impl Tab {
    pub(super) fn adopt(
        context: Arc<Context>,
        session: &str,
        target: &str,
        will_navigate: bool,
    ) -> Arc<Self> {
        Arc::new_cyclic(|tab: &std::sync::Weak<Self>| {
            let heard_by = tab.clone();
            context.connection.listen(
                session,
                Arc::new(move |name, event| {
                    if let Some(tab) = heard_by.upgrade() {
                        tab.hear(name, event);
                    }
                }),
            );
            let navigation = will_navigate.then(|| Navigation::Asked(Instant::now()));
            Self {
                prepared: futures::future::try_join_all(prepare(&context, session))
                    .map(|all| all.map(drop))
                    .boxed()
                    .shared(),
                session: session.to_owned(),
                target: target.to_owned(),
                state: Mutex::new(TabState {
                    navigation,
                    address: "about:blank".into(),
                    ..TabState::default()
                }),
                context,
            }
        })
    }

    pub(super) async fn prepared(&self) -> Result<()> {
        self.prepared.clone().await
    }

    /// Sends a command. A dialog, a crash or a stuck page ends the wait for its reply.
    pub(super) fn call<C: Command>(
        &self,
        command: C,
    ) -> impl Future<Output = Result<Value>> + use<'_, C> {
        self.call_within(
            self.context.options.step_timeout.max(LEAST_ANSWER_TIME),
            command,
        )
    }

    fn call_within<C: Command>(
        &self,
        limit: Duration,
        command: C,
    ) -> impl Future<Output = Result<Value>> + use<'_, C> {
        let sent = self.trouble().map_or_else(
            || Ok(self.context.connection.send(&self.session, command)),
            Err,
        );
        async move {
            tokio::select! {
                biased;
                reply = sent? => reply,
                trouble = self.context.wait_for(Instant::now() + limit, || self.trouble()) => {
                    Err(trouble.unwrap_or(BrowserError::Unresponsive(limit.as_secs())))
                }
            }
        }
    }

    pub(super) fn tell<C: Command>(&self, command: C) {
        self.context.connection.tell(&self.session, command);
    }

    /// What keeps the page from answering.
    pub(super) fn trouble(&self) -> Option<BrowserError> {
        let state = lock(&self.state);
        state.ended.clone().or_else(|| {
            state
                .dialog
                .as_ref()
                .map(|dialog| BrowserError::DialogOpen(dialog.message.clone()))
        })
    }

    pub fn address(&self) -> String {
        lock(&self.state).address.clone()
    }

    /// Sends input. A dialog that it opens, or a tab that it closes, is its result and no failure.
    pub(super) fn input<C: Command>(
        &self,
        command: C,
    ) -> impl Future<Output = Result<()>> + use<'_, C> {
        self.call(command).map(|reply| match reply {
            Ok(_) | Err(BrowserError::DialogOpen(_) | BrowserError::Gone) => Ok(()),
            Err(error) => Err(error),
        })
    }

    /// Goes to an address. Gives the network's error if nothing answers there.
    pub async fn go_to(&self, url: &Url) -> Result<Option<String>> {
        if let Some(trouble) = self.trouble() {
            return Err(trouble);
        }
        let limit = self.context.options.step_timeout.max(SLOWEST_PAGE);
        let reply = match self
            .call_within(limit, page::NavigateParams::new(url.as_str()))
            .await
        {
            Err(BrowserError::DialogOpen(_)) => return Ok(None),
            Err(BrowserError::Unresponsive(seconds)) => {
                return Ok(Some(format!("no answer in {seconds} s")));
            }
            reply => reply?,
        };
        // A download, a 204 and the site limit abort the navigation; an error status with no body is still an answer.
        let answered = |error: &&str| {
            error.ends_with("ERR_ABORTED") || error.ends_with("ERR_HTTP_RESPONSE_CODE_FAILURE")
        };
        Ok(reply["errorText"]
            .as_str()
            .filter(|error| !error.is_empty() && !answered(error))
            .map(str::to_owned))
    }

    /// False if there is no earlier page.
    pub async fn go_back(&self) -> Result<bool> {
        let history = self.call(page::GetNavigationHistoryParams {}).await?;
        let earlier = history["currentIndex"]
            .as_u64()
            .and_then(|index| index.checked_sub(1));
        let entry = earlier.map_or(&Value::Null, |index| &history["entries"][index as usize]);
        let Some(id) = entry["id"]
            .as_i64()
            .filter(|_| text(&entry["url"]) != "about:blank")
        else {
            return Ok(false);
        };
        lock(&self.state).navigation = Some(Navigation::Asked(Instant::now()));
        self.input(page::NavigateToHistoryEntryParams::new(id))
            .await?;
        Ok(true)
    }

    pub async fn reload(&self) -> Result<()> {
        if let Some(trouble) = self.trouble() {
            return Err(trouble);
        }
        lock(&self.state).navigation = Some(Navigation::Asked(Instant::now()));
        self.input(page::ReloadParams::default()).await
    }
}

/// Sends all set-up at once, and then lets the tab run.
fn prepare(context: &Context, session: &str) -> Vec<BoxFuture<'static, Result<Value>>> {
    let settings = &context.options.browser;
    let mut replies = Vec::new();
    macro_rules! send {
        ($command:expr) => {
            replies.push(context.connection.send(session, $command).boxed())
        };
    }
    let script = |source: &str, world: Option<&str>| page::AddScriptToEvaluateOnNewDocumentParams {
        world_name: world.map(str::to_owned),
        ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
    };
    send!(context.interception());
    send!(page::EnableParams::default());
    send!(runtime::EnableParams {});
    send!(network::EnableParams {
        max_post_data_size: Some(2000),
        ..Default::default()
    });
    for name in [script::APPEARED_BINDING, script::CLIPBOARD_BINDING] {
        send!(runtime::AddBindingParams {
            name: name.into(),
            execution_context_name: Some(script::WORLD.into()),
        });
    }
    send!(script(&script::SCRIPT, Some(script::WORLD)));
    send!(script(&script::HOOKS, None));
    send!(workers::attach_to_workers());
    send!(page::SetInterceptFileChooserDialogParams::new(true));
    // Without this, a tab that has opened another answers clicks slowly.
    send!(emulation::SetFocusEmulationEnabledParams::new(true));
    let viewport = settings.viewport;
    send!(emulation::SetDeviceMetricsOverrideParams::new(
        viewport.width,
        viewport.height,
        1.0,
        viewport.mobile
    ));
    if viewport.mobile {
        send!(emulation::SetTouchEmulationEnabledParams::new(true));
    }
    if viewport.mobile || settings.locale.is_some() {
        let agent = if viewport.mobile {
            phone_agent(&context.user_agent)
        } else {
            context.user_agent.clone()
        };
        send!(emulation::SetUserAgentOverrideParams {
            accept_language: settings.locale.clone(),
            ..emulation::SetUserAgentOverrideParams::new(agent)
        });
    }
    if let Some(locale) = &settings.locale {
        send!(emulation::SetLocaleOverrideParams {
            locale: Some(locale.clone())
        });
    }
    if let Some(location) = lock(&context.state).device.location.clone() {
        send!(location);
    }
    if let Some(zone) = &settings.time_zone {
        send!(emulation::SetTimezoneOverrideParams::new(zone.clone()));
    }
    if settings.accept_self_signed {
        send!(security::SetIgnoreCertificateErrorsParams::new(true));
    }
    send!(runtime::RunIfWaitingForDebuggerParams {});
    replies
}

fn phone_agent(desktop: &str) -> String {
    let engine = desktop
        .split_once(") ")
        .map_or(desktop, |(_, engine)| engine);
    format!(
        "Mozilla/5.0 (Linux; Android 10; K) {}",
        engine.replace(" Safari/", " Mobile Safari/")
    )
}
