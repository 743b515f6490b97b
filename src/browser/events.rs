//! Keeps a tab's state in step with the browser's events.
//!
//! Only the fields we need are read: a typed event fails to parse as a whole when Chromium adds a value,
//! and a request that we never heard of could let a check pass too early.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{fetch, input, inspector, page};
use chromiumoxide::cdp::js_protocol::runtime;
use futures::FutureExt;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::connection::DISCONNECTED;
use super::dialogs::Dialog;
use super::journal::{Appeared, note};
use super::traffic::Traffic;
use super::{BrowserError, Chooser, Journal, Tab, Treatment, script};
use crate::basics::lock;

const MOST_NOTICE_PICTURES: usize = 3;
const MOST_APPEARED_LINES: usize = 5000;
const FADE_IN: Duration = Duration::from_millis(120);

#[derive(Default)]
pub(super) struct TabState {
    pub address: String,
    pub loader: String,
    pub has_navigated: bool,
    pub navigation: Option<Navigation>,
    /// The status of each document of the main frame, by loader.
    pub statuses: HashMap<String, u64>,
    /// The browser is showing its own error page.
    pub unreachable: bool,
    pub ended: Option<BrowserError>,
    pub dialog: Option<Dialog>,
    /// A step is about to answer a dialog, so a warning before the page is left stays open.
    pub holds_leave_warning: bool,
    /// Our script's world in each frame.
    pub worlds: HashMap<String, World>,
    /// Each frame's loader, until its markup has been searched for closed shadow roots.
    pub unsearched: HashMap<String, String>,
    pub traffic: Traffic,
    pub chooser: Option<Chooser>,
    /// Where its moving picture goes.
    pub screen: Option<super::Screen>,
    pub dragged: Option<input::DragData>,
    /// Requests that were given credentials once; a second try would loop.
    pub authenticated: HashSet<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Navigation {
    /// The page asked for one, which may come to nothing.
    Asked(Instant),
    Started,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct World {
    pub number: i64,
    /// Unlike the number, never used again for another document.
    pub unique: Arc<str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Appearance {
    lines: Vec<Line>,
    new_page: bool,
    vanished: Vec<String>,
    fading: bool,
}

#[derive(Deserialize)]
struct Line {
    text: String,
    notice: bool,
    /// It may be gone before the step is pictured.
    pictured: bool,
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn is_about_a_reply(paused: &Value) -> bool {
    !paused["responseStatusCode"].is_null() || !paused["responseErrorReason"].is_null()
}

/// What names a page of an app: the path, and a route that stands after the `#`.
fn route_of(address: &str) -> [Option<&str>; 2] {
    let route = address.split_once('#').map(|(_, route)| route);
    let route = route.filter(|route| route.starts_with(['/', '!']));
    [Some(address), route].map(|part| part?.split(['?', '#']).next())
}

impl Tab {
    pub(super) fn hear(self: &Arc<Self>, name: &str, event: &Value) {
        match name.split('.').next() {
            Some("Page") => self.hear_page(name, event),
            Some("Network") => self.hear_network(name, event),
            Some("Target") => self.hear_target(name, event),
            Some("Runtime") => self.hear_runtime(name, event),
            _ => match name {
                fetch::EventRequestPaused::IDENTIFIER if is_about_a_reply(event) => {
                    self.overhear_reply(event)
                }
                fetch::EventRequestPaused::IDENTIFIER => self.vet_request(event),
                fetch::EventAuthRequired::IDENTIFIER => self.answer_challenge(event),
                input::EventDragIntercepted::IDENTIFIER => {
                    lock(&self.state).dragged = input::DragData::deserialize(&event["data"]).ok();
                }
                inspector::EventTargetCrashed::IDENTIFIER => {
                    lock(&self.state).ended = Some(BrowserError::Crashed)
                }
                DISCONNECTED => lock(&self.state).ended = Some(BrowserError::Closed),
                _ => {}
            },
        }
        self.context.changed.send_replace(());
    }

    pub(super) fn journal(&self, write: impl FnOnce(&mut Journal)) {
        write(&mut lock(&self.context.state).journal);
    }

    fn hear_page(&self, name: &str, event: &Value) {
        let in_main_frame = event["frameId"] == self.target.as_str();
        let state = || lock(&self.state);
        match name {
            page::EventFrameRequestedNavigation::IDENTIFIER
                if in_main_frame
                    && event["disposition"] == "currentTab"
                    && text(&event["url"]).starts_with("http") =>
            {
                state()
                    .navigation
                    .get_or_insert(Navigation::Asked(Instant::now()));
            }
            page::EventFrameStartedNavigating::IDENTIFIER if in_main_frame => {
                let same_document = text(&event["navigationType"]).ends_with("ameDocument");
                state().navigation = Some(if same_document {
                    Navigation::Asked(Instant::now())
                } else {
                    Navigation::Started
                });
            }
            page::EventFrameStoppedLoading::IDENTIFIER if in_main_frame => {
                state()
                    .navigation
                    .take_if(|navigation| matches!(navigation, Navigation::Started));
            }
            page::EventNavigatedWithinDocument::IDENTIFIER if in_main_frame => {
                let mut state = state();
                let address = text(&event["url"]).to_owned();
                if route_of(&address) != route_of(&state.address) {
                    state.traffic.page_changed();
                }
                state.address = address;
                state
                    .navigation
                    .take_if(|navigation| matches!(navigation, Navigation::Asked(_)));
            }
            page::EventFrameNavigated::IDENTIFIER => self.committed(&event["frame"]),
            page::EventWindowOpen::IDENTIFIER => {
                lock(&self.context.state).popup_asked =
                    Some((Instant::now(), text(&event["url"]).starts_with("http")));
            }
            page::EventFileChooserOpened::IDENTIFIER => {
                state().chooser = event["backendNodeId"].as_i64().map(|input| Chooser {
                    input,
                    takes_several: event["mode"] == "selectMultiple",
                })
            }
            page::EventScreencastFrame::IDENTIFIER => self.picture_cast(event),
            page::EventJavascriptDialogOpening::IDENTIFIER => self.dialog_opened(event),
            page::EventJavascriptDialogClosed::IDENTIFIER => state().dialog = None,
            _ => {}
        }
    }

    fn committed(&self, frame: &Value) {
        let mut state = lock(&self.state);
        let loader = text(&frame["loaderId"]).to_owned();
        state
            .unsearched
            .insert(text(&frame["id"]).to_owned(), loader.clone());
        if frame["id"] != self.target.as_str() {
            return;
        }
        let unreachable = frame["unreachableUrl"].as_str();
        state.unreachable = unreachable.is_some();
        state.address = format!(
            "{}{}",
            unreachable.unwrap_or(text(&frame["url"])),
            text(&frame["urlFragment"])
        );
        state.has_navigated |= state.address != "about:blank";
        if state.has_navigated {
            state.navigation = None;
        }
        state.traffic.keep_only(&loader);
        state.statuses.retain(|each, _| *each == loader);
        state.loader = loader;
    }

    fn hear_runtime(self: &Arc<Self>, name: &str, event: &Value) {
        match name {
            runtime::EventExecutionContextCreated::IDENTIFIER
                if event["context"]["name"] == script::WORLD =>
            {
                let context = &event["context"];
                let world = World {
                    number: context["id"].as_i64().unwrap_or_default(),
                    unique: text(&context["uniqueId"]).into(),
                };
                lock(&self.state)
                    .worlds
                    .insert(text(&context["auxData"]["frameId"]).to_owned(), world);
            }
            runtime::EventExecutionContextDestroyed::IDENTIFIER => {
                lock(&self.state)
                    .worlds
                    .retain(|_, world| event["executionContextUniqueId"] != *world.unique);
            }
            runtime::EventExecutionContextsCleared::IDENTIFIER => lock(&self.state).worlds.clear(),
            runtime::EventExceptionThrown::IDENTIFIER => {
                let details = &event["exceptionDetails"];
                let thrown = [
                    &details["exception"]["description"],
                    &details["exception"]["value"],
                    &details["text"],
                ];
                let message = thrown
                    .into_iter()
                    .find_map(Value::as_str)
                    .and_then(|message| message.lines().next());
                self.journal(|journal| {
                    note(
                        &mut journal.script_errors,
                        message.unwrap_or("an uncaught error"),
                    )
                });
            }
            runtime::EventConsoleApiCalled::IDENTIFIER if event["type"] == "error" => {
                let arguments = event["args"].as_array().into_iter().flatten();
                let words: Vec<&str> = arguments
                    .filter_map(|each| each["value"].as_str().or(each["description"].as_str()))
                    .collect();
                self.journal(|journal| note(&mut journal.console_errors, &words.join(" ")));
            }
            runtime::EventBindingCalled::IDENTIFIER
                if event["name"] == script::CLIPBOARD_BINDING =>
            {
                self.clipboard_used(text(&event["payload"]))
            }
            runtime::EventBindingCalled::IDENTIFIER => {
                if let Ok(appearance) = serde_json::from_str(text(&event["payload"])) {
                    self.text_appeared(appearance);
                }
            }
            _ => {}
        }
    }

    fn text_appeared(self: &Arc<Self>, appearance: Appearance) {
        let Appearance {
            mut lines,
            new_page,
            vanished,
            fading,
        } = appearance;
        let mut state = lock(&self.context.state);
        lines.retain(|line| line.notice || !new_page || !state.lines_before.contains(&line.text));
        lines.truncate(MOST_APPEARED_LINES.saturating_sub(state.journal.appeared.len()));
        let worth_a_picture = lines.iter().any(|line| line.pictured)
            && state.pictures_this_step < MOST_NOTICE_PICTURES;
        let picture = worth_a_picture.then(|| {
            state.pictures_this_step += 1;
            let tab = self.clone();
            let taken = tokio::spawn(async move {
                if fading {
                    tokio::time::sleep(FADE_IN).await;
                }
                tab.picture().await.ok()
            });
            taken.map(|picture| picture.ok().flatten()).boxed().shared()
        });
        let appeared = lines.into_iter().map(|Line { text, notice, .. }| Appeared {
            text,
            notice,
            picture: picture.clone(),
        });
        state.journal.appeared.extend(appeared);
        vanished
            .iter()
            .for_each(|line| note(&mut state.journal.vanished, line));
    }

    /// Keeps the tab on the allowed sites, and gives the extra headers to the app alone.
    fn vet_request(&self, event: &Value) {
        let id = text(&event["requestId"]).to_owned();
        let options = &self.context.options;
        let url = Url::parse(text(&event["request"]["url"])).ok();
        let leads_the_tab =
            event["resourceType"] == "Document" && event["frameId"] == self.target.as_str();
        if leads_the_tab
            && !url
                .as_ref()
                .is_some_and(|url| options.sites.allows_a_tab(url))
        {
            self.journal(|journal| note(&mut journal.blocked, text(&event["request"]["url"])));
            // "No content" leaves the tab on the page that it was on.
            self.tell(fetch::FulfillRequestParams::new(id, 204));
            return self.context.close_if_unused(self);
        }
        let intercept_response = match self.treatment_of(event) {
            Treatment::Answer(reply) => return self.answer_request(id, reply),
            Treatment::SendAndListen => Some(true),
            Treatment::Send => None,
        };
        let extra = &options.browser.headers;
        let headers = (!extra.is_empty() && url.is_some_and(|url| options.sites.is_the_app(&url)))
            .then(|| {
                let own = event["request"]["headers"]
                    .as_object()
                    .into_iter()
                    .flatten();
                own.filter(|(name, _)| {
                    !extra
                        .iter()
                        .any(|(replaced, _)| replaced.eq_ignore_ascii_case(name))
                })
                .map(|(name, value)| fetch::HeaderEntry::new(name, text(value)))
                .chain(
                    extra
                        .iter()
                        .map(|(name, value)| fetch::HeaderEntry::new(name, value)),
                )
                .collect()
            });
        self.tell(fetch::ContinueRequestParams {
            headers,
            intercept_response,
            ..fetch::ContinueRequestParams::new(id)
        });
    }

    fn answer_challenge(&self, event: &Value) {
        use fetch::AuthChallengeResponseResponse::{CancelAuth, ProvideCredentials};

        let (id, challenge) = (text(&event["requestId"]), &event["authChallenge"]);
        let options = &self.context.options;
        let login = if challenge["source"] == "Proxy" {
            self.context.proxy_login()
        } else {
            let is_the_app = Url::parse(text(&challenge["origin"]))
                .is_ok_and(|origin| options.sites.is_the_app(&origin));
            options.browser.basic_auth.clone().filter(|_| is_the_app)
        };
        let first_try = lock(&self.state)
            .authenticated
            .insert(format!("{id} {}", challenge["source"]));
        let (username, password) = login.filter(|_| first_try).unzip();
        let response = if username.is_some() {
            ProvideCredentials
        } else {
            CancelAuth
        };
        self.tell(fetch::ContinueWithAuthParams::new(
            id.to_owned(),
            fetch::AuthChallengeResponse {
                response,
                username,
                password,
            },
        ));
    }
}
