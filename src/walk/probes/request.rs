//! Turns a `send` step into requests: its values stay text wherever they stand, and the site limit applies.

use std::fmt::Write;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use url::Url;

use super::{Attachment, Exchange, Prober};
use crate::basics::{pattern, shorten};
use crate::browser::{Session, Sites};
use crate::config::BrowserSettings;
use crate::probe::{Gate, Http, ProbeError, Request, Response};
use crate::steps::{Method, Repeat, RequestOptions, Text};
use crate::walk::Stop;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
/// Of each body, in the file of a repeated request.
const MOST_CHARACTERS_OF_A_REPEAT: usize = 4000;

static FORM_BODY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w.\[\]%-]+="));

fn in_address(value: &str) -> String {
    utf8_percent_encode(value, RESERVED).to_string()
}

fn in_json(value: &str) -> String {
    let quoted = serde_json::Value::from(value).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The placeholder that the text begins with.
fn leading_name(text: &Text) -> Option<String> {
    let name = text.placeholders().into_iter().next()?;
    text.0.starts_with(&format!("{{{name}}}")).then_some(name)
}

/// Goes by what the test wrote; by the value only if a placeholder is all that it wrote.
fn kind_of(written: &str) -> &'static str {
    if written.trim_start().starts_with(['{', '[']) {
        JSON
    } else if FORM_BODY.is_match(written) {
        FORM
    } else {
        "text/plain; charset=utf-8"
    }
}

struct SiteGate<'a> {
    sites: Sites,
    settings: &'a BrowserSettings,
    cookies_of: Option<&'a Session>,
}

impl Gate for SiteGate<'_> {
    async fn admit(&self, url: &Url) -> Result<Vec<(String, String)>, ProbeError> {
        if !self.sites.allows(url) {
            let host = url.host_str().unwrap_or(url.scheme());
            return Err(ProbeError::Refused(format!(
                "it leads to {host}, which is another site; pass --allow-site {host} to allow that"
            )));
        }
        let mut headers = Vec::new();
        if self.sites.is_the_app(url) {
            headers.clone_from(&self.settings.headers);
            if let Some((user, password)) = &self.settings.basic_auth {
                let login = BASE64_STANDARD.encode(format!("{user}:{password}"));
                headers.push(("Authorization".to_owned(), format!("Basic {login}")));
            }
        }
        if let Some(session) = self.cookies_of {
            let cookies = session.cookie_header(url).await;
            let cookies = cookies.map_err(|error| ProbeError::Refused(error.to_string()))?;
            headers.extend(cookies.map(|cookies| ("Cookie".to_owned(), cookies)));
        }
        Ok(headers)
    }
}

impl Prober<'_> {
    /// A placeholder at the very start is an address or a body of its own, and is left as it is.
    fn expand_escaped(&self, text: &Text, escape: fn(&str) -> String) -> Result<String, Stop> {
        let leading = leading_name(text);
        let value = |name: &str| {
            let value = self.values.get(name)?;
            Some(if leading.as_deref() == Some(name) {
                value
            } else {
                escape(&value)
            })
        };
        text.expand(&value).or_else(|_| self.values.expand(text))
    }

    fn request(
        &self,
        method: Method,
        address: &Text,
        options: &RequestOptions,
    ) -> Result<Request, Stop> {
        let mut headers = Vec::new();
        for header in &options.headers {
            let line = self.values.expand(header)?;
            let (name, value) = line.split_once(':').ok_or_else(|| {
                Stop::Refused(format!("{header} is no header; write \"Name: value\""))
            })?;
            headers.push((name.trim().to_owned(), value.trim().to_owned()));
        }
        let mut body = None;
        if let Some(text) = &options.body {
            let given = headers
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
            let kind = match given {
                Some((_, kind)) => kind.to_lowercase(),
                None => {
                    let written = if leading_name(text).is_some() {
                        self.values.expand(text)?
                    } else {
                        text.0.clone()
                    };
                    headers.push(("Content-Type".to_owned(), kind_of(&written).to_owned()));
                    kind_of(&written).to_owned()
                }
            };
            let escape = match kind {
                kind if kind.contains("json") => in_json,
                kind if kind.contains(FORM) => in_address,
                _ => str::to_owned,
            };
            body = Some(self.expand_escaped(text, escape)?);
        }
        Ok(Request {
            method: method.0,
            url: self
                .page
                .setup
                .address_of(self.values, &self.expand_escaped(address, in_address)?)?,
            follow_redirects: !options.stop_at_redirect,
            headers,
            body,
        })
    }

    pub(super) async fn send(
        &mut self,
        method: Method,
        address: &Text,
        options: &RequestOptions,
    ) -> Result<(), Stop> {
        // A check must never take an older response for this one's.
        self.probes.exchange = None;
        let request = self.request(method, address, options)?;
        let settings = self.page.setup.settings();
        let http = match self.probes.http.take() {
            Some(http) => http,
            None => Http::new(&settings.browser, settings.step_timeout)?,
        };
        let gate = SiteGate {
            sites: self
                .page
                .setup
                .sites(&self.page.setup.entry_url(self.values)?),
            settings: &settings.browser,
            cookies_of: options
                .browser_cookies
                .then(|| self.page.session())
                .transpose()?,
        };
        let Repeat { times, at_once } = options.repeat.unwrap_or(Repeat {
            times: 1,
            at_once: false,
        });
        let mut responses = Vec::new();
        if at_once {
            // None is dropped half-way, or it could land after the clean-up.
            let all =
                futures::future::join_all((0..times).map(|_| http.send(&request, &gate))).await;
            responses = all.into_iter().collect::<Result<_, _>>()?;
        }
        while responses.len() < times {
            responses.push(http.send(&request, &gate).await?);
        }
        self.probes.http = Some(http);
        let text = transcript(&responses);
        let attachment = Attachment {
            label: format!("Request and response of step {}", self.log.steps().len()),
            file_name: "http.txt",
            content: format!("{}\n\n{text}", self.log.step_text()),
        };
        let result = self
            .enter_result(&statuses(&responses), gist(&responses), Some(attachment))
            .await?;
        self.probes.exchange = Some(Exchange {
            responses,
            at_once,
            result,
        });
        Ok(())
    }
}

/// `201 Created`, or `1 × 201, 4 × 200`.
pub fn statuses(responses: &[Response]) -> String {
    if let [only] = responses {
        return only.status.to_string();
    }
    let mut counts = std::collections::BTreeMap::<u16, usize>::new();
    for response in responses {
        *counts.entry(response.status.as_u16()).or_default() += 1;
    }
    let counts: Vec<String> = counts
        .iter()
        .map(|(status, count)| format!("{count} × {status}"))
        .collect();
    counts.join(", ")
}

/// The last response, after a count of them all.
fn gist(responses: &[Response]) -> String {
    match responses {
        [_, .., last] => format!(
            "{}. The last:\n{}",
            statuses(responses),
            told(last, usize::MAX)
        ),
        _ => transcript(responses),
    }
}

fn transcript(responses: &[Response]) -> String {
    let most = if responses.len() == 1 {
        usize::MAX
    } else {
        MOST_CHARACTERS_OF_A_REPEAT
    };
    let each: Vec<String> = responses
        .iter()
        .map(|response| told(response, most))
        .collect();
    each.join("\n\n")
}

fn told(response: &Response, most: usize) -> String {
    let mut text = String::new();
    for url in &response.redirects {
        let _ = writeln!(
            text,
            "Redirected to {}{}",
            url.origin().ascii_serialization(),
            url.path()
        );
    }
    let _ = writeln!(
        text,
        "{} in {} ms",
        response.status,
        response.took.as_millis()
    );
    for (name, value) in &response.headers {
        let _ = match value.split_once('=').filter(|_| name == "set-cookie") {
            Some((cookie, rest)) => {
                let attributes = rest.find(';').map_or("", |start| &rest[start..]);
                writeln!(text, "{name}: {cookie}=(left out){attributes}")
            }
            None => writeln!(text, "{name}: {value}"),
        };
    }
    let cut = if response.body.is_cut {
        "\n(cut short)"
    } else {
        ""
    };
    format!("{text}\n{}{cut}", shorten(&response.text(), most))
}
