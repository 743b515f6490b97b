//! The chat completions format: writes a request and reads its reply.

use std::sync::Arc;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::message::{CALL_ID_LENGTH, Echo, read_tokens};
use super::quirks::{Quirk, Quirks};
use super::{Message, Picture, Reply, Tool, ToolCall};

/// Sends no temperature, and a token limit only where one is needed: each is refused by some provider.
pub fn request(reader: &str, messages: &[Message], tools: &[Tool], quirks: &Quirks) -> Value {
    let mut written: Vec<Value> = Vec::new();
    for message in messages {
        let message = match message {
            Message::System(text) => json!({"role": "system", "content": text}),
            Message::User { text, pictures } => {
                if quirks.has(Quirk::NoUserAfterTool)
                    && written.last().is_some_and(|last| last["role"] == "tool")
                {
                    written.push(json!({"role": "assistant", "content": "OK."}));
                }
                json!({"role": "user", "content": user_content(text, pictures)})
            }
            Message::Assistant(reply) => assistant(reply, reader, quirks),
            Message::ToolResult { call_id, text } => {
                json!({"role": "tool", "tool_call_id": fit_id(call_id, quirks), "content": text})
            }
        };
        written.push(message);
    }

    let mut request = json!({"messages": written});
    if let Some(limit) = quirks.output_limit() {
        request["max_completion_tokens"] = json!(limit);
    }
    if !tools.is_empty() {
        let describe = |tool: &Tool| {
            json!({"type": "function", "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": quirks.schema_of(tool),
            }})
        };
        request["tools"] = tools.iter().map(describe).collect();
        if quirks.has(Quirk::NoReasoning) {
            request["reasoning_effort"] = json!("none");
        }
    }
    request
}

fn user_content(text: &str, pictures: &[Picture]) -> Value {
    if pictures.is_empty() {
        return json!(text);
    }
    let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
    let pictures = pictures
        .iter()
        .map(|picture| json!({"type": "image_url", "image_url": {"url": picture.data_url()}}));
    text.into_iter().chain(pictures).collect()
}

fn assistant(reply: &Reply, reader: &str, quirks: &Quirks) -> Value {
    let raw = reply
        .echo
        .for_reader(reader)
        .filter(|raw| raw.is_object() && !quirks.has(Quirk::NoEcho))
        .unwrap_or(&Value::Null);
    let mut message = json!({"role": "assistant", "content": reply.text_to_resend()});
    if has_substance(&raw["content"]) && raw["content"].is_array() {
        // Mistral keeps its thinking among the parts of the content.
        message["content"] = raw["content"].clone();
    }
    let mut calls = Vec::new();
    for call in &reply.calls {
        let mut written = json!({
            "id": fit_id(&call.id, quirks),
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments_to_resend()},
        });
        let mut raw_calls = raw["tool_calls"].as_array().into_iter().flatten();
        if let Some(raw_call) = raw_calls.find(|raw_call| raw_call["id"] == call.id) {
            add_other_fields(&mut written, raw_call);
        }
        // Of several calls in one reply, only the first is signed.
        if quirks.has(Quirk::SignedCalls) && calls.is_empty() && written["extra_content"].is_null()
        {
            written["extra_content"] =
                json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
        }
        calls.push(written);
    }
    if !calls.is_empty() {
        message["tool_calls"] = Value::Array(calls);
    }
    add_other_fields(&mut message, raw);
    message
}

/// Carries over reasoning and signatures, under whatever name the provider gave them.
fn add_other_fields(written: &mut Value, raw: &Value) {
    for (name, value) in raw.as_object().into_iter().flatten() {
        let is_ours =
            matches!(name.as_str(), "tool_calls" | "index") || written.get(name).is_some();
        if !is_ours && has_substance(value) {
            written[name] = value.clone();
        }
    }
}

fn has_substance(value: &Value) -> bool {
    !value.is_null() && !value.as_array().is_some_and(Vec::is_empty)
}

fn fit_id(id: &str, quirks: &Quirks) -> String {
    let fits = id.len() == CALL_ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if fits || !quirks.has(Quirk::ShortCallIds) {
        return id.to_owned();
    }
    hex::encode(Sha256::digest(id))[..CALL_ID_LENGTH].to_owned()
}

/// Goes by what the message holds: `finish_reason` can be "stop" beside tool calls.
pub fn reply(author: &str, body: &Value) -> Option<Reply> {
    let mut message = body["choices"][0]["message"].clone();
    message.as_object()?;
    let mut calls = Vec::new();
    let raw_calls = message.get_mut("tool_calls").and_then(Value::as_array_mut);
    for raw_call in raw_calls
        .into_iter()
        .flatten()
        .filter(|call| call.is_object())
    {
        let call = ToolCall::read(&raw_call["id"], &raw_call["function"], &calls);
        raw_call["id"] = json!(call.id);
        calls.push(call);
    }
    let text = match &message["content"] {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts
            .iter()
            .filter(|part| part["type"] == "text")
            .filter_map(|part| part["text"].as_str())
            .collect(),
        _ => message["refusal"].as_str().unwrap_or_default().to_owned(),
    };
    Some(Reply {
        text,
        calls,
        tokens: read_tokens(&body["usage"]),
        echo: Echo {
            author: author.to_owned(),
            raw: Arc::new(message),
        },
    })
}
