//! Knows what must not be written down, and masks it in any text.

use std::cmp::Reverse;
use std::fmt::Write;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::{NoExpand, Regex};
use url::Url;

use crate::basics::{environment_variable, pattern, percent_decoded};
use crate::config::Settings;
use crate::spec::Test;
use crate::steps::Text;

/// Shorter values turn up in other text by chance.
const SHORTEST: usize = 4;
/// The same for a part of a value: a word of a header, or what is left where a quotation was cut.
const SHORTEST_PART: usize = 6;
/// A longer secret is known by its start, and masked to the end of its word.
const LONGEST_SPELT: usize = 400;
const HIDDEN: &str = "(hidden)";

static PASSWORD_IN_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(://[^/\s:@"]*:)[^/\s"]+@"#));

#[derive(Default)]
pub struct Secrets(Vec<Secret>);

struct Secret {
    value: String,
    /// What is written in its place.
    mask: String,
    spellings: Regex,
}

impl Secrets {
    /// The logins and tokens of the settings, and the environment's values that the test names.
    pub fn of(settings: &Settings, test: &Test) -> Self {
        Self::of_all(settings, [test])
    }

    pub fn of_all<'a>(settings: &Settings, tests: impl IntoIterator<Item = &'a Test>) -> Self {
        let with_flows = tests
            .into_iter()
            .flat_map(|test| test.signed_in_by.as_deref().into_iter().chain([test]));
        let wording = Text(Vec::from_iter(with_flows.map(Test::wording_and_cells)).join("\n"));
        let named = wording.placeholders().into_iter().filter_map(|name| {
            let value = environment_variable(name.strip_prefix("env.")?)?;
            Some((value, format!("{{{name}}}")))
        });
        let hidden = in_settings(settings).into_iter();
        Self::new(named.chain(hidden.map(|value| (value, HIDDEN.to_owned()))))
    }

    fn new(values_and_masks: impl IntoIterator<Item = (String, String)>) -> Self {
        let secret = |(value, mask): (String, String)| {
            let value = value.trim().to_owned();
            (value.chars().count() >= SHORTEST).then(|| Secret {
                spellings: spellings_of(&value),
                value,
                mask,
            })
        };
        let mut secrets: Vec<Secret> = values_and_masks.into_iter().filter_map(secret).collect();
        // One may hold another.
        secrets.sort_by_key(|secret| Reverse(secret.value.len()));
        Self(secrets)
    }

    pub fn masked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.0 {
            let whole = secret.spellings.replace_all(&text, NoExpand(&secret.mask));
            text = secret.masked_at_cuts(&whole);
        }
        let hidden = format!("${{1}}{HIDDEN}@");
        PASSWORD_IN_ADDRESS.replace_all(&text, hidden).into_owned()
    }

    pub fn mask_all<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            *text = self.masked(text);
        }
    }
}

impl Secret {
    /// A quotation that was shortened with "…" may end or begin in the middle of the value.
    fn masked_at_cuts(&self, text: &str) -> String {
        let cuts = || self.value.char_indices().map(|(at, _)| at);
        let is_telling = |part: &&str| part.len() >= SHORTEST_PART;
        let mut pieces: Vec<String> = text.split('…').map(str::to_owned).collect();
        for after in 1..pieces.len() {
            let mut starts = cuts().rev().map(|at| &self.value[..at]).filter(is_telling);
            if let Some(rest) = starts.find_map(|start| pieces[after - 1].strip_suffix(start)) {
                pieces[after - 1] = format!("{rest}{}", self.mask);
            }
            let mut ends = cuts().map(|at| &self.value[at..]).filter(is_telling);
            if let Some(rest) = ends.find_map(|end| pieces[after].strip_prefix(end)) {
                pieces[after] = format!("{}{rest}", self.mask);
            }
        }
        pieces.join("…")
    }
}

/// The value with any of its signs escaped for an address, a form, JSON or HTML.
fn spellings_of(value: &str) -> Regex {
    let mut source = String::new();
    for char in value.chars().take(LONGEST_SPELT) {
        if char.is_ascii_alphanumeric() {
            source.push(char);
            continue;
        }
        let plain = char.to_string();
        let percent: String = plain
            .bytes()
            .map(|byte| format!("%(?:25)?{byte:02x}"))
            .collect();
        let others = match char {
            _ if char.is_whitespace() => r"|\s*|\+|\\[nrt]",
            '&' | '<' | '>' | '"' | '\'' => r"|&#?\w+;",
            _ => "",
        };
        let (plain, code) = (regex::escape(&plain), u32::from(char));
        let _ = write!(
            source,
            r"(?:(?i:{percent}|\\u{code:04x}){others}|\\?{plain})"
        );
    }
    if value.chars().count() > LONGEST_SPELT {
        source.push_str(r#"[^\s"]*"#);
    }
    pattern(&source)
}

fn in_settings(settings: &Settings) -> Vec<String> {
    let browser = &settings.browser;
    let mut secrets = Vec::new();
    let mut logins: Vec<(String, String)> = browser.basic_auth.iter().cloned().collect();
    let remote_browser = browser
        .program
        .as_ref()
        .and_then(|program| program.to_str());
    let services = [remote_browser, browser.proxy.as_deref()];
    let services = services.into_iter().flatten().flat_map(Url::parse);
    let services: Vec<Url> = services.chain(settings.mail.server.clone()).collect();
    for url in services.iter().chain(&settings.base_url) {
        let values = url.query_pairs().map(|(_, value)| value.into_owned());
        secrets.extend(values.filter(|value| value.len() >= SHORTEST_PART));
    }
    for url in services.iter().chain(&settings.base_url) {
        let login = |password| (percent_decoded(url.username()), percent_decoded(password));
        logins.extend(url.password().map(login));
    }
    for (user, password) in logins {
        secrets.push(BASE64_STANDARD.encode(format!("{user}:{password}")));
        secrets.push(password);
    }
    for (_, value) in &browser.headers {
        // An app echoes the token of "Bearer TOKEN", or one cookie's value, alone.
        let parts = value.split(';').filter_map(|part| {
            let part = part.trim().split_once([' ', '='])?.1.trim();
            (part.len() >= SHORTEST_PART).then(|| part.to_owned())
        });
        secrets.extend(parts.chain([value.clone()]));
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_however_it_is_spelt_or_cut() {
        let secrets = Secrets::new([("blue sky/9é\"x$1".to_owned(), "{env.KEY}".to_owned())]);
        for (text, masked) in [
            ("it is blue sky/9é\"x$1.", "it is {env.KEY}."),
            ("/?k=blue+sky%2F9%C3%A9%22x%241&a=1", "/?k={env.KEY}&a=1"),
            (
                "/?to=blue%2520sky%252f9%25c3%25a9%2522x$1",
                "/?to={env.KEY}",
            ),
            (r#"{"k":"blue sky\/9\u00e9\"x$1"}"#, r#"{"k":"{env.KEY}"}"#),
            ("<p>blue sky/9é&quot;x$1", "<p>{env.KEY}"),
            ("it says blue sky/…", "it says {env.KEY}…"),
            ("…y/9é\"x$1 is wrong", "…{env.KEY} is wrong"),
            ("the blue sky", "the blue sky"),
            (
                "at http://kim:pw@shop.test/a@b",
                "at http://kim:(hidden)@shop.test/a@b",
            ),
        ] {
            assert_eq!(secrets.masked(text), masked);
        }
    }

    #[test]
    fn logins_headers_and_tokens_of_the_settings_are_secrets() {
        let mut settings = Settings::default();
        settings.browser.basic_auth = Some(("kim".into(), "open-sesame".into()));
        settings.browser.headers = vec![("Authorization".into(), "Bearer made-up-token".into())];
        settings.browser.program = Some("ws://grid.test/?token=grid-ticket".into());
        let hidden = in_settings(&settings).into_iter();
        let secrets = Secrets::new(hidden.map(|value| (value, HIDDEN.to_owned())));
        assert_eq!(
            secrets
                .masked("open-sesame, Basic a2ltOm9wZW4tc2VzYW1l, made-up-token, grid-ticket, kim"),
            "(hidden), Basic (hidden), (hidden), (hidden), kim"
        );
    }
}
