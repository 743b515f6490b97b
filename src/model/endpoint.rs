//! Where requests go and the key that goes with them. Keeps that key out of all text that leaves.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use serde_json::Value;
use url::{Host, Url};

use super::ModelError;
use super::provider::Provider;
use crate::basics::pattern;

const HIDDEN: &str = "[key]";
/// Shorter keys are stand-ins such as `ollama` or `test`, which a reply may hold by chance.
const SHORTEST_REAL_KEY: usize = 12;
const LONGEST_QUOTE: usize = 400;

/// Has no `Debug`, so that the key cannot be printed by accident.
#[derive(Clone)]
pub struct Endpoint {
    pub base: Url,
    pub provider: Option<&'static Provider>,
    /// Where the key came from, or where one would go.
    pub key_variable: &'static str,
    pub key: Option<String>,
    pub account: Option<String>,
    /// Raised by the first request, not sooner, so that replays run without a key.
    pub missing_key: bool,
}

/// Makes a base address of what people paste: a trailing slash and a full route are dropped.
pub fn base_address(url: &Url, setting: &'static str) -> Result<Url, ModelError> {
    let bad = |why| Err(ModelError::BadAddress { setting, why });
    if !matches!(url.scheme(), "http" | "https") {
        return bad("it does not start with http:// or https://");
    }
    if !url.username().is_empty() || url.password().is_some() {
        return bad(
            "it holds a user name or password, and a key belongs in an environment variable",
        );
    }
    let path = url.path().trim_end_matches('/');
    let path = ["/chat/completions", "/responses"]
        .iter()
        .find_map(|route| path.strip_suffix(route))
        .unwrap_or(path);
    let mut base = url.clone();
    base.set_path(path);
    base.set_fragment(None);
    Ok(base)
}

/// An address without its query, which may hold a key, and without a trailing slash.
pub fn printable(url: &Url) -> String {
    let origin = url.origin().ascii_serialization();
    format!("{origin}{}", url.path().trim_end_matches('/'))
}

impl Endpoint {
    pub fn is_loopback(&self) -> bool {
        match self.base.host() {
            Some(Host::Domain(name)) => {
                name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
            }
            // Servers print 0.0.0.0 as their address, and people paste it.
            Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
            Some(Host::Ipv6(ip)) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
            None => false,
        }
    }

    pub fn headers(&self) -> Result<HeaderMap, ModelError> {
        let mut headers = HeaderMap::new();
        if let Some(key) = &self.key {
            headers.insert(
                AUTHORIZATION,
                secret_header("Bearer ", key, self.key_variable)?,
            );
        }
        if let Some((name, variable)) = self.provider.and_then(|provider| provider.account_header)
            && let Some(account) = &self.account
        {
            headers.insert(name, secret_header("", account, variable)?);
        }
        Ok(headers)
    }

    fn secrets(&self) -> Vec<String> {
        let in_query = self.base.query_pairs().filter_map(|(name, value)| {
            let name = name.to_lowercase();
            let is_secret = ["key", "token", "secret"]
                .iter()
                .any(|word| name.contains(word));
            (is_secret && !value.is_empty()).then(|| value.into_owned())
        });
        in_query.chain(self.key.clone()).collect()
    }

    /// Removes the key from every string of a reply.
    pub fn hide_key_in(&self, reply: &mut Value) {
        for secret in self.secrets() {
            if secret.len() >= SHORTEST_REAL_KEY {
                hide(reply, &secret);
            }
        }
    }

    /// Makes a server's text fit to print: one short line, with no key and no piece of one.
    pub fn quote(&self, text: &str) -> String {
        static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9_*+/=%-]+"));
        let secrets = self.secrets();
        let mut text = text.to_owned();
        for secret in secrets.iter().filter(|secret| secret.len() > 3) {
            text = text.replace(secret, HIDDEN);
        }
        let text = WORD.replace_all(&text, |found: &Captures<'_>| {
            let word = &found[0];
            let is_key =
                word.contains("***") || secrets.iter().any(|secret| overlaps(word, secret));
            if is_key { HIDDEN } else { word }.to_owned()
        });
        let words: Vec<_> = text
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty())
            .collect();
        let line = words.join(" ");
        match line.char_indices().nth(LONGEST_QUOTE) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None if line.is_empty() => "(nothing)".to_owned(),
            None => line,
        }
    }
}

fn secret_header(
    prefix: &str,
    secret: &str,
    variable: &'static str,
) -> Result<HeaderValue, ModelError> {
    let mut value = HeaderValue::from_str(&format!("{prefix}{secret}"))
        .ok()
        .filter(|_| secret.bytes().all(|byte| byte.is_ascii_graphic()))
        .ok_or(ModelError::BadVariable { variable })?;
    value.set_sensitive(true);
    Ok(value)
}

fn overlaps(word: &str, secret: &str) -> bool {
    let mut pieces = secret.as_bytes().windows(SHORTEST_REAL_KEY);
    word == secret
        || pieces.any(|piece| {
            word.as_bytes()
                .windows(piece.len())
                .any(|part| part == piece)
        })
}

fn hide(value: &mut Value, secret: &str) {
    match value {
        Value::String(text) if text.contains(secret) => *text = text.replace(secret, HIDDEN),
        Value::Array(items) => items.iter_mut().for_each(|item| hide(item, secret)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide(field, secret)),
        _ => {}
    }
}
