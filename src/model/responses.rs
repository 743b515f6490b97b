//! OpenAI's Responses format, used without stored state: writes a request and reads its reply.

use std::sync::Arc;

use serde_json::{Value, json};

use super::message::{Echo, read_tokens};
use super::quirks::{Quirk, Quirks};
use super::{Message, Reply, Tool, ToolCall};

pub fn request(reader: &str, messages: &[Message], tools: &[Tool], quirks: &Quirks) -> Value {
    let mut input = Vec::new();
    for message in messages {
        match message {
            Message::System(text) => input.push(json!({"role": "system", "content": text})),
            Message::User { text, pictures } => {
                let mut content = vec![json!({"type": "input_text", "text": text})];
                content.extend(pictures.iter().map(|picture| {
                    json!({"type": "input_image", "image_url": picture.data_url(), "detail": "auto"})
                }));
                input.push(json!({"role": "user", "content": content}));
            }
            Message::Assistant(reply) => input.extend(assistant(reply, reader, quirks)),
            Message::ToolResult { call_id, text } => input
                .push(json!({"type": "function_call_output", "call_id": call_id, "output": text})),
        }
    }
    let mut request =
        json!({"input": input, "store": false, "include": ["reasoning.encrypted_content"]});
    if let Some(limit) = quirks.output_limit() {
        request["max_output_tokens"] = json!(limit);
    }
    if !tools.is_empty() {
        let describe = |tool: &Tool| {
            json!({
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": quirks.schema_of(tool),
                // Strict is the default here, and would make every optional argument required.
                "strict": false,
            })
        };
        request["tools"] = tools.iter().map(describe).collect();
    }
    request
}

fn assistant(reply: &Reply, reader: &str, quirks: &Quirks) -> Vec<Value> {
    let raw = reply.echo.for_reader(reader).and_then(Value::as_array);
    // Reasoning is refused unless the item that it led to follows.
    let led_somewhere = !reply.calls.is_empty() || !reply.text.is_empty();
    if let Some(items) = raw.filter(|_| led_somewhere && !quirks.has(Quirk::NoEcho)) {
        let is_kept = |item: &&Value| {
            item["type"] != "function_call"
                || reply.calls.iter().any(|call| item["call_id"] == call.id)
        };
        return items.iter().filter(is_kept).cloned().collect();
    }
    let text = reply
        .text_to_resend()
        .map(|text| json!({"role": "assistant", "content": text}));
    let calls = reply.calls.iter().map(|call| {
        json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments_to_resend(),
        })
    });
    text.into_iter().chain(calls).collect()
}

pub fn reply(author: &str, body: &Value) -> Option<Reply> {
    let mut items = body["output"].as_array()?.clone();
    let mut text = String::new();
    let mut calls = Vec::new();
    for item in &mut items {
        if item["type"] == "function_call" {
            let call = ToolCall::read(&item["call_id"], item, &calls);
            item["call_id"] = json!(call.id);
            item["arguments"] = json!(call.arguments_to_resend());
            calls.push(call);
        } else if item["type"] == "message" {
            let parts = item["content"].as_array().into_iter().flatten();
            text.extend(
                parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())),
            );
        }
    }
    Some(Reply {
        text,
        calls,
        tokens: read_tokens(&body["usage"]),
        echo: Echo {
            author: author.to_owned(),
            raw: Arc::new(Value::Array(items)),
        },
    })
}
