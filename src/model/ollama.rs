//! Asks Ollama how much context it has given a model, since it drops what does not fit without a word.

use std::time::Duration;

use serde_json::Value;

use super::endpoint::Endpoint;
use super::http;

/// The instructions, a page and its picture, with room for a test's steps.
pub const LEAST_CONTEXT: u64 = 16_000;
const TIMEOUT: Duration = Duration::from_secs(5);

/// In tokens. `None` if the model is not loaded, or the server does not say.
pub async fn context_length(endpoint: &Endpoint, model: &str) -> Option<u64> {
    let request = http::client(endpoint)
        .ok()?
        .get(endpoint.base.join("api/ps").ok()?);
    let response = request
        .headers(endpoint.headers().ok()?)
        .timeout(TIMEOUT)
        .send();
    let loaded: Value = response.await.ok()?.json().await.ok()?;
    let untagged = |name: &str| name.trim_end_matches(":latest").to_lowercase();
    let is_it = |each: &&Value| each["name"].as_str().map(untagged) == Some(untagged(model));
    loaded["models"].as_array()?.iter().find(is_it)?["context_length"].as_u64()
}
