//! Reads a provider's error, in whichever shape it comes, and sorts it by what can be done about it.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex::Regex;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::message::read_arguments;
use super::quirks::Quirk;
use crate::basics::pattern;

/// Tokens enough for a few tool calls.
const LEAST_OUTPUT: u64 = 1000;

#[derive(Debug)]
pub struct Refusal {
    pub kind: Kind,
    /// The provider's words. They may hold the key.
    pub said: String,
    /// How long the provider asks us to wait.
    pub wait: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A differently shaped request may work.
    Quirk(Quirk),
    RateLimited,
    DailyQuota,
    Unavailable,
    /// The server could not read the model's own output.
    BrokenToolCall,
    /// The reply reached the limit on its length before a call was complete.
    CutShort,
    Overflow,
    NoCredit,
    Key,
    NotFound,
    NoTools,
    Filtered,
    Other,
}

impl Refusal {
    /// `None` for a success. `body` is a JSON string if the server sent no JSON.
    pub fn read(status: u16, headers: &HeaderMap, body: &Value) -> Option<Self> {
        // Gemini wraps its errors in an array.
        let body = body.get(0).unwrap_or(body);
        let choice = &body["choices"][0];
        let wrapped = [&body["error"], &choice["error"]]
            .into_iter()
            .find(|error| error.is_object() || error.as_str().is_some_and(|text| !text.is_empty()));
        let error = wrapped.unwrap_or(body);
        let status = match status {
            200..300 if wrapped.is_some() || body["object"] == "error" => error["code"]
                .as_u64()
                .and_then(|code| u16::try_from(code).ok())
                .unwrap_or(502),
            200..300 => return Self::unfinished(body),
            _ => status,
        };
        let said = words_of(error);
        let labels = labels_of(error);
        Some(Self {
            kind: sort(
                status,
                &format!("{said} {}", labels.join(" ")).to_lowercase(),
            ),
            said: if said.trim().is_empty() {
                format!("status {status}")
            } else {
                said
            },
            wait: asked_wait(headers, error),
        })
    }

    /// A limit on the reply's length under which the account may cover the request.
    pub fn output_that_fits(&self) -> Option<u64> {
        static AFFORDED: LazyLock<Regex> = LazyLock::new(|| pattern("can only afford ([0-9]+)"));
        match self.kind {
            Kind::NoCredit => {
                let afforded = AFFORDED.captures(&self.said)?[1].parse().ok();
                afforded.filter(|tokens| *tokens >= LEAST_OUTPUT)
            }
            // Groq counts the longest reply against the allowance for a minute.
            Kind::Overflow => self.said.contains("service tier").then_some(LEAST_OUTPUT),
            _ => None,
        }
    }

    /// A reply that broke off, with no error to say why.
    fn unfinished(body: &Value) -> Option<Self> {
        let reason = body["choices"][0]["finish_reason"]
            .as_str()
            .or(body["incomplete_details"]["reason"].as_str())?;
        let kind = match reason {
            "error" => Kind::Unavailable,
            "model_length" => Kind::Overflow,
            "length" | "max_output_tokens" if !has_a_whole_call(body) => Kind::CutShort,
            _ if reason.contains("MALFORMED_FUNCTION_CALL") => Kind::BrokenToolCall,
            _ if reason.starts_with("content_filter") => Kind::Filtered,
            _ => return None,
        };
        Some(Self {
            kind,
            said: format!("the reply ended with \"{reason}\""),
            wait: None,
        })
    }
}

fn has_a_whole_call(body: &Value) -> bool {
    let in_chat = body["choices"][0]["message"]["tool_calls"].as_array();
    let in_chat = in_chat.into_iter().flatten().map(|call| &call["function"]);
    let mut calls = in_chat.chain(body["output"].as_array().into_iter().flatten());
    calls.any(|call| call["name"].is_string() && read_arguments(&call["arguments"]).is_ok())
}

/// Its codes, and the names of the quotas that it cites.
fn labels_of(error: &Value) -> Vec<&str> {
    let codes = ["/code", "/type", "/param", "/details/error_code"].into_iter();
    let details = error["details"].as_array().into_iter().flatten();
    let violations = details.filter_map(|detail| detail["violations"].as_array());
    let quotas = violations.flatten().map(|violation| &violation["quotaId"]);
    let labels = codes.filter_map(|path| error.pointer(path)).chain(quotas);
    labels.filter_map(Value::as_str).collect()
}

/// Only the provider's own words: errors also quote the request, whose page could say anything.
fn words_of(error: &Value) -> String {
    let join = |parts: Vec<String>, separator| {
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        parts.join(separator)
    };
    match error {
        Value::String(text) => text.clone(),
        Value::Array(items) => join(items.iter().map(words_of).collect(), " "),
        Value::Object(_) => {
            let paths = ["/loc", "/msg", "/message", "/detail", "/metadata/raw"];
            join(
                paths
                    .iter()
                    .filter_map(|path| error.pointer(path))
                    .map(words_of)
                    .collect(),
                ": ",
            )
        }
        _ => String::new(),
    }
}

fn sort(status: u16, text: &str) -> Kind {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    if status == 402
        || has(&[
            "insufficient_quota",
            "credit_balance",
            "credit balance",
            "spend_limit",
            "usage_limit",
            "usage limits",
        ])
    {
        Kind::NoCredit
    } else if status == 413 || has(&["request too large"]) {
        // Also sent as a 429, when one request is above the allowance for a whole minute.
        Kind::Overflow
    } else if status == 429 && has(&["perday", "per day", "per-day"]) {
        Kind::DailyQuota
    } else if status == 429 || has(&["rate_limit"]) {
        Kind::RateLimited
    } else if has(&["content_filter", "requires moderation"]) {
        Kind::Filtered
    } else if matches!(status, 401 | 403) || has(&["api key not valid", "valid api key"]) {
        Kind::Key
    } else if has(&[
        "context length",
        "context_length_exceeded",
        "context window",
        "context size",
        "prompt is too long",
        "input token count",
        "reduce the length",
        "maximum model length",
    ]) {
        Kind::Overflow
    } else if has(&[
        "tool_use_failed",
        "error parsing tool call",
        "failed to parse input at pos",
    ]) {
        Kind::BrokenToolCall
    } else if has(&[
        "--jinja",
        "--tool-call-parser",
        "not support tools",
        "that support tool use",
    ]) {
        Kind::NoTools
    } else if let Some(quirk) = Quirk::named_in(text).filter(|_| status <= 501) {
        // Includes 500, with which llama.cpp refuses pictures, and OpenRouter's 404.
        Kind::Quirk(quirk)
    } else if matches!(status, 404 | 405 | 501) {
        Kind::NotFound
    } else if matches!(status, 408 | 409 | 500..) {
        Kind::Unavailable
    } else {
        Kind::Other
    }
}

fn asked_wait(headers: &HeaderMap, error: &Value) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let in_body = || {
        let mut details = error["details"].as_array()?.iter();
        details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
    };
    header("retry-after-ms")
        .and_then(|text| Some(seconds(text)? / 1000))
        .or_else(|| seconds(header("retry-after")?))
        .or_else(|| {
            let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        })
        .or_else(in_body)
}
