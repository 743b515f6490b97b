//! Tells the requests that a step set off from polling and streams, so that a page can be called settled,
//! and keeps those that the app failed.

mod operation;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use tokio::time::Instant;

pub use operation::Operation;

use super::Sent;
use crate::basics::{pattern, shorten};

/// A read that takes longer may be a long poll, so only a thorough wait goes on for it.
const SLOW_READ: Duration = Duration::from_secs(3);
const SLOW_DECORATION: Duration = Duration::from_secs(1);
/// A page need not read a reply's body, and then no end is reported.
const UNREAD_BODY: Duration = Duration::from_millis(150);
/// Requests this soon after a step's input are its own, whatever they resemble.
const DIRECT: Duration = Duration::from_millis(150);
const SAME_REQUEST_REPEATS: u32 = 2;
/// A poll with a cursor looks like a list that is fetched page by page, until it has gone on for this long.
const SAME_SHAPE_REPEATS: u32 = 20;
const MOST_FAILURES: usize = 50;

/// Numbers that pollers add to get past caches.
static STAMP: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]{10,}"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9a-f-]*[0-9][0-9a-f-]*"));
/// The addresses of libraries that keep a request open until they have news.
static LONG_POLL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)long[-_]?poll|transport=polling|/sockjs|/message-bus/|/cometd\b")
});

#[derive(Default)]
pub struct Traffic {
    open: HashMap<String, Request>,
    /// Within this step: for each request and shape, how often it began again after one had ended.
    repeats: HashMap<String, Repeats>,
    polled: HashSet<String>,
    /// The requests that have been served on this page.
    served: HashSet<String>,
    failures: Vec<(Request, String)>,
    last_input: Option<Instant>,
    step_began: Option<Instant>,
    /// The start of the step that led to this page. Earlier requests were another page's.
    page_began: Option<Instant>,
}

#[derive(Default)]
struct Repeats {
    count: u32,
    /// How long the one before took, if it has ended.
    one_ended: Option<Duration>,
}

/// A request as the browser announces it.
pub struct Outgoing<'a> {
    pub method: &'a str,
    pub url: &'a str,
    /// What tells its body from others.
    pub body: &'a str,
    pub operation: Operation,
    pub kind: &'a str,
    pub loader: &'a str,
    /// It goes to the app, and not to another site.
    pub is_own: bool,
}

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub url: String,
    kind: String,
    loader: String,
    is_own: bool,
    identity: String,
    /// The same without its numbers.
    shape: String,
    operation: Operation,
    began: Instant,
    heard: Option<Instant>,
    is_polled: bool,
    /// It is not expected to end, or its end is not reported.
    is_endless: bool,
}

impl Request {
    fn new(outgoing: &Outgoing) -> Self {
        let Outgoing {
            method,
            url,
            body,
            kind,
            loader,
            is_own,
            ..
        } = *outgoing;
        let whole = format!("{method} {url} {body}");
        Self {
            identity: STAMP.replace_all(&whole, "").into_owned(),
            shape: format!("like {}", NUMBER.replace_all(&whole, "")),
            operation: outgoing.operation.clone(),
            method: method.to_owned(),
            url: url.to_owned(),
            kind: kind.to_owned(),
            loader: loader.to_owned(),
            is_own,
            began: Instant::now(),
            heard: None,
            is_polled: false,
            // A worker's script has no loader, and its end is reported to the worker.
            is_endless: loader.is_empty() || LONG_POLL.is_match(url),
        }
    }

    pub fn describe(&self) -> String {
        format!("{} {}", self.method, shorten(&self.url, 200))
    }

    fn is_write(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    fn brings_content(&self) -> bool {
        !self.is_endless && matches!(self.kind.as_str(), "Document" | "Script" | "XHR" | "Fetch")
    }

    fn is_awaited(&self) -> bool {
        let decorates = matches!(self.kind.as_str(), "Stylesheet" | "Image" | "Font");
        !self.is_polled && (self.brings_content() || (decorates && !self.is_endless))
    }

    /// Whether it is work that the app does for this page.
    pub fn is_the_apps_work(&self) -> bool {
        self.is_own && self.brings_content() && !self.is_polled
    }

    fn path(&self) -> &str {
        self.url.split('?').next().unwrap_or_default()
    }

    /// When waiting for it ends at the latest.
    fn patience_ends(&self, thorough: bool, limit: Duration) -> Instant {
        match (self.kind.as_str(), self.heard) {
            ("Image" | "Font", _) => self.began + SLOW_DECORATION.min(limit),
            ("Fetch", Some(heard)) if !thorough => {
                (heard + UNREAD_BODY).min(self.began + SLOW_READ)
            }
            ("Fetch", Some(heard)) => (heard + SLOW_DECORATION).min(self.began + limit),
            _ if thorough || self.method != "GET" => self.began + limit,
            _ => self.began + SLOW_READ.min(limit),
        }
    }
}

impl Traffic {
    pub fn step_began(&mut self) {
        self.repeats.clear();
        self.step_began = Some(Instant::now());
    }

    /// What follows input is its answer, however often that is so, as when a list is scrolled page by page.
    pub fn input_sent(&mut self) {
        self.last_input = Some(Instant::now());
        self.repeats.clear();
    }

    /// Gives what it asks of a server.
    pub fn began(&mut self, id: &str, outgoing: &Outgoing) -> Sent {
        if let Some(redirected) = self.open.get_mut(id) {
            (redirected.url, redirected.method) = (outgoing.url.into(), outgoing.method.into());
            redirected.is_own |= outgoing.is_own;
            return Sent::Nothing;
        }
        let mut request = Request::new(outgoing);
        if matches!(outgoing.kind, "XHR" | "Fetch" | "Image") {
            self.count_repeat(&request.identity, SAME_REQUEST_REPEATS);
            self.count_repeat(&request.shape, SAME_SHAPE_REPEATS);
            let direct = self.last_input.is_some_and(|at| at.elapsed() < DIRECT);
            request.is_polled = self.polled.contains(&request.identity)
                || (!direct && self.polled.contains(&request.shape));
        }
        let sent = match request.is_write() {
            _ if request.is_polled || !request.brings_content() => Sent::Nothing,
            true => Sent::Write,
            false => Sent::Read,
        };
        self.open.insert(id.to_owned(), request);
        sent
    }

    fn count_repeat(&mut self, key: &str, limit: u32) {
        let repeats = self.repeats.entry(key.to_owned()).or_default();
        let Some(took) = repeats.one_ended.take() else {
            return;
        };
        repeats.count += 1;
        if repeats.count >= limit || took >= SLOW_READ {
            self.polled.insert(key.to_owned());
        }
    }

    pub fn heard(&mut self, id: &str, is_stream: bool) -> Option<&Request> {
        let request = self.open.get_mut(id)?;
        request.heard = Some(Instant::now());
        request.is_endless |= is_stream;
        Some(request)
    }

    /// A success makes good an earlier failure of the same request, or of an earlier step's write with other values.
    pub fn served(&mut self, id: &str) {
        let Some(request) = self.open.get(id).filter(|each| each.brings_content()) else {
            return;
        };
        self.failures.retain(|(failed, _)| {
            let is_written_anew = request.is_write()
                && (&failed.method, failed.path()) == (&request.method, request.path())
                && failed.operation == request.operation
                && Some(failed.began) < self.step_began;
            failed.identity != request.identity && !is_written_anew
        });
        self.served.insert(request.identity.clone());
    }

    /// It was answered with a 5xx, or lost. Gives the whole account.
    pub fn failed(&mut self, id: &str, how: &str) -> Option<String> {
        let request = self.open.get(id)?;
        let account = format!("{} {how}", request.describe());
        if request.is_own && request.brings_content() {
            self.failures
                .retain(|(earlier, _)| earlier.identity != request.identity);
            self.failures.push((request.clone(), account.clone()));
            self.failures
                .drain(..self.failures.len().saturating_sub(MOST_FAILURES));
        }
        Some(account)
    }

    pub fn ended(&mut self, id: &str) -> Option<Request> {
        let request = self.open.remove(id)?;
        for key in [&request.identity, &request.shape] {
            self.repeats.entry(key.clone()).or_default().one_ended = Some(request.began.elapsed());
        }
        Some(request)
    }

    /// The document shows another page of the app.
    pub fn page_changed(&mut self) {
        self.page_began = self.step_began;
    }

    /// The page has a new document, and the old one's requests will not be reported on.
    pub fn keep_only(&mut self, loader: &str) {
        self.open.retain(|_, request| request.loader == loader);
        self.repeats.clear();
        self.polled.clear();
        self.served.clear();
        self.page_changed();
    }

    /// What sent these requests has ended, and they will not be reported on.
    pub fn abandon(&mut self, loader: &str) {
        self.open.retain(|_, request| request.loader != loader);
    }

    /// When the last request that is worth waiting for stops being so.
    pub fn busy_until(&self, thorough: bool, limit: Duration) -> Option<Instant> {
        let awaited = self.open.values().filter(|request| request.is_awaited());
        awaited
            .map(|request| request.patience_ends(thorough, limit))
            .max()
            .filter(|end| *end > Instant::now())
    }

    /// The writes that the last input asked for and that have not been answered, to any site.
    pub fn unanswered_writes(&self) -> impl Iterator<Item = &Request> {
        self.open.values().filter(|request| {
            request.is_awaited()
                && request.is_write()
                && request.heard.is_none()
                && self.last_input.is_some_and(|input| request.began >= input)
        })
    }

    /// Work for this page that the app has not finished. `being_read` are the addresses whose bodies the page awaits.
    pub fn unfinished(&self, being_read: &[String]) -> Option<&Request> {
        self.open.values().find(|request| {
            let is_ignored = request.kind == "Fetch"
                && request.heard.is_some()
                && !being_read.contains(&request.url);
            let is_current = request.is_write() || Some(request.began) >= self.page_began;
            request.is_the_apps_work() && is_current && !is_ignored
        })
    }

    /// Work for this page or step that the app failed. A poll that has worked before is only noise.
    pub fn failure(&self) -> Option<&str> {
        let is_noise = |request: &Request| {
            self.polled.contains(&request.identity) && self.served.contains(&request.identity)
        };
        let (_, account) = (self.failures.iter())
            .find(|(request, _)| Some(request.began) >= self.page_began && !is_noise(request))?;
        Some(account)
    }
}

#[cfg(test)]
mod tests;
