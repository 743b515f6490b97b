//! The HTTP service under async-openai: key, time-out, retries, and errors with their status.
//!
//! The library's own service has no time-out, loses the status of most providers' errors, and
//! logs their bodies, which can hold the key. So only well-formed successes are handed back to it.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use reqwest::header::{AUTHORIZATION, HeaderMap, LOCATION};
use reqwest::redirect::Policy;
use serde_json::Value;

use super::endpoint::{Endpoint, printable};
use super::refusal::{Kind, Refusal};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A longer wait is reported, not sat out.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LARGEST_REPLY: usize = 16 << 20;

/// Its texts may hold the key.
#[derive(Debug, thiserror::Error)]
#[error("the request to the model failed")]
pub enum Failure {
    Refused(Refusal),
    TimedOut,
    Unreachable(String),
    Redirected(String),
    NotAModel(String),
}

impl Failure {
    /// How long to wait before trying again, or `None` to give up.
    pub fn pause(&self, retries: u32) -> Option<Duration> {
        let (most_retries, first_pause_ms, asked) = match self {
            Self::Refused(refusal) => match refusal.kind {
                // Adds up to a minute, which is the window of most limits.
                Kind::RateLimited => (6, 1000, refusal.wait),
                Kind::Unavailable => (4, 500, refusal.wait),
                Kind::BrokenToolCall => (2, 0, None),
                Kind::CutShort => (1, 0, None),
                _ => return None,
            },
            Self::TimedOut => (1, 0, None),
            Self::Unreachable(_) => (2, 250, None),
            Self::Redirected(_) | Self::NotAModel(_) => return None,
        };
        let pause = asked.unwrap_or(Duration::from_millis(first_pause_ms << retries));
        // The random part keeps parallel tests from all coming back at once.
        (retries < most_retries && pause <= LONGEST_WAIT)
            .then(|| pause.mul_f64(rand::random_range(1.0..1.2)))
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let mut cause: &dyn Error = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        Self::Unreachable(cause.to_string())
    }
}

impl From<OpenAIError> for Failure {
    fn from(error: OpenAIError) -> Self {
        match error {
            OpenAIError::Boxed(boxed) => match boxed.downcast::<Self>() {
                Ok(failure) => *failure,
                Err(other) => Self::Unreachable(other.to_string()),
            },
            OpenAIError::Reqwest(error) => error.into(),
            other => Self::Unreachable(other.to_string()),
        }
    }
}

pub fn client(endpoint: &Endpoint) -> reqwest::Result<reqwest::Client> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("proofwalk/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(Policy::none());
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
        if endpoint.base.scheme() == "http" {
            // Needs no certificates, which a slim container may not have.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build()
}

pub fn connect(
    endpoint: &Endpoint,
    headers: HeaderMap,
    timeout: Duration,
) -> Result<Client<OpenAIConfig>, Failure> {
    let http = client(endpoint)?;
    // Each of these would otherwise be read from OPENAI_* variables and sent to any host.
    let config = OpenAIConfig::new()
        .with_api_base(printable(&endpoint.base))
        .with_api_key("")
        .with_org_id("")
        .with_project_id("");
    let sender = Arc::new(Sender {
        http: http.clone(),
        endpoint: endpoint.clone(),
        headers,
        timeout,
    });
    let service = tower::service_fn(move |request: HttpRequestFactory| {
        let sender = Arc::clone(&sender);
        async move {
            match sender.send(&request).await {
                Ok(body) => Ok(axum::http::Response::new(body.to_string()).into()),
                Err(failure) => Err(OpenAIError::Boxed(Box::new(failure))),
            }
        }
    });
    Ok(Client::build(http, config).with_http_service(service))
}

struct Sender {
    http: reqwest::Client,
    endpoint: Endpoint,
    headers: HeaderMap,
    timeout: Duration,
}

impl Sender {
    async fn send(&self, request: &HttpRequestFactory) -> Result<Value, Failure> {
        let mut retries = 0;
        loop {
            let failure = match tokio::time::timeout(self.timeout, self.send_once(request)).await {
                Ok(Ok(body)) => return Ok(body),
                Ok(Err(failure)) => failure,
                Err(_) => Failure::TimedOut,
            };
            let Some(pause) = failure.pause(retries) else {
                return Err(failure);
            };
            tracing::debug!(?pause, "asking the model again");
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    async fn send_once(&self, request: &HttpRequestFactory) -> Result<Value, Failure> {
        let mut request = request.build().await?;
        request.headers_mut().remove(AUTHORIZATION);
        request.headers_mut().extend(self.headers.clone());
        request.url_mut().set_query(self.endpoint.base.query());

        let mut response = self.http.execute(request).await?;
        if response.status().is_redirection() {
            let location = response.headers().get(LOCATION);
            let target = location.and_then(|to| response.url().join(to.to_str().ok()?).ok());
            let target = target.map_or_else(|| "another address".to_owned(), |url| printable(&url));
            return Err(Failure::Redirected(target));
        }
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > LARGEST_REPLY {
                return Err(Failure::NotAModel("(too long to read)".to_owned()));
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        let mut body = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text.as_ref()));
        if let Some(refusal) = Refusal::read(response.status().as_u16(), response.headers(), &body)
        {
            return Err(Failure::Refused(refusal));
        }
        if !body.is_object() {
            return Err(Failure::NotAModel(text.into_owned()));
        }
        self.endpoint.hide_key_in(&mut body);
        Ok(body)
    }
}
