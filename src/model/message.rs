//! A conversation with a model, in terms that belong to no provider.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::distr::{Alphanumeric, SampleString};
use serde_json::{Value, json};

use crate::outcome::Tokens;

/// The only length that Mistral takes. Everyone else takes it too.
pub(super) const CALL_ID_LENGTH: usize = 9;

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: &'static str,
    pub description: String,
    /// A JSON schema. Keep it flat: some servers drop `$ref` and `oneOf` without a word.
    pub parameters: Value,
}

/// Every call of an `Assistant` message needs its `ToolResult` before the next `User` message.
#[derive(Clone, Debug)]
pub enum Message {
    System(String),
    User {
        text: String,
        pictures: Vec<Picture>,
    },
    Assistant(Reply),
    ToolResult {
        call_id: String,
        text: String,
    },
}

/// A JPEG file.
#[derive(Clone)]
pub struct Picture(pub Arc<[u8]>);

impl Picture {
    pub(super) fn data_url(&self) -> String {
        format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(&self.0))
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({} bytes)", self.0.len())
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Zero where the server does not count.
    pub tokens: Tokens,
    pub(super) echo: Echo,
}

impl Reply {
    /// A call that came from no model of ours.
    pub fn of_call(call: ToolCall) -> Self {
        let echo = Echo {
            author: String::new(),
            raw: Arc::default(),
        };
        Self {
            text: String::new(),
            calls: vec![call],
            tokens: Tokens::default(),
            echo,
        }
    }

    /// The text for a later request. Providers refuse a message with neither text nor calls.
    pub(super) fn text_to_resend(&self) -> Option<&str> {
        if self.text.trim().is_empty() {
            self.calls.is_empty().then_some("(no answer)")
        } else {
            Some(&self.text)
        }
    }
}

/// A reply as it came, with the reasoning and signatures that its author wants back.
#[derive(Clone, Debug)]
pub(super) struct Echo {
    pub author: String,
    /// A chat message, or an array of Responses items.
    pub raw: Arc<Value>,
}

impl Echo {
    pub fn for_reader(&self, reader: &str) -> Option<&Value> {
        (self.author == reader).then_some(&self.raw)
    }
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// A JSON object, or why the model's text is not one.
    pub arguments: Result<Value, String>,
}

impl ToolCall {
    /// Reads a call, and gives it a fresh id if its own is missing or taken by an `earlier` call.
    pub(super) fn read(id: &Value, function: &Value, earlier: &[ToolCall]) -> Self {
        let id = id
            .as_str()
            .filter(|id| !id.is_empty() && earlier.iter().all(|call| call.id != *id))
            .map_or_else(
                || Alphanumeric.sample_string(&mut rand::rng(), CALL_ID_LENGTH),
                str::to_owned,
            );
        Self {
            id,
            name: function["name"].as_str().unwrap_or_default().to_owned(),
            arguments: read_arguments(&function["arguments"]),
        }
    }

    /// Servers parse the history, so resending broken JSON would fail every later request.
    pub(super) fn arguments_to_resend(&self) -> String {
        self.arguments
            .as_ref()
            .map_or_else(|_| "{}".to_owned(), Value::to_string)
    }
}

pub(super) fn read_arguments(sent: &Value) -> Result<Value, String> {
    let arguments = match sent {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(text)
            .map_err(|error| format!("the arguments are not valid JSON: {error}"))?,
        other => other.clone(),
    };
    if arguments.is_object() {
        Ok(arguments)
    } else {
        Err("the arguments are not a JSON object".to_owned())
    }
}

/// Reads a `usage` object under any of the names that providers give its fields.
pub(super) fn read_tokens(usage: &Value) -> Tokens {
    let count = |paths: &[&str]| {
        paths
            .iter()
            .find_map(|path| usage.pointer(path)?.as_u64())
            .unwrap_or(0)
    };
    let input = count(&["/prompt_tokens", "/input_tokens"]);
    let output = count(&["/completion_tokens", "/output_tokens"]);
    Tokens {
        input,
        cached: count(&[
            "/prompt_tokens_details/cached_tokens",
            "/input_tokens_details/cached_tokens",
            "/prompt_cache_hit_tokens",
        ]),
        cache_writes: count(&[
            "/prompt_tokens_details/cache_write_tokens",
            "/input_tokens_details/cache_write_tokens",
        ]),
        // Some providers bill thinking as output, but count it only in the total.
        output: output.max(count(&["/total_tokens"]).saturating_sub(input)),
    }
}
