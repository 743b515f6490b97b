//! Tells the requests that a step set off from polling and streams, so that a page can be called settled.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tokio::time::Instant;

/// A read that takes longer may be a long poll, so only a thorough wait goes on for it.
const SLOW_READ: Duration = Duration::from_secs(3);
const SLOW_DECORATION: Duration = Duration::from_secs(1);
/// A page need not read a reply's body, and then no end is reported.
const UNREAD_BODY: Duration = Duration::from_millis(150);
/// Requests this soon after a step's input are its own, whatever they resemble.
const DIRECT: Duration = Duration::from_millis(150);
const SAME_REQUEST_REPEATS: u32 = 2;
const SAME_PATH_REPEATS: u32 = 5;

#[derive(Default)]
pub struct Traffic {
    open: HashMap<String, Request>,
    /// Within this step: for each request and path, how often it began again after one had ended.
    repeats: HashMap<String, Repeats>,
    polled: HashSet<String>,
    last_input: Option<Instant>,
}

#[derive(Default)]
struct Repeats {
    count: u32,
    one_ended: bool,
}

pub struct Request {
    pub method: String,
    pub url: String,
    pub kind: String,
    pub loader: String,
    keys: [String; 2],
    began: Instant,
    heard: Option<Instant>,
    background: bool,
}

impl Request {
    pub fn new(method: &str, url: &str, body: &str, kind: &str, loader: &str) -> Self {
        let path = url.split('?').next().unwrap_or(url);
        Self {
            keys: [
                format!("{method} {} {body}", without_stamps(url)),
                format!("{method} {path}?"),
            ],
            method: method.to_owned(),
            url: url.to_owned(),
            kind: kind.to_owned(),
            loader: loader.to_owned(),
            began: Instant::now(),
            heard: None,
            // A worker's script has no loader, and its end is reported to the worker.
            background: loader.is_empty()
                || !matches!(
                    kind,
                    "Document" | "Script" | "Stylesheet" | "XHR" | "Fetch" | "Image" | "Font"
                ),
        }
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
    }

    pub fn input_sent(&mut self) {
        self.last_input = Some(Instant::now());
    }

    pub fn began(&mut self, id: &str, mut request: Request) {
        if let Some(redirected) = self.open.get_mut(id) {
            (redirected.url, redirected.method) = (request.url, request.method);
            return;
        }
        if matches!(request.kind.as_str(), "XHR" | "Fetch" | "Image") {
            for (key, limit) in request
                .keys
                .iter()
                .zip([SAME_REQUEST_REPEATS, SAME_PATH_REPEATS])
            {
                let repeats = self.repeats.entry(key.clone()).or_default();
                repeats.count += u32::from(std::mem::take(&mut repeats.one_ended));
                if repeats.count >= limit {
                    self.polled.insert(key.clone());
                }
            }
            let direct = self
                .last_input
                .is_some_and(|input| input.elapsed() < DIRECT);
            let [same_request, same_path] = &request.keys;
            request.background |=
                self.polled.contains(same_request) || (!direct && self.polled.contains(same_path));
        }
        self.open.insert(id.to_owned(), request);
    }

    pub fn heard(&mut self, id: &str, is_stream: bool) -> Option<&Request> {
        let request = self.open.get_mut(id)?;
        request.heard = Some(Instant::now());
        request.background |= is_stream;
        Some(request)
    }

    pub fn ended(&mut self, id: &str) -> Option<Request> {
        let request = self.open.remove(id)?;
        for key in &request.keys {
            self.repeats.entry(key.clone()).or_default().one_ended = true;
        }
        Some(request)
    }

    /// The page has a new document, and the old one's requests will not be reported on.
    pub fn keep_only(&mut self, loader: &str) {
        self.open.retain(|_, request| request.loader == loader);
        self.repeats.clear();
        self.polled.clear();
    }

    /// What sent these requests has ended, and they will not be reported on.
    pub fn abandon(&mut self, loader: &str) {
        self.open.retain(|_, request| request.loader != loader);
    }

    /// When the last request that is worth waiting for stops being so.
    pub fn busy_until(&self, thorough: bool, limit: Duration) -> Option<Instant> {
        let awaited = self.open.values().filter(|request| !request.background);
        awaited
            .map(|request| request.patience_ends(thorough, limit))
            .max()
            .filter(|end| *end > Instant::now())
    }

    /// A change that the last input asked for and the app has not answered.
    pub fn unanswered_change(&self) -> Option<&Request> {
        let input = self.last_input?;
        self.open.values().find(|request| {
            !request.background
                && request.method != "GET"
                && request.heard.is_none()
                && request.began >= input
        })
    }
}

/// Drops the long numbers that pollers add to get past caches.
fn without_stamps(url: &str) -> String {
    url.split_inclusive(|c: char| !c.is_ascii_digit())
        .map(|part| {
            let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
            if part.len() - rest.len() >= 10 {
                rest
            } else {
                part
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: Duration = Duration::from_secs(10);

    fn get(url: &str) -> Request {
        Request::new("GET", url, "", "Fetch", "loader")
    }

    #[test]
    fn a_repeated_request_is_polling_but_its_neighbour_is_not() {
        let mut traffic = Traffic::default();
        for round in 0..2 {
            traffic.began("poll", get(&format!("/api?op=poll&t=179817599736{round}")));
            assert!(traffic.busy_until(false, LIMIT).is_some());
            traffic.ended("poll");
        }
        traffic.began("poll", get("/api?op=poll&t=1798175997369"));
        assert!(traffic.busy_until(true, LIMIT).is_none());
        traffic.began("save", get("/api?op=save"));
        assert!(traffic.busy_until(false, LIMIT).is_some());
    }

    #[test]
    fn the_same_request_once_a_step_is_never_polling() {
        let mut traffic = Traffic::default();
        for _ in 0..10 {
            traffic.step_began();
            traffic.began("save", get("/save"));
            assert!(traffic.busy_until(false, LIMIT).is_some());
            traffic.ended("save");
        }
    }
}
