//! Lets the program listen to the requests that pages send the app, and answer some in the app's place.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::fetch;
use chromiumoxide::cdp::js_protocol::runtime;
use serde_json::Value;
use url::Url;

use super::events::text;
use super::{Result, Session, Tab};
use crate::basics::lock;

/// How many timers and promises back the cause of a request is followed.
const CAUSES_FOLLOWED: i64 = 8;

pub trait Tap: Send + Sync {
    fn asked(&self, request: &Asked) -> Treatment;
    /// For a request that it listens to.
    fn answered(&self, id: &str, reply: Reply);
    /// A timer that keeps going off has sent it. This may be told before or after `asked`.
    fn polled(&self, network_id: &str);
}

/// A page, form or script's request to the app.
pub struct Asked<'a> {
    pub id: &'a str,
    pub network_id: &'a str,
    pub method: &'a str,
    pub url: &'a Url,
    pub body: &'a str,
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: i64,
    pub headers: Vec<(String, String)>,
    /// With no content encoding.
    pub body: Vec<u8>,
}

pub enum Treatment {
    Send,
    SendAndListen,
    /// The app never hears of it.
    Answer(Reply),
}

impl Reply {
    pub fn header(&self, wanted: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let (_, value) = headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(value)
    }
}

impl Session {
    pub async fn tap(&self, tap: Arc<dyn Tap>) -> Result<()> {
        lock(&self.context.state).tap = Some(tap);
        for tab in self.tabs() {
            tab.tell(runtime::SetAsyncCallStackDepthParams::new(CAUSES_FOLLOWED));
            tab.call(self.context.interception()).await?;
        }
        Ok(())
    }
}

impl Tab {
    pub(super) fn treatment_of(&self, event: &Value) -> Treatment {
        let (tap, request) = (lock(&self.context.state).tap.clone(), &event["request"]);
        let is_work = matches!(text(&event["resourceType"]), "Document" | "XHR" | "Fetch");
        match (tap, Url::parse(text(&request["url"]))) {
            (Some(tap), Ok(url)) if is_work && self.goes_to_the_app(request) => tap.asked(&Asked {
                id: text(&event["requestId"]),
                network_id: text(&event["networkId"]),
                method: text(&request["method"]),
                url: &url,
                body: text(&request["postData"]),
            }),
            _ => Treatment::Send,
        }
    }

    pub(super) fn tell_tap_of_a_poll(&self, network_id: &str, initiator: &Value) {
        let causes = || std::iter::successors(initiator.get("stack"), |stack| stack.get("parent"));
        let count = |timer: &str| {
            causes()
                .filter(|cause| cause["description"] == timer)
                .count()
        };
        // A debounce is one time-out, or two.
        if count("setInterval") > 0 || count("setTimeout") > 2 {
            let tap = lock(&self.context.state).tap.clone();
            tap.iter().for_each(|tap| tap.polled(network_id));
        }
    }

    pub(super) fn answer_request(&self, id: String, reply: Reply) {
        let headers = reply.headers.iter();
        let headers = headers.map(|(name, value)| fetch::HeaderEntry::new(name, value));
        self.tell(fetch::FulfillRequestParams {
            response_headers: Some(headers.collect()),
            body: Some(BASE64_STANDARD.encode(&reply.body).into()),
            ..fetch::FulfillRequestParams::new(id, reply.status)
        });
    }

    /// Hands the tap a copy of the reply, and then lets the page have it.
    pub(super) fn overhear_reply(self: &Arc<Self>, event: &Value) {
        let headers = event["responseHeaders"].as_array().into_iter().flatten();
        let pair = |header: &Value| {
            (
                text(&header["name"]).to_owned(),
                text(&header["value"]).to_owned(),
            )
        };
        let mut reply = Reply {
            status: event["responseStatusCode"].as_i64().unwrap_or_default(),
            headers: headers.map(pair).collect(),
            body: Vec::new(),
        };
        let (tab, id) = (self.clone(), text(&event["requestId"]).to_owned());
        tokio::spawn(async move {
            let is_endless =
                (reply.header("content-type")).is_some_and(|kind| kind.contains("event-stream"));
            if (200..300).contains(&reply.status) && !is_endless {
                let wanted = fetch::GetResponseBodyParams::new(id.clone());
                let body = tab.context.connection.send(&tab.session, wanted).await;
                let body = body.unwrap_or_default();
                reply.body = match body["base64Encoded"] == true {
                    true => BASE64_STANDARD
                        .decode(text(&body["body"]))
                        .unwrap_or_default(),
                    false => text(&body["body"]).into(),
                };
            }
            let tap = lock(&tab.context.state).tap.clone();
            if let Some(tap) = tap.filter(|_| !is_endless) {
                tap.answered(&id, reply);
            }
            tab.tell(fetch::ContinueRequestParams::new(id));
        });
    }
}
