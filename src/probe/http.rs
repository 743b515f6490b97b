//! Sends HTTP requests, and follows redirects itself so that each hop is held to the site limit.

use std::error::Error;
use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Client, Method, StatusCode};
use url::Url;

use super::{Capped, ProbeError};
use crate::config::BrowserSettings;

const MOST_REDIRECTS: usize = 10;

/// Says where a request may go, and what it carries there beside its own headers.
pub trait Gate: Sync {
    fn admit(
        &self,
        url: &Url,
    ) -> impl Future<Output = Result<Vec<(String, String)>, ProbeError>> + Send;
}

pub struct Request {
    pub method: &'static str,
    pub url: Url,
    /// Sent only to the origin of `url`.
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    pub follow_redirects: bool,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: StatusCode,
    /// Where each redirect led.
    pub redirects: Vec<Url>,
    pub headers: Vec<(String, String)>,
    pub body: Capped,
    pub took: Duration,
}

pub struct Http {
    client: Client,
    timeout: Duration,
}

impl Http {
    /// Takes the browser's proxy and its trust in certificates, so that both reach the same app.
    pub fn new(settings: &BrowserSettings, timeout: Duration) -> Result<Self, ProbeError> {
        let unavailable = |error: reqwest::Error| ProbeError::Unavailable(cause_of(&error));
        let mut builder = Client::builder()
            .user_agent(concat!("proofwalk/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .tls_danger_accept_invalid_certs(settings.accept_self_signed)
            .no_proxy();
        if let Some(proxy) = &settings.proxy {
            builder = builder.proxy(reqwest::Proxy::all(proxy).map_err(unavailable)?);
        }
        let client = builder.build().map_err(unavailable)?;
        Ok(Self { client, timeout })
    }

    pub async fn send(&self, request: &Request, gate: &impl Gate) -> Result<Response, ProbeError> {
        tokio::time::timeout(self.timeout, self.follow(request, gate))
            .await
            .unwrap_or_else(|_| {
                Err(ProbeError::Refused(format!(
                    "no whole answer came in {:?}; raise --step-timeout if it needs longer",
                    self.timeout
                )))
            })
    }

    async fn follow(&self, request: &Request, gate: &impl Gate) -> Result<Response, ProbeError> {
        let began = Instant::now();
        let mut method = Method::from_bytes(request.method.as_bytes())
            .map_err(|error| ProbeError::Refused(error.to_string()))?;
        let (mut url, mut body) = (request.url.clone(), request.body.clone());
        let mut redirects = Vec::new();
        loop {
            let mut headers = header_map(&gate.admit(&url).await?)?;
            if url.origin() == request.url.origin() {
                headers.extend(header_map(&request.headers)?);
            }
            if body.is_none() && !redirects.is_empty() {
                headers.remove(CONTENT_TYPE);
            }
            let mut sending = self
                .client
                .request(method.clone(), url.clone())
                .headers(headers);
            if body.is_some() || [Method::POST, Method::PUT, Method::PATCH].contains(&method) {
                let body = body.clone().unwrap_or_default();
                sending = sending.header("Content-Length", body.len()).body(body);
            }
            let answer = sending
                .send()
                .await
                .map_err(|error| failure(&url, &error))?;
            let status = answer.status().as_u16();
            let next = answer
                .headers()
                .get(LOCATION)
                .filter(|_| request.follow_redirects && matches!(status, 301..=303 | 307 | 308))
                .and_then(|to| url.join(&String::from_utf8_lossy(to.as_bytes())).ok());
            let Some(next) = next else {
                return read(answer, redirects, began)
                    .await
                    .map_err(|error| failure(&url, &error));
            };
            if redirects.len() == MOST_REDIRECTS {
                return Err(ProbeError::Refused(format!(
                    "it is redirected more than {MOST_REDIRECTS} times"
                )));
            }
            if (status == 303 && method != Method::HEAD) || (status < 303 && method == Method::POST)
            {
                (method, body) = (Method::GET, None);
            }
            redirects.push(next.clone());
            url = next;
        }
    }
}

async fn read(
    mut answer: reqwest::Response,
    redirects: Vec<Url>,
    began: Instant,
) -> reqwest::Result<Response> {
    let mut body = Capped::default();
    while !body.is_cut
        && let Some(chunk) = answer.chunk().await?
    {
        body.push(&chunk);
    }
    let header = |(name, value): (&HeaderName, &HeaderValue)| {
        (
            name.to_string(),
            String::from_utf8_lossy(value.as_bytes()).into_owned(),
        )
    };
    Ok(Response {
        status: answer.status(),
        headers: answer.headers().iter().map(header).collect(),
        took: began.elapsed(),
        redirects,
        body,
    })
}

impl Response {
    /// Several of one name are joined by commas.
    pub fn header(&self, name: &str) -> Option<String> {
        let values: Vec<&str> = self
            .headers
            .iter()
            .filter(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
            .map(|(_, value)| value.as_str())
            .collect();
        (!values.is_empty()).then(|| values.join(", "))
    }

    /// The body, in the character set that the response names.
    pub fn text(&self) -> String {
        let kind = self
            .header("content-type")
            .unwrap_or_default()
            .to_lowercase();
        let encoding = kind
            .split(';')
            .find_map(|part| part.trim().strip_prefix("charset="))
            .and_then(|label| encoding_rs::Encoding::for_label(label.trim_matches('"').as_bytes()));
        encoding
            .unwrap_or(encoding_rs::UTF_8)
            .decode(&self.body.bytes)
            .0
            .into_owned()
    }
}

fn header_map(headers: &[(String, String)]) -> Result<HeaderMap, ProbeError> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let (Ok(known), Ok(value)) = (
            HeaderName::try_from(name),
            HeaderValue::from_bytes(value.as_bytes()),
        ) else {
            return Err(ProbeError::Refused(format!(
                "the header {name:?} holds a line break or another character that cannot be sent"
            )));
        };
        map.append(known, value);
    }
    Ok(map)
}

/// Names the origin alone, since the rest of an address may hold a secret.
fn failure(url: &Url, error: &reqwest::Error) -> ProbeError {
    let (origin, cause) = (url.origin().ascii_serialization(), cause_of(error));
    if !error.is_connect() {
        return ProbeError::Refused(format!("{origin} gave no whole answer ({cause})"));
    }
    let fix = if cause.contains("certificate") {
        "pass --accept-self-signed if you trust it"
    } else {
        "is it running?"
    };
    ProbeError::Unavailable(format!(
        "the app at {origin} cannot be reached ({cause}); {fix}"
    ))
}

fn cause_of(error: &reqwest::Error) -> String {
    std::iter::successors(error.source(), |cause| (*cause).source())
        .last()
        .map_or_else(|| "no cause is known".to_owned(), ToString::to_string)
}
