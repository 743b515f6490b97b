//! Keeps a tab's traffic and journal in step with the browser's network events.

use chromiumoxide::cdp::browser_protocol::network;
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::events::text;
use super::journal::note;
use super::traffic::{Operation, Outgoing};
use super::{Sent, Tab};
use crate::basics::lock;

impl Tab {
    pub(super) fn hear_network(&self, name: &str, event: &Value) {
        let id = text(&event["requestId"]);
        match name {
            network::EventRequestWillBeSent::IDENTIFIER => self.request_began(id, event),
            network::EventResponseReceived::IDENTIFIER => self.request_answered(id, event),
            network::EventDataReceived::IDENTIFIER => {
                lock(&self.state).traffic.heard(id, false);
            }
            network::EventLoadingFinished::IDENTIFIER => {
                lock(&self.state).traffic.ended(id);
            }
            network::EventLoadingFailed::IDENTIFIER => {
                let error = match text(&event["errorText"]) {
                    "" => {
                        format!("blocked: {}", text(&event["blockedReason"]))
                    }
                    error => error.to_string(),
                };
                if event["canceled"] != true && !error.ends_with("ERR_HTTP_RESPONSE_CODE_FAILURE") {
                    self.request_failed(id, &format!("was lost ({error})"));
                }
                lock(&self.state).traffic.ended(id);
            }
            network::EventWebSocketFrameSent::IDENTIFIER => self.note_sent(Sent::Write),
            _ => {}
        }
    }

    fn note_sent(&self, sent: Sent) {
        self.journal(|journal| journal.sent = journal.sent.max(sent));
    }

    fn request_began(&self, id: &str, event: &Value) {
        let request = &event["request"];
        let url = text(&request["url"]);
        if !url.starts_with("http") {
            return;
        }
        self.tell_tap_of_a_poll(id, &event["initiator"]);
        let is_own = self.goes_to_the_app(request);
        // A long body is not reported, and must not pass for the same as another.
        let unseen_body = (request["hasPostData"] == true).then(|| letters_for(id));
        let body = (request["postData"].as_str().or(unseen_body.as_deref())).unwrap_or_default();
        let outgoing = Outgoing {
            method: text(&request["method"]),
            body,
            operation: self.operation_of(request, body),
            kind: text(&event["type"]),
            loader: text(&event["loaderId"]),
            url,
            is_own,
        };
        let sent = lock(&self.state).traffic.began(id, &outgoing);
        self.note_sent(sent);
    }

    fn operation_of(&self, request: &Value, body: &str) -> Operation {
        let headers = &request["headers"];
        if request["method"] == "GET" {
            return Operation::default();
        }
        // A form with a file or a long text is not reported either, and its path says enough.
        let is_a_form = (headers.as_object().into_iter().flatten()).any(|(name, value)| {
            name.eq_ignore_ascii_case("content-type") && text(value).contains("form")
        });
        let body = if is_a_form {
            text(&request["postData"])
        } else {
            body
        };
        let typed = &lock(&self.context.state).typed;
        Operation::of(text(&request["url"]), headers, body, typed)
    }

    /// A request that carries a login goes to the app's own API, wherever that is hosted.
    pub(super) fn goes_to_the_app(&self, request: &Value) -> bool {
        let mut headers = request["headers"].as_object().into_iter().flatten();
        headers.any(|(name, _)| name.eq_ignore_ascii_case("authorization"))
            || Url::parse(text(&request["url"])).is_ok_and(|url| self.is_own_site(&url))
    }

    fn is_own_site(&self, url: &Url) -> bool {
        let here = Url::parse(&self.address()).ok();
        self.context.options.sites.is_named(url)
            || here.is_some_and(|here| here.host() == url.host())
    }

    fn request_answered(&self, id: &str, event: &Value) {
        let status = event["response"]["status"].as_u64().unwrap_or_default();
        let is_stream = event["response"]["mimeType"] == "text/event-stream";
        let mut state = lock(&self.state);
        if event["type"] == "Document" && event["frameId"] == self.target.as_str() {
            let loader = text(&event["loaderId"]).to_owned();
            state.statuses.insert(loader, status);
        }
        let Some(request) = state.traffic.heard(id, is_stream).cloned() else {
            return;
        };
        if status < 500 {
            state.traffic.served(id);
        }
        drop(state);
        if request.is_the_apps_work() {
            self.journal(|journal| journal.last_answer = Some(Instant::now()));
        }
        let how = format!("was answered with {status}");
        match status {
            _ if request.url.ends_with("/favicon.ico") => {}
            500.. => self.request_failed(id, &how),
            400.. => {
                let account = format!("{} {how}", request.describe());
                self.journal(|journal| note(&mut journal.refused_requests, &account));
            }
            _ => {}
        }
    }

    fn request_failed(&self, id: &str, how: &str) {
        let account = lock(&self.state).traffic.failed(id, how);
        if let Some(account) = account {
            self.journal(|journal| note(&mut journal.failed_requests, &account));
        }
    }
}

/// The id without digits, which are left out when requests are compared.
fn letters_for(id: &str) -> String {
    let letter = |byte: u8| char::from(b'g' + byte % 20);
    id.bytes().map(letter).collect()
}

/// Why the app cannot be reached, given the network's error.
pub fn unreachable_app(url: &url::Url, error: &str) -> String {
    let is_upgraded = url.scheme() == "http" && error.starts_with("net::ERR_SSL");
    let fix = if error.starts_with("net::ERR_CERT") {
        "pass --accept-self-signed if you trust it"
    } else if is_upgraded {
        "Chromium insists on HTTPS for some names, such as app, dev and all that end in .app or .dev, so give the host another name, such as web"
    } else {
        "is it running?"
    };
    format!("the app at {url} cannot be reached ({error}); {fix}")
}
